//! The mirror: the rules' twins as admission policies, with a binding for each mode that they can have.

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde_json::Value;

use super::conditions;
use super::form::Form;
use super::group::{Group, Member};
use super::mutating;
use super::validating;
use crate::policy::{Mode, Policy};
use crate::rules::RULES;
use crate::rules::support::Rule;
use crate::rules::support::twin::{MirrorOptions, Twin};

// These are the API server's limits. A static file beyond them would stop it from starting.
const MAX_EXPRESSION_BYTES: usize = 100_000;
const MAX_CONDITIONS: usize = 64;
/// Besides its exceptions, an admission policy has at most this many match conditions.
const OTHER_CONDITIONS: usize = 2;

/// The admission policies that do what the rules do, each followed by its bindings.
#[derive(Default)]
pub struct Mirror {
    pub validating: Vec<Value>,
    pub mutating: Vec<Value>,
}

impl Mirror {
    /// Fails if the policy is too large for an API server. Exceptions that have expired by `now` are
    /// left out.
    pub fn new(
        policy: &Policy,
        options: MirrorOptions,
        form: Form,
        now: Timestamp,
    ) -> Result<Self> {
        let mut members = Vec::new();
        for rule in RULES {
            let Some(mut twin) = twin_of(rule, policy, options) else {
                continue;
            };
            let not_excepted = conditions::not_excepted(rule, &twin, policy, now);
            ensure!(
                OTHER_CONDITIONS + not_excepted.len() <= MAX_CONDITIONS,
                "{} has more exceptions than an admission policy can hold; \
                 cover them with labels or a name pattern",
                rule.id
            );
            let warnings = twin.warnings.take().map(|warnings| Member {
                rule,
                twin: *warnings,
                only_warns: true,
                not_excepted: not_excepted.clone(),
            });
            members.push(Member {
                rule,
                twin,
                only_warns: false,
                not_excepted,
            });
            members.extend(warnings);
        }

        let mut mirror = Self::default();
        for group in Group::of_members(members, policy, form) {
            mirror.validating.extend(validating::objects(&group));
            mirror.mutating.extend(mutating::objects(&group));
        }
        for object in mirror.validating.iter().chain(&mirror.mutating) {
            ensure!(
                longest_string(object) <= MAX_EXPRESSION_BYTES,
                "the policy's lists make an expression longer than the {MAX_EXPRESSION_BYTES} \
                 characters that an API server takes; shorten them with patterns or groups"
            );
        }
        Ok(mirror)
    }
}

/// The rule's twin, unless it has none or the mirror leaves it out.
fn twin_of(rule: &Rule, policy: &Policy, options: MirrorOptions) -> Option<Twin> {
    let twin = rule.twin?(policy, options);
    // A webhook has the facts to decide on a patch, so patches are left to it if there is one.
    let is_left_to_webhook = twin.patch.is_some() && options.beside_webhook;
    let awaits_enforcement = rule.awaits_enforcement(policy)
        || (twin.only_once_enforced && rule.mode(policy) != Mode::Enforce);
    (!is_left_to_webhook && !awaits_enforcement).then_some(twin)
}

/// The length in bytes of the longest string at any depth, so that no field with CEL is overlooked.
fn longest_string(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(longest_string).max().unwrap_or(0),
        Value::Object(fields) => fields.values().map(longest_string).max().unwrap_or(0),
        Value::Null | Value::Bool(_) | Value::Number(_) => 0,
    }
}
