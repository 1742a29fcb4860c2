//! Puts the match conditions of webhook entries together from the pieces of a route.

use std::collections::BTreeSet;

use k8s_openapi::api::admissionregistration::v1::MatchCondition;

use super::conditions::condition;
use super::routes::{ClosedCondition, Route, Routes, Subject};
use super::scopes::Scope;
use crate::cel;
use crate::policy::{DeviceKind, Mode, Policy};
use crate::rules;
use crate::text::quoted;

/// An expression that is true for the requests that are sent to the webhook under this policy.
pub fn worth_a_call(policy: &Policy, route: &Route) -> String {
    let mut once_enforced = String::new();
    for (id, condition) in &route.calls_once_enforced {
        if rules::find(id).is_ok_and(|rule| rule.mode(policy) == Mode::Enforce) {
            once_enforced += condition;
        }
    }
    route.worth_a_call.replace("$onceEnforced", &once_enforced)
}

/// An expression that is true for the requests of a scope that an enforced rule could deny or patch, or
/// `None` if there are no such requests. The control plane's requests never fail closed.
pub fn fails_closed(
    policy: &Policy,
    routes: &Routes,
    route: &Route,
    scope: &Scope,
) -> Option<String> {
    let conditions: Vec<&ClosedCondition> = route
        .conditions
        .iter()
        .filter(|condition| is_enforced(policy, scope, condition))
        .collect();
    if conditions.is_empty() {
        return None;
    }
    let closed = route
        .fails_closed
        .replace("$dra", &any_condition(&conditions, Subject::Dra))
        .replace("$pod", &any_condition(&conditions, Subject::Pod));
    Some(format!("({closed}) &&\n!({})", routes.is_control_plane))
}

/// Whether a rule that declares this condition is enforced in the scope.
fn is_enforced(policy: &Policy, scope: &Scope, condition: &ClosedCondition) -> bool {
    if !scope.enforcing || (condition.only_where_pinned && !scope.pinned) {
        return false;
    }
    let mut ids = condition.rules.keys();
    ids.any(|id| rules::find(id).is_ok_and(|rule| rule.mode(policy) == Mode::Enforce))
}

/// An expression that is true when any of the conditions with this subject is.
fn any_condition(conditions: &[&ClosedCondition], subject: Subject) -> String {
    let expressions: Vec<String> = conditions
        .iter()
        .filter(|condition| condition.subject == subject)
        .map(|condition| format!("({})", condition.expression))
        .collect();
    if expressions.is_empty() {
        return "false".to_owned();
    }
    expressions.join(" ||\n")
}

/// A match condition from an expression of a route. `$added` becomes a pattern for the extended resources
/// that the policy lists as devices, and `$ignored` one for those that it lists as ignored.
pub fn route_condition(policy: &Policy, name: &str, expression: &str) -> MatchCondition {
    let added = resource_pattern(policy, |kind| kind != DeviceKind::Ignored);
    let ignored = resource_pattern(policy, |kind| kind == DeviceKind::Ignored);
    let expression = cel::fill(expression, &[("added", &added), ("ignored", &ignored)]);
    condition(name, expression)
}

/// A CEL string with a regular expression for the extended resources that the policy lists under the
/// wanted device kinds. It is sorted and quoted as the chart can do too.
fn resource_pattern(policy: &Policy, is_wanted: impl Fn(DeviceKind) -> bool) -> String {
    let mut patterns = BTreeSet::new();
    for (&kind, names) in &policy.devices.added {
        if is_wanted(kind) {
            patterns.extend(names.resources.iter().map(|glob| cel::regex_of_glob(glob)));
        }
    }
    let alternatives = Vec::from_iter(patterns).join("|");
    quoted(&format!("^({alternatives})$"), '"')
}
