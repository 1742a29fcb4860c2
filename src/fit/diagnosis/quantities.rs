//! The causes that lie in how many devices a node has, or has with some attribute in common.

use std::collections::{BTreeMap, BTreeSet};

use super::demand::needs_scheduler;
use super::words::in_request;
use crate::cause::Cause;
use crate::fit::allocation::{Choice, Plan};
use crate::fit::answer::{Problem, Subject};
use crate::fit::demand::{ClaimDemand, ResourceDemand};
use crate::fit::survey::{Route, Survey, Trial};
use crate::object::dra::{AttributeValue, Constraint, ConstraintKind};
use crate::text::{count, first_few, nearest};

/// Finds an extended resource that no node has enough of, by plugin or by class.
pub(super) fn of_extended_resources(survey: &Survey) -> Option<Problem> {
    for resource in &survey.demand.resources {
        let subject = resource.subject();
        let most = survey
            .trials
            .iter()
            .map(|it| offered_in(survey, it, resource))
            .max();
        match most.unwrap_or(0) {
            0 if resource.through_class.is_none() => return Some(not_offered(survey, resource)),
            0 if survey.demand.placement.node_name.is_some() => {
                return Some(needs_scheduler(&subject));
            }
            // The class has no devices, which has causes of its own.
            0 => {}
            most if most < resource.count => {
                return Some(too_many(&subject, "", resource.count, most));
            }
            _ => {}
        }
    }
    None
}

fn offered_in(survey: &Survey, trial: &Trial, resource: &ResourceDemand) -> usize {
    match survey.demand.route(resource, trial.sample) {
        Route::Plugin { allocatable } => allocatable,
        Route::Nowhere => 0,
        Route::Class(route) => {
            let mut requests = trial.plan.requests.iter();
            let request = requests.find(|it| it.claim.subject == route.smallest.subject);
            let choice = request.and_then(|request| request.choices.first());
            choice.map_or(0, |choice| choice.wanted().count())
        }
    }
}

fn not_offered(survey: &Survey, resource: &ResourceDemand) -> Problem {
    let samples = || survey.trials.iter().map(|trial| trial.sample);
    let by_plugins = samples().flat_map(|host| &host.node.resources);
    let by_plugins = by_plugins
        .filter(|each| each.allocatable > 0)
        .map(|each| &*each.name);
    let by_plugins = Vec::from_iter(BTreeSet::from_iter(by_plugins));
    let drivers = samples()
        .flat_map(|host| host.devices())
        .map(|it| it.published().driver);
    let drivers: BTreeSet<&str> = drivers.collect();

    let mut offers = Vec::new();
    if !by_plugins.is_empty() {
        let closest = nearest(&resource.name, &by_plugins);
        let others = by_plugins
            .iter()
            .copied()
            .filter(|name| Some(*name) != closest);
        offers.push(format!(
            "the nodes offer {}",
            first_few(closest.into_iter().chain(others))
        ));
    }
    if !drivers.is_empty() {
        offers.push(format!(
            "if you mean the devices of {}, they need a claim, or a DeviceClass with this extendedResourceName",
            first_few(drivers)
        ));
    }
    if offers.is_empty() {
        offers
            .push("check that its device plugin runs; the nodes offer no device at all".to_owned());
    }
    let reason = "no node and no DeviceClass offers this resource";
    Problem::new(
        Cause::ResourceNotOffered,
        &resource.subject(),
        reason,
        offers.join("; "),
    )
}

fn too_many(subject: &Subject, place: &str, needed: usize, most: usize) -> Problem {
    let reason = format!("{place}it asks for {needed}, and the most that one node has is {most}");
    let hint = format!(
        "ask for {most} at most; a pod gets all its devices on one node, so more need several pods"
    );
    Problem::new(Cause::TooMany, subject, &reason, hint)
}

/// Explains a pod whose requests each match some device, and do not fit on one node.
pub(super) fn of_counts(survey: &Survey) -> Option<Problem> {
    for claim in &survey.demand.claims {
        for request in &claim.devices.requests {
            let choices = survey.trials.iter().flat_map(|trial| trial.plan.choices());
            let is_own = |it: &&Choice| {
                request
                    .alternatives
                    .iter()
                    .any(|own| std::ptr::eq(own, it.alternative))
            };
            let choices: Vec<&Choice> = choices.filter(is_own).collect();
            let shortfall =
                |choice: &Choice| choice.count().saturating_sub(choice.wanted().count());
            let with_devices = choices
                .into_iter()
                .filter(|it| it.wanted().next().is_some());
            if let Some(closest) = with_devices.min_by_key(|choice| shortfall(choice))
                && shortfall(closest) > 0
            {
                let place = in_request(claim, closest.alternative);
                return Some(too_many(
                    &claim.subject,
                    &place,
                    closest.count(),
                    closest.wanted().count(),
                ));
            }
        }
    }
    of_all_requests_together(survey)
}

fn of_all_requests_together(survey: &Survey) -> Option<Problem> {
    let demand = survey.demand;
    let requests = demand
        .claims
        .iter()
        .flat_map(|claim| &claim.devices.requests);
    let fewest = requests.filter_map(|it| {
        it.alternatives
            .iter()
            .map(|each| each.count.at_least())
            .min()
    });
    let of_resources = demand.resources.iter().map(|resource| resource.count);
    let needed = fewest.chain(of_resources).fold(0, usize::saturating_add);

    let matching_in = |trial: &Trial| {
        let of_claims = BTreeSet::from_iter(trial.plan.choices().flat_map(Choice::wanted)).len();
        let of_plugins = demand
            .resources
            .iter()
            .map(|it| match demand.route(it, trial.sample) {
                Route::Plugin { allocatable } => allocatable.min(it.count),
                Route::Class(_) | Route::Nowhere => 0,
            });
        of_plugins.fold(of_claims, usize::saturating_add)
    };
    let most = survey.trials.iter().map(matching_in).max()?;
    let reason = if most < needed {
        format!(
            "the pod's requests add up to {needed} devices, and the most that one node has for them is {most}"
        )
    } else {
        "no node can serve all of the pod's requests at once; the devices are on different nodes, overlap, or are too small to share".to_owned()
    };
    let hint = "ask for fewer; a pod gets all its devices on one node".to_owned();
    Some(Problem::new(
        Cause::TooMany,
        &demand.first_subject()?,
        &reason,
        hint,
    ))
}

/// How a constraint fares on one node, if it is taken by itself.
struct ConstraintTest {
    needed: usize,
    /// The size of the largest set of wanted devices that meets it.
    largest_set: usize,
}

fn test_constraint(plan: &Plan, claim: &ClaimDemand, constraint: &Constraint) -> ConstraintTest {
    let mut needed = 0;
    let mut devices = BTreeSet::new();
    for request in plan
        .requests
        .iter()
        .filter(|it| it.claim.subject == claim.subject)
    {
        let covered = || {
            request
                .choices
                .iter()
                .filter(|it| constraint.covers(it.alternative))
        };
        needed = covered()
            .map(Choice::count)
            .min()
            .unwrap_or(0)
            .saturating_add(needed);
        devices.extend(covered().flat_map(Choice::wanted));
    }
    let mut counts: BTreeMap<&AttributeValue, usize> = BTreeMap::new();
    for value in devices
        .into_iter()
        .filter_map(|it| plan.value_for(constraint, it))
    {
        *counts.entry(value).or_default() += 1;
    }
    let largest_set = match constraint.kind {
        ConstraintKind::Match => counts.into_values().max().unwrap_or(0),
        ConstraintKind::Distinct => counts.len(),
    };
    ConstraintTest {
        needed,
        largest_set,
    }
}

/// Explains a trial that would succeed if it were not for the claims' constraints.
pub(super) fn of_constraints(survey: &Survey, trial: &Trial) -> Option<Problem> {
    let claims = survey.demand.claims.iter();
    let constraints =
        claims.flat_map(|claim| claim.devices.constraints.iter().map(move |it| (claim, it)));
    // One that fails by itself is surely among those to blame.
    let (claim, constraint) = constraints.min_by_key(|(claim, constraint)| {
        let test = test_constraint(&trial.plan, claim, constraint);
        test.largest_set >= test.needed
    })?;

    let needed = test_constraint(&trial.plan, claim, constraint).needed;
    let tests = survey
        .trials
        .iter()
        .map(|it| test_constraint(&it.plan, claim, constraint));
    let largest = tests.map(|test| test.largest_set).max()?;
    let attribute = &constraint.attribute;
    let relation = match constraint.kind {
        ConstraintKind::Match => "the same",
        ConstraintKind::Distinct => "a different",
    };
    let mut hint = "ask for fewer devices, or remove the constraint".to_owned();
    let reason = if largest == 0 {
        hint = attribute_hint(trial, attribute);
        format!("its constraint compares {attribute}, which none of the devices has")
    } else if largest < needed {
        let needed = count(needed, "device");
        format!(
            "it needs {needed} that each have {relation} {attribute}, and the largest such set on one node has {largest}"
        )
    } else {
        format!("no node has devices for all its requests that each have {relation} {attribute}")
    };
    Some(Problem::new(
        Cause::Constraint,
        &claim.subject,
        &reason,
        hint,
    ))
}

fn attribute_hint(trial: &Trial, attribute: &str) -> String {
    let wanted = trial.plan.choices().flat_map(Choice::wanted);
    let devices = wanted.filter_map(|position| trial.plan.devices.get(position));
    let names = devices.flat_map(|device| device.published().attributes());
    let names: BTreeMap<&str, &str> = names.map(|(name, _)| (name.name, name.domain)).collect();
    let bare_name = attribute
        .split_once('/')
        .map_or(attribute, |(_, name)| name);
    let closest = nearest(bare_name, &Vec::from_iter(names.keys().copied()));
    match closest.and_then(|name| names.get_key_value(name)) {
        Some((name, domain)) => format!("the nearest attribute is {domain}/{name}"),
        None => "remove the constraint, or name an attribute that the devices have".to_owned(),
    }
}
