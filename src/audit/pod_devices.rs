//! Which devices one pod spec requests, for an audit's inventory.

use std::collections::{BTreeMap, BTreeSet};

use super::accelerators::claim_behind;
use crate::object::{Pod, PodState, quantity};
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

/// How many of each extended resource the pod holds. Containers that run together add up. An init
/// container runs alone and hands its devices on to the others, so only the largest one counts.
fn extended_resource_amounts(pod: &Pod) -> BTreeMap<&str, u64> {
    #[derive(Default)]
    struct Amounts {
        running_together: u64,
        largest_init_container: u64,
    }

    let mut by_name: BTreeMap<&str, Amounts> = BTreeMap::new();
    for resource in pod.extended_resources() {
        let amounts = by_name.entry(resource.name).or_default();
        let amount = quantity::whole_number(resource.quantity);
        if resource.container.ends_before_the_others() {
            amounts.largest_init_container = amounts.largest_init_container.max(amount);
        } else {
            amounts.running_together = amounts.running_together.saturating_add(amount);
        }
    }
    let held = |amounts: Amounts| amounts.running_together.max(amounts.largest_init_container);
    by_name
        .into_iter()
        .map(|(name, amounts)| (name, held(amounts)))
        .collect()
}
