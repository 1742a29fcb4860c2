//! The mirror: each rule's twin as an admission policy, with a binding for each mode that it can have.

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde_json::Value;

use super::conditions;
use super::form::Form;
use super::mirrored_rule::MirroredRule;
use super::mutating;
use super::validating;
use crate::policy::{Mode, Policy};
use crate::rules::RULES;
use crate::rules::support::twin::{MirrorOptions, Twin};

// These are the API server's limits. A static file beyond them would stop it from starting.
const MAX_EXPRESSION_BYTES: usize = 100_000;
const MAX_CONDITIONS: usize = 64;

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
        let mut mirror = Self::default();
        for rule in RULES {
            let Some(make_twin) = rule.twin else {
                continue;
            };
            let mut twin = make_twin(policy, options);
            // A webhook has the facts to decide on a patch, so patches are left to it if there is one.
            if twin.patch.is_some() && options.beside_webhook {
                continue;
            }
            let is_enforced = rule.mode(policy) == Mode::Enforce;
            if rule.awaits_enforcement(policy) || (twin.only_once_enforced && !is_enforced) {
                continue;
            }
            let warnings = twin.warnings.take();
            let mut add = |twin: Twin, only_warns: bool| {
                let mirrored = MirroredRule {
                    conditions: conditions::of_twin(&twin, policy),
                    not_excepted: conditions::not_excepted(rule, &twin, policy, now),
                    rule,
                    twin,
                    only_warns,
                    policy,
                    form,
                };
                mirror.add(&mirrored)
            };
            add(twin, false)?;
            if let Some(warnings) = warnings {
                add(*warnings, true)?;
            }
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

    fn add(&mut self, mirrored: &MirroredRule) -> Result<()> {
        ensure!(
            mirrored.conditions.len() + mirrored.not_excepted.len() <= MAX_CONDITIONS,
            "{} has more exceptions than an admission policy can hold; \
             cover them with labels or a name pattern",
            mirrored.rule.id
        );
        self.validating.extend(validating::objects(mirrored));
        self.mutating.extend(mutating::objects(mirrored));
        Ok(())
    }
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
