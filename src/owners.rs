//! Follows owner references, so that a finding is reported once, on the top owner, and not again
//! for each ReplicaSet and pod. The outcomes stay as the engine decided them.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use crate::finding::Outcome;
use crate::object::{Object, ObjectRef};
use crate::report::ReportedFinding;

/// Owner references can form a circle, so no more than this many are followed.
const MAX_OWNERS: usize = 16;

/// Knows which object controls which. The default is for objects from files.
#[derive(Default)]
pub struct Owners {
    /// The controller of each object that was added, by [`without_version`] of the object.
    controllers: HashMap<ObjectRef, Option<ObjectRef>>,
    /// Whether a reference to an object that was never added counts. In a cluster it does, since
    /// that owner is of a kind that was not listed. In a file, nothing shows that the owner exists.
    trusts_references: bool,
}

/// Findings with the same top owner and rule repeat each other.
#[derive(PartialEq, Eq, Hash)]
struct OwnerAndRule {
    top_owner: ObjectRef,
    rule: &'static str,
}

/// Orders the objects whose findings repeat each other. The fields are compared from first to last,
/// and the findings of the least object are kept.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    owners_above: usize,
    strongest_first: Reverse<Outcome>,
    object: ObjectRef,
}

impl Owners {
    /// For objects that are listed from a cluster.
    pub fn of_a_cluster() -> Self {
        Self {
            trusts_references: true,
            ..Self::default()
        }
    }

    /// Records that the object exists, and which object controls it.
    pub fn add(&mut self, object: &Object) {
        let key = without_version(&object.reference());
        self.controllers.insert(key, object.meta.controller());
    }

    /// Records an owner of an object that is not itself added.
    pub fn link(&mut self, object: &ObjectRef, owner: ObjectRef) {
        self.controllers
            .insert(without_version(object), Some(owner));
    }

    /// Whether the object has a controller that is known to exist.
    pub fn knows_controller_of(&self, object: &Object) -> bool {
        let controller = object.meta.controller();
        controller.is_some_and(|controller| self.exists(&controller))
    }

    /// The top owner of an object, or else the object itself.
    pub fn top_owner<'a>(&'a self, object: &'a ObjectRef) -> &'a ObjectRef {
        self.upwards_from(Some(object)).last().unwrap_or(object)
    }

    /// The top owner of an object, or else the object itself, as a key that does not depend on API
    /// versions.
    pub fn top_owner_key(&self, object: &ObjectRef) -> ObjectRef {
        without_version(self.top_owner(object))
    }

    /// Moves each finding to the top owner of its object, and drops those that repeat others.
    ///
    /// For each top owner and rule, only one object's findings are kept: those of the object
    /// nearest the top or, among equally near ones, of the object with the strongest outcome.
    pub fn fold(&self, findings: Vec<ReportedFinding>) -> Vec<ReportedFinding> {
        if findings.iter().all(|finding| finding.controller.is_none()) {
            return findings;
        }
        let best = self.best_ranks(&findings);
        // Collecting from `into_iter` reuses the vector, which is large in an audit.
        findings
            .into_iter()
            .filter_map(|finding| self.move_to_top_owner(finding, &best))
            .collect()
    }

    fn best_ranks(&self, findings: &[ReportedFinding]) -> HashMap<OwnerAndRule, Rank> {
        let mut best = HashMap::new();
        for finding in findings {
            let rank = Rank {
                owners_above: self.owners_of(finding).count(),
                strongest_first: Reverse(finding.outcome),
                object: finding.object.clone(),
            };
            match best.entry(self.owner_and_rule(finding)) {
                Entry::Vacant(entry) => {
                    entry.insert(rank);
                }
                Entry::Occupied(mut entry) => {
                    if rank < *entry.get() {
                        entry.insert(rank);
                    }
                }
            }
        }
        best
    }

    /// Returns `None` for a finding that repeats that of a better ranked object.
    fn move_to_top_owner(
        &self,
        mut finding: ReportedFinding,
        best: &HashMap<OwnerAndRule, Rank>,
    ) -> Option<ReportedFinding> {
        let Some(top_owner) = self.owners_of(&finding).last().cloned() else {
            return Some(finding);
        };
        if best.get(&self.owner_and_rule(&finding))?.object != finding.object {
            return None;
        }
        finding.via = Some(finding.object);
        finding.object = top_owner;
        Some(finding)
    }

    fn owner_and_rule(&self, finding: &ReportedFinding) -> OwnerAndRule {
        let top_owner = self.owners_of(finding).last().unwrap_or(&finding.object);
        OwnerAndRule {
            top_owner: without_version(top_owner),
            rule: finding.rule,
        }
    }

    /// The owners of a finding's object, from its controller to its top owner.
    fn owners_of<'a>(
        &'a self,
        finding: &'a ReportedFinding,
    ) -> impl Iterator<Item = &'a ObjectRef> {
        self.upwards_from(finding.controller.as_ref())
    }

    /// `first`, its controller, that one's controller, and so on.
    fn upwards_from<'a>(
        &'a self,
        first: Option<&'a ObjectRef>,
    ) -> impl Iterator<Item = &'a ObjectRef> {
        std::iter::successors(first, |object| self.controller_of(object))
            .take_while(|object| self.exists(object))
            .take(MAX_OWNERS)
    }

    fn controller_of(&self, object: &ObjectRef) -> Option<&ObjectRef> {
        self.controllers.get(&without_version(object))?.as_ref()
    }

    fn exists(&self, object: &ObjectRef) -> bool {
        self.trusts_references || self.controllers.contains_key(&without_version(object))
    }
}

/// The reference with only the group left of its `api_version`. An owner reference may name another
/// version of the group than the one that was listed.
fn without_version(object: &ObjectRef) -> ObjectRef {
    ObjectRef {
        api_version: object.group().to_owned(),
        ..object.clone()
    }
}
