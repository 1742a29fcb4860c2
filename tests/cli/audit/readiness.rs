//! A namespace is called ready only when nothing stands in the way, and waiting pods get their cause.

use serde_json::{Value, json};

use super::setting::*;
use crate::support::mock_api::{MockApi, Reply};
use crate::support::objects::*;
use crate::support::{assert_contains, items};

/// Asserts the reasons that stand in the way in the first namespace, and a part of the first's message.
#[track_caller]
fn assert_blocked(report: &Value, reasons: &[&str], part: &str) {
    let readiness = &report["readiness"][0];
    let found = items(&readiness["blockers"]).iter().map(|it| &it["reason"]);
    assert_eq!(Vec::from_iter(found), reasons, "{readiness:#}");
    assert_eq!(readiness["readyToPin"], false);
    assert_contains(&readiness["blockers"][0].to_string(), part);
}

#[track_caller]
fn assert_ready(report: &Value) {
    let state = columns(&report["readiness"], &["/readyToPin", "/blockers"]);
    assert_eq!(state, json!([[true, []]]));
}

fn on_claims(name: &str) -> Value {
    workload("Deployment", name, asking(&[], &["gpu"]))
}

fn audit_with_node(objects: &[Value]) -> Value {
    audit(&[objects, &[node("node", json!({}))]].concat())
}

#[test]
fn a_namespace_on_claims_is_ready_whatever_its_history_holds() {
    let server = on_claims("server");
    let old_set = merged(
        workload("ReplicaSet", "old", gpus(1)),
        json!({"spec": {"replicas": 0}}),
    );
    let done = merged(
        pod("done", gpus(1)),
        json!({"status": {"phase": "Succeeded"}}),
    );
    let report = audit_with_node(&[owned_by(&server, old_set), server, done]);
    assert_ready(&report);
    let counts = columns(&report["readiness"], &["/workloads", "/moved"]);
    assert_eq!(counts, json!([[1, 1]]));
}

#[test]
fn what_the_pin_would_deny_blocks_whatever_the_modes_say() {
    let nightly = workload("CronJob", "nightly", gpus(1));
    let off = namespace("default", json!({"devicegate.io/mode": "disabled"}));
    let policy = json!({"mode": "audit", "rules": {"pinned-device-path": {"mode": "disabled"}}});
    let report = audit_under(
        &policy,
        "--mode audit",
        &[off, nightly, on_claims("server")],
    );
    assert_blocked(&report, &["denied"], "nightly");
    assert_eq!(report["readiness"][0]["moved"], 1);
}

#[test]
fn an_exception_lifts_a_blocker_and_an_exemption_makes_the_pin_void() {
    let nightly = [workload("CronJob", "nightly", gpus(1))];
    let exception = json!({"rules": ["pinned-device-path"], "name": "nightly", "reason": "shared"});
    assert_ready(&audit_under(
        &json!({"exceptions": [exception]}),
        "",
        &nightly,
    ));
    let exempt = json!({"exempt": {"namespaces": ["default"]}});
    assert_blocked(
        &audit_under(&exempt, "", &nightly),
        &["exempt"],
        "no effect",
    );
}

#[test]
fn a_workload_by_class_has_moved_and_the_pin_would_deny_it() {
    let report = audit_with_node(&[serving_class(), workload("CronJob", "nightly", gpus(1))]);
    assert_blocked(&report, &["denied"], "through a DeviceClass");
    assert_eq!(report["readiness"][0]["moved"], 1);
}

#[test]
fn a_rollout_has_not_moved_while_an_old_pod_runs() {
    let server = on_claims("server");
    let set = owned_by(&server, workload("ReplicaSet", "old", gpus(1)));
    let report = audit(&[owned_by(&set, running("a", "plugin", gpus(1))), set, server]);
    assert_blocked(&report, &["old-pods"], "1 pod");
    let item = columns(&report["worklist"], &["/path", "/moved"]);
    assert_eq!(item, json!([["claim", false]]));
}

#[test]
fn a_default_gpu_blocks_an_empty_namespace() {
    let limits = json!({"limits": [{"type": "Container", "default": {GPU: "1"}}]});
    let report = audit(&[object("v1", "LimitRange", "gpus", limits)]);
    assert_blocked(&report, &["denied"], "gives nvidia.com/gpu to new pods");
}

#[test]
fn a_request_that_cannot_be_judged_blocks() {
    for key in [GPU, "gpu"] {
        let spec = json!({"worker": {"resources": {"limits": {key: 1}}}});
        let api = MockApi::holding(vec![object("example.com/v1", "Model", "m", spec)]);
        let report = run(&api, "-o json --custom-resource models.example.com")
            .exits(0)
            .json();
        assert_blocked(&report, &["unjudged"], "may deny");
        assert_eq!(report["worklist"][0]["path"], "plugin");
    }
}

#[test]
fn a_workload_that_could_not_start_a_pod_has_not_moved() {
    let failure = json!({"status": {"conditions": [{"type": "ReplicaFailure", "status": "True"}]}});
    let mut two = dra("v1", "ResourceClaimTemplate", "two-gpus", "big");
    two["spec"]["spec"]["devices"]["requests"][0]["exactly"]["count"] = json!(2);
    for (workload, part) in [
        (
            merged(on_claims("server"), failure),
            "cannot create its pods",
        ),
        (
            workload("CronJob", "a", asking(&[], &["no-gpu"])),
            "no ResourceClaimTemplate",
        ),
        (
            workload("CronJob", "a", asking(&[], &["two-gpus"])),
            "cannot get its devices",
        ),
    ] {
        let report = audit_with_node(&[workload, two.clone()]);
        assert_blocked(&report, &["stuck"], part);
        assert_eq!(report["worklist"][0]["moved"], false);
    }
}

#[test]
fn waiting_pods_get_their_cause() {
    let free = dra("v1", "ResourceClaim", "c", "big");
    let user = pending("p", by_claim("c"));
    let placed = merged(user.clone(), json!({"spec": {"nodeName": "node"}}));
    for (objects, cause) in [
        (vec![user.clone()], json!("claim-missing")),
        (
            vec![user.clone(), dra("v1", "ResourceClaim", "c", "typo")],
            json!("class-missing"),
        ),
        (
            vec![user.clone(), free.clone(), holding("other", &["device-0"])],
            json!("devices-taken"),
        ),
        (vec![user, free], json!("not-devices")),
        (vec![placed, holding("c", &["device-0"])], Value::Null),
    ] {
        let report = audit_with_node(&objects);
        let waiting = columns(&report["waiting"], &["/cause", "/queued", "/pods"]);
        assert_eq!(waiting, json!([[cause, false, 1]]));
        assert_blocked(&report, &["stuck"], "is waiting");
    }
}

#[test]
fn a_gated_pod_is_queued_and_its_claim_is_healthy() {
    let gates = json!({"schedulingGates": [{"name": "kueue.x-k8s.io/admission"}]});
    let report = audit_with_node(&[
        pending("p", merged(by_claim("c"), gates)),
        dra("v1", "ResourceClaim", "c", "big"),
    ]);
    let waiting = columns(&report["waiting"], &["/cause", "/queued", "/devices"]);
    assert_eq!(waiting, json!([["gated", true, 1]]));
    assert_eq!(report["findings"], json!([]));
    assert_blocked(&report, &["queued"], "not stuck");
    assert_eq!(report["worklist"][0]["moved"], true);
}

#[test]
fn past_the_limit_waiting_pods_are_counted_without_a_cause() {
    let pods = Vec::from_iter((0..502).map(|index| pending(&format!("p{index}"), gpus(1))));
    let report = audit_with_node(&pods);
    let waiting = items(&report["waiting"]);
    let unexplained = Vec::from_iter(waiting.iter().filter(|it| it["cause"].is_null()));
    assert_eq!((waiting.len(), unexplained.len()), (502, 2));
    assert_contains(
        &unexplained[0].to_string(),
        "devicegate why -n default pod/p",
    );
}

#[test]
fn nothing_is_ready_that_the_audit_could_not_see() {
    for (plural, code, part) in [
        ("/cronjobs", 2, "incomplete"),
        ("/limitranges", 0, "limitranges"),
    ] {
        let objects = with_usual(&[on_claims("server")]);
        let api = MockApi::start(move |call, _| {
            if call.path.ends_with(plural) {
                return Reply::Status(403, None);
            }
            call.answer_from(&objects)
        });
        assert_blocked(
            &run(&api, "-o json").exits(code).json(),
            &["not-seen"],
            part,
        );
    }
}

#[test]
fn what_enforcing_would_deny_includes_the_namespaces_on_trial() {
    let mut objects = Vec::new();
    for mode in ["audit", "disabled", "warn"] {
        objects.push(namespace(mode, json!({"devicegate.io/mode": mode})));
        objects.push(within(mode, workload("CronJob", "twice", mixed())));
    }
    let report = audit_under(
        &json!({"rules": {"claim-reference": {"mode": "disabled"}}}),
        "",
        &objects,
    );
    let denied = columns(&report["answers"]["wouldDeny"], &["/object/namespace"]);
    assert_eq!(denied, json!([["audit"], ["warn"]]));
    assert_eq!(
        columns(&report["findings"], &["/outcome"]),
        json!([["warn"], ["audit"]])
    );
    assert_eq!(
        columns(&report["readiness"], &["/mode", "/wouldDeny"]),
        json!([["audit", 1], ["enforce", 0], ["disabled", 0], ["warn", 1]])
    );
}

#[test]
fn a_cluster_from_before_dra_is_audited_whole_if_discovery_says_so() {
    for (groups, is_complete) in [
        (json!([{"name": "apps", "versions": []}]), true),
        (json!([]), false),
    ] {
        let api = MockApi::start(move |call, _| match &*call.path {
            "/apis" => Reply::Json(json!({"groups": groups}).to_string()),
            path if path.starts_with("/apis/resource.k8s.io/v1/") => Reply::Status(403, None),
            _ => call.answer_from(&[workload("CronJob", "nightly", gpus(1))]),
        });
        let report = run(&api, "-o json").json();
        assert_eq!(report["complete"], is_complete);
        assert_eq!(report["worklist"][0]["path"], "plugin");
    }
}

#[test]
fn what_could_still_make_a_plugin_pod_has_not_moved() {
    let nightly = workload("CronJob", "nightly", asking(&[], &["gpu"]));
    let held = merged(
        workload("Job", "old", gpus(1)),
        json!({"spec": {"suspend": true}}),
    );
    let paused = merged(on_claims("server"), json!({"spec": {"paused": true}}));
    for (objects, part) in [
        (vec![owned_by(&nightly, held), nightly], "still has a Job"),
        (vec![paused], "is paused"),
    ] {
        let report = audit(&objects);
        assert_blocked(&report, &["old-pods"], part);
        assert_eq!(report["worklist"][0]["moved"], false);
    }
}

fn ray_cluster(pod_spec: Value) -> Value {
    let template = json!({"metadata": {"labels": {"app": "ray"}}, "spec": pod_spec});
    let spec = json!({"workerGroupSpecs": [{"template": template}]});
    object("ray.io/v1", "RayCluster", "ray", spec)
}

#[test]
fn an_operators_pods_must_be_covered_too() {
    let with = |condition: Value| {
        let exception = merged(
            json!({"rules": ["pinned-device-path"], "reason": "shared"}),
            condition,
        );
        audit_under(
            &json!({"exceptions": [exception]}),
            "",
            &[ray_cluster(gpus(1))],
        )
    };
    assert_blocked(
        &with(json!({"name": "ray"})),
        &["denied"],
        "match their labels",
    );
    assert_ready(&with(json!({"labels": {"app": "ray"}})));
    let report = audit(&[ray_cluster(asking(&[], &["no-gpu"]))]);
    assert_blocked(&report, &["stuck"], "no ResourceClaimTemplate");
}

#[test]
fn a_finished_training_job_does_not_block() {
    let spec = json!({"pytorchReplicaSpecs": {"Worker": {"template": {"spec": gpus(1)}}}});
    let job = object("kubeflow.org/v1", "PyTorchJob", "train", spec);
    let status = json!({"status": {"conditions": [{"type": "Succeeded", "status": "True"}]}});
    assert_ready(&audit(&[merged(job.clone(), status)]));
    assert_blocked(&audit(&[job]), &["denied"], "train");
}
