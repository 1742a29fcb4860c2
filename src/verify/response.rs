//! Turns the API server's answer to a dry run into a typed result.
//!
//! This file reads the text of messages because there is no other evidence. Neither a denial nor a
//! warning has a field that says which webhook, admission policy or rule it came from. The API
//! server names the webhook or the policy only in the message, and devicegate names the rule there.

use hyper::StatusCode;
use serde::Serialize;
use serde_json::Value;

use crate::cluster::ApiError;
use crate::finding::Outcome;

// These are parts of the API server's messages. The names of our webhooks end in `.devicegate.io`,
// and those of our admission policies start with `devicegate-`.
const ANY_POLICY: &str = "ValidatingAdmissionPolicy";
const OUR_POLICY_DENIED: &str = "ValidatingAdmissionPolicy 'devicegate-";
const OUR_WEBHOOK_DENIED: &str = ".devicegate.io\" denied";
const OUR_WEBHOOK_FAILED: &str = ".devicegate.io\": failed to call";

/// The part of devicegate that acted on a canary.
#[derive(Clone, Copy, PartialEq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Enforcer {
    Webhook,
    Mirror,
}

/// The API server's answer when it admits a canary.
pub struct Admitted {
    /// The object as it would be stored.
    pub object: Value,
    pub warnings: Vec<String>,
}

/// What the cluster did with a canary.
pub enum Response {
    /// The canary's rule denied it, patched it or warned about it.
    RuleActed { outcome: Outcome, by: Enforcer },
    /// It was admitted unchanged, with no warning from its rule.
    AdmittedSilently,
    /// The cluster does not serve the canary's API version.
    NotServed,
    /// The API server could not call our webhook.
    WebhookUnreachable(ApiError),
    /// Another of our rules denied it first.
    DeniedByAnotherRule(ApiError),
}

/// Reads the result of the dry run of a rule's canary. `is_patched` tells from the admitted object
/// whether the rule patched it. An error that has nothing to do with devicegate is passed on.
pub fn read(
    result: Result<Admitted, ApiError>,
    rule_id: &str,
    is_patched: fn(&Value) -> bool,
) -> Result<Response, ApiError> {
    match result {
        Ok(admitted) => Ok(read_admitted(&admitted, rule_id, is_patched)),
        Err(error) => read_error(error, rule_id),
    }
}

fn read_admitted(admitted: &Admitted, rule_id: &str, is_patched: fn(&Value) -> bool) -> Response {
    let warning = admitted
        .warnings
        .iter()
        .find(|warning| names_rule(warning, rule_id));
    if is_patched(&admitted.object) {
        // The webhook always warns when it patches, and a mutating policy has no way to warn.
        let by = match warning {
            Some(_) => Enforcer::Webhook,
            None => Enforcer::Mirror,
        };
        return Response::RuleActed {
            outcome: Outcome::Patch,
            by,
        };
    }
    match warning {
        Some(warning) => Response::RuleActed {
            outcome: Outcome::Warn,
            by: sender_of(warning),
        },
        None => Response::AdmittedSilently,
    }
}

fn read_error(error: ApiError, rule_id: &str) -> Result<Response, ApiError> {
    let message = error.to_string();
    if matches!(error, ApiError::Refused { .. }) && names_rule(&message, rule_id) {
        Ok(Response::RuleActed {
            outcome: Outcome::Deny,
            by: sender_of(&message),
        })
    } else if error.is(StatusCode::NOT_FOUND) {
        Ok(Response::NotServed)
    } else if message.contains(OUR_WEBHOOK_FAILED) {
        Ok(Response::WebhookUnreachable(error))
    } else if message.contains(OUR_WEBHOOK_DENIED) || message.contains(OUR_POLICY_DENIED) {
        Ok(Response::DeniedByAnotherRule(error))
    } else {
        Err(error)
    }
}

/// Whether a call to the kubelet's port was answered with a certificate for another name. Go checks the name
/// before the issuer, so a wrong CA gives other words.
pub fn has_reached_a_kubelet(error: &ApiError) -> bool {
    let message = error.to_string();
    let wrong_names = [
        "x509: certificate is valid for",
        "x509: certificate is not valid for any names",
    ];
    message.contains(":10250/") && wrong_names.iter().any(|words| message.contains(words))
}

/// The webhook and the mirror both put the rule's id and a colon before each finding.
fn names_rule(message: &str, rule_id: &str) -> bool {
    message.contains(&format!("{rule_id}: "))
}

/// Who sent a denial or a warning that names one of our rules.
fn sender_of(message: &str) -> Enforcer {
    if message.contains(ANY_POLICY) {
        Enforcer::Mirror
    } else {
        Enforcer::Webhook
    }
}
