//! Asks the engine what would be denied if a namespace were pinned to claims, and enforced.

use jiff::Timestamp;
use serde_json::json;

use crate::engine::Engine;
use crate::facts::{Facts, KnownFacts};
use crate::finding::Outcome;
use crate::object::{Gvk, Object, WORKLOADS};
use crate::policy::{DevicePath, LabelValue, Mode, Policy};
use crate::request::{Request, Surface};
use crate::rules::RULES;
use crate::rules::support::Rule;

pub struct Pin {
    policy: Policy,
    /// The same, without the exceptions that cannot match the names which an operator gives its pods.
    policy_for_pods: Policy,
    now: Timestamp,
    /// The namespaces as they would be: with the label that pins them, and with no other.
    namespaces: Facts,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Default, Eq, Ord)]
pub enum Verdict {
    #[default]
    Admitted,
    /// An exception covers a custom resource, and not the pods that its operator makes.
    PodsDenied,
    Denied,
}

impl Pin {
    pub fn new(policy: &Policy, now: Timestamp) -> Self {
        let mut policy = policy.enforced();
        for rule in RULES.iter().filter(|rule| enforces_the_pin(rule)) {
            policy.set_mode_of_rule(rule.id, Mode::Enforce);
        }
        let mut policy_for_pods = policy.clone();
        policy_for_pods
            .exceptions
            .retain(|it| it.name.as_ref().is_none_or(|name| name.ends_with('*')));
        Self {
            policy,
            policy_for_pods,
            now,
            namespaces: Facts::default(),
        }
    }

    /// What would become of the object if it were created anew.
    pub fn verdict_on(&mut self, object: &Object, facts: &Facts) -> Verdict {
        if object.pods.is_empty() {
            return Verdict::Admitted;
        }
        self.pin(&object.meta.namespace);
        if self.denies(&self.policy, object, facts) {
            Verdict::Denied
        } else if !object.gvk.is_among(&WORKLOADS)
            && self.denies(&self.policy_for_pods, object, facts)
        {
            Verdict::PodsDenied
        } else {
            Verdict::Admitted
        }
    }

    fn denies(&self, policy: &Policy, object: &Object, facts: &Facts) -> bool {
        let overrides = [&self.namespaces];
        let engine = Engine {
            policy,
            facts: KnownFacts::new(facts, &overrides),
            now: self.now,
        };
        let request = Request {
            has_known_controller: true,
            ..Request::create(Surface::Audit, object)
        };
        let decision = engine.decide_with_rules(&request, enforces_the_pin);
        decision.outcome() == Some(Outcome::Deny)
    }

    fn pin(&mut self, name: &str) {
        if self.namespaces.known().namespace(name).is_some() {
            return;
        }
        let labels = json!({DevicePath::LABEL: DevicePath::Claim});
        let json = json!({"metadata": {"name": name, "labels": labels}}).to_string();
        // Neither step can fail for an object that has only a name and a label.
        if let Ok(namespace) = Object::read(Gvk::new("v1", "Namespace"), &json) {
            let _ = self.namespaces.learn_from(&namespace);
        }
    }
}

fn enforces_the_pin(rule: &Rule) -> bool {
    let option = rule.label_option();
    option.is_some_and(|option| option.label.key == DevicePath::LABEL)
}
