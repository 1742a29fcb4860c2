//! Takes a cluster's objects one at a time and makes the report. It learns facts from each object,
//! and judges it either at once or, if that needs objects that come later, at the end. It does no
//! I/O.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::json;

use super::answers::Workloads;
use super::exceptions::ExceptionReview;
use super::inventory::{InventoryBuilder, notice_of_unknown_resources};
use super::plan::is_listed_custom_kind;
use super::scenarios::Scenarios;
use super::supply::supply;
use super::tracker::{Conclusions, Tracker};
use crate::engine::label_notices;
use crate::facts::kinds::limit_range::LIMIT_RANGES;
use crate::facts::kinds::serving_runtime::is_runtime;
use crate::facts::{FactKind, KnownFacts};
use crate::failure::Failure;
use crate::notice::Notice;
use crate::object::{Gvk, Node, Object, PODS, Pod, PodState, Resource, Unreadable, WORKLOADS, dra};
use crate::policy::{Policy, PolicyOrigin};
use crate::report::summary::Summary;
use crate::report::{Report, Unjudged};
use crate::rules::support::Rule;
use crate::text::first_few;
use crate::waiting::{Evidence, SupplySource};

pub struct Auditor<'a> {
    policy: &'a Policy,
    policy_origin: &'a PolicyOrigin,
    now: Timestamp,
    /// The audited namespace, or `None` for the whole cluster.
    namespace: Option<&'a str>,
    /// The facts, and what is known of their completeness.
    evidence: Evidence,
    workloads: Workloads,
    scenarios: Scenarios<'a>,
    inventory: InventoryBuilder,
    tracker: Tracker<'a>,
    exceptions: ExceptionReview<'a>,
    /// The resources that could hold an accelerator request, and that the user may not list.
    unseen: Vec<Resource>,
    notices: Vec<Notice>,
    unjudged: Vec<Unjudged>,
    /// Pods can be judged only once the claims are known, and claims only once the pods are. So
    /// claims are listed first and judged last.
    deferred_claims: Vec<DeferredClaim>,
    /// The JSON of the pods that must still be compared with the other users of their volumes.
    deferred_pods: Vec<Box<str>>,
}

struct DeferredClaim {
    gvk: Gvk,
    json: Box<str>,
}

impl<'a> Auditor<'a> {
    /// `namespace` is empty for the whole cluster.
    pub fn new(
        policy: &'a Policy,
        policy_origin: &'a PolicyOrigin,
        now: Timestamp,
        namespace: &'a str,
    ) -> Self {
        Self {
            policy,
            policy_origin,
            now,
            namespace: Some(namespace).filter(|name| !name.is_empty()),
            evidence: Evidence {
                supply: SupplySource::Cluster,
                ..Evidence::default()
            },
            workloads: Workloads::new(),
            scenarios: Scenarios::new(policy, now),
            inventory: InventoryBuilder::default(),
            tracker: Tracker::new(policy, now),
            exceptions: ExceptionReview::new(&policy.exceptions),
            unseen: Vec::new(),
            notices: Vec::new(),
            unjudged: Vec::new(),
            deferred_claims: Vec::new(),
            deferred_pods: Vec::new(),
        }
    }

    /// Takes the next object. They must come in the order of the plan.
    pub fn add(&mut self, mut object: Object) -> Result<(), Unreadable> {
        self.learn_facts(&object)?;
        if object.gvk.is("", "Namespace") {
            self.add_namespace(&object);
        }
        self.workloads.record_owner(&object);
        self.exceptions.add(&object);

        if dra::CLAIMS.serves(&object.gvk) {
            self.deferred_claims.push(DeferredClaim {
                gvk: object.gvk.clone(),
                json: object.json().into(),
            });
            return Ok(());
        }
        if !self.is_in_scope(&object) {
            return Ok(());
        }
        self.evidence.facts.known().merge_runtimes_into(&mut object);
        self.add_unjudged(&object);
        let facts = self.evidence.facts.known();
        if !object.is_idle() {
            let state = state_of(&object);
            self.inventory
                .add_workload(&object, &state, self.policy, facts);
            self.tracker.add(&object, &state, &self.evidence);
        }
        if object.gvk.is("", "Pod") {
            self.judge_pod(&object);
        } else if object.gvk.is("", "Node") {
            self.scenarios
                .judge(&object, facts, |rule| !rule.needs_all_pods);
        } else {
            self.scenarios.judge(&object, facts, every_rule);
        }
        Ok(())
    }

    /// Records that every object of the resource has been added, so one that is missing does not
    /// exist.
    pub fn mark_fully_listed(&mut self, resource: &Resource) {
        if let Some(kind) = FactKind::of_resource(resource) {
            self.evidence.facts.set_complete(kind, true);
        }
        self.evidence.has_every_claim |= *resource == dra::CLAIMS;
        self.evidence.has_every_template |= *resource == dra::TEMPLATES;
    }

    /// Records that the user may not list a resource which the audit can do without.
    pub fn leave_out(&mut self, resource: &Resource, notice: String) {
        self.notices.push(Notice::new(notice));
        self.evidence.lacks_taint_rules |= *resource == dra::TAINT_RULES;
        if *resource == LIMIT_RANGES || is_listed_custom_kind(*resource) {
            self.unseen.push(*resource);
        }
    }

    /// Judges what was deferred, and makes the report.
    pub fn into_report(mut self, objects: usize, failures: Vec<Failure>) -> Report {
        self.judge_deferred();
        let gaps = self.gaps(failures.is_empty());
        let owners = self.workloads.owners();
        let facts = self.evidence.facts.known();
        let inventory = self.inventory.build(owners, self.policy, facts);
        let results = self.workloads.summarize(self.scenarios.into_findings());

        let conclusions = Conclusions {
            owners,
            never_fitting: &results.never_fitting,
            would_deny: &results.answers.would_deny,
            max_mode: self.policy_origin.installed_mode.unwrap_or_default(),
            gaps: &gaps,
        };
        let mut progress = self.tracker.finish(&conclusions, &self.evidence);
        // An audit of one namespace has not seen who else uses the devices.
        if self.namespace.is_none() {
            progress.supply = supply(self.policy, facts);
        }
        let exceptions = self
            .exceptions
            .finish(self.now, self.namespace, gaps.is_empty());
        let notices = exceptions.iter().map(|it| Notice::new(&it.message));
        self.notices.extend(notices);
        self.notices.extend(notice_of_unknown_resources(&inventory));

        let summary = Summary {
            complete: failures.is_empty(),
            namespace: self.namespace.map(str::to_owned),
            kubernetes_version: self.policy.kubernetes_version.to_string(),
            time: self.now,
            answers: results.answers,
            progress,
            exceptions,
            inventory,
        };
        Report {
            objects,
            findings: results.findings,
            failures,
            notices: self.notices,
            unjudged: self.unjudged,
            policy: Some(self.policy_origin.clone()),
            summary: Some(summary),
            ..Report::default()
        }
    }

    /// What may hide a workload or an accelerator from the audit, each as a sentence.
    fn gaps(&self, is_complete: bool) -> Vec<String> {
        let mut gaps = Vec::new();
        if !is_complete {
            gaps.push("the audit is incomplete".to_owned());
        }
        if !self.unseen.is_empty() {
            let resources = first_few(self.unseen.iter().map(Resource::to_string));
            gaps.push(format!("the audit may not list {resources}"));
        }
        if self.policy_origin.misses_installed_policy {
            gaps.push("the audit could not use the installed policy; pass --policy".to_owned());
        }
        gaps
    }

    fn learn_facts(&mut self, object: &Object) -> Result<(), Unreadable> {
        // In files a workload stands in for its pods. In a cluster the real pods are listed.
        let has_pod_template = !object.pods.is_empty() && !object.gvk.is("", "Pod");
        if has_pod_template && !is_runtime(&object.gvk) {
            return Ok(());
        }
        self.evidence.facts.learn_from(object)
    }

    fn add_namespace(&mut self, namespace: &Object) {
        self.scenarios.add_namespace(namespace);
        self.tracker.add_namespace(namespace.meta.name());
        let notices = label_notices(
            self.policy,
            self.evidence.facts.known(),
            namespace.meta.name(),
        );
        self.notices.extend(notices.into_iter().map(Notice::new));
    }

    fn add_unjudged(&mut self, object: &Object) {
        // The objects that a wrapper has created are listed and judged themselves.
        let nested = Vec::from_iter(object.nested().into_iter().map(|nested| nested.path));
        let is_device = |name: &str| self.policy.devices.is_device(name);
        for request in object.unjudged_requests(&nested, &is_device) {
            // A built-in workload repeats the requests of its controller.
            let is_repeat = object.gvk.is_among(&WORKLOADS) && object.meta.controller().is_some();
            if !is_repeat && !object.is_idle() {
                self.tracker.add_unjudged(object, &request);
                self.unjudged.push(Unjudged::new(request, object));
            }
        }
    }

    /// An audit of one namespace reads cluster-scoped objects as facts, but does not judge them.
    fn is_in_scope(&self, object: &Object) -> bool {
        self.namespace.is_none() || !object.meta.namespace.is_empty()
    }

    fn judge_pod(&mut self, pod: &Object) {
        let facts = self.evidence.facts.known();
        self.scenarios
            .judge(pod, facts, |rule| !rule.needs_all_pods);
        if !pod.is_idle() {
            self.workloads.count_pod(pod);
        }
        // No other pod can have a conflict, and keeping them all would take too much memory.
        if mounts_a_volume_with_selinux_label(pod, facts) {
            self.deferred_pods.push(pod.mounts_only());
        }
    }

    /// Each object is dropped as soon as it is judged, which makes room for its findings. All of them
    /// have been read before, so reading them again does not fail.
    fn judge_deferred(&mut self) {
        let facts = self.evidence.facts.known();
        for json in std::mem::take(&mut self.deferred_pods) {
            if let Ok(pod) = Object::read(Gvk::new("v1", "Pod"), &json) {
                self.scenarios
                    .judge(&pod, facts, |rule| rule.needs_all_pods);
            }
        }
        // An audit of one namespace has not seen all the pods of any node.
        for node in facts.nodes().filter(|_| self.namespace.is_none()) {
            let json = metadata_of(node);
            if let Ok(node) = Object::read(Gvk::new("v1", "Node"), &json) {
                self.scenarios
                    .judge(&node, facts, |rule| rule.needs_all_pods);
            }
        }
        for DeferredClaim { gvk, json } in std::mem::take(&mut self.deferred_claims) {
            let Ok(claim) = Object::read(gvk, &json) else {
                continue;
            };
            self.scenarios.judge(&claim, facts, every_rule);
            self.inventory.add_claim(&claim, facts);
        }
    }
}

/// Most pods ask for no device, and their JSON is not parsed again.
fn state_of(object: &Object) -> PodState {
    if PODS.serves(&object.gvk) && object.pods.iter().any(Pod::asks_for_devices) {
        return object.view().unwrap_or_default();
    }
    PodState::default()
}

/// A Node's JSON is large, and a rule has the rest of it among the facts. An exception needs its labels.
fn metadata_of(node: &Node) -> String {
    let labels = node.labels();
    let labels: BTreeMap<&str, &str> = labels.iter().collect();
    json!({"metadata": {"name": node.name, "labels": labels}}).to_string()
}

fn every_rule(_: &Rule) -> bool {
    true
}

/// Whether a kubelet with the SELinuxMount feature gate mounts one of the pod's volumes with a
/// label.
fn mounts_a_volume_with_selinux_label(pod: &Object, facts: KnownFacts) -> bool {
    let namespace = &pod.meta.namespace;
    let Some(pod) = facts.pod(namespace, &pod.meta.name) else {
        return false;
    };
    let gate_is_on = true;
    pod.mounts
        .iter()
        .any(|mount| facts.mounts_with_label(namespace, &mount.claim, gate_is_on) == Some(true))
}
