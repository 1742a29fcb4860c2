//! What can be said of a workload or a claim of which no pod is known.

use anyhow::Result;
use serde_json::json;

use super::answer::Answer;
use super::controller::Controller;
use crate::facts::QuotaRefusal;
use crate::object::{Gvk, Object, PODS, Pod, Replicas, WORKLOADS, dra};
use crate::waiting::{Evidence, Reason, describe, foreseen, missing_reference};

/// Files may hold a workload or a claim without its pods. Its pod specs then stand for them.
pub fn add_reasons(root: &Object, evidence: &Evidence, answer: &mut Answer) -> Result<()> {
    let controller = Controller::alone(root);
    let replicas = root
        .view::<Replicas>()
        .filter(|_| root.gvk.is_among(&WORKLOADS) && !PODS.serves(&root.gvk));
    if replicas
        .as_ref()
        .is_some_and(|replicas| replicas.is_met(&root.gvk.kind))
    {
        answer.summary = "its status shows no pod that waits.".to_owned();
        return Ok(());
    }
    let has_failed = replicas
        .as_ref()
        .and_then(Replicas::creation_failure)
        .is_some();
    let mut reasons = Vec::from_iter(controller.suspension());
    if has_failed {
        reasons.extend(controller.reason(evidence));
    }
    for pod in &root.pods {
        let missing = missing_reference(pod, root, evidence);
        let refused = || refusal_by_quota(pod, root, evidence).filter(|_| !has_failed);
        reasons.extend(
            missing
                .or_else(refused)
                .or_else(|| foreseen(pod, root, evidence)),
        );
    }
    reasons.extend(foreseen_for_claim(root, evidence)?);

    let is_stored = root.is_from_cluster();
    let lacks_ready_pods =
        replicas.is_some_and(|replicas| replicas.wanted_pods(&root.gvk.kind).is_some());
    let shows_no_pod_spec = root.pods.is_empty() && !dra::CLAIMS.serves(&root.gvk);
    if reasons.is_empty() && (is_stored && lacks_ready_pods || shows_no_pod_spec) {
        reasons.push(Reason::unknown(
            "cannot tell without its pods",
            describe(root),
        ));
    }
    answer.summary = if reasons.is_empty() {
        "the given files show no pod of it, and nothing that a new one would wait for."
    } else {
        "the given files show no pod of it, so this is about a new one."
    }
    .to_owned();
    for reason in reasons {
        answer.add(reason, None, &[]);
    }
    Ok(())
}

/// The quota that would refuse a new pod, or one of the claims that are made for it.
fn refusal_by_quota(pod: &Pod, root: &Object, evidence: &Evidence) -> Option<Reason> {
    let namespace = &root.meta.namespace;
    let facts = evidence.facts.known();
    if let Some(refusal) = QuotaRefusal::of_pod(pod, namespace, facts) {
        return Some(refusal.reason("a new pod cannot be created", namespace));
    }
    let entries = pod.spec.resource_claims.iter();
    let mut of_templates = entries.filter(|entry| entry.template_name().is_some());
    let refusal = of_templates.find_map(|entry| {
        let template = facts.resolve_claim(namespace, entry)?;
        QuotaRefusal::of_claim(template.devices.as_ref()?, namespace, facts)
    })?;
    Some(refusal.reason("a new pod cannot get its claim", namespace))
}

/// What would keep any pod from getting the devices of a claim that has none yet.
fn foreseen_for_claim(root: &Object, evidence: &Evidence) -> Result<Option<Reason>> {
    if !is_unallocated_claim(root) {
        return Ok(None);
    }
    let name = root.meta.name();
    let json = json!({
        "metadata": {"name": name, "namespace": root.meta.namespace},
        "spec": {
            "resourceClaims": [{"name": name, "resourceClaimName": name}],
            "tolerations": [{"operator": "Exists"}],
        },
    })
    .to_string();
    let user = Object::read(Gvk::new("v1", "Pod"), &json)?;
    let mut pods = user.pods.iter();
    Ok(pods.find_map(|pod| foreseen(pod, &user, evidence)))
}

fn is_unallocated_claim(object: &Object) -> bool {
    let is_unallocated = |claim: dra::Claim| claim.status.allocation.is_none();
    dra::CLAIMS.serves(&object.gvk) && object.view().is_some_and(is_unallocated)
}

/// Says why an object with no pods may look as if it waited.
pub fn notices(root: &Object, evidence: &Evidence) -> Result<Vec<String>> {
    let mut notices = Vec::new();
    if is_unallocated_claim(root) {
        notices.push("a claim is pending until a pod that uses it is scheduled".to_owned());
        let reason = foreseen_for_claim(root, evidence)?;
        let known = reason.filter(|reason| reason.cause.is_some());
        notices.extend(known.map(|reason| format!("such a pod would wait: {}", reason.message)));
    } else if !root.gvk.is_among(&WORKLOADS) && !dra::CLAIMS.serves(&root.gvk) {
        notices.push(format!(
            "no pod of this namespace has it among its owners; if it should have pods, {}",
            describe(root)
        ));
    }
    Ok(notices)
}
