//! What an audit lists, and in which order.

use crate::facts::{FACT_KINDS, Source};
use crate::object::{CUSTOM_KINDS, Listing, Resource, WORKLOADS};
use crate::policy::{Mode, Policy};
use crate::rules::RULES;
use crate::rules::support::Rule;

/// One resource to list.
pub struct Step {
    pub resource: Resource,
    /// Whether the audit is still complete when the cluster does not serve the resource.
    pub is_optional: bool,
    /// Whether it is still complete when it is forbidden to list the resource.
    pub may_be_forbidden: bool,
}

impl Step {
    fn required(resource: Resource) -> Self {
        Self {
            resource,
            is_optional: false,
            may_be_forbidden: false,
        }
    }

    fn optional(resource: Resource) -> Self {
        Self {
            is_optional: true,
            ..Self::required(resource)
        }
    }

    fn if_allowed(resource: Resource) -> Self {
        Self {
            may_be_forbidden: true,
            ..Self::optional(resource)
        }
    }

    fn lists_the_same_as(&self, other: &Self) -> bool {
        self.resource.group == other.resource.group
            && self.resource.plural == other.resource.plural
            && self.resource.only == other.resource.only
    }
}

/// The resources to list, each once. `audited_namespace` is empty for the whole cluster.
///
/// An object is judged as soon as it arrives, so the facts come before what is only judged.
pub fn steps(policy: &Policy, audited_namespace: &str, custom_resources: &[Resource]) -> Vec<Step> {
    let mut judged = judged_steps(policy, custom_resources);
    judged.retain(|step| is_in_scope(&step.resource, audited_namespace));
    let mut wanted = fact_steps(policy);
    wanted.extend(judged);

    let mut steps: Vec<Step> = Vec::new();
    for step in wanted {
        match steps
            .iter_mut()
            .find(|earlier| earlier.lists_the_same_as(&step))
        {
            Some(earlier) => {
                earlier.is_optional &= step.is_optional;
                earlier.may_be_forbidden &= step.may_be_forbidden;
            }
            None => steps.push(step),
        }
    }
    steps
}

fn audited_rules(policy: &Policy) -> impl Iterator<Item = &'static Rule> {
    RULES
        .iter()
        .filter(|rule| rule.runs_in.audit && rule.mode(policy) > Mode::Disabled)
}

fn fact_steps(policy: &Policy) -> Vec<Step> {
    let mut steps = Vec::new();
    for kind in FACT_KINDS {
        match kind.source() {
            Source::Watched => steps.push(Step::required(kind.resource())),
            Source::WatchedIfInstalled => steps.push(Step::optional(kind.resource())),
            Source::WatchedIfAllowed | Source::Audited => {
                if audited_rules(policy).any(|rule| rule.extra_facts.contains(kind)) {
                    steps.push(Step::optional(kind.resource()));
                } else if kind.is_watched() || is_listed_custom_kind(kind.resource()) {
                    steps.push(Step::if_allowed(kind.resource()));
                }
            }
            Source::FilesOnly => {}
        }
    }
    steps
}

pub fn is_listed_custom_kind(resource: Resource) -> bool {
    let mut kinds = CUSTOM_KINDS.iter();
    kinds.any(|kind| kind.resource == resource && kind.listing != Listing::Never)
}

/// A custom resource that the user names has to exist. Those that devicegate knows of need not.
fn judged_steps(policy: &Policy, custom_resources: &[Resource]) -> Vec<Step> {
    let mut steps = Vec::from(WORKLOADS.map(Step::required));
    steps.extend(custom_resources.iter().copied().map(Step::required));
    for kind in CUSTOM_KINDS {
        match kind.listing {
            Listing::Never => {}
            Listing::IfAllowed => steps.push(Step::if_allowed(kind.resource)),
            Listing::Always => steps.push(Step::optional(kind.resource)),
        }
    }
    for rule in audited_rules(policy) {
        steps.extend(rule.extra_resources.iter().copied().map(Step::optional));
    }
    steps
}

/// Whether the resource can have objects in the audited namespace.
fn is_in_scope(resource: &Resource, audited_namespace: &str) -> bool {
    if audited_namespace.is_empty() {
        return true;
    }
    if !resource.namespaced {
        return false;
    }
    match resource.only {
        Some(only) => only.namespace == audited_namespace,
        None => true,
    }
}
