//! Rules out the workloads that would not work as before if their pod specs had claims.

use super::needs::{Needs, Translator};
use super::obstacle::{Obstacle, Reason, USE_A_CLASS};
use super::ray;
use super::setting::Item;
use super::vendors::Shape;
use crate::object::{Object, Pod};
use crate::policy::DeviceKind;
use crate::rules::support::Devices;

/// Fails if the object's kind or its place rules claims out.
pub fn ensure_can_use_claims(item: &Item, translator: Translator) -> Result<(), Obstacle> {
    let object = &item.object;
    if object.gvk.group == "serving.knative.dev" {
        return Err(
            Reason::Knative.because("Knative does not let a container use claims", USE_A_CLASS)
        );
    }
    if let Some(owner) = object.meta.controller() {
        let message = format!(
            "it is made by {} {}, which would undo the change",
            owner.kind, owner.name
        );
        return Err(Reason::Owned.because(message, "migrate the manifest of its owner"));
    }
    if object.is_kustomize_patch {
        return Err(Reason::Overlay.because(
            "it is a patch, or lacks an image or a selector, and a patch does not show the whole pod",
            "see what the build needs with `kustomize build DIR | devicegate migrate --to claim --diff -`, \
             and change the base and its patches by hand",
        ));
    }
    if !item.requests_elsewhere.is_empty() || !passes_pod_specs_on(object) {
        let message = format!(
            "devicegate cannot tell that the controller of this {} makes the same pods from a claim",
            object.gvk.kind
        );
        return Err(Reason::Operator.because(
            message,
            format!("use the operator's own fields for DRA if it has any, or {USE_A_CLASS}"),
        ));
    }
    if let Some((range, resource)) = item.default_that_moves(translator) {
        return Err(Reason::LimitRange.because(
            format!("LimitRange {range:?} gives {resource} to each container that does not name it"),
            "write the limit into the containers that need it, remove the default, and run migrate again",
        ));
    }
    Ok(())
}

/// Whether the object's pods are known to be just what its pod specs say, in its own namespace.
fn passes_pod_specs_on(object: &Object) -> bool {
    if object.gvk.is("", "PodTemplate") {
        return true;
    }
    // KServe counts GPUs by their limits, and lays a service's resources over those of its runtime.
    object.gvk.group != "serving.kserve.io"
        && object
            .custom_kind
            .is_none_or(|kind| kind.nesting.is_none() && kind.resource.namespaced)
        && object.pods.iter().all(|pod| object.shows_all_of(pod))
}

/// Fails if one of the object's pod specs cannot take claims for these needs.
pub fn ensure_pod_can_use_claims(
    object: &Object,
    pod: &Pod,
    needs: &Needs,
    translator: Translator,
) -> Result<(), Obstacle> {
    let devices =
        Devices::of_stored_objects(translator.policy, translator.facts, &object.meta.namespace);
    for target in &needs.targets {
        let resource = &target.resource;
        if object.gvk.group == ray::GROUP && target.shape == Shape::WholeNode {
            let message = format!(
                "KubeRay and its TPU webhook find a pod's chips by the limit on {resource}"
            );
            return Err(Reason::Operator.because(message, USE_A_CLASS));
        }
        let kinds = devices.kinds_of_resource(resource);
        for claim in pod.spec.resource_claims.iter() {
            if let Some(kind) = devices.kinds_of_claim(claim).shared_with(kinds) {
                return Err(both_paths(&claim.name, resource, kind));
            }
        }
    }
    Ok(())
}

fn both_paths(claim: &str, resource: &str, kind: DeviceKind) -> Obstacle {
    Reason::BothPaths.because(
        format!("claim {claim:?} and {resource} both ask for {}", kind.with_article()),
        format!("remove {resource} if the claim is meant to replace it, or else add a second claim by hand"),
    )
}
