//! Every reference must lead somewhere: from a container to its pod's claim, from the pod to a
//! ResourceClaim or a template, from there to a DeviceClass, and from the class to a driver that has
//! published devices. Kubernetes admits a pod with a broken reference, and it stays Pending.

use std::collections::HashMap;

use super::support::canary::{self, Canary, CanaryContext};
use super::support::expressions::{HAS_CLAIM, has_resource};
use super::support::routing::{CONTAINER_CLAIMS, DEVICE_FIELDS, Routing, if_new_or_changed};
use super::support::{Check, Context, Findings, Rule};
use crate::cel;
use crate::facts::KnownFacts;
use crate::facts::kinds::claim::{ClaimFact, TemplateFact};
use crate::facts::kinds::device_class::DeviceClassFact;
use crate::facts::kinds::slice::SliceFact;
use crate::object::dra::{self, DeviceRequest};
use crate::object::{CLASS_PREFIX, ContainerClaim, Pod, PodClaim};
use crate::policy::Mode;
use crate::request::Surface;

pub const RULE: Rule = Rule {
    routing,
    canary: Some(canary),
    ..Rule::new(
        "claim-reference",
        Mode::Warn,
        include_str!("claim_reference.md"),
        Check::Object(check),
    )
};

const CREATE_IT: &str = "create it or correct the name; the pod waits until then";

/// What is wrong with a reference, and what to do about it.
struct BrokenReference {
    message: String,
    hint: String,
}

fn broken(message: String, hint: impl Into<String>) -> Option<BrokenReference> {
    Some(BrokenReference {
        message,
        hint: hint.into(),
    })
}

fn check(context: &Context, findings: &mut Findings) {
    check_claim_object(context, findings);
    for pod in &context.object.pods {
        check_pod(pod, context, findings);
        // The base that a patch applies to may have the claims that its containers name.
        if !context.object.is_kustomize_patch && !pod.is_partial() {
            check_containers(pod, context, findings);
        }
    }
}

/// Checks the requests of a ResourceClaim or a ResourceClaimTemplate.
fn check_claim_object(context: &Context, findings: &mut Findings) {
    let object = context.object;
    let Some(spec) = dra::claim_spec_path(&object.gvk) else {
        return;
    };
    // A claim that was made from a template is reported on that template and its pod.
    if object.meta.controller().is_some() {
        return;
    }
    // Without one of these nothing can be found, so reading the claim would be wasted.
    let facts = context.facts;
    if !facts.is_complete::<DeviceClassFact>() && !facts.is_complete::<SliceFact>() {
        return;
    }
    if let Some(claim) = object.view::<dra::Claim>()
        && let Some(broken) = follow_requests(&claim.requests(), facts)
    {
        findings
            .add(spec.join("devices.requests"), broken.message)
            .hint(broken.hint);
    }
}

fn check_pod(pod: &Pod, context: &Context, findings: &mut Findings) {
    for (index, entry) in pod.spec.resource_claims.iter().enumerate() {
        if let Some(broken) = follow_pod_claim(entry, context) {
            let message = format!("claim {:?}: {}", entry.name, broken.message);
            findings
                .add(pod.claim_path(index), message)
                .hint(broken.hint);
        }
    }
    for resource in pod.extended_resources() {
        if let Some(class) = resource.device_class()
            && let Some(broken) = follow_class(class, context.facts)
        {
            findings
                .add(resource.path(), broken.message)
                .hint(broken.hint);
        }
    }
}

fn check_containers(pod: &Pod, context: &Context, findings: &mut Findings) {
    // The pod's claims by name. It stays empty, and costs nothing, for a pod that has none.
    let claims = pod.spec.resource_claims.iter().rev();
    let claims: HashMap<&str, &PodClaim> = claims.map(|entry| (&*entry.name, entry)).collect();
    for container in pod.containers() {
        for (index, used) in container.resources.claims.iter().enumerate() {
            if let Some(broken) = follow_container_claim(used, &claims, context) {
                let path = container.claim_path(index);
                findings.add(path, broken.message).hint(broken.hint);
            }
        }
    }
}

fn follow_container_claim(
    used: &ContainerClaim,
    claims: &HashMap<&str, &PodClaim>,
    context: &Context,
) -> Option<BrokenReference> {
    let Some(entry) = claims.get(used.name.as_str()) else {
        let mut names = claims.keys().copied().chain([used.name.as_str()]);
        if names.any(|name| context.is_variable(name)) {
            return None;
        }
        let message = format!("the pod has no claim {:?}", used.name);
        return broken(message, "add it to resourceClaims, or correct the name");
    };
    let wanted = used.request.as_deref().filter(|name| !name.is_empty())?;
    let requests = &context.devices().resolve(entry)?.requests;
    let is_wanted = |request: &DeviceRequest| {
        request.name == wanted
            || request.main_name() == wanted
            || context.is_variable(&request.name)
    };
    if requests.is_empty() || context.is_variable(wanted) || requests.iter().any(is_wanted) {
        return None;
    }
    let names: Vec<&str> = requests.iter().map(|request| &*request.name).collect();
    broken(
        format!("claim {:?} has no request {wanted:?}", used.name),
        format!("use one of {}", names.join(", ")),
    )
}

fn follow_pod_claim(entry: &PodClaim, context: &Context) -> Option<BrokenReference> {
    match entry.claim_name() {
        Some(name) => follow_claim(name, context),
        None => follow_template(entry.template_name()?, context),
    }
}

fn follow_claim(name: &str, context: &Context) -> Option<BrokenReference> {
    let facts = context.facts;
    if let Some(claim) = facts.claim(context.namespace(), name) {
        if claim.reservations >= dra::MAX_RESERVATIONS && needs_a_reservation(name, context) {
            let message = format!(
                "ResourceClaim {name:?} is reserved for {} consumers, which is the limit",
                claim.reservations
            );
            return broken(message, "use another claim, or a template");
        }
        return follow_requests(&claim.requests, facts);
    }
    if facts.template(context.namespace(), name).is_some() {
        let message = format!("{name:?} is a ResourceClaimTemplate, not a ResourceClaim");
        return broken(message, "write resourceClaimTemplateName");
    }
    if facts.is_complete::<ClaimFact>() {
        let message = format!("there is no ResourceClaim {name:?} in this namespace");
        return broken(message, CREATE_IT);
    }
    None
}

/// Whether the object has a pod that still needs a reservation on the claim. A stored object's pods
/// may be among those that hold the reservations already.
fn needs_a_reservation(claim: &str, context: &Context) -> bool {
    let meta = &context.object.meta;
    let is_stored = match context.request.surface {
        Surface::Validate | Surface::Mutate => false,
        Surface::Files | Surface::TestCase => context.object.is_from_cluster(),
        Surface::Audit => true,
    };
    if !is_stored {
        return true;
    }
    let own_pod = context.facts.pod(&meta.namespace, meta.name());
    let waiting_pod = context.facts.pod_waiting_for(&meta.namespace, claim);
    waiting_pod.is_some() && !own_pod.is_some_and(|pod| pod.is_scheduled)
}

fn follow_template(name: &str, context: &Context) -> Option<BrokenReference> {
    let facts = context.facts;
    if let Some(template) = facts.template(context.namespace(), name) {
        return follow_requests(&template.requests, facts);
    }
    if facts.is_compute_domain_template(context.namespace(), name) {
        return None;
    }
    if facts.claim(context.namespace(), name).is_some() {
        let message = format!("{name:?} is a ResourceClaim, not a ResourceClaimTemplate");
        return broken(message, "write resourceClaimName");
    }
    if facts.is_complete::<TemplateFact>() {
        let message = format!("there is no ResourceClaimTemplate {name:?} in this namespace");
        return broken(message, CREATE_IT);
    }
    None
}

fn follow_requests(requests: &[DeviceRequest], facts: KnownFacts) -> Option<BrokenReference> {
    requests
        .chunk_by(|a, b| a.main_name() == b.main_name())
        .find_map(|alternatives| follow_alternatives(alternatives, facts))
}

/// The scheduler needs the class of every alternative to exist, but only one to have devices.
fn follow_alternatives(
    alternatives: &[DeviceRequest],
    facts: KnownFacts,
) -> Option<BrokenReference> {
    let classes = || alternatives.iter().map(|request| request.class.as_str());
    if let Some(missing) = classes().find_map(|class| missing_class(class, facts)) {
        return Some(missing);
    }
    if classes().any(|class| class_without_devices(class, facts).is_none()) {
        return None;
    }
    class_without_devices(classes().next()?, facts)
}

fn follow_class(name: &str, facts: KnownFacts) -> Option<BrokenReference> {
    missing_class(name, facts).or_else(|| class_without_devices(name, facts))
}

fn missing_class(name: &str, facts: KnownFacts) -> Option<BrokenReference> {
    if facts.device_class(name).is_some() || !facts.is_complete::<DeviceClassFact>() {
        return None;
    }
    broken(
        format!("there is no DeviceClass {name:?}"),
        "install its driver, or pick one from `kubectl get deviceclasses`",
    )
}

fn class_without_devices(name: &str, facts: KnownFacts) -> Option<BrokenReference> {
    let drivers = &facts.device_class(name)?.drivers;
    let driver = drivers.first()?;
    if !facts.is_complete::<SliceFact>() || drivers.iter().any(|name| facts.has_slices(name)) {
        return None;
    }
    let message = format!(
        "DeviceClass {name:?} selects the driver {driver}, which has published no ResourceSlice"
    );
    let hint = "check that the driver runs; this is expected while its nodes are scaled to zero";
    broken(message, hint)
}

/// Tells the API server which requests to send to the webhook for this rule, and which of those to
/// refuse while the webhook is down.
fn routing() -> Vec<Routing> {
    vec![routing_of_pods(), Routing::of_new_claims()]
}

fn routing_of_pods() -> Routing {
    let names_a_class = has_resource(&format!("r.startsWith({})", cel::string(CLASS_PREFIX)));
    let has_reference = format!("{HAS_CLAIM} ||\n{names_a_class}");
    let mut fields = DEVICE_FIELDS.to_vec();
    fields.push(CONTAINER_CLAIMS);
    Routing {
        fails_closed: Some(if_new_or_changed(&has_reference, &fields)),
        ..Routing::of_devices(&has_reference)
    }
}

/// An object that violates this rule, which `devicegate verify` sends to a cluster as a dry run.
/// Refers to a template that does not exist, for a device that no namespace pins to a path.
fn canary(_: &CanaryContext) -> Canary {
    Canary::of_pod_spec(canary::pod_with_devices(&[], &["rdma"]))
}
