//! The worklist has every workload with an accelerator, once, and says where to edit it.

use serde_json::{Value, json};

use super::setting::*;
use crate::support::objects::*;

fn paths(objects: &[Value]) -> Value {
    columns(
        &audit(objects)["worklist"],
        &["/object/name", "/path", "/moved"],
    )
}

#[test]
fn it_has_the_workloads_that_run_nothing_now_and_not_those_that_have_finished() {
    let done = json!({"status": {"conditions": [{"type": "Complete", "status": "True"}]}});
    let report = audit(&[
        workload("CronJob", "nightly", gpus(2)),
        merged(
            workload("StatefulSet", "parked", gpus(4)),
            json!({"spec": {"replicas": 0}}),
        ),
        merged(workload("Job", "done", gpus(1)), done),
        workload("Deployment", "moved", asking(&[], &["gpu"])),
        workload("Deployment", "twice", mixed()),
        workload("Deployment", "network", asking(&["rdma/hca"], &[])),
    ]);
    let wanted = [
        "/object/name",
        "/path",
        "/devicesPerPod",
        "/pods",
        "/requests",
    ];
    assert_eq!(
        columns(&report["worklist"], &wanted),
        json!([
            ["nightly", "plugin", 2, 0, [GPU]],
            ["moved", "claim", 1, 0, ["big"]],
            ["twice", "both", 2, 0, [GPU, "big"]],
            ["parked", "plugin", 4, 0, [GPU]],
        ])
    );
}

#[test]
fn pods_count_under_their_top_owner_and_a_shared_claim_counts_once() {
    let server = workload("Deployment", "server", gpus(2));
    let set = owned_by(&server, workload("ReplicaSet", "server-1", gpus(2)));
    let operator = object("example.com/v1", "Trainer", "unlisted", json!({}));
    let sharing = |name| owned_by(&operator, running(name, "node", by_claim("shared")));
    let report = audit(&[
        owned_by(&set, running("a", "plugin", gpus(2))),
        owned_by(&set, pending("b", gpus(2))),
        server,
        set,
        sharing("c"),
        sharing("d"),
        holding("shared", &["device-0"]),
    ]);
    assert_eq!(
        columns(
            &report["worklist"],
            &["/object/kind", "/path", "/pods", "/devices"]
        ),
        json!([["Deployment", "plugin", 2, 4], ["Trainer", "claim", 2, 1]])
    );
}

#[test]
fn an_extended_resource_is_by_class_only_where_no_plugin_serves_or_could_serve_it() {
    let idle = workload("CronJob", "idle", gpus(1));
    let bare = node("node", json!({}));
    let with_plugin = node("plugin", json!({GPU: "8"}));
    assert_eq!(
        paths(&[idle.clone(), bare.clone()]),
        json!([["idle", "plugin", false]])
    );
    assert_eq!(
        paths(&[idle.clone(), bare.clone(), serving_class()]),
        json!([["idle", "class", true]])
    );
    assert_eq!(
        paths(&[
            idle,
            served_by_class(running("on-dra", "node", gpus(1))),
            running("on-plugin", "plugin", gpus(1)),
            bare,
            with_plugin,
            serving_class(),
        ]),
        json!([
            ["idle", "plugin", false],
            ["on-dra", "class", true],
            ["on-plugin", "plugin", false]
        ])
    );
}

#[test]
fn a_count_that_is_not_known_is_not_made_up() {
    let mut all = dra("v1", "ResourceClaimTemplate", "all", "big");
    all["spec"]["spec"]["devices"]["requests"][0]["exactly"]["allocationMode"] = json!("All");
    let report = audit(&[
        all,
        workload("CronJob", "all", asking(&[], &["all"])),
        workload("CronJob", "missing", asking(&[], &["another-gpu"])),
    ]);
    assert_eq!(
        columns(&report["worklist"], &["/object/name", "/devicesPerPod"]),
        json!([["all", null], ["missing", null]])
    );
}

#[test]
fn it_names_what_deploys_each_workload() {
    let helm = json!({"meta.helm.sh/release-name": "llm", "meta.helm.sh/release-namespace": "ml"});
    let flux = |group: &str| json!({format!("{group}/name"): "apps", format!("{group}/namespace"): "flux"});
    let instance = json!({"app.kubernetes.io/instance": "old"});
    let tracking = |id| json!({"annotations": {"argocd.argoproj.io/tracking-id": id}});
    let by = |kind, namespace: Option<&str>, name| json!({"kind": kind, "namespace": namespace, "name": name});
    for (metadata, expected) in [
        (
            json!({"annotations": helm}),
            by("helm-release", Some("ml"), "llm"),
        ),
        (
            json!({"annotations": helm, "labels": flux("helm.toolkit.fluxcd.io")}),
            by("flux-helm-release", Some("flux"), "apps"),
        ),
        (
            json!({"labels": flux("kustomize.toolkit.fluxcd.io")}),
            by("flux-kustomization", Some("flux"), "apps"),
        ),
        (
            tracking("llm:apps/Deployment:default/a"),
            by("argo-application", None, "llm"),
        ),
        (
            tracking("team_llm:apps/Deployment:default/a"),
            by("argo-application", Some("team"), "llm"),
        ),
        (
            json!({"labels": instance, "managedFields": [{"manager": "argocd-controller"}]}),
            by("argo-application", None, "old"),
        ),
        (json!({"labels": instance}), Value::Null),
    ] {
        let deployed = merged(
            workload("Deployment", "a", gpus(1)),
            json!({"metadata": metadata}),
        );
        let report = audit(&[deployed]);
        assert_eq!(
            columns(&report["worklist"], &["/deployedBy"]),
            json!([[expected]])
        );
    }
}

#[test]
fn an_operators_workload_is_edited_where_its_custom_resource_is() {
    let labels = json!({"argocd.argoproj.io/instance": "models"});
    let service = merged(
        object(
            "serving.kserve.io/v1beta1",
            "InferenceService",
            "llm",
            json!({}),
        ),
        json!({"metadata": {"labels": labels}}),
    );
    let made = owned_by(&service, workload("Deployment", "llm-predictor", gpus(1)));
    assert_eq!(
        columns(
            &audit(&[service, made])["worklist"],
            &["/object/kind", "/deployedBy/name"]
        ),
        json!([["InferenceService", "models"]])
    );
}
