//! Judges each object in four scenarios: under the policy as it is, under the policy once it is
//! enforced, under the mirror alone, and after an upgrade of Kubernetes.

use std::collections::HashSet;

use jiff::Timestamp;

use crate::engine::Engine;
use crate::facts::{Facts, KnownFacts};
use crate::finding::{Finding, Outcome};
use crate::object::{Object, ObjectRef, WORKLOADS};
use crate::policy::Policy;
use crate::report::ReportedFinding;
use crate::request::{Request, Surface};
use crate::rules::support::Rule;

pub struct Scenarios<'a> {
    policy: &'a Policy,
    enforced_policy: Policy,
    now: Timestamp,
    /// These hold only the namespaces, since the mirror knows nothing else.
    mirror_facts: Facts,
    findings: ScenarioFindings,
}

/// What each scenario has found.
#[derive(Default)]
pub struct ScenarioFindings {
    /// The findings under the policy as it is.
    pub current: FindingList,
    /// The findings under the policy once it is enforced, also where a label says `audit` or `warn`.
    pub enforced: FindingList,
    /// The denials among `enforced` that would keep a controller from replacing a pod.
    pub denied_replacements: FindingList,
    /// The findings of the enforced mirror, without the webhook.
    pub mirror: FindingList,
    /// What an upgrade breaks, whatever the policy's modes, exemptions and exceptions say.
    pub upgrade: FindingList,
    /// The Deployments with one replica that the enforced policy would patch.
    pub patched_with_one_replica: Vec<ObjectRef>,
}

impl<'a> Scenarios<'a> {
    pub fn new(policy: &'a Policy, now: Timestamp) -> Self {
        Self {
            policy,
            enforced_policy: policy.enforced_everywhere(),
            now,
            mirror_facts: Facts::default(),
            findings: ScenarioFindings::default(),
        }
    }

    /// Lets the mirror see a Namespace's labels.
    pub fn add_namespace(&mut self, namespace: &Object) {
        // A Namespace's fact comes from its metadata, which has been read already, so this cannot
        // fail.
        let _ = self.mirror_facts.learn_from(namespace);
    }

    /// Judges an object as if it were being created, by the rules that `is_selected` accepts.
    pub fn judge(
        &mut self,
        object: &Object,
        facts: KnownFacts,
        is_selected: impl Fn(&Rule) -> bool,
    ) {
        let request = Request {
            // In a cluster, an owner reference leads to a real object.
            has_known_controller: true,
            ..Request::create(Surface::Audit, object)
        };
        let enforced_engine = Engine {
            policy: &self.enforced_policy,
            facts,
            now: self.now,
        };
        let enforced = enforced_engine
            .decide_with_rules(&request, &is_selected)
            .findings;

        // The policy as it is finds nothing that the enforced one does not, so most objects skip
        // this.
        if !enforced.is_empty() {
            let current_engine = Engine {
                policy: self.policy,
                ..enforced_engine
            };
            let decision = current_engine.decide_with_rules(&request, &is_selected);
            self.findings.current.add(object, decision.findings);
        }

        let is_patched = enforced
            .iter()
            .any(|finding| finding.outcome == Outcome::Patch);
        if is_patched && facts.fewest_replicas(object).count == Some(1) {
            self.findings
                .patched_with_one_replica
                .push(object.reference());
        }
        if !enforced.is_empty() && is_made_again_to_replace_a_pod(object) {
            let is_denial = |finding: &&Finding| finding.outcome == Outcome::Deny;
            let denials = enforced.iter().filter(is_denial).cloned().collect();
            self.findings.denied_replacements.add(object, denials);
        }
        self.findings.enforced.add(object, enforced);

        if object.gvk.is_among(&WORKLOADS) {
            let mirror_engine = Engine {
                facts: self.mirror_facts.known(),
                ..enforced_engine
            };
            let is_in_mirror = |rule: &Rule| rule.twin.is_some() && is_selected(rule);
            let decision = mirror_engine.decide_with_rules(&request, is_in_mirror);
            self.findings.mirror.add(object, decision.findings);
        }

        let broken = enforced_engine.find_upgrade_breakage(&request, &is_selected);
        self.findings.upgrade.add(object, broken);
    }

    pub fn into_findings(self) -> ScenarioFindings {
        self.findings
    }
}

/// Whether the object's controller creates it anew when a pod is lost. An operator does that with a
/// Pod or a Job of its own, and with whatever belongs to a pod, as a LeaderWorkerSet's workers do.
fn is_made_again_to_replace_a_pod(object: &Object) -> bool {
    object.meta.controller().is_some_and(|controller| {
        object.gvk.is("", "Pod") || object.gvk.is("batch", "Job") || controller.kind == "Pod"
    })
}

/// The findings of one scenario. For each controller and rule, it keeps the findings of only one
/// pod, so that a thousand replicas take no more memory than one.
#[derive(Default)]
pub struct FindingList {
    findings: Vec<ReportedFinding>,
    reported_for_a_pod: HashSet<ControllerAndRule>,
}

#[derive(PartialEq, Eq, Hash)]
struct ControllerAndRule {
    controller: ObjectRef,
    rule: &'static str,
}

impl FindingList {
    fn add(&mut self, object: &Object, mut findings: Vec<Finding>) {
        if findings.is_empty() {
            return;
        }
        if object.gvk.is("", "Pod")
            && let Some(controller) = object.meta.controller()
        {
            self.drop_repeats(&controller, &mut findings);
        }
        for finding in findings {
            self.findings.push(ReportedFinding::new(finding, object));
        }
    }

    /// Drops a pod's findings of the rules that another pod of its controller has already failed.
    fn drop_repeats(&mut self, controller: &ObjectRef, findings: &mut Vec<Finding>) {
        let key = |finding: &Finding| ControllerAndRule {
            controller: controller.clone(),
            rule: finding.rule,
        };
        // These are two passes because one pod can have several findings of one rule, and keeps
        // them all.
        findings.retain(|finding| !self.reported_for_a_pod.contains(&key(finding)));
        self.reported_for_a_pod.extend(findings.iter().map(key));
    }

    pub fn into_vec(self) -> Vec<ReportedFinding> {
        self.findings
    }
}
