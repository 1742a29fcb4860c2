//! What may happen to a pod spec after we have seen it, and before a scheduler does. Queues, operators
//! and admission plugins add tolerations to pods, or give the pods to another scheduler.

use serde_json::Value;

use super::known::KnownFacts;
use crate::object::{Object, Pod, Scheduler, WORKLOADS, visit_mappings};
use crate::text::glob_matches;

/// The extended resources by which schedulers such as HAMi's share a device out. Nodes need not list
/// them, and a webhook sends the pod to that scheduler after we have seen its workload.
const RESOURCES_OF_OTHER_SCHEDULERS: [&str; 10] = [
    "*/*mem",
    "*/*mem-percentage",
    "*/*-memory",
    "*/*cores",
    "*/*-core",
    "*/priority",
    "*/*.vMem",
    "*/*.vCore",
    "*/*.smlu.*",
    "koordinator.sh/*",
];

pub const KUEUE_LABEL: &str = "kueue.x-k8s.io/queue-name";

/// GKE gives a pod that selects one of these node labels a toleration for the taint of the same name.
const LABELS_WITH_TOLERATION: [&str; 2] = [
    "cloud.google.com/compute-class",
    "cloud.google.com/gke-spot",
];

/// Whether MultiKueue manages the workload, so that its pods are made in another cluster.
pub fn runs_in_another_cluster(object: &Object) -> bool {
    let is_multikueue = |manager: &Value| manager == "kueue.x-k8s.io/multikueue";
    // Of the built-in workloads, only Jobs and CronJobs have the field.
    (object.gvk.group == "batch" || is_custom(object))
        && object.may_have_key("managedBy")
        && has_field_outside_pod_specs(object, "managedBy", is_multikueue)
}

/// Whether an extended resource is one by which another scheduler shares a device out.
pub fn is_share_of_a_device(resource: &str) -> bool {
    let mut patterns = RESOURCES_OF_OTHER_SCHEDULERS.iter();
    patterns.any(|pattern| glob_matches(pattern, resource))
}

/// Whether a scheduler other than Kubernetes' own may give out the pod's extended resources.
pub fn may_have_another_scheduler(object: &Object, pod: &Pod) -> bool {
    let mut resources = pod.extended_resources();
    pod.spec.scheduler != Scheduler::Default
        || resources.any(|resource| is_share_of_a_device(resource.name))
        || object.gvk.group == "batch.volcano.sh"
        || (is_custom(object) && has_field_outside_pod_specs(object, "schedulerName", |_| true))
}

/// Whether a pod that has not been admitted yet may be given tolerations that we cannot foresee.
pub fn may_gain_tolerations(object: &Object, pod: &Pod, facts: KnownFacts) -> bool {
    let namespace = &object.meta.namespace;
    let namespace_adds_some = facts
        .namespace(namespace)
        .is_some_and(|namespace| namespace.has_default_tolerations);
    let gets_resource_by_default = !facts.default_limits(namespace).is_empty();
    let selects = |label: &&str| pod.spec.node_selector.get(label).is_some();
    namespace_adds_some
        || gets_resource_by_default
        || pod.spec.runtime_class_name.is_some()
        || LABELS_WITH_TOLERATION.iter().any(selects)
        || is_queued(object, pod)
        || (is_custom(object) && operator_may_add_tolerations(object, pod))
}

/// Whether Kueue admits the pods. It adds the tolerations of a ResourceFlavor.
pub fn is_queued(object: &Object, pod: &Pod) -> bool {
    // A CronJob has the label in its job template, and a custom resource may have it anywhere.
    if object.gvk.kind == "CronJob" || is_custom(object) {
        return object.may_have_key(KUEUE_LABEL);
    }
    pod.labels.get(KUEUE_LABEL).is_some() || object.meta.labels.get(KUEUE_LABEL).is_some()
}

/// A custom resource that has no whole pod template may keep its tolerations under any name.
fn operator_may_add_tolerations(object: &Object, pod: &Pod) -> bool {
    let is_whole_template = pod.path.pointer().to_lowercase().ends_with("template/spec");
    !is_whole_template || has_field_outside_pod_specs(object, "tolerations", |_| true)
}

fn is_custom(object: &Object) -> bool {
    !object.gvk.is_among(&WORKLOADS)
}

fn has_field_outside_pod_specs(object: &Object, key: &str, is_wanted: fn(&Value) -> bool) -> bool {
    let mut is_found = false;
    visit_mappings(object.value(), &mut |mapping| {
        let is_pod_spec = mapping.entries.contains_key("containers");
        is_found |= !is_pod_spec && mapping.entries.get(key).is_some_and(is_wanted);
    });
    is_found
}
