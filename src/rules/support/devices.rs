//! Tells which kinds of devices a pod asks for. "Device kinds" in docs/policy.md has the steps.

use super::accelerators::Accelerator;
use super::old_claims::OldClaims;
use crate::facts::KnownFacts;
use crate::facts::kinds::claim::ClaimFact;
use crate::field::FieldPath;
use crate::object::{CLASS_PREFIX, ExtendedResource, Pod, PodClaim};
use crate::policy::{DeviceKind, DeviceKinds, DeviceTable, Policy};

/// Tells the kinds of devices in one namespace, from the policy's table and from the facts.
#[derive(Clone, Copy)]
pub struct Devices<'a> {
    pub table: &'a DeviceTable,
    pub facts: KnownFacts<'a>,
    pub namespace: &'a str,
    /// This is `None` where there is no request, and so no stored object.
    pub old_claims: Option<&'a OldClaims<'a>>,
    /// Whether the namespace's LimitRanges have yet to add their defaults to the pods in question.
    pub awaits_defaults: bool,
}

impl<'a> Devices<'a> {
    /// For objects as a cluster has stored them, outside any request. A Pod has its defaults by then.
    pub fn of_stored_objects(
        policy: &'a Policy,
        facts: KnownFacts<'a>,
        namespace: &'a str,
    ) -> Self {
        Self {
            table: &policy.devices,
            facts,
            namespace,
            old_claims: None,
            awaits_defaults: false,
        }
    }

    pub fn kinds_of_resource(self, name: &str) -> DeviceKinds {
        if let Some(class) = name.strip_prefix(CLASS_PREFIX) {
            return self.kinds_of_class(class);
        }
        self.table
            .of_listed_resource(name)
            .or_else(|| self.kinds_by_serving_classes(name))
            .or_else(|| self.table.of_words(name))
    }

    /// The kinds of the DeviceClasses whose `extendedResourceName` this is. The scheduler picks only
    /// one of them, so they count only if they agree.
    fn kinds_by_serving_classes(self, resource: &str) -> DeviceKinds {
        let classes = self.facts.classes_serving(resource);
        let mut answers = classes.iter().map(|class| self.kinds_of_class(class));
        match answers.next() {
            Some(first) if answers.all(|other| other == first) => first,
            _ => DeviceKinds::UNKNOWN,
        }
    }

    pub fn kinds_of_driver(self, driver: &str) -> DeviceKinds {
        self.table
            .of_listed_class(driver)
            .or_else(|| self.table.of_words(driver))
    }

    pub fn kinds_of_class(self, name: &str) -> DeviceKinds {
        self.table
            .of_listed_class(name)
            .or_else(|| self.kinds_by_class_definition(name))
            .or_else(|| self.table.of_words(name))
    }

    /// The kinds of the drivers that a DeviceClass selects, and of the extended resource it serves.
    fn kinds_by_class_definition(self, name: &str) -> DeviceKinds {
        let Some(class) = self.facts.device_class(name) else {
            return DeviceKinds::UNKNOWN;
        };
        let of_drivers = class.drivers.iter().map(|name| self.kinds_of_driver(name));
        let resource = class.extended_resource.as_deref();
        let of_resource = resource.map(|name| self.table.of_resource(name));
        DeviceKinds::known_among(of_drivers.chain(of_resource))
    }

    /// The claim or the template that an entry of `resourceClaims` names, if it is known.
    pub fn resolve(self, entry: &PodClaim) -> Option<&'a ClaimFact> {
        self.facts.resolve_claim(self.namespace, entry)
    }

    /// The kinds that an entry of `resourceClaims` asks for. Where the facts do not tell, the words
    /// in the entry's name and in the name that it refers to decide.
    pub fn kinds_of_claim(self, entry: &PodClaim) -> DeviceKinds {
        if entry.patch_directive.is_some() {
            return DeviceKinds::NONE;
        }
        let by_definition = self.kinds_by_claim_definition(entry);
        if !by_definition.has_unknown() {
            return by_definition;
        }
        let entry = self.best_known_form_of(entry);
        self.kinds_by_claim_definition(entry)
            .or_else(|| self.kinds_by_claim_words(entry))
    }

    fn kinds_by_claim_words(self, entry: &PodClaim) -> DeviceKinds {
        self.table.of_words(&entry.names())
    }

    /// The entry itself or, if what it refers to is not known, the entry that it replaces in an
    /// UPDATE. A claim thus keeps the kinds that it had until more is known.
    fn best_known_form_of<'e>(self, entry: &'e PodClaim) -> &'e PodClaim
    where
        'a: 'e,
    {
        let is_defined = self.resolve(entry).is_some()
            || self.kinds_by_claim_definition(entry) != DeviceKinds::UNKNOWN;
        if is_defined {
            return entry;
        }
        let Some(old) = self.old_claims.and_then(|old| old.predecessor_of(entry)) else {
            return entry;
        };
        if self.names_outweigh_past(entry, old) {
            entry
        } else {
            old
        }
    }

    /// Whether the names of an entry tell more than what it was in the stored object.
    fn names_outweigh_past(self, entry: &PodClaim, old: &PodClaim) -> bool {
        let old_kinds = self.kinds_by_claim_definition(old);
        // Only a new word outweighs a definition, as when `rdma` becomes `one-gpu`.
        let has_new_word = |name: &str, old_name: &str| {
            let kinds = self.table.of_words(name);
            !kinds.has_unknown() && kinds != self.table.of_words(old_name) && kinds != old_kinds
        };
        let tells_kind = if old_kinds.has_unknown() {
            !self.kinds_by_claim_words(entry).has_unknown()
        } else {
            has_new_word(&entry.name, &old.name)
                || has_new_word(entry.referred_name(), old.referred_name())
        };
        tells_kind || self.names_another_accelerator(entry, old)
    }

    /// Whether an entry's names mention a maker or a type of accelerator that neither the old entry's
    /// names did, nor the classes behind it.
    fn names_another_accelerator(self, entry: &PodClaim, old: &PodClaim) -> bool {
        let mut old_names = vec![old.names()];
        for request in self.resolve(old).iter().flat_map(|claim| &claim.requests) {
            old_names.push(self.names_of_class(&request.class));
        }
        let before = Accelerator::from_names(&old_names.join(" "));
        Accelerator::from_names(&entry.names()).mentions_more_than(before)
    }

    /// Goes by the resource's name, and those of the classes and drivers behind it.
    pub fn accelerator_of_resource(self, resource: &str) -> Accelerator {
        if let Some(class) = resource.strip_prefix(CLASS_PREFIX) {
            return Accelerator::from_names(&self.names_of_class(class));
        }
        let mut names = vec![resource.to_owned()];
        for class in self.facts.classes_serving(resource) {
            names.push(self.names_of_class(class));
        }
        Accelerator::from_names(&names.join(" "))
    }

    /// One for each of a claim's requests that may be for an accelerator. If its requests are not
    /// known, the claim's own names stand for them all.
    pub fn accelerators_of_claim(self, entry: &PodClaim) -> Vec<Accelerator> {
        let entry = self.best_known_form_of(entry);
        let Some(definition) = self.resolve(entry) else {
            return vec![Accelerator::from_names(&entry.names())];
        };
        let mut accelerators = Vec::new();
        for request in &definition.requests {
            let kinds = self.kinds_of_class(&request.class);
            let may_be_one = kinds.has(DeviceKind::Accelerator) || kinds.has_unknown();
            if may_be_one && !request.admin_access {
                let names = self.names_of_class(&request.class);
                accelerators.push(Accelerator::from_names(&names));
            }
        }
        accelerators
    }

    /// The name of a DeviceClass, and those of its drivers and its extended resource.
    fn names_of_class(self, name: &str) -> String {
        let mut names = vec![name];
        if let Some(class) = self.facts.device_class(name) {
            names.extend(class.drivers.iter().map(String::as_str));
            names.extend(class.extended_resource.as_deref());
        }
        names.join(" ")
    }

    fn kinds_by_claim_definition(self, entry: &PodClaim) -> DeviceKinds {
        let generated = entry.generated_classes().iter();
        if let Some(kinds) = generated
            .map(|class| self.kinds_of_class(class))
            .reduce(|a, b| a | b)
        {
            return kinds;
        }
        if let Some(claim) = self.resolve(entry) {
            let mut kinds = DeviceKinds::NONE;
            for request in &claim.requests {
                if !request.admin_access {
                    kinds = kinds | self.kinds_of_class(&request.class);
                }
            }
            return kinds;
        }
        if let Some(template) = entry.template_name()
            && self
                .facts
                .is_compute_domain_template(self.namespace, template)
        {
            return DeviceKind::Interconnect.into();
        }
        DeviceKinds::UNKNOWN
    }

    /// The pod's own extended resources, and then those that a LimitRange will add. Each of those
    /// comes once, for the first container that would get it.
    pub fn extended_resources(self, pod: &'a Pod) -> impl Iterator<Item = ExtendedResource<'a>> {
        // What completes a partial pod spec may name the resource, and so turn the default off.
        let defaults = if self.awaits_defaults && !pod.is_partial() {
            self.facts.default_limits(self.namespace)
        } else {
            Vec::new()
        };
        let by_default = defaults.into_iter().filter_map(|default| {
            let mut containers = pod.containers();
            containers.find_map(|container| container.resource_by_default(default))
        });
        pod.extended_resources().chain(by_default)
    }

    /// The pod's extended resources that are accelerators.
    pub fn extended_accelerators(self, pod: &'a Pod) -> impl Iterator<Item = ExtendedResource<'a>> {
        self.extended_resources(pod).filter(move |resource| {
            let kinds = self.kinds_of_resource(resource.name);
            kinds.has(DeviceKind::Accelerator)
        })
    }

    /// The pod's entries of `resourceClaims` that ask for an accelerator, each after its index.
    pub fn claimed_accelerators(self, pod: &'a Pod) -> impl Iterator<Item = (usize, &'a PodClaim)> {
        let entries = pod.spec.resource_claims.iter().enumerate();
        entries.filter(move |(_, entry)| self.kinds_of_claim(entry).has(DeviceKind::Accelerator))
    }

    /// The field by which each replica asks for an accelerator of its own, if it does. A claim that
    /// is named directly or is a PodGroup's does not count, because all replicas share it.
    pub fn accelerator_per_replica(self, pod: &'a Pod) -> Option<AcceleratorRequest<'a>> {
        if let Some(resource) = self.extended_accelerators(pod).next() {
            return Some(AcceleratorRequest {
                field: resource.path(),
                limit_range: resource.limit_range(),
            });
        }
        let mut claims = self.claimed_accelerators(pod);
        let (index, _) = claims.find(|(_, entry)| self.is_claim_per_replica(pod, entry))?;
        Some(AcceleratorRequest {
            field: pod.claim_path(index),
            limit_range: None,
        })
    }

    /// Whether each replica gets a claim of its own for this entry of `resourceClaims`.
    pub fn is_claim_per_replica(self, pod: &Pod, entry: &PodClaim) -> bool {
        entry.template_name().is_some()
            && !self
                .facts
                .is_shared_by_pod_group(self.namespace, pod, entry)
    }
}

/// Where a pod asks for an accelerator.
pub struct AcceleratorRequest<'a> {
    pub field: FieldPath,
    /// The LimitRange that gives it the accelerator, if the pod does not ask itself.
    limit_range: Option<&'a str>,
}

impl AcceleratorRequest<'_> {
    /// Words to end a message with, which name the LimitRange if there is one.
    pub fn origin(&self) -> String {
        let words = |name| format!("; LimitRange {name:?} gives each pod one by default");
        self.limit_range.map(words).unwrap_or_default()
    }
}
