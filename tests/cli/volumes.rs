//! The rules on volumes agree with what a real kubelet does, as tests/node/volume-cases.yaml records it.

use serde_json::{Value, json};

use crate::support::objects::*;
use crate::support::program::Folder;
use crate::support::volume_cases::{Case, cases, kubernetes_version};
use crate::support::{assert_contains, items, repository, text};

fn node_with_kubelet(version: &str) -> Value {
    let status = json!({"status": {"nodeInfo": {"kubeletVersion": version}}});
    merged(object("v1", "Node", version, json!({})), status)
}

fn list(objects: Vec<Value>) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string()
}

/// Checks the objects of a case, beside the node suite's drivers and these nodes.
fn check(case: &Case, policy: Value, kubelets: &[&str]) -> Value {
    let folder = Folder::new();
    folder.policy(&policy);
    folder.write(
        "case.json",
        list([case.volumes_and_claims(), case.pods()].concat()),
    );
    let nodes = kubelets.iter().map(|version| node_with_kubelet(version));
    folder.write(
        "nodes.json",
        list(
            nodes
                .chain([namespace(&case.namespace, json!({}))])
                .collect(),
        ),
    );
    let drivers = repository("tests/node/guest/cluster.yaml");
    let arguments = format!(
        "check case.json --given nodes.json --given {} --policy policy.yaml --fail-on never -o json",
        drivers.display()
    );
    folder.run(&arguments).exits(0).json()
}

fn case(name: &str) -> Case {
    cases().into_iter().find(|case| case.name == name).unwrap()
}

#[test]
fn the_rules_report_exactly_the_cases_in_which_the_kubelet_refuses_a_pod() {
    let cases = cases();
    assert!(cases.len() >= 48);
    for case in cases {
        for has_gate in [true, false] {
            let policy = json!({"kubernetesVersion": kubernetes_version(has_gate)});
            let rules = Case::blocking_rules_in(&check(&case, policy, &["v1.34.3"]));
            assert!(
                case.agrees_with(&rules, has_gate),
                "{}, gate {has_gate}: {rules:?}",
                case.name
            );
        }
    }
}

#[test]
fn options_without_a_user_or_level_deny_only_if_the_policy_says_that_nodes_run_selinux() {
    let names = [
        "a type alone beside a level, under Recursive",
        "a type alone for two containers",
        "a type alone for two mounts of one container",
        "a user alone for two containers",
        "a type alone for two pods",
        "a pod with no label joins a type alone",
        "empty options beside a level",
    ];
    for name in names {
        for (nodes_run_selinux, outcome) in [(false, "warn"), (true, "deny")] {
            let policy = json!({
                "nodesRunSELinux": nodes_run_selinux,
                "rules": {"selinux-volume-conflict": {"mode": "enforce"}, "selinux-policy-unset": {"mode": "disabled"}},
            });
            let report = check(&case(name), policy, &[]);
            let findings = items(&report["findings"]);
            assert!(!findings.is_empty(), "{name}");
            for finding in findings {
                assert_eq!(finding["outcome"], outcome, "{name}");
                let advice = if name.contains("empty") {
                    "Remove `seLinuxOptions: {}`"
                } else {
                    "Add a level"
                };
                assert_contains(text(&finding["hint"]), advice);
            }
        }
    }
}

#[test]
fn a_claim_under_two_names_is_reported_while_a_kubelet_is_older_than_1_35() {
    let case = case("one claim under two names, with no label");
    let situations = [
        ("1.37", &["v1.35.0", "v1.34.3-eks-1"][..], true),
        ("1.37", &["v1.33.1"], true),
        ("1.34", &["v1.35.0"], false),
        ("1.34", &[], true),
        ("1.35", &[], false),
    ];
    for (version, kubelets, is_reported) in situations {
        let report = check(&case, json!({"kubernetesVersion": version}), kubelets);
        let hints = Vec::from_iter(
            items(&report["findings"])
                .iter()
                .map(|it| text(&it["hint"])),
        );
        assert_eq!(
            hints.len(),
            usize::from(is_reported),
            "{version} {kubelets:?}"
        );
        assert!(
            hints
                .iter()
                .all(|hint| hint.contains("one volume with two mounts"))
        );
    }
}

#[test]
fn no_hint_lets_recursive_pass_for_the_cure_of_a_claim_under_two_names() {
    let folder = Folder::new();
    let pods = case("one claim under two names, with one level").pods();
    let output = folder.pipe("check -", list(pods)).exits(0);
    output
        .says("selinux-policy-unset")
        .says("use that one volume with two mounts");
}
