//! Gathers the pods that ask for a device and do not run yet, and finds the cause as `why` does.

use std::collections::BTreeMap;

use super::accelerators::Accelerators;
use super::requests::{Offers, PodCounts};
use crate::cause::Cause;
use crate::command::command;
use crate::object::{Gvk, Object, ObjectRef, PodState};
use crate::owners::Owners;
use crate::report::progress::{SupplyPath, WaitingPods};
use crate::rules::support::Devices;
use crate::waiting::{Evidence, Reason, reason_of_pod};

/// Finding a cause can take tens of milliseconds in a large cluster that is full, so it is done for
/// this many groups at most. The others are still counted.
const MAX_EXPLAINED_GROUPS: usize = 500;

#[derive(Default)]
pub struct WaitingPodsBuilder {
    groups: BTreeMap<GroupKey, Group>,
    /// How many groups have a sample.
    samples: usize,
}

/// Pods that are alike in these wait for the same cause.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct GroupKey {
    /// A pod without a controller stands for itself.
    controller: ObjectRef,
    revision: Option<String>,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Queued,
    WithoutItsClaims,
    Unscheduled,
    Scheduled,
}

struct Group {
    pods: usize,
    /// The accelerators that they have not been given.
    wanted: PodCounts,
    /// The extended resources that the first pod asks for.
    resources: Vec<String>,
    first_name: String,
    kept: FirstPod,
}

/// What is kept of a group's first pod.
enum FirstPod {
    /// Its reason, which does not depend on other pods.
    Known(Reason),
    /// Its JSON. Which devices are free is known only when all pods have been listed.
    Sample(Box<str>),
    NotKept,
}

impl WaitingPodsBuilder {
    /// Adds a Pod, if it asks for a device and waits.
    pub fn add(
        &mut self,
        object: &Object,
        state: &PodState,
        devices: Devices,
        evidence: &Evidence,
    ) {
        let [pod] = object.pods.as_slice() else {
            return;
        };
        let mut resources = pod.extended_resources();
        let asks_for_a_device = !pod.spec.resource_claims.is_empty()
            || resources.any(|resource| devices.table.is_device(resource.name));
        if !asks_for_a_device || !state.is_pending() || object.meta.deletion_timestamp.is_some() {
            return;
        }
        let entries = pod.spec.resource_claims.iter();
        let templates = entries.filter(|it| it.template_name().is_some()).count();
        let stage = if pod.is_gated() {
            Stage::Queued
        } else if state.is_scheduled() {
            Stage::Scheduled
        } else if state.claims_from_templates().len() < templates {
            Stage::WithoutItsClaims
        } else {
            Stage::Unscheduled
        };
        let fact = devices.facts.pod(devices.namespace, object.meta.name());
        let key = GroupKey {
            controller: object.controller_or_self(),
            revision: fact.and_then(|fact| Some(fact.revision.as_ref()?.to_string())),
            stage,
        };

        let accelerators = Accelerators::of(pod, state, devices);
        let group = self.groups.entry(key).or_insert_with(|| {
            let kept = if stage != Stage::Unscheduled {
                explain(object, evidence).map_or(FirstPod::NotKept, FirstPod::Known)
            } else if self.samples < MAX_EXPLAINED_GROUPS {
                self.samples += 1;
                FirstPod::Sample(object.json().into())
            } else {
                FirstPod::NotKept
            };
            Group {
                pods: 0,
                wanted: PodCounts::default(),
                resources: Vec::from_iter(accelerators.resources.iter().map(|&it| it.into())),
                first_name: object.meta.name().to_owned(),
                kept,
            }
        });
        group.pods += 1;
        if stage != Stage::Scheduled {
            group.wanted.merge(PodCounts::of(&accelerators, state));
        }
    }

    /// Call this once every object has been added and its owner is known.
    pub fn build(self, owners: &Owners, evidence: &Evidence, offers: &Offers) -> Vec<WaitingPods> {
        let mut merged: BTreeMap<(ObjectRef, Option<Cause>, SupplyPath), WaitingPods> =
            BTreeMap::new();
        for (key, group) in self.groups {
            let is_by_dra = group.resources.iter().all(|it| offers.is_only_by_class(it));
            let path = if is_by_dra {
                SupplyPath::Dra
            } else {
                SupplyPath::Plugin
            };
            let (pods, devices) = (group.pods, group.wanted.devices());
            let reason = group.into_reason(&key.controller.namespace, evidence);
            let waiting = merged
                .entry((owners.top_owner_key(&key.controller), reason.cause, path))
                .or_insert_with(|| WaitingPods {
                    object: owners.top_owner(&key.controller).clone(),
                    pods: 0,
                    devices: 0,
                    path,
                    queued: key.stage == Stage::Queued,
                    cause: reason.cause,
                    message: reason.message,
                    hint: reason.hint,
                });
            waiting.pods += pods;
            waiting.devices = waiting.devices.saturating_add(devices);
        }
        merged.into_values().collect()
    }
}

impl Group {
    fn into_reason(self, namespace: &str, evidence: &Evidence) -> Reason {
        let reason = match self.kept {
            FirstPod::Known(reason) => Some(reason),
            FirstPod::Sample(json) => {
                let pod = Object::read(Gvk::new("v1", "Pod"), &json).ok();
                pod.and_then(|pod| explain(&pod, evidence))
            }
            FirstPod::NotKept => None,
        };
        let mut reason = reason.unwrap_or_else(|| {
            let limit = MAX_EXPLAINED_GROUPS;
            Reason::unknown(
                format!("an audit looks for the cause in at most {limit} workloads"),
                "",
            )
        });
        // An audit reads no events, so `why` may know more.
        if reason.cause.is_none() {
            let pod = format!("pod/{}", self.first_name);
            let why = command(&["devicegate", "why", "-n", namespace, &pod]);
            reason.hint = format!("{why} may tell more");
        }
        reason
    }
}

fn explain(object: &Object, evidence: &Evidence) -> Option<Reason> {
    let pod = object.pods.first()?;
    Some(reason_of_pod(pod, object, &object.view()?, evidence))
}
