//! Judges each object three ways: under the policy as it is, as it will be when enforced, and as the
//! mirror alone would.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::Timestamp;

use crate::engine::{Engine, Outcome};
use crate::facts::{Fact, Facts, Known};
use crate::object::{Object, ObjectRef, WORKLOADS};
use crate::policy::Policy;
use crate::report::summary::{Affected, Answers};
use crate::report::{Item, Owners};
use crate::request::{Request, Surface};
use crate::rules::Rule;

pub struct Verdicts<'a> {
    policy: &'a Policy,
    enforced_policy: Policy,
    now: Timestamp,
    /// All that the mirror knows.
    namespaces: Facts,
    pub owners: Owners,
    /// By the pod's controller, or by the pod itself.
    pods: HashMap<ObjectRef, usize>,
    one_replica: HashSet<ObjectRef>,
    actual: Found,
    enforced: Found,
    mirrored: Found,
    notices: Vec<String>,
}

#[derive(Default)]
struct Found {
    items: Vec<Item>,
    /// The controllers and rules for which one pod has spoken, so that its thousand replicas need not.
    spoken_for: HashSet<(ObjectRef, &'static str)>,
}

impl Found {
    /// Returns whether there was anything to add.
    fn add(&mut self, engine: Engine, object: &Object, chosen: impl Fn(&Rule) -> bool) -> bool {
        let mut findings = engine.decide_by(&Request::create(Surface::Audit, object), chosen).findings;
        let found_any = !findings.is_empty();
        if let Some(controller) = object.meta.controller().filter(|_| found_any && object.gvk.is("", "Pod")) {
            findings.retain(|finding| !self.spoken_for.contains(&(controller.clone(), finding.rule.id)));
            self.spoken_for.extend(findings.iter().map(|finding| (controller.clone(), finding.rule.id)));
        }
        self.items.extend(findings.into_iter().map(|finding| Item::new(finding, object)));
        found_any
    }
}

impl<'a> Verdicts<'a> {
    pub fn new(policy: &'a Policy, now: Timestamp) -> Self {
        let (namespaces, mut owners, pods, one_replica, actual, enforced, mirrored, notices): (
            _,
            Owners,
            _,
            _,
            _,
            _,
            _,
            _,
        ) = Default::default();
        owners.trusts_references = true;
        Self {
            policy,
            enforced_policy: policy.enforced(),
            now,
            namespaces,
            owners,
            pods,
            one_replica,
            actual,
            enforced,
            mirrored,
            notices,
        }
    }

    /// Remembers what the verdicts on other objects will need of this one.
    pub fn note(&mut self, object: &Object, facts: Known) {
        if object.gvk.is("", "Namespace") {
            Fact::of(object).into_iter().flatten().for_each(|fact| self.namespaces.learn(fact));
            self.notices.extend(
                Engine { policy: self.policy, facts, now: self.now }.label_notices(object.meta.name()),
            );
        }
        // A pod owns nothing but its claims.
        let has_claims =
            || facts.pod(&object.meta.namespace, &object.meta.name).is_some_and(|pod| !pod.claims.is_empty());
        if !object.pods.is_empty()
            && object.meta.controller().is_some()
            && (!object.gvk.is("", "Pod") || has_claims())
        {
            self.owners.add(object);
        }
    }

    pub fn count_pod(&mut self, pod: &Object) {
        *self.pods.entry(pod.meta.controller().unwrap_or_else(|| pod.reference())).or_default() += 1;
    }

    pub fn judge(&mut self, object: &Object, facts: Known, chosen: impl Fn(&Rule) -> bool) {
        let enforced = Engine { policy: &self.enforced_policy, facts, now: self.now };
        // The policy as it is finds nothing that the enforced one does not.
        if self.enforced.add(enforced, object, &chosen) {
            self.actual.add(Engine { policy: self.policy, ..enforced }, object, &chosen);
            if object.gvk.kind == "Deployment"
                && object.rollout.as_ref().is_some_and(|rollout| rollout.replicas == Some(1))
            {
                self.one_replica.insert(object.reference());
            }
        }
        if WORKLOADS.iter().any(|workload| workload.serves(&object.gvk)) {
            let mirror = Engine { facts: self.namespaces.known(), ..enforced };
            self.mirrored.add(mirror, object, |rule| rule.twin.is_some() && chosen(rule));
        }
    }

    pub fn finish(self) -> (Vec<Item>, Answers, Vec<String>) {
        let mut pods: HashMap<ObjectRef, usize> = HashMap::new();
        self.pods
            .iter()
            .for_each(|(controller, count)| *pods.entry(self.owners.top(controller)).or_default() += count);
        let fold = |found: Found| {
            let mut items = self.owners.fold(found.items, self.policy);
            items.iter_mut().for_each(|item| {
                item.pods = Some(pods.get(&self.owners.top(&item.object)).copied().unwrap_or(0))
            });
            items.sort_by(|a, b| (b.outcome, &a.object, a.rule.id).cmp(&(a.outcome, &b.object, b.rule.id)));
            items
        };
        let affected = |items: &[Item], wanted: &dyn Fn(&Item) -> bool| {
            let mut by_object: BTreeMap<&ObjectRef, Affected> = BTreeMap::new();
            for item in items.iter().filter(|item| wanted(item)) {
                let new = || Affected {
                    object: item.object.clone(),
                    rules: Vec::new(),
                    pods: item.pods.unwrap_or(0),
                    one_replica: false,
                };
                let entry = by_object.entry(&item.object).or_insert_with(new);
                entry.one_replica |= item.outcome == Outcome::Patch
                    && self.one_replica.contains(item.via.as_ref().unwrap_or(&item.object));
                entry.rules.extend((!entry.rules.contains(&item.rule.id)).then_some(item.rule.id));
            }
            by_object.into_values().collect()
        };
        let (enforced, mirrored) = (fold(self.enforced), fold(self.mirrored));
        let is_reached = self.policy.kubernetes_version >= crate::policy::KubernetesVersion::V1_37;
        let answers = Answers {
            would_deny: affected(&enforced, &|item| item.outcome == Outcome::Deny),
            would_patch: affected(&enforced, &|item| item.outcome == Outcome::Patch),
            mirror_would_deny: affected(&mirrored, &|item| item.outcome == Outcome::Deny),
            breaks_on_upgrade: affected(&enforced, &|item| item.rule.breaks_on_1_37 && is_reached),
        };
        (fold(self.actual), answers, self.notices)
    }
}
