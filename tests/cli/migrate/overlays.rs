//! What an overlay does to the workloads and the quotas of its base.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::helpers::*;
use crate::support::objects::*;
use crate::support::program::Folder;
use crate::support::{assert_contains, documents};

const OLD: &str = "requests.nvidia.com/gpu";
const NEW: &str = "gpu.nvidia.com.deviceclass.resource.k8s.io/devices";

fn job(fields: Value) -> Value {
    workload("Job", "first", limited(json!({GPU: 1}), fields))
}

/// The folder `base` with these objects in `a.yaml`, and the overlay `prod` with these settings.
fn repository(objects: &[Value], settings: Value) -> Folder {
    let folder = Folder::new();
    folder.write("base/kustomization.yaml", "resources: [a.yaml]\n");
    folder.write("base/a.yaml", yaml(objects));
    let overlay = merged(json!({"resources": ["../base"]}), settings);
    folder.write("prod/kustomization.yaml", yaml(&[overlay]));
    folder
}

fn patching(target: Value, patch: &Value) -> Value {
    json!({"patches": [{"target": target, "patch": yaml(std::slice::from_ref(patch))}]})
}

fn adding(path: &str, value: Value) -> Value {
    json!([{"op": "add", "path": path, "value": value}])
}

fn in_pod(path: &str, value: Value) -> Value {
    adding(&format!("/spec/template/spec/{path}"), value)
}

fn merging_limits(limits: Value) -> Value {
    merging(json!({"containers": [{"name": "main", "resources": {"limits": limits}}]}))
}

fn merging(spec: Value) -> Value {
    json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "first"}, "spec": {"template": {"spec": spec}}})
}

#[test]
fn a_patch_holds_its_base_back_only_if_it_touches_the_migration() {
    let partition = json!({"cloud.google.com/gke-gpu-partition-size": "1g.5gb"});
    for (patch, mentioned) in [
        (merging_limits(json!({"memory": "1Gi"})), None),
        (in_pod("restartPolicy", json!("Never")), None),
        (in_pod("tolerations/-", json!({"key": "spot"})), None),
        (merging_limits(json!({GPU: 2})), Some("nvidia.com/")),
        (
            in_pod("containers/0/resources/limits/nvidia.com~1gpu", json!(2)),
            Some("nvidia.com/"),
        ),
        (merging(json!({"tolerations": []})), Some("tolerations")),
        (
            in_pod("containers/0/resources", json!({})),
            Some("/resources"),
        ),
        (
            in_pod("containers/0/resources/limits", json!({})),
            Some("/resources"),
        ),
        (
            in_pod("nodeSelector", partition),
            Some("gpu-partition-size"),
        ),
        (
            adding("/metadata/namespace", json!("prod")),
            Some("metadata/namespace"),
        ),
    ] {
        let objects = [job(json!({}))];
        let folder = repository(
            &objects,
            patching(json!({"kind": "Job", "name": "first"}), &patch),
        );
        let output = folder.run("migrate --to claim base");
        if let Some(word) = mentioned {
            output
                .exits(1)
                .says(&format!("kustomization.yaml mentions {word:?}"));
            assert_eq!(folder.read("base/a.yaml"), yaml(&objects));
        } else {
            output.exits(0).says("Migrated 1 workload");
        }
    }
}

#[test]
fn emptied_limits_stay_if_a_patch_has_a_path_through_them() {
    let patch = in_pod("containers/0/resources/limits/memory", json!("1Gi"));
    let folder = repository(&[job(json!({}))], patching(json!({"kind": "Job"}), &patch));
    folder.run("migrate --to claim .").exits(0);
    assert_eq!(
        documents(&folder.read("base/a.yaml"))[0]["spec"]["template"]["spec"]["containers"][0]["resources"],
        json!({"limits": {}, "claims": [{"name": "gpu"}]})
    );
}

#[test]
fn a_patch_that_would_catch_the_template_holds_the_workload_back() {
    let of_spec = in_pod("priorityClassName", json!("high"));
    for (target, patch, code) in [
        (json!({"name": "fir.*"}), &of_spec, 1),
        (json!({"name": "first"}), &of_spec, 0),
        (json!({"group": "batch"}), &of_spec, 0),
        (
            json!({"name": ".*"}),
            &adding("/metadata/labels", json!({})),
            0,
        ),
    ] {
        let folder = repository(&[job(json!({}))], patching(target, patch));
        let output = folder.run("migrate --to claim .").exits(code);
        assert_eq!(output.stdout.contains("give that target a kind"), code == 1);
    }
}

#[test]
fn a_queue_that_a_build_adds_keeps_the_node_labels() {
    let objects = [job(
        json!({"nodeSelector": {"nvidia.com/gpu.product": "A"}}),
    )];
    let labels = json!({"labels": [{"pairs": {"kueue.x-k8s.io/queue-name": "q"}}]});
    let folder = repository(&objects, labels);
    folder
        .run("migrate --to claim .")
        .exits(0)
        .says("deviceClassMappings");
    assert_contains(&folder.read("base/a.yaml"), "nvidia.com/gpu.product: A");
}

#[test]
fn an_overlays_quota_changes_with_the_workloads_that_the_build_puts_under_it() {
    let settings = json!({"namespace": "prod", "resources": ["../base", "quota.yaml"]});
    let folder = repository(&[within("dev", job(json!({})))], settings);
    folder.write(
        "prod/quota.yaml",
        yaml(&[within("prod", quota(json!({OLD: 4})))]),
    );
    folder
        .run("migrate --to claim base")
        .exits(1)
        .says("quota.yaml limits nvidia.com/gpu in the same build");
    folder
        .run("migrate --to claim .")
        .exits(0)
        .says("1 workload and 1 quota");
    assert_contains(&folder.read("prod/quota.yaml"), &format!("{NEW}: 4"));
}

#[test]
fn a_patch_that_sets_a_quotas_limit_has_to_set_the_new_one_too() {
    for hard in [json!({"cpu": 1}), json!({OLD: 4})] {
        for (limits, code) in [(json!({OLD: 1}), 1), (json!({OLD: 1, NEW: 1}), 0)] {
            let settings = patching(json!({"kind": "ResourceQuota"}), &quota(limits));
            let folder = repository(&[job(json!({})), quota(hard.clone())], settings);
            let output = folder.run("migrate --to claim .").exits(code);
            assert_eq!(output.stdout.contains("left[quota]"), code == 1);
        }
    }
}

#[test]
fn a_device_that_only_a_kustomization_or_a_string_asks_for_is_reported() {
    let plain = [workload(
        "Job",
        "first",
        limited(json!({"cpu": 1}), json!({})),
    )];
    let values = json!({"resources": {"limits": {GPU: 1}}});
    let workflow = |patch: String| {
        object(
            "argoproj.io/v1alpha1",
            "Workflow",
            "w",
            json!({"podSpecPatch": patch}),
        )
    };
    let pointer = in_pod("containers/0/resources/limits/nvidia.com~1gpu", json!(1));
    let of_job = |patch: &Value| repository(&plain, patching(json!({"kind": "Job"}), patch));
    for (folder, reason) in [
        (of_job(&merging_limits(json!({GPU: 1}))), "overlay"),
        (of_job(&pointer), "overlay"),
        (
            repository(&plain, json!({"helmCharts": [{"valuesInline": values}]})),
            "overlay",
        ),
        (
            repository(&[workflow(values.to_string())], json!({})),
            "operator",
        ),
        (
            repository(&[workflow(yaml(std::slice::from_ref(&values)))], json!({})),
            "operator",
        ),
    ] {
        folder
            .run("migrate --to claim .")
            .exits(1)
            .says(&format!("Left 1: 1 {reason}."));
        folder
            .run("migrate --to class .")
            .exits(0)
            .says("extendedResourceName: nvidia.com/gpu");
    }
    of_job(&in_pod("tolerations/-", json!({"key": GPU})))
        .run("migrate --to claim .")
        .exits(0);
}

#[test]
fn workloads_of_one_name_in_two_namespaces_each_get_their_template() {
    let in_namespace = |name| within(name, job(json!({})));
    let listed = Folder::new();
    listed.write("kustomization.yaml", "resources: [a.yaml, b.yaml]\n");
    let beside_json = Folder::new();
    for name in ["a", "b"] {
        listed.write(&format!("{name}.yaml"), yaml(&[in_namespace(name)]));
        beside_json.write(&format!("{name}.json"), in_namespace(name).to_string());
    }
    for folder in [listed, beside_json] {
        folder.run("migrate --to claim .").exits(0);
        let files = std::fs::read_dir(folder.path("")).unwrap();
        let texts = files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap());
        let (mut defined, mut used) = (BTreeSet::new(), BTreeSet::new());
        for object in texts.flat_map(|text| documents(&text)) {
            let namespace = &object["metadata"]["namespace"];
            if object["kind"] == "ResourceClaimTemplate" {
                defined.insert(format!("{namespace} {}", object["metadata"]["name"]));
            } else if let Some(claim) = object.pointer("/spec/template/spec/resourceClaims/0") {
                used.insert(format!(
                    "{namespace} {}",
                    claim["resourceClaimTemplateName"]
                ));
            }
        }
        assert_eq!(used.len(), 2);
        assert_eq!(defined, used);
    }
}
