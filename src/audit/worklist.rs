//! Lists every workload that asks for an accelerator, and finds what in it stands against a pin.

use std::collections::{BTreeMap, HashMap};

use super::accelerators::Accelerators;
use super::pin::Verdict;
use super::requests::{Offers, PodCounts, Requests};
use crate::object::{
    ControllerState, Deployer, Object, ObjectRef, PODS, PodState, Provenance, Replicas, Suspension,
    WORKLOADS,
};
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
    /// How many pods with an accelerator its StatefulSets, DaemonSets and Jobs want now.
    wanted_pods: usize,
    is_paused: bool,
    verdict: Verdict,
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
            } else if object.gvk.is_among(&WORKLOADS) {
                part.learn_state(object);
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

    pub fn add_verdict(&mut self, object: &Object, verdict: Verdict) {
        if verdict != Verdict::Admitted {
            let part = self.part_of(object);
            part.verdict = part.verdict.max(verdict);
        }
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

    /// Only a ReplicaSet says in its status that it cannot create pods. Of the others, the pods are counted.
    fn learn_state(&mut self, workload: &Object) {
        let state: ControllerState = workload.view().unwrap_or_default();
        self.is_paused |= state.may_hold_back_its_template();
        let kind = &*workload.gvk.kind;
        let is_suspended = workload
            .read_spec::<Suspension>()
            .is_ok_and(|it| it.field().is_some());
        if ["StatefulSet", "DaemonSet", "Job"].contains(&kind)
            && state.has_been_seen_by_its_controller()
            && !is_suspended
        {
            let replicas: Replicas = workload.view().unwrap_or_default();
            self.wanted_pods = replicas.wanted_pods(kind).unwrap_or(0);
        }
    }

    fn merge(&mut self, other: Self) {
        self.written.merge(other.written);
        self.made.merge(other.made);
        self.pods.merge(other.pods);
        self.deployer = self.deployer.take().or(other.deployer);
        self.wanted_pods = self.wanted_pods.saturating_add(other.wanted_pods);
        self.is_paused |= other.is_paused;
        self.verdict = self.verdict.max(other.verdict);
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
            moved: is_on_dra && self.pods.on_plugin == 0 && self.leftover(path).is_none(),
            deployed_by: self.deployer,
        });
    }

    /// What a workload on claims has left from before, as a sentence about it. The pin lets the control
    /// plane go on making such pods, but they show that the move is not over.
    fn leftover(&self, path: WorkloadPath) -> Option<String> {
        if path != WorkloadPath::Claim {
            return None;
        }
        let rest = if self.pods.by_resource > 0 {
            let pods = count(self.pods.by_resource, "pod");
            format!("still has {pods} with an extended resource")
        } else if !self.made.resources.is_empty() {
            "still has a Job or a ReplicaSet with an extended resource".to_owned()
        } else if self.is_paused {
            "is paused, and may still make pods from an earlier template".to_owned()
        } else {
            return None;
        };
        Some(format!("uses claims, but {rest}"))
    }

    fn blockers(&self, requests: &Requests, path: WorkloadPath) -> Vec<(BlockerReason, String)> {
        let mut blockers = Vec::new();
        blockers.extend(self.fault.clone().map(|it| (BlockerReason::Stuck, it)));
        if self.pods.all < self.wanted_pods {
            let (pods, wanted) = (self.pods.all, count(self.wanted_pods, "pod"));
            let message =
                format!("has {pods} of its {wanted}; `devicegate why` says what keeps the others");
            blockers.push((BlockerReason::Stuck, message));
        }
        let resources = requests.resources.join(", ");
        if let Some(message) = self.leftover(path) {
            blockers.push((BlockerReason::OldPods, message));
        } else if let Some(message) = self.denial(&resources, path) {
            blockers.push((BlockerReason::Denied, message));
        } else if self.has_unjudged_request {
            let message = format!("names {resources}, so the pin may deny the pods that it makes");
            blockers.push((BlockerReason::Unjudged, message));
        }
        blockers
    }

    fn denial(&self, resources: &str, path: WorkloadPath) -> Option<String> {
        Some(match (self.verdict, path) {
            (Verdict::Admitted, _) => return None,
            (Verdict::PodsDenied, _) => {
                "has an exception by its name, and the pin would deny the pods \
                                         that its operator makes; match their labels instead"
                    .to_owned()
            }
            (Verdict::Denied, WorkloadPath::Class) => {
                format!("gets {resources} through a DeviceClass, which the pin would deny")
            }
            (Verdict::Denied, _) => format!("asks for {resources}, which the pin would deny"),
        })
    }
}
