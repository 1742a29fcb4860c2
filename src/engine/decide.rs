//! Decides one request: runs the rules, and gives each finding its outcome.

use std::slice;

use jiff::Timestamp;

use super::decision::Decision;
use super::guard::{Guard, Tally};
use super::notices::label_notices;
use super::scope::{is_exempt, is_request_judged, runs_on};
use super::waivers::is_waived;
use crate::facts::KnownFacts;
use crate::finding::{Finding, Outcome};
use crate::object::{Gvk, Object, Pod, StringMap};
use crate::policy::{Mode, Policy};
use crate::request::{Operation, Request, Surface, User};
use crate::rules::RULES;
use crate::rules::support::{Check, Context, FindingGroup, OldClaims, Rule};

/// Everything that a decision rests on, besides the request.
#[derive(Clone, Copy)]
pub struct Engine<'a> {
    pub policy: &'a Policy,
    pub facts: KnownFacts<'a>,
    /// The time at which exceptions are tested for having expired.
    pub now: Timestamp,
}

impl Engine<'_> {
    pub fn decide(&self, request: &Request) -> Decision {
        self.decide_with_rules(request, |_| true)
    }

    /// Like [`Self::decide`], but runs only the rules that `is_chosen` accepts.
    pub fn decide_with_rules(
        &self,
        request: &Request,
        is_chosen: impl Fn(&Rule) -> bool,
    ) -> Decision {
        let mut decision = Decision::default();
        let namespace_mode = self.mode_in(request.namespace()).min(request.highest_mode);
        if namespace_mode == Mode::Disabled || !is_request_judged(request) {
            return decision;
        }

        let is_exempt = self.is_exempt(request.namespace(), request.user);
        for rule in RULES {
            // Advice, such as that kube-dns is going away, warns of a Kubernetes upgrade. It is given
            // in exempt namespaces too, because the upgrade affects those as well.
            let is_allowed_here = rule.is_advice || !is_exempt;
            let is_left_out = request.surface.is_webhook() && rule.awaits_enforcement(self.policy);
            if is_allowed_here && !is_left_out && runs_on(rule, request) && is_chosen(rule) {
                self.apply_rule(rule, request, namespace_mode, &mut decision);
            }
        }
        if !decision.findings.is_empty() && is_finished_stored_object(request) {
            decision.findings.clear();
        }

        // Under `--mode audit` the client is told nothing at all.
        let may_warn = self.policy.max_mode > Mode::Audit;
        // A request can pass both webhooks, and should get each notice once.
        if may_warn && !is_exempt && request.surface != Surface::Mutate {
            decision.notices = label_notices(self.policy, self.facts, request.namespace());
        }
        decision
    }

    /// Finds what will stop working on the policy's target version of Kubernetes. From 1.37 on, for
    /// example, the kubelet mounts a volume with one SELinux label, and a pod that needs another cannot
    /// start. No mode, exemption, exception or waiver keeps such an object working, so they hide nothing
    /// here. Each finding is a warning.
    ///
    /// An audit asks this besides [`Self::decide`], for its list of what breaks. The rules that have a
    /// `breakage` are not advice: `decide` treats them like any other, and they can deny.
    pub fn find_upgrade_breakage(
        &self,
        request: &Request,
        is_chosen: impl Fn(&Rule) -> bool,
    ) -> Vec<Finding> {
        let mut findings = Vec::new();
        if is_finished_stored_object(request) {
            return findings;
        }
        for rule in RULES {
            if let Some(breakage) = rule.breakage
                && self.policy.kubernetes_version >= breakage.since
                && runs_on(rule, request)
                && is_chosen(rule)
            {
                let groups = self.run_check(rule, breakage.check, request);
                findings.extend(groups.into_iter().flat_map(FindingGroup::into_findings));
            }
        }
        for finding in &mut findings {
            finding.limit_to(Outcome::Warn);
        }
        findings
    }

    /// The namespace's mode, which caps that of every rule. The namespace's label replaces the policy's
    /// top-level `mode`, so it can raise that as well as lower it, though never above `--mode`. For a
    /// cluster-scoped object, `namespace` is empty and the policy's mode holds.
    pub(super) fn mode_in(&self, namespace: &str) -> Mode {
        self.policy
            .mode_under(self.facts.namespace_label(namespace))
    }

    pub fn is_exempt(&self, namespace: &str, user: &User) -> bool {
        is_exempt(self.policy, namespace, user)
    }

    /// Runs one rule, and adds its findings to the decision with their final outcomes.
    fn apply_rule(
        &self,
        rule: &Rule,
        request: &Request,
        namespace_mode: Mode,
        decision: &mut Decision,
    ) {
        let undo = self.undo_for(rule, request);
        // Nearly every rule finds nothing, so the policy is consulted only after it has run.
        let mut groups = self.run_check(rule, undo.unwrap_or(rule.check), request);
        if groups.is_empty() {
            return;
        }
        let tally = self.tally(rule, request.object, &groups);
        if undo.is_none() {
            groups.retain(|group| !self.is_excepted(rule, request.object, group));
        }
        if groups.is_empty() {
            return;
        }
        let mode = namespace_mode.min(rule.mode(self.policy));
        let Some(limit_of_mode) = strongest_outcome_in(mode) else {
            return;
        };
        if !self.policy.ignores_waivers && is_waived(rule, request) {
            decision.waived += groups
                .iter()
                .map(FindingGroup::finding_count)
                .sum::<usize>();
            return;
        }
        let guard = self.update_guard(rule, request, &tally);
        // Somebody who debugs or resizes a pod is told nothing, unless that adds a violation. If it
        // does, they get all of this rule's findings, since a count cannot tell which one is new.
        if request.is_for_subresource && guard == Guard::NoWorse {
            return;
        }
        let limit = limit_of_mode.min(self.limit_for_running_workloads(request, guard));

        for mut finding in groups.into_iter().flat_map(FindingGroup::into_findings) {
            if finding.is_only_if_enforced && mode != Mode::Enforce {
                continue;
            }
            finding.limit_to(limit);
            if finding.outcome == Outcome::Deny {
                if request.surface.is_webhook() {
                    finding.hint += finding.steps_when_denied;
                }
                finding.hint += &guard.note().unwrap_or_default();
                finding.hint += &self.policy.help_sentence(rule.id);
            }
            decision.findings.push(finding);
        }
    }

    /// What takes the rule's earlier patch back, if this is an update that an exception covers.
    fn undo_for(&self, rule: &Rule, request: &Request) -> Option<Check> {
        let undo = rule
            .undo
            .filter(|_| request.operation == Operation::Update)?;
        let pod = request.object.pods.first()?;
        let is_excepted = self.has_exception(rule, request.object, &pod.labels);
        is_excepted.then_some(Check::Mutation(undo))
    }

    fn run<'r>(&self, rule: &Rule, request: &Request<'r>) -> Vec<FindingGroup<'r>> {
        self.run_check(rule, rule.check, request)
    }

    /// Calls a rule's check. The findings come in one group for each pod spec that has any, and one for
    /// the rest of the object, because an exception can cover one pod spec and not another.
    fn run_check<'r>(
        &self,
        rule: &Rule,
        check: Check,
        request: &Request<'r>,
    ) -> Vec<FindingGroup<'r>> {
        let object = request.object;
        // In an UPDATE, a claim whose template is unknown is judged by what it was in the stored object.
        let old_claims = OldClaims::of(request);
        let context = Context {
            request,
            object,
            policy: self.policy,
            facts: self.facts,
            old_claims: &old_claims,
        };
        let mut groups = Vec::new();
        match check {
            Check::Pod(check) => {
                for pod in &object.pods {
                    let mut findings = rule.start_findings(slice::from_ref(pod));
                    check(pod, &context, &mut findings);
                    groups.extend(findings.into_groups());
                }
            }
            Check::Object(check)
            | Check::Mutation(check)
            | Check::Version(check)
            | Check::Deletion(check) => {
                let mut findings = rule.start_findings(&object.pods);
                check(&context, &mut findings);
                groups.extend(findings.into_groups());
            }
        }
        groups
    }

    /// What already runs must keep running. This gives the strongest outcome that is safe for that,
    /// for a rule that has found something.
    fn limit_for_running_workloads(&self, request: &Request, guard: Guard) -> Outcome {
        // The next two tests are about the same objects: the Pods, ReplicaSets and Jobs that Kubernetes
        // makes for a workload. The webhook knows them by the requesting user. It sends no warning,
        // because a controller would not read it.
        if is_spared_as_controller_made(self.policy, request.user, &request.object.gvk) {
            return Outcome::Audit;
        }
        // An audit or a dump of a cluster has no user, and knows them by their owner. A person reads
        // that report, so the finding is a warning there.
        if has_built_in_controller(request) && !self.policy.enforces_controller_made() {
            return Outcome::Warn;
        }
        // Only rules on API versions and on deletions get here with an object that is being deleted.
        // Refusing a write to that object would leave its finalizers on it.
        if request.is_being_deleted() {
            return Outcome::Warn;
        }
        // Somebody who debugs or resizes a running pod must not be stopped.
        if request.is_for_subresource || guard == Guard::NoWorse {
            return Outcome::Warn;
        }
        Outcome::Deny
    }

    /// Compares what a rule found in an UPDATE with what it finds in the stored object. A mutation
    /// needs no guard, because it refuses nothing.
    fn update_guard(&self, rule: &Rule, request: &Request, update: &Tally) -> Guard {
        let is_guarded = matches!(rule.check, Check::Pod(_) | Check::Object(_));
        if !is_guarded || request.operation != Operation::Update || request.old_json.is_none() {
            return Guard::NothingToExcuse;
        }
        // An old object that cannot be read may have violated any rule.
        let Some(old_object) = request.old_object() else {
            return Guard::NoWorse;
        };
        let old_request = Request {
            object: &old_object,
            old_json: None,
            ..*request
        };
        let stored = self.tally(rule, &old_object, &self.run(rule, &old_request));
        Guard::compare(&stored, update)
    }

    /// Counts an object's pod specs and violations for the update guard.
    fn tally(&self, rule: &Rule, object: &Object, groups: &[FindingGroup]) -> Tally {
        let is_covered = |pod: &Pod| self.has_exception(rule, object, &pod.labels);
        let mut tally = Tally::default();
        tally.excepted.pod_specs = object.pods.iter().filter(|pod| is_covered(pod)).count();
        tally.judged.pod_specs = object.pods.len() - tally.excepted.pod_specs;
        for group in groups {
            if group.pod.is_some_and(is_covered) {
                tally.excepted.violations += group.violation_count();
            } else {
                tally.judged.violations += group.violation_count();
            }
        }
        tally
    }

    /// An exception with labels covers the findings in the pod specs that have those labels. A finding
    /// about a whole object with several pod specs is covered only if all of them are.
    fn is_excepted(&self, rule: &Rule, object: &Object, group: &FindingGroup) -> bool {
        let is_covered = |labels: &StringMap| self.has_exception(rule, object, labels);
        match group.pod {
            Some(pod) => is_covered(&pod.labels),
            None if object.pods.is_empty() => is_covered(&object.meta.labels),
            None => object.pods.iter().all(|pod| is_covered(&pod.labels)),
        }
    }

    fn has_exception(&self, rule: &Rule, object: &Object, labels: &StringMap) -> bool {
        self.policy.exceptions.iter().any(|exception| {
            exception.covers(&object.meta.namespace, object.meta.name(), labels)
                && exception.applies_to(rule.id, self.now)
        })
    }
}

/// The strongest outcome that a mode allows, or `None` if it allows no finding at all.
pub(super) fn strongest_outcome_in(mode: Mode) -> Option<Outcome> {
    match mode {
        Mode::Disabled => None,
        Mode::Audit => Some(Outcome::Audit),
        Mode::Warn => Some(Outcome::Warn),
        Mode::Enforce => Some(Outcome::Deny),
    }
}

/// Whether the control plane is making a Pod, ReplicaSet or Job for a workload that was admitted
/// earlier. Refusing those would leave an old workload without pods after a node drain, so their
/// findings are only recorded, unless the policy says otherwise.
pub(super) fn is_spared_as_controller_made(policy: &Policy, user: &User, kind: &Gvk) -> bool {
    user.makes_as_controller(kind) && !policy.enforces_controller_made()
}

/// Whether an object from a cluster was made by one of Kubernetes' own workload controllers. Such an
/// object does not say which user created it, so its owner reference has to tell. Anybody can write
/// an owner reference, so it counts only if the caller has seen that the owner exists.
fn has_built_in_controller(request: &Request) -> bool {
    request.has_known_controller && request.object.has_built_in_controller()
}

/// Whether the object comes from a cluster, by an audit or in the output of `kubectl get`, and will
/// never run a pod again, like a finished Job. Nobody needs to act on its findings.
fn is_finished_stored_object(request: &Request) -> bool {
    let may_be_stored = matches!(request.surface, Surface::Files | Surface::Audit);
    may_be_stored && request.object.is_idle()
}
