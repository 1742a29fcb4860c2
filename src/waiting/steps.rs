//! Finds the step of its life at which a pod waits.

use super::claims::{missing_reference, unmade_claim};
use super::evidence::Evidence;
use super::kubelet::Placed;
use super::reason::Reason;
use super::scheduler::unscheduled;
use crate::cause::Cause;
use crate::command::kubectl;
use crate::object::{Object, Pod, PodProgress};

/// A pod waits at the first step that it has not passed.
pub fn reason_of_pod(
    pod: &Pod,
    object: &Object,
    progress: &PodProgress,
    evidence: &Evidence,
) -> Reason {
    if let Some(reason) = gated(object, progress) {
        return reason;
    }
    if !progress.has_sandbox() {
        let missing = missing_reference(pod, object, evidence);
        if let Some(reason) = missing.or_else(|| unmade_claim(pod, object, evidence)) {
            return reason;
        }
    }
    match progress.node() {
        Some(node) => Placed {
            object,
            pod,
            progress,
            node,
        }
        .reason(&evidence.events),
        None => unscheduled(pod, object, progress, evidence),
    }
}

/// Whoever lifts a gate may also add tolerations and selectors, so the pod's fit is not yet known.
fn gated(object: &Object, progress: &PodProgress) -> Option<Reason> {
    let gates = progress.gates();
    let hint = if gates.first()?.starts_with("kueue.x-k8s.io/") {
        kueue_hint(&object.meta.namespace)
    } else {
        "the controller that added a gate has to remove it".to_owned()
    };
    let noun = if gates.len() == 1 { "gate" } else { "gates" };
    let message = format!(
        "the pod is held by the scheduling {noun} {}",
        gates.join(", ")
    );
    Some(Reason::new(Cause::Gated, message, hint))
}

pub fn kueue_hint(namespace: &str) -> String {
    let command = kubectl(namespace, &["describe", "workloads.kueue.x-k8s.io"]);
    format!("Kueue has not admitted it; {command} shows why")
}
