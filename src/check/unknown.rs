//! Keeps the rules from judging what a variable has yet to fill in.

use crate::field::FieldPath;
use crate::finding::Finding;
use crate::manifest::Manifest;
use crate::notice::Notice;
use crate::object::{Object, Pod};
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

/// Says what has gone unjudged because of a variable. `withdrawn` are the findings that were taken out.
pub fn notices_on_variables(
    manifest: &Manifest,
    object: &Object,
    withdrawn: &[Finding],
) -> Vec<Notice> {
    let mut notices = Vec::new();
    let gvk = &manifest.gvk;
    if [&gvk.group, &gvk.version, &gvk.kind]
        .iter()
        .any(|it| has_placeholder(it))
    {
        notices.push(Notice::about_unjudged(
            "its kind or apiVersion has a variable, so this object may not have been judged"
                .to_owned(),
        ));
    }
    for unknown in manifest.unknown_fields.iter().filter(|it| it.holds_fields) {
        notices.push(Notice::about_unjudged(format!(
            "{} is a variable, so neither what it holds nor what this {} lacks was judged",
            unknown.field, gvk.kind
        )));
    }
    let strategy_type = object.rollout.as_ref().and_then(|it| it.strategy_type());
    if strategy_type.is_some_and(has_placeholder) && object.pods.iter().any(Pod::asks_for_devices) {
        notices.push(Notice::new(
            "spec.strategy.type has a variable, so the rollout was not judged".to_owned(),
        ));
    }
    for Finding { field, rule, .. } in withdrawn {
        notices.push(Notice::new(format!(
            "{field} has a variable, so {rule} has not judged it"
        )));
    }
    notices
}

fn is_an_amount(field: &FieldPath) -> bool {
    let parent = field.split_key().map(|(parent, _)| parent);
    let section = parent.as_ref().and_then(FieldPath::split_key);
    section.is_some_and(|(_, key)| key == "limits" || key == "requests")
}
