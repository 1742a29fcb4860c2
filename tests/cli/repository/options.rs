//! The policy that is found by itself, GitLab's format, and the smaller flags.

use serde_json::json;

use crate::support::objects::*;
use crate::support::program::{BINARY, Folder, Output};

const LENIENT: &str = "{apiVersion: devicegate.io/v1, kind: Policy, mode: warn}";

#[test]
fn the_nearest_policy_is_found_and_named_unless_one_is_given() {
    let folder = Folder::new();
    folder.write("apps/a.yaml", pod("a", mixed()).to_string());
    folder.run("check .").exits(1).says("Policy: the defaults.");
    folder.write(".devicegate.yaml", LENIENT);
    let from_below = |arguments: &str| {
        let mut command = folder.command(BINARY);
        Output::of(
            command
                .current_dir(folder.path("apps"))
                .args(arguments.split(' ')),
            b"",
        )
    };
    let named = "Policy: the file ../.devicegate.yaml.";
    from_below("check .").exits(0).says(named);
    assert_eq!(
        from_below("check . -o json").json()["policy"]["name"],
        "../.devicegate.yaml"
    );
    for command in ["fix .", "migrate --to class .", "test ."] {
        assert!(from_below(command).stderr.starts_with(named), "{command}");
    }
    from_below(&format!("check . --policy {}", folder.policy(&json!({})))).exits(1);
    folder.write("apps/.devicegate.yaml", "mode: [");
    from_below("check .").exits(2).says(".devicegate.yaml:1");
}

#[test]
fn a_policy_with_the_other_extension_is_not_passed_over() {
    let folder = Folder::new();
    folder.write(".devicegate.yml", LENIENT);
    folder
        .run("check .")
        .exits(2)
        .says("rename it to .devicegate.yaml");
}

#[test]
fn gitlab_gets_findings_and_errors_with_their_places() {
    let folder = Folder::new();
    folder.write("a.yaml", format!("\n{}", pod("a", mixed())));
    folder.write("b.yaml", "a: b\nc: [");
    let report = folder.run("check . -o gitlab").exits(2).json();
    let issue = |index: usize| {
        let issue = &report[index];
        assert!(issue["description"].is_string() && issue["fingerprint"].is_string());
        json!([issue["check_name"], issue["severity"], issue["location"]])
    };
    assert_eq!(
        issue(0),
        json!(["one-device-path", "major", {"path": "a.yaml", "lines": {"begin": 2}}])
    );
    assert_eq!(
        issue(1),
        json!(["error", "critical", {"path": "b.yaml", "lines": {"begin": 2}}])
    );
}

#[test]
fn standard_input_takes_a_name_and_no_file_of_that_name_is_written() {
    let folder = Folder::new();
    folder.write("apps/llm.yaml", "untouched");
    let surging = workload("Deployment", "llm", asking(&[GPU], &[])).to_string();
    folder
        .pipe("check - --stdin-name apps/llm.yaml", &surging)
        .says("--> apps/llm.yaml:1");
    folder
        .pipe("fix - --stdin-name apps/llm.yaml", &surging)
        .exits(0)
        .says("maxSurge");
    assert_eq!(folder.read("apps/llm.yaml"), "untouched");
    folder
        .run("check apps --stdin-name x")
        .exits(2)
        .says("- must be among the paths");
}

#[test]
fn waivers_can_be_ignored() {
    let waiver = json!({"annotations": {"waive.devicegate.io/one-device-path": "a test"}});
    let waived = merged(pod("a", mixed()), json!({"metadata": waiver})).to_string();
    Folder::new().pipe("check -", &waived).exits(0);
    Folder::new().pipe("check - --no-waivers", &waived).exits(1);
}

#[test]
fn a_case_can_name_its_namespace() {
    let case = |namespace: Option<&str>, outcome: &str| {
        let object = pod("a", asking(&[GPU], &[]));
        json!({"name": outcome, "namespace": namespace, "object": object, "expect": {"outcome": outcome}})
    };
    let suite = json!({
        "apiVersion": "devicegate.io/v1",
        "kind": "TestSuite",
        "given": [namespace("ml", json!({"devicegate.io/device-path": "claim"}))],
        "cases": [case(Some("ml"), "deny"), case(None, "allow")],
    });
    let folder = Folder::new();
    folder.write("suite.yaml", suite.to_string());
    folder.run("test suite.yaml").exits(0).says("2 passed");
}
