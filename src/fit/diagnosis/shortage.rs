//! Explains a pod that waits for devices which others hold.

use std::collections::BTreeSet;

use crate::cause::Cause;
use crate::fit::allocation::{Ledger, Plan};
use crate::fit::answer::{Problem, Subject};
use crate::fit::demand::Demand;
use crate::fit::host::{Host, HostDevice};
use crate::fit::survey::Route;
use crate::fit::usage::{Holder, Usage, free_after};
use crate::text::{count, first_few};

/// Adds up the devices of the hosts that could hold a pod, and are too full for it.
#[derive(Default)]
pub struct Shortage<'a> {
    tallies: Vec<Tally<'a>>,
}

/// The devices for one claim or extended resource.
struct Tally<'a> {
    subject: Subject,
    needed: usize,
    total: usize,
    free: usize,
    most_free_on_a_node: usize,
    holders: BTreeSet<Holder<'a>>,
    /// The drivers, pools and names of the devices so far, since several nodes can reach one device.
    counted: BTreeSet<[&'a str; 3]>,
}

impl<'a> Shortage<'a> {
    pub fn add(&mut self, demand: &Demand, plan: &Plan, host: &'a Host, usage: &'a dyn Usage) {
        for resource in &demand.resources {
            if let Route::Plugin { allocatable } = demand.route(resource, host) {
                let uses = usage.of_plugin(&host.node.name, &resource.name);
                let free = free_after(&uses, allocatable);
                self.update(&resource.subject(), resource.count, free, |tally| {
                    tally.total += allocatable;
                    tally.free += free;
                    tally.holders.extend(uses.iter().map(|each| each.holder));
                });
            }
        }
        if !plan.requests.is_empty() {
            self.add_claims(plan, host, usage);
        }
    }

    fn add_claims(&mut self, plan: &Plan, host: &'a Host, usage: &'a dyn Usage) {
        let devices: Vec<HostDevice> = host.devices().collect();
        let ledger = Ledger::new(&devices, Some(usage));
        for requests in plan
            .requests
            .chunk_by(|a, b| a.claim_number == b.claim_number)
        {
            let Some(first) = requests.first() else {
                continue;
            };
            let choices = || requests.iter().flat_map(|request| &request.choices);
            let wanted: BTreeSet<usize> = choices().flat_map(|choice| choice.usable()).collect();
            let mut free: BTreeSet<usize> = BTreeSet::new();
            for choice in choices() {
                let is_free = |position: &usize| ledger.can_give(*position, choice.alternative, 0);
                free.extend(choice.usable().filter(is_free));
            }
            let fewest = requests
                .iter()
                .filter_map(|it| it.choices.iter().map(|each| each.count()).min());
            self.update(&first.claim.subject, fewest.sum(), free.len(), |tally| {
                for (position, each) in devices.iter().enumerate() {
                    // A device that the claim does not want can still use up the counters of one that it does.
                    let has_counters = !each.device.consumes_counters.is_empty();
                    if wanted.contains(&position) || has_counters {
                        tally.holders.extend(ledger.holders(position));
                    }
                    let name = [&*each.pool.driver, &*each.pool.name, &*each.device.name];
                    if wanted.contains(&position) && tally.counted.insert(name) {
                        tally.total += 1;
                        tally.free += usize::from(free.contains(&position));
                    }
                }
            });
        }
    }

    fn update(
        &mut self,
        subject: &Subject,
        needed: usize,
        free_on_node: usize,
        add: impl FnOnce(&mut Tally<'a>),
    ) {
        if !self.tallies.iter().any(|tally| tally.subject == *subject) {
            self.tallies.push(Tally {
                subject: subject.clone(),
                needed,
                total: 0,
                free: 0,
                most_free_on_a_node: 0,
                holders: BTreeSet::new(),
                counted: BTreeSet::new(),
            });
        }
        if let Some(tally) = self.tallies.iter_mut().find(|it| it.subject == *subject) {
            tally.needed = tally.needed.min(needed);
            tally.most_free_on_a_node = tally.most_free_on_a_node.max(free_on_node);
            add(tally);
        }
    }

    /// The result is `None` if no host was added.
    pub fn problem(self) -> Option<Problem> {
        // One that is short by itself is surely among those to blame.
        let tally = (self.tallies.into_iter())
            .min_by_key(|it| (it.most_free_on_a_node >= it.needed, it.holders.is_empty()))?;
        let verb = if tally.free == 1 { "is" } else { "are" };
        let mut reason = format!(
            "it needs {} on one node, and {} of the {} that could serve it {verb} free",
            count(tally.needed, "device"),
            tally.free,
            tally.total
        );
        if !tally.holders.is_empty() {
            let holders = tally
                .holders
                .iter()
                .map(|it| format!("{}/{}", it.namespace, it.name));
            reason += &format!("; the rest are held by {}", first_few(holders));
        }
        let hint = "wait until devices are freed, or add a node".to_owned();
        Some(Problem::new(
            Cause::DevicesTaken,
            &tally.subject,
            &reason,
            hint,
        ))
    }
}

/// Explains a pod that could fit only if a claim that is allocated already were allocated anew.
pub fn of_allocated_claim(demand: &Demand) -> Option<Problem> {
    let allocated = demand
        .allocated_claims
        .iter()
        .find(|it| it.nodes.is_some())?;
    let reason = "it is allocated already, on a node that this pod cannot run on";
    let hint = "give this pod a claim of its own, or wait until the claim's other pods have ended";
    Some(Problem::new(
        Cause::DevicesTaken,
        &allocated.claim.subject,
        reason,
        hint.to_owned(),
    ))
}
