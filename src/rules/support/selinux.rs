//! What the SELinux rules share: advice, routing, and the CEL variables of their twins.

use super::expressions::containers_of;
use super::routing::{Requests, Routing, if_new_or_changed};
use super::twin::Variable;
use super::variables::per_pod;
use crate::cel::{self, fill};
use crate::object::DEFAULT_CHANGE_POLICY_LABEL;
use crate::policy::{ChangePolicy, LabelValue};

pub const LEVEL_HINT: &str = "Add a level to seLinuxOptions, or remove them: without one, the kubelet \
                              draws a random level for each mount";

pub const ONE_VOLUME_HINT: &str = "List the claim once under volumes, and use that one volume with two \
    mounts: a kubelet before 1.35 never starts a pod that lists a claim twice, even under Recursive";

/// Whether `pod` has a PersistentVolumeClaim that other pods can share.
pub const HAS_VOLUME_CLAIM: &str =
    "has(pod.volumes) && pod.volumes.exists(v, has(v.persistentVolumeClaim))";

/// Whether `pod` has a persistent volume, mounted or not.
const HAS_PERSISTENT_VOLUME: &str = "\
(has(pod.volumes) && pod.volumes.exists(v, has(v.persistentVolumeClaim) || has(v.ephemeral)) ||
 has(object.spec.volumeClaimTemplates))";

/// The parts of a pod spec that the SELinux rules read, in the form that [`if_new_or_changed`] takes.
const FIELDS: [&str; 4] = [
    "$pod.?securityContext.orValue({})",
    "$pod.?volumes.orValue([])",
    "$containers.map(c, c.?securityContext.?seLinuxOptions)",
    "$containers.map(c, c.?volumeMounts.orValue([]))",
];

/// Whether `pod` has a persistent volume, and SELinux options of its own or in a container.
pub fn has_labelled_volume() -> String {
    has_volume_and_options("pod.?securityContext.?seLinuxOptions.hasValue()")
}

/// Whether `pod` has a persistent volume, and a container with SELinux options or else meets a condition.
pub fn has_volume_and_options(pod_condition: &str) -> String {
    let template = "
        $hasVolume &&
        ($podCondition ||
         $containers.exists(c,
           c.?securityContext.?seLinuxOptions.hasValue()))";
    let values = [
        ("hasVolume", HAS_PERSISTENT_VOLUME),
        ("podCondition", pod_condition),
        ("containers", &containers_of("pod")),
    ];
    fill(template, &values)
}

/// Whether `pod` is a template with a persistent volume, whose pods may get their namespace's level.
pub fn is_template_with_volume() -> String {
    format!("request.kind.kind != 'Pod' &&\n{HAS_PERSISTENT_VOLUME}")
}

/// Sends the pod specs that meet `is_sent` to the webhook. The rule could deny those that meet
/// `could_be_denied`.
pub fn routing(is_sent: &str, could_be_denied: &str) -> Routing {
    let fails_closed = if_new_or_changed(could_be_denied, &FIELDS);
    Routing::fail_closed(Requests::Workloads, vec![is_sent.to_owned()], fails_closed)
}

/// Defines the twin of `Pod::persistent_mounts`. For each pod:
///
/// - `claimedVolumes` names the volumes that come from a PersistentVolumeClaim or its template;
/// - `persistentVolumes` names those and the ephemeral ones;
/// - `containersWithOptions` lists the containers that have SELinux options, their own or the pod's, as
///   `{label, isExplicit, isRandom, volumes}`. `label` is the SELinux user and the level, with a space
///   between them, or empty unless the label is explicit. `volumes` has a name for each mount.
/// - `labelledContainers` lists those whose label is explicit;
/// - `changePolicy` is its `seLinuxChangePolicy`, or else its namespace's default, or else empty.
pub fn variables() -> Vec<Variable> {
    let claimed_volumes = "
        pod.?volumes.orValue([]).filter(v, has(v.persistentVolumeClaim)).map(v, string(v.name)) +
        (request.kind.kind == 'StatefulSet' ? variables.objects[i].spec.?volumeClaimTemplates.orValue([]) : [])
          .map(claim, string(claim.?metadata.?name.orValue('')))";
    let persistent_volumes = "
        variables.claimedVolumes[i] +
        pod.?volumes.orValue([]).filter(v, has(v.ephemeral)).map(v, string(v.name))";
    let with_options = "
        $containers.filter(c,
          (c.?securityContext.?seLinuxOptions.hasValue() || pod.?securityContext.?seLinuxOptions.hasValue()) &&
          pod.?os.?name.orValue('') != 'windows'
        ).map(c,
          [c.?securityContext.?seLinuxOptions.orValue(pod.?securityContext.?seLinuxOptions.orValue({}))].map(options, {
            'label': dyn(!has(options.user) && !has(options.level) ? '' :
              string(options.?user.orValue('system_u')) + ' ' + string(options.?level.orValue(''))),
            'isExplicit': dyn(has(options.user) || has(options.level)),
            'isRandom': dyn(size(options) > 0 && !has(options.level)),
            'volumes': dyn(c.?volumeMounts.orValue([]).map(mount, mount.name))
          })[0])";
    let with_options = fill(with_options, &[("containers", &containers_of("pod"))]);
    let labelled = "variables.containersWithOptions[i].filter(c, c.isExplicit)";
    let change_policy = "
        string(pod.?securityContext.?seLinuxChangePolicy.orValue(
          request.kind.kind != 'Pod' && variables.namespaceLabels[?$label].orValue('') in $validValues
            ? variables.namespaceLabels[$label] : ''))";
    let values = [
        ("label", &*cel::string(DEFAULT_CHANGE_POLICY_LABEL)),
        ("validValues", &cel::list(ChangePolicy::names())),
    ];
    vec![
        Variable::new("claimedVolumes", per_pod(&fill(claimed_volumes, &[]))),
        Variable::new("persistentVolumes", per_pod(&fill(persistent_volumes, &[]))),
        Variable::new("containersWithOptions", per_pod(&with_options)),
        Variable::new("labelledContainers", per_pod(labelled)),
        Variable::new("changePolicy", per_pod(&fill(change_policy, &values))),
    ]
}
