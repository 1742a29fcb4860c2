//! Starts the pods of each case in volume-cases.yaml, and compares the kubelet with the table and with
//! the webhook.

use std::collections::BTreeSet;
use std::sync::Mutex;

use serde_json::{Value, json};

use crate::node::{Node, wait};
use crate::support::objects::namespace_of;
use crate::support::volume_cases::{BLOCKING_RULES, Case, cases, kubernetes_version};
use crate::support::{text, wait_until};

/// More cases than this at a time would make the emulated node time out on healthy pods.
const CASES_AT_A_TIME: usize = 5;

#[test]
fn each_case_ends_as_the_rules_say_with_the_selinux_mount_gate() {
    play_all_cases(true);
}

#[test]
fn each_case_ends_as_the_rules_say_without_the_selinux_mount_gate() {
    play_all_cases(false);
}

fn play_all_cases(has_gate: bool) {
    let node = Node::start(has_gate);
    // An enforced selinux-volume-conflict sees every pod with a volume claim, and `--mode warn` admits it.
    let policy = node.cluster.folder.policy(&json!({
        "kubernetesVersion": kubernetes_version(has_gate),
        "rules": {"selinux-volume-conflict": {"mode": "enforce"}},
    }));
    let flags = format!("--policy {policy} --mode warn");
    let _server = node.cluster.install_webhook(&flags, true);

    let queue = Mutex::new(cases().into_iter());
    let next_case = || queue.lock().unwrap().next();
    let disagreements = Mutex::new(Vec::new());
    std::thread::scope(|scope| {
        for _ in 0..CASES_AT_A_TIME {
            scope.spawn(|| {
                while let Some(case) = next_case() {
                    let found = play(&node, &case, has_gate);
                    disagreements.lock().unwrap().extend(found);
                }
            });
        }
    });
    assert_eq!(disagreements.into_inner().unwrap(), [""; 0]);
}

/// Returns a sentence for each way in which the case did not end as it should.
fn play(node: &Node, case: &Case, has_gate: bool) -> Vec<String> {
    let cluster = &node.cluster;
    let namespace = &case.namespace;
    node.create_namespace(namespace);
    for object in case.volumes_and_claims() {
        cluster.create(&object);
    }
    wait_until("the claims to be bound", || {
        let claims = cluster.list(&format!(
            "/api/v1/namespaces/{namespace}/persistentvolumeclaims"
        ));
        claims.iter().all(|it| it["status"]["phase"] == "Bound")
    });

    let mut warned_by_webhook = BTreeSet::new();
    let mut refusal = None;
    for pod in case.pods() {
        let mut new_pod = pod.clone();
        new_pod.as_object_mut().unwrap().remove("status");
        let warnings = cluster.post(&new_pod, "").ok().warnings.concat();
        let warned = BLOCKING_RULES.iter().filter(|id| warnings.contains(*id));
        warned_by_webhook.extend(warned.copied());
        refusal = refusal.or(watch_start(node, &pod));
    }
    let found_by_audit = blocking_rules_in_audit(node, namespace);
    let pods = format!("/api/v1/namespaces/{namespace}/pods");
    cluster.send("DELETE", &pods, &Value::Null).ok();

    let ending = refusal.as_deref().unwrap_or("all pods start");
    println!("{}: {ending}", case.name);
    let mut disagreements = Vec::new();
    if refusal.is_some() != case.is_stuck(has_gate) {
        disagreements.push(format!("{}: on the node, {ending}", case.name));
    }
    if !case.agrees_with(&found_by_audit, has_gate) {
        disagreements.push(format!("{}: the audit finds {found_by_audit:?}", case.name));
    }
    if case.can_be_seen_by_webhook() && !case.agrees_with(&warned_by_webhook, has_gate) {
        let rules = warned_by_webhook;
        disagreements.push(format!("{}: the webhook warns of {rules:?}", case.name));
    }
    disagreements
}

fn blocking_rules_in_audit(node: &Node, namespace: &str) -> BTreeSet<&'static str> {
    let policy = node.cluster.folder.path("policy.yaml");
    let audit = format!("audit -o json -n {namespace} --policy {}", policy.display());
    Case::blocking_rules_in(&node.cluster.devicegate(&audit).json())
}

/// Waits until the pod has started. If the kubelet refuses it instead, the answer is the reason.
fn watch_start(node: &Node, pod: &Value) -> Option<String> {
    let wanted_phase = pod["status"]["phase"].as_str().unwrap_or("Running");
    wait(&format!("a pod in {}", namespace_of(pod)), || {
        if node.phase_of(pod) == wanted_phase {
            return Some(None);
        }
        repeated_refusal(node, pod).map(Some)
    })
}

/// The kubelet tries again and again to set up a pod's volumes. It logs each failure, though not each
/// makes an event. A first failure does not count, because a slow node can cause that.
fn repeated_refusal(node: &Node, pod: &Value) -> Option<String> {
    let name = text(&pod["metadata"]["name"]);
    let about_the_pod = format!(r#"" pod="{}/{name}""#, namespace_of(pod));
    let log = node.log("kubelet");
    let mut failures = log.lines().filter_map(|line| {
        let (_, error) = line.split_once(r#""Error syncing pod, skipping" err=""#)?;
        let (error, _) = error.split_once(&about_the_pod)?;
        error.contains("unmounted volumes").then_some(error)
    });
    failures.nth(1).map(str::to_owned)
}
