//! A pod with an SELinux label and no `seLinuxChangePolicy` relies on a default whose effect changes
//! in Kubernetes 1.37. This rule reports it where the facts cannot tell whether that matters.

use super::support::canary::{self, Canary, CanaryContext};
use super::support::routing::Routing;
use super::support::selinux::{self, ONE_VOLUME_HINT, has_labelled_volume};
use super::support::twin::{MirrorOptions, Twin};
use super::support::{Check, Context, Findings, Rule, RunsIn, variables};
use crate::cel::fill;
use crate::object::{Mount, Pod, SeLinuxLabel, VolumeSource};
use crate::policy::{ChangePolicy, Mode, Policy};

pub const RULE: Rule = Rule {
    // An audit knows every volume and pod, so it reports the real conflicts instead.
    runs_in: RunsIn::WEBHOOK_AND_FILES,
    routing,
    twin: Some(twin),
    canary: Some(canary),
    ..Rule::new(
        "selinux-policy-unset",
        Mode::Warn,
        include_str!("selinux_policy_unset.md"),
        Check::Pod(check),
    )
};

const HINT: &str =
    "give all pods that share it one label, or set seLinuxChangePolicy: Recursive on all of them";

fn routing() -> Vec<Routing> {
    vec![selinux::routing(
        &has_labelled_volume(),
        &has_labelled_volume(),
    )]
}

fn check(pod: &Pod, context: &Context, findings: &mut Findings) {
    // The base that a patch applies to may set the field.
    if pod.change_policy().is_some() || context.object.is_kustomize_patch {
        return;
    }
    let mounts = pod.persistent_mounts();
    let is_at_risk = |mount: &&Mount| {
        mount.label.is_some_and(SeLinuxLabel::is_explicit) && is_effect_unknown(mount, context)
    };
    let Some(mount) = mounts.iter().find(is_at_risk) else {
        return;
    };
    // Where a policy is required or is filled in, somebody has already made the choice.
    let is_required = context.namespace_setting::<ChangePolicy>().is_some();
    if is_required || context.selinux_defaults().change_policy.is_some() {
        return;
    }
    let message = format!(
        "no policy is set, so 1.37 may mount volume {:?} with this pod's SELinux label and block \
         pods with another",
        mount.volume
    );
    let hint = if pod.claims_listed_twice().is_empty() {
        HINT.to_owned()
    } else {
        format!("{HINT}. {ONE_VOLUME_HINT}")
    };
    findings
        .add(pod.change_policy_path(), message)
        .hint(hint)
        .caption("no policy")
        .related(mount.path(), "labelled mount");
}

/// Whether other pods can share the volume, and it is unknown whether 1.37 mounts it with a label.
fn is_effect_unknown(mount: &Mount, context: &Context) -> bool {
    match mount.source {
        VolumeSource::Claim(claim) => {
            let is_gate_on = true;
            let facts = context.facts;
            let answer = facts.mounts_with_label(context.namespace(), claim, is_gate_on);
            answer.is_none()
        }
        VolumeSource::ClaimTemplate => true,
        VolumeSource::Ephemeral => false,
    }
}

/// The same check in CEL, for the admission policies that an API server can run without the webhook.
fn twin(policy: &Policy, _: MirrorOptions) -> Twin {
    let mut variables = selinux::variables();
    variables.push(variables::namespace_setting::<ChangePolicy>(
        "required", policy,
    ));
    let findings = r#"
        variables.claimedVolumes[i].filter(volume,
          variables.required == '' && variables.changePolicy[i] == '' &&
          variables.labelledContainers[i].exists(c, volume in c.volumes)
        ).transformList(position, volume, position == 0,
          variables.podPath + '.securityContext.seLinuxChangePolicy: unset, so 1.37 may mount volume "' +
          string(volume) + '" with the SELinux label of this pod; ' +
          '$hint')"#;
    let findings = fill(findings, &[("hint", HINT)]);
    Twin::of_pods(has_labelled_volume(), variables, findings)
}

/// An object that violates this rule, which `devicegate verify` sends to a cluster as a dry run.
fn canary(context: &CanaryContext) -> Canary {
    let change_policy = context.accepted_change_policy();
    Canary::of_pod_spec(canary::pod_with_levels(&[Some("s0:c1,c2")], change_policy))
}
