//! A claim may ask for `adminAccess` only in a namespace with a certain label, and Kubernetes 1.34
//! renamed that label.

use serde_json::Value;

use super::support::dra_upgrade::items_at;
use super::support::{Check, Context, Findings, Release, Rule};
use crate::facts::kinds::namespace::{ADMIN_ACCESS_LABEL, NAMESPACES};
use crate::field::FieldPath;
use crate::object::{Object, dra};

pub const RULE: Rule = Rule {
    added_in: Release::V0_2_0,
    ..Rule::advice(
        "dra-admin-access",
        include_str!("dra_admin_access.md"),
        Check::Object(check),
    )
};

/// The name of the label in Kubernetes 1.33.
const OLD_LABEL: &str = "resource.k8s.io/admin-access";

/// Something that we cannot see may add the label, so no finding denies. There is no fix either,
/// because the label grants a privilege.
fn check(context: &Context, findings: &mut Findings) {
    let object = context.object;
    if NAMESPACES.resource().serves(&object.gvk) {
        report_old_label(object, findings);
    } else if let Some(spec) = dra::claim_spec_path(&object.gvk) {
        report_requests(&spec, context, findings);
    }
}

fn report_old_label(namespace: &Object, findings: &mut Findings) {
    let labels = &namespace.meta.labels;
    // The base that a patch applies to may have the new label.
    let may_have_new_label =
        labels.get(ADMIN_ACCESS_LABEL).is_some() || namespace.is_kustomize_patch;
    if labels.get(OLD_LABEL) != Some("true") || may_have_new_label {
        return;
    }
    let message = format!(
        "this namespace lacks {ADMIN_ACCESS_LABEL}, which replaced this label in Kubernetes 1.34"
    );
    findings
        .add(FieldPath::of("metadata.labels").key(OLD_LABEL), message)
        .hint(format!(
            "if its claims still need adminAccess, add {ADMIN_ACCESS_LABEL}: \"true\""
        ))
        .only_warn();
}

fn report_requests(spec: &FieldPath, context: &Context, findings: &mut Findings) {
    let object = context.object;
    let Some(namespace) = context.facts.namespace(context.namespace()) else {
        return;
    };
    if namespace.allows_admin_access || !object.may_have_key("adminAccess") {
        return;
    }
    for (request, _) in items_at(object, &spec.join("devices.requests")) {
        // v1beta1 has the field in the request itself.
        for field in ["exactly.adminAccess", "adminAccess"] {
            let path = request.join(field);
            if object.field(&path) != Some(&Value::Bool(true)) {
                continue;
            }
            let message = format!(
                "namespace {} lacks the label {ADMIN_ACCESS_LABEL}: \"true\", without which \
                 Kubernetes refuses a new claim or template with adminAccess",
                context.namespace()
            );
            let hint = "add the label only if everybody who can create claims there may reach \
                        devices that others are using; otherwise use another namespace";
            findings.add(path, message).hint(hint).only_warn();
        }
    }
}
