//! The rules. Each has one file, with its check, its fix and its CEL twin, and one page beside it.
//! A rule knows nothing of HTTP, YAML, modes or exemptions.

pub mod support;

pub use support::context::Context;
pub use support::findings::{Findings, Fix, Problem};
pub use support::rule::{Check, Places, Rule};

use crate::policy::RuleKeys;

macro_rules! registry {
    ($($module:ident,)*) => {
        $(pub mod $module;)*
        pub static RULES: &[Rule] = &[$($module::RULE),*];
    };
}

registry! {
    one_device_path,
    pinned_device_path,
    dra_api_version,
    dra_api_deprecated,
    dra_legacy_fields,
    gpu_max_surge,
    selinux_change_policy,
    selinux_label_clash,
    selinux_policy_unset,
    selinux_volume_conflict,
    claim_reference,
    reserved_claim_delete,
    claim_health,
    node_double_advertised,
    surging_gpu_workload,
    podgroup_claims,
    gpu_user_namespace,
    gke_reservation,
    hpa_scale_to_zero,
    ingress_nginx,
    kube_dns,
    kube_proxy_ipvs,
}

/// The rule with this id, or a message that names the nearest.
pub fn find(id: &str) -> Result<&'static Rule, String> {
    let ids = || RULES.iter().map(|rule| rule.id).collect::<Vec<_>>();
    RULES.iter().find(|rule| rule.id == id).ok_or_else(|| crate::text::unknown("rule", id, &ids()))
}

/// What a policy file may say about each rule.
pub fn keys() -> Vec<RuleKeys> {
    RULES.iter().map(|rule| (rule.id, rule.options)).collect()
}
