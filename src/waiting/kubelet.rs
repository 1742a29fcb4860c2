//! Why a pod that has a node does not run. Only the kubelet knows, so this reads what it said.

use super::events::Events;
use super::reason::{Reason, describe};
use crate::cause::Cause;
use crate::object::{Object, Pod, PodProgress, StuckContainer};

const PREPARE_FAILED: &str = "FailedPrepareDynamicResources";

/// The events of the other steps that come before a pod's containers.
const OTHER_STEP_FAILED: [&str; 5] = [
    "FailedAttachVolume",
    "FailedCreatePodSandBox",
    "FailedMapVolume",
    "FailedMount",
    "NetworkNotReady",
];

/// The reasons for a container to wait which leave open whether its devices are to blame.
const RUNTIME_FAILED: [&str; 2] = ["CreateContainerError", "RunContainerError"];

/// A pod that has a node.
pub struct Placed<'a> {
    pub object: &'a Object<'a>,
    pub pod: &'a Pod,
    pub progress: &'a PodProgress,
    pub node: &'a str,
}

impl Placed<'_> {
    pub fn reason(&self, events: &Events) -> Reason {
        if let Some(container) = self.progress.stuck_container() {
            return self.of_container(&container);
        }
        if let Some(name) = self.progress.running_init_container() {
            let message = format!("the pod has its node, and init container {name:?} still runs");
            return self.not_devices(message);
        }
        if self.progress.has_sandbox() {
            return self.not_devices("the pod has its node, which is starting its containers");
        }
        // A step that failed and then worked leaves its event behind, so only the latest counts.
        let event = events.latest(self.object, |event| {
            event.reason == PREPARE_FAILED || OTHER_STEP_FAILED.contains(&&*event.reason)
        });
        let words = event.map(|event| event.message.as_str());
        let reason = match event {
            Some(event) if event.reason == PREPARE_FAILED => self.cannot_prepare(),
            Some(_) => self.not_devices("the pod has its node, which cannot set it up"),
            None => self.undecided("the pod has its node, which has not started it"),
        };
        reason.quoting("the kubelet", words)
    }

    fn of_container(&self, container: &StuckContainer) -> Reason {
        let StuckContainer { name, reason, .. } = container;
        let message = format!("the pod has its node, and container {name:?} is in {reason}");
        let reason = if !RUNTIME_FAILED.contains(reason) {
            self.not_devices(message)
        } else if container.message.contains("CDI device") {
            // Drivers hand devices to the container runtime through CDI.
            self.cannot_prepare()
        } else {
            self.undecided(&message)
        };
        reason.quoting("the kubelet", Some(container.message))
    }

    fn cannot_prepare(&self) -> Reason {
        let node = self.node;
        Reason::new(
            Cause::NodePrepare,
            format!("node {node} cannot prepare the pod's devices"),
            format!(
                "check that the device's driver runs on {node}, and read its log; the kubelet \
                 tries again by itself"
            ),
        )
    }

    fn not_devices(&self, message: impl Into<String>) -> Reason {
        Reason::new(Cause::NotDevices, message, describe(self.object))
    }

    /// Devices can be ruled out only if the pod has none.
    fn undecided(&self, message: &str) -> Reason {
        if !self.pod.asks_for_devices() {
            return self.not_devices(message);
        }
        let message = format!("cannot tell whether devices are the reason: {message}");
        Reason::unknown(message, describe(self.object))
    }
}
