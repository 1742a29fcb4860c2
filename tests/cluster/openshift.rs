//! A cluster whose admission gives each pod the SELinux level of its namespace, as OpenShift's restricted
//! SCC does. A mutating policy stands in for the SCC.

use serde_json::{Value, json};

use crate::admission::assert_denied;
use crate::support::control_plane::Cluster;
use crate::support::objects::*;
use crate::support::{items, repository, text, wait_until};

const RULE: &str = "selinux-change-policy";
const LEVEL: &str = "s0:c26,c5";

/// Pods get a level in the namespaces `required`, `free` and `unannounced`. The last lacks the annotation
/// that says so. All namespaces but `free` require Recursive.
fn start() -> Cluster {
    let cluster = Cluster::start();
    let required = json!({"devicegate.io/selinux-change-policy": "Recursive"});
    let scc = json!({"scc": "true"});
    let annotation = json!({"metadata": {"annotations": {"openshift.io/sa.scc.mcs": LEVEL}}});
    let both = merged(required.clone(), scc.clone());
    cluster.create(&merged(
        namespace("required", both.clone()),
        annotation.clone(),
    ));
    cluster.create(&merged(namespace("free", scc), annotation));
    cluster.create_namespace("unannounced", both);
    cluster.create_namespace("plain", required);
    cluster.add(&std::fs::read_to_string(repository("tests/cluster/scc-stand-in.yaml")).unwrap());
    cluster
}

fn unlabelled(kind: &str, namespace: &str, policy: Option<&str>) -> Value {
    within(
        namespace,
        workload(kind, "db", mounting("data", &[""], policy)),
    )
}

fn proof(cluster: &Cluster, namespace: &str, exit_code: i32) -> Value {
    let verify = format!("verify -o json --wait 0 -n {namespace}");
    let report = cluster.devicegate(&verify).exits(exit_code).json();
    let mut proofs = items(&report["rules"]).iter();
    proofs.find(|proof| proof["rule"] == RULE).unwrap().clone()
}

fn assert_the_required_policy_holds(cluster: &Cluster) {
    for kind in WORKLOAD_KINDS {
        assert_denied(&cluster.dry_run(&unlabelled(kind, "required", None)), RULE);
        cluster
            .dry_run(&unlabelled(kind, "required", Some("Recursive")))
            .ok();
        cluster.dry_run(&unlabelled(kind, "free", None)).ok();
        cluster.dry_run(&unlabelled(kind, "plain", None)).ok();
    }
    assert_eq!(proof(cluster, "required", 0)["status"], "proven");
    assert_eq!(proof(cluster, "plain", 0)["status"], "proven");

    // Nothing tells devicegate of this level, so a Deployment gets through, and `verify` must not hide it.
    cluster
        .dry_run(&unlabelled("Deployment", "unannounced", None))
        .ok();
    let proof = proof(cluster, "unannounced", 1);
    assert_eq!(proof["status"], "failed");
    assert!(text(&proof["detail"]).contains("openshift.io/sa.scc.mcs"));
}

#[test]
fn a_required_change_policy_holds_for_a_template_without_a_label() {
    let cluster = start();
    cluster.create(&merged(
        unlabelled("Deployment", "required", None),
        json!({"metadata": {"name": "old"}}),
    ));
    cluster.devicegate("audit").says(RULE).says(LEVEL);
    let snapshot = cluster.devicegate("snapshot").exits(0).stdout;
    cluster.folder.write("cluster.yaml", snapshot);
    let manifest = unlabelled("Deployment", "required", None).to_string();
    cluster
        .folder
        .pipe("check - --given cluster.yaml", manifest)
        .exits(1)
        .says(RULE);

    cluster.install(&cluster.mirror(""));
    assert_the_required_policy_holds(&cluster);
    cluster.create_namespace(
        "full",
        json!({"devicegate.io/selinux-change-policy": "Recursive"}),
    );
    cluster
        .kubectl("create quota none --hard pods=0 -n full")
        .exits(0);
    let quota = within("full", object("v1", "ResourceQuota", "none", Value::Null));
    let status = json!({"status": {"hard": {"pods": "0"}, "used": {"pods": "0"}}});
    cluster.patch(&quota, "/status", status).ok();
    wait_until("the quota", || {
        text(&proof(&cluster, "full", 0)["detail"]).contains("dry run of a Pod was refused")
    });

    let server = cluster.install_webhook("", true);
    assert_the_required_policy_holds(&cluster);

    let calls = || server.metric(r#"devicegate_review_duration_seconds_count{route="validate"}"#);
    let before = calls();
    cluster
        .dry_run(&unlabelled("Deployment", "free", None))
        .ok();
    assert_eq!(calls(), before);
    let with_gpu = merged(mounting("data", &[""], None), asking(&[GPU], &[]));
    for spec in [mounting("data", &[""], None), with_gpu] {
        let before = calls();
        cluster
            .dry_run(&within("plain", workload("StatefulSet", "db", spec)))
            .ok();
        assert_eq!(calls(), before + 1.0);
    }

    let policy = cluster
        .folder
        .policy(&json!({"rules": {RULE: {"require": "Recursive"}}}));
    let _server = cluster.install_webhook(&format!("--policy {policy}"), true);
    assert_denied(
        &cluster.dry_run(&unlabelled("Deployment", "free", None)),
        RULE,
    );
}

#[test]
fn while_the_webhook_is_down_a_pod_with_a_claim_fails_only_if_a_change_policy_can_be_required() {
    let cluster = start();
    let pod = unlabelled("Pod", "free", None);
    drop(cluster.install_webhook("", true));
    wait_until("the call to fail", || {
        cluster
            .dry_run(&pod)
            .body
            .contains("failed calling webhook")
    });
    cluster
        .dry_run(&unlabelled("Deployment", "required", None))
        .ok();

    let policy = cluster
        .folder
        .policy(&json!({"rules": {RULE: {"mode": "warn"}}}));
    drop(cluster.install_webhook(&format!("--policy {policy}"), true));
    cluster.dry_run(&pod).ok();
}
