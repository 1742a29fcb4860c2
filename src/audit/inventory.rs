//! Builds an audit's inventory: how many workloads, pods and devices use each extended resource and
//! DeviceClass, how many pods take each path, and what each claim holds.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::claims::{claim_allocation, device_path, request_allocation};
use super::pod_devices::PodDevices;
use crate::facts::KnownFacts;
use crate::notice::Notice;
use crate::object::{Object, ObjectRef, PodState, dra};
use crate::owners::Owners;
use crate::policy::{DeviceKinds, DevicePath, Policy};
use crate::report::summary::{ClaimAllocation, DeviceUsage, Inventory, NamespaceMigration};
use crate::rules::support::Devices;
use crate::text::first_few;

#[derive(Default)]
pub struct InventoryBuilder {
    /// The pod counts by namespace. The other fields of each entry are set at the end.
    namespaces: BTreeMap<String, NamespaceMigration>,
    usage: BTreeMap<UsageKey, UsageCounts>,
    claims: Vec<ClaimAllocation>,
}

/// An extended resource or a DeviceClass in one namespace. The inventory is sorted by these fields.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct UsageKey {
    namespace: String,
    path: DevicePath,
    name: String,
}

#[derive(Default)]
struct UsageCounts {
    /// The controllers of the objects that request it, or the objects themselves where they have
    /// none. Their top owners are known only at the end.
    workloads: HashSet<ObjectRef>,
    pods: usize,
    devices: u64,
}

impl UsageCounts {
    /// A pod counts with its devices. Any other workload counts only as a workload, even while it
    /// has no pods.
    fn add(&mut self, object: &Object, devices: u64) {
        let workload = object.controller_or_self();
        self.workloads.insert(workload);
        if object.gvk.is("", "Pod") {
            self.pods += 1;
            self.devices = self.devices.saturating_add(devices);
        }
    }
}

impl InventoryBuilder {
    /// Counts the devices that each pod spec of the object requests.
    pub fn add_workload(
        &mut self,
        object: &Object,
        state: &PodState,
        policy: &Policy,
        facts: KnownFacts,
    ) {
        let namespace = &object.meta.namespace;
        let devices = Devices::of_stored_objects(policy, facts, namespace);
        for pod in &object.pods {
            let requested = PodDevices::of(pod, state, devices);
            for (name, amount) in &requested.extended_resources {
                self.usage_of(namespace, DevicePath::Extended, name)
                    .add(object, *amount);
            }
            // The devices of a class are counted from the claims' allocations, since pods can share
            // them.
            for class in &requested.classes {
                self.usage_of(namespace, DevicePath::Claim, class)
                    .add(object, 0);
            }
            if object.gvk.is("", "Pod") {
                self.count_migration(namespace, &requested);
            }
        }
    }

    /// Lists a ResourceClaim, and counts the devices that are allocated to it.
    pub fn add_claim(&mut self, object: &Object, facts: KnownFacts) {
        let claim = object.view::<dra::Claim>().unwrap_or_default();
        let path = device_path(object);
        let mut requests = Vec::new();
        for request in claim.requests() {
            // Admin access takes no device away from others, and the devices of a claim for an
            // extended resource are already counted with its pod.
            let counts_as_usage = path == DevicePath::Claim && !request.admin_access;
            let allocation = request_allocation(request, &claim.status, facts);
            if counts_as_usage && !allocation.devices.is_empty() {
                let usage = self.usage_of(&object.meta.namespace, path, &allocation.class);
                usage.devices += allocation.devices.len() as u64;
            }
            requests.push(allocation);
        }
        self.claims
            .push(claim_allocation(object, &claim.status, requests));
    }

    /// Call this once every object has been added and its owner is known.
    pub fn build(self, owners: &Owners, policy: &Policy, facts: KnownFacts) -> Inventory {
        let mut namespaces = Vec::new();
        for (namespace, counts) in self.namespaces {
            namespaces.push(NamespaceMigration {
                pinned: facts.namespace_setting(&namespace, policy),
                namespace,
                ..counts
            });
        }
        let usage = self
            .usage
            .into_iter()
            .map(|(key, counts)| device_usage(key, &counts, owners, policy, facts))
            .collect();
        Inventory {
            namespaces,
            usage,
            claims: self.claims,
        }
    }

    fn usage_of(&mut self, namespace: &str, path: DevicePath, name: &str) -> &mut UsageCounts {
        let key = UsageKey {
            namespace: namespace.to_owned(),
            path,
            name: name.to_owned(),
        };
        self.usage.entry(key).or_default()
    }

    fn count_migration(&mut self, namespace: &str, pod: &PodDevices) {
        if !pod.has_extended_accelerator && !pod.has_claimed_accelerator {
            return;
        }
        let migration = self.namespaces.entry(namespace.to_owned()).or_default();
        if pod.has_extended_accelerator && pod.has_claimed_accelerator {
            migration.both += 1;
        } else if pod.has_extended_accelerator {
            migration.extended += 1;
        } else {
            migration.claim += 1;
        }
    }
}

/// A device plugin can be told to give a GPU any name, such as `nvidia.com/a100`.
pub fn notice_of_unknown_resources(inventory: &Inventory) -> Option<Notice> {
    let is_unknown = |usage: &&DeviceUsage| {
        usage.path == DevicePath::Extended && usage.kinds == DeviceKinds::UNKNOWN.names()
    };
    let unknown = inventory.usage.iter().filter(is_unknown);
    let names: BTreeSet<&str> = unknown.map(|usage| &*usage.name).collect();
    if names.is_empty() {
        return None;
    }
    Some(Notice::new(format!(
        "the worklist and the supply leave out {}, whose kind of device is unknown; list any \
         accelerator under the policy's devices.accelerator.resources",
        first_few(names)
    )))
}

fn device_usage(
    key: UsageKey,
    counts: &UsageCounts,
    owners: &Owners,
    policy: &Policy,
    facts: KnownFacts,
) -> DeviceUsage {
    let devices = Devices::of_stored_objects(policy, facts, &key.namespace);
    let kinds = match key.path {
        DevicePath::Extended => devices.kinds_of_resource(&key.name),
        DevicePath::Claim => devices.kinds_of_class(&key.name),
    };
    let top_owners: HashSet<ObjectRef> = counts
        .workloads
        .iter()
        .map(|workload| owners.top_owner_key(workload))
        .collect();
    DeviceUsage {
        namespace: key.namespace,
        path: key.path,
        name: key.name,
        kinds: kinds.names(),
        workloads: top_owners.len(),
        pods: counts.pods,
        devices: counts.devices,
    }
}
