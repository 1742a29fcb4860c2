//! The containers of one pod must agree on the SELinux label of each persistent volume. From
//! Kubernetes 1.37, a volume is mounted with one label, and a pod that asks for two never starts.

use std::collections::{HashMap, HashSet};

use super::support::canary::{self, Canary, CanaryContext};
use super::support::expressions::bind_in_value;
use super::support::routing::Routing;
use super::support::selinux::{self, LEVEL_HINT, has_labelled_volume};
use super::support::twin::{MirrorOptions, Twin, Variable};
use super::support::variables::per_pod;
use super::support::{Breakage, Check, Context, Findings, Rule};
use crate::cel::fill;
use crate::finding::Finding;
use crate::object::{Mount, Pod, SeLinuxLabel};
use crate::policy::{KubernetesVersion, Mode, Policy};

pub const RULE: Rule = Rule {
    routing,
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

const EMPTY_OPTIONS_HINT: &str =
    "Remove `seLinuxOptions: {}`, which replaces the pod's options with the empty label";

/// Containers that all inherit one level from their pod cannot clash. On OpenShift, most pods are like that.
fn routing() -> Vec<Routing> {
    let has_no_level = "pod.?securityContext.?seLinuxOptions.hasValue() && \
                        !has(pod.securityContext.seLinuxOptions.level)";
    let could_clash = selinux::has_volume_and_options(has_no_level);
    vec![selinux::routing(&has_labelled_volume(), &could_clash)]
}

/// A mount by a container that has SELinux options.
#[derive(Clone, Copy)]
struct LabelledMount<'a> {
    mount: &'a Mount<'a>,
    label: SeLinuxLabel<'a>,
}

/// Two mounts of a volume with different labels, and how many labels it has in all.
struct Clash<'a> {
    first: LabelledMount<'a>,
    second: LabelledMount<'a>,
    label_count: usize,
}

fn check(pod: &Pod, context: &Context, findings: &mut Findings) {
    // The base that a patch applies to may give these containers other labels.
    if context.object.is_kustomize_patch {
        return;
    }
    let mounts = pod.persistent_mounts();
    let mut volumes: Vec<&str> = Vec::new();
    let mut mounts_by_volume: HashMap<&str, Vec<LabelledMount>> = HashMap::new();
    for mount in &mounts {
        if let Some(label) = mount.label
            && !context.is_variable(&label.to_string())
        {
            let of_volume = mounts_by_volume.entry(mount.volume).or_default();
            if of_volume.is_empty() {
                volumes.push(mount.volume);
            }
            of_volume.push(LabelledMount { mount, label });
        }
    }
    for mounts in volumes.iter().filter_map(|name| mounts_by_volume.get(name)) {
        let clash = find_clash(mounts, SeLinuxLabel::is_random);
        if context.policy.nodes_run_selinux {
            if let Some(clash) = clash {
                report(&clash, findings);
            }
        } else if let Some(explicit_clash) = find_explicit_clash(mounts) {
            report(&explicit_clash, findings);
        } else if let Some(clash) = clash {
            report(&clash, findings).only_warn();
        }
    }
}

/// Finds a clash that the users and levels in the pod spec show by themselves.
fn find_explicit_clash<'a>(mounts: &[LabelledMount<'a>]) -> Option<Clash<'a>> {
    let mut mounts = mounts.to_vec();
    mounts.retain(|mount| mount.label.is_explicit());
    find_clash(&mounts, |_| false)
}

/// Compares the mounts of one volume. A label that `is_unique` differs from every other, even a like one.
fn find_clash<'a>(
    mounts: &[LabelledMount<'a>],
    is_unique: fn(SeLinuxLabel<'a>) -> bool,
) -> Option<Clash<'a>> {
    let mut seen = HashSet::new();
    let mut with_new_label = mounts
        .iter()
        .copied()
        .filter(|mount| is_unique(mount.label) || seen.insert(mount.label));
    Some(Clash {
        first: with_new_label.next()?,
        second: with_new_label.next()?,
        label_count: 2 + with_new_label.count(),
    })
}

fn report<'f>(clash: &Clash, findings: &'f mut Findings) -> &'f mut Finding {
    let Clash { first, second, .. } = clash;
    let (first_name, second_name) = (&first.mount.container.name, &second.mount.container.name);
    let volume = first.mount.volume;
    let mounts = if first_name == second_name && first.label.is_random() {
        format!(
            "container {first_name:?} ({}) mounts volume {volume:?} twice,",
            first.label
        )
    } else {
        format!(
            "containers {first_name:?} ({}) and {second_name:?} ({}) mount volume {volume:?}",
            first.label, second.label
        )
    };
    let message =
        format!("{mounts} with different SELinux labels; on Kubernetes 1.37 the pod never starts");

    let labels = [first.label, second.label];
    let mut hints = vec![HINT];
    if labels.iter().any(|label| label.is_random()) {
        hints.push(LEVEL_HINT);
    }
    if labels.contains(&SeLinuxLabel::Empty) {
        hints.push(EMPTY_OPTIONS_HINT);
    }
    findings
        .add(second.mount.path(), message)
        .hint(hints.join(". "))
        .caption("one label")
        .related(first.mount.path(), "another label")
        .violations(clash.label_count - 1)
}

/// This rule's twin: the same check in CEL. The twins of all rules make up the mirror, which is the
/// admission policies that an API server can run without the webhook.
fn twin(policy: &Policy, _: MirrorOptions) -> Twin {
    let any_clash = format!("{} > 1", label_count_twin());
    if policy.nodes_run_selinux {
        return twin_of("clashingVolumes", &any_clash, &label_count_twin());
    }
    let explicit_count = distinct_labels_twin("variables.labelledContainers[i]");
    let only_other_clash = format!("{explicit_count} < 2 &&\n{any_clash}");
    let warnings = twin_of(
        "otherClashingVolumes",
        &only_other_clash,
        &label_count_twin(),
    );
    twin_of(
        "clashingVolumes",
        &format!("{explicit_count} > 1"),
        &explicit_count,
    )
    .with_warnings(warnings)
}

/// A twin that finds each `volume` that has a clash, and keeps them in `variable`. Each of
/// a volume's labels after the first is one violation.
///
/// The CEL runs for the new object, where `i` is 0, and for the old one of an UPDATE, where it is 1.
/// `variables.podPath` is where the pod spec is in the object, such as `spec.template.spec`.
fn twin_of(variable: &'static str, has_clash: &str, label_count: &str) -> Twin {
    // A StatefulSet can name one volume twice, by a template and under `volumes`. `indexOf` finds the
    // first position of a name, so only that one is kept.
    let clashing_volumes = "
        variables.persistentVolumes[i].transformList(position, volume,
          $hasClash &&
          variables.persistentVolumes[i].indexOf(volume) == position,
          volume)";
    let clashing_volumes = per_pod(&fill(clashing_volumes, &[("hasClash", has_clash)]));
    let mut variables = selinux::variables();
    variables.push(Variable::new(variable, clashing_volumes));

    let findings = r#"
        variables.$variable[i].map(volume,
          variables.podPath + '.volumes: containers mount volume "' + string(volume) + '" with different SELinux labels; ' +
          '$hint' +
          (variables.containersWithOptions[i].exists(c, c.isRandom && volume in c.volumes) ?
            '. $levelHint' : ''))"#;
    let findings = fill(
        findings,
        &[
            ("variable", variable),
            ("hint", HINT),
            ("levelHint", LEVEL_HINT),
        ],
    );
    let violations = "
        variables.$variable[i].map(volume,
          $labelCount - 1
        ).sum()";
    let violations = per_pod(&fill(
        violations,
        &[("variable", variable), ("labelCount", label_count)],
    ));
    Twin::of_pods(has_labelled_volume(), variables, findings).counting_violations(violations)
}

/// The number of different labels among those of `containers` that mount `volume`.
fn distinct_labels_twin(containers: &str) -> String {
    let labels = format!("{containers}.filter(c, volume in c.volumes).map(c, string(c.label))");
    let count =
        "size(labels.transformList(position, label, labels.indexOf(label) == position, label))";
    bind_in_value("labels", &labels, count)
}

/// The number of labels that the kubelet sees on `volume`. Each mount with a random level counts as one.
fn label_count_twin() -> String {
    let template = "
        ($distinct +
         variables.containersWithOptions[i].map(c, c.isRandom ? size(c.volumes.filter(v, v == volume)) : 0).sum())";
    let not_random = "variables.containersWithOptions[i].filter(c, !c.isRandom)";
    fill(template, &[("distinct", &distinct_labels_twin(not_random))])
}

/// An object that violates this rule, which `devicegate verify` sends to a cluster as a dry run.
fn canary(context: &CanaryContext) -> Canary {
    let levels = [Some("s0:c1,c2"), Some("s0:c3,c4")];
    Canary::of_pod_spec(canary::pod_with_levels(
        &levels,
        context.accepted_change_policy(),
    ))
}
