//! Finds the pods that have a disk mounted with another SELinux label than a given pod wants.

use super::index::SEPARATOR;
use super::kinds::pod::{BY_VOLUME_CLAIM, PodFact, kind_and_name, workload_name};
use super::kinds::volume::VolumeClaimName;
use super::known::KnownFacts;
use crate::object::{ClaimLabel, MountLabel, Object, PODS};

/// Another pod or workload that mounts the same disk with a conflicting label.
pub struct Conflict<'a> {
    pub namespace: &'a str,
    /// It is written as `Kind/name`.
    pub name: &'a str,
    pub label: MountLabel<'a>,
    /// Whether both belong to one workload, as its old and new pods do during a rollout.
    pub is_same_workload: bool,
    /// Whether the users or levels that the two pod specs name are enough to show the conflict.
    pub is_explicit: bool,
}

/// Of several conflicts, the one with the highest rank is reported, because it can deny the most. The
/// fields are compared in their order.
#[derive(PartialEq, PartialOrd)]
struct Rank {
    is_another_workload: bool,
    is_explicit: bool,
    has_own_label: bool,
}

impl Rank {
    const HIGHEST: Self = Self {
        is_another_workload: true,
        is_explicit: true,
        has_own_label: true,
    };
}

impl Conflict<'_> {
    fn rank(&self) -> Rank {
        Rank {
            is_another_workload: !self.is_same_workload,
            is_explicit: self.is_explicit,
            has_own_label: !self.label.is_of_namespace(),
        }
    }
}

/// A pod or a workload that mounts a claim.
struct User<'a> {
    name: &'a str,
    workload: &'a str,
    label: &'a ClaimLabel,
}

impl<'a> KnownFacts<'a> {
    /// Finds a conflict on the disk that `object` mounts through `claim`, with `label`.
    pub fn volume_conflict(
        self,
        object: &'a Object,
        claim: &'a str,
        label: &ClaimLabel,
    ) -> Option<Conflict<'a>> {
        let namespace = &object.meta.namespace;
        let own_claim = VolumeClaimName {
            namespace,
            name: claim,
        };
        let own_label = label.under(self.selinux_defaults(namespace));
        let own_name = kind_and_name(object);
        let own_workload = workload_name(object);

        let mut best: Option<Conflict> = None;
        for claim in self.claims_on_same_disk(own_claim) {
            let defaults = self.selinux_defaults(claim.namespace);
            // Thousands of pods can share a volume, so the search jumps over those that are alike.
            let mut start = String::new();
            while let Some(user) = self.next_user(claim, &start) {
                let key = user.label.key();
                let other = Conflict {
                    namespace: claim.namespace,
                    name: user.name,
                    label: user.label.under(defaults),
                    is_same_workload: claim.namespace == namespace && user.workload == own_workload,
                    is_explicit: user.label.explicit() != label.explicit(),
                };
                if !own_label.conflicts_with(other.label) {
                    start = past_all_with(&[&key]);
                    continue;
                }
                if other.is_same_workload && user.name == own_name {
                    start = past_all_with(&[&key, user.workload, user.name]);
                    continue;
                }
                start = if other.is_same_workload {
                    past_all_with(&[&key, user.workload])
                } else {
                    past_all_with(&[&key])
                };
                if other.rank() == Rank::HIGHEST {
                    return Some(other);
                }
                let is_better = best.as_ref().is_none_or(|best| other.rank() > best.rank());
                if is_better && !only_seems_to_conflict(object, own_label, &other) {
                    best = Some(other);
                }
            }
        }
        best
    }

    /// The first user of a claim whose entry in the index sorts at or after `start`.
    fn next_user(self, claim: VolumeClaimName<'a>, start: &str) -> Option<User<'a>> {
        let facts = self.without_overrides();
        let index = facts.index::<PodFact>(BY_VOLUME_CLAIM);
        let entry = index
            .values_from(claim.namespace, claim.name, start)
            .next()?;
        let (key, rest) = entry.split_once(SEPARATOR)?;
        let (workload, name) = rest.split_once(SEPARATOR)?;
        let mut mounts = facts.get::<PodFact>(claim.namespace, name)?.mounts.iter();
        let mount = mounts.find(|mount| *mount.claim == *claim.name && mount.label.key() == key)?;
        Some(User {
            name,
            workload,
            label: &mount.label,
        })
    }
}

/// Whether two mounts of one workload have different labels, and still keep no pod from starting.
fn only_seems_to_conflict(object: &Object, own_label: MountLabel, other: &Conflict) -> bool {
    if !other.is_same_workload {
        return false;
    }
    let are_both_pods = PODS.serves(&object.gvk) && other.name.starts_with("Pod/");
    let is_template_and_own_pod = !are_both_pods && !other.is_explicit;
    match (own_label, other.label) {
        // A template is no pod. And each pod of a DaemonSet has a node of its own.
        (MountLabel::Random, MountLabel::Random) => {
            is_template_and_own_pod || workload_name(object).starts_with("DaemonSet/")
        }
        // The pod has not got the level that its namespace was expected to give.
        (MountLabel::OfNamespace(_), MountLabel::None)
        | (MountLabel::None, MountLabel::OfNamespace(_)) => is_template_and_own_pod,
        _ => false,
    }
}

/// A value that sorts just after all those of [`BY_VOLUME_CLAIM`] that start with these parts.
fn past_all_with(parts: &[&str]) -> String {
    // This is the character that follows the separator.
    parts.join(SEPARATOR) + "\u{1}"
}
