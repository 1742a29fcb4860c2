//! `--given`: what counts as the supply, and what becomes of a broken or partial one.

use serde_json::{Value, json};

use super::cluster::*;
use crate::support::objects::*;
use crate::support::program::Folder;

fn too_many() -> [Value; 2] {
    [template(json!({"count": 9})), job(claiming(json!({})))]
}

fn supply_without(kinds: &[&str]) -> Vec<Value> {
    let mut objects = supply();
    objects.retain(|object| !kinds.iter().any(|kind| object["kind"] == *kind));
    objects
}

#[test]
fn given_objects_are_facts_and_are_not_judged() {
    let folder = Folder::new();
    let strict = namespace("default", json!({"devicegate.io/device-path": "claim"}));
    folder.write("cluster.json", list(&[strict, pod("violator", mixed())]));
    folder.write("app.json", pod("a", asking(&[GPU], &[])).to_string());
    let report = folder
        .run("check app.json --given cluster.json -o json")
        .exits(1)
        .json();
    assert_eq!(report["objects"], 1);
    assert_eq!(report["findings"].as_array().unwrap().len(), 1);
    assert_eq!(report["findings"][0]["rule"], "pinned-device-path");
    folder
        .run("fix app.json --given cluster.json")
        .exits(1)
        .says("pinned-device-path");
}

#[test]
fn only_given_nodes_make_a_supply() {
    assert_eq!(causes(&supply(), &too_many()), ["too-many"]);
    assert_eq!(causes(&supply_without(&["Node"]), &too_many()), NONE);
    assert_eq!(causes(&[class()], &supply_and(too_many())), NONE);
}

#[test]
fn a_partial_supply_gives_no_finding() {
    let without_dra = supply_without(&["DeviceClass", "ResourceSlice"]);
    assert_eq!(causes(&without_dra, &too_many()), NONE);
    assert_eq!(
        causes(&without_dra, &[job(plugin_gpus(json!(5)))]),
        ["too-many"]
    );
    assert_eq!(causes(&supply_without(&["DeviceClass"]), &too_many()), NONE);

    // A slice shows that a node is missing from the list.
    let unlisted = supply_and([gpus("unlisted", 9, "NVIDIA L4", "23034Mi")]);
    assert_eq!(causes(&unlisted, &too_many()), NONE);
}

#[test]
fn a_manifest_replaces_the_given_object_of_its_name_unless_it_is_a_node() {
    let with_old_template = supply_and([template(json!({}))]);
    assert_eq!(causes(&with_old_template, &too_many()), ["too-many"]);
    assert_eq!(causes(&with_old_template, &too_many()[1..]), NONE);

    let relabelled = node("old", json!({"team": "a"}));
    assert_eq!(
        causes(&supply(), &[relabelled, job(plugin_gpus(json!(4)))]),
        NONE
    );
}

#[test]
fn a_manifest_adds_its_labels_to_a_given_node() {
    let selecting = json!({"nodeSelector": {"team": "a", "pool": "old"}});
    let job = job(merged(plugin_gpus(json!(1)), selecting));
    let labelled = |team: &str| [node("old", json!({"team": team})), job.clone()];
    assert_eq!(causes(&supply(), &labelled("b")), ["node-selector"]);
    assert_eq!(causes(&supply(), &labelled("a")), NONE);
}

#[test]
fn a_claim_keeps_its_devices_when_it_is_applied_again() {
    let mut slice = gpus("a", 1, "NVIDIA L4", "23034Mi");
    slice["spec"]["devices"][0]["taints"] = json!([{"key": "repair", "effect": "NoSchedule"}]);
    let claim = dra("v1", "ResourceClaim", "shared", DRIVER);
    let manifests = [claim.clone(), job(by_claim("shared"))];
    let given = |claim| [class(), node("a", json!({})), slice.clone(), claim];
    assert_eq!(causes(&given(claim.clone()), &manifests), ["device-taint"]);

    let result = json!({"request": "gpu", "driver": DRIVER, "pool": "a", "device": "gpu-0"});
    let status = json!({"status": {"allocation": {"devices": {"results": [result]}}}});
    assert_eq!(causes(&given(merged(claim, status)), &manifests), NONE);
}

#[test]
fn trimmed_nodes_and_slices_give_no_finding() {
    let one_gpu = [job(plugin_gpus(json!(1)))];
    let bare = node("a", json!({}));
    let with_status = merged(bare.clone(), json!({"status": {"capacity": {"cpu": 8}}}));
    assert_eq!(
        causes(std::slice::from_ref(&with_status), &one_gpu),
        ["resource-not-offered"]
    );
    assert_eq!(causes(&[bare], &one_gpu), NONE);
    // A class that was not given may serve the GPUs of this node.
    assert_eq!(causes(&[tainted(with_status, GPU)], &one_gpu), NONE);

    let mut nowhere = gpus("a", 9, "NVIDIA L4", "23034Mi");
    nowhere["spec"]["nodeName"].take();
    assert_eq!(causes(&supply_and([nowhere]), &too_many()), NONE);
}

#[test]
fn slices_that_make_no_supply_do_not_pass_in_silence() {
    let folder = Folder::new();
    folder.write("app.json", list(&too_many()));
    for kind in ["Node", "DeviceClass"] {
        folder.write("cluster.json", list(&supply_without(&[kind])));
        folder
            .run("check app.json --given cluster.json --fail-on warn")
            .exits(1)
            .says(&format!("has ResourceSlices but no {kind}"));
    }
}

#[test]
fn claims_in_a_cluster_without_a_driver_do_not_pass_in_silence() {
    let folder = Folder::new();
    let without_dra = supply_without(&["DeviceClass", "ResourceSlice"]);
    folder.write("cluster.json", list(&without_dra));
    folder.write("app.json", list(&[job(plugin_gpus(json!(1)))]));
    let check = "check app.json --given cluster.json --fail-on warn";
    folder.run(check).exits(0);

    folder
        .run("migrate --to claim app.json --given cluster.json")
        .exits(0)
        .says("do not deploy this until it has one");
    folder
        .run(check)
        .exits(1)
        .says("--given has no DeviceClass");
}

#[test]
fn a_taint_rule_counts_only_if_the_cluster_has_it_and_no_manifest_changes_it() {
    let rule = |effect: &str| {
        let spec = json!({"deviceSelector": {}, "taint": {"key": "repair", "effect": effect}});
        object("resource.k8s.io/v1", "DeviceTaintRule", "repair", spec)
    };
    let beside = |rule: Value| [rule, template(json!({})), job(claiming(json!({})))];
    let tainted = supply_and([rule("NoSchedule")]);
    assert_eq!(causes(&supply(), &beside(rule("NoSchedule"))), NONE);
    assert_eq!(
        causes(&tainted, &beside(rule("NoSchedule"))),
        ["device-taint"]
    );
    assert_eq!(causes(&tainted, &beside(rule("None"))), NONE);
}

#[test]
fn a_broken_snapshot_is_an_error_that_names_the_place() {
    let folder = Folder::new();
    folder.write("app.json", list(&too_many()));
    folder.write("whole.json", list(&supply()));
    let refused = |name: &str, text: &str| {
        folder.write(name, text);
        let output = folder.run(&format!("check app.json --given whole.json --given {name}"));
        assert_eq!(output.stdout, "");
        output.exits(2).says(name)
    };
    refused("empty.yaml", "").says("holds no Kubernetes object");
    refused(
        "cut.yaml",
        "apiVersion: v1\nitems:\n- apiVersion: v1\n  kind: Node\n  metadata: {name: a}\n",
    );
    let dump =
        "apiVersion: v1\nitems:\n- {apiVersion: v1, kind: Node, metadata: {name: a}}\nkind: List\n";
    refused("appended.yaml", &dump.repeat(2)).says("is a --- missing?");
    refused("page.yaml", &format!("{dump}metadata: {{continue: abc}}\n"))
        .says("one page of several");
    refused("cut.json", &list(&supply())[..200]);
    let wrong_unit = gpus("a", 1, "NVIDIA L4", "24GB");
    refused("unit.json", &list(&[class(), wrong_unit]))
        .says("24GB")
        .says("items[1].spec.devices[0]");
    folder
        .run("check app.json --given missing.yaml")
        .exits(2)
        .says("missing.yaml");
}

#[test]
fn a_suite_that_gives_nodes_has_a_supply_and_runs_the_rule_only_if_it_names_it() {
    let folder = Folder::new();
    let [template, job] = too_many();
    let passes = |expect: Value| {
        let case = json!({"name": "a", "object": job, "expect": expect});
        let given = supply_and([template.clone()]);
        let suite = json!({"apiVersion": "devicegate.io/v1", "kind": "TestSuite", "given": given, "cases": [case]});
        folder.write("suite.json", suite.to_string());
        folder.run("test suite.json").exits(0);
    };
    passes(json!({"outcome": "allow"}));
    passes(json!({"outcome": "warn", "rules": ["device-fit"], "message": "asks for 9"}));
}
