//! The match conditions that do in CEL what the engine does around a rule: they pass over exempt
//! users, objects that are being deleted or that a controller made, and exceptions.

use jiff::Timestamp;
use k8s_openapi::api::admissionregistration::v1::MatchCondition;

use crate::cel::{self, fill};
use crate::policy::{Exception, Policy};
use crate::request::CONTROLLER_MADE_KINDS;
use crate::rules::support::Rule;
use crate::rules::support::expressions::{
    IS_BEING_DELETED, bind, bind_pod, is_control_plane, template_of,
};
use crate::rules::support::twin::{Targets, Twin};
use crate::text::{quoted, shorten};

/// Exceptions are spread over conditions of about this size, well within what CEL parses.
const CONDITION_BYTES: usize = 40_000;

/// An exception's reason is shortened to this length in the comment above its test.
const REASON_LENGTH: usize = 200;

/// True unless the user is one of `$users` or belongs to one of `$groups`.
pub const NOT_EXEMPT: &str = "\
!(request.userInfo.?username.orValue('') in $users) &&
!request.userInfo.?groups.orValue([]).exists(group, group in $groups)";

/// The name of the object under review, or its prefix if the API server is yet to generate the name.
const OBJECT_NAME: &str =
    "string(object.metadata.?name.orValue(object.metadata.?generateName.orValue('')))";

/// The match conditions of the admission policy of these twins, apart from their exceptions. An API server
/// evaluates every condition, even after one has failed. So all that can be is in one condition, and the
/// test that fails for most requests comes first.
pub fn of_twins(twins: &[&Twin], policy: &Policy) -> Vec<MatchCondition> {
    let mut applies: Vec<&str> = Vec::new();
    for twin in twins {
        if !applies.contains(&&*twin.applies) {
            applies.push(&twin.applies);
        }
    }
    let applies = applies.join(" ||\n");
    let mut tests = Vec::new();
    if twins.iter().any(|twin| reads_pod_spec(twin)) {
        tests.push(bind_pod(&applies));
        tests.push(format!("!({IS_BEING_DELETED})"));
    } else {
        tests.push(applies);
    }
    let has_workloads = twins.iter().any(|twin| twin.targets == Targets::Workloads);
    if has_workloads && !policy.enforces_controller_made() {
        tests.push(not_made_by_a_controller());
    }
    let mut conditions = Vec::from_iter(user_not_exempt(policy));
    conditions.push(condition("is-judged", tests.join(" &&\n")));
    conditions
}

/// The match conditions that leave out what a rule's exceptions cover.
pub fn not_excepted(
    rule: &Rule,
    twin: &Twin,
    policy: &Policy,
    now: Timestamp,
) -> Vec<MatchCondition> {
    let mut conditions = Vec::new();
    let exceptions = policy
        .exceptions
        .iter()
        .filter(|exception| exception.applies_to(rule.id, now));
    for (index, batch) in batches(exceptions).iter().enumerate() {
        let name = format!("not-excepted-{}", index + 1);
        conditions.push(condition(&name, with_name_and_labels(twin, batch)));
    }
    conditions
}

/// A match condition. An API server shows its name when the expression fails.
pub fn condition(name: &str, expression: String) -> MatchCondition {
    MatchCondition {
        name: name.to_owned(),
        expression,
    }
}

/// Whether a twin judges workloads, and so has a `pod`. The others judge the API version of a request.
pub fn reads_pod_spec(twin: &Twin) -> bool {
    match twin.targets {
        Targets::Workloads | Targets::Deployments => true,
        Targets::Versions { .. } => false,
    }
}

/// The condition that leaves out exempt users and groups, or `None` if the policy exempts none.
pub fn user_not_exempt(policy: &Policy) -> Option<MatchCondition> {
    let exempt = &policy.exempt;
    if exempt.users.is_empty() && exempt.groups.is_empty() {
        return None;
    }
    let users = json_list(&exempt.users);
    let groups = json_list(&exempt.groups);
    let expression = fill(NOT_EXEMPT, &[("users", &users), ("groups", &groups)]);
    Some(condition("not-exempt", expression))
}

/// A CEL list in the form that JSON has too, because the chart can write that form.
fn json_list(names: &[String]) -> String {
    let items: Vec<String> = names.iter().map(|name| quoted(name, '"')).collect();
    format!("[{}]", items.join(","))
}

fn not_made_by_a_controller() -> String {
    let kinds = cel::list(CONTROLLER_MADE_KINDS.map(|(_group, kind)| kind));
    fill(
        "!(request.kind.kind in $kinds && (\n  $user))",
        &[("kinds", &kinds), ("user", &is_control_plane())],
    )
}

/// Expressions of about `CONDITION_BYTES` each, which are all true when no exception covers a request.
fn batches<'a>(exceptions: impl Iterator<Item = &'a Exception>) -> Vec<String> {
    let mut batches: Vec<String> = Vec::new();
    for exception in exceptions {
        let test = not_covered_by(exception);
        if let Some(batch) = batches.last_mut()
            && batch.len() < CONDITION_BYTES
        {
            batch.push_str(" &&\n");
            batch.push_str(&test);
        } else {
            batches.push(test);
        }
    }
    batches
}

/// Defines `name` and `labels` for an expression. The labels are the pod's, or the object's if it has
/// no pod.
fn with_name_and_labels(twin: &Twin, expression: &str) -> String {
    let labelled = if reads_pod_spec(twin) {
        format!("({})", template_of("dyn(object)"))
    } else {
        "dyn(object)".to_owned()
    };
    let labels = format!("{labelled}.?metadata.?labels.orValue({{}})");
    let with_name = bind("name", OBJECT_NAME, expression);
    bind("labels", &labels, &with_name)
}

/// An expression that is true unless the exception covers the request, below a comment with its reason.
fn not_covered_by(exception: &Exception) -> String {
    let reason = cel::string(&shorten(&exception.reason, REASON_LENGTH));
    let expiry = match exception.expires {
        Some(day) => format!(", until {day}"),
        None => String::new(),
    };
    format!("// {reason}{expiry}\n!({})", covered_by(exception))
}

fn covered_by(exception: &Exception) -> String {
    let mut tests = Vec::new();
    if let Some(namespace) = &exception.namespace {
        let namespace = cel::string(namespace);
        tests.push(format!("request.?namespace.orValue('') == {namespace}"));
    }
    if let Some(pattern) = &exception.name {
        tests.push(cel::fits("name", std::slice::from_ref(pattern)));
    }
    for (key, value) in &exception.labels {
        let key = cel::string(key);
        let value = cel::string(value);
        tests.push(format!("{key} in labels && labels[{key}] == {value}"));
    }
    if tests.is_empty() {
        return "true".to_owned();
    }
    tests.join(" &&\n  ")
}
