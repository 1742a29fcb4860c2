//! Other kinds than Deployment also start new pods before they stop old ones, and so can wait for a
//! spare accelerator. In an audit, this rule also finds the rollouts that are stuck on that now.

use serde::Deserialize;
use serde_json::Value;

use super::support::surge::{ALLOW_SURGE, allows_surge, command_to_stop_surging};
use super::support::{Check, Context, Findings, Rule};
use crate::cause::Cause;
use crate::facts::{SurgePod, Timing};
use crate::field::FieldPath;
use crate::object::{
    ControllerState, DEPLOYMENTS, IntOrPercent, Object, SurgeSettings, UnsetSurge,
};
use crate::request::Surface;

pub const RULE: Rule = Rule::advice(
    "surging-gpu-workload",
    include_str!("surging_gpu_workload.md"),
    Check::Object(check),
);

/// Where the object says how it surges, if its kind can.
fn surge_settings(object: &Object) -> Option<SurgeSettings> {
    if DEPLOYMENTS.serves(&object.gvk) {
        Some(SurgeSettings::on_by_default_at(
            "spec.strategy.rollingUpdate",
        ))
    } else if object.gvk.is("apps", "DaemonSet") {
        Some(SurgeSettings::at("spec.updateStrategy.rollingUpdate"))
    } else {
        object.custom_kind?.surge
    }
}

fn check(context: &Context, findings: &mut Findings) {
    let object = context.object;
    let Some(settings) = &surge_settings(object) else {
        return;
    };
    // Another rule patches a Deployment's surge. Here a Deployment is reported only if it is stuck.
    let is_deployment = DEPLOYMENTS.serves(&object.gvk);
    let is_audit = context.request.surface == Surface::Audit;
    if (is_deployment && !is_audit) || object.is_kustomize_patch {
        return;
    }
    let mut pods = object.pods.iter();
    let with_accelerator = |pod| Some((pod, context.devices().accelerator_per_replica(pod)?));
    let Some((pod, accelerator)) = pods.find_map(with_accelerator) else {
        return;
    };

    if let Some(strategy) = doubling_strategy(settings, object) {
        if !allows_surge(object) {
            let instead = "use a plain canary with maxSurge: 0";
            report_doubling(strategy, instead, findings);
        }
        return;
    }
    if !is_rolling(settings, object) {
        return;
    }
    let surge = match (
        setting(settings, object, settings.surge_key),
        settings.if_unset,
    ) {
        (Some(surge), _) if !surge.is_zero() => surge,
        (None, UnsetSurge::Quarter) => IntOrPercent::default_25_percent(),
        (None, UnsetSurge::Doubles { instead }) if !allows_surge(object) => {
            return report_doubling(accelerator.field, instead, findings);
        }
        _ => return,
    };
    let is_device = |name: &str| context.policy.devices.is_device(name);
    let waiting = (is_audit && is_stuck(settings, context))
        .then(|| {
            context
                .facts
                .surge_pod(object, pod, &is_device, Timing::WaitingNow)
        })
        .filter(|waiting| !matches!(waiting, SurgePod::Starts | SurgePod::Unknown));
    if let Some(waiting) = waiting {
        report_stuck(settings, &surge, waiting, object, findings);
    } else if !is_deployment && !allows_surge(object) {
        let message = format!(
            "with a surge of {surge}, a rollout waits for a spare accelerator and can stick{}",
            accelerator.origin()
        );
        findings
            .add(
                FieldPath::of(settings.path).join(settings.surge_key),
                message,
            )
            .hint(format!(
                "{}, or annotate {ALLOW_SURGE}: \"true\"",
                settings.advice
            ))
            .caption("surges")
            .related(accelerator.field, "each pod takes an accelerator");
    }
}

/// The path of the object's strategy, if it is one that starts a whole second set of pods.
fn doubling_strategy(settings: &SurgeSettings, object: &Object) -> Option<FieldPath> {
    let mut paths = settings
        .doubling_strategies
        .iter()
        .copied()
        .map(FieldPath::of);
    paths.find(|path| object.field(path).is_some_and(|value| !value.is_null()))
}

fn report_doubling(field: FieldPath, instead: &str, findings: &mut Findings) {
    let message = "this strategy starts the new pods beside the old ones, so a rollout needs spare \
                   accelerators";
    findings.add(field, message).hint(format!(
        "keep that many free and annotate {ALLOW_SURGE}: \"true\", or {instead}"
    ));
}

fn setting(settings: &SurgeSettings, object: &Object, key: &'static str) -> Option<IntOrPercent> {
    let value = object.field(&FieldPath::of(settings.path).join(key))?;
    IntOrPercent::deserialize(value).ok()
}

fn is_rolling(settings: &SurgeSettings, object: &Object) -> bool {
    // The strategy's type stands beside the mapping with its settings.
    let (strategy, _) = settings.path.rsplit_once('.').unwrap_or_default();
    let strategy_type = object.field(&FieldPath::of(strategy).join("type"));
    let strategy_type = strategy_type.and_then(Value::as_str);
    !matches!(
        strategy_type,
        Some("Recreate" | "OnDelete" | "Custom" | "None")
    )
}

/// Whether a new pod cannot start, while old pods remain and none of them may be stopped.
fn is_stuck(settings: &SurgeSettings, context: &Context) -> bool {
    let object = context.object;
    let state: ControllerState = object.view().unwrap_or_default();
    if !context.facts.has_waiting_pod(object, &state) {
        return false;
    }
    let status = &state.status;
    if object.gvk.kind == "DaemonSet" {
        return status.updated_number_scheduled < status.desired_number_scheduled;
    }
    let wanted = state.spec.replicas.unwrap_or(0);
    let max_unavailable = setting(settings, object, "maxUnavailable")
        .unwrap_or_else(IntOrPercent::default_25_percent);
    let may_stop_a_pod = wanted - status.available_replicas < max_unavailable.of(wanted);
    state.has_old_pods() && status.available_replicas > 0 && !may_stop_a_pod
}

/// Gives a command that stops an old pod only if that is what the new pod waits for.
fn report_stuck(
    settings: &SurgeSettings,
    surge: &IntOrPercent,
    waiting: SurgePod,
    object: &Object,
    findings: &mut Findings,
) {
    let field = FieldPath::of(settings.path).join(settings.surge_key);
    let mut message = format!(
        "the rollout is stuck now: with maxSurge {surge}, a new pod waits for an accelerator that an \
         old pod holds"
    );
    let cause = match waiting {
        SurgePod::WaitsForOldPods => Cause::DevicesTaken,
        SurgePod::WaitsForQuota(refusal) => {
            message += &format!("; ResourceQuota {:?} allows no more", refusal.quota);
            Cause::Quota
        }
        SurgePod::WaitsForOthers(problem) => {
            let message = format!(
                "the rollout waits, but not for its own pods: {}",
                problem.message
            );
            findings
                .add(field, message)
                .hint(problem.hint)
                .cause(problem.cause);
            return;
        }
        // A pod that never fits is reported, with its cause, by the rule for that.
        SurgePod::NeverFits | SurgePod::Starts | SurgePod::Unknown => return,
    };
    let command = command_to_stop_surging(settings, object);
    findings
        .add(field, message)
        .hint(format!("free it with: {command}"))
        .cause(cause);
}
