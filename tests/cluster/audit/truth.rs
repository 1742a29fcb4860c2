//! Works out from a cluster's own objects and answers what its audit has to say, without the audit's code.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::control_plane::Cluster;
use crate::support::objects::*;
use crate::support::{items, text};

const WORKLOAD_LISTS: [(&str, &str); 3] = [
    ("apps/v1", "Deployment"),
    ("apps/v1", "StatefulSet"),
    ("batch/v1", "CronJob"),
];

/// The namespace whose workloads are compared.
const TEAM: &str = "ml";
/// A namespace that is pinned to claims and enforced, where dry runs show what the pin denies.
pub const PINNED: &str = "pinned";

fn name_of(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

fn number(quantity: &Value) -> usize {
    quantity.as_str().map_or(0, |text| text.parse().unwrap())
}

fn plugin_gpus(pod_spec: &Value) -> usize {
    number(&pod_spec["containers"][0]["resources"]["limits"][GPU])
}

fn pods(cluster: &Cluster) -> Vec<Value> {
    cluster.list(&format!("/api/v1/namespaces/{TEAM}/pods"))
}

fn workloads(cluster: &Cluster) -> Vec<Value> {
    let mut workloads = Vec::new();
    for (api_version, kind) in WORKLOAD_LISTS {
        let path = format!("/apis/{api_version}/namespaces/{TEAM}/{}", plural(kind));
        let copy = |it: Value| object(api_version, kind, name_of(&it), it["spec"].clone());
        workloads.extend(cluster.list(&path).into_iter().map(copy));
    }
    workloads
}

fn pod_spec_of(workload: &Value) -> &Value {
    let of_cron_job = workload.pointer("/spec/jobTemplate/spec/template/spec");
    of_cron_job.unwrap_or(&workload["spec"]["template"]["spec"])
}

/// Each node's devices, as `[node, path, total, used]`.
fn supply(cluster: &Cluster) -> Vec<Value> {
    let pods = pods(cluster);
    let slices = cluster.list("/apis/resource.k8s.io/v1/resourceslices");
    let claims = cluster.list("/apis/resource.k8s.io/v1/resourceclaims");
    let mut rows = Vec::new();
    for node in cluster.list("/api/v1/nodes") {
        let name = name_of(&node);
        let total = number(&node["status"]["allocatable"][GPU]);
        let on_node = pods.iter().filter(|pod| pod["spec"]["nodeName"] == name);
        let used: usize = on_node.map(|pod| plugin_gpus(&pod["spec"])).sum();
        if total + used > 0 {
            rows.push(json!([name, "plugin", total, used]));
        }
        for slice in slices.iter().filter(|it| it["spec"]["nodeName"] == name) {
            let results = claims
                .iter()
                .flat_map(|it| items(&it["status"]["allocation"]["devices"]["results"]));
            let used = results.filter(|result| result["pool"] == name).count();
            rows.push(json!([
                name,
                "dra",
                items(&slice["spec"]["devices"]).len(),
                used
            ]));
        }
    }
    rows
}

fn double_booked_nodes(supply: &[Value]) -> BTreeSet<&str> {
    let has_driver = |node: &Value| supply.iter().any(|row| row[0] == *node && row[1] == "dra");
    let is_double = |row: &&Value| row[1] == "plugin" && row[3] != 0 && has_driver(&row[0]);
    supply
        .iter()
        .filter(is_double)
        .map(|row| text(&row[0]))
        .collect()
}

fn names_in<'a>(list: &'a Value, is_wanted: impl Fn(&Value) -> bool) -> BTreeSet<&'a str> {
    let wanted = items(list).iter().filter(|item| is_wanted(item));
    wanted.map(|item| text(&item["object"]["name"])).collect()
}

/// The team's entry in a report's `readiness`.
pub fn readiness(report: &Value) -> &Value {
    let mut entries = items(&report["readiness"]).iter();
    entries.find(|it| it["namespace"] == TEAM).unwrap()
}

/// Asserts that the report agrees with the cluster, which must be at rest.
#[track_caller]
pub fn assert_is_true(report: &Value, cluster: &Cluster) {
    let supply = supply(cluster);
    let row = |it: &Value| json!([it["node"], it["path"], it["total"], it["used"]]);
    assert_eq!(
        Vec::from_iter(items(&report["supply"]).iter().map(row)),
        supply
    );
    let is_double_booked = |finding: &Value| finding["rule"] == "node-double-booked";
    assert_eq!(
        names_in(&report["findings"], is_double_booked),
        double_booked_nodes(&supply)
    );

    let workloads = workloads(cluster);
    let mut on_plugin = BTreeSet::new();
    for workload in &workloads {
        let name = name_of(workload);
        let path = if plugin_gpus(pod_spec_of(workload)) > 0 {
            on_plugin.insert(name);
            "plugin"
        } else {
            "claim"
        };
        let mut worklist = items(&report["worklist"]).iter();
        let item = worklist
            .find(|it| it["object"]["name"] == name)
            .expect(name);
        let own_pods = cluster.pods_of(&within(TEAM, workload.clone())).len();
        assert_eq!(
            (&item["path"], &item["pods"]),
            (&json!(path), &json!(own_pods)),
            "{name}"
        );
    }

    let pods = pods(cluster);
    let waiting = pods
        .iter()
        .filter(|pod| pod["status"]["phase"] == "Pending")
        .count();
    let reported = items(&report["waiting"])
        .iter()
        .map(|it| it["pods"].as_u64().unwrap());
    assert_eq!(reported.sum::<u64>(), waiting as u64);

    let readiness = readiness(report);
    let is_denied = |blocker: &Value| blocker["reason"] == "denied";
    assert_eq!(names_in(&readiness["blockers"], is_denied), on_plugin);
    let has_old_pod = pods.iter().any(|pod| plugin_gpus(&pod["spec"]) > 0);
    assert_eq!(
        readiness["readyToPin"],
        on_plugin.is_empty() && waiting == 0 && !has_old_pod
    );
}

/// Asserts that the webhook, in a pinned namespace, denies exactly what the report says the pin would.
#[track_caller]
pub fn assert_pin_agrees(report: &Value, cluster: &Cluster) {
    let workloads = workloads(cluster);
    let is_denied = |it: &&Value| cluster.dry_run(&within(PINNED, (*it).clone())).status >= 400;
    let denied: BTreeSet<&str> = workloads.iter().filter(is_denied).map(name_of).collect();
    let blockers = &readiness(report)["blockers"];
    assert_eq!(
        names_in(blockers, |blocker| blocker["reason"] == "denied"),
        denied
    );
}
