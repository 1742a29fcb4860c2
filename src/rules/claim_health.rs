//! A ResourceClaim in a cluster should have devices when a pod waits for it, be reserved only for
//! pods that use it, and hold only devices that exist and are not tainted against it.

use super::support::{Check, Context, Findings, Rule, RunsIn};
use crate::command::kubectl;
use crate::facts::kinds::pod::PodFact;
use crate::facts::kinds::slice::SliceFact;
use crate::facts::kinds::taint_rule::TaintRuleFact;
use crate::facts::{FactKind, KnownFacts};
use crate::field::FieldPath;
use crate::object::Taint;
use crate::object::dra::{self, AllocatedDevice, Claim, Device, DeviceRequest};
use crate::policy::Mode;

pub const RULE: Rule = Rule {
    runs_in: RunsIn::AUDIT,
    extra_facts: &[FactKind::of::<TaintRuleFact>()],
    ..Rule::new(
        "claim-health",
        Mode::Warn,
        include_str!("claim_health.md"),
        Check::Object(check),
    )
};

fn check(context: &Context, findings: &mut Findings) {
    if !dra::CLAIMS.serves(&context.object.gvk) {
        return;
    }
    let Some(claim) = context.object.view::<Claim>() else {
        return;
    };
    if claim.status.allocation.is_none() {
        report_waiting_pod(context, findings);
    }
    // A pod or a device that is not among the facts is gone only if all of them could be listed.
    if context.facts.is_complete::<PodFact>() {
        report_stale_reservations(&claim, context, findings);
    }
    if context.facts.is_complete::<SliceFact>() {
        report_unusable_devices(&claim, context, findings);
    }
}

fn report_waiting_pod(context: &Context, findings: &mut Findings) {
    let namespace = context.namespace();
    let name = context.object.meta.name();
    let Some(pod) = context.facts.pod_waiting_for(namespace, name) else {
        return;
    };
    let message = format!("claim {name:?} has no devices while pod {pod:?} waits for it");
    let hint = format!(
        "{} shows the scheduler's reason. The audit's list of waiting pods has the cause",
        kubectl(namespace, &["describe", "pod", pod])
    );
    findings
        .add(FieldPath::of("status.allocation"), message)
        .hint(hint);
}

fn report_stale_reservations(claim: &Claim, context: &Context, findings: &mut Findings) {
    let name = context.object.meta.name();
    for (index, consumer) in claim.status.reserved_for.iter().enumerate() {
        if consumer.resource != "pods" {
            continue;
        }
        // A pod with the same name and another uid has replaced the one that made the reservation.
        let pod = context.facts.pod(context.namespace(), &consumer.name);
        let is_in_use = pod.is_some_and(|pod| {
            *pod.uid == consumer.uid && pod.claims.iter().any(|used| **used == *name)
        });
        if is_in_use {
            continue;
        }
        let message = format!(
            "claim {name:?} is reserved for pod {:?}, which is gone, has finished or does not refer \
             to it",
            consumer.name
        );
        let hint = "check kube-controller-manager, which should release it; its devices stay taken \
                    until then";
        findings
            .add(FieldPath::of("status.reservedFor").index(index), message)
            .hint(hint);
    }
}

fn report_unusable_devices(claim: &Claim, context: &Context, findings: &mut Findings) {
    let name = context.object.meta.name();
    let requests = claim.requests();
    for (index, allocated) in claim.status.devices().iter().enumerate() {
        let path = FieldPath::of("status.allocation.devices.results").index(index);
        let Some(device) = context.facts.device(allocated) else {
            let message = format!(
                "claim {name:?} holds the device {allocated}, which no ResourceSlice lists"
            );
            findings.add(path, message).hint(
                "check the node and its driver; if the device is gone, delete the claim's pods to \
                 have it allocated anew",
            );
            continue;
        };
        let mut taints = taints_of(device, allocated, context.facts);
        let is_harmful =
            |taint: &&Taint| taint.repels() && !is_tolerated(taint, allocated, &requests);
        if let Some(taint) = taints.find(is_harmful) {
            let message = format!(
                "claim {name:?} holds the device {allocated} and does not tolerate its taint {}:{}",
                taint.key, taint.effect
            );
            findings
                .add(path, message)
                .hint("move the claim's pods to a healthy device, or lift the taint");
        }
    }
}

/// The taints that the device's driver has published, and those that DeviceTaintRules add.
fn taints_of<'a>(
    device: &'a Device,
    allocated: &'a AllocatedDevice,
    facts: KnownFacts<'a>,
) -> impl Iterator<Item = &'a Taint> {
    let from_rules = facts
        .all::<TaintRuleFact>()
        .map(|TaintRuleFact(rule)| rule)
        .filter(|rule| rule.selects(&allocated.driver, &allocated.pool, &allocated.device))
        .map(|rule| &rule.taint);
    device.taints.iter().chain(from_rules)
}

/// Only the tolerations of the request that the device was allocated for count.
fn is_tolerated(taint: &Taint, allocated: &AllocatedDevice, requests: &[DeviceRequest]) -> bool {
    requests
        .iter()
        .filter(|request| request.name == allocated.request)
        .flat_map(|request| &request.tolerations)
        .any(|toleration| toleration.tolerates(taint))
}
