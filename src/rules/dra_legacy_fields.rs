//! Finds kinds and fields from earlier designs of DRA, which no supported cluster accepts.

use super::support::dra_upgrade::{OldRequest, OldShape, basic_fields, old_requests};
use super::support::{Check, Context, Findings, Rule, RunsIn};
use crate::field::{Edit, FieldPath};
use crate::finding::Fix;
use crate::object::{Object, Pod, dra};
use crate::policy::{KubernetesVersion, Mode};

pub const RULE: Rule = Rule {
    // An API server refuses or drops these fields before admission, so only a file can have them.
    runs_in: RunsIn::FILES,
    fix_touches: &["requests", "basic", "source"],
    ..Rule::new(
        "dra-legacy-fields",
        Mode::Enforce,
        include_str!("dra_legacy_fields.md"),
        Check::Object(check),
    )
};

fn check(context: &Context, findings: &mut Findings) {
    let object = context.object;
    if object.gvk.group == dra::GROUP {
        report_removed_kind(object, findings);
        report_resource_class_name(object, findings);
        if dra::TAINT_RULES.serves(&object.gvk) {
            report_removed_taint_selectors(context, findings);
        }
        // In the versions before these, the old shapes are the right ones.
        if matches!(object.gvk.version.as_str(), "v1" | "v1beta2") {
            report_old_shapes(object, findings);
            report_fields_of_control_plane_controllers(object, findings);
        }
    }
    for pod in &object.pods {
        report_old_pod_claims(pod, findings);
    }
}

fn report_removed_kind(object: &Object, findings: &mut Findings) {
    let kind = object.gvk.kind.as_str();
    let hint = match kind {
        "ResourceClass" => {
            "write a resource.k8s.io/v1 DeviceClass, with the selector device.driver == 'DRIVER' \
             for driverName"
        }
        "ResourceClaimParameters" => {
            "put selectors in the claim's requests, and the driver's settings in devices.config"
        }
        "ResourceClassParameters" => "put selectors and config in a resource.k8s.io/v1 DeviceClass",
        "PodSchedulingContext" => "remove it; the scheduler allocates devices by itself",
        _ => return,
    };
    let message = format!("there is no kind {kind} in Kubernetes 1.34 or later");
    let why_no_fix = "it belongs to another model of devices, with no mechanical way to v1";
    findings
        .add(FieldPath::of("kind"), message)
        .hint(hint)
        .fix(Fix::Unsafe(why_no_fix.to_owned()));
}

fn report_resource_class_name(object: &Object, findings: &mut Findings) {
    let Some(spec) = dra::claim_spec_path(&object.gvk) else {
        return;
    };
    let path = spec.join("resourceClassName");
    if object.field(&path).is_some() {
        let message = "resourceClassName is gone; a claim that kept it would ask for no device";
        findings.add(path, message).hint(
            "write devices.requests: [{name: gpu, exactly: {deviceClassName: CLASS}}], with \
             selectors for any parameters",
        );
    }
}

/// A null does not count, because that is how a patch removes a field.
fn has_value(object: &Object, path: &FieldPath) -> bool {
    object.field(path).is_some_and(|value| !value.is_null())
}

/// An API server that drops one of these fields is left with a wider selector. An empty one matches
/// every device, and the effect NoExecute then evicts every pod that has a claim.
fn report_removed_taint_selectors(context: &Context, findings: &mut Findings) {
    let object = context.object;
    let still_has_them = object.gvk.version == "v1alpha3"
        && context.policy.kubernetes_version < KubernetesVersion::V1_35;
    if still_has_them {
        return;
    }
    let selector = FieldPath::of("spec.deviceSelector");
    let remaining_fields = ["driver", "pool", "device"];
    let is_narrowed = remaining_fields
        .into_iter()
        .any(|field| has_value(object, &selector.join(field)));
    let tainted = if is_narrowed {
        "every device that the other fields match"
    } else {
        "every device in the cluster"
    };
    for field in ["deviceClassName", "selectors"] {
        let path = selector.join(field);
        if !has_value(object, &path) {
            continue;
        }
        let message = format!(
            "a taint rule has no `{field}` in Kubernetes 1.35 or later; without it, this rule \
             would taint {tainted}"
        );
        let why_no_fix = "only you know which drivers, pools or devices it stood for";
        findings
            .add(path, message)
            .hint(
                "select the same devices by driver, pool and device; do not just remove the field",
            )
            .fix(Fix::Unsafe(why_no_fix.to_owned()));
    }
}

/// Until Kubernetes 1.31, a driver could allocate devices with a controller of its own.
fn report_fields_of_control_plane_controllers(object: &Object, findings: &mut Findings) {
    if let Some(spec) = dra::claim_spec_path(&object.gvk) {
        let path = spec.join("controller");
        if has_value(object, &path) {
            let message = "a claim has no `controller` in Kubernetes 1.32 or later";
            findings.add(path, message).hint(
                "remove it, and use a driver that publishes ResourceSlices for the scheduler",
            );
        }
    }
    let path = FieldPath::of("spec.suitableNodes");
    if dra::CLASSES.serves(&object.gvk) && has_value(object, &path) {
        let message = "a class has no `suitableNodes` in Kubernetes 1.32 or later";
        findings
            .add(path, message)
            .hint("remove it, and restrict the nodes in each pod's nodeSelector or affinity");
    }
}

/// Reports an object whose apiVersion was raised while its fields were left as they were.
fn report_old_shapes(object: &Object, findings: &mut Findings) {
    let version = &object.gvk.version;
    for OldRequest { path, shape, edits } in old_requests(object) {
        let finding = match shape {
            OldShape::Flat => {
                let message =
                    format!("in {version}, a request needs `exactly` or `firstAvailable`");
                findings
                    .add(path, message)
                    .hint("move every field but the name under `exactly`")
            }
            OldShape::Mixed { form, field } => {
                let message = format!("in {version}, {field} cannot stand beside `{form}`");
                let hint = if field == "firstAvailable" {
                    "keep one of the two".to_owned()
                } else {
                    format!("move it under `{form}`, or remove it")
                };
                findings.add(path.join(field), message).hint(hint)
            }
        };
        finding.fix(edits.map_or_else(Fix::Unsafe, Fix::Edits));
    }
    for path in basic_fields(object) {
        findings
            .add(
                path.clone(),
                format!("in {version}, a device has no `basic`"),
            )
            .hint("move its fields up one level")
            .fix(Fix::Edits(vec![Edit::Unnest(path)]));
    }
}

fn report_old_pod_claims(pod: &Pod, findings: &mut Findings) {
    for (index, claim) in pod.spec.resource_claims.iter().enumerate() {
        let name = &claim.name;
        if claim.source.is_some() {
            let source = pod.claim_path(index).join("source");
            let message =
                format!("claim {name:?} has a `source`, which Kubernetes dropped in 1.31");
            findings
                .add(source.clone(), message)
                .hint("put resourceClaimName or resourceClaimTemplateName directly in the entry")
                .fix(Fix::Edits(vec![Edit::Unnest(source)]));
        }
        if claim.template.is_some() {
            let template = pod.claim_path(index).join("template");
            let message =
                format!("claim {name:?} has an inline `template`, which no release takes");
            findings.add(template, message).hint(
                "create a ResourceClaimTemplate, and name it here with resourceClaimTemplateName",
            );
        }
    }
}
