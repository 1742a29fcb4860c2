//! What the validating and the mutating admission policy of one rule have in common.

use k8s_openapi::api::admissionregistration::v1::{
    MatchCondition, MatchResources, NamedRuleWithOperations, RuleWithOperations,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};

use super::fields::none_if_empty;
use super::form::Form;
use super::resources::{MATCH_POLICY, WRITES, deployment_rules, resource_rules, workload_rules};
use super::selector::{Namespaces, namespace_not_exempt, selector};
use crate::policy::{Mode, Policy};
use crate::rules::support::Rule;
use crate::rules::support::twin::{Targets, Twin};

/// The `failurePolicy` of every admission policy: an error in an expression does not pass unnoticed.
pub const FAILURE_POLICY: &str = "Fail";

/// A rule with everything that its admission policies are made from.
pub struct MirroredRule<'a> {
    pub rule: &'static Rule,
    pub twin: Twin,
    /// Whether `twin` is the [`Twin::warnings`] of the rule's twin.
    pub only_warns: bool,
    pub policy: &'a Policy,
    pub form: Form,
    pub conditions: Vec<MatchCondition>,
    /// These are all true unless an exception covers the request.
    pub not_excepted: Vec<MatchCondition>,
}

impl MirroredRule<'_> {
    /// The name of the rule's admission policies, without the suffix that the form may add.
    pub fn name(&self) -> String {
        let suffix = if self.only_warns { "-warnings" } else { "" };
        format!("devicegate-{}{suffix}", self.rule.id)
    }

    /// The namespaces in which this rule has a mode that `is_wanted` accepts, if there can be any.
    pub fn namespaces(&self, is_wanted: impl Fn(Mode) -> bool) -> Option<Namespaces> {
        let mut rule_mode = self.rule.mode(self.policy);
        if self.only_warns {
            rule_mode = rule_mode.min(Mode::Warn);
        }
        Namespaces::with_mode(self.policy, |namespace_mode| {
            is_wanted(namespace_mode.min(rule_mode))
        })
    }

    /// The namespaces in which this rule is enforced, if there can be any.
    pub fn enforced_namespaces(&self) -> Option<Namespaces> {
        self.namespaces(|mode| mode == Mode::Enforce)
    }

    /// The resources and operations that the twin judges.
    pub fn admission_rules(&self) -> Vec<RuleWithOperations> {
        match &self.twin.targets {
            Targets::Workloads => workload_rules(),
            Targets::Deployments => deployment_rules(),
            Targets::Versions {
                resources,
                versions,
            } => resource_rules(resources, versions, WRITES),
        }
    }

    /// Every request that the admission policy may judge. A binding narrows them down to one mode.
    pub fn match_constraints(&self) -> MatchResources {
        let requirements = vec![namespace_not_exempt(self.policy)];
        match_resources(requirements, self.admission_rules())
    }
}

/// Matches these admission rules in the namespaces that meet the requirements. A binding without
/// admission rules matches all the resources of its policy.
///
/// Every default is written out, so that the files do not depend on what a loader fills in.
pub fn match_resources(
    requirements: Vec<LabelSelectorRequirement>,
    rules: Vec<RuleWithOperations>,
) -> MatchResources {
    MatchResources {
        match_policy: Some(MATCH_POLICY.to_owned()),
        namespace_selector: Some(selector(requirements)),
        object_selector: Some(LabelSelector::default()),
        resource_rules: none_if_empty(rules.into_iter().map(for_any_name).collect()),
        exclude_resource_rules: None,
    }
}

/// Unlike a webhook's admission rule, a policy's can list the names of objects. Ours list none.
fn for_any_name(rule: RuleWithOperations) -> NamedRuleWithOperations {
    NamedRuleWithOperations {
        api_groups: rule.api_groups,
        api_versions: rule.api_versions,
        operations: rule.operations,
        resources: rule.resources,
        scope: rule.scope,
        resource_names: None,
    }
}
