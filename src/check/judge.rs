//! Judges one manifest, which is an object or a saved review.

use super::checker::Checker;
use super::unknown::{notices_on_variables, take_findings_on_variables};
use crate::engine::{could_be_denied, invalid_waivers, label_notices};
use crate::facts::Facts;
use crate::field::FieldPath;
use crate::manifest::Manifest;
use crate::notice::Notice;
use crate::object::{Object, Pod, WORKLOADS};
use crate::report::{ReportedFinding, Unjudged};
use crate::request::Surface;
use crate::review::Review;

/// The result for one manifest. It points at fields of the manifest, not yet at positions in the file.
#[derive(Default)]
pub struct Judgement {
    pub findings: Vec<ReportedFinding>,
    /// How many findings were waived.
    pub waived: usize,
    /// Whether the object was taken for a patch, and so not judged for what it lacks.
    pub is_kustomize_patch: bool,
    pub notices: Vec<Notice>,
    pub unjudged: Vec<Unjudged>,
    pub failures: Vec<FieldFailure>,
}

/// A failure at a field of a manifest.
pub struct FieldFailure {
    pub field: FieldPath,
    pub message: String,
}

impl Judgement {
    fn failed(field: FieldPath, message: String) -> Self {
        Self {
            failures: vec![FieldFailure { field, message }],
            ..Self::default()
        }
    }
}

impl Checker<'_> {
    pub(super) fn judge(&self, manifest: &Manifest) -> Judgement {
        if manifest.is_review() {
            self.judge_review(manifest)
        } else {
            self.judge_object(manifest)
        }
    }

    fn judge_object(&self, manifest: &Manifest) -> Judgement {
        let object = match self.object(manifest) {
            Ok(object) => object,
            Err(error) => {
                let message = format!("cannot read this {}: {error}", manifest.gvk.kind);
                return Judgement::failed(error.field, message);
            }
        };
        let mut decision = self.decide_as_written(&manifest.file, &object);
        let on_variables = take_findings_on_variables(&mut decision.findings, &object);
        let mut notices = self.notices(manifest, &object);
        notices.extend(notices_on_variables(manifest, &object, &on_variables));
        let has_unknown_part = manifest.unknown_fields.iter().any(|it| it.holds_fields);
        let findings = decision
            .findings
            .into_iter()
            .map(|finding| ReportedFinding::new(finding, &object))
            .collect();
        let failures = invalid_waivers(&object)
            .into_iter()
            .map(|waiver| FieldFailure {
                field: waiver.field,
                message: waiver.message,
            })
            .collect();
        let unjudged = self.unjudged(&manifest.file, &object).into_iter();
        Judgement {
            findings,
            unjudged: unjudged
                .map(|request| Unjudged::new(request, &object))
                .collect(),
            waived: decision.waived,
            is_kustomize_patch: object.is_kustomize_patch && !has_unknown_part,
            notices,
            failures,
        }
    }

    /// Judges a saved review as the mutating webhook and then the validating webhook would.
    fn judge_review(&self, manifest: &Manifest) -> Judgement {
        let review = match Review::parse(&manifest.json) {
            Ok(review) => review,
            Err(message) => return Judgement::failed(FieldPath::default(), message),
        };
        let object_path = FieldPath::of("request").join(review.object_key());
        let object = match &review.object {
            Ok(object) => object,
            Err(error) => {
                if !could_be_denied(&review) {
                    return Judgement::default();
                }
                let message = format!("cannot read the review's object: {error}");
                return Judgement::failed(object_path.concat(&error.field), message);
            }
        };
        let mut judgement = Judgement::default();
        for surface in [Surface::Mutate, Surface::Validate] {
            let decision = self.decide(&manifest.file, &review.request(surface, object));
            for finding in decision.findings {
                let mut reported = ReportedFinding::new(finding, object);
                // A review's finding is about that one request, so it is never moved to an owner.
                reported.controller = None;
                reported.base = object_path.clone();
                judgement.findings.push(reported);
            }
        }
        let is_device = |name: &str| self.policy.devices.is_device(name);
        for mut request in object.unjudged_requests(&[], &is_device) {
            request.field = object_path.concat(&request.field);
            judgement.unjudged.push(Unjudged::new(request, object));
        }
        judgement
    }

    fn notices(&self, manifest: &Manifest, object: &Object) -> Vec<Notice> {
        if object.gvk.is("", "Namespace") {
            return self.label_notices(object);
        }
        if has_misplaced_containers(manifest, object) {
            return vec![Notice::about_unjudged(format!(
                "this {} has containers, but not in its pod spec; check the indentation",
                object.gvk.kind
            ))];
        }
        let has_claims = |pod: &Pod| !pod.spec.resource_claims.is_empty();
        if self.surroundings.facts.known().is_given_without_dra()
            && object.pods.iter().any(has_claims)
        {
            return vec![Notice::about_unjudged(format!(
                "the claims of this {} were not compared with any device, because --given has no \
                 DeviceClass; if the cluster has no DRA driver yet, its pods would stay Pending",
                object.gvk.kind
            ))];
        }
        Vec::new()
    }

    /// The notices about the labels of this very manifest, whatever other files say about the namespace.
    fn label_notices(&self, namespace: &Object) -> Vec<Notice> {
        let mut facts = Facts::default();
        // This cannot fail, because `Checker::object` has read the same fact.
        let _ = facts.learn_from(namespace);
        let messages = label_notices(self.policy, facts.known(), namespace.meta.name());
        messages.into_iter().map(Notice::new).collect()
    }
}

/// Whether a workload has containers somewhere, but none in its pod spec, where the rules look.
fn has_misplaced_containers(manifest: &Manifest, object: &Object) -> bool {
    let has_containers_in_pod_spec = object
        .pods
        .iter()
        .any(|pod| pod.containers().next().is_some());
    manifest.notable_keys.containers
        && !has_containers_in_pod_spec
        && !object.is_kustomize_patch
        && object.gvk.is_among(&WORKLOADS)
}
