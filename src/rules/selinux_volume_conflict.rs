//! Pods that share a disk must have it mounted with the same SELinux label. If two with different
//! labels meet on one node, the later one never starts.
//!
//! The kubelet mounts a volume with its pod's label if the volume's driver supports that. Before
//! Kubernetes 1.37 it does so only for ReadWriteOncePod volumes. A pod whose `seLinuxChangePolicy` is
//! `Recursive` has the files relabelled instead, so its mount has no label.
//!
//! The rule needs to know the other pods, so it cannot run as an admission policy in CEL.

use std::collections::HashMap;

use super::support::routing::{Calls, Requests, Routing};
use super::support::selinux::{self, LEVEL_HINT, ONE_VOLUME_HINT};
use super::support::{Breakage, Check, Context, Findings, Rule};
use crate::facts::Conflict;
use crate::object::{ClaimLabel, Mount, MountLabel, Pod, Replicas, SeLinuxLabel, VolumeSource};
use crate::policy::{KubernetesVersion, Mode};

pub const RULE: Rule = Rule {
    routing,
    needs_all_pods: true,
    breakage: Some(Breakage {
        since: KubernetesVersion::V1_37,
        check: Check::Pod(check),
    }),
    ..Rule::new(
        "selinux-volume-conflict",
        Mode::Warn,
        include_str!("selinux_volume_conflict.md"),
        Check::Pod(check),
    )
};

/// A pod without a label can conflict too. But on a cluster without SELinux, most pods with a claim are
/// like that, so they are worth a call only once this rule is enforced.
fn routing() -> Vec<Routing> {
    let unlabelled = Routing {
        calls: Calls::OnceEnforced,
        ..selinux::routing(selinux::HAS_VOLUME_CLAIM, selinux::HAS_VOLUME_CLAIM)
    };
    let labelled = selinux::has_labelled_volume();
    vec![
        Routing::fail_open(Requests::Workloads, vec![labelled]),
        unlabelled,
    ]
}

fn check(pod: &Pod, context: &Context, findings: &mut Findings) {
    // This object is only a kustomize patch. Its base may give the pod another label or policy.
    if context.object.is_kustomize_patch {
        return;
    }
    let mounts = pod.persistent_mounts();
    if mounts.is_empty() {
        return;
    }
    let is_recursive = pod.change_policy() == Some("Recursive");
    // Each PersistentVolumeClaim is compared with other pods once, and then removed from this map.
    let mut labels_to_compare = pod.claim_labels(context.awaits_defaults());
    let mut first_by_claim: HashMap<&str, (&Mount, SeLinuxLabel)> = HashMap::new();
    for mount in &mounts {
        let Some(claim) = claim_that_takes_a_label(mount, context) else {
            continue;
        };
        if let Some(label) = labels_to_compare.remove(claim) {
            report_conflict(mount, claim, &label, context, findings);
        }
        if let Some(label) = mount.label.filter(|label| label.is_explicit())
            && !is_recursive
        {
            let (first, first_label) = *first_by_claim.entry(claim).or_insert((mount, label));
            if first.volume != mount.volume && first_label != label {
                let message = format!(
                    "this pod mounts claim {claim:?} as two volumes, with labels {first_label} and \
                     {label}"
                );
                // From 1.35 the pod starts, with the label of one of the two on both mounts.
                findings
                    .add(mount.path(), message)
                    .hint(format!("give both containers the same seLinuxOptions user and level. {ONE_VOLUME_HINT}"))
                    .only_warn();
            }
        }
    }
}

/// The mount's PersistentVolumeClaim, if the kubelet is known to mount its volume with a label. Where
/// the volume or its driver is unknown, nothing is reported, so that a guess never denies a pod.
fn claim_that_takes_a_label<'a>(mount: &Mount<'a>, context: &Context) -> Option<&'a str> {
    let VolumeSource::Claim(claim) = mount.source else {
        return None;
    };
    let is_gate_on = context.has_selinux_mount_gate();
    let facts = context.facts;
    let takes_a_label = facts.mounts_with_label(context.namespace(), claim, is_gate_on)?;
    takes_a_label.then_some(claim)
}

/// Reports one other pod that mounts the same disk with another label than this pod's.
fn report_conflict(
    mount: &Mount,
    claim: &str,
    claim_label: &ClaimLabel,
    context: &Context,
    findings: &mut Findings,
) {
    let label = claim_label.under(context.selinux_defaults());
    let Some(other) = context
        .facts
        .volume_conflict(context.object, claim, claim_label)
    else {
        if label == MountLabel::Random {
            report_replicas(mount, claim, context, findings);
        }
        return;
    };
    if context.is_variable(&describe(label)) || context.is_variable(&describe(other.label)) {
        return;
    }
    // Whoever sent the request may have no right to know what runs in another namespace.
    let other_mount = if other.namespace == context.namespace() {
        format!("{} with {}", other.name, describe(other.label))
    } else {
        "a pod in another namespace differently".to_owned()
    };
    let message = format!(
        "this pod mounts the volume of claim {claim:?} with {}, and {other_mount}; on one node, the \
         later of the two never starts",
        describe(label)
    );
    let finding = findings
        .add(mount.path(), message)
        .hint(hint(label, &other, context));
    let is_assumed = label.is_of_namespace() || other.label.is_of_namespace();
    let is_certain = other.is_explicit || (context.policy.nodes_run_selinux && !is_assumed);
    // Denying a conflict with its own pods would keep a workload from ever rolling out a corrected label.
    if other.is_same_workload || !is_certain {
        finding.only_warn();
    }
}

fn hint(label: MountLabel, other: &Conflict, context: &Context) -> String {
    let advice = if other.is_same_workload {
        "the other is this workload's own; roll out with maxSurge: 0 or Recreate, so that the old \
         pods leave first"
    } else {
        "give every pod on the volume one level and one policy, or set Recursive on every labelled \
         one; on one alone it makes a conflict"
    };
    let may_describe_other = other.namespace == context.namespace();
    if label == MountLabel::Random || (other.label == MountLabel::Random && may_describe_other) {
        return format!("{advice}. {LEVEL_HINT}");
    }
    advice.to_owned()
}

/// Each replica of a workload gets a random level of its own. So does a DaemonSet's, but those never meet.
fn report_replicas(mount: &Mount, claim: &str, context: &Context, findings: &mut Findings) {
    let object = context.object;
    let replicas = object.read_as::<Replicas>().unwrap_or_default();
    let has_several = replicas
        .wanted_pods(&object.gvk.kind)
        .is_some_and(|count| count > 1);
    if !has_several || object.gvk.kind == "DaemonSet" {
        return;
    }
    let message = format!(
        "each pod of this workload mounts the volume of claim {claim:?} with a random level; on one \
         node, only the first of them starts"
    );
    // The replicas may be spread over nodes, so this is never certain.
    findings
        .add(mount.path(), message)
        .hint(LEVEL_HINT)
        .only_warn();
}

fn describe(label: MountLabel) -> String {
    match label {
        MountLabel::None => "no label".to_owned(),
        MountLabel::Fixed(label) => format!("label {label}"),
        MountLabel::OfNamespace(level) => format!("label {level}, which is its namespace's"),
        MountLabel::Random => "a random level".to_owned(),
    }
}
