//! Why the scheduler gives a pod no node. It says "cannot allocate all claims" for most causes, so
//! the answer comes from the pod's fit.

use super::evidence::{Evidence, SupplySource};
use super::reason::{Reason, describe};
use crate::cause::Cause;
use crate::fit::{Fit, Problem};
use crate::object::{Object, Pod, PodProgress};

impl From<Problem> for Reason {
    fn from(problem: Problem) -> Self {
        Self::new(problem.cause, problem.message, problem.hint)
    }
}

/// The reason of a Pod that has its claims and no node.
pub fn unscheduled(
    pod: &Pod,
    object: &Object,
    progress: &PodProgress,
    evidence: &Evidence,
) -> Reason {
    let event = evidence
        .events
        .latest(object, |event| event.reason == "FailedScheduling");
    let words = progress
        .scheduler_message()
        .or(event.map(|event| event.message.as_str()));
    let not_devices = |message: &str| Reason::new(Cause::NotDevices, message, describe(object));

    let mut reason = if !pod.asks_for_devices() {
        not_devices("the pod asks for no device")
    } else {
        match evidence.fit(pod, object) {
            Fit::Never(problem) | Fit::Busy(problem) => return problem.into(),
            Fit::Fits if evidence.supply == SupplySource::Files && blames_devices(pod, words) => {
                Reason::unknown(
                    "cannot tell: the given files show free devices for the pod, but they may have \
                     been taken since",
                    "take a new snapshot, and ask again",
                )
            }
            Fit::Fits => not_devices("a node has the pod's devices free"),
            Fit::Unknown(reason) => undecided(reason, describe(object), evidence),
        }
    };
    if words.is_none() {
        reason.message += "; its scheduler has said nothing of it yet";
    }
    reason.quoting("the scheduler", words)
}

/// What would keep a pod that is made from this pod spec from its devices.
pub fn foreseen(pod: &Pod, object: &Object, evidence: &Evidence) -> Option<Reason> {
    if !pod.asks_for_devices() {
        return None;
    }
    match evidence.fit(pod, object) {
        Fit::Never(problem) | Fit::Busy(problem) => Some(problem.into()),
        Fit::Fits => None,
        Fit::Unknown(reason) => {
            let hint = "once a pod exists, ask about it in its cluster".to_owned();
            Some(undecided(reason, hint, evidence))
        }
    }
}

/// `hint` is for a user who has seen the supply.
fn undecided(reason: &str, hint: String, evidence: &Evidence) -> Reason {
    let hint = match evidence.supply {
        SupplySource::Unseen => {
            "pass --given a file from `devicegate snapshot`, which someone who \
                                 may list the cluster's nodes and devices can make"
                .to_owned()
        }
        SupplySource::Cluster | SupplySource::Files => hint,
    };
    let message = format!("cannot tell whether devices are the reason, because {reason}");
    Reason::unknown(message, hint)
}

/// Whether the scheduler has turned some node down for its devices. That proves nothing about the
/// other nodes, so it only ever makes an answer less sure.
fn blames_devices(pod: &Pod, words: Option<&str>) -> bool {
    let words = words.unwrap_or_default();
    let mut resources = pod.extended_resources();
    words.contains("cannot allocate all claims")
        || words.contains("resourceclaim")
        || resources.any(|resource| words.contains(resource.name))
}
