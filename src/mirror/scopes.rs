//! Divides requests into scopes. The requests of one scope are routed alike, and no request is sent from
//! two scopes of one phase.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelectorRequirement;
use strum::Display;

use super::selector::{Namespaces, Operator, namespace_not_exempt, requirement};
use crate::policy::{ChangePolicy, DevicePath, LabelValue, Mode, Policy};

/// Which requests a scope holds. The name starts the names of its entries.
#[derive(Clone, Copy, Display, PartialEq)]
#[strum(serialize_all = "kebab-case")]
pub enum ScopeName {
    /// Requests in namespaces in enforce mode whose label pins a device path.
    Pinned,
    /// Requests in namespaces in enforce mode, apart from those that a `Pinned` scope holds.
    Enforced,
    /// Requests in namespaces in warn or audit mode.
    Observed,
    /// Requests for cluster-scoped objects.
    Cluster,
    /// Requests for workloads with a volume, in namespaces that require an SELinux change policy.
    Selinux,
    /// Those of them in warn or audit mode, if others can be in enforce mode.
    SelinuxObserved,
    /// Requests for the custom resources that the user has listed.
    Custom,
    /// Those of them in warn or audit mode, if others can be in enforce mode.
    CustomObserved,
}

/// Requests that are routed alike.
pub struct Scope {
    pub name: ScopeName,
    /// The requirements of the scope's namespace selector.
    pub requirements: Vec<LabelSelectorRequirement>,
    /// Whether an enforced rule can deny or patch here. If not, the whole scope fails open, and its
    /// entry tells the server so by its path.
    pub enforcing: bool,
    /// Whether a device path is pinned here, by a label or by the policy.
    pub pinned: bool,
}

/// The scopes of the validating configuration. A scope that can hold no request is left out.
pub fn validating_scopes(policy: &Policy, has_custom_resources: bool) -> Vec<Scope> {
    let mut scopes = Vec::new();
    if let Some(mut pinned) = enforcing_scope(ScopeName::Pinned, policy) {
        pinned.requirements.push(label::<DevicePath>(Operator::In));
        pinned.pinned = true;
        scopes.push(pinned);
    }
    if let Some(mut enforced) = enforcing_scope(ScopeName::Enforced, policy) {
        enforced
            .requirements
            .push(label::<DevicePath>(Operator::NotIn));
        scopes.push(enforced);
    }
    scopes.extend(observing_scope(ScopeName::Observed, policy));
    scopes.extend(cluster_scope(policy));

    for mut scope in split_by_mode(ScopeName::Selinux, ScopeName::SelinuxObserved, policy) {
        if policy.label_default::<ChangePolicy>().is_none() {
            scope.requirements.push(label::<ChangePolicy>(Operator::In));
        }
        scopes.push(scope);
    }
    if has_custom_resources {
        scopes.extend(split_by_mode(
            ScopeName::Custom,
            ScopeName::CustomObserved,
            policy,
        ));
    }
    scopes
}

/// The scopes of the mutating configuration. No patch depends on a pinned device path, so the enforced
/// scope holds the pinned namespaces too.
pub fn mutating_scopes(policy: &Policy) -> Vec<Scope> {
    let mut scopes = Vec::new();
    scopes.extend(enforcing_scope(ScopeName::Enforced, policy));
    scopes.extend(observing_scope(ScopeName::Observed, policy));
    scopes
}

fn enforcing_scope(name: ScopeName, policy: &Policy) -> Option<Scope> {
    Some(Scope {
        name,
        requirements: requirements_for_modes(policy, &[Mode::Enforce])?,
        enforcing: true,
        pinned: policy.label_default::<DevicePath>().is_some(),
    })
}

fn observing_scope(name: ScopeName, policy: &Policy) -> Option<Scope> {
    Some(Scope {
        name,
        requirements: requirements_for_modes(policy, &[Mode::Warn, Mode::Audit])?,
        enforcing: false,
        pinned: false,
    })
}

/// A cluster-scoped object has the mode of a namespace without a label.
fn cluster_scope(policy: &Policy) -> Option<Scope> {
    let mode = policy.mode_under(None);
    if mode == Mode::Disabled {
        return None;
    }
    Some(Scope {
        name: ScopeName::Cluster,
        requirements: Vec::new(),
        enforcing: mode == Mode::Enforce,
        pinned: false,
    })
}

/// Scopes that between them hold every namespace that is judged. If there is only one, it has the first
/// name, so that its entry keeps its CA when a dry run ends.
fn split_by_mode(name: ScopeName, observed_name: ScopeName, policy: &Policy) -> Vec<Scope> {
    let mut scopes = Vec::from_iter(enforcing_scope(name, policy));
    let observed_name = if scopes.is_empty() {
        name
    } else {
        observed_name
    };
    scopes.extend(observing_scope(observed_name, policy));
    scopes
}

/// Selects the namespaces that have one of these modes and are not exempt, if there can be any.
fn requirements_for_modes(
    policy: &Policy,
    modes: &[Mode],
) -> Option<Vec<LabelSelectorRequirement>> {
    let namespaces = Namespaces::with_mode(policy, |mode| modes.contains(&mode))?;
    let mut requirements = vec![namespace_not_exempt(policy)];
    requirements.extend(namespaces.requirements());
    Some(requirements)
}

/// Selects the namespaces that have `T`'s label with a valid value (`In`), or all the others (`NotIn`).
fn label<T: LabelValue>(operator: Operator) -> LabelSelectorRequirement {
    requirement(T::LABEL, operator, &T::names())
}
