//! All that is known besides the waiting pods and their owners: events, quotas, claims and the supply.

use super::events::Events;
use crate::facts::Facts;
use crate::fit::Fit;
use crate::object::{Object, Pod};

#[derive(Default)]
pub struct Evidence {
    pub events: Events,
    pub facts: Facts,
    /// Whether a claim of the namespace that is not among the facts does not exist.
    pub has_every_claim: bool,
    pub has_every_template: bool,
    pub supply: SupplySource,
    /// Whether a DeviceTaintRule may exist that is not among the facts.
    pub lacks_taint_rules: bool,
    /// Whether the facts show no pod, although pods may hold the devices of a plugin.
    pub lacks_pods: bool,
    /// Whether the object in question comes from files too, so that no cluster has been asked.
    pub is_from_files: bool,
    /// What could not be seen.
    pub notices: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum SupplySource {
    #[default]
    Unseen,
    Cluster,
    Files,
}

impl Evidence {
    /// The fit of one of an object's pod specs. What has not been seen can only take devices away,
    /// so it puts `Fits` in doubt and no other answer.
    pub fn fit(&self, pod: &Pod, object: &Object) -> Fit {
        let facts = self.facts.known();
        // A pod waits for any extended resource, whether or not the policy calls it a device.
        let demand = facts.demand_of(object, pod, &|_| true);
        let mut resources = demand.resources.iter();
        let uses_dra = !demand.claims.is_empty() || resources.any(|it| it.through_class.is_some());
        match facts.fit(&demand) {
            Fit::Fits if self.lacks_taint_rules && uses_dra => {
                Fit::Unknown("a DeviceTaintRule may keep the pod off the free devices")
            }
            Fit::Fits if self.lacks_pods && !demand.resources.is_empty() => {
                Fit::Unknown("the given files do not show which of a plugin's devices are in use")
            }
            fit => fit,
        }
    }
}
