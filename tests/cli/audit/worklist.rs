//! The worklist has every workload with an accelerator, once, and says where to edit it.

use serde_json::{Value, json};

use super::setting::*;
use crate::support::assert_contains;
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

#[test]
fn owners_are_followed_through_a_leader_pod_and_through_knatives_revisions() {
    let labelled =
        |object, key: &str, value| merged(object, json!({"metadata": {"labels": {key: value}}}));
    let group = object(
        "leaderworkerset.x-k8s.io/v1",
        "LeaderWorkerSet",
        "llm",
        json!({}),
    );
    let leaders = owned_by(&group, workload("StatefulSet", "llm", asking(&[], &[])));
    let leader = owned_by(&leaders, running("llm-0", "plugin", asking(&[], &[])));
    let leader = labelled(leader, "leaderworkerset.sigs.k8s.io/worker-index", "0");
    let workers = owned_by(&leader, workload("StatefulSet", "llm-0", gpus(2)));
    let spec = json!({"template": {"spec": gpus(1)}});
    let service = object("serving.knative.dev/v1", "Service", "model", spec);
    let revision = object("serving.knative.dev/v1", "Revision", "model-1", json!({}));
    let serving = owned_by(&revision, workload("Deployment", "model-1", gpus(1)));
    let report = audit(&[
        owned_by(&workers, running("llm-0-1", "plugin", gpus(2))),
        labelled(serving, "serving.knative.dev/service", "model"),
        leaders,
        leader,
        workers,
        service,
    ]);
    assert_eq!(
        columns(&report["worklist"], &["/object/kind", "/devices"]),
        json!([["LeaderWorkerSet", 2], ["Service", 0]])
    );
}

#[test]
fn it_counts_devices_and_not_their_memory_and_takes_the_largest_choice() {
    let mut shared = gpus(1);
    shared["containers"][0]["resources"]["limits"]["nvidia.com/gpumem"] = json!(3000);
    let choice = |count: usize| json!({"name": format!("n{count}"), "deviceClassName": "big", "count": count});
    let mut either = dra("v1", "ResourceClaimTemplate", "either", "big");
    either["spec"]["spec"]["devices"]["requests"] =
        json!([{"name": "r", "firstAvailable": [choice(1), choice(4)]}]);
    let report = audit(&[
        either,
        holding("made", &["device-0", "device-1"]),
        workload("CronJob", "choice", asking(&[], &["either"])),
        workload("CronJob", "memory", asking(&["aliyun.com/gpu-mem"], &[])),
        workload("CronJob", "shared", shared),
        served_by_class(running("with-init", "node", gpus(1))),
    ]);
    let counts = columns(&report["worklist"], &["/devicesPerPod"]);
    assert_eq!(counts, json!([[4], [null], [1], [2]]));
}

#[test]
fn a_resource_of_unknown_kind_is_named_as_left_out() {
    let report = audit(&[workload("CronJob", "a", asking(&["nvidia.com/a100"], &[]))]);
    assert_contains(&report["notices"].to_string(), "leave out nvidia.com/a100");
}
