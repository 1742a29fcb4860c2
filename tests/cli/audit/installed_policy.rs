//! An audit without `--policy` finds the chart's policy, or says that it could not.

use serde_json::{Value, json};

use super::setting::*;
use crate::support::mock_api::MockApi;
use crate::support::objects::*;
use crate::support::program::Folder;

const LENIENT: &str =
    "{apiVersion: devicegate.io/v1, kind: Policy, rules: {one-device-path: {mode: warn}}}";

fn chart_in(namespace: &str) -> Value {
    let spec = json!({"containers": [{"name": "main", "args": ["serve", "--mode=audit"]}]});
    let labels = json!({"app.kubernetes.io/name": "devicegate"});
    merged(
        workload("Deployment", "devicegate", spec),
        json!({"metadata": {"namespace": namespace, "labels": labels}}),
    )
}

fn policy_map(text: &str) -> Value {
    let metadata = json!({"name": "devicegate", "namespace": "gate"});
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"policy.yaml": text}})
}

fn cluster(objects: &[Value]) -> MockApi {
    let twice = [workload("CronJob", "twice", mixed())];
    MockApi::holding(with_usual(&[objects, &twice].concat()))
}

#[test]
fn it_takes_the_installed_policy_and_leaves_the_mode_to_the_flag() {
    let api = cluster(&[chart_in("gate"), policy_map(LENIENT)]);
    let report = run(&api, "-o json").exits(0).json();
    assert_eq!(
        report["policy"],
        json!({"source": "installed", "name": "gate/devicegate", "installedMode": "audit", "doubt": null})
    );
    assert_eq!(report["findings"][0]["outcome"], "warn");
    assert_eq!(report["readiness"][0]["mode"], "audit");
    run(&api, "")
        .says("from ConfigMap gate/devicegate")
        .says("add --mode audit");
}

#[test]
fn a_file_comes_before_the_installed_policy() {
    let folder = Folder::new();
    let file = folder.policy(&json!({}));
    let api = cluster(&[chart_in("gate"), policy_map(LENIENT)]);
    run(&api, &format!("--policy {file}"))
        .says("deny[one-device-path]")
        .says(&format!("Policy: the file {file}."));
}

#[test]
fn without_a_chart_it_says_that_it_took_the_defaults() {
    let namesake = within(
        "gate",
        workload("Deployment", "devicegate", asking(&[], &[])),
    );
    run(&cluster(&[namesake, policy_map(LENIENT)]), "")
        .says("deny[one-device-path]")
        .says("no chart is installed");
}

#[test]
fn a_policy_that_cannot_be_found_for_sure_leaves_a_doubt_and_nothing_ready() {
    for (objects, part) in [
        (
            vec![chart_in("gate")],
            "cannot read ConfigMap gate/devicegate",
        ),
        (
            vec![chart_in("gate"), chart_in("tenant"), policy_map(LENIENT)],
            "in gate, tenant",
        ),
    ] {
        let api = cluster(&objects);
        let output = run(&api, "-o json").exits(0);
        assert!(output.stderr.contains(part), "{output:?}");
        let readiness = &output.json()["readiness"];
        assert!(!readiness.to_string().contains(r#""readyToPin":true"#));
        assert!(
            run(&api, "")
                .stdout
                .starts_with("The default policy was used")
        );
    }
}

#[test]
fn a_broken_installed_policy_is_an_error_with_its_place() {
    let broken = "apiVersion: devicegate.io/v1\nkind: Policy\nmode: never";
    run(&cluster(&[chart_in("gate"), policy_map(broken)]), "")
        .exits(2)
        .says("ConfigMap gate/devicegate:3:");
}
