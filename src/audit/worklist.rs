//! Lists every workload that asks for an accelerator, and finds what in it stands against a pin.

use std::collections::{BTreeMap, HashMap};

use super::accelerators::Accelerators;
use super::requests::{Offers, PodCounts, Requests};
use crate::object::{Deployer, Object, ObjectRef, PODS, PodState, Provenance};
use crate::owners::Owners;
use crate::report::progress::{Blocker, BlockerReason, WorkItem, WorkloadPath};
use crate::rules::support::Devices;
use crate::text::count;

/// Pods are listed before their owners, so what is learnt is first kept by object, and a pod's by its
/// controller.
#[derive(Default)]
pub struct WorklistBuilder {
    parts: HashMap<ObjectRef, Box<Part>>,
}

/// What is known of a workload from some of its objects.
#[derive(Default)]
struct Part {
    /// What people or an operator have written.
    written: Requests,
    /// What has been made from that, or from an earlier version of it: ReplicaSets, Jobs and pods.
    made: Requests,
    pods: PodCounts,
    deployer: Option<Deployer>,
    is_denied_by_pin: bool,
    has_unjudged_request: bool,
    /// Why its pods cannot be created or cannot start, as a sentence about the workload.
    fault: Option<String>,
}

/// The workloads, and what in them keeps their namespaces from being pinned.
#[derive(Default)]
pub struct Worklist {
    pub items: Vec<WorkItem>,
    pub blockers: Vec<Blocker>,
}

impl WorklistBuilder {
    /// Adds the pod specs of an object that may still run pods.
    pub fn add(&mut self, object: &Object, state: &PodState, devices: Devices) {
        let is_pod = PODS.serves(&object.gvk);
        let is_made = object.has_built_in_controller() || is_controlled_pod(object);
        for pod in &object.pods {
            let accelerators = Accelerators::of(pod, state, devices);
            if accelerators.is_empty() {
                continue;
            }
            let part = self.part_of(object);
            if is_pod {
                part.pods.merge(PodCounts::of(&accelerators, state));
            }
            if is_made {
                part.made.merge(Requests::of(&accelerators));
            } else {
                part.written.merge(Requests::of(&accelerators));
                part.learn_deployer(object);
            }
        }
        // A custom resource may show its devices only in the objects that its operator makes.
        if object.custom_kind.is_some() && Provenance::of(object).deployer().is_some() {
            self.part_of(object).learn_deployer(object);
        }
    }

    /// Adds an accelerator that an object asks for outside any pod spec.
    pub fn add_unjudged(&mut self, object: &Object, resource: &str) {
        let part = self.part_of(object);
        part.written.merge(Requests::of_uncounted(resource));
        part.has_unjudged_request = true;
        part.learn_deployer(object);
    }

    pub fn mark_denied_by_pin(&mut self, object: &Object) {
        self.part_of(object).is_denied_by_pin = true;
    }

    pub fn mark_faulty(&mut self, object: &Object, fault: String) {
        self.part_of(object).fault = Some(fault);
    }

    fn part_of(&mut self, object: &Object) -> &mut Part {
        let controller = object
            .meta
            .controller()
            .filter(|_| PODS.serves(&object.gvk));
        let key = controller.unwrap_or_else(|| object.reference());
        self.parts.entry(key).or_default()
    }

    /// Call this once every object has been added and its owner is known.
    pub fn build(self, owners: &Owners, offers: &Offers) -> Worklist {
        // In this order the top owner's own part comes before the others, and the result is the same
        // in each run.
        let mut parts = Vec::from_iter(self.parts);
        parts
            .sort_by_cached_key(|(object, _)| (owners.top_owner(object) != object, object.clone()));
        let mut by_top_owner: BTreeMap<ObjectRef, (ObjectRef, Box<Part>)> = BTreeMap::new();
        for (object, part) in parts {
            let (_, whole) = by_top_owner
                .entry(owners.top_owner_key(&object))
                .or_insert_with(|| (owners.top_owner(&object).clone(), Box::default()));
            whole.merge(*part);
        }

        let mut worklist = Worklist::default();
        for (object, whole) in by_top_owner.into_values() {
            whole.add_to(&mut worklist, object, offers);
        }
        worklist
    }
}

fn is_controlled_pod(object: &Object) -> bool {
    PODS.serves(&object.gvk) && object.meta.controller().is_some()
}

impl Part {
    fn learn_deployer(&mut self, object: &Object) {
        if self.deployer.is_none() {
            self.deployer = Provenance::of(object).deployer();
        }
    }

    fn merge(&mut self, other: Self) {
        self.written.merge(other.written);
        self.made.merge(other.made);
        self.pods.merge(other.pods);
        self.deployer = self.deployer.take().or(other.deployer);
        self.is_denied_by_pin |= other.is_denied_by_pin;
        self.has_unjudged_request |= other.has_unjudged_request;
        self.fault = self.fault.take().or(other.fault);
    }

    fn add_to(self, worklist: &mut Worklist, object: ObjectRef, offers: &Offers) {
        // During a rollout, the path is that of the new pods.
        let requests = if self.written.is_empty() {
            &self.made
        } else {
            &self.written
        };
        let path = requests.path(&self.pods, offers);
        for (reason, message) in self.blockers(requests, path) {
            worklist.blockers.push(Blocker {
                reason,
                object: Some(object.clone()),
                message,
            });
        }
        if requests.is_empty() {
            return;
        }
        let is_on_dra = matches!(path, WorkloadPath::Class | WorkloadPath::Claim);
        worklist.items.push(WorkItem {
            object,
            path,
            requests: requests.names(),
            devices_per_pod: requests.per_pod(),
            pods: self.pods.all,
            devices: self.pods.devices(),
            moved: is_on_dra && self.pods.on_plugin == 0,
            deployed_by: self.deployer,
        });
    }

    fn blockers(&self, requests: &Requests, path: WorkloadPath) -> Vec<(BlockerReason, String)> {
        let mut blockers = Vec::new();
        blockers.extend(self.fault.clone().map(|it| (BlockerReason::Stuck, it)));
        let resources = requests.resources.join(" and ");
        // The pin lets the control plane go on making old pods, but they show that the move is not over.
        if path == WorkloadPath::Claim && self.pods.by_resource > 0 {
            let pods = count(self.pods.by_resource, "pod");
            let message = format!("uses claims, but still has {pods} with an extended resource");
            blockers.push((BlockerReason::OldPods, message));
        } else if self.is_denied_by_pin && path == WorkloadPath::Claim {
            let message = "makes pods with an extended resource, which the pin would deny";
            blockers.push((BlockerReason::Denied, message.to_owned()));
        } else if self.is_denied_by_pin && path == WorkloadPath::Class {
            let message =
                format!("gets {resources} through a DeviceClass, which the pin would deny");
            blockers.push((BlockerReason::Denied, message));
        } else if self.is_denied_by_pin {
            let message = format!("asks for {resources}, which the pin would deny");
            blockers.push((BlockerReason::Denied, message));
        } else if self.has_unjudged_request {
            let message = format!("names {resources}, so the pin may deny the pods that it makes");
            blockers.push((BlockerReason::Unjudged, message));
        }
        blockers
    }
}
