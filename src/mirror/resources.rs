//! Admission rules, which tell an API server the resources and operations that a policy or a webhook
//! applies to.

use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;
use strum::Display;

use super::fields::strings;
use crate::object::{DEPLOYMENTS, PODS, Resource, WORKLOADS};
use crate::request::CONTAINER_SUBRESOURCES;

/// The operations that write an object.
pub const WRITES: &[&str] = &["CREATE", "UPDATE"];

/// The `matchPolicy` of every policy and webhook. `Exact` keeps requests in v1 away from the admission
/// rules about old versions.
pub const MATCH_POLICY: &str = "Exact";

/// The `scope` of an admission rule.
#[derive(Clone, Copy, Display)]
pub enum ResourceScope {
    Namespaced,
    Cluster,
    #[strum(to_string = "*")]
    Any,
}

/// Admission rules for these resources. Neighbours with the same group and scope share one.
pub fn resource_rules(
    resources: &[Resource],
    versions: &[&str],
    operations: &[&str],
) -> Vec<RuleWithOperations> {
    let mut rules = Vec::new();
    for alike in resources.chunk_by(|a, b| a.group == b.group && a.namespaced == b.namespaced) {
        let Some(first) = alike.first() else {
            continue;
        };
        let scope = if first.namespaced {
            ResourceScope::Namespaced
        } else {
            ResourceScope::Cluster
        };
        let plurals: Vec<&str> = alike.iter().map(|resource| resource.plural).collect();
        rules.push(RuleWithOperations {
            api_groups: Some(strings(&[first.group])),
            api_versions: Some(strings(versions)),
            operations: Some(strings(operations)),
            resources: Some(strings(&plurals)),
            scope: Some(scope.to_string()),
        });
    }
    rules
}

/// Admission rules for the creation of a Pod, and for every write of any other workload.
pub fn workload_rules() -> Vec<RuleWithOperations> {
    let mut rules = resource_rules(&[PODS], &["v1"], &["CREATE"]);
    rules.extend(controller_rules());
    rules
}

/// Admission rules for every write of a workload that has a pod template.
pub fn controller_rules() -> Vec<RuleWithOperations> {
    let mut controllers = WORKLOADS.to_vec();
    controllers.retain(|resource| *resource != PODS);
    resource_rules(&controllers, &["v1"], WRITES)
}

/// Admission rules for changes to the containers of a running Pod.
pub fn container_subresource_rules() -> Vec<RuleWithOperations> {
    let subresources = CONTAINER_SUBRESOURCES.map(|name| format!("{}/{name}", PODS.plural));
    let mut rules = resource_rules(&[PODS], &["v1"], &["UPDATE"]);
    for rule in &mut rules {
        rule.resources = Some(subresources.to_vec());
    }
    rules
}

/// Admission rules for every write of a Deployment.
pub fn deployment_rules() -> Vec<RuleWithOperations> {
    resource_rules(&[DEPLOYMENTS], &["v1"], WRITES)
}

/// Whether an admission rule matches only objects that have no namespace.
pub fn is_cluster_scoped(rule: &RuleWithOperations) -> bool {
    rule.scope == Some(ResourceScope::Cluster.to_string())
}
