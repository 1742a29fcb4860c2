//! Why a claim that a pod needs does not exist. The scheduler says nothing of such a pod.

use super::evidence::Evidence;
use super::reason::{Reason, describe};
use crate::cause::Cause;
use crate::command::kubectl;
use crate::facts::QuotaRefusal;
use crate::object::{Object, Pod, PodClaim, PodState};

/// A claim or a template that a pod spec names, and that is known not to exist.
pub fn missing_reference(pod: &Pod, object: &Object, evidence: &Evidence) -> Option<Reason> {
    let namespace = &object.meta.namespace;
    let facts = evidence.facts.known();
    let missing = |kind: &str, name: &str| {
        let plural = kind.to_lowercase() + "s";
        let command = kubectl(namespace, &["get", &plural]);
        Reason::new(
            Cause::ClaimMissing,
            format!("there is no {kind} {name:?} in the namespace {namespace:?}"),
            format!("create it there, or correct the name; {command} shows those that exist"),
        )
    };
    let mut named = pod
        .spec
        .resource_claims
        .iter()
        .filter_map(PodClaim::claim_name);
    if evidence.has_every_claim
        && let Some(name) = named.find(|name| facts.claim(namespace, name).is_none())
    {
        return Some(missing("ResourceClaim", name));
    }
    let mut templates = unmade(pod, object)
        .into_iter()
        .filter_map(PodClaim::template_name);
    if evidence.has_every_template
        && let Some(name) = templates.find(|name| facts.template(namespace, name).is_none())
    {
        return Some(missing("ResourceClaimTemplate", name));
    }
    None
}

/// Why the controller has not made a Pod's claims from their templates.
pub fn unmade_claim(pod: &Pod, object: &Object, evidence: &Evidence) -> Option<Reason> {
    let unmade = unmade(pod, object);
    if unmade.is_empty() {
        return None;
    }
    let templates = unmade
        .iter()
        .map(|entry| format!("{:?}", entry.referred_name()));
    let effect = format!(
        "the pod has no claim from ResourceClaimTemplate {}",
        Vec::from_iter(templates).join(" or ")
    );
    let event = evidence.events.latest(object, |event| {
        event.reason == "FailedResourceClaimCreation"
    });
    let words = event.map(|event| event.message.as_str());

    let namespace = &object.meta.namespace;
    let facts = evidence.facts.known();
    let refusal = match (words, unmade.as_slice()) {
        (Some(words), _) => QuotaRefusal::in_message(words),
        // The controller records a pod's claims only when it has made them all. So of several, some
        // may exist and be counted already.
        (None, [entry]) => facts
            .resolve_claim(namespace, entry)
            .and_then(|template| template.devices.as_ref())
            .and_then(|devices| QuotaRefusal::of_claim(devices, namespace, facts)),
        (None, _) => None,
    };
    Some(match refusal {
        Some(refusal) => refusal.reason(&effect, namespace),
        None => Reason::new(Cause::ClaimMissing, effect, describe(object))
            .quoting("the controller that makes claims", words),
    })
}

/// The entries of `resourceClaims` that name a template from which no claim has been made. Once one
/// has, the template no longer matters to the pod.
fn unmade<'a>(pod: &'a Pod, object: &Object) -> Vec<&'a PodClaim> {
    let state: PodState = object.view().unwrap_or_default();
    let made = state.claims_from_templates();
    let entries = pod.spec.resource_claims.iter();
    entries
        .filter(|entry| entry.template_name().is_some())
        .filter(|entry| !made.iter().any(|status| status.name == entry.name))
        .collect()
}
