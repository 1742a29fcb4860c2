//! Finds the device requests in an object that no rule sees, or sees only in part.
//!
//! The schema of such an object is unknown, so the names of its keys are the only evidence. They
//! decide nothing but whether a report mentions the request.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::any_kind::Object;
use super::container::is_extended_resource;
use super::custom::{self, Layout};
use super::dra;
use super::kai;
use super::kind::Gvk;
use super::kserve::MANAGED_CLASS_ANNOTATIONS;
use super::pod::{Merge, Pod};
use super::quantity;
use super::scheduler::Scheduler;
use super::workload::WORKLOADS;
use crate::field::{FieldPath, Step};

/// A device request that was seen and could not be judged.
pub struct UnjudgedRequest {
    pub field: FieldPath,
    pub message: String,
}

impl UnjudgedRequest {
    /// Whether it is made through DRA. An entry of a list is always a claim.
    pub fn is_by_claim(&self) -> bool {
        self.field.split_key().is_none_or(|(_, key)| {
            CLAIM_KEYS.contains(&key)
                || MANAGED_CLASS_ANNOTATIONS.contains(&key)
                || key == "deviceClassName"
        })
    }

    /// The extended resource or KAI's annotation that is its key, if it has such a key.
    pub fn resource(&self) -> Option<&str> {
        let (_, key) = self.field.split_key()?;
        (is_extended_resource(key) || kai::ANNOTATIONS.contains(&key)).then_some(key)
    }
}

/// Tells whether an extended resource is a device. The policy may ignore some.
pub type IsDevice<'a> = &'a dyn Fn(&str) -> bool;

impl Object<'_> {
    /// The device requests that judging this object leaves out. Those below the paths in
    /// `judged_elsewhere` are somebody else's to judge.
    pub fn unjudged_requests(
        &self,
        judged_elsewhere: &[FieldPath],
        is_device: IsDevice,
    ) -> Vec<UnjudgedRequest> {
        let mut requests = requests_by_placeholder(self);
        for pod in &self.pods {
            requests.extend(shares_of_another_scheduler(pod));
            requests.extend(request_of_unmerged_pod(pod, is_device));
        }
        let is_searched = !self.gvk.is_among(&WORKLOADS) && !only_mentions_devices(&self.gvk);
        if is_searched && self.may_have_key_that(may_be_request) {
            let mut judged = HashSet::from_iter(judged_elsewhere.iter().map(FieldPath::pointer));
            judged.extend(self.pods.iter().flat_map(judged_fields));
            let mut search = Search {
                reason: format!(
                    "was not judged, because devicegate cannot tell what this {} makes of it",
                    self.gvk.kind
                ),
                judged,
                is_device,
                found: &mut requests,
            };
            search.visit(self.value(), &FieldPath::default());
        }
        requests
    }
}

/// The device requests anywhere in an object that cannot be read as its kind.
pub fn requests_in_unreadable(gvk: &Gvk, json: &str, is_device: IsDevice) -> Vec<UnjudgedRequest> {
    let mut requests = Vec::new();
    let mut search = Search {
        reason: format!(
            "was not fully judged, because this {} cannot be read",
            gvk.kind
        ),
        judged: HashSet::new(),
        is_device,
        found: &mut requests,
    };
    let value = serde_json::from_str(json).unwrap_or_default();
    search.visit(&value, &FieldPath::default());
    requests
}

/// Quotas, flavours, autoscalers, schemas and the like name devices without asking for one. That a
/// group ends in `k8s.io` proves nothing, because `sparkoperator.k8s.io` does too.
fn only_mentions_devices(gvk: &Gvk) -> bool {
    !gvk.is_among(&WORKLOADS) && custom::layout_of(gvk) == Layout::NoPods
}

/// How the placeholders of OpenShift, Flux, Kyverno, Argo and the like start.
const PLACEHOLDER_STARTS: [&str; 3] = ["${", "$(", "{{"];

/// Whether a resource's name is yet to be filled in, so that the rules pass over it.
fn is_placeholder(name: &str) -> bool {
    let mut starts = PLACEHOLDER_STARTS.iter();
    starts.any(|start| name.starts_with(start)) && !is_extended_resource(name)
}

/// The resources of an object's containers whose names are placeholders. Any of them may be a device.
fn requests_by_placeholder(object: &Object) -> Vec<UnjudgedRequest> {
    let mut requests = Vec::new();
    if !object.json().contains('$') && !object.json().contains("{{") {
        return requests;
    }
    if !object.may_have_key_that(is_placeholder) {
        return requests;
    }
    for container in object.pods.iter().flat_map(Pod::containers) {
        let mut listed = HashSet::new();
        for section in ["resources.limits", "resources.requests"] {
            let path = container.path().join(section);
            let amounts = object.field(&path).and_then(Value::as_object);
            for (name, amount) in amounts.into_iter().flatten() {
                if is_placeholder(name) && is_amount(amount) && listed.insert(name) {
                    requests.push(UnjudgedRequest {
                        field: path.clone().key(name),
                        message: format!("{name} was not judged, because it is a placeholder"),
                    });
                }
            }
        }
    }
    requests
}

/// KAI can be installed under another name, which cannot be told from that of any other scheduler.
fn shares_of_another_scheduler(pod: &Pod) -> Vec<UnjudgedRequest> {
    if pod.spec.scheduler == Scheduler::Kai {
        return Vec::new();
    }
    let unjudged = |share: &kai::GpuShare| UnjudgedRequest {
        field: share.path.clone(),
        message: format!(
            "{} was not judged, because schedulerName is not {}",
            share.annotation,
            kai::SCHEDULER
        ),
    };
    pod.gpu_shares.iter().map(unjudged).collect()
}

/// The first device request of a pod spec whose other half is unknown.
fn request_of_unmerged_pod(pod: &Pod, is_device: IsDevice) -> Option<UnjudgedRequest> {
    let reason = match &pod.merge {
        Merge::None | Merge::IsBase => return None,
        Merge::Unknown(reason) => (*reason).to_owned(),
        Merge::WithRuntime { name, .. } => {
            format!(
                "KServe merges this predictor with the runtime {name:?}, whose devices are not known"
            )
        }
    };
    let field = if pod.spec.resource_claims.is_empty() {
        let mut resources = pod.extended_resources();
        resources.find(|resource| is_device(resource.name))?.path()
    } else {
        pod.claim_path(0)
    };
    let message = format!("this request was judged alone, and not in its final pod: {reason}");
    Some(UnjudgedRequest { field, message })
}

/// The fields of a pod that the rules read, as JSON Pointers.
fn judged_fields(pod: &Pod) -> Vec<String> {
    let mut fields = Vec::new();
    for container in pod.containers() {
        fields.push(container.path().join("resources.limits"));
        fields.push(container.path().join("resources.requests"));
    }
    fields.extend((0..pod.spec.resource_claims.len()).map(|index| pod.claim_path(index)));
    fields.extend(pod.gpu_shares.iter().map(|share| share.path.clone()));
    fields.iter().map(FieldPath::pointer).collect()
}

const CLAIM_KEYS: [&str; 2] = ["resourceClaimName", "resourceClaimTemplateName"];
/// Some operators take a count under one of these keys, and choose the resource themselves.
const COUNT_KEYS: [&str; 2] = ["gpu", "gpus"];

fn may_be_request(key: &str) -> bool {
    is_extended_resource(key)
        || is_placeholder(key)
        || CLAIM_KEYS.contains(&key)
        || COUNT_KEYS.contains(&key)
        || kai::ANNOTATIONS.contains(&key)
        || matches!(key, "deviceClassName" | "deviceName")
}

/// A search through one object.
struct Search<'a> {
    /// The rest of each message, after the name of the request.
    reason: String,
    /// The JSON Pointers of the fields to pass over.
    judged: HashSet<String>,
    is_device: IsDevice<'a>,
    found: &'a mut Vec<UnjudgedRequest>,
}

impl Search<'_> {
    /// The depth of a parsed tree is limited, which bounds this recursion.
    fn visit(&mut self, value: &Value, path: &FieldPath) {
        if self.judged.contains(&path.pointer()) {
            return;
        }
        if let Some(entries) = value.as_object() {
            self.visit_mapping(entries, path);
        }
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            if item.is_object() || item.is_array() {
                self.visit(item, &path.clone().index(index));
            }
        }
    }

    fn visit_mapping(&mut self, entries: &Map<String, Value>, path: &FieldPath) {
        let gvk = type_of(entries);
        let is_nested_claim = gvk.as_ref().and_then(dra::claim_spec_path).is_some();
        let may_hold_requests = is_nested_claim || entries.contains_key("items");
        if gvk.as_ref().is_some_and(only_mentions_devices) && !may_hold_requests {
            return;
        }
        let is_an_object = gvk.is_some() || path.steps().is_empty();
        for (key, value) in entries {
            if is_an_object && key == "status" {
                continue;
            }
            if let Some(request) = self.describe(path, key, value) {
                self.add(path.clone().key(key), &request);
            } else if key == "requests" {
                let rest = without_repeats_of_limits(value, entries.get("limits"));
                self.visit(&rest, &path.clone().key(key));
            } else if value.is_object() || value.is_array() {
                self.visit(value, &path.clone().key(key));
            }
        }
    }

    fn add(&mut self, field: FieldPath, request: &str) {
        if self.judged.contains(&field.pointer()) {
            return;
        }
        let message = format!("{request} {}", self.reason);
        self.found.push(UnjudgedRequest { field, message });
    }

    /// Names what an entry of the mapping at `path` asks for, if it is a device request.
    fn describe(&self, path: &FieldPath, key: &str, value: &Value) -> Option<String> {
        if !may_be_request(key) {
            return None;
        }
        let text = value.as_str().unwrap_or_default();
        let parent = lowercase_keys(path).next_back().unwrap_or_default();
        let is_below = |part: &str| lowercase_keys(path).any(|key| key.contains(part));

        if CLAIM_KEYS.contains(&key) && !text.is_empty() {
            return Some(format!("the claim {text:?}"));
        }
        let is_class_of_request = key == "deviceClassName" && is_below("devices");
        let is_class_in_annotation = MANAGED_CLASS_ANNOTATIONS.contains(&key);
        if (is_class_of_request || is_class_in_annotation) && !text.is_empty() {
            return Some(format!("the request for DeviceClass {text:?}"));
        }
        if kai::ANNOTATIONS.contains(&key) && parent.ends_with("annotations") && is_amount(value) {
            return Some(key.to_owned());
        }
        let holds_amounts = ["limits", "requests", "resources"].contains(&parent.as_str());
        let is_resource =
            COUNT_KEYS.contains(&key) || is_placeholder(key) || self.is_device_resource(key);
        if is_resource && holds_amounts && is_below("resource") && is_amount(value) {
            return Some(key.to_owned());
        }
        // KubeVirt writes `deviceName: NAME`, and Spark writes `gpu: {name: NAME, quantity: 1}`.
        if key == "deviceName" && is_below("devices") && self.is_device_resource(text) {
            return Some(text.to_owned());
        }
        if key == "gpu" && value.get("quantity").is_some_and(is_amount) {
            return Some(key.to_owned());
        }
        None
    }

    fn is_device_resource(&self, name: &str) -> bool {
        is_extended_resource(name) && (self.is_device)(name)
    }
}

fn type_of(entries: &Map<String, Value>) -> Option<Gvk> {
    let text = |key| entries.get(key).and_then(Value::as_str);
    Some(Gvk::new(text("apiVersion")?, text("kind")?))
}

fn lowercase_keys(path: &FieldPath) -> impl DoubleEndedIterator<Item = String> {
    path.steps().iter().filter_map(|step| match step {
        Step::Key(key) => Some(key.to_ascii_lowercase()),
        Step::Index(_) => None,
    })
}

/// Whether a value is more than zero, or is a placeholder that may become so.
fn is_amount(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !quantity::is_zero(text),
        _ => false,
    }
}

/// A resource that is both a limit and a request is one device request.
fn without_repeats_of_limits(requests: &Value, limits: Option<&Value>) -> Value {
    let mut requests = requests.clone();
    if let (Some(requests), Some(limits)) = (requests.as_object_mut(), limits) {
        requests.retain(|name, _| !limits.get(name).is_some_and(is_amount));
    }
    requests
}
