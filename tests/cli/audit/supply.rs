//! The devices of each node, and the nodes that give one out twice.

use serde_json::{Value, json};

use super::setting::*;
use crate::support::objects::*;

fn supply_of(objects: &[Value]) -> Value {
    let wanted = ["/node", "/path", "/product", "/total", "/used"];
    columns(&audit(objects)["supply"], &wanted)
}

fn selecting(names: &[&str]) -> Value {
    let requirement = json!({"key": "kubernetes.io/hostname", "operator": "In", "values": names});
    json!({"nodeSelectorTerms": [{"matchExpressions": [requirement]}]})
}

/// A slice of one device that names its nodes in each of the ways that are not `nodeName`.
fn unnamed_slices(node: &str) -> [Value; 3] {
    let per_device = |device: Value| {
        let devices = [merged(json!({"name": "g"}), device)];
        json!({"perDeviceNodeSelection": true, "devices": devices})
    };
    [
        json!({"nodeSelector": selecting(&[node])}),
        per_device(json!({"nodeName": node})),
        per_device(json!({"nodeSelector": selecting(&[node])})),
    ]
    .map(|spec| {
        let spec = merged(spec, json!({"pool": {"name": "other"}}));
        let unnamed = merged(
            slice("other", DRIVER, 1),
            json!({"spec": {"nodeName": null}}),
        );
        merged(unnamed, json!({"spec": spec}))
    })
}

#[test]
fn it_counts_by_node_path_and_product() {
    let product = |name: &str| json!({"productName": {"string": name}});
    let mig = json!({"type": {"string": "mig"}, "profile": {"string": "1g.5gb"}});
    let devices = json!([
        {"name": "a", "attributes": product("NVIDIA L4")},
        {"name": "b", "attributes": product("NVIDIA L4")},
        {"name": "c", "attributes": merged(product("NVIDIA A100"), mig)},
    ]);
    // The usual slice of this pool is of an older generation.
    let newer = json!({"metadata": {"name": "newer"}, "spec": {"pool": {"generation": 2}, "devices": devices}});
    let labels = json!({"metadata": {"labels": {"nvidia.com/gpu.product": "NVIDIA-L4"}}});
    let finished = json!({"status": {"phase": "Succeeded"}});
    assert_eq!(
        supply_of(&[
            merged(slice("node", DRIVER, 0), newer),
            slice("node", "dra.net", 4),
            holding("held", &["a"]),
            served_by_class(running("by-class", "node", gpus(1))),
            node("node", json!({})),
            merged(
                node(
                    "plugin",
                    json!({GPU: "8", "amd.com/gpu": "1", "rdma/hca": "8"})
                ),
                labels
            ),
            running("runs", "plugin", gpus(3)),
            merged(running("done", "plugin", gpus(2)), finished),
            pending("waits", gpus(8)),
        ]),
        json!([
            ["node", "dra", "NVIDIA A100 1g.5gb", 1, 0],
            ["node", "dra", "NVIDIA L4", 2, 1],
            ["plugin", "plugin", "NVIDIA-L4", 8, 3],
            ["plugin", "plugin", "amd.com/gpu", 1, 0],
        ])
    );
}

#[test]
fn a_slice_counts_however_it_names_its_node() {
    for slice in unnamed_slices("n1") {
        let objects = [
            slice,
            node("n1", json!({GPU: "8"})),
            node("n2", json!({GPU: "8"})),
            running("on-n1", "n1", gpus(1)),
            running("on-n2", "n2", gpus(1)),
        ];
        assert_eq!(supply_of(&objects)[1], json!(["n1", "dra", DRIVER, 1, 0]));
        assert_finds(
            "node-double-advertised",
            &objects,
            &["offers nvidia.com/gpu"],
        );
        assert_finds("node-double-booked", &objects, &["(default/on-n1)"]);
    }
}

#[test]
fn a_device_that_several_nodes_can_use_counts_once() {
    let [by_selector, ..] = unnamed_slices("n1");
    let shared = merged(
        by_selector,
        json!({"spec": {"nodeSelector": selecting(&["n1", "n2"])}}),
    );
    assert_eq!(
        supply_of(&[shared, node("n1", json!({})), node("n2", json!({}))]),
        json!([[null, "dra", DRIVER, 1, 0], ["node", "dra", DRIVER, 1, 0]])
    );
}

#[test]
fn an_npu_beside_a_gpu_of_the_same_maker_is_no_double() {
    for (resource, doubles) in [("npu.intel.com/accel", 0), ("gpu.intel.com/xe", 1)] {
        let objects = [
            node("intel", json!({resource: "1"})),
            slice("intel", "gpu.intel.com", 1),
            running("user", "intel", asking(&[resource], &[])),
        ];
        for rule in ["node-double-advertised", "node-double-booked"] {
            assert_finds(rule, &objects, &vec![resource; doubles]);
        }
    }
}

#[test]
fn a_node_is_double_booked_while_pods_outlive_its_plugin() {
    let holder = running("holder", "node", gpus(4));
    for allocatable in [json!({}), json!({GPU: "0"})] {
        let objects = [node("node", allocatable), holder.clone()];
        assert_finds(
            "node-double-booked",
            &objects,
            &["pods hold 4 of nvidia.com/gpu"],
        );
        assert_finds("node-double-advertised", &objects, &[]);
        assert_eq!(supply_of(&objects)[0], json!(["node", "plugin", GPU, 0, 4]));
    }
    for harmless in [
        served_by_class(holder.clone()),
        merged(holder, json!({"status": {"phase": "Failed"}})),
        running(
            "by-name",
            "node",
            asking(&["deviceclass.resource.kubernetes.io/big"], &[]),
        ),
        running("network", "node", asking(&["rdma/hca"], &[])),
    ] {
        assert_finds(
            "node-double-booked",
            &[node("node", json!({})), harmless],
            &[],
        );
    }
}

#[test]
fn an_exception_can_cover_a_double_booked_node_by_its_labels() {
    let labels = json!({"kubernetes.io/hostname": "node"});
    let exception = json!({"rules": ["node-double-booked"], "labels": labels, "reason": "known"});
    let objects = [node("node", json!({})), running("holder", "node", gpus(1))];
    let report = audit_under(&json!({"exceptions": [exception]}), "", &objects);
    assert_eq!(report["findings"], json!([]));
}
