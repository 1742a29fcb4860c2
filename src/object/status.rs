//! What has become of a workload in a cluster.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::container::CLASS_PREFIX;
use super::fields::{List, or_default};
use super::kind::Gvk;
use super::meta::ObjectMeta;
use super::pod::PodClaim;

/// Where a Pod runs, and how far it has come.
#[derive(Default, Deserialize)]
#[serde(default, expecting = "a mapping")]
pub struct PodState {
    #[serde(deserialize_with = "or_default")]
    spec: NodeAssignment,
    #[serde(deserialize_with = "or_default")]
    status: PodStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a mapping")]
struct NodeAssignment {
    node_name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a mapping")]
struct PodStatus {
    phase: Option<String>,
    conditions: List<PodCondition>,
    resource_claim_statuses: List<PodClaim>,
    extended_resource_claim_status: Option<ExtendedResourceClaim>,
}

/// The claim that the scheduler has made for those of a pod's extended resources that DRA serves.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a mapping")]
struct ExtendedResourceClaim {
    resource_claim_name: Option<String>,
    request_mappings: List<RequestMapping>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a mapping")]
struct RequestMapping {
    resource_name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a mapping")]
struct PodCondition {
    r#type: Option<String>,
    status: Option<String>,
}

impl PodState {
    pub fn has_finished(&self) -> bool {
        matches!(self.status.phase.as_deref(), Some("Succeeded" | "Failed"))
    }

    pub fn node_name(&self) -> Option<&str> {
        self.spec.node_name.as_deref()
    }

    pub fn is_scheduled(&self) -> bool {
        self.spec.node_name.is_some()
    }

    pub fn is_ready(&self) -> bool {
        self.status.conditions.iter().any(|condition| {
            condition.r#type.as_deref() == Some("Ready")
                && condition.status.as_deref() == Some("True")
        })
    }

    /// For each entry of `resourceClaims` that names a template, the claim that was made from it.
    pub fn claims_from_templates(&self) -> &[PodClaim] {
        &self.status.resource_claim_statuses
    }

    /// The names of all claims that Kubernetes has made for the pod: from its templates, and for its
    /// extended resources.
    pub fn generated_claim_names(&self) -> impl Iterator<Item = &str> {
        let from_templates = self.claims_from_templates().iter();
        from_templates
            .filter_map(|claim| claim.resource_claim_name.as_deref())
            .chain(self.claim_for_resources())
    }

    /// The claim that the scheduler has made for the extended resources that DRA serves.
    pub fn claim_for_resources(&self) -> Option<&str> {
        let claim = self.status.extended_resource_claim_status.as_ref()?;
        claim.resource_claim_name.as_deref()
    }

    /// Whether the pod has got this extended resource from a DRA driver, and not from a device plugin.
    pub fn has_by_class(&self, resource: &str) -> bool {
        let claim = self.status.extended_resource_claim_status.iter();
        let mut mappings = claim.flat_map(|claim| claim.request_mappings.iter());
        resource.starts_with(CLASS_PREFIX) || mappings.any(|it| it.resource_name == resource)
    }

    /// Whether the pod has yet to get a node, or to be started there.
    pub fn is_pending(&self) -> bool {
        !self.is_scheduled() || self.status.phase.as_deref() == Some("Pending")
    }
}

/// How many pods a workload wants and has. Each kind sets only some of the fields.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ControllerState {
    #[serde(deserialize_with = "or_default")]
    pub metadata: Generation,
    #[serde(deserialize_with = "or_default")]
    pub spec: DesiredReplicas,
    #[serde(deserialize_with = "or_default")]
    pub status: ControllerStatus,
}

impl ControllerState {
    /// Whether pods of an earlier template remain.
    pub fn has_old_pods(&self) -> bool {
        self.status.replicas > self.status.updated_replicas
    }

    /// Whether the controller has seen the latest change, and has left no pod of an earlier template.
    pub fn has_finished_rollout(&self) -> bool {
        let observed = self.status.observed_generation;
        observed >= self.metadata.generation.max(1) && !self.has_old_pods()
    }

    pub fn has_been_seen_by_its_controller(&self) -> bool {
        self.status.observed_generation > 0 || self.status.start_time.is_some()
    }

    /// Whether a paused Deployment may never have used its template. It then scales an older one.
    pub fn may_hold_back_its_template(&self) -> bool {
        self.spec.paused == Some(true) && self.status.updated_replicas == 0
    }

    /// Whether the API server refuses the pods that the controller tries to create.
    pub fn cannot_create_pods(&self) -> bool {
        let mut conditions = self.status.conditions.iter();
        conditions.any(|each| each.r#type == "ReplicaFailure" && each.status == "True")
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Generation {
    /// It is zero in an object that was not read from a cluster.
    pub generation: i64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DesiredReplicas {
    pub replicas: Option<i64>,
    paused: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ControllerStatus {
    #[serde(deserialize_with = "number_or_zero")]
    observed_generation: i64,
    pub replicas: i64,
    pub updated_replicas: i64,
    pub available_replicas: i64,
    pub desired_number_scheduled: i64,
    pub updated_number_scheduled: i64,
    pub conditions: List<ControllerCondition>,
    /// A Job has this in the place of `observedGeneration`.
    start_time: Option<String>,
    job_deployment_status: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ControllerCondition {
    pub r#type: String,
    pub status: String,
}

impl ControllerCondition {
    fn ends_a_job(&self) -> bool {
        ["Complete", "Completed", "Succeeded", "Failed"].contains(&&*self.r#type)
            && self.status == "True"
    }
}

/// An Argo Rollout has a string for its `observedGeneration`.
fn number_or_zero<'de, D: Deserializer<'de>>(input: D) -> Result<i64, D::Error> {
    Ok(Value::deserialize(input)?.as_i64().unwrap_or(0))
}

/// Whether the object will never run a pod again. One whose status cannot be read is taken to run.
pub fn is_idle(gvk: &Gvk, meta: &ObjectMeta, json: &str) -> bool {
    let pod = || serde_json::from_str::<PodState>(json).unwrap_or_default();
    let controller = || serde_json::from_str::<ControllerState>(json).unwrap_or_default();
    match (gvk.group.as_str(), gvk.kind.as_str()) {
        ("", "Pod") => pod().has_finished(),
        ("batch", "Job") => {
            let conditions = controller().status.conditions;
            conditions.iter().any(ControllerCondition::ends_a_job)
        }
        ("apps", "ReplicaSet") => {
            meta.controller().is_some() && controller().spec.replicas == Some(0)
        }
        ("kubeflow.org" | "trainer.kubeflow.org" | "jobset.x-k8s.io", kind) => {
            let conditions = controller().status.conditions;
            kind.contains("Job") && conditions.iter().any(ControllerCondition::ends_a_job)
        }
        ("ray.io", "RayJob") => {
            let status = controller().status.job_deployment_status;
            matches!(status.as_deref(), Some("Complete" | "Failed"))
        }
        _ => false,
    }
}
