//! Decides for each namespace whether it is ready to be pinned to claims. It is not while anything
//! stands in the way, or while the audit cannot be sure that nothing does.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::is_exempt;
use crate::facts::KnownFacts;
use crate::facts::kinds::limit_range::LIMIT_RANGES;
use crate::object::ObjectRef;
use crate::policy::{DeviceKind, Mode, Policy};
use crate::report::progress::{Blocker, BlockerReason, Readiness, WorkItem};
use crate::report::summary::AffectedObject;
use crate::request::User;
use crate::rules::support::Devices;

/// All that readiness is decided from.
pub struct Grounds<'a> {
    pub policy: &'a Policy,
    pub facts: KnownFacts<'a>,
    /// The most that the installed webhook may do.
    pub max_mode: Mode,
    pub namespaces: &'a BTreeSet<String>,
    pub worklist: &'a [WorkItem],
    pub would_deny: &'a [AffectedObject],
    /// What the audit has not seen, each as a sentence.
    pub gaps: &'a [String],
}

impl Grounds<'_> {
    /// `blockers` are those of workloads. The result is sorted by namespace.
    pub fn readiness(&self, blockers: Vec<Blocker>) -> Vec<Readiness> {
        let entry_of = |name: &String| (name.clone(), self.of_namespace_itself(name));
        let mut by_name: BTreeMap<String, Readiness> =
            self.namespaces.iter().map(entry_of).collect();
        for item in self.worklist {
            if let Some(readiness) = by_name.get_mut(&item.object.namespace) {
                readiness.workloads += 1;
                readiness.moved += usize::from(item.moved);
            }
        }
        for denied in self.would_deny {
            if let Some(readiness) = by_name.get_mut(&denied.object.namespace) {
                readiness.would_deny += 1;
            }
        }
        for blocker in blockers {
            let namespace = blocker.object.as_ref().map(|object| &object.namespace);
            if let Some(readiness) = namespace.and_then(|name| by_name.get_mut(name)) {
                readiness.blockers.push(blocker);
            }
        }
        for readiness in by_name.values_mut() {
            readiness.blockers.sort_by_key(|blocker| blocker.reason);
            readiness.ready_to_pin = readiness.blockers.is_empty();
        }
        by_name.into_values().collect()
    }

    /// The readiness of a namespace before its workloads are counted.
    fn of_namespace_itself(&self, name: &str) -> Readiness {
        let general = |reason: BlockerReason, message: &str| Blocker {
            reason,
            object: None,
            message: message.to_owned(),
        };
        let mut blockers = self.default_accelerators(name);
        let mut mode = self.policy.mode_under(self.facts.namespace_label(name));
        if is_exempt(self.policy, name, &User::default()) {
            let message = "the policy exempts this namespace, so a pin would have no effect";
            blockers.push(general(BlockerReason::Exempt, message));
            mode = Mode::Disabled;
        }
        blockers.extend(
            self.gaps
                .iter()
                .map(|gap| general(BlockerReason::NotSeen, gap)),
        );
        Readiness {
            namespace: name.to_owned(),
            mode: mode.min(self.max_mode),
            pinned: self.facts.namespace_setting(name, self.policy),
            ready_to_pin: false,
            workloads: 0,
            moved: 0,
            would_deny: 0,
            blockers,
        }
    }

    /// A LimitRange that gives every container an accelerator would have the pin deny every new pod.
    fn default_accelerators(&self, namespace: &str) -> Vec<Blocker> {
        let devices = Devices::of_stored_objects(self.policy, self.facts, namespace);
        let mut blockers = Vec::new();
        for default in self.facts.default_limits(namespace) {
            let resource = &default.resource;
            if devices
                .kinds_of_resource(resource)
                .has(DeviceKind::Accelerator)
            {
                blockers.push(Blocker {
                    reason: BlockerReason::Denied,
                    object: Some(ObjectRef {
                        api_version: "v1".to_owned(),
                        kind: LIMIT_RANGES.kind.to_owned(),
                        namespace: namespace.to_owned(),
                        name: default.range.clone(),
                    }),
                    message: format!("gives {resource} to new pods, which the pin would deny"),
                });
            }
        }
        blockers
    }
}
