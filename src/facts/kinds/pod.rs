//! Pods, for the devices and claims that they use, and the SELinux labels that they put on volumes.
//!
//! In files, a workload stands for the pods that it would make. So a fact's name has the object's
//! kind in front, as in `Pod/trainer` or `Deployment/llm`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use internment::ArcIntern;
use jiff::Timestamp;

use crate::facts::fact::Fact;
use crate::facts::index::{IndexEntry, SEPARATOR};
use crate::facts::known::KnownFacts;
use crate::field::FieldPath;
use crate::fit::{Holder, PluginUse};
use crate::object::{
    ClaimLabel, Object, PODS, Pod, PodState, Resource, ResourceCounts, Unreadable,
};

/// The keys are a namespace and a PersistentVolumeClaim. A value is the key of a label, the workload
/// and the pod. In that order, one step can pass over all pods with one label, or of one workload.
pub const BY_VOLUME_CLAIM: &str = "volume claim";
/// This index has the pods that wait for the scheduler, by namespace and ResourceClaim.
const WAITING_BY_CLAIM: &str = "waiting for claim";
/// This index has the pods with a device, by namespace and workload.
const BY_WORKLOAD: &str = "workload";
/// The keys are a node and an extended resource. A value is a pod's count, namespace and name.
const BY_NODE_AND_RESOURCE: &str = "node and resource";

/// A controller puts the hash of a pod's template into one of these labels.
const REVISION_LABELS: [&str; 3] = [
    "pod-template-hash",
    "rollouts-pod-template-hash",
    "controller-revision-hash",
];

/// A pod that has not finished, and has a device or a PersistentVolumeClaim.
pub struct PodFact {
    pub uid: Box<str>,
    /// The [`workload_name`].
    workload: Box<str>,
    pub mounts: Box<[ClaimMount]>,
    /// The ResourceClaims that it refers to, including those that were made for it.
    pub claims: Box<[Box<str>]>,
    pub is_scheduled: bool,
    /// Whether a scheduling gate holds it, as in a queue.
    is_gated: bool,
    /// Whether it is ready, and is not being deleted.
    pub is_serving: bool,
    /// The hash of the template that it was made from. A pod without a device has none.
    pub revision: Option<ArcIntern<String>>,
    /// The extended resources that it holds, once it has a node.
    held: Box<[ArcIntern<HeldResource>]>,
}

#[derive(PartialEq, Eq, Hash)]
struct HeldResource {
    node: String,
    name: String,
    count: usize,
    /// Whether a DRA driver has served it, and not a device plugin.
    is_by_class: bool,
}

/// A PersistentVolumeClaim that a pod mounts.
pub struct ClaimMount {
    pub claim: Box<str>,
    pub label: ClaimLabel,
}

impl Fact for PodFact {
    const RESOURCE: Resource = PODS;

    fn is_read_from(object: &Object) -> bool {
        !object.pods.is_empty()
    }

    fn name_of(object: &Object) -> String {
        kind_and_name(object)
    }

    fn read(object: &Object) -> Result<Option<Self>, Unreadable> {
        let is_admitted_pod = object.is_admitted_pod();
        let labels = object
            .pods
            .iter()
            .flat_map(|pod| pod.claim_labels(!is_admitted_pod));
        let mounts: Box<[ClaimMount]> = labels
            .map(|(claim, label)| ClaimMount {
                claim: claim.into(),
                label,
            })
            .collect();
        let has_device = object.pods.iter().any(has_device);
        if mounts.is_empty() && !has_device {
            return Ok(None);
        }
        let state: PodState = if PODS.serves(&object.gvk) {
            object.read_as()?
        } else {
            PodState::default()
        };
        if state.has_finished() {
            return Ok(None);
        }
        let claims = object
            .pods
            .iter()
            .flat_map(|pod| pod.spec.resource_claims.iter())
            .filter_map(|entry| entry.claim_name())
            .chain(state.generated_claim_names());
        Ok(Some(Self {
            uid: object.meta.uid.as_str().into(),
            workload: workload_name(object).into(),
            mounts,
            claims: claims.map(Box::from).collect(),
            is_scheduled: state.is_scheduled(),
            is_gated: object.pods.iter().any(Pod::is_gated),
            is_serving: state.is_ready() && object.meta.deletion_timestamp.is_none(),
            revision: has_device.then(|| ArcIntern::from_ref(revision(object))),
            held: held_resources(object, &state),
        }))
    }

    fn index_entries(&self, namespace: &str, name: &str) -> Vec<IndexEntry> {
        let mut entries = Vec::new();
        let mut add = |index: &'static str, key: &str, value: &str| {
            entries.push(IndexEntry::new(index, namespace, key, value));
        };
        for mount in &self.mounts {
            let user = [&mount.label.key(), &*self.workload, name].join(SEPARATOR);
            add(BY_VOLUME_CLAIM, &mount.claim, &user);
        }
        if !self.is_scheduled && !self.is_gated {
            for claim in &self.claims {
                add(WAITING_BY_CLAIM, claim, name);
            }
        }
        if self.revision.is_some() {
            add(BY_WORKLOAD, &self.workload, name);
        }
        for held in &self.held {
            let pod = name.strip_prefix("Pod/").unwrap_or(name);
            let user = [&held.count.to_string(), namespace, pod].join(SEPARATOR);
            entries.push(IndexEntry::new(
                BY_NODE_AND_RESOURCE,
                &held.node,
                &held.name,
                &user,
            ));
        }
        entries
    }
}

impl PodFact {
    pub fn holds_extended_resources(&self) -> bool {
        !self.held.is_empty()
    }
}

fn revision<'a>(object: &'a Object) -> &'a str {
    let mut labels = REVISION_LABELS.iter();
    let hash = labels.find_map(|label| object.meta.labels.get(label));
    hash.unwrap_or_default()
}

fn held_resources(object: &Object, state: &PodState) -> Box<[ArcIntern<HeldResource>]> {
    let Some(node) = state.node_name() else {
        return Box::default();
    };
    let counts = object.pods.iter().filter_map(ResourceCounts::of).flatten();
    let held = counts.map(|(name, counts)| HeldResource {
        node: node.to_owned(),
        name: name.to_owned(),
        count: counts.total(),
        is_by_class: state.has_by_class(name),
    });
    held.map(ArcIntern::new).collect()
}

fn has_device(pod: &Pod) -> bool {
    !pod.spec.resource_claims.is_empty() || pod.extended_resources().next().is_some()
}

pub fn kind_and_name(object: &Object) -> String {
    format!("{}/{}", object.gvk.kind, object.meta.name())
}

/// The workload whose pods these are, as `Kind/name`. A Deployment or a CronJob is recognised by the
/// name of the ReplicaSet or Job that it made, so that those two kinds need not be watched.
pub fn workload_name(object: &Object) -> String {
    let owner = match object.meta.controller() {
        Some(owner) if object.gvk.kind == "Pod" => owner,
        Some(owner) if ["Deployment", "Rollout", "CronJob"].contains(&&*owner.kind) => owner,
        _ => object.reference(),
    };
    if let Some((base_name, suffix)) = owner.name.rsplit_once('-') {
        let is_suffix_in = |label: &str| object.meta.labels.get(label) == Some(suffix);
        if owner.kind == "ReplicaSet" && is_suffix_in("pod-template-hash") {
            return format!("Deployment/{base_name}");
        }
        if owner.kind == "ReplicaSet" && is_suffix_in("rollouts-pod-template-hash") {
            return format!("Rollout/{base_name}");
        }
        // A Job itself says who owns it. Only for its pods is the name all there is to go by.
        if owner.kind == "Job" && object.gvk.kind == "Pod" && is_scheduled_time(suffix, object) {
            return format!("CronJob/{base_name}");
        }
    }
    format!("{}/{}", owner.kind, owner.name)
}

/// A CronJob names each Job after its scheduled time, in minutes since 1970. This tells such a number
/// from a date or a counter: it is close to the pod's creation or, if that is unknown, to our time.
fn is_scheduled_time(suffix: &str, pod: &Object) -> bool {
    const MINUTES_IN_30_DAYS: i64 = 30 * 24 * 60;
    const FROM_2020_TO_2040: Range<i64> = 26_297_280..36_816_480;

    let Ok(minute) = suffix.parse::<i64>() else {
        return false;
    };
    if !FROM_2020_TO_2040.contains(&minute) {
        return false;
    }
    let created = pod.field(&FieldPath::of("metadata.creationTimestamp"));
    match created.and_then(|text| text.as_str()?.parse::<Timestamp>().ok()) {
        Some(created) => (created.as_second() / 60 - minute).abs() < MINUTES_IN_30_DAYS,
        None => true,
    }
}

impl<'a> KnownFacts<'a> {
    /// A Pod that has not finished, and has a device or a PersistentVolumeClaim.
    pub fn pod(self, namespace: &str, name: &str) -> Option<&'a PodFact> {
        self.get(namespace, &format!("Pod/{name}"))
    }

    /// The Pods on a node that ask for an extended resource.
    pub fn plugin_uses(self, node: &str, resource: &str) -> Vec<PluginUse<'a>> {
        let read = |entry: &'a str| {
            let (count, pod) = entry.split_once(SEPARATOR)?;
            let (namespace, name) = pod.split_once(SEPARATOR)?;
            Some(PluginUse {
                count: count.parse().ok()?,
                holder: Holder { namespace, name },
            })
        };
        let index = self.index::<PodFact>(BY_NODE_AND_RESOURCE);
        index.values(node, resource).filter_map(read).collect()
    }

    /// By extended resource, the Pods on a node that have got it from a device plugin. The node need not
    /// offer the resource any more.
    pub fn plugin_holders(self, node: &str) -> BTreeMap<&'a str, Vec<PluginUse<'a>>> {
        let entries = self
            .index::<PodFact>(BY_NODE_AND_RESOURCE)
            .entries_under(node);
        let resources: BTreeSet<&str> = entries.map(|(resource, _)| resource).collect();
        let mut holders = BTreeMap::new();
        for resource in resources {
            let mut uses = self.plugin_uses(node, resource);
            uses.retain(|PluginUse { holder, .. }| {
                let pod = self.pod(holder.namespace, holder.name);
                let mut held = pod.into_iter().flat_map(|pod| &pod.held);
                held.any(|held| held.name == resource && !held.is_by_class)
            });
            if !uses.is_empty() {
                holders.insert(resource, uses);
            }
        }
        holders
    }

    /// The name of a Pod that refers to a ResourceClaim, and has neither a node nor a scheduling gate.
    pub fn pod_waiting_for(self, namespace: &str, claim: &str) -> Option<&'a str> {
        self.index::<PodFact>(WAITING_BY_CLAIM)
            .values(namespace, claim)
            .find_map(|name| name.strip_prefix("Pod/"))
    }

    /// A workload's Pods that have a device, each after its name.
    pub fn pods_of(self, workload: &Object) -> Vec<(&'a str, &'a PodFact)> {
        let namespace = &workload.meta.namespace;
        let with_fact = |kind_and_name: &'a str| {
            let name = kind_and_name.strip_prefix("Pod/")?;
            Some((name, self.get(namespace, kind_and_name)?))
        };
        let index = self.index::<PodFact>(BY_WORKLOAD);
        let names = index.values(namespace, &kind_and_name(workload));
        names.filter_map(with_fact).collect()
    }
}
