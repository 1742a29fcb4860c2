//! An audit needs no permission for what the cluster does not serve.

use serde_json::{Value, json};

use crate::support::control_plane::Cluster;
use crate::support::program::Output;
use crate::support::wait_until;

const BUILT_IN_GROUPS: [&str; 8] = [
    "",
    "admissionregistration.k8s.io",
    "apps",
    "autoscaling",
    "batch",
    "networking.k8s.io",
    "scheduling.k8s.io",
    "storage.k8s.io",
];

/// Returns the kubeconfig of an account that may list all of these groups.
fn reader_of(cluster: &Cluster, groups: &[&str]) -> String {
    cluster.create(&json!({
        "apiVersion": "rbac.authorization.k8s.io/v1",
        "kind": "ClusterRole",
        "metadata": {"name": "reader"},
        "rules": [{"apiGroups": groups, "resources": ["*"], "verbs": ["list"]}],
    }));
    cluster.kubectl("create serviceaccount reader").exits(0);
    let bind =
        "create clusterrolebinding reader --clusterrole reader --serviceaccount default:reader";
    cluster.kubectl(bind).exits(0);
    wait_until("the role", || {
        cluster
            .kubectl("auth can-i list pods --as system:serviceaccount:default:reader")
            .code
            == 0
    });
    let token = cluster.kubectl("create token reader").exits(0).stdout;
    cluster.kubeconfig_with("reader", token.trim())
}

fn audit_as(cluster: &Cluster, kubeconfig: &str) -> Output {
    cluster
        .folder
        .run(&format!("audit -o json --kubeconfig {kubeconfig}"))
}

#[track_caller]
fn assert_sees_all(report: &Value) {
    assert_eq!(
        (&report["complete"], &report["notices"]),
        (&json!(true), &json!([]))
    );
    assert_eq!(report["readiness"][0]["readyToPin"], true);
}

#[test]
fn a_group_that_lacks_a_resource_needs_no_right_to_it_until_it_has_it() {
    let cluster = Cluster::start();
    cluster.define("argoproj.io/v1alpha1", "Application", "Namespaced");
    let reader = reader_of(
        &cluster,
        &[&BUILT_IN_GROUPS[..], &["resource.k8s.io"]].concat(),
    );
    assert_sees_all(&audit_as(&cluster, &reader).exits(0).json());

    cluster.define("argoproj.io/v1alpha1", "Rollout", "Namespaced");
    wait_until("discovery to show Rollouts", || {
        audit_as(&cluster, &reader).code == 2
    });
    audit_as(&cluster, &reader).says("cannot list rollouts.argoproj.io");
}
