//! The same workloads get the same devices from plugins, by class and by claim.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::fleet::{self, Stack};
use super::workloads::{Case, GPUS, cases, quota};
use crate::support::control_plane::Cluster;
use crate::support::objects::{GPU, asking, pod, within};
use crate::support::{items, required_items, required_text, text, wait_for, wait_until};

/// A cluster with the namespace, and the manifests in the folder `ml` of a kustomization.
fn prepared(stack: Stack) -> Cluster {
    let cluster = fleet::start(stack);
    cluster.create_namespace("ml", json!({}));
    let mut files = Vec::new();
    for object in cases().into_iter().map(|case| case.object).chain([quota()]) {
        let file = format!("{}.yaml", text(&object["metadata"]["name"]));
        cluster.folder.write(
            &format!("ml/{file}"),
            serde_saphyr::to_string(&object).unwrap(),
        );
        files.push(file);
    }
    cluster.folder.write(
        "ml/kustomization.yaml",
        serde_saphyr::to_string(&json!({"resources": files})).unwrap(),
    );
    let snapshot = cluster.devicegate("snapshot").exits(0).stdout;
    cluster.folder.write("cluster.yaml", snapshot);
    cluster
}

/// A quota refuses every pod until its controller has seen it, so it is applied first.
fn deploy(cluster: &Cluster) {
    cluster.kubectl("apply -f ml/devices.yaml").exits(0);
    wait_until("the quota's status", || {
        let status = cluster.read(&quota())["status"].take();
        let size = |key: &str| status[key].as_object().map(|it| it.len());
        size("used").is_some() && size("used") == size("hard")
    });
    cluster.kubectl("apply -k ml").exits(0);
}

fn scheduled_pod(cluster: &Cluster, case: &Case) -> Value {
    wait_for(
        &format!("a node for {}", case.object["metadata"]["name"]),
        || {
            cluster
                .pods_of(&case.object)
                .into_iter()
                .find(|pod| pod["spec"]["nodeName"].is_string())
        },
    )
}

/// How many devices of each kind are allocated to a pod. Each kind is a pool of its own.
fn allocated(cluster: &Cluster, pod: &Value) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for claim in cluster.list("/apis/resource.k8s.io/v1/namespaces/ml/resourceclaims") {
        if items(&claim["status"]["reservedFor"])
            .iter()
            .any(|it| it["uid"] == pod["metadata"]["uid"])
        {
            for result in required_items(&claim["status"]["allocation"]["devices"]["results"]) {
                *counts
                    .entry(required_text(&result["pool"]).to_owned())
                    .or_default() += 1;
            }
        }
    }
    counts
}

#[track_caller]
fn assert_gets(case: &Case, got: &BTreeMap<String, usize>, surplus: usize) {
    let what = format!("{} got {got:?}", case.object["metadata"]["name"]);
    assert_eq!(got.len(), case.gets.len(), "{what}");
    for ((kind, count), (kinds, expected)) in got.iter().zip(&case.gets) {
        assert!(kinds.split(' ').any(|it| it == kind), "{what}");
        assert_eq!(*count, expected + surplus, "{what}");
    }
}

fn wait_for_use(cluster: &Cluster, key: &str) {
    wait_until(key, || {
        cluster.read(&quota())["status"]["used"][key] == GPUS.to_string().as_str()
    });
}

#[test]
fn before_the_move_plugins_give_the_workloads_these_devices() {
    let cluster = prepared(Stack::Plugins);
    deploy(&cluster);
    for case in cases() {
        let spec = scheduled_pod(&cluster, &case)["spec"].take();
        let containers = required_items(&spec["containers"]).iter();
        let resources =
            containers.flat_map(|it| it["resources"]["limits"].as_object().unwrap().keys());
        for resource in resources {
            let kind = fleet::kind_offered(text(&spec["nodeName"]), resource);
            assert!(
                case.gets
                    .iter()
                    .any(|(kinds, _)| kinds.split(' ').any(|it| it == kind)),
                "{spec}"
            );
        }
    }
    wait_for_use(&cluster, "requests.nvidia.com/gpu");

    // No driver runs yet, so the snapshot keeps every workload as it is.
    let left = format!("in 0 files. Left {0}: {0} never-fits.", cases().len());
    cluster.create(&crate::support::objects::dra(
        "v1",
        "DeviceClass",
        "gpu.nvidia.com",
        "gpu.nvidia.com",
    ));
    cluster.folder.write(
        "cluster.yaml",
        cluster.devicegate("snapshot").exits(0).stdout,
    );
    cluster
        .folder
        .run("migrate --to claim ml --given cluster.yaml")
        .exits(1)
        .says(&left);
}

#[test]
fn by_class_the_unchanged_workloads_get_the_same_devices() {
    let cluster = prepared(Stack::Drivers);
    let with_supply = cluster
        .folder
        .run("migrate --to class ml --given cluster.yaml")
        .exits(0);
    let output = cluster.folder.run("migrate --to class ml").exits(0);
    assert_eq!(
        output
            .stderr
            .matches("an init container takes devices")
            .count(),
        2
    );
    cluster
        .run(
            "kubectl",
            "apply --dry-run=server -f -",
            &with_supply.stdout,
        )
        .exits(0);
    cluster
        .run("kubectl", "apply -f -", &output.stdout)
        .exits(0);
    deploy(&cluster);
    for case in cases() {
        assert_gets(
            &case,
            &allocated(&cluster, &scheduled_pod(&cluster, &case)),
            if cluster.is_1_34() { case.surplus } else { 0 },
        );
    }
    let refusal = cluster.post(&within("ml", pod("extra", asking(&[GPU], &[]))), "");
    assert!(refusal.body.contains("exceeded quota"), "{}", refusal.body);
}

#[test]
fn by_claim_the_rewritten_workloads_get_the_same_devices_with_or_without_a_snapshot() {
    for flags in ["", "--given cluster.yaml"] {
        let cluster = prepared(Stack::DriversAlone);
        let migrated = format!("Migrated {} workloads and 1 quota", cases().len());
        let output = cluster
            .folder
            .run(&format!("migrate --to claim ml {flags}"))
            .exits(0)
            .says(&migrated);
        assert!(!output.stdout.contains("warning"), "{}", output.stdout);
        deploy(&cluster);
        for case in cases() {
            assert_gets(
                &case,
                &allocated(&cluster, &scheduled_pod(&cluster, &case)),
                0,
            );
        }
        wait_for_use(
            &cluster,
            "gpu.nvidia.com.deviceclass.resource.k8s.io/devices",
        );
        let extra = within(
            "ml",
            crate::support::objects::dra("v1", "ResourceClaim", "extra", "gpu.nvidia.com"),
        );
        let refusal = cluster.post(&extra, "");
        assert!(refusal.body.contains("exceeded quota"), "{}", refusal.body);
    }
}
