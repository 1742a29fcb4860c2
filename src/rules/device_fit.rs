//! A pod must be able to get its devices on some node. Kubernetes admits one that cannot, and it stays
//! Pending. `fit/` does the work, and this rule reports only what that is sure of.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::support::canary::{Canary, CanaryContext};
use super::support::expressions::HAS_CLAIM;
use super::support::routing::{
    DEVICE_FIELDS, PLACEMENT_FIELDS, Routing, has_device_resource, if_new_or_changed,
};
use super::support::{Check, Context, Findings, Release, Rule};
use crate::cause::Cause;
use crate::field::FieldPath;
use crate::fit::{Problem, Subject};
use crate::object::{Pod, PodState, dra};
use crate::policy::{Mode, OptionsType, RuleOptions};

pub const RULE: Rule = Rule {
    added_in: Release::V0_2_0,
    options: Some(OptionsType::of::<Options>()),
    routing,
    canary: Some(canary),
    ..Rule::new(
        "device-fit",
        Mode::Warn,
        include_str!("device_fit.md"),
        Check::Object(check),
    )
};

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Options {
    /// Report only what a new node would not cure, because an autoscaler adds nodes for waiting pods.
    autoscaled: bool,
}

impl RuleOptions for Options {}

fn check(context: &Context, findings: &mut Findings) {
    check_claim_object(context, findings);
    for pod in &context.object.pods {
        check_pod(pod, context, findings);
    }
}

/// A claim or a template is judged only by its selectors, since it may be meant for nodes to come.
fn check_claim_object(context: &Context, findings: &mut Findings) {
    let object = context.object;
    let Some(spec) = dra::claim_spec_path(&object.gvk) else {
        return;
    };
    // A claim that was made from a template is reported on that template and its pod.
    if object.meta.controller().is_some() || !object.may_have_key("cel") {
        return;
    }
    if let Some(problem) = context.facts.flaw_of_claim(object) {
        report(spec.join("devices.requests"), problem, findings);
    }
}

fn check_pod(pod: &Pod, context: &Context, findings: &mut Findings) {
    if !pod.asks_for_devices() || has_been_scheduled(context) {
        return;
    }
    let is_device = |name: &str| context.policy.devices.is_device(name);
    let demand = context.facts.demand_of(context.object, pod, &is_device);
    let Some(mut problem) = context.facts.reason_never_to_fit(&demand) else {
        return;
    };
    let Options { autoscaled } = context.policy.options();
    if problem.outlasts_new_nodes || !autoscaled {
        if context.request.surface.is_webhook() && needs_another_selector(&problem) {
            problem.hint += ". Kubernetes lets you edit neither a template nor a claim, so create that \
                             anew, and the pod too";
        }
        report(field_of(&problem.subject, pod), problem, findings);
    }
}

fn needs_another_selector(problem: &Problem) -> bool {
    matches!(problem.subject, Subject::Claim(_))
        && matches!(
            problem.cause,
            Cause::SelectorError | Cause::SelectorMatchesNothing
        )
}

/// Whether the object is a Pod from a cluster that has a node, and so its devices.
fn has_been_scheduled(context: &Context) -> bool {
    let object = context.object;
    let is_stored_pod = object.is_admitted_pod() && !context.request.surface.is_webhook();
    is_stored_pod
        && object
            .view::<PodState>()
            .is_none_or(|state| state.is_scheduled())
}

fn field_of(subject: &Subject, pod: &Pod) -> FieldPath {
    let field = match subject {
        Subject::Claim(name) => {
            let mut entries = pod.spec.resource_claims.iter();
            let position = entries.position(|entry| entry.name == *name);
            position.map(|position| pod.claim_path(position))
        }
        Subject::Resource(name) => {
            let mut resources = pod.extended_resources();
            resources
                .find(|each| each.name == name)
                .map(|each| each.path())
        }
    };
    field.unwrap_or_else(|| pod.path.clone())
}

fn report(field: FieldPath, problem: Problem, findings: &mut Findings) {
    let finding = findings.add(field, problem.message);
    finding.hint(problem.hint).cause(problem.cause);
    if !problem.is_certain {
        finding.message += "; it is scheduled only while those devices' nodes are too full for it";
        finding.only_warn();
    }
}

/// Tells the API server which requests to send to the webhook for this rule, and which of those to
/// refuse while the webhook is down, if the rule is enforced.
fn routing() -> Vec<Routing> {
    let has_device = format!("{HAS_CLAIM} ||\n{}", has_device_resource());
    let fields = [&DEVICE_FIELDS[..], &PLACEMENT_FIELDS].concat();
    let of_pods = Routing {
        fails_closed: Some(if_new_or_changed(&has_device, &fields)),
        ..Routing::of_devices(&has_device)
    };
    vec![of_pods, Routing::of_new_claims()]
}

/// An object that violates this rule, which `devicegate verify` sends to a cluster as a dry run. Its
/// selector is false for every device, so it needs no supply.
fn canary(_: &CanaryContext) -> Canary {
    let selectors = json!([{"cel": {"expression": "false"}}]);
    let exactly = json!({"deviceClassName": "gpu.nvidia.com", "selectors": selectors});
    Canary::claim("v1", json!({"name": "gpu", "exactly": exactly}))
}
