//! What is kept of each pod and possible owner in a namespace, to find those of one workload.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::reader::Stored;
use crate::object::{Gvk, Lineage, Object, PODS, PodProgress, PodState, Unreadable};

/// A kind, in whichever version.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct GroupKind {
    pub group: String,
    pub kind: String,
}

/// Names an object within the namespace.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub kind: GroupKind,
    pub name: String,
}

impl Key {
    pub fn new(gvk: &Gvk, name: &str) -> Self {
        let (group, kind) = (gvk.group.clone(), gvk.kind.clone());
        Self {
            kind: GroupKind { group, kind },
            name: name.to_owned(),
        }
    }
}

pub struct Owner {
    pub key: Key,
    pub uid: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum PodStage {
    Waiting,
    Running,
    /// It has finished, or is being deleted.
    Over,
}

/// A pod, or an object that may own pods.
pub struct Member {
    pub key: Key,
    pub uid: String,
    pub owners: Vec<Owner>,
    pub created: Option<Timestamp>,
    /// It is `None` for all but pods.
    pub stage: Option<PodStage>,
    /// A namespace can have thousands of pods, so this is kept only for those that wait.
    pub stored: Option<Stored>,
    /// The ResourceClaims that a pod refers to.
    pub claims: Vec<String>,
    /// The Deployment that a pod belongs to, if one goes by the name of its ReplicaSet.
    pub deployment: Option<Key>,
}

impl Member {
    /// Whether it names the object itself as an owner.
    pub fn is_owned_by(&self, object: &Object) -> bool {
        let key = Key::new(&object.gvk, object.meta.name());
        self.owners.iter().any(|owner| owner.key == key)
    }
}

/// Objects of one namespace.
#[derive(Default)]
pub struct Members(pub BTreeMap<Key, Member>);

impl Members {
    pub fn add(&mut self, object: &Object) -> Result<(), Unreadable> {
        let lineage = Lineage::read(object)?;
        let owners = lineage.owner_references.iter().map(|owner| Owner {
            key: Key::new(&Gvk::new(&owner.api_version, &owner.kind), &owner.name),
            uid: owner.uid.clone(),
        });
        let mut member = Member {
            key: Key::new(&object.gvk, object.meta.name()),
            uid: object.meta.uid.clone(),
            owners: owners.collect(),
            created: lineage.creation_timestamp,
            stage: None,
            stored: None,
            claims: Vec::new(),
            deployment: None,
        };
        if PODS.serves(&object.gvk) {
            member.stage = Some(stage_of(object)?);
            member.claims = claims_of(object)?;
            member.deployment = deployment_of(object);
        }
        if matches!(member.stage, None | Some(PodStage::Waiting)) {
            member.stored = Some(Stored::of(object));
        }
        self.0.insert(member.key.clone(), member);
        Ok(())
    }
}

fn stage_of(pod: &Object) -> Result<PodStage, Unreadable> {
    if pod.is_idle() || pod.meta.deletion_timestamp.is_some() {
        return Ok(PodStage::Over);
    }
    let progress: PodProgress = pod.read_as()?;
    if progress.phase() == Some("Running") && progress.stuck_container().is_none() {
        return Ok(PodStage::Running);
    }
    Ok(PodStage::Waiting)
}

fn claims_of(pod: &Object) -> Result<Vec<String>, Unreadable> {
    let state: PodState = pod.read_as()?;
    let entries = pod.pods.iter().flat_map(|pod| &*pod.spec.resource_claims);
    let named = entries.filter_map(|entry| entry.claim_name());
    let all = named.chain(state.generated_claim_names());
    Ok(all.map(str::to_owned).collect())
}

fn deployment_of(pod: &Object) -> Option<Key> {
    let owner = pod.meta.controller()?;
    let (name, hash) = owner.name.rsplit_once('-')?;
    let has_hash = pod.meta.labels.get("pod-template-hash") == Some(hash);
    let deployment = Key::new(&Gvk::new("apps/v1", "Deployment"), name);
    (owner.kind == "ReplicaSet" && has_hash).then_some(deployment)
}
