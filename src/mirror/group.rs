//! Sorts the twins into groups, each of which becomes one admission policy.
//!
//! An API server converts the whole object anew for every policy that a request matches, before it runs
//! any CEL. So the twins that judge every workload share a policy if they have the same mode.

use std::iter;

use k8s_openapi::api::admissionregistration::v1::{
    MatchCondition, MatchResources, NamedRuleWithOperations, RuleWithOperations,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};

use super::fields::none_if_empty;
use super::form::{Form, PRODUCT};
use super::resources::{MATCH_POLICY, WRITES, deployment_rules, resource_rules, workload_rules};
use super::selector::{Namespaces, Operator, namespace_not_exempt, requirement, selector};
use crate::policy::{LabelValue, Mode, NamespaceLabel, Policy};
use crate::rules::support::Rule;
use crate::rules::support::twin::{Targets, Twin};

/// The `failurePolicy` of every admission policy: an error in an expression does not pass unnoticed.
pub const FAILURE_POLICY: &str = "Fail";

/// A twin with more exceptions than this gets a policy of its own. `kubectl apply` takes no object over
/// 256 KiB, and a shared policy could have each of its rules' exceptions.
const MAX_SHARED_EXCEPTION_BYTES: usize = 20_000;

/// A twin, with what the policy file says of its rule.
pub struct Member {
    pub rule: &'static Rule,
    pub twin: Twin,
    /// Whether `twin` is the [`Twin::warnings`] of the rule's twin.
    pub only_warns: bool,
    /// These are all true unless an exception covers the request.
    pub not_excepted: Vec<MatchCondition>,
}

impl Member {
    /// The rule's id, with a suffix for its second twin.
    pub fn name(&self) -> String {
        let suffix = if self.only_warns { "-warnings" } else { "" };
        format!("{}{suffix}", self.rule.id)
    }

    fn mode(&self, policy: &Policy) -> Mode {
        let highest_mode = if self.only_warns {
            Mode::Warn
        } else {
            Mode::Enforce
        };
        self.rule.mode(policy).min(highest_mode)
    }

    /// The label that a namespace must have for the twin to find anything, under this policy.
    fn needed_label(&self, policy: &Policy) -> Option<NamespaceLabel> {
        let label = self.rule.label_option()?.label;
        policy
            .default_of_label(label.key)
            .is_none()
            .then_some(label)
    }

    fn can_share_a_policy(&self, policy: &Policy) -> bool {
        let exception_bytes: usize = self.not_excepted.iter().map(|it| it.expression.len()).sum();
        self.twin.targets == Targets::Workloads
            && exception_bytes <= MAX_SHARED_EXCEPTION_BYTES
            && self.needed_label(policy).is_none()
    }
}

/// Twins that have the same targets and the same mode.
pub struct Group<'a> {
    /// The name of its admission policies, without the suffix that the form may add.
    pub name: String,
    pub first: Member,
    others: Vec<Member>,
    /// Whether it is one that twins share, even if it has only one. Its name then does not change when a
    /// rule joins or leaves it.
    pub is_shared: bool,
    pub policy: &'a Policy,
    pub form: Form,
}

impl<'a> Group<'a> {
    pub fn of_members(members: Vec<Member>, policy: &'a Policy, form: Form) -> Vec<Self> {
        let mut groups: Vec<Self> = Vec::new();
        for member in members {
            let is_shared = member.can_share_a_policy(policy);
            let name = if is_shared {
                format!("{PRODUCT}-workload-rules-{}", member.mode(policy).name())
            } else {
                format!("{PRODUCT}-{}", member.name())
            };
            match groups.iter_mut().find(|group| group.name == name) {
                Some(group) => group.others.push(member),
                None => groups.push(Self {
                    name,
                    first: member,
                    others: Vec::new(),
                    is_shared,
                    policy,
                    form,
                }),
            }
        }
        groups
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> {
        iter::once(&self.first).chain(&self.others)
    }

    /// The namespaces in which its rules have a mode that `is_wanted` accepts, if there can be any.
    pub fn namespaces(&self, is_wanted: impl Fn(Mode) -> bool) -> Option<Namespaces> {
        let own_mode = self.first.mode(self.policy);
        Namespaces::with_mode(self.policy, |namespace_mode| {
            is_wanted(namespace_mode.min(own_mode))
        })
    }

    /// The namespaces in which its rules are enforced, if there can be any.
    pub fn enforced_namespaces(&self) -> Option<Namespaces> {
        self.namespaces(|mode| mode == Mode::Enforce)
    }

    /// The resources and operations that its twins judge.
    pub fn admission_rules(&self) -> Vec<RuleWithOperations> {
        match &self.first.twin.targets {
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
        let mut requirements = vec![namespace_not_exempt(self.policy)];
        if let Some(label) = self.first.needed_label(self.policy) {
            requirements.push(requirement(label.key, Operator::In, &(label.values)()));
        }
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
