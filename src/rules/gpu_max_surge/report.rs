//! Puts a plan into findings.

use serde_json::json;

use super::edits::edits;
use super::options::{Options, When};
use super::plan::{Grounds, Plan, Reason};
use super::write::Write;
use crate::field::FieldPath;
use crate::finding::{Finding, Fix};
use crate::object::strategy_record::ANNOTATION;
use crate::policy::DevicePath;
use crate::request::Surface;
use crate::rules::support::surge::{ALLOW_SURGE, allows_surge};
use crate::rules::support::{AcceleratorRequest, Findings};

const MAX_SURGE_FIELD: &str = "spec.strategy.rollingUpdate.maxSurge";

pub fn report(write: &Write, plan: &Plan, findings: &mut Findings) {
    if let Plan::Surge(grounds) = plan {
        return report_kept_surge(write, plan, grounds, findings);
    }
    let Some(accelerator) = &write.accelerator else {
        return report_return(write, plan, findings);
    };
    let surges = write.rollout.is_rolling() && write.current.surges();
    match plan {
        Plan::Steered if surges => report_steered(write, accelerator, findings),
        Plan::Steered => {}
        Plan::Owners(Reason::NotRolling) => {
            report_values_beside_recreate(write, findings);
            report_return(write, plan, findings);
        }
        _ if write.current.are_both_zero() => report_both_zero(write, plan, findings),
        Plan::Zero if surges => report_zero(write, plan, accelerator, findings),
        Plan::Owners(reason) if surges => {
            report_reason_to_warn(write, *reason, accelerator, findings);
            report_return(write, plan, findings);
        }
        _ => report_return(write, plan, findings),
    }
}

/// Says what the surge does to the rollouts of this Deployment.
fn add_surge<'f>(
    write: &Write,
    accelerator: &AcceleratorRequest,
    findings: &'f mut Findings,
) -> &'f mut Finding {
    let replicas = write.context.facts.fewest_replicas(write.context.object);
    // A rollout that may stop an old pod frees an accelerator by itself.
    let effect = if write.owners.max_unavailable.of(replicas.count.unwrap_or(1)) > 0 {
        "a rollout's extra pods wait for a spare accelerator, which slows it down"
    } else {
        "a rollout waits for a spare accelerator and can stick"
    };
    let surge = &write.current.max_surge;
    let message = format!("with maxSurge {surge}, {effect}{}", accelerator.origin());
    findings
        .add(FieldPath::of(MAX_SURGE_FIELD), message)
        .caption("surges")
        .related(accelerator.field.clone(), "each pod takes an accelerator")
}

fn advice_to_use_zero(write: &Write) -> String {
    let replicas = write.context.facts.fewest_replicas(write.context.object);
    let mut advice = "maxSurge: 0".to_owned();
    if write.owners.max_unavailable.is_zero() {
        advice += " and maxUnavailable: 1";
    }
    if replicas.count == Some(1) {
        advice += ". With one replica, that makes each rollout an outage";
    }
    advice += &format!(". To keep surging, annotate the Deployment {ALLOW_SURGE}: \"true\"");
    advice += ", but only if an accelerator is always spare";
    if let (Some(1), Some(name)) = (replicas.count, replicas.autoscaler) {
        advice += &format!(". HPA {name:?} goes down to one replica");
    }
    advice
}

fn report_zero(
    write: &Write,
    plan: &Plan,
    accelerator: &AcceleratorRequest,
    findings: &mut Findings,
) {
    let advice = advice_to_use_zero(write);
    let finding = add_surge(write, accelerator, findings);
    let surge = &write.current.max_surge;
    let surface = write.context.request.surface;
    finding.hint(["use ", &advice].concat());
    if surface == Surface::Mutate {
        finding.hint_when_patched(["patched to ", &advice].concat());
    } else {
        finding.fix_note = price_of_zero(write);
    }

    let is_decided_later =
        write.context.policy.options::<Options>().when == When::Needed && !write.keeps_records();
    if is_decided_later {
        // A zero in the file would be the owner's, and would hold for every rollout.
        finding.hint = format!(
            "under when: needed, the webhook sets this at each rollout that finds no accelerator \
             free. To decide it yourself, use {advice}"
        );
    } else if !surge.is_valid() && !surface.is_webhook() {
        // The file has something like `__SURGE__`, which a later step replaces.
        let reason =
            format!("{surge} is no number or percentage, so something else must fill it in");
        finding.fix(Fix::Unsafe(reason));
    } else {
        finding.fix(Fix::Edits(edits(write, plan)));
    }
}

/// What somebody who runs `fix` should know before they commit its result.
fn price_of_zero(write: &Write) -> Option<String> {
    let mut chosen = Vec::new();
    if let Some(surge) = write.rollout.max_surge() {
        chosen.push(format!("maxSurge: {surge}"));
    }
    if write.current.max_unavailable.is_zero() {
        chosen.push(format!("maxUnavailable: {}", write.current.max_unavailable));
    }
    let mut sentences = Vec::new();
    if !chosen.is_empty() {
        let values = chosen.join(" and ");
        sentences.push(format!(
            "This replaces {values}, which somebody chose explicitly."
        ));
    }
    if write
        .context
        .facts
        .fewest_replicas(write.context.object)
        .count
        == Some(1)
    {
        sentences.push("With one replica, each rollout is now an outage.".to_owned());
    }
    if sentences.is_empty() {
        return None;
    }
    Some(format!(
        "{} To keep surging, take the change back and annotate the Deployment {ALLOW_SURGE}: \"true\".",
        sentences.join(" ")
    ))
}

fn report_reason_to_warn(
    write: &Write,
    reason: Reason,
    accelerator: &AcceleratorRequest,
    findings: &mut Findings,
) {
    let hint = match reason {
        Reason::KeepExplicit => format!("use {}", advice_to_use_zero(write)),
        Reason::Operator => {
            let owner = write.context.object.meta.owner_kind().unwrap_or_default();
            format!(
                "it is left as it is, because the {owner} that owns it has chosen this strategy. Keep \
                 accelerators spare, or change the strategy in the {owner}"
            )
        }
        Reason::Gang { size, new_pods } => format!(
            "it is left as it is, because without a surge a rollout would make only {new_pods} of the \
             {size} pods that its gang needs to start. Keep accelerators spare, or use type: Recreate"
        ),
        _ => return,
    };
    add_surge(write, accelerator, findings)
        .hint(hint)
        .only_warn();
}

fn report_steered(write: &Write, accelerator: &AcceleratorRequest, findings: &mut Findings) {
    if !allows_surge(write.context.object) {
        add_surge(write, accelerator, findings).only_warn().hint(
            "it is left as it is, because Kruise Rollouts steers a release by these values. Keep \
             accelerators spare for the release",
        );
    }
}

/// The `maxSurge: 0` that this rule injects stays in the stored object. When a manifest that sets only
/// `maxUnavailable: 0` is applied again, both are zero, and Kubernetes would refuse the update.
fn report_both_zero(write: &Write, plan: &Plan, findings: &mut Findings) {
    let values = plan.values(write);
    let differences = values.differences_from(&write.current).into_iter();
    let written = differences.map(|(key, value)| format!("{key}: {}", json!(value)));
    let advice = Vec::from_iter(written).join(" and ");
    let message = "maxSurge and maxUnavailable are both zero, which is invalid";
    findings
        .add(FieldPath::of(MAX_SURGE_FIELD), message)
        .hint(format!("use {advice}"))
        .hint_when_patched(format!("patched to {advice}"))
        .fix(Fix::Edits(edits(write, plan)));
}

/// An API server refuses this by itself, and a stored test suite must not gain a finding.
fn report_values_beside_recreate(write: &Write, findings: &mut Findings) {
    let context = write.context;
    let is_manifest =
        context.request.surface == Surface::Files && !context.object.is_kustomize_patch;
    if is_manifest && write.rollout.is_recreate() && write.rollout.rolling_update().is_some() {
        let message = "the API server refuses rollingUpdate beside type Recreate";
        findings
            .add(FieldPath::of("spec.strategy.rollingUpdate"), message)
            .hint("remove rollingUpdate; Recreate stops all old pods first, and so never surges")
            .only_warn();
    }
}

fn report_kept_surge(write: &Write, plan: &Plan, grounds: &Grounds, findings: &mut Findings) {
    if !write.keeps_records() {
        return;
    }
    let because = match grounds {
        Grounds::MovesTo(DevicePath::Claim) => {
            "the pods move from an extended resource to a claim".to_owned()
        }
        Grounds::MovesTo(DevicePath::Extended) => {
            "the pods move from a claim to an extended resource".to_owned()
        }
        Grounds::NeverFits(problem) => {
            format!("the new pod can never fit ({})", problem.cause.name())
        }
        Grounds::Continues => "a move or a correction has not finished".to_owned(),
    };
    let message =
        format!("this rollout surges, because {because} and stopping an old pod would not help");
    let until = if write.owners.surges() {
        "maxSurge: 0 returns with the first update after the rollout has finished"
    } else {
        "your maxSurge: 0 returns with the first update whose pod may fit"
    };
    let mut hint = format!("it has {} for now; {until}", plan.values(write));
    if let Grounds::NeverFits(problem) = grounds {
        hint += &format!(". The cause: {}", problem.message);
    }
    let finding = findings.add(FieldPath::of(MAX_SURGE_FIELD), message);
    finding.hint(hint).only_if_enforced();
    let edits = edits(write, plan);
    if edits.is_empty() {
        finding.only_warn();
    } else {
        finding.fix(Fix::Edits(edits));
    }
}

/// Reports the edits that give the owner's strategy back, or that keep the record true.
pub fn report_return(write: &Write, plan: &Plan, findings: &mut Findings) {
    let has_a_record = write.record.is_some() || write.annotation().is_some();
    let is_update = write.keeps_records() && write.stored.is_some();
    if !has_a_record || !is_update || write.is_steered() {
        return;
    }
    let edits = edits(write, plan);
    if edits.is_empty() {
        return;
    }
    let values = plan.values(write);
    let message = match plan {
        Plan::Owners(reason) => format!(
            "the strategy is its owner's again, because {}",
            words_for(*reason)
        ),
        _ if values != write.current => "a new pod now needs an old pod to stop first".to_owned(),
        _ => format!("the annotation {ANNOTATION} did not say what the owner has written"),
    };
    let hint = match plan {
        Plan::Owners(Reason::NotRolling) => format!("removed the annotation {ANNOTATION}"),
        Plan::Owners(_) => format!("it has {values}, and no annotation {ANNOTATION}"),
        _ => format!(
            "it has {values}, and the annotation records {}",
            write.owners
        ),
    };
    findings
        .add(FieldPath::of(MAX_SURGE_FIELD), message)
        .hint(hint)
        .only_if_enforced()
        .fix(Fix::Edits(edits));
}

fn words_for(reason: Reason) -> &'static str {
    match reason {
        Reason::NotRolling => "it is no rolling update",
        Reason::NoAccelerator => "its pods take no accelerator each",
        Reason::OptedOut => "the Deployment has opted out",
        Reason::Excepted => "an exception covers the Deployment",
        Reason::OwnZero => "the owner has written maxSurge: 0",
        Reason::NotNeeded => "no new pod has to wait for a device",
        Reason::KeepExplicit => "the policy keeps explicit values",
        Reason::Operator => "an operator has chosen it",
        Reason::Gang { .. } => "its gang needs the surge",
    }
}
