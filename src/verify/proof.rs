//! Compares what a cluster did with a canary to what the policy asks for, and words the result.

use serde::Serialize;

use super::response::{Enforcer, Response, has_reached_a_kubelet};
use crate::cluster::ApiError;
use crate::finding::Outcome;
use crate::object::{Gvk, NAMESPACE_LEVEL_ANNOTATION};
use crate::rules::support::Rule;

const KUBELET_PORT_ADVICE: &str = ". Something else has answered on port 10250. On EKS Fargate that is the \
    kubelet, which shares the pod's address; set the chart's value `port` to another, such as 10260";

/// The result for one rule. The field names are keys of the JSON output.
#[derive(Serialize)]
pub struct Proof {
    pub rule: &'static str,
    pub status: Status,
    /// Who acted on the canary, if anyone did.
    pub by: Option<Enforcer>,
    /// The reason for the status, for people.
    pub detail: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// The cluster did what the policy asks for.
    Proven,
    /// The cluster did something else, or could not call the webhook.
    Failed,
    /// The policy asks for nothing, or the rule needs a webhook and none is registered.
    NotConfigured,
    /// The cluster does not serve the canary's API version.
    NotServed,
    /// A dry run cannot show whether the rule works.
    NotTried,
}

/// Whether the cluster has devicegate's webhook.
#[derive(Clone, Copy, PartialEq)]
pub enum WebhookRegistration {
    Registered,
    NotRegistered,
    /// The webhook configurations could not be listed.
    Unknown,
}

/// The dry run of one canary.
pub struct DryRun {
    pub rule: &'static Rule,
    pub gvk: Gvk,
    /// What the engine decides for the canary. It is `None` when the policy lets the canary pass.
    pub expected: Option<Outcome>,
    /// Whether the rule is new and the policy does not name it. A cluster that still runs an earlier
    /// release then does all that was asked of it.
    pub may_be_unknown: bool,
    pub response: Response,
}

impl Proof {
    /// For a rule that no single request can break.
    pub fn without_canary(rule: &Rule) -> Self {
        Self::new(
            rule,
            Status::NotTried,
            "the rule needs stored objects, so one request cannot break it",
        )
    }

    /// For a rule that a cluster runs only once the policy enforces it.
    pub fn awaiting_enforcement(rule: &Rule) -> Self {
        let detail = "a cluster runs it only if the policy enforces it";
        Self::new(rule, Status::NotConfigured, detail)
    }

    pub fn of(dry_run: DryRun, webhook: WebhookRegistration) -> Self {
        let rule = dry_run.rule;
        match dry_run.response {
            Response::RuleActed { outcome, by } => {
                Self::of_action(rule, dry_run.expected, outcome, by)
            }
            Response::AdmittedSilently
                if dry_run.may_be_unknown && dry_run.expected == Some(Outcome::Warn) =>
            {
                let detail = "admitted in silence, as by an earlier release; name the rule in the \
                              policy to require it";
                Self::new(rule, Status::NotConfigured, detail)
            }
            Response::AdmittedSilently => Self::of_silence(rule, dry_run.expected, webhook),
            Response::NotServed => {
                let detail = format!("the cluster does not serve {}", dry_run.gvk.api_version());
                Self::new(rule, Status::NotServed, detail)
            }
            Response::WebhookUnreachable(error) => {
                let mut detail = format!("the webhook cannot be called: {error}");
                if has_reached_a_kubelet(&error) {
                    detail += KUBELET_PORT_ADVICE;
                }
                Self::new(rule, Status::Failed, detail)
            }
            Response::DeniedByAnotherRule(error) => {
                let detail = format!("another rule answered first: {error}");
                Self::new(rule, Status::NotTried, detail)
            }
        }
    }

    /// Adds the likely cause of a failure in a namespace whose pods get a level that devicegate cannot see.
    pub fn explain_unannounced_level(&mut self, level: &str) {
        if self.status == Status::Failed {
            self.detail += &format!(
                ". The pods of this namespace get the SELinux level {level}, which their workloads do not \
                 show; put it in the namespace's annotation {NAMESPACE_LEVEL_ANNOTATION}"
            );
        }
    }

    /// Says that the proof holds only for a workload that names its level.
    pub fn note_unknown_level(&mut self, error: &ApiError) {
        if self.status == Status::Proven {
            self.detail += &format!(
                ", for a workload with an SELinux level. Whether the cluster gives a level to other pods is \
                 unknown, because the dry run of a Pod was refused: {error}"
            );
        }
    }

    fn new(rule: &Rule, status: Status, detail: impl Into<String>) -> Self {
        Self {
            rule: rule.id,
            status,
            by: None,
            detail: detail.into(),
        }
    }

    fn of_action(rule: &Rule, expected: Option<Outcome>, actual: Outcome, by: Enforcer) -> Self {
        let action = format!("{} by the {by}", past_participle(actual));
        let mut proof = if expected == Some(actual) {
            Self::new(rule, Status::Proven, action)
        } else {
            let detail = format!(
                "{action}, which this policy does not ask for; does the cluster run another \
                         policy than this one?"
            );
            Self::new(rule, Status::Failed, detail)
        };
        proof.by = Some(by);
        proof
    }

    fn of_silence(rule: &Rule, expected: Option<Outcome>, webhook: WebhookRegistration) -> Self {
        let Some(expected) = expected else {
            let detail = "the policy and the namespace's labels ask for nothing that this rule could \
                          enforce";
            return Self::new(rule, Status::NotConfigured, detail);
        };
        if expected == Outcome::Audit {
            let detail =
                "in the mode audit, the cluster does not tell a client what the rule has found";
            return Self::new(rule, Status::NotTried, detail);
        }
        let needs_webhook = rule.twin.is_none();
        if needs_webhook && webhook == WebhookRegistration::Unknown {
            let detail = "only the webhook runs it, and the registered webhooks cannot be listed";
            return Self::new(rule, Status::NotTried, detail);
        }
        if needs_webhook && webhook == WebhookRegistration::NotRegistered {
            let detail = "only the webhook runs it, and none is registered";
            return Self::new(rule, Status::NotConfigured, detail);
        }
        let cause = if webhook == WebhookRegistration::Registered {
            "the webhook is registered, but did not give that answer"
        } else {
            "no mirror or webhook answered"
        };
        let expected = past_participle(expected);
        let detail = format!("admitted in silence, but should be {expected}: {cause}");
        Self::new(rule, Status::Failed, detail)
    }
}

fn past_participle(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Deny => "denied",
        Outcome::Patch => "patched",
        Outcome::Warn | Outcome::Audit => "warned of",
    }
}
