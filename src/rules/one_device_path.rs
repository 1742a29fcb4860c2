//! A pod must ask for a device either as an extended resource or through a claim. If it does both,
//! Kubernetes gives it two devices. Those two ways of asking are called device paths.
//!
//! Devices have kinds: accelerator (a GPU or the like), network, or interconnect. A GPU by one path
//! beside a network interface by the other is fine. A claim's kind comes from its DeviceClasses or,
//! where those are not known, from words in its name such as `gpu`, `rdma`, or `imex`, which is
//! NVIDIA's name for a channel between GPUs.
//!
//! Two more answers are easy to confuse. What is `ignored`, such as a counter of pod slots, is known to
//! be no device and conflicts with nothing; that is `DeviceKinds::NONE`. What is unknown may be any
//! device, and so conflicts with every device.

use schemars::JsonSchema;
use serde::Deserialize;

use super::support::accelerators::differ_twin;
use super::support::canary::{self, Canary, CanaryContext};
use super::support::expressions::HAS_CLAIM;
use super::support::limit_ranges::explain_default;
use super::support::path_conflicts::{Cause, Conflict, Mixing, find_conflicts};
use super::support::routing::{Routing, has_device_resource};
use super::support::twin::{MirrorOptions, Twin, Variable};
use super::support::variables::per_pod;
use super::support::{Check, Context, Findings, Rule, variables};
use crate::cel::{self, fill};
use crate::facts::kinds::claim::{ClaimFact, TemplateFact};
use crate::object::{Pod, PodClaim};
use crate::policy::{DeviceKind, Mode, OptionsType, Policy, RuleOptions};

pub const RULE: Rule = Rule {
    options: Some(OptionsType::of::<Options>()),
    routing,
    twin: Some(twin),
    canary: Some(canary),
    ..Rule::new(
        "one-device-path",
        Mode::Enforce,
        include_str!("one_device_path.md"),
        Check::Pod(check),
    )
};

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Options {
    /// Which devices may take different paths in one pod.
    mixing: Mixing,
}

impl RuleOptions for Options {}

const OPTION_HINT: &str =
    ". If the pod needs both, set `mixing: different-devices` for this rule in the policy";

const STEPS_TO_DROP_CLAIM: &str = ". To keep the extended resource, delete the claim in two places: from \
                                   the pod's resourceClaims, and from the container's resources.claims";

fn check(pod: &Pod, context: &Context, findings: &mut Findings) {
    if pod.spec.resource_claims.is_empty() {
        return;
    }
    let mixing = context.policy.options::<Options>().mixing;
    let conflicts = find_conflicts(pod, mixing, context);
    // The hint names the option `different-devices` only where that would admit the whole pod.
    let would_option_help = conflicts.iter().any(is_between_accelerators)
        && find_conflicts(pod, Mixing::DifferentDevices, context).is_empty();
    for conflict in conflicts {
        let resource = conflict.resource;
        let Wording { problem, hint } = wording_of(&conflict, context);
        let claim = &conflict.claim.name;
        let message = format!("claim {claim:?} and {} {problem}", resource.name);
        let finding = findings
            .add(pod.claim_path(conflict.index), message)
            .hint(hint)
            .caption("by claim")
            .related(resource.path(), "by extended resource")
            .violations(conflict.violations);
        // A claim that a controller adds is not written in those places.
        if conflict.claim.origin.is_none() {
            finding.steps_when_denied(STEPS_TO_DROP_CLAIM);
        }
        explain_default(finding, &resource, context);
        if would_option_help && is_between_accelerators(&conflict) {
            finding.hint += OPTION_HINT;
        }
    }
}

fn is_between_accelerators(conflict: &Conflict) -> bool {
    conflict.shared_kind == Some(DeviceKind::Accelerator)
}

/// What to tell the user of a conflict.
struct Wording {
    /// The rest of a sentence that starts with the names of the claim and the resource.
    problem: String,
    hint: String,
}

fn wording_of(conflict: &Conflict, context: &Context) -> Wording {
    if let Some(kind) = conflict.shared_kind {
        let device = kind.with_article();
        return Wording {
            problem: format!("both ask for {device}; this pod would get two"),
            hint: hint_to_keep_one(conflict),
        };
    }
    if conflict.cause == Cause::NoMixing {
        return Wording {
            problem: "use both device paths, which the policy allows in no pod".to_owned(),
            hint: "ask for all of the pod's devices by claim, or all by extended resource"
                .to_owned(),
        };
    }
    let unknown = |what: &str, hint: &str| Wording {
        problem: format!("may be the same device: {what} is unknown"),
        hint: hint.to_owned(),
    };
    let list_it = "keep one of the two, or give the kind under `devices` in the policy";
    let claim_kinds = context.devices().kinds_of_claim(conflict.claim);
    if !claim_kinds.has_unknown() {
        return unknown(&format!("the kind of {}", conflict.resource.name), list_it);
    }
    match missing_definition(conflict.claim, context) {
        None => unknown("the kind of the claim", list_it),
        Some(missing) => unknown(
            &format!("{missing} does not exist yet, so the claim's kind"),
            "create that first (Helm creates it after the workload), or put the kind (rdma, imex) \
             in the claim's name",
        ),
    }
}

fn hint_to_keep_one(conflict: &Conflict) -> String {
    let resource = conflict.resource;
    // The container does not name these, so its owner would look for them in vain.
    if resource.is_gpu_share() || resource.limit_range().is_some() {
        return "keep one of the two".to_owned();
    }
    format!(
        "keep one of the two; to keep the claim, delete {} from the container's resources",
        resource.name
    )
}

/// Names the ResourceClaim or the template that an entry refers to, if the cluster lacks it.
fn missing_definition(claim: &PodClaim, context: &Context) -> Option<String> {
    if context.devices().resolve(claim).is_some() {
        return None;
    }
    match (claim.claim_name(), claim.template_name()) {
        (Some(name), _) if context.facts.is_complete::<ClaimFact>() => {
            Some(format!("ResourceClaim {name:?}"))
        }
        (None, Some(name)) if context.facts.is_complete::<TemplateFact>() => {
            Some(format!("ResourceClaimTemplate {name:?}"))
        }
        _ => None,
    }
}

/// Tells the API server which requests to send to the webhook for this rule, and which of those to
/// refuse while the webhook is down.
fn routing() -> Vec<Routing> {
    let uses_both_paths = format!("{HAS_CLAIM} &&\n{}", has_device_resource());
    vec![Routing::of_devices(&uses_both_paths)]
}

/// This rule's twin: the same check in CEL. The twins of all rules make up the mirror, which is the
/// admission policies that an API server can run without the webhook.
///
/// The CEL runs for the new object, where `i` is 0, and for the old one of an UPDATE, where it is 1.
/// `variables.devices[i]` lists what that object's pod asks for. `by` is `extended` for an extended
/// resource, and `kinds` is empty if the kind is unknown. `variables.podPath` is where the pod spec is.
fn twin(policy: &Policy, mirror: MirrorOptions) -> Twin {
    let mixing = policy.options::<Options>().mixing;
    // For each claim that has a conflict, this lists the extended resources that it conflicts with.
    let conflicts = "
        variables.devices[i].filter(claim, claim.by != 'extended').map(claim, {
          'claim': dyn(claim),
          'resources': dyn(variables.devices[i].filter(r, r.by == 'extended' && (
            $isConflict
          )))
        }).filter(conflict, size(conflict.resources) > 0)";
    let is_conflict = is_conflict_twin(mixing, mirror);
    let conflicts = fill(conflicts, &[("isConflict", &is_conflict)]);
    let mut variables = variables::devices(&policy.devices);
    variables.push(Variable::new("conflicts", per_pod(&conflicts)));

    let findings = r#"
        variables.conflicts[i].map(conflict,
          variables.podPath + '.resourceClaims: claim "' + string(conflict.claim.name) + '" and ' +
          string(conflict.resources[0].name) +
          $problem)"#;
    let findings = fill(findings, &[("problem", &problem_twin(mixing))]);
    let violations = "variables.conflicts[i].map(conflict, size(conflict.resources)).sum()";
    Twin::of_pods(HAS_CLAIM.to_owned(), variables, findings)
        .counting_violations(per_pod(violations))
}

/// Whether `claim` may not stand beside the extended resource `r`.
fn is_conflict_twin(mixing: Mixing, mirror: MirrorOptions) -> String {
    // The webhook can look up the DeviceClasses behind a claim or a resource. So where it runs too,
    // the mirror leaves to it the unknown kinds, and whether two accelerators differ.
    let may_not_be_shared = match mixing {
        Mixing::Never => return "true".to_owned(),
        Mixing::DifferentKinds => "kind != 'ignored'".to_owned(),
        Mixing::DifferentDevices if mirror.beside_webhook => {
            "!(kind in ['ignored', 'accelerator'])".to_owned()
        }
        Mixing::DifferentDevices => fill(
            "kind != 'ignored' && !(kind == 'accelerator' && (\n  $differ))",
            &[("differ", &differ_twin("claim.words", "r.words"))],
        ),
    };
    let share_a_kind = format!("claim.kinds.exists(kind, kind in r.kinds && {may_not_be_shared})");
    if mirror.beside_webhook {
        return share_a_kind;
    }
    format!("size(claim.kinds) == 0 || size(r.kinds) == 0 ||\n{share_a_kind}")
}

/// The rest of the message about `conflict`, after the names of the claim and the resource.
fn problem_twin(mixing: Mixing) -> String {
    let same_device = cel::string(
        " may ask for the same device; keep one of the two, or let the names of the claim and its \
         source say its kind (rdma, imex) and no other",
    );
    // The mirror cannot see a claim's classes, so it says when the option helps, and not that it does.
    let with_option = "
        $sameDevice +
        ('accelerator' in conflict.claim.kinds && 'accelerator' in conflict.resources[0].kinds
          ? '. If no claim is for the same maker and type of accelerator as an extended resource, ' +
            'set `mixing: different-devices` for this rule in the policy'
          : '')";
    match mixing {
        Mixing::Never => {
            cel::string(" use both device paths, which the policy allows in no pod; keep one path")
        }
        Mixing::DifferentKinds => fill(with_option, &[("sameDevice", &same_device)]),
        Mixing::DifferentDevices => same_device,
    }
}

/// An object that violates this rule, which `devicegate verify` sends to a cluster as a dry run.
/// Asks for a network device by both paths. A namespace that pins GPUs to one path would refuse a
/// GPU before this rule could.
fn canary(_: &CanaryContext) -> Canary {
    Canary::of_pod_spec(canary::pod_with_devices(&["rdma/verify"], &["rdma"]))
}
