//! Keeps the rules from judging what a variable has yet to fill in.

use crate::field::FieldPath;
use crate::finding::Finding;
use crate::manifest::Manifest;
use crate::object::Object;
use crate::text::has_placeholder;

/// Tells the object which of its manifest's fields are unknown.
pub fn mark_unknown_fields(object: &mut Object, manifest: &Manifest) {
    for unknown in &manifest.unknown_fields {
        object.is_kustomize_patch |= unknown.holds_fields;
        if let Some(rollout) = &mut object.rollout {
            rollout.has_unknown_replicas |= unknown.field == FieldPath::of("spec.replicas");
        }
    }
}

/// Takes out the findings that are about the value of a field which holds a variable.
///
/// A variable number of devices still asks for devices, so a finding about such a limit stays.
pub fn take_findings_on_variables(findings: &mut Vec<Finding>, object: &Object) -> Vec<Finding> {
    if findings.is_empty() || !has_placeholder(object.json()) {
        return Vec::new();
    }
    let is_on_a_variable = |finding: &mut Finding| {
        let value = object.field(&finding.field).and_then(|it| it.as_str());
        value.is_some_and(has_placeholder) && !is_an_amount(&finding.field)
    };
    findings.extract_if(.., is_on_a_variable).collect()
}

fn is_an_amount(field: &FieldPath) -> bool {
    let parent = field.split_key().map(|(parent, _)| parent);
    let section = parent.as_ref().and_then(FieldPath::split_key);
    section.is_some_and(|(_, key)| key == "limits" || key == "requests")
}
