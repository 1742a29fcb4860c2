//! Which devices one pod spec requests, for an audit's inventory.

use std::collections::{BTreeMap, BTreeSet};

use super::accelerators::claim_behind;
use crate::object::{Pod, PodState, ResourceCounts, quantity};
use crate::policy::{DeviceKind, DeviceKinds};
use crate::rules::support::Devices;

/// The inventory shows this in place of the DeviceClass of a claim or template that does not exist.
const UNRESOLVED_CLASS: &str = "(unresolved)";

pub struct PodDevices<'a> {
    /// How many devices the pod requests of each extended resource.
    pub extended_resources: BTreeMap<&'a str, u64>,
    /// The DeviceClasses that its claims request.
    pub classes: BTreeSet<&'a str>,
    pub has_extended_accelerator: bool,
    pub has_claimed_accelerator: bool,
}

impl<'a> PodDevices<'a> {
    /// For a pod template, `state` is the default.
    pub fn of(pod: &'a Pod, state: &PodState, devices: Devices<'a>) -> Self {
        let mut extended_resources = extended_resource_amounts(pod);
        extended_resources.retain(|name, _| devices.kinds_of_resource(name) != DeviceKinds::NONE);

        let mut classes = BTreeSet::new();
        let mut has_claimed_accelerator = false;
        for entry in pod.spec.resource_claims.iter() {
            let claim = claim_behind(entry, state, devices);
            if let Some(fact) = devices.resolve(claim) {
                classes.extend(fact.requests.iter().map(|request| request.class.as_str()));
            } else {
                classes.insert(UNRESOLVED_CLASS);
            }
            has_claimed_accelerator = has_claimed_accelerator
                || devices.kinds_of_claim(claim).has(DeviceKind::Accelerator);
        }
        Self {
            extended_resources,
            classes,
            has_extended_accelerator: devices.extended_accelerators(pod).next().is_some(),
            has_claimed_accelerator,
        }
    }
}

/// How many of each extended resource the pod holds, with all its containers together.
fn extended_resource_amounts(pod: &Pod) -> BTreeMap<&str, u64> {
    let counts = ResourceCounts::of(pod).unwrap_or_default();
    let mut amounts = BTreeMap::new();
    for resource in pod.extended_resources() {
        let amount = match counts.get(resource.name) {
            Some(counts) => counts.total() as u64,
            // A share of a GPU belongs to the whole pod, and to no container.
            None => quantity::whole_number(resource.quantity),
        };
        amounts.insert(resource.name, amount);
    }
    amounts
}
