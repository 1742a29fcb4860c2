//! Works out a pod's demand: what it asks for, with its references resolved from the facts.

use std::collections::BTreeSet;

use internment::ArcIntern;

use super::handling;
use super::kinds::claim::{ClaimFact, TemplateFact};
use super::kinds::device_class::DeviceClassFact;
use super::known::KnownFacts;
use crate::fit::{
    AllocatedClaim, ClaimDemand, Class, ClassRoute, Demand, Problem, ResourceDemand, Subject,
};
use crate::object::dra::ClaimDevices;
use crate::object::{
    CLASS_PREFIX, IsDevice, Object, Placement, Pod, PodClaim, PodState, ResourceCounts, Toleration,
};
use crate::text::has_placeholder;

/// No real pod has this many claims, extended resources or tolerations.
const MAX_ENTRIES: usize = 64;

impl KnownFacts<'_> {
    /// The demand of one of an object's pod specs. `is_device` tells which extended resources count.
    pub fn demand_of(self, object: &Object, pod: &Pod, is_device: IsDevice) -> Demand {
        let mut builder = Builder {
            facts: self,
            object,
            demand: Demand::default(),
        };
        if object.is_kustomize_patch || pod.is_partial() {
            builder.demand.gap = Some("the pod spec is merged with another");
        } else if handling::runs_in_another_cluster(object) {
            builder.demand.gap = Some("its pods are made in another cluster");
        } else {
            builder.add_claims(pod);
            builder.add_resources(pod, is_device);
        }
        if !builder.demand.is_empty() {
            builder.add_placement(pod);
        }
        builder.demand
    }

    /// The reason why a ResourceClaim or a template can be allocated in no cluster, if there is one.
    pub fn flaw_of_claim(self, claim: &Object) -> Option<Problem> {
        let devices = ClaimDevices::read(claim).filter(|it| !has_placeholder_in_selector(it))?;
        let demand = Demand {
            claims: vec![ClaimDemand {
                subject: Subject::Claim(claim.meta.name().to_owned()),
                devices: ArcIntern::new(devices),
                is_shared: true,
            }],
            ..Demand::default()
        };
        self.without_facts().reason_never_to_fit(&demand)
    }
}

struct Builder<'a> {
    facts: KnownFacts<'a>,
    object: &'a Object<'a>,
    demand: Demand,
}

impl<'a> Builder<'a> {
    fn add_claims(&mut self, pod: &Pod) {
        let entries = &pod.spec.resource_claims;
        if entries.is_empty() {
            return;
        }
        if entries.len() > MAX_ENTRIES {
            self.demand.gap = Some("the pod has too many claims");
            return;
        }
        if self.facts.is_stale::<ClaimFact>() || self.facts.is_stale::<TemplateFact>() {
            self.demand.gap = Some("the claims and templates may have changed");
            return;
        }
        let is_in_group = pod.pod_group_name().is_some();
        if is_in_group {
            self.demand.gap = Some("the pod may share its claims with its PodGroup");
        }
        let state = self
            .object
            .is_admitted_pod()
            .then(|| self.object.view::<PodState>());
        let state = state.flatten().unwrap_or_default();
        for (position, entry) in entries.iter().enumerate() {
            // Two entries that name one claim get its devices once.
            let is_same = |earlier: &PodClaim| earlier.claim_name() == entry.claim_name();
            if entry.claim_name().is_some() && entries.iter().take(position).any(is_same) {
                continue;
            }
            let is_shared = entry.claim_name().is_some() || is_in_group;
            if self.add_claim(entry, &state, is_shared).is_none() {
                self.demand.gap =
                    Some("a claim or template is missing, or has fields that are not known");
            }
        }
    }

    fn add_claim(&mut self, entry: &PodClaim, state: &PodState, is_shared: bool) -> Option<()> {
        // Once a claim has been made from a template, that claim counts, whatever becomes of the template.
        let namespace = &self.object.meta.namespace;
        let mut generated = state.claims_from_templates().iter();
        let generated = generated.find(|status| status.name == entry.name);
        let fact = self
            .facts
            .resolve_claim(namespace, generated.unwrap_or(entry))?;

        let devices = fact.devices.clone();
        let devices = devices.filter(|devices| !has_placeholder_in_selector(devices))?;
        for alternative in devices.alternatives() {
            self.add_class(&alternative.class);
        }
        let claim = ClaimDemand {
            subject: Subject::Claim(entry.name.clone()),
            devices,
            is_shared,
        };
        match &fact.holdings {
            Some(holdings) => {
                let nodes = holdings.nodes.clone();
                self.demand
                    .allocated_claims
                    .push(AllocatedClaim { claim, nodes });
            }
            None => self.demand.claims.push(claim),
        }
        Some(())
    }

    fn add_class(&mut self, name: &str) {
        if !self.demand.classes.contains_key(name) {
            let class = self.class(name);
            self.demand.classes.insert(name.to_owned(), class);
        }
    }

    fn class(&self, name: &str) -> Class {
        let facts = self.facts;
        if facts.is_given_without_dra() || has_placeholder(name) {
            return Class::Unknown;
        }
        match facts.device_class(name) {
            Some(class) => match &class.selectors {
                Some(selectors) if !selectors.iter().any(|text| has_placeholder(text)) => {
                    Class::Selectors(selectors.clone())
                }
                _ => Class::Unknown,
            },
            None if facts.knows_all::<DeviceClassFact>() => {
                let classes = facts.all::<DeviceClassFact>();
                let existing = classes.map(|class| class.name.to_string()).collect();
                Class::Missing { existing }
            }
            None => Class::Unknown,
        }
    }

    fn add_resources(&mut self, pod: &Pod, is_device: IsDevice) {
        if pod.extended_resources().next().is_none() {
            return;
        }
        if handling::may_have_another_scheduler(self.object, pod) {
            self.demand.gap = Some("another scheduler gives out its extended resources");
            return;
        }
        let Some(by_name) = ResourceCounts::of(pod).filter(|all| all.len() <= MAX_ENTRIES) else {
            self.demand.gap = Some("its extended resources cannot be counted");
            return;
        };
        self.demand.may_lack_classes = self.facts.is_given_without_dra();
        for (name, counts) in by_name {
            if is_device(name) && self.add_resource(name, &counts).is_none() {
                self.demand.gap = Some("it is not known what serves one of its extended resources");
            }
        }
    }

    fn add_resource(&mut self, name: &str, counts: &ResourceCounts) -> Option<()> {
        let classes = match name.strip_prefix(CLASS_PREFIX) {
            Some(class) => vec![class],
            None => self.facts.classes_serving(name),
        };
        // Of several classes, the scheduler takes the one that was created last.
        if has_placeholder(name) || classes.iter().any(|class| Some(class) != classes.first()) {
            return None;
        }
        let through_class = classes.first().map(|class| {
            self.add_class(class);
            let claim = |counts: Vec<usize>| ClaimDemand {
                subject: Subject::Resource(name.to_owned()),
                devices: ArcIntern::new(ClaimDevices::of_class(class, &counts)),
                is_shared: false,
            };
            ClassRoute {
                smallest: claim(counts.requests_with_borrowing()),
                largest: claim(counts.requests_without_borrowing()),
            }
        });
        self.demand.resources.push(ResourceDemand {
            name: name.to_owned(),
            count: counts.total(),
            through_class,
        });
        Some(())
    }

    fn add_placement(&mut self, pod: &Pod) {
        let Some(mut placement) =
            Placement::of(&pod.spec).filter(|it| it.tolerations.len() <= MAX_ENTRIES)
        else {
            self.demand.gap = Some("its nodeSelector, affinity or tolerations cannot be read");
            self.demand.may_gain_tolerations = true;
            return;
        };
        // Kueue adds the tolerations of a ResourceFlavor when it lifts a pod's gate.
        let mut may_gain_tolerations = pod.is_gated();
        if !self.object.is_admitted_pod() {
            // The plugin goes by the names, so a request for zero brings a toleration too.
            let names = BTreeSet::from_iter(pod.named_resources()).into_iter();
            let assumed = names
                .take(MAX_ENTRIES)
                .map(Toleration::of_extended_resource);
            placement.tolerations.extend(assumed);
            may_gain_tolerations |= handling::may_gain_tolerations(self.object, pod, self.facts);
        }
        self.demand.placement = placement;
        self.demand.may_gain_tolerations = may_gain_tolerations;
    }
}

fn has_placeholder_in_selector(devices: &ClaimDevices) -> bool {
    let mut selectors = devices.alternatives().flat_map(|each| &each.selectors);
    selectors.any(|text| has_placeholder(text))
}
