//! Claims on a Workload, on a PodGroup or in a Job's `scheduling` need a feature gate. A pod gets such
//! a claim only if it repeats the entry in its own `resourceClaims`.

use serde::Deserialize;
use serde_json::Value;

use super::support::{Check, Context, Findings, Rule};
use crate::facts::FactKind;
use crate::facts::kinds::pod_group::PodGroupFact;
use crate::field::FieldPath;
use crate::object::{Object, Pod, PodClaim, Resource, WORKLOADS, visit_mappings};

const POD_GROUPS: FactKind = FactKind::of::<PodGroupFact>();
const GROUP_RESOURCES: &[Resource] = &[
    POD_GROUPS.resource(),
    Resource::namespaced("scheduling.k8s.io", "Workload", "workloads"),
];

pub const RULE: Rule = Rule {
    extra_facts: &[POD_GROUPS],
    extra_resources: GROUP_RESOURCES,
    ..Rule::advice(
        "podgroup-claims",
        include_str!("podgroup_claims.md"),
        Check::Object(check),
    )
};

const REPEAT_IT: &str =
    "copy the entry, with the same name and reference, into the pod's resourceClaims";

fn check(context: &Context, findings: &mut Findings) {
    let object = context.object;
    if object.gvk.is_among(GROUP_RESOURCES) {
        report_need_for_gate(object, findings);
    }
    if may_have_job_claims(object) {
        for pod in &object.pods {
            report_job_claims(pod, object, findings);
        }
    }
    // The base that a patch applies to may repeat the claims.
    if !object.is_kustomize_patch {
        for pod in &object.pods {
            report_unrepeated_claims(pod, context, findings);
        }
    }
}

/// These APIs are still changing, so claims are looked for anywhere in the object.
fn report_need_for_gate(object: &Object, findings: &mut Findings) {
    visit_mappings(object.value(), &mut |mapping| {
        let claims = mapping
            .entries
            .get("resourceClaims")
            .and_then(Value::as_array);
        if claims.is_none_or(Vec::is_empty) {
            return;
        }
        let message = format!(
            "claims on a {} need the feature gate DRAWorkloadResourceClaims",
            object.gvk.kind
        );
        findings.add(mapping.path.join("resourceClaims"), message).hint(
            "check that it is on in the API server, controller manager, scheduler and kubelets; \
             without it each pod gets a claim of its own",
        );
    });
}

fn report_unrepeated_claims(pod: &Pod, context: &Context, findings: &mut Findings) {
    let Some(group_name) = pod.pod_group_name() else {
        return;
    };
    let Some(group) = context
        .facts
        .get::<PodGroupFact>(context.namespace(), group_name)
    else {
        return;
    };
    for claim in group.resource_claims.iter() {
        if pod.spec.resource_claims.contains(claim) {
            continue;
        }
        let message = format!(
            "PodGroup {group_name:?} has the claim {:?}, which this pod does not repeat and so does \
             not get",
            claim.name
        );
        findings
            .add(pod.path.join("schedulingGroup"), message)
            .hint(REPEAT_IT);
    }
}

/// A custom resource, such as a JobSet, can embed the spec of a Job. The test of the keys saves
/// building a tree for each of the many Jobs that have no `scheduling`.
fn may_have_job_claims(object: &Object) -> bool {
    let may_hold_a_job = object.gvk.group == "batch" || !object.gvk.is_among(&WORKLOADS);
    may_hold_a_job && !object.pods.is_empty() && object.may_have_key("scheduling")
}

/// Where the spec of a Job would have its claims, which is beside its pod template.
fn job_claims_path(pod: &Pod) -> Option<FieldPath> {
    let (template, "spec") = pod.path.split_key()? else {
        return None;
    };
    let (job_spec, "template") = template.split_key()? else {
        return None;
    };
    Some(job_spec.join("scheduling.resourceClaims"))
}

/// The Job controller puts a Job's claims on a PodGroup, and adds nothing to the pods' own claims.
fn report_job_claims(pod: &Pod, object: &Object, findings: &mut Findings) {
    let Some(path) = job_claims_path(pod) else {
        return;
    };
    let Some(Ok(claims)) = object.field(&path).map(Vec::<PodClaim>::deserialize) else {
        return;
    };
    if claims.is_empty() {
        return;
    }
    // The base that a patch applies to may repeat the claims.
    if !object.is_kustomize_patch {
        for (index, claim) in claims.iter().enumerate() {
            if !pod.spec.resource_claims.contains(claim) {
                let message = format!(
                    "the Job has the claim {:?}, which its pod does not repeat and so does not get",
                    claim.name
                );
                findings
                    .add(path.clone().index(index), message)
                    .hint(REPEAT_IT);
            }
        }
    }
    let message = "claims on a Job need Kubernetes 1.37, and the feature gates WorkloadWithJob and \
                   DRAWorkloadResourceClaims";
    findings.add(path, message).hint(
        "check that both are on, since neither is by default; without them the Job is refused, or \
         each pod gets a claim of its own",
    );
}
