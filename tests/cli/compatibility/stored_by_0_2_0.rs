//! The snapshot, the baseline, the strategy records and the policy keys that release 0.2.0 added open whole
//! and have their effect.

use serde_json::Value;

use super::release::{assert_all_observed, json_shape, working_copy_of};
use crate::support::program::Folder;

fn working_copy() -> Folder {
    working_copy_of("0.2.0")
}

#[test]
fn every_case_of_the_stored_suites_passes() {
    working_copy()
        .run("test suites")
        .exits(0)
        .says("9 passed, 0 failed");
}

#[test]
fn each_new_key_of_the_policy_changes_a_decision() {
    for (parent, key) in [
        ("", "nodesRunSELinux"),
        ("", "helpUrl"),
        ("/rules/one-device-path", "mixing"),
        ("/rules/gpu-max-surge", "when"),
        ("/rules/device-fit", "autoscaled"),
    ] {
        let folder = working_copy();
        let mut policy: Value = serde_saphyr::from_str(&folder.read("policy.yaml")).unwrap();
        let mapping = policy.pointer_mut(parent).unwrap().as_object_mut().unwrap();
        mapping.remove(key).unwrap();
        folder.write("policy.yaml", policy.to_string());
        assert_eq!(folder.run("test suites").code, 1, "without {key}");
    }
}

#[test]
fn the_stored_policy_steers_migrate() {
    let classes = working_copy()
        .run("migrate --to class manifests/fpga-pod.yaml --policy policy.yaml")
        .exits(0)
        .says("device.driver == 'driver.example.com'")
        .says(".model == 'large'")
        .says("fpga.example.com");
    assert!(!classes.stdout.contains("efa"), "{classes:?}");
}

#[test]
fn the_stored_baseline_covers_its_findings() {
    let folder = working_copy();
    folder.run("check manifests").exits(1);
    let report = folder.run("check manifests --baseline baseline.yaml -o json");
    let report = report.exits(0).json();
    assert_eq!(report["baselined"], 2);
    assert_eq!(report["notices"], Value::Array(Vec::new()));
}

#[test]
fn commands_read_the_stored_snapshot_and_keep_their_json() {
    let folder = working_copy();
    let why = folder.run("why pod/encoder --given snapshot.yaml --given manifests -o json");
    let why = why.exits(1).json();
    assert_eq!(why["causes"][0]["cause"], "resource-not-offered");
    assert_all_observed("json why", &json_shape(&[why]));

    let check = folder.run("check manifests/fpga-pod.yaml --given snapshot.yaml -o json");
    let findings = check.exits(0).json()["findings"].take();
    assert_eq!(findings[0]["cause"], "resource-not-offered");
}
