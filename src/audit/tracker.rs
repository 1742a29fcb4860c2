//! Follows the move to DRA through a cluster's objects, and puts the worklist, the waiting pods and
//! each namespace's readiness together.

use std::collections::{BTreeSet, HashSet};

use jiff::Timestamp;

use super::pin::Pin;
use super::readiness::Grounds;
use super::requests::Offers;
use super::waiting_pods::WaitingPodsBuilder;
use super::worklist::{Worklist, WorklistBuilder};
use crate::object::{ControllerState, Object, ObjectRef, PODS, Pod, PodState, UnjudgedRequest};
use crate::owners::Owners;
use crate::policy::{DeviceKind, Mode, Policy};
use crate::report::ReportedFinding;
use crate::report::progress::{Blocker, BlockerReason, Progress, WaitingPods};
use crate::report::summary::AffectedObject;
use crate::rules::support::Devices;
use crate::text::count;
use crate::waiting::{Evidence, missing_reference};

pub struct Tracker<'a> {
    policy: &'a Policy,
    pin: Pin,
    namespaces: BTreeSet<String>,
    worklist: WorklistBuilder,
    waiting: WaitingPodsBuilder,
}

/// What the rest of the audit has concluded.
pub struct Conclusions<'a> {
    pub owners: &'a Owners,
    /// The findings under enforcement that say why a pod can never get its devices.
    pub never_fitting: &'a [ReportedFinding],
    pub would_deny: &'a [AffectedObject],
    /// The most that the installed webhook may do.
    pub max_mode: Mode,
    /// What the audit has not seen, each as a sentence.
    pub gaps: &'a [String],
}

impl<'a> Tracker<'a> {
    pub fn new(policy: &'a Policy, now: Timestamp) -> Self {
        Self {
            policy,
            pin: Pin::new(policy, now),
            namespaces: BTreeSet::new(),
            worklist: WorklistBuilder::default(),
            waiting: WaitingPodsBuilder::default(),
        }
    }

    pub fn add_namespace(&mut self, name: &str) {
        if !name.is_empty() && !self.namespaces.contains(name) {
            self.namespaces.insert(name.to_owned());
        }
    }

    /// Takes an object that may still run pods. For all but a Pod, `state` is the default.
    pub fn add(&mut self, object: &Object, state: &PodState, evidence: &Evidence) {
        // A namespace may have been created since the namespaces were listed.
        let namespace = &object.meta.namespace;
        self.add_namespace(namespace);
        let is_pod = PODS.serves(&object.gvk);
        let devices = Devices {
            awaits_defaults: !is_pod,
            ..Devices::of_stored_objects(self.policy, evidence.facts.known(), namespace)
        };
        self.worklist.add(object, state, devices);
        let verdict = self.pin.verdict_on(object, &evidence.facts);
        self.worklist.add_verdict(object, verdict);
        if is_pod {
            self.waiting.add(object, state, devices, evidence);
        } else if let Some(fault) = fault_of_controller(object, evidence) {
            self.worklist.mark_faulty(object, fault);
        }
    }

    pub fn add_unjudged(&mut self, object: &Object, request: &UnjudgedRequest) {
        let Some((_, key)) = request.field.split_key() else {
            return;
        };
        // Under a key such as `gpu`, the operator chooses the extended resource itself.
        let is_accelerator = match request.resource() {
            Some(name) => self
                .policy
                .devices
                .of_resource(name)
                .has(DeviceKind::Accelerator),
            None => !request.is_by_claim(),
        };
        if is_accelerator {
            self.worklist.add_unjudged(object, key);
        }
    }

    /// The result has no supply yet.
    pub fn finish(self, conclusions: &Conclusions, evidence: &Evidence) -> Progress {
        let facts = evidence.facts.known();
        let owners = conclusions.owners;
        let offers = Offers::of(facts);
        let waiting = self.waiting.build(owners, evidence, &offers);
        let Worklist {
            mut items,
            blockers: mut of_worklist,
        } = self.worklist.build(owners, &offers);

        // A workload is called stuck once, for the first of these reasons. One that lacks pods because
        // the last of them is queued is not stuck.
        let queued: HashSet<&ObjectRef> = waiting
            .iter()
            .filter(|it| it.queued)
            .map(|it| &it.object)
            .collect();
        of_worklist.retain(|it| {
            it.reason != BlockerReason::Stuck
                || !it.object.as_ref().is_some_and(|it| queued.contains(it))
        });
        let all = (waiting.iter().map(blocker_of_waiting))
            .chain(of_worklist)
            .chain(conclusions.never_fitting.iter().map(blocker_of_finding));
        let mut stuck: HashSet<ObjectRef> = HashSet::new();
        let mut is_new = |blocker: &Blocker| match (&blocker.object, blocker.reason) {
            (Some(object), BlockerReason::Stuck) => stuck.insert(owners.top_owner_key(object)),
            _ => true,
        };
        let blockers: Vec<Blocker> = all.filter(&mut is_new).collect();
        for item in &mut items {
            item.moved &= !stuck.contains(&owners.top_owner_key(&item.object));
        }

        let grounds = Grounds {
            policy: self.policy,
            facts,
            max_mode: conclusions.max_mode,
            namespaces: &self.namespaces,
            worklist: &items,
            would_deny: conclusions.would_deny,
            gaps: conclusions.gaps,
        };
        Progress {
            readiness: grounds.readiness(blockers),
            worklist: items,
            waiting,
            supply: Vec::new(),
        }
    }
}

/// What keeps a workload with a device from having pods that run, whether or not it has any.
fn fault_of_controller(object: &Object, evidence: &Evidence) -> Option<String> {
    // The operator of a kind that is not known may create the templates itself.
    let is_judged = |pod: &&Pod| pod.asks_for_devices() && object.shows_all_of(pod);
    let mut pods = object.pods.iter().filter(is_judged).peekable();
    pods.peek()?;
    let state: ControllerState = object.view().unwrap_or_default();
    if state.cannot_create_pods() {
        return Some("cannot create its pods; `devicegate why` says what refuses them".to_owned());
    }
    let reason = pods.find_map(|pod| missing_reference(pod, object, evidence))?;
    Some(format!("could not start a new pod: {}", reason.message))
}

fn blocker_of_waiting(waiting: &WaitingPods) -> Blocker {
    let start = match &*waiting.object.kind {
        "Pod" => "is".to_owned(),
        _ => format!("has {}", count(waiting.pods, "pod")),
    };
    let (reason, message) = if waiting.queued {
        let message = format!("{start} queued, not stuck; audit again when the queue is empty");
        (BlockerReason::Queued, message)
    } else {
        let message = format!("{start} waiting ({})", waiting.cause_name());
        (BlockerReason::Stuck, message)
    };
    Blocker {
        reason,
        object: Some(waiting.object.clone()),
        message,
    }
}

fn blocker_of_finding(finding: &ReportedFinding) -> Blocker {
    Blocker {
        reason: BlockerReason::Stuck,
        object: Some(finding.object.clone()),
        message: format!("could not start a new pod: {}", finding.message),
    }
}
