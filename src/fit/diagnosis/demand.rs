//! Finds what keeps a pod from fitting whatever the cluster's nodes are.

use super::words::in_request;
use crate::cause::Cause;
use crate::fit::answer::{Problem, Subject};
use crate::fit::demand::{ClaimDemand, Class, Demand};
use crate::fit::matching::compile;
use crate::fit::work::{TooMuchWork, Work};
use crate::object::dra::{Alternative, MAX_DEVICES_PER_CLAIM};
use crate::text::{first_few, nearest};

pub fn of_demand_alone(demand: &Demand, work: &mut Work) -> Result<Option<Problem>, TooMuchWork> {
    let problem = match missing_class(demand) {
        Some(problem) => Some(problem),
        None => of_selectors_alone(demand, work)?,
    };
    Ok(problem
        .or_else(|| skipped_scheduler(demand))
        .map(Problem::on_any_node))
}

/// Finds a request in which every alternative has a selector that is true for no device.
pub fn of_selectors_alone(
    demand: &Demand,
    work: &mut Work,
) -> Result<Option<Problem>, TooMuchWork> {
    for claim in &demand.claims {
        for request in &claim.devices.requests {
            let alternatives = request.alternatives.iter();
            let problems =
                alternatives.map(|alternative| flawed_selector(claim, alternative, work));
            let problems: Option<Vec<Problem>> = problems.collect::<Result<_, _>>()?;
            if let Some(first) = problems.into_iter().flatten().next() {
                return Ok(Some(first.on_any_node()));
            }
        }
    }
    Ok(None)
}

fn flawed_selector(
    claim: &ClaimDemand,
    alternative: &Alternative,
    work: &mut Work,
) -> Result<Option<Problem>, TooMuchWork> {
    for text in &alternative.selectors {
        work.spend(30 + text.len() as u64 / 16)?;
        if let Some(flaw) = compile(text, work)?.flaw() {
            let cause = if flaw.is_error {
                Cause::SelectorError
            } else {
                Cause::SelectorMatchesNothing
            };
            let reason = in_request(claim, alternative) + &flaw.explanation.message;
            let hint = flaw.explanation.hint.clone();
            return Ok(Some(Problem::new(cause, &claim.subject, &reason, hint)));
        }
    }
    Ok(None)
}

/// The scheduler needs the class of every alternative to exist.
fn missing_class(demand: &Demand) -> Option<Problem> {
    for claim in demand.possible_claims() {
        for Alternative { class, .. } in claim.devices.alternatives() {
            let Some(Class::Missing { existing }) = demand.classes.get(class) else {
                continue;
            };
            let existing: Vec<&str> = existing.iter().map(String::as_str).collect();
            let hint = match nearest(class, &existing) {
                Some(name) => {
                    format!(
                        "if it is misspelt, the nearest name is {name:?}; otherwise install its driver"
                    )
                }
                None if existing.is_empty() => {
                    "install a DRA driver; the cluster has no class".to_owned()
                }
                None => format!("install its driver, or use one of {}", first_few(existing)),
            };
            let reason = format!("there is no DeviceClass {class:?}");
            return Some(Problem::new(
                Cause::ClassMissing,
                &claim.subject,
                &reason,
                hint,
            ));
        }
    }
    None
}

fn skipped_scheduler(demand: &Demand) -> Option<Problem> {
    demand.placement.node_name.as_ref()?;
    let claim = demand.claims.iter().find(|claim| !claim.is_shared)?;
    Some(needs_scheduler(&claim.subject))
}

pub(super) fn needs_scheduler(subject: &Subject) -> Problem {
    let reason = "the pod has a nodeName, so the scheduler never sees it, and only the scheduler allocates DRA devices";
    let hint = "replace nodeName with a nodeSelector on the label kubernetes.io/hostname";
    Problem::new(Cause::NodeSelector, subject, reason, hint.to_owned())
}

/// Finds a claim that asks for more devices than any claim can hold.
pub(super) fn oversized_claim(demand: &Demand) -> Option<Problem> {
    demand.claims.iter().find_map(|claim| {
        let fewest = claim.devices.requests.iter().filter_map(|request| {
            let alternatives = request.alternatives.iter();
            alternatives.map(|each| each.count.at_least()).min()
        });
        let total = fewest.fold(0, usize::saturating_add);
        (total > MAX_DEVICES_PER_CLAIM).then(|| {
            let reason = format!(
                "it asks for {total} devices, and a claim can hold {MAX_DEVICES_PER_CLAIM}"
            );
            let hint = "ask for fewer, or use several claims".to_owned();
            Problem::new(Cause::TooMany, &claim.subject, &reason, hint).on_any_node()
        })
    })
}
