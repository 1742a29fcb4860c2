//! Judges a workload as it will be after the migration, before any file is changed.

use serde_json::Value;

use super::obstacle::{Obstacle, Reason};
use super::quotas::QuotaChange;
use super::setting::{Item, Setting};
use super::workload::Move;
use crate::facts::{Facts, KnownFacts};
use crate::field::Edit;
use crate::finding::Outcome;
use crate::fit::{Demand, Fit};
use crate::object::{Gvk, Object};
use crate::request::{Request, Surface};

/// Adds an object that the migration makes or changes to some facts.
pub fn learn(facts: &mut Facts, value: &Value, namespace: &str) {
    let text = |key| value.get(key).and_then(Value::as_str).unwrap_or_default();
    let json = value.to_string();
    if let Ok(mut object) = Object::read(Gvk::new(text("apiVersion"), text("kind")), &json) {
        namespace.clone_into(&mut object.meta.namespace);
        // What cannot be read stays unknown, and no verdict rests on an unknown fact.
        let _ = facts.learn_from(&object);
    }
}

/// The quotas as they will be.
pub fn facts_of_quotas(changes: &[QuotaChange]) -> Facts {
    let mut facts = Facts::default();
    for change in changes {
        if let Some(value) = edited(change.item, &change.edits()) {
            learn(&mut facts, &value, &change.item.object.meta.namespace);
        }
    }
    facts
}

fn edited(item: &Item, edits: &[Edit]) -> Option<Value> {
    let mut value = item.object.value().clone();
    for edit in edits {
        edit.apply(&mut value)?;
    }
    Some(value)
}

/// Fails if the policy would deny the migrated workload for a new reason, or if it could never get its
/// devices. Otherwise it gives the warnings about its fit.
pub fn try_out(planned: &Move, quotas: &Facts, setting: &Setting) -> Result<Vec<String>, Obstacle> {
    let before = &planned.item.object;
    let names = planned.own_template_names();
    let mut templates = Facts::default();
    for (claim, name) in planned.claims.iter().zip(&names) {
        learn(
            &mut templates,
            &claim.template.object(name),
            &before.meta.namespace,
        );
    }
    let json = edited(planned.item, &planned.edits(&names)).map(|value| value.to_string());
    let Some(mut after) = json
        .as_ref()
        .and_then(|json| Object::read(before.gvk.clone(), json).ok())
    else {
        return Err(Reason::File.because(
            "a field of its pod spec has the wrong type",
            "correct it, and run migrate again; `kubectl apply --dry-run=server` names the field",
        ));
    };
    after.meta.namespace.clone_from(&before.meta.namespace);

    let file = &planned.item.manifest.file;
    let mut layers = vec![&templates, quotas];
    layers.extend(setting.checker.facts_near(file));
    let engine = setting.checker.engine(&layers);
    let demands = after.pods.iter().map(|pod| {
        engine
            .facts
            .demand_of(&after, pod, &|name| setting.policy.devices.is_device(name))
    });
    let warnings = if setting.catalog.has_supply() {
        check_fit(demands, engine.facts)?
    } else {
        Vec::new()
    };

    let decision = engine.decide(&Request::create(Surface::Files, &after));
    for finding in decision
        .findings
        .iter()
        .filter(|it| it.outcome == Outcome::Deny)
    {
        let earlier = setting.checker.decide_manifest(file, before).findings;
        if !earlier
            .iter()
            .any(|it| it.rule == finding.rule && it.outcome == Outcome::Deny)
        {
            let message = format!(
                "once migrated, {} would deny it: {}",
                finding.rule, finding.message
            );
            return Err(Reason::Denied.because(
                message,
                format!(
                    "`devicegate explain {}` says how to meet or lift that rule",
                    finding.rule
                ),
            ));
        }
    }
    Ok(warnings)
}

/// Fails if one of the demands can never be met, and warns of each that may not be met now.
pub fn check_fit(
    demands: impl Iterator<Item = Demand>,
    facts: KnownFacts,
) -> Result<Vec<String>, Obstacle> {
    let mut warnings = Vec::new();
    for demand in demands.filter(|demand| !demand.is_empty() || demand.gap.is_some()) {
        let warning = match facts.fit(&demand) {
            Fit::Fits => continue,
            Fit::Never(problem) => {
                return Err(Reason::NeverFits
                    .because(format!("under DRA, {}", problem.message), problem.hint));
            }
            Fit::Busy(problem) => format!("under DRA, {}", problem.message),
            Fit::Unknown(_) if facts.is_given_without_dra() => {
                "whether it fits under DRA is not known, because --given has no DeviceClass; if the \
                 cluster has no DRA driver yet, do not deploy this until it has one"
                    .to_owned()
            }
            Fit::Unknown(reason) => format!("whether it fits under DRA is not known: {reason}"),
        };
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }
    Ok(warnings)
}
