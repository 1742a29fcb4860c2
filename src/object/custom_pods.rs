//! Finds the pods that a custom resource describes, by the layout that the table gives its kind.

use serde::Deserialize;
use serde_json::Value;

use super::custom::{self, Layout};
use super::fields::StringMap;
use super::keys::may_have_key;
use super::kind::Gvk;
use super::kserve;
use super::meta::read_known_annotations;
use super::nim;
use super::parse::read_at;
use super::pod::{Merge, Pod};
use super::unreadable::Unreadable;
use super::walk::{Mapping, visit_mappings};

/// Whether the object is worth searching with [`find_pods`], which needs it as a tree.
pub fn may_hold_pods(gvk: &Gvk, json: &str) -> bool {
    match custom::layout_of(gvk) {
        Layout::NoPods => false,
        Layout::InferenceService | Layout::NimService | Layout::NimPipeline => true,
        Layout::PodSpecs | Layout::BasePodSpecs | Layout::LlmInferenceService => {
            may_have_key(json, "containers")
        }
    }
}

/// Every pod spec in the object. A pod spec whose template has no labels gets `object_labels`.
pub fn find_pods(
    gvk: &Gvk,
    object: &Value,
    object_labels: &StringMap,
) -> Result<Vec<Pod>, Unreadable> {
    let layout = custom::layout_of(gvk);
    let mut pods = match layout {
        Layout::NimService => Vec::from_iter(nim::pod_of_service(object, object_labels)),
        Layout::NimPipeline => nim::pods_of_pipeline(object, object_labels),
        _ => read_pod_specs(gvk, layout, object, object_labels)?,
    };
    match layout {
        Layout::InferenceService => kserve::complete_predictors(&mut pods, object),
        Layout::LlmInferenceService => kserve::complete_llm_workloads(&mut pods, object),
        Layout::BasePodSpecs => {
            for pod in &mut pods {
                pod.merge = Merge::IsBase;
            }
        }
        _ => {}
    }
    Ok(pods)
}

/// In a kind that is known to have Kubernetes' schema, a pod spec that cannot be read is an error.
/// In any other it is left out, because it is more likely something else with a list of containers.
fn read_pod_specs(
    gvk: &Gvk,
    layout: Layout,
    object: &Value,
    object_labels: &StringMap,
) -> Result<Vec<Pod>, Unreadable> {
    let mut results = Vec::new();
    visit_mappings(object, &mut |mapping| {
        let containers = mapping.entries.get("containers");
        if layout == Layout::InferenceService && kserve::is_component(mapping.path) {
            let pod = read_pod(&mapping, object_labels);
            results.push(pod.and_then(|pod| kserve::with_keyed_containers(pod, &mapping)));
        } else if containers.is_some_and(Value::is_array) {
            results.push(read_pod(&mapping, object_labels));
        }
    });
    if !custom::row_of(gvk).is_some_and(|row| row.has_pod_schema) {
        results.retain(Result::is_ok);
    }
    results.into_iter().collect()
}

fn read_pod(mapping: &Mapping, object_labels: &StringMap) -> Result<Pod, Unreadable> {
    let mut pod = Pod {
        path: mapping.path.clone(),
        labels: template_labels(mapping).unwrap_or_else(|| object_labels.clone()),
        spec: read_at(mapping.entries, mapping.path)?,
        ..Pod::default()
    };
    if let Some(annotations) = template_annotations(mapping) {
        pod.find_gpu_shares(&annotations);
    }
    Ok(pod)
}

fn template_labels(pod_spec: &Mapping) -> Option<StringMap> {
    let labels = pod_spec.parent?.pointer("/metadata/labels")?;
    StringMap::deserialize(labels).ok()
}

/// The annotations that the pods get. Those of the object itself are not among them.
fn template_annotations(pod_spec: &Mapping) -> Option<StringMap> {
    let (template, key) = pod_spec.path.split_key()?;
    if key != "spec" || template.steps().is_empty() {
        return None;
    }
    read_known_annotations(pod_spec.parent?.pointer("/metadata/annotations")?).ok()
}
