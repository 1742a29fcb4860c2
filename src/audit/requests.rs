//! Sums up the accelerators that a workload asks for, with its ReplicaSets, Jobs and pods.

use std::collections::{BTreeMap, BTreeSet};

use super::accelerators::Accelerators;
use crate::facts::KnownFacts;
use crate::facts::kinds::node::NodeFact;
use crate::object::{CLASS_PREFIX, Node, PodState};
use crate::report::progress::WorkloadPath;

/// What some pod specs ask for.
#[derive(Default)]
pub struct Requests {
    pub resources: Vec<String>,
    classes: Vec<String>,
    has_claim: bool,
    most_per_pod: usize,
    has_uncounted: bool,
}

impl Requests {
    pub fn of(accelerators: &Accelerators) -> Self {
        let owned = |names: &[&str]| names.iter().map(|name| (*name).to_owned()).collect();
        Self {
            resources: owned(&accelerators.resources),
            classes: owned(&accelerators.classes),
            has_claim: accelerators.has_claim,
            most_per_pod: accelerators.per_pod().unwrap_or(0),
            has_uncounted: accelerators.has_uncounted,
        }
    }

    /// An extended resource in a place where it is not known how many pods get how many.
    pub fn of_uncounted(resource: &str) -> Self {
        Self {
            resources: vec![resource.to_owned()],
            has_uncounted: true,
            ..Self::default()
        }
    }

    pub fn merge(&mut self, other: Self) {
        add_names(&mut self.resources, other.resources);
        add_names(&mut self.classes, other.classes);
        self.has_claim |= other.has_claim;
        self.most_per_pod = self.most_per_pod.max(other.most_per_pod);
        self.has_uncounted |= other.has_uncounted;
    }

    pub fn is_empty(&self) -> bool {
        self.resources.is_empty() && !self.has_claim
    }

    pub fn names(&self) -> Vec<String> {
        [&*self.resources, &*self.classes].concat()
    }

    pub fn per_pod(&self) -> Option<usize> {
        (!self.has_uncounted).then_some(self.most_per_pod)
    }

    /// An extended resource goes by where the pods have got it from. While none has a node, it goes
    /// by where the next pod could.
    pub fn path(&self, pods: &PodCounts, offers: &Offers) -> WorkloadPath {
        if self.has_claim && self.resources.is_empty() {
            return WorkloadPath::Claim;
        }
        if self.has_claim {
            return WorkloadPath::Both;
        }
        let is_by_class = if pods.on_plugin + pods.on_class > 0 {
            pods.on_plugin == 0
        } else {
            self.resources.iter().all(|it| offers.is_only_by_class(it))
        };
        if is_by_class {
            WorkloadPath::Class
        } else {
            WorkloadPath::Plugin
        }
    }
}

/// The lists are short, and there is one for each workload, so they get no spare room.
fn add_names(names: &mut Vec<String>, more: Vec<String>) {
    for name in more {
        if let Err(position) = names.binary_search(&name) {
            names.reserve_exact(1);
            names.insert(position, name);
        }
    }
}

/// Counts unfinished pods that have an accelerator.
#[derive(Default)]
pub struct PodCounts {
    pub all: usize,
    /// Those that ask for it as an extended resource.
    pub by_resource: usize,
    /// Those that hold a device of a plugin.
    pub on_plugin: usize,
    /// Those whose extended resources DRA has served.
    on_class: usize,
    own_devices: usize,
    /// The number of devices in each claim that they name directly.
    shared_claims: BTreeMap<String, usize>,
}

impl PodCounts {
    pub fn of(accelerators: &Accelerators, state: &PodState) -> Self {
        let resources = &accelerators.resources;
        let holds_resources = !resources.is_empty() && state.is_scheduled();
        let is_by_class = resources.iter().all(|name| state.has_by_class(name));
        let shared = accelerators.shared_claims.iter();
        Self {
            all: 1,
            by_resource: usize::from(!resources.is_empty()),
            on_plugin: usize::from(holds_resources && !is_by_class),
            on_class: usize::from(holds_resources && is_by_class),
            own_devices: accelerators.own_count,
            shared_claims: shared.map(|&(name, it)| (name.to_owned(), it)).collect(),
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.all += other.all;
        self.by_resource += other.by_resource;
        self.on_plugin += other.on_plugin;
        self.on_class += other.on_class;
        self.own_devices = self.own_devices.saturating_add(other.own_devices);
        self.shared_claims.extend(other.shared_claims);
    }

    /// A claim that several of the pods share counts once.
    pub fn devices(&self) -> usize {
        let shared = self.shared_claims.values().copied();
        shared.fold(self.own_devices, usize::saturating_add)
    }
}

/// Knows where the cluster offers each extended resource.
pub struct Offers<'a> {
    facts: KnownFacts<'a>,
    by_plugins: BTreeSet<&'a str>,
}

impl<'a> Offers<'a> {
    pub fn of(facts: KnownFacts<'a>) -> Self {
        Self {
            facts,
            by_plugins: facts.nodes().flat_map(Node::offered_resources).collect(),
        }
    }

    /// Whether a DeviceClass serves the resource, and it is certain that no plugin does.
    pub fn is_only_by_class(&self, resource: &str) -> bool {
        resource.starts_with(CLASS_PREFIX)
            || (self.facts.is_complete::<NodeFact>()
                && !self.by_plugins.contains(resource)
                && !self.facts.classes_serving(resource).is_empty())
    }
}
