//! A canary is an object that violates one rule. `verify` sends it to a cluster as a dry run, to see
//! whether the cluster enforces that rule. It must violate no other rule that would answer first.

use serde_json::{Map, Value, json};

use crate::facts::KnownFacts;
use crate::object::{DEPLOYMENTS, Resource, dra};
use crate::policy::{ChangePolicy, DevicePath, LabelValue, Policy};

/// The name of every canary, and of all that it refers to.
pub const NAME: &str = "devicegate-verify";

pub struct Canary {
    pub resource: Resource,
    /// It is plain JSON because k8s-openapi's types for a workload would add much to the binary.
    pub object: Value,
    /// For a rule that patches: whether the object in the API server's answer has been patched.
    pub is_patched: Option<fn(&Value) -> bool>,
    /// Whether the answer depends on the SELinux level that the cluster gives to a namespace's pods.
    pub depends_on_namespace_level: bool,
}

/// Where a canary is going to be sent.
pub struct CanaryContext<'a> {
    pub policy: &'a Policy,
    pub facts: KnownFacts<'a>,
    pub namespace: &'a str,
}

impl CanaryContext<'_> {
    pub fn is_pinned_to_claims(&self) -> bool {
        self.facts.namespace_setting(self.namespace, self.policy) == Some(DevicePath::Claim)
    }

    pub fn is_pinned_to_extended_resources(&self) -> bool {
        self.facts.namespace_setting(self.namespace, self.policy) == Some(DevicePath::Extended)
    }

    pub fn requires_recursive(&self) -> bool {
        self.facts.namespace_setting(self.namespace, self.policy) == Some(ChangePolicy::Recursive)
    }

    /// A `seLinuxChangePolicy` that the namespace accepts. `None` leaves the field unset.
    pub fn accepted_change_policy(&self) -> Option<ChangePolicy> {
        self.requires_recursive().then_some(ChangePolicy::Recursive)
    }
}

impl Canary {
    /// A Deployment that never surges. A Pod would not do, because Pod Security and quotas can
    /// refuse a Pod before any of devicegate's rules sees it.
    pub fn of_pod_spec(pod_spec: Value) -> Self {
        Self::deployment("Recreate", pod_spec)
    }

    pub fn deployment(strategy_type: &str, pod_spec: Value) -> Self {
        let labels = json!({"app": NAME});
        let object = json!({
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": NAME},
            "spec": {
                "replicas": 2,
                "selector": {"matchLabels": labels},
                "strategy": {"type": strategy_type},
                "template": {"metadata": {"labels": labels}, "spec": pod_spec},
            },
        });
        Self {
            resource: DEPLOYMENTS,
            object,
            is_patched: None,
            depends_on_namespace_level: false,
        }
    }

    /// A ResourceClaim in an API version, with one request.
    pub fn claim(version: &str, request: Value) -> Self {
        let object = json!({
            "apiVersion": format!("{}/{version}", dra::GROUP),
            "kind": "ResourceClaim",
            "metadata": {"name": NAME},
            "spec": {"devices": {"requests": [request]}},
        });
        Self {
            resource: dra::CLAIMS,
            object,
            is_patched: None,
            depends_on_namespace_level: false,
        }
    }
}

/// A pod spec that asks for one of each extended resource, and has a claim of each name. The claims
/// refer to a template that does not exist, so their names tell their kinds.
pub fn pod_with_devices(extended_resources: &[&str], claim_names: &[&str]) -> Value {
    let limits: Map<String, Value> = extended_resources
        .iter()
        .map(|name| ((*name).to_owned(), json!(1)))
        .collect();
    let claims: Vec<Value> = claim_names
        .iter()
        .map(|name| json!({"name": name, "resourceClaimTemplateName": NAME}))
        .collect();
    let listed = Vec::from_iter(claim_names.iter().map(|name| json!({"name": name})));
    let resources = json!({"limits": limits, "claims": listed});
    json!({
        "containers": [{"name": "main", "image": NAME, "resources": resources}],
        "resourceClaims": claims,
    })
}

/// A pod spec that asks for one GPU by this path.
pub fn pod_with_gpu(path: DevicePath) -> Value {
    match path {
        DevicePath::Extended => pod_with_devices(&["nvidia.com/gpu"], &[]),
        DevicePath::Claim => pod_with_devices(&[], &["gpu"]),
    }
}

/// A pod spec with one container for each SELinux level, or lack of one. They all mount one persistent volume.
pub fn pod_with_levels(levels: &[Option<&str>], change_policy: Option<ChangePolicy>) -> Value {
    let mut containers = Vec::new();
    for (index, level) in levels.iter().enumerate() {
        containers.push(json!({
            "name": format!("c{index}"),
            "image": NAME,
            "volumeMounts": [{"name": "data", "mountPath": "/data"}],
            "securityContext": {"seLinuxOptions": level.map(|level| json!({"level": level}))},
        }));
    }
    json!({
        "securityContext": {"seLinuxChangePolicy": change_policy.map(ChangePolicy::name)},
        "containers": containers,
        "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": NAME}}],
    })
}
