//! A workload whose pods are refused has no pod that waits, and must not pass for moved.

use serde_json::json;

use crate::support::control_plane::Cluster;
use crate::support::kubelet::add_node;
use crate::support::objects::*;
use crate::support::{items, text, wait_until};

#[test]
fn a_workload_of_any_kind_whose_pods_a_quota_refuses_is_stuck() {
    let cluster = Cluster::start().with_controllers("*");
    add_node(&cluster, "node", 0);
    let quota = cluster.create(&object(
        "v1",
        "ResourceQuota",
        "none",
        json!({"hard": {"pods": "0"}}),
    ));
    wait_until("the quota", || {
        !cluster.read(&quota)["status"]["hard"].is_null()
    });
    cluster.create(&slice("node", "gpu.nvidia.com", 8));
    cluster.create(&dra(
        "v1",
        "DeviceClass",
        "gpu.nvidia.com",
        "gpu.nvidia.com",
    ));
    cluster.create(&dra("v1", "ResourceClaimTemplate", "gpu", "gpu.nvidia.com"));
    let kinds = ["DaemonSet", "Deployment", "Job", "StatefulSet"];
    for kind in kinds {
        cluster.create(&workload(kind, &kind.to_lowercase(), asking(&[], &["gpu"])));
    }
    wait_until("all four to be reported", || {
        let report = cluster
            .devicegate("audit -o json -n default")
            .exits(0)
            .json();
        let blockers = items(&report["readiness"][0]["blockers"]).iter();
        let stuck = blockers.filter(|blocker| blocker["reason"] == "stuck");
        stuck
            .map(|blocker| text(&blocker["object"]["kind"]))
            .eq(kinds)
    });
}
