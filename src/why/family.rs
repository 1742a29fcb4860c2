//! Follows owner references from a workload down to its pods, through whatever lies between.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};

use super::member::{GroupKind, Key, Member, Members, PodStage};
use super::reader::{Reader, Stored, is_custom_group};
use crate::object::{Object, PODS, Resource, Unreadable, WORKLOADS, dra, is_another_uid};

/// The object in question, with the objects of its namespace that may belong to it.
pub struct Family {
    root: Key,
    members: Members,
    /// The kinds of owners that could not be listed.
    unseen: BTreeSet<GroupKind>,
}

/// An object that may make pods, with all that it owns at any depth.
pub struct OwnerOfPods<'a> {
    pub stored: &'a Stored,
    pub descendants: Vec<&'a Member>,
}

impl Family {
    pub fn new(root: &Object, mut members: Members) -> Result<Self, Unreadable> {
        members.add(root)?;
        Ok(Self {
            root: Key::new(&root.gvk, root.meta.name()),
            members,
            unseen: BTreeSet::new(),
        })
    }

    /// Lists no more kinds than can lie between the root and its pods.
    pub async fn read(root: &Object<'_>, reader: &mut Reader<'_>) -> Result<Self> {
        let mut family = Self::new(root, Members::default())?;
        if PODS.serves(&root.gvk) {
            return Ok(family);
        }
        if !family.list(&PODS, reader).await? {
            bail!("cannot see the pods: {}", reader.notices().join("; "));
        }
        let is_custom = !root.gvk.is_among(&WORKLOADS) && !dra::CLAIMS.serves(&root.gvk);
        for resource in WORKLOADS.iter().filter(|resource| **resource != PODS) {
            let is_made_by_root = matches!(
                (root.gvk.kind.as_str(), resource.kind),
                ("Deployment", "ReplicaSet") | ("CronJob", "Job")
            );
            if is_custom || is_made_by_root {
                family.list(resource, reader).await?;
            }
        }
        if is_custom {
            family.list_custom_owners(reader).await?;
        }
        Ok(family)
    }

    /// Returns whether the resource could be listed.
    async fn list(&mut self, resource: &Resource, reader: &mut Reader<'_>) -> Result<bool> {
        let listed = reader.list(resource, reader.here(), Members::add).await?;
        let Some(Members(listed)) = listed else {
            let (group, kind) = (resource.group.to_owned(), resource.kind.to_owned());
            self.unseen.insert(GroupKind { group, kind });
            return Ok(false);
        };
        self.members.0.extend(listed);
        Ok(true)
    }

    /// Lists each custom kind that a member names as its owner, and then the owners of those.
    async fn list_custom_owners(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        let mut tried = BTreeSet::new();
        while let Some(kind) = self.next_custom_owner(&tried) {
            match reader.resource_of(&kind.group, &kind.kind).await {
                Some(resource) => drop(self.list(&resource, reader).await?),
                None => drop(self.unseen.insert(kind.clone())),
            }
            tried.insert(kind);
        }
        Ok(())
    }

    fn next_custom_owner(&self, tried: &BTreeSet<GroupKind>) -> Option<GroupKind> {
        let others = self.members.0.values().filter(|each| each.key != self.root);
        let owner = others.flat_map(|member| &member.owners).find(|owner| {
            let kind = &owner.key.kind;
            is_custom_group(&kind.group) && owner.key != self.root && !tried.contains(kind)
        })?;
        Some(owner.key.kind.clone())
    }

    /// The root, and what it owns at any depth. For a claim, that is the pods which refer to it.
    pub fn members(&self) -> Vec<&Member> {
        let is_a_claim = self.root.kind.kind == dra::CLAIMS.kind;
        let belongs = |member: &&Member| {
            let uses_root = is_a_claim && member.claims.contains(&self.root.name);
            uses_root || self.line_of(member).contains(&self.root)
        };
        self.members.0.values().filter(belongs).collect()
    }

    /// Those of the [`Self::members`] that are neither pods nor a claim.
    pub fn owners(&self) -> Vec<OwnerOfPods<'_>> {
        let members = self.members();
        let mut by_owner: BTreeMap<&Key, Vec<&Member>> = BTreeMap::new();
        for member in &members {
            for key in self.line_of(member) {
                if *key != member.key {
                    by_owner.entry(key).or_default().push(member);
                }
            }
        }
        let mut owners = Vec::new();
        for member in members {
            if let (None, Some(stored)) = (member.stage, &member.stored)
                && !dra::CLAIMS.serves(&stored.gvk)
            {
                let descendants = by_owner.remove(&member.key).unwrap_or_default();
                owners.push(OwnerOfPods {
                    stored,
                    descendants,
                });
            }
        }
        owners
    }

    /// The kind of an owner that could not be seen, if a pod waits that may belong to the root
    /// through it.
    pub fn hiding_kind(&self) -> Option<&str> {
        let members = self.members.0.values();
        let waiting = members.filter(|member| member.stage == Some(PodStage::Waiting));
        let lines = waiting.map(|pod| self.line_of(pod));
        let mut owners = lines.filter(|line| !line.contains(&self.root)).flatten();
        let hiding =
            owners.find(|key| key.kind != self.root.kind && self.unseen.contains(&key.kind))?;
        Some(&hiding.kind.kind)
    }

    /// A member and its owners at any depth. Owner references can form a circle.
    fn line_of<'a>(&'a self, member: &'a Member) -> BTreeSet<&'a Key> {
        let mut line = BTreeSet::from([&member.key]);
        let mut pending = vec![member];
        while let Some(member) = pending.pop() {
            for owner in &member.owners {
                let key = match &member.deployment {
                    Some(deployment) if !self.members.0.contains_key(&owner.key) => deployment,
                    _ => &owner.key,
                };
                let found = self.members.0.get(key);
                // The owner may have been deleted, and another made under its name.
                let is_namesake = *key == owner.key
                    && found.is_some_and(|found| is_another_uid(&found.uid, &owner.uid));
                if !is_namesake && line.insert(key) {
                    pending.extend(found);
                }
            }
        }
        line
    }
}
