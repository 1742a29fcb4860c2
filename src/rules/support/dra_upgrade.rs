//! The edits that bring a DRA object to resource.k8s.io/v1.

use serde_json::{Value, json};

use super::context::Context;
use super::findings::Fix;
use crate::field::{Edit, FieldPath};
use crate::object::{Object, dra};
use crate::request::Surface;

/// Fields of Kubernetes 1.31 and earlier that have no successor.
const DROPPED_CLAIM_FIELDS: [&str; 5] =
    ["controller", "resourceClassName", "parametersRef", "parameters", "allocationMode"];
const DROPPED_FIELDS: [&str; 3] =
    ["spec.suitableNodes", "status.allocation.controller", "status.deallocationRequested"];

/// Each item of the list at `path`, with its own path.
fn items<'a>(object: &'a Object, path: FieldPath) -> impl Iterator<Item = (FieldPath, &'a Value)> {
    let list = object.document().pointer(&path.pointer()).and_then(Value::as_array);
    list.into_iter().flatten().enumerate().map(move |(index, item)| (path.clone().index(index), item))
}

/// For each request without `exactly` or `firstAvailable`, its path and the edit that nests its fields.
/// All but the name move, since the old versions still gain fields.
pub fn flat_requests(object: &Object) -> Vec<(FieldPath, Option<Edit>)> {
    let Some(spec) = dra::claim_spec_path(&object.gvk) else { return Vec::new() };
    let flat = |(path, request): (FieldPath, &Value)| {
        let request = request.as_object()?;
        let has_alternatives =
            request.get("firstAvailable").and_then(Value::as_array).is_some_and(|list| !list.is_empty());
        let moved: Vec<String> = request
            .keys()
            .filter(|key| !["name", "firstAvailable"].contains(&key.as_str()))
            .cloned()
            .collect();
        let edit = (!moved.is_empty()).then(|| Edit::Nest(path.join("exactly"), moved));
        (!request.contains_key("exactly") && !has_alternatives).then_some((path, edit))
    };
    items(object, spec.join("devices.requests")).filter_map(flat).collect()
}

/// The `basic` of each device in a slice.
pub fn basic_devices(object: &Object) -> Vec<FieldPath> {
    let devices = items(object, FieldPath::of("spec.devices")).filter(|_| dra::SLICES.serves(&object.gvk));
    devices.filter(|(_, device)| device.get("basic").is_some()).map(|(path, _)| path.join("basic")).collect()
}

pub fn to_v1(context: &Context) -> Fix {
    let object = context.object;
    if context.request.surface != Surface::Files {
        return Fix::None;
    }
    if !["v1alpha3", "v1beta1", "v1beta2"].contains(&object.gvk.version.as_str()) {
        return Fix::Unsafe(format!(
            "{} is another model of devices, with no mechanical way to v1",
            object.gvk.version
        ));
    }
    let claim_fields = dra::claim_spec_path(&object.gvk)
        .into_iter()
        .flat_map(|spec| DROPPED_CLAIM_FIELDS.map(|f| spec.join(f)));
    let is_set = |path: &FieldPath| object.document().pointer(&path.pointer()).is_some();
    if let Some(field) = claim_fields.chain(DROPPED_FIELDS.map(FieldPath::of)).find(is_set) {
        return Fix::Unsafe(format!("{field} has no successor in v1"));
    }
    let mut edits: Vec<Edit> = flat_requests(object).into_iter().filter_map(|(_, edit)| edit).collect();
    for basic in basic_devices(object) {
        let capacity = basic.join("capacity");
        let amounts =
            object.document().pointer(&capacity.pointer()).and_then(Value::as_object).into_iter().flatten();
        let bare = amounts.filter(|(_, amount)| !amount.is_object());
        edits.extend(
            bare.map(|(name, amount)| Edit::Set(capacity.clone().key(name), json!({"value": amount}))),
        );
        edits.push(Edit::Unnest(basic));
    }
    edits.push(Edit::Set(FieldPath::of("apiVersion"), format!("{}/v1", dra::GROUP).into()));
    Fix::Edits(edits)
}
