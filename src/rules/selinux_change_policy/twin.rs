//! The rule in CEL. Only the required value has a twin. The API server refuses an invalid value, and the
//! field on a Windows pod, before any admission policy runs.

use crate::cel::{self, fill};
use crate::object::NAMESPACE_LEVEL_ANNOTATION;
use crate::policy::{ChangePolicy, Policy};
use crate::rules::support::expressions::containers_of;
use crate::rules::support::selinux::{self, has_labelled_volume};
use crate::rules::support::twin::{MirrorOptions, Twin};
use crate::rules::support::variables;

pub fn twin(policy: &Policy, _: MirrorOptions) -> Twin {
    let has_label = |condition: &str| {
        let template = "
            variables.containersWithOptions[i].exists(c,
              ($condition) && c.volumes.exists(volume, volume in variables.persistentVolumes[i]))";
        fill(template, &[("condition", condition)])
    };
    let or_gets_one =
        |has_label: &str| format!("({has_label} ||\n{})", gets_namespace_level_twin());
    let has_any_label = has_label("c.isExplicit || c.isRandom");
    if policy.nodes_run_selinux {
        return twin_of(&or_gets_one(&has_any_label), policy);
    }
    let has_explicit_label = has_label("c.isExplicit");
    let has_only_other_labels = format!("{has_any_label} &&\n!{has_explicit_label}");
    let warnings = Twin {
        applies: has_labelled_volume(),
        ..twin_of(&has_only_other_labels, policy)
    };
    twin_of(&or_gets_one(&has_explicit_label), policy).with_warnings(warnings)
}

/// Whether `pod` is a template that mounts a persistent volume, and whose pods get their namespace's level.
fn gets_namespace_level_twin() -> String {
    let template = "
        request.kind.kind != 'Pod' && pod.?os.?name.orValue('') != 'windows' &&
        dyn(namespaceObject).metadata.?annotations[?$annotation].orValue('') != '' &&
        variables.containersWithOptions[i].all(c, c.isExplicit && !c.isRandom) &&
        !$containers.exists(c, c.?securityContext.?privileged.orValue(false)) &&
        $containers.exists(c,
          c.?volumeMounts.orValue([]).exists(mount, mount.name in variables.persistentVolumes[i]))";
    let values = [
        ("annotation", &*cel::string(NAMESPACE_LEVEL_ANNOTATION)),
        ("containers", &containers_of("pod")),
    ];
    fill(template, &values)
}

/// A twin that finds the wrong policy in a pod that meets `has_labelled_mount`.
fn twin_of(has_labelled_mount: &str, policy: &Policy) -> Twin {
    let mut variables = selinux::variables();
    variables.push(variables::namespace_setting::<ChangePolicy>(
        "required", policy,
    ));
    let findings = "
        variables.required != '' &&
        (variables.changePolicy[i] == '' ? 'MountOption' : variables.changePolicy[i]) != variables.required &&
        $hasLabelledMount
          ? [variables.podPath + '.securityContext.seLinuxChangePolicy: a pod with an SELinux label and a ' +
             'persistent volume needs ' + variables.required + ' here; ' +
             (variables.required == 'Recursive' ? 'set it on' : 'remove the field from') +
             ' every pod that shares the volume']
          : []";
    let findings = fill(findings, &[("hasLabelledMount", has_labelled_mount)]);
    let applies = format!(
        "{} ||\n{}",
        selinux::is_template_with_volume(),
        has_labelled_volume()
    );
    Twin::of_pods(applies, variables, findings)
}
