//! Requests that flow during an upgrade. Each must get the same answer before, during and after it.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::admission::assert_denied;
use crate::support::control_plane::Cluster;
use crate::support::objects::*;
use crate::support::wait_until;

/// The policy of the installation that is upgraded, without `apiVersion` and `kind`.
pub fn policy() -> Value {
    json!({"exceptions": [{"rules": ["one-device-path"], "name": "excepted", "reason": "a test"}]})
}

pub fn create_namespaces(cluster: &Cluster) {
    cluster.create_namespace("watched", json!({"devicegate.io/mode": "warn"}));
    cluster.create_namespace("moved", json!({"devicegate.io/device-path": "claim"}));
    let required = json!({"devicegate.io/selinux-change-policy": "Recursive"});
    cluster.create_namespace("shared", required);
}

pub fn surging() -> Value {
    deployment("llm", 0, Value::Null, asking(&[GPU], &[]))
}

fn send_one_round(cluster: &Cluster) {
    let gpu_pod = || pod("a", asking(&[GPU], &[]));
    let labelled_pod = pod("a", mounting("data", &["s0:c1"], None));
    for (object, rule) in [
        (pod("a", mixed()), "one-device-path"),
        (within("moved", gpu_pod()), "pinned-device-path"),
        (within("shared", labelled_pod), "selinux-change-policy"),
        (
            dra("v1beta1", "ResourceClaim", "a", "gpu"),
            "dra-api-version",
        ),
        (dra("v1beta1", "DeviceClass", "a", "gpu"), "dra-api-version"),
    ] {
        assert_denied(&cluster.dry_run(&object), rule);
    }
    for object in [
        pod("a", asking(&[], &[])),
        gpu_pod(),
        pod("excepted", mixed()),
        within("watched", pod("a", mixed())),
    ] {
        cluster.dry_run(&object).ok();
    }
    let patched = cluster.dry_run(&surging()).ok().json();
    assert_eq!(patched["spec"]["strategy"]["rollingUpdate"]["maxSurge"], 0);
}

/// Ends the requests when it is dropped, which a failing test does too.
struct Stop<'a>(&'a AtomicBool);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Runs the steps while requests flow. They can call their argument to let more requests pass.
pub fn while_requests_flow(cluster: &Cluster, steps: impl FnOnce(&dyn Fn())) {
    let (is_done, rounds) = (AtomicBool::new(false), AtomicUsize::new(0));
    std::thread::scope(|scope| {
        let _stop = Stop(&is_done);
        let sender = scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                send_one_round(cluster);
                rounds.fetch_add(1, Ordering::Relaxed);
            }
        });
        let let_requests_pass = || {
            let before = rounds.load(Ordering::Relaxed);
            wait_until("more requests", || {
                assert!(!sender.is_finished(), "a request got the wrong answer");
                rounds.load(Ordering::Relaxed) > before + 5
            });
        };
        let_requests_pass();
        steps(&let_requests_pass);
        let_requests_pass();
    });
    println!("{} rounds of requests", rounds.into_inner());
}
