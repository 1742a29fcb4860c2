//! A pod's `seLinuxChangePolicy` must be in the right place and have a valid value. A namespace's
//! label or the policy can also require one value of pods that put an SELinux label on a volume.

mod misplaced;
mod twin;

use schemars::JsonSchema;
use serde::Deserialize;

use super::support::canary::{self, Canary, CanaryContext};
use super::support::routing::{Calls, Requests, Routing};
use super::support::selinux::{self, has_labelled_volume};
use super::support::{Check, Context, Findings, Rule};
use crate::field::Edit;
use crate::finding::Fix;
use crate::object::{Mount, Pod, SeLinuxLabel};
use crate::policy::{ChangePolicy, LabelOption, LabelValue, Mode, OptionsType, RuleOptions};
use misplaced::{FIELD, parse_leniently, report_misplaced_fields};

pub const RULE: Rule = Rule {
    options: Some(OptionsType::of::<Options>()),
    routing,
    twin: Some(twin::twin),
    canary: Some(canary),
    fix_touches: &[FIELD],
    ..Rule::new(
        "selinux-change-policy",
        Mode::Enforce,
        include_str!("../selinux_change_policy.md"),
        Check::Pod(check),
    )
};

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Options {
    /// The policy that labelled pods need where no namespace label requires one.
    require: Option<ChangePolicy>,
}

impl RuleOptions for Options {
    const LABEL_OPTION: Option<LabelOption> = Some(LabelOption::of::<ChangePolicy>("require"));

    fn label_default(&self) -> Option<&'static str> {
        self.require.map(ChangePolicy::name)
    }
}

/// On OpenShift, a template without a label makes pods that have one. A match condition cannot see whether
/// a namespace gives its pods a level, so it cannot tell that such a template could be denied.
fn routing() -> Vec<Routing> {
    let templates = vec![selinux::is_template_with_volume()];
    vec![
        selinux::routing(&has_labelled_volume(), &has_labelled_volume()),
        Routing {
            calls: Calls::WhereChangePolicyIsRequired,
            ..Routing::fail_open(Requests::Workloads, templates)
        },
    ]
}

fn check(pod: &Pod, context: &Context, findings: &mut Findings) {
    // An API server refuses or drops a field that it does not know, so only a file can have one.
    if context.request.surface.is_file() {
        report_misplaced_fields(pod, context.object, findings);
    }
    let policy = match pod.change_policy() {
        Some(written) => validate(written, pod, context, findings),
        // The base that a patch applies to may set the field.
        None if context.object.is_kustomize_patch => None,
        None => {
            let default = context.selinux_defaults().change_policy;
            ChangePolicy::from_name(default.unwrap_or("MountOption"))
        }
    };
    if let Some(policy) = policy
        && let Some(required) = context.namespace_setting()
        && policy != required
    {
        report_wrong_policy(required, pod, context, findings);
    }
}

/// Returns the policy that a pod sets. If Kubernetes would refuse it, this adds a finding instead.
fn validate(
    written: &str,
    pod: &Pod,
    context: &Context,
    findings: &mut Findings,
) -> Option<ChangePolicy> {
    let path = pod.change_policy_path();
    if pod.is_windows() {
        let message = format!("a Windows pod cannot have {FIELD}");
        findings.add(path, message).hint("remove it");
        return None;
    }
    let Some(policy) = ChangePolicy::from_name(written) else {
        let fix = match parse_leniently(written) {
            Some(meant) => Fix::Edits(vec![Edit::Set(path.clone(), meant.name().into())]),
            None => Fix::None,
        };
        findings
            .add(path, format!("{written:?} is not a value of {FIELD}"))
            .hint("write Recursive or MountOption, in exactly that case")
            .fix(fix);
        return None;
    };
    // In a cluster, the API server has accepted the value already, so its gate must be on.
    let is_file = context.request.surface.is_file();
    if policy == ChangePolicy::MountOption && is_file && !context.has_selinux_mount_gate() {
        let version = context.policy.kubernetes_version;
        let message =
            format!("Kubernetes {version} refuses MountOption unless its SELinuxMount gate is on");
        findings
            .add(path, message)
            .hint("remove the field, which means the same");
        return None;
    }
    Some(policy)
}

/// The policy matters only if a container with an SELinux label mounts a persistent volume.
fn report_wrong_policy(
    required: ChangePolicy,
    pod: &Pod,
    context: &Context,
    findings: &mut Findings,
) {
    let defaults = context.selinux_defaults();
    let namespace_level = defaults.level.filter(|_| pod.takes_namespace_level());
    let has_label = |mount: &&Mount| match mount.label {
        Some(label) => label != SeLinuxLabel::Empty,
        None => namespace_level.is_some(),
    };
    let may_deny = |mount: &&Mount| mount.label.is_none_or(|label| context.may_deny_for(label));
    let mounts = pod.persistent_mounts();
    let mut labelled = mounts.iter().filter(has_label);
    let Some(mount) = labelled.clone().find(may_deny).or(labelled.next()) else {
        return;
    };

    let actual = match (pod.change_policy(), defaults.change_policy) {
        (Some(written), _) => written.to_owned(),
        (None, Some(default)) => format!("none, which means {default} in this namespace"),
        (None, None) => "none, which means MountOption".to_owned(),
    };
    let mut message = format!(
        "a pod with an SELinux label and a persistent volume needs {} here, and this one has {actual}",
        required.name(),
    );
    if let Some(level) = namespace_level.filter(|_| mount.label.is_none()) {
        message +=
            &format!(". Its label is {level}, which OpenShift gives the pods of this namespace");
    }
    let hint = match required {
        ChangePolicy::Recursive => {
            "set seLinuxChangePolicy: Recursive, on every pod that shares the volume"
        }
        ChangePolicy::MountOption if defaults.change_policy == Some("Recursive") => {
            "remove the namespace's label storage.openshift.io/selinux-change-policy, which fills in Recursive"
        }
        ChangePolicy::MountOption => "remove the field, from every pod that shares the volume",
    };
    let finding = findings
        .add(pod.change_policy_path(), message)
        .hint(hint)
        .steps_when_denied(". The field is in the pod's securityContext, and not in a container's")
        .caption("policy")
        .related(mount.path(), "labelled mount");
    if !may_deny(&mount) {
        finding.only_warn();
    }
}

/// Where the namespace gives its pods a level, a real workload names none, and so neither does this.
fn canary(context: &CanaryContext) -> Canary {
    let wrong_policy = if context.requires_recursive() {
        None
    } else {
        Some(ChangePolicy::Recursive)
    };
    let has_namespace_level = context
        .facts
        .selinux_defaults(context.namespace)
        .level
        .is_some();
    let level = if has_namespace_level {
        None
    } else {
        Some("s0:c1,c2")
    };
    Canary {
        depends_on_namespace_level: true,
        ..Canary::of_pod_spec(canary::pod_with_levels(&[level], wrong_policy))
    }
}
