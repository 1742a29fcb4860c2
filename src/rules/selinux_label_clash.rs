//! The containers of one pod must agree on the SELinux label of each persistent volume. From
//! Kubernetes 1.37, a volume is mounted with one label, and a pod that asks for two never starts.

use std::collections::{HashMap, HashSet};

use super::support::canary::{self, Canary, CanaryContext};
use super::support::expressions::{bind, bind_in_value, has_labelled_volume};
use super::support::routing::Routing;
use super::support::twin::{MirrorOptions, Twin, Variable};
use super::support::variables::per_pod;
use super::support::{Breakage, Check, Context, Findings, Rule, variables};
use crate::cel::fill;
use crate::object::{Mount, Pod, SeLinuxLabel};
use crate::policy::{KubernetesVersion, Mode, Policy};

pub const RULE: Rule = Rule {
    routing: Routing::of_labelled_volumes,
    twin: Some(twin),
    canary: Some(canary),
    breakage: Some(Breakage {
        since: KubernetesVersion::V1_37,
        check: Check::Pod(check),
    }),
    ..Rule::new(
        "selinux-label-clash",
        Mode::Enforce,
        include_str!("selinux_label_clash.md"),
        Check::Pod(check),
    )
};

/// `seLinuxChangePolicy: Recursive` cures a clash between two pods, so users try it for this one too.
/// But the kubelet refuses two labels within one pod under either change policy.
const HINT: &str = "give both the same seLinuxOptions user and level, or separate volumes; \
                    Recursive does not help";

fn check(pod: &Pod, context: &Context, findings: &mut Findings) {
    // The base that a patch applies to may give these containers other labels.
    if context.object.is_kustomize_patch {
        return;
    }
    let mut mounts = pod.persistent_mounts();
    mounts.retain(|mount| {
        !mount
            .label
            .is_some_and(|it| context.is_variable(&it.to_string()))
    });
    let mut labels_by_volume: HashMap<&str, HashSet<SeLinuxLabel>> = HashMap::new();
    for mount in &mounts {
        let labels = labels_by_volume.entry(mount.volume).or_default();
        labels.extend(mount.label);
    }
    let mut first_by_volume: HashMap<&str, (&Mount, SeLinuxLabel)> = HashMap::new();
    for mount in &mounts {
        let Some(label) = mount.label else {
            continue;
        };
        let (first, first_label) = *first_by_volume
            .entry(mount.volume)
            .or_insert((mount, label));
        if label == first_label {
            continue;
        }
        // Taking its labels out leaves each volume with one finding.
        let Some(labels) = labels_by_volume.remove(mount.volume) else {
            continue;
        };
        let message = format!(
            "containers {:?} ({first_label}) and {:?} ({label}) mount volume {:?} with different \
             SELinux labels; on Kubernetes 1.37 the pod never starts",
            first.container.name, mount.container.name, mount.volume
        );
        findings
            .add(mount.path(), message)
            .hint(HINT)
            .caption("one label")
            .related(first.path(), "another label")
            .violations(labels.len() - 1);
    }
}

/// This rule's twin: the same check in CEL. The twins of all rules make up the mirror, which is the
/// admission policies that an API server can run without the webhook.
///
/// The CEL runs for the new object, where `i` is 0, and for the old one of an UPDATE, where it is 1.
/// `variables.podPath` is where the pod spec is in the object, such as `spec.template.spec`.
fn twin(_: &Policy, _: MirrorOptions) -> Twin {
    let mut variables = variables::selinux();
    variables.push(Variable::new("clashingVolumes", clashing_volumes_twin()));
    let findings = r#"
        variables.clashingVolumes[i].map(volume,
          variables.podPath + '.volumes: containers mount volume "' + string(volume) + '" with different SELinux labels; ' +
          '$hint')"#;
    let findings = fill(findings, &[("hint", HINT)]);
    Twin::of_pods(has_labelled_volume(), variables, findings).counting_violations(violations_twin())
}

/// The SELinux label of each container that has one and mounts `volume`.
const LABELS_ON_VOLUME: &str =
    "variables.labelledContainers[i].filter(c, volume in c.volumes).map(c, string(c.label))";

/// The names of the volumes that are mounted with more than one label.
fn clashing_volumes_twin() -> String {
    let labels_differ = "labels.exists(label, label != labels[0])";
    let has_clash = bind("labels", LABELS_ON_VOLUME, labels_differ);
    // A StatefulSet can name one volume twice, by a template and under `volumes`. `indexOf` finds the
    // first position of a name, so only that one is kept.
    let template = "
        variables.persistentVolumes[i].transformList(position, volume,
          $hasClash &&
          variables.persistentVolumes[i].indexOf(volume) == position,
          volume)";
    per_pod(&fill(template, &[("hasClash", &has_clash)]))
}

/// Each different label on a volume, after the first, is one violation.
fn violations_twin() -> String {
    let count =
        "size(labels.transformList(position, label, labels.indexOf(label) == position, label)) - 1";
    let of_volume = bind_in_value("labels", LABELS_ON_VOLUME, count);
    let template = "
        variables.clashingVolumes[i].map(volume,
          $ofVolume
        ).sum()";
    per_pod(&fill(template, &[("ofVolume", &of_volume)]))
}

/// An object that violates this rule, which `devicegate verify` sends to a cluster as a dry run.
fn canary(context: &CanaryContext) -> Canary {
    let levels = ["s0:c1,c2", "s0:c3,c4"];
    Canary::of_pod_spec(canary::pod_with_levels(
        &levels,
        context.accepted_change_policy(),
    ))
}
