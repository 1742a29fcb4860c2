//! The causes that lie in single devices: their class, their attributes, their size and their taints.

use std::collections::BTreeSet;

use super::words::{describe_taint, in_request, toleration_for};
use crate::cause::Cause;
use crate::fit::allocation::{Choice, Standing};
use crate::fit::answer::Problem;
use crate::fit::demand::ClaimDemand;
use crate::fit::explanation::Explanation;
use crate::fit::host::HostDevice;
use crate::fit::selector::Evaluation;
use crate::fit::survey::{Survey, Trial};
use crate::fit::work::Work;
use crate::object::dra::{Alternative, drivers_named_in};
use crate::text::first_few;

/// Finds a selector that fails on a device of one of these trials.
pub(super) fn failure_among<'s, 'a: 's>(
    survey: &Survey,
    trials: impl Iterator<Item = &'s Trial<'a>>,
) -> Option<Problem> {
    for trial in trials.filter(|trial| trial.lacking.is_none()) {
        for request in &trial.plan.requests {
            let mut choices = request.choices.iter();
            let problem =
                choices.find_map(|choice| of_failure(survey, trial, request.claim, choice));
            if problem.is_some() {
                return problem;
            }
        }
    }
    None
}

/// Explains the first failure of a choice's selectors, if it has one.
pub fn of_failure(
    survey: &Survey,
    trial: &Trial,
    claim: &ClaimDemand,
    choice: &Choice,
) -> Option<Problem> {
    let (position, text) = choice.failures().next()?;
    let device = trial.plan.devices.get(position)?.published();
    let others = survey.matcher.devices_seen_by(text, |_| true);
    let explanation = survey
        .matcher
        .selector(text)?
        .explain_error(device, &others);

    let alternative = choice.alternative;
    let is_of_class = !alternative.selectors.iter().any(|own| own == text);
    let place = if is_of_class {
        format!("in DeviceClass {:?}, ", alternative.class)
    } else {
        in_request(claim, alternative)
    };
    let reason = place + &explanation.message;
    // The scheduler would go on failing on today's devices.
    Some(
        Problem::new(
            Cause::SelectorError,
            &claim.subject,
            &reason,
            explanation.hint,
        )
        .on_any_node(),
    )
}

/// Finds a request that wants no device in the whole cluster, by any of its alternatives.
pub(super) fn of_request_without_devices(survey: &Survey, work: &mut Work) -> Option<Problem> {
    for claim in survey.demand.possible_claims() {
        // A plugin may offer an extended resource that its class has no device for.
        if !survey.trials.iter().all(|trial| is_planned(claim, trial)) {
            continue;
        }
        for request in &claim.devices.requests {
            let wants_some =
                |each| standings(survey, each).any(|(_, standing)| standing.is_wanted());
            if request.alternatives.iter().any(wants_some) {
                continue;
            }
            let alternative = request.alternatives.first()?;
            let (cause, Explanation { message, hint }) =
                explain_no_device(survey, alternative, work)?;
            let reason = in_request(claim, alternative) + &message;
            return Some(Problem::new(cause, &claim.subject, &reason, hint));
        }
    }
    None
}

fn is_planned(claim: &ClaimDemand, trial: &Trial) -> bool {
    let mut requests = trial.plan.requests.iter();
    requests.any(|request| request.claim.subject == claim.subject)
}

/// How each device of every trial stands to an alternative.
fn standings<'s, 'a>(
    survey: &'s Survey<'a>,
    alternative: &'s Alternative,
) -> impl Iterator<Item = (HostDevice<'a>, Standing<'a>)> + 's {
    survey.trials.iter().flat_map(move |trial| {
        let choice = trial
            .plan
            .choices()
            .find(|it| std::ptr::eq(it.alternative, alternative));
        let standings = choice.into_iter().flat_map(|choice| &choice.standings);
        trial.plan.devices.iter().copied().zip(standings.copied())
    })
}

/// Explains the last test that any device came to.
fn explain_no_device(
    survey: &Survey,
    alternative: &Alternative,
    work: &mut Work,
) -> Option<(Cause, Explanation)> {
    let all = || standings(survey, alternative);
    let too_small = all().filter(|(_, standing)| *standing == Standing::TooSmall);
    let too_small: Vec<HostDevice> = too_small.map(|(device, _)| device).collect();
    if !too_small.is_empty() {
        return Some((
            Cause::SelectorMatchesNothing,
            explain_capacity(alternative, &too_small),
        ));
    }
    for text in alternative.selectors.iter().rev() {
        if all().any(|(_, standing)| standing == Standing::RejectedBy(text)) {
            let rejected = survey
                .matcher
                .devices_seen_by(text, |result| result == Evaluation::False);
            let explanation = survey
                .matcher
                .selector(text)?
                .explain_no_match(&rejected, work);
            return Some((Cause::SelectorMatchesNothing, explanation));
        }
    }
    Some((Cause::NoDriver, explain_empty_class(survey, alternative)))
}

fn explain_empty_class(survey: &Survey, alternative: &Alternative) -> Explanation {
    let message = format!(
        "no node has a device of DeviceClass {:?}",
        alternative.class
    );
    let selectors = survey
        .matcher
        .class_selectors(alternative)
        .unwrap_or_default();
    let published = standings(survey, alternative).map(|(device, _)| device.published().driver);
    let published: BTreeSet<&str> = published.collect();
    let hint = match drivers_named_in(selectors).first() {
        Some(driver) if published.contains(driver.as_str()) => {
            format!(
                "the driver {driver} runs, but publishes only other devices; check its settings, or use another class"
            )
        }
        Some(driver) => format!("check that the driver {driver} runs; it has published no device"),
        None => "check that the class's driver runs, and publishes ResourceSlices".to_owned(),
    };
    Explanation { message, hint }
}

fn explain_capacity(alternative: &Alternative, devices: &[HostDevice]) -> Explanation {
    let capacities = || devices.iter().flat_map(|each| &each.device.capacities);
    for (name, wanted) in &alternative.capacity {
        let sizes = capacities()
            .filter(|it| it.name == *name)
            .map(|it| &it.value);
        match sizes.max_by_key(|size| size.amount) {
            None => {
                let names: BTreeSet<&str> = capacities().map(|it| &*it.name).collect();
                let hint = match first_few(names).as_str() {
                    "" => "remove the request for it; the devices publish no capacity".to_owned(),
                    names => format!("use a name as the devices publish it: {names}"),
                };
                let message = format!("no device has a capacity {name:?}");
                return Explanation { message, hint };
            }
            Some(largest) if largest.amount < wanted.amount => {
                return Explanation {
                    message: format!(
                        "it asks for {} of {name}, and the largest device has {}",
                        wanted.written,
                        largest.describe()
                    ),
                    hint: format!("ask for {} at most", largest.written),
                };
            }
            Some(_) => {}
        }
    }
    Explanation {
        message: "no device can give all the capacity that it asks for".to_owned(),
        hint: "see the capacities and their requestPolicy in `kubectl get resourceslices -o yaml`"
            .to_owned(),
    }
}

/// Explains a trial that would succeed if it were not for the devices' taints.
pub(super) fn of_taints(trial: &Trial) -> Option<Problem> {
    let requests = trial.plan.requests.iter();
    let choices = requests.flat_map(|request| request.choices.iter().map(|it| (request.claim, it)));
    let mut tainted = Vec::new();
    for (claim, choice) in choices {
        let taint = choice.standings.iter().find_map(|standing| match standing {
            Standing::Tainted(taint) => Some(*taint),
            _ => None,
        });
        tainted.extend(taint.map(|taint| (claim, choice, taint)));
    }
    // A request that has too few devices without the tainted ones is surely among those to blame.
    let has_enough = |choice: &Choice| choice.usable().count() >= choice.count();
    let (claim, choice, taint) = tainted
        .into_iter()
        .min_by_key(|(_, choice, _)| has_enough(choice))?;

    let reason = format!(
        "{}devices that it needs have the taint {}",
        in_request(claim, choice.alternative),
        describe_taint(taint)
    );
    let hint = format!(
        "a taint often marks a faulty device; to use it anyway, add to the tolerations of the claim's request: {}",
        toleration_for(taint)
    );
    Some(Problem::new(
        Cause::DeviceTaint,
        &claim.subject,
        &reason,
        hint,
    ))
}
