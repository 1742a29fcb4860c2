//! The rules, and their registry.
//!
//! Each rule is one module with a page beside it. The module declares all that the rest of devicegate
//! needs to know about the rule; `support/rule.rs` lists what that can be. A rule knows nothing of
//! HTTP, YAML, modes or exemptions, and nothing but this registry names a rule.

mod claim_health;
mod claim_reference;
mod claim_unused;
mod device_fit;
mod dra_admin_access;
mod dra_api_deprecated;
mod dra_api_version;
mod dra_legacy_fields;
mod dra_policy_version;
mod gke_reservation;
mod gpu_max_surge;
mod gpu_user_namespace;
mod hpa_scale_to_zero;
mod ingress_nginx;
mod kube_dns;
mod kube_proxy_ipvs;
mod node_double_advertised;
mod node_double_booked;
mod one_device_path;
mod pinned_device_path;
mod podgroup_claims;
mod quota_gap;
mod reserved_claim_delete;
mod selinux_change_policy;
mod selinux_label_clash;
mod selinux_policy_unset;
mod selinux_volume_conflict;
pub mod support;
mod surging_gpu_workload;
mod unrequested_gpu;
mod volume_claim_twice;

use crate::policy::RuleKeys;
use crate::text::unknown;
use support::Rule;

/// The rules run in this order, and are listed in it.
pub static RULES: &[Rule] = &[
    one_device_path::RULE,
    pinned_device_path::RULE,
    dra_api_version::RULE,
    dra_api_deprecated::RULE,
    dra_legacy_fields::RULE,
    dra_admin_access::RULE,
    dra_policy_version::RULE,
    gpu_max_surge::RULE,
    selinux_change_policy::RULE,
    selinux_label_clash::RULE,
    selinux_policy_unset::RULE,
    selinux_volume_conflict::RULE,
    volume_claim_twice::RULE,
    claim_reference::RULE,
    device_fit::RULE,
    reserved_claim_delete::RULE,
    claim_unused::RULE,
    quota_gap::RULE,
    unrequested_gpu::RULE,
    claim_health::RULE,
    node_double_advertised::RULE,
    node_double_booked::RULE,
    surging_gpu_workload::RULE,
    podgroup_claims::RULE,
    gpu_user_namespace::RULE,
    gke_reservation::RULE,
    hpa_scale_to_zero::RULE,
    ingress_nginx::RULE,
    kube_dns::RULE,
    kube_proxy_ipvs::RULE,
];

/// The rule with this id. The error is a message that names the nearest id.
pub fn find(id: &str) -> Result<&'static Rule, String> {
    RULES.iter().find(|rule| rule.id == id).ok_or_else(|| {
        let ids: Vec<&str> = RULES.iter().map(|rule| rule.id).collect();
        unknown("rule", id, &ids)
    })
}

/// What a policy file may say about each rule.
pub fn keys() -> Vec<RuleKeys> {
    let keys_of = |rule: &Rule| RuleKeys {
        id: rule.id,
        options: rule.options,
    };
    RULES.iter().map(keys_of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::policy::Mode;

    #[test]
    fn a_rule_is_new_exactly_if_the_first_release_lacks_it() {
        let path = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/tests/releases/0.1.0/surface.txt"
        );
        let surface = std::fs::read_to_string(path).unwrap();
        for rule in RULES {
            let entry = format!("rule {}", rule.id);
            let was_released = surface.lines().any(|line| line == entry);
            assert_eq!(rule.is_new(), !was_released, "added_in of {}", rule.id);
        }
    }

    #[test]
    fn no_new_rule_denies_by_default() {
        let new_rules: Vec<&Rule> = RULES.iter().filter(|rule| rule.is_new()).collect();
        assert!(!new_rules.is_empty());
        for rule in new_rules {
            assert!(rule.default_mode < Mode::Enforce, "{}", rule.id);
        }
    }

    #[test]
    fn a_rule_that_runs_in_the_webhook_says_which_requests_it_needs() {
        for rule in RULES {
            assert_eq!(
                rule.runs_in.webhook,
                !(rule.routing)().is_empty(),
                "{}",
                rule.id
            );
        }
    }

    #[test]
    fn a_rule_that_the_webhook_enforces_by_default_fails_closed_and_has_a_canary() {
        let enforced: Vec<&Rule> = RULES
            .iter()
            .filter(|rule| rule.runs_in.webhook && rule.default_mode == Mode::Enforce)
            .collect();
        assert!(!enforced.is_empty());
        for rule in enforced {
            let routing = (rule.routing)();
            assert!(
                routing.iter().any(|routing| routing.fails_closed.is_some()),
                "{}",
                rule.id
            );
            assert!(rule.canary.is_some(), "{}", rule.id);
        }
    }
}
