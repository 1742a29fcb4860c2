//! Decides which entries a webhook configuration lists: closed ones, open ones and placeholders.

use k8s_openapi::api::admissionregistration::v1::{MatchCondition, RuleWithOperations};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelectorRequirement;

use super::conditions::user_not_exempt;
use super::custom_resource::CustomResource;
use super::entry_conditions::{fails_closed, route_condition, worth_a_call};
use super::resources::ResourceScope;
use super::routes::{Route, Routes};
use super::scopes::{Scope, ScopeName};
use crate::policy::{Mode, Policy};

/// What an entry is there for.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// It takes the requests that an enforced rule could deny or patch, and fails closed.
    Closed,
    /// It takes the other requests that are worth a call, and fails open.
    Open,
    /// It has the name of a closed entry that is not needed yet, and matches nothing.
    Placeholder,
}

/// What sets one item of a configuration's `webhooks` apart from the others.
pub struct Entry {
    pub scope: ScopeName,
    pub role: Role,
    /// Whether its path tells the server to warn at most.
    pub only_warns: bool,
    /// The requirements of the entry's namespace selector.
    pub requirements: Vec<LabelSelectorRequirement>,
    pub rules: Vec<RuleWithOperations>,
    pub conditions: Vec<MatchCondition>,
}

/// The closed and the open entry of a scope, or only the open one if nothing is enforced there.
pub fn scope_entries(policy: &Policy, routes: &Routes, route: &Route, scope: &Scope) -> Vec<Entry> {
    let is_sent = worth_a_call(policy, route);
    let entry = |role, name: &str, expression: &str| Entry {
        scope: scope.name,
        role,
        only_warns: !scope.enforcing,
        requirements: scope.requirements.clone(),
        rules: route.rules.clone(),
        conditions: user_not_exempt(policy)
            .into_iter()
            .chain([route_condition(policy, name, expression)])
            .collect(),
    };

    let open_entry = |expression: &str| {
        let mut open = entry(Role::Open, "worth-a-call", expression);
        open.rules.extend_from_slice(&route.open_rules);
        open
    };

    let Some(is_closed) = fails_closed(policy, routes, route, scope) else {
        return vec![open_entry(&is_sent)];
    };
    // An API server evaluates every match condition, even after one has failed. Within one condition it
    // stops at the first test that fails, so the one that is cheaper for a plain pod comes first.
    let only_closed = format!("({is_closed}) &&\n({is_sent})");
    let only_open = format!("({is_sent}) &&\n!({is_closed})");
    vec![
        entry(Role::Closed, "could-be-denied-or-patched", &only_closed),
        open_entry(&only_open),
    ]
}

/// The only entry of a custom scope. It takes every write of these resources. It fails open, because no
/// match condition can find the pod specs in every custom resource. The Pods that an operator makes from
/// such a resource still fail closed.
pub fn custom_entry(policy: &Policy, resources: &[CustomResource], scope: &Scope) -> Entry {
    let mut rules = Vec::from_iter(resources.iter().map(CustomResource::admission_rule));
    // A namespace selector matches every cluster-scoped object, so only one of the scopes may take those.
    if scope.enforcing != (policy.mode_under(None) == Mode::Enforce) {
        for rule in &mut rules {
            rule.scope = Some(ResourceScope::Namespaced.to_string());
        }
    }
    Entry {
        scope: scope.name,
        role: Role::Open,
        only_warns: !scope.enforcing,
        requirements: scope.requirements.clone(),
        rules,
        conditions: Vec::from_iter(user_not_exempt(policy)),
    }
}

/// Adds a placeholder for each of these scopes that has no closed entry.
///
/// Calls through a new entry fail until a CA is injected into it. A placeholder gets its CA before it is
/// needed, so the upgrade that ends a dry run fails no request.
pub fn add_placeholders(entries: &mut Vec<Entry>, scopes: &[ScopeName]) {
    for &scope in scopes {
        let has_closed_entry = entries
            .iter()
            .any(|entry| entry.scope == scope && entry.role == Role::Closed);
        if !has_closed_entry {
            entries.push(Entry {
                scope,
                role: Role::Placeholder,
                only_warns: false,
                requirements: Vec::new(),
                rules: Vec::new(),
                conditions: Vec::new(),
            });
        }
    }
}
