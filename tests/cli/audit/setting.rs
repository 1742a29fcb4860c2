//! The cluster that these tests start from, and ways to read its audit.

use serde_json::{Value, json};

use crate::support::mock_api::MockApi;
use crate::support::objects::*;
use crate::support::program::{Folder, Output};
use crate::support::{assert_contains, items, required_items, text};

pub const DRIVER: &str = "gpu.nvidia.com";

/// These objects, with the class "big", a slice with one GPU on "node", and the template "gpu".
pub fn with_usual(objects: &[Value]) -> Vec<Value> {
    let usual = [
        dra("v1", "DeviceClass", "big", DRIVER),
        slice("node", DRIVER, 1),
        dra("v1", "ResourceClaimTemplate", "gpu", "big"),
    ];
    [&usual, objects].concat()
}

pub fn run(api: &MockApi, flags: &str) -> Output {
    let kubeconfig = &api.kubeconfig;
    Folder::new().run(&format!(
        "audit --fail-on never --kubeconfig {kubeconfig} {flags}"
    ))
}

pub fn audit(objects: &[Value]) -> Value {
    run(&MockApi::holding(with_usual(objects)), "-o json")
        .exits(0)
        .json()
}

pub fn audit_under(policy: &Value, flags: &str, objects: &[Value]) -> Value {
    let folder = Folder::new();
    let flags = format!("-o json --policy {} {flags}", folder.policy(policy));
    run(&MockApi::holding(with_usual(objects)), &flags)
        .exits(0)
        .json()
}

/// `expected` has a part of the message of each finding of the rule.
#[track_caller]
pub fn assert_finds(rule: &str, objects: &[Value], expected: &[&str]) {
    let report = audit(objects);
    let messages: Vec<_> = required_items(&report["findings"])
        .iter()
        .filter(|finding| finding["rule"] == rule)
        .map(|finding| text(&finding["message"]))
        .collect();
    assert_eq!(messages.len(), expected.len(), "{messages:#?}");
    for (message, part) in messages.iter().zip(expected) {
        assert_contains(message, part);
    }
}

/// For each item of a list, the values at these JSON pointers.
pub fn columns(list: &Value, pointers: &[&str]) -> Value {
    let row = |item: &Value| {
        let cell = |pointer: &&str| item.pointer(pointer).expect(pointer).clone();
        Value::from_iter(pointers.iter().map(cell))
    };
    items(list).iter().map(row).collect()
}

pub fn node(name: &str, allocatable: Value) -> Value {
    let labels = json!({"kubernetes.io/hostname": name});
    merged(
        object("v1", "Node", name, json!({})),
        json!({"metadata": {"labels": labels}, "status": {"allocatable": allocatable}}),
    )
}

/// A pod as a cluster has it before it is scheduled.
pub fn pending(name: &str, spec: Value) -> Value {
    let stored = json!({"metadata": {"uid": name}, "status": {"phase": "Pending"}});
    merged(pod(name, spec), stored)
}

pub fn running(name: &str, node: &str, spec: Value) -> Value {
    let state = json!({"spec": {"nodeName": node}, "status": {"phase": "Running"}});
    merged(pending(name, spec), state)
}

/// The pod, after the scheduler has served its GPUs through a DeviceClass.
pub fn served_by_class(pod: Value) -> Value {
    let status = json!({"resourceClaimName": "made", "requestMappings": [{"resourceName": GPU}]});
    merged(
        pod,
        json!({"status": {"extendedResourceClaimStatus": status}}),
    )
}

pub fn owned_by(owner: &Value, object: Value) -> Value {
    let reference = json!({
        "apiVersion": owner["apiVersion"],
        "kind": owner["kind"],
        "name": owner["metadata"]["name"],
        "controller": true,
    });
    merged(
        object,
        json!({"metadata": {"ownerReferences": [reference]}}),
    )
}

pub fn gpus(count: usize) -> Value {
    let mut spec = asking(&[GPU], &[]);
    spec["containers"][0]["resources"]["limits"][GPU] = json!(count);
    spec
}

/// A claim that holds these devices of the slice on "node".
pub fn holding(name: &str, devices: &[&str]) -> Value {
    let result =
        |device| json!({"request": "device", "driver": DRIVER, "pool": "node", "device": device});
    let results = Vec::from_iter(devices.iter().map(result));
    merged(
        dra("v1", "ResourceClaim", name, "big"),
        json!({"status": {"allocation": {"devices": {"results": results}}}}),
    )
}

/// A class that serves the extended resource of GPUs.
pub fn serving_class() -> Value {
    merged(
        dra("v1", "DeviceClass", "serving", DRIVER),
        json!({"spec": {"extendedResourceName": GPU}}),
    )
}
