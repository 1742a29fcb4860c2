//! Claims, templates, classes and slices must not be written in v1beta1 or an alpha version.

use serde_json::json;

use super::support::canary::{self, Canary, CanaryContext};
use super::support::dra_versions::{self, is_refusable, is_refusable_twin};
use super::support::routing::Routing;
use super::support::twin::{MirrorOptions, Targets, Twin};
use super::support::{Check, Context, Findings, Rule, RunsIn, dra_upgrade};
use crate::cel::fill;
use crate::field::FieldPath;
use crate::finding::Fix;
use crate::object::dra;
use crate::policy::{Mode, Policy};

pub const RULE: Rule = Rule {
    // A stored object comes back in whichever version is asked for, so an audit has nothing to judge.
    runs_in: RunsIn::WEBHOOK_AND_FILES,
    routing,
    twin: Some(twin),
    canary: Some(canary),
    fix_touches: dra_upgrade::TOUCHED_KEYS,
    ..Rule::new(
        "dra-api-version",
        Mode::Enforce,
        include_str!("dra_api_version.md"),
        Check::Version(check),
    )
};

fn check(context: &Context, findings: &mut Findings) {
    if !is_refusable(context.request) {
        return;
    }
    let kind = context.object.gvk.kind.as_str();
    let version = context.request.version;
    let fate = if version == "v1beta1" {
        "Kubernetes 1.38 removes"
    } else {
        "no supported cluster serves"
    };
    let message = format!("this {kind} is written as resource.k8s.io/{version}, which {fate}");

    let fix = dra_upgrade::to_v1(context);
    let mut hint = how_to_write(kind).to_owned();
    if !matches!(fix, Fix::Unsafe(_)) {
        hint += "; `devicegate fix` rewrites a file";
    }
    let finding = findings
        .add(FieldPath::of("apiVersion"), message)
        .hint(hint)
        .fix(fix);
    if dra::claim_spec_path(&context.object.gvk).is_some() {
        finding.steps_when_denied(
            ". A request's name stays outside `exactly`, as in \
             `{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}`",
        );
    }
}

fn how_to_write(kind: &str) -> &'static str {
    match kind {
        "DeviceClass" => "write resource.k8s.io/v1",
        "ResourceSlice" => "write resource.k8s.io/v1, without each device's `basic` level",
        _ => "write resource.k8s.io/v1, with each request's fields under `exactly`",
    }
}

fn routing() -> Vec<Routing> {
    dra_versions::routing(is_refusable_twin())
}

fn twin(_: &Policy, _: MirrorOptions) -> Twin {
    let targets = Targets::Versions {
        resources: dra::CORE.to_vec(),
        // These are the refused versions that a cluster can still be made to serve.
        versions: &["v1alpha3", "v1beta1"],
    };
    let findings = "
        ['apiVersion: this ' + request.kind.kind + ' is written as resource.k8s.io/' + request.requestKind.version +
         '; write resource.k8s.io/v1. `devicegate fix` rewrites a file']";
    Twin::new(
        targets,
        is_refusable_twin(),
        Vec::new(),
        fill(findings, &[]),
    )
}

fn canary(_: &CanaryContext) -> Canary {
    let request = json!({"name": "gpu", "deviceClassName": canary::NAME});
    Canary::claim("v1beta1", request)
}
