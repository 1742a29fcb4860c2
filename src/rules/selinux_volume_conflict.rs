//! Pods that share a disk must have it mounted with the same SELinux label. If two with different
//! labels meet on one node, the later one never starts.
//!
//! The kubelet mounts a volume with its pod's label if the volume's driver supports that. Before
//! Kubernetes 1.37 it does so only for ReadWriteOncePod volumes. A pod whose `seLinuxChangePolicy` is
//! `Recursive` has the files relabelled instead, so its mount has no label.
//!
//! The rule needs to know the other pods, so it cannot run as an admission policy in CEL.

use std::collections::HashMap;

use super::support::routing::Routing;
use super::support::{Breakage, Check, Context, Findings, Rule};
use crate::facts::kinds::pod::mount_labels;
use crate::object::{Mount, Pod, SeLinuxLabel, VolumeSource};
use crate::policy::{KubernetesVersion, Mode};

pub const RULE: Rule = Rule {
    // The API server sends the pods with an SELinux label and a persistent volume to the webhook.
    routing: Routing::of_labelled_volumes,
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
    let mut labels_to_compare = mount_labels(pod);
    let mut first_by_claim: HashMap<&str, (&Mount, SeLinuxLabel)> = HashMap::new();
    for mount in &mounts {
        let Some(claim) = claim_that_takes_a_label(mount, context) else {
            continue;
        };
        if let Some(label) = labels_to_compare.remove(claim) {
            report_other_pod(mount, claim, &label, context, findings);
        }
        if let Some(label) = mount.label
            && !is_recursive
        {
            let (first, first_label) = *first_by_claim.entry(claim).or_insert((mount, label));
            if first.volume != mount.volume && first_label != label {
                let message = format!(
                    "this pod mounts claim {claim:?} as two volumes, with labels {first_label} and \
                     {label}"
                );
                // The kubelet does not compare a pod's volumes with each other, so it is not certain
                // what happens.
                findings
                    .add(mount.path(), message)
                    .hint("give both containers the same seLinuxOptions user and level")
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

/// Reports one other pod that mounts the same disk with another label than this pod's `label`. If
/// there are several, it is one from another workload.
fn report_other_pod(
    mount: &Mount,
    claim: &str,
    label: &str,
    context: &Context,
    findings: &mut Findings,
) {
    let Some(other) = context
        .facts
        .pod_with_other_label(context.object, claim, label)
    else {
        return;
    };
    if context.is_variable(label) || context.is_variable(other.label) {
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
    let finding = findings.add(mount.path(), message);
    if other.is_same_workload {
        // Denying this would keep a workload from ever rolling out a corrected label.
        finding.only_warn().hint(
            "the other is this workload's own; roll out with maxSurge: 0 or Recreate, so that the \
             old pods leave first",
        );
    } else {
        finding.hint(
            "give every pod on the volume one level and one policy, or set Recursive on every \
             labelled one; on one alone it makes a conflict",
        );
    }
}

fn describe(label: &str) -> String {
    if label.is_empty() {
        "no label".to_owned()
    } else {
        format!("label {label}")
    }
}
