//! A namespace's label or the policy can pin accelerators to one path: extended resources, or
//! claims. A pod must then not ask for an accelerator by the other path.

use schemars::JsonSchema;
use serde::Deserialize;

use super::support::canary::{self, Canary, CanaryContext};
use super::support::expressions::{HAS_CLAIM, may_have_device};
use super::support::limit_ranges::explain_default;
use super::support::routing::{Routing, has_device_resource};
use super::support::twin::{MirrorOptions, Twin};
use super::support::{Check, Context, Findings, Rule, variables};
use crate::cel;
use crate::object::Pod;
use crate::policy::{DevicePath, LabelOption, LabelValue, Mode, OptionsType, Policy, RuleOptions};

pub const RULE: Rule = Rule {
    options: Some(OptionsType::of::<Options>()),
    routing,
    twin: Some(twin),
    canary: Some(canary),
    ..Rule::new(
        "pinned-device-path",
        Mode::Enforce,
        include_str!("pinned_device_path.md"),
        Check::Pod(check),
    )
};

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Options {
    /// The path that accelerators take where no namespace label pins one.
    path: Option<DevicePath>,
}

impl RuleOptions for Options {
    const LABEL_OPTION: Option<LabelOption> = Some(LabelOption::of::<DevicePath>("path"));

    fn label_default(&self) -> Option<&'static str> {
        self.path.map(DevicePath::name)
    }
}

const USE_A_CLAIM: &str = "remove it, and refer to a ResourceClaimTemplate under resourceClaims";
const MIGRATE: &str = "`devicegate migrate --to claim FILE` rewrites your manifest that way";
const STEPS_FOR_ONE_GPU: &str = ". To do it by hand for one GPU, first create this in the namespace: \
    `{apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, metadata: {name: one-gpu}, spec: {spec: \
    {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}}}`. Then add \
    `resourceClaims: [{name: gpu, resourceClaimTemplateName: one-gpu}]` to the pod's spec. In the \
    container's resources, delete nvidia.com/gpu and add `claims: [{name: gpu}]`";
const EXAMPLE_LIMIT: &str = "as in `limits: {nvidia.com/gpu: 1}` for one NVIDIA GPU";

fn check(pod: &Pod, context: &Context, findings: &mut Findings) {
    match context.namespace_setting() {
        None => {}
        Some(DevicePath::Claim) => report_extended_accelerators(pod, context, findings),
        Some(DevicePath::Extended) => report_claimed_accelerators(pod, context, findings),
    }
}

fn report_extended_accelerators(pod: &Pod, context: &Context, findings: &mut Findings) {
    for resource in context.devices().extended_accelerators(pod) {
        let message = format!(
            "{} is an extended resource, but {} pins accelerators to claims",
            resource.name,
            source_of_pin(context)
        );
        let finding = findings
            .add(resource.path(), message)
            .hint(USE_A_CLAIM)
            .violations(resource.count_among(pod.containers()));
        // The KAI scheduler gives a pod a share of a GPU for an annotation, such as `gpu-fraction`. The
        // owner of that pod sees no extended resource in it.
        if resource.is_gpu_share() {
            finding.hint += ". KAI takes this share from a GPU that it reserves as nvidia.com/gpu";
        } else if resource.limit_range().is_none() {
            finding.hint += &format!("; {MIGRATE}");
            if resource.name == "nvidia.com/gpu" {
                finding.steps_when_denied(STEPS_FOR_ONE_GPU);
            }
        }
        explain_default(finding, &resource, context);
    }
}

fn report_claimed_accelerators(pod: &Pod, context: &Context, findings: &mut Findings) {
    for (index, claim) in context.devices().claimed_accelerators(pod) {
        let message = format!(
            "claim {:?} asks for an accelerator, but {} pins those to extended resources",
            claim.name,
            source_of_pin(context)
        );
        findings.add(pod.claim_path(index), message).hint(format!(
            "remove the claim, and ask under resources.limits, {EXAMPLE_LIMIT}"
        ));
    }
}

fn source_of_pin(context: &Context) -> String {
    match context
        .facts
        .namespace_label::<DevicePath>(context.namespace())
    {
        Some(_) => format!("the namespace's label {}", DevicePath::LABEL),
        None => "the policy".to_owned(),
    }
}

/// Tells the API server which requests to send to the webhook for this rule, and which of those to
/// refuse while the webhook is down.
fn routing() -> Vec<Routing> {
    let has_device = format!("{HAS_CLAIM} ||\n{}", has_device_resource());
    vec![Routing {
        only_where_pinned: true,
        ..Routing::of_devices(&has_device)
    }]
}

/// This rule's twin: the same check in CEL. The twins of all rules make up the mirror, which is the
/// admission policies that an API server can run without the webhook.
///
/// The CEL runs for the new object, where `i` is 0, and for the old one of an UPDATE, where it is 1.
/// `variables.devices[i]` lists what that object's pod asks for. `by` is `extended` for an extended
/// resource, and `claim` or `template` for a claim. `variables.podPath` is where the pod spec is.
fn twin(policy: &Policy, _: MirrorOptions) -> Twin {
    let mut variables = variables::devices(&policy.devices);
    variables.push(variables::namespace_setting::<DevicePath>("pinned", policy));
    let findings = r#"
        (variables.pinned == '' ? [] : variables.devices[i]).filter(device,
          'accelerator' in device.kinds && (
            variables.pinned == 'claim' && device.by == 'extended' ||
            variables.pinned == 'extended' && device.by != 'extended')
        ).map(device, device.by == 'extended'
          ? variables.podPath + '.containers: ' + string(device.name) +
            ' is an extended resource, but accelerators are pinned to claims here; use a ResourceClaimTemplate; ' +
            $migrate
          : variables.podPath + '.resourceClaims: claim "' + string(device.name) +
            '" asks for an accelerator, but those are pinned to extended resources here; use resources.limits, ' +
            $example)"#;
    let (migrate, example) = (cel::string(MIGRATE), cel::string(EXAMPLE_LIMIT));
    let findings = cel::fill(findings, &[("migrate", &migrate), ("example", &example)]);
    Twin::of_pods(may_have_device(), variables, findings)
}

/// An object that violates this rule, which `devicegate verify` sends to a cluster as a dry run.
fn canary(context: &CanaryContext) -> Canary {
    let wrong_path = if context.is_pinned_to_claims() {
        DevicePath::Extended
    } else {
        DevicePath::Claim
    };
    Canary::of_pod_spec(canary::pod_with_gpu(wrong_path))
}
