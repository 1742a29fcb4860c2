//! The accelerators that one pod spec asks for, for an audit's worklist.

use crate::facts::kinds::claim::ClaimFact;
use crate::object::dra::Count;
use crate::object::{ExtendedResource, Pod, PodClaim, PodState, ResourceCounts, quantity};
use crate::policy::DeviceKind;
use crate::rules::support::Devices;

#[derive(Default)]
pub struct Accelerators<'a> {
    /// The extended resources, each once.
    pub resources: Vec<&'a str>,
    /// The DeviceClasses that its claims request, as far as those claims exist.
    pub classes: Vec<&'a str>,
    pub has_claim: bool,
    /// How many devices each pod takes for itself.
    pub own_count: usize,
    /// The claims that it names directly and so may share, each with its number of devices.
    pub shared_claims: Vec<(&'a str, usize)>,
    /// Whether it also asks for some that cannot be counted, such as all of a node's, or part of one.
    pub has_uncounted: bool,
}

impl<'a> Accelerators<'a> {
    /// For a pod template, `state` is the default.
    pub fn of(pod: &'a Pod, state: &PodState, devices: Devices<'a>) -> Self {
        let mut accelerators = Self::default();
        accelerators.add_resources(pod, state, devices);
        for entry in pod.spec.resource_claims.iter() {
            accelerators.add_claim(entry, state, devices);
        }
        accelerators
    }

    pub fn is_empty(&self) -> bool {
        self.resources.is_empty() && !self.has_claim
    }

    /// How many devices one pod uses, if they can be counted.
    pub fn per_pod(&self) -> Option<usize> {
        let shared = self.shared_claims.iter().map(|(_, count)| *count);
        let count = shared.fold(self.own_count, usize::saturating_add);
        (!self.has_uncounted).then_some(count)
    }

    fn add_resources(&mut self, pod: &'a Pod, state: &PodState, devices: Devices<'a>) {
        let mut counts = Vec::new();
        for resource in devices.extended_accelerators(pod) {
            if self.resources.contains(&resource.name) {
                continue;
            }
            self.resources.push(resource.name);
            if counts_devices(resource.name) {
                counts.push(count_of(&resource, pod));
            }
        }
        // On Kubernetes 1.34 an init container gets devices of its own from a class, so the claim tells.
        let made = state.claim_for_resources();
        let made = made.and_then(|name| devices.facts.claim(devices.namespace, name));
        if let Some(claim) = made.filter(|_| self.resources.iter().all(|it| state.has_by_class(it)))
        {
            counts = vec![accelerators_in(claim, devices)];
        }
        self.has_uncounted |= counts.is_empty() && !self.resources.is_empty();
        for count in counts {
            self.add_own(count);
        }
    }

    fn add_claim(&mut self, entry: &'a PodClaim, state: &PodState, devices: Devices<'a>) {
        let claim = claim_behind(entry, state, devices);
        if !devices.kinds_of_claim(claim).has(DeviceKind::Accelerator) {
            return;
        }
        self.has_claim = true;
        let fact = devices.resolve(claim);
        for request in fact.iter().flat_map(|fact| &fact.requests) {
            if is_accelerator_class(&request.class, devices) {
                self.classes.push(&request.class);
            }
        }
        let count = fact.and_then(|fact| accelerators_in(fact, devices));
        match (entry.claim_name(), count) {
            (Some(name), Some(count)) if !self.shared_claims.contains(&(name, count)) => {
                self.shared_claims.push((name, count));
            }
            (Some(_), Some(_)) => {}
            _ => self.add_own(count),
        }
    }

    fn add_own(&mut self, count: Option<usize>) {
        self.own_count = self.own_count.saturating_add(count.unwrap_or(0));
        self.has_uncounted |= count.is_none();
    }
}

/// A pod keeps the claim that was generated for it, whatever becomes of the template.
pub fn claim_behind<'e>(
    entry: &'e PodClaim,
    state: &'e PodState,
    devices: Devices,
) -> &'e PodClaim {
    let mut generated = state.claims_from_templates().iter();
    let generated = generated.find(|it| it.name == entry.name && devices.resolve(it).is_some());
    generated.unwrap_or(entry)
}

/// Schedulers that share GPUs also have resources for a part of one, such as `nvidia.com/gpumem`.
pub fn counts_devices(resource: &str) -> bool {
    const ENDINGS_OF_PARTS: [&str; 6] = ["mem", "memory", "cores", "-core", "percentage", "ratio"];
    !ENDINGS_OF_PARTS
        .iter()
        .any(|ending| resource.ends_with(ending))
}

fn count_of(resource: &ExtendedResource, pod: &Pod) -> Option<usize> {
    if resource.limit_range().is_some() {
        return usize::try_from(quantity::whole_number(resource.quantity)).ok();
    }
    Some(ResourceCounts::of(pod)?.get(resource.name)?.total())
}

fn is_accelerator_class(class: &str, devices: Devices) -> bool {
    devices.kinds_of_class(class).has(DeviceKind::Accelerator)
}

/// How many accelerators a claim holds or, until it is allocated, may get at most.
fn accelerators_in(claim: &ClaimFact, devices: Devices) -> Option<usize> {
    let held = claim.holdings.iter().flat_map(|holdings| &holdings.devices);
    let held = held.filter(|it| {
        devices
            .kinds_of_driver(&it.driver)
            .has(DeviceKind::Accelerator)
    });
    if let count @ 1.. = held.count() {
        return Some(count);
    }
    let mut total: usize = 0;
    for request in &claim.devices.as_ref()?.requests {
        let mut most = 0;
        for choice in &request.alternatives {
            if !choice.admin_access && is_accelerator_class(&choice.class, devices) {
                let Count::Exactly(count) = choice.count else {
                    return None;
                };
                most = most.max(count);
            }
        }
        total = total.saturating_add(most);
    }
    Some(total)
}
