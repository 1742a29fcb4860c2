//! What an audit reports of the move to DRA: what is left to do, the devices that there are, and what
//! stands in each namespace's way. The field names are keys of the JSON output.

use serde::Serialize;
use strum::IntoStaticStr;

use crate::cause::Cause;
use crate::object::{Deployer, ObjectRef};
use crate::policy::{DevicePath, Mode};
use crate::text::count;

#[derive(Default, Serialize)]
pub struct Progress {
    pub worklist: Vec<WorkItem>,
    pub supply: Vec<DeviceStock>,
    pub readiness: Vec<Readiness>,
    pub waiting: Vec<WaitingPods>,
}

/// A top owner that asks for an accelerator, whether or not it has pods now.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WorkItem {
    pub object: ObjectRef,
    pub path: WorkloadPath,
    /// The extended resources and the DeviceClasses that it names.
    pub requests: Vec<String>,
    /// The most accelerators that one of its pods takes. It is `None` if that cannot be counted.
    pub devices_per_pod: Option<usize>,
    /// How many unfinished pods with an accelerator it has.
    pub pods: usize,
    /// How many accelerators those pods hold or wait for.
    pub devices: usize,
    /// Whether DRA serves it, no pod of it is left on a device plugin, and none is known to be stuck.
    pub moved: bool,
    pub deployed_by: Option<Deployer>,
}

/// How a workload gets its accelerators.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum WorkloadPath {
    /// As an extended resource, from a device plugin.
    Plugin,
    /// As an extended resource that DRA serves.
    Class,
    Claim,
    /// As an extended resource, and through a claim too.
    Both,
}

/// The accelerators of one product that one plugin or driver offers on one node.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DeviceStock {
    /// It is `None` for devices that several nodes can use, or none.
    pub node: Option<String>,
    pub path: SupplyPath,
    pub product: String,
    /// The extended resource, or the DRA driver.
    pub offered_as: String,
    pub total: usize,
    /// It is more than `total` when pods have outlived their plugin.
    pub used: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum SupplyPath {
    Plugin,
    Dra,
}

/// How far a namespace has come, and whether it can be pinned to claims.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Readiness {
    pub namespace: String,
    pub mode: Mode,
    pub pinned: Option<DevicePath>,
    pub ready_to_pin: bool,
    /// How many items of the worklist are in it.
    pub workloads: usize,
    /// How many of those have moved.
    pub moved: usize,
    /// How many of its objects enforcement would deny.
    pub would_deny: usize,
    pub blockers: Vec<Blocker>,
}

/// Something that keeps a namespace from being ready to pin.
#[derive(Clone, Serialize)]
pub struct Blocker {
    pub reason: BlockerReason,
    /// It is `None` if the reason lies with the whole namespace, or with the audit.
    pub object: Option<ObjectRef>,
    /// With an object, it is a sentence about that.
    pub message: String,
}

/// The most urgent comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BlockerReason {
    /// Pods wait, cannot be created, or would wait once they were.
    Stuck,
    /// The pin would deny it.
    Denied,
    /// Its manifest has moved, and some of its pods have not.
    OldPods,
    Queued,
    /// It has a request that devicegate cannot judge.
    Unjudged,
    Exempt,
    /// The audit has not seen all that it needs.
    NotSeen,
}

/// The pods of one top owner that ask for a device, and wait for the same cause.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WaitingPods {
    pub object: ObjectRef,
    pub pods: usize,
    /// How many accelerators they ask for and have not been given.
    pub devices: usize,
    /// Where they would get those from.
    pub path: SupplyPath,
    /// Whether a scheduling gate holds them. If not, they are stuck or are starting.
    pub queued: bool,
    /// It is `None` if what the audit has seen does not show the cause.
    pub cause: Option<Cause>,
    pub message: String,
    pub hint: String,
}

impl Progress {
    /// Says how many workloads have moved.
    pub fn sentence(&self) -> String {
        if self.worklist.is_empty() {
            return "No workload that was seen asks for an accelerator.".to_owned();
        }
        format!(
            "Moved to DRA: {} of {} with an accelerator.",
            self.moved_workloads(),
            count(self.worklist.len(), "workload")
        )
    }

    pub fn moved_workloads(&self) -> usize {
        self.worklist.iter().filter(|item| item.moved).count()
    }

    /// The namespaces that people need to look at. The others have nothing to do with devices.
    pub fn namespaces_of_note(&self) -> impl Iterator<Item = &Readiness> {
        self.readiness.iter().filter(|namespace| {
            let mut blockers = namespace.blockers.iter();
            namespace.workloads > 0
                || namespace.would_deny > 0
                || blockers.any(|blocker| blocker.object.is_some())
        })
    }
}

impl Blocker {
    /// One line for people, within the namespace.
    pub fn describe(&self) -> String {
        match &self.object {
            Some(object) => format!("{} {} {}", object.kind, object.name, self.message),
            None => self.message.clone(),
        }
    }
}

impl WaitingPods {
    pub fn cause_name(&self) -> &'static str {
        self.cause.map_or("unknown", Cause::name)
    }
}
