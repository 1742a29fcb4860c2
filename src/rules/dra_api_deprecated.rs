//! Reports the writes in old versions of the DRA API that are not refused outright: those in
//! v1beta2, those by drivers and the control plane, and updates that leave the spec alone.

use serde_json::json;

use super::support::canary::{self, Canary, CanaryContext};
use super::support::dra_versions::{
    self, OLD_VERSIONS, is_from_cluster_component, is_from_cluster_component_twin, is_refusable,
    is_refusable_twin,
};
use super::support::helm_release::OldRelease;
use super::support::routing::Routing;
use super::support::twin::{MirrorOptions, Targets, Twin};
use super::support::{Breakage, Check, Context, Findings, Rule, dra_upgrade};
use crate::cel::fill;
use crate::field::FieldPath;
use crate::object::{Provenance, dra};
use crate::policy::{KubernetesVersion, Mode, Policy};
use crate::request::{Operation, Surface};

pub const RULE: Rule = Rule {
    routing,
    twin: Some(twin),
    canary: Some(canary),
    fix_touches: dra_upgrade::TOUCHED_KEYS,
    extra_resources: &[dra::TAINT_RULES],
    breakage: Some(Breakage {
        since: KubernetesVersion::V1_38,
        check: Check::Version(check_removed_versions),
    }),
    ..Rule::new(
        "dra-api-deprecated",
        Mode::Warn,
        include_str!("dra_api_deprecated.md"),
        Check::Version(check),
    )
};

fn taint_rules_have_v1(policy: &Policy) -> bool {
    policy.kubernetes_version >= KubernetesVersion::V1_37
}

fn is_taint_rule(context: &Context) -> bool {
    dra::TAINT_RULES.serves(&context.object.gvk)
}

fn check(context: &Context, findings: &mut Findings) {
    let has_v1 = context.object.gvk.is_among(&dra::CORE)
        || (is_taint_rule(context) && taint_rules_have_v1(context.policy));
    if !has_v1 {
        return;
    }
    if context.request.surface == Surface::Audit {
        report_last_old_writer(context, findings);
    } else {
        report_old_write(context, findings);
    }
}

fn hint(context: &Context) -> &'static str {
    if is_taint_rule(context) {
        "write resource.k8s.io/v1 once the cluster runs 1.37"
    } else {
        "write resource.k8s.io/v1, or upgrade the program that writes it"
    }
}

fn report_old_write(context: &Context, findings: &mut Findings) {
    let request = context.request;
    if request.version == "v1" || is_refusable(request) {
        return;
    }
    let fate = if OLD_VERSIONS.contains(&request.version) {
        "is deprecated"
    } else {
        "no supported cluster serves"
    };
    let message = format!(
        "this {} is written as resource.k8s.io/{}, which {fate}",
        context.object.gvk.kind, request.version
    );
    let finding = findings
        .add(FieldPath::of("apiVersion"), message)
        .hint(hint(context));

    // The cluster may not serve a taint rule in v1 yet, so one is neither denied nor fixed.
    if is_taint_rule(context) {
        finding.only_warn();
        return;
    }
    finding.fix(dra_upgrade::to_v1(context));
    if is_from_cluster_component(request) || request.operation == Operation::Update {
        finding.only_warn();
    }
}

/// A stored object comes back in whichever version is asked for. So the only evidence of the version
/// that it was written in is its `managedFields`.
fn report_last_old_writer(context: &Context, findings: &mut Findings) {
    if let Some(release) = OldRelease::of(context.object) {
        release.report(findings);
        return;
    }
    let provenance = Provenance::of(context.object);
    let last_old_write = provenance
        .writes()
        .iter()
        .enumerate()
        .filter(|(_, entry)| !entry.api_version.ends_with("/v1"))
        .max_by_key(|(_, entry)| &entry.time);
    let Some((index, entry)) = last_old_write else {
        return;
    };
    let hint = format!(
        "this is history, and the stored object is fine; if that writer is still in use, {}",
        hint(context)
    );
    findings
        .add(
            FieldPath::of("metadata.managedFields").index(index),
            entry.to_string(),
        )
        .hint(hint)
        .only_warn();
}

/// The findings about Helm releases whose version is gone in the policy's version of Kubernetes.
fn check_removed_versions(context: &Context, findings: &mut Findings) {
    if let Some(release) = OldRelease::of(context.object)
        && release.removed_in() <= context.policy.kubernetes_version
    {
        release.report(findings);
    }
}

fn routing() -> Vec<Routing> {
    let template = "
        request.requestKind.version == 'v1beta2' && request.operation == 'CREATE' &&
        request.kind.kind != 'DeviceTaintRule' && !(
          $isFromClusterComponent)";
    let is_from_component = is_from_cluster_component_twin();
    dra_versions::routing(fill(
        template,
        &[("isFromClusterComponent", &is_from_component)],
    ))
}

fn twin(policy: &Policy, _: MirrorOptions) -> Twin {
    let mut resources = dra::CORE.to_vec();
    if taint_rules_have_v1(policy) {
        resources.push(dra::TAINT_RULES);
    }
    let targets = Targets::Versions {
        resources,
        versions: OLD_VERSIONS,
    };
    let applies = "
        request.requestKind.version != 'v1' && !(
          $isRefusable)";
    let applies = fill(applies, &[("isRefusable", &is_refusable_twin())]);
    let findings = "
        ['apiVersion: this ' + request.kind.kind + ' is written as resource.k8s.io/' + request.requestKind.version +
         ', which is deprecated; write resource.k8s.io/v1' +
         (request.kind.kind == 'DeviceTaintRule' ? ' once the cluster runs 1.37' : '')]";
    let only_warns = format!(
        "request.operation == 'UPDATE' || request.kind.kind == 'DeviceTaintRule' ||\n{}",
        is_from_cluster_component_twin()
    );
    Twin {
        excused: Some(only_warns),
        ..Twin::new(targets, applies, Vec::new(), fill(findings, &[]))
    }
}

fn canary(_: &CanaryContext) -> Canary {
    let request = json!({"name": "gpu", "exactly": {"deviceClassName": canary::NAME}});
    Canary::claim("v1beta2", request)
}
