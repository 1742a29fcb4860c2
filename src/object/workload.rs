//! The eight built-in workloads, and where each keeps its pod spec.

use k8s_openapi::api::{apps, batch, core};
use serde::Deserialize;

use super::fields::{List, WholeNumber, optional, or_default};
use super::kind::{Gvk, Resource};
use super::meta::{GANG_SIZE_ANNOTATION, MetaAndSpec, ObjectMeta};
use super::parse::parse;
use super::pod::{Pod, PodSpec};
use super::rollout::{Rollout, Strategy};
use super::unreadable::Unreadable;
use crate::field::FieldPath;

pub const DEPLOYMENTS: Resource = Resource::of::<apps::v1::Deployment>();
pub const PODS: Resource = Resource::of::<core::v1::Pod>();

/// Each owner comes before the kind that it makes.
pub const WORKLOADS: [Resource; 8] = [
    DEPLOYMENTS,
    Resource::of::<apps::v1::ReplicaSet>(),
    Resource::of::<apps::v1::StatefulSet>(),
    Resource::of::<apps::v1::DaemonSet>(),
    Resource::of::<batch::v1::CronJob>(),
    Resource::of::<batch::v1::Job>(),
    Resource::of::<core::v1::ReplicationController>(),
    PODS,
];

/// The spec of any workload but a Pod. Each kind has only some of these fields.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a mapping")]
struct ControllerSpec {
    replicas: Option<WholeNumber>,
    #[serde(deserialize_with = "optional")]
    strategy: Option<Strategy>,
    #[serde(deserialize_with = "optional")]
    update_strategy: Option<Strategy>,
    #[serde(deserialize_with = "optional")]
    template: Option<MetaAndSpec<PodSpec>>,
    volume_claim_templates: List<VolumeClaimTemplate>,
    #[serde(deserialize_with = "optional")]
    job_template: Option<Box<MetaAndSpec<ControllerSpec>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a mapping")]
struct VolumeClaimTemplate {
    #[serde(deserialize_with = "or_default")]
    metadata: NameOnly,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a mapping")]
struct NameOnly {
    name: String,
}

/// An object of one of the [`WORKLOADS`].
pub struct Workload {
    pub meta: ObjectMeta,
    /// This is `None` when the pod template is missing.
    pub pod: Option<Pod>,
    pub rollout: Option<Rollout>,
}

impl Workload {
    pub fn read(gvk: &Gvk, json: &str) -> Result<Self, Unreadable> {
        if gvk.kind == "Pod" {
            Self::read_pod(json)
        } else {
            Self::read_controller(&gvk.kind, json)
        }
    }

    fn read_pod(json: &str) -> Result<Self, Unreadable> {
        let MetaAndSpec { metadata, spec } = parse(json)?;
        let mut pod = Pod {
            path: FieldPath::of("spec"),
            labels: metadata.labels.clone(),
            spec,
            ..Pod::default()
        };
        pod.find_gpu_shares(&metadata.annotations);
        Ok(Self {
            meta: metadata,
            pod: Some(pod),
            rollout: None,
        })
    }

    fn read_controller(kind: &str, json: &str) -> Result<Self, Unreadable> {
        let MetaAndSpec::<ControllerSpec> { metadata, spec } = parse(json)?;
        let (path, template) = if kind == "CronJob" {
            let template = spec.job_template.and_then(|job| job.spec.template);
            ("spec.jobTemplate.spec.template.spec", template)
        } else {
            ("spec.template.spec", spec.template)
        };
        let claim_templates = spec.volume_claim_templates.0.into_iter();
        let mut pod = None;
        let mut gang_size = gang_size_in(&metadata);
        if let Some(template) = template {
            gang_size = gang_size.max(gang_size_in(&template.metadata));
            let pod = pod.insert(Pod {
                path: FieldPath::of(path),
                labels: template.metadata.labels,
                spec: template.spec,
                volume_claim_templates: claim_templates.map(|claim| claim.metadata.name).collect(),
                ..Pod::default()
            });
            pod.find_gpu_shares(&template.metadata.annotations);
        }
        let rollout = match kind {
            "Deployment" => Some(Rollout {
                replicas: spec.replicas.map(|WholeNumber(replicas)| replicas),
                strategy: spec.strategy,
                gang_size,
                has_unknown_replicas: false,
            }),
            "DaemonSet" => Some(Rollout {
                strategy: spec.update_strategy,
                ..Rollout::default()
            }),
            _ => None,
        };
        Ok(Self {
            meta: metadata,
            pod,
            rollout,
        })
    }
}

fn gang_size_in(metadata: &ObjectMeta) -> Option<i64> {
    metadata.annotations.get(GANG_SIZE_ANNOTATION)?.parse().ok()
}
