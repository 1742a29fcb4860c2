//! A rule's MutatingAdmissionPolicy and its binding.
//!
//! For the oldest Kubernetes that we support, k8s-openapi has these kinds only in v1beta1. They have the
//! same fields in v1, so the objects are built in v1beta1 and then get the `apiVersion` of their form.

use k8s_openapi::api::admissionregistration::v1beta1::{
    JSONPatch, MutatingAdmissionPolicy, MutatingAdmissionPolicyBinding,
    MutatingAdmissionPolicyBindingSpec, MutatingAdmissionPolicySpec, Mutation,
};
use k8s_openapi::api::admissionregistration::{v1, v1beta1};
use serde::Serialize;
use serde_json::{Value, json};

use super::conditions;
use super::form::Form;
use super::group::{FAILURE_POLICY, Group, match_resources};
use super::selector::Namespaces;
use super::variables;

/// The admission policy and then its binding, or nothing unless the twin has a patch that is enforced.
pub fn objects(group: &Group) -> Vec<Value> {
    let Some(patch) = &group.first.twin.patch else {
        return Vec::new();
    };
    let Some(namespaces) = group.enforced_namespaces() else {
        return Vec::new();
    };
    vec![
        in_version_of(group.form, admission_policy(group, patch)),
        in_version_of(group.form, binding(group, &namespaces)),
    ]
}

fn admission_policy(group: &Group, patch: &str) -> MutatingAdmissionPolicy {
    let mutation = Mutation {
        patch_type: "JSONPatch".to_owned(),
        json_patch: Some(JSONPatch {
            expression: Some(patch.to_owned()),
        }),
        apply_configuration: None,
    };
    let conditions = conditions::of_twins(&[&group.first.twin], group.policy).into_iter();
    let variables = variables::needed_by(&[patch], group);
    let spec = MutatingAdmissionPolicySpec {
        failure_policy: Some(FAILURE_POLICY.to_owned()),
        match_constraints: Some(beta_match_resources(group.match_constraints())),
        match_conditions: Some(conditions.map(beta_condition).collect()),
        variables: Some(variables.into_iter().map(beta_variable).collect()),
        mutations: Some(vec![mutation]),
        reinvocation_policy: Some("IfNeeded".to_owned()),
        param_kind: None,
    };
    MutatingAdmissionPolicy {
        metadata: group.form.metadata(&group.name),
        spec: Some(spec),
    }
}

fn binding(group: &Group, namespaces: &Namespaces) -> MutatingAdmissionPolicyBinding {
    let resources = match_resources(namespaces.requirements(), Vec::new());
    MutatingAdmissionPolicyBinding {
        metadata: group.form.metadata(&group.name),
        spec: Some(MutatingAdmissionPolicyBindingSpec {
            policy_name: Some(group.form.name(&group.name)),
            match_resources: Some(beta_match_resources(resources)),
            param_ref: None,
        }),
    }
}

fn in_version_of(form: Form, object: impl Serialize) -> Value {
    let mut object = json!(object);
    if let Some(api_version) = object.get_mut("apiVersion") {
        *api_version = form.mutating_policy_api_version().into();
    }
    object
}

// The parts that a mutating policy shares with a validating one are built in v1. k8s-openapi has
// separate types for each version and no conversions between them.

fn beta_match_resources(resources: v1::MatchResources) -> v1beta1::MatchResources {
    let beta_rules = |rules: Vec<_>| rules.into_iter().map(beta_rule).collect();
    v1beta1::MatchResources {
        match_policy: resources.match_policy,
        namespace_selector: resources.namespace_selector,
        object_selector: resources.object_selector,
        resource_rules: resources.resource_rules.map(beta_rules),
        exclude_resource_rules: resources.exclude_resource_rules.map(beta_rules),
    }
}

fn beta_rule(rule: v1::NamedRuleWithOperations) -> v1beta1::NamedRuleWithOperations {
    v1beta1::NamedRuleWithOperations {
        api_groups: rule.api_groups,
        api_versions: rule.api_versions,
        operations: rule.operations,
        resources: rule.resources,
        resource_names: rule.resource_names,
        scope: rule.scope,
    }
}

fn beta_condition(condition: v1::MatchCondition) -> v1beta1::MatchCondition {
    v1beta1::MatchCondition {
        name: condition.name,
        expression: condition.expression,
    }
}

fn beta_variable(variable: v1::Variable) -> v1beta1::Variable {
    v1beta1::Variable {
        name: variable.name,
        expression: variable.expression,
    }
}
