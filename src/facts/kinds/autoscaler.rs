//! HorizontalPodAutoscalers, for the fewest replicas that they leave a Deployment.

use k8s_openapi::api::autoscaling::v2::HorizontalPodAutoscaler;
use serde::Deserialize;

use crate::facts::fact::{Fact, Source};
use crate::facts::index::IndexEntry;
use crate::facts::known::KnownFacts;
use crate::object::{Object, Resource, Unreadable};

pub const AUTOSCALERS: Resource = Resource::of::<HorizontalPodAutoscaler>();

/// The keys are a namespace and a Deployment. A value is the name of an autoscaler.
const BY_DEPLOYMENT: &str = "deployment";

pub struct AutoscalerFact {
    deployment: Box<str>,
    min_replicas: i64,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    scale_target_ref: Target,
    min_replicas: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Target {
    kind: String,
    name: String,
}

impl Fact for AutoscalerFact {
    const RESOURCE: Resource = AUTOSCALERS;
    const SOURCE: Source = Source::WatchedIfAllowed;

    /// Only the words of a finding depend on it, so one that cannot be read is no error.
    fn read(object: &Object) -> Result<Option<Self>, Unreadable> {
        let spec: Spec = object.read_spec().unwrap_or_default();
        Ok((spec.scale_target_ref.kind == "Deployment").then(|| Self {
            deployment: spec.scale_target_ref.name.into(),
            min_replicas: spec.min_replicas.unwrap_or(1),
        }))
    }

    fn index_entries(&self, namespace: &str, name: &str) -> Vec<IndexEntry> {
        vec![IndexEntry::new(
            BY_DEPLOYMENT,
            namespace,
            &self.deployment,
            name,
        )]
    }
}

/// The fewest replicas that a Deployment runs with.
pub struct FewestReplicas<'a> {
    /// It is `None` if a file has a variable for it.
    pub count: Option<i64>,
    /// The HorizontalPodAutoscaler whose minimum that is.
    pub autoscaler: Option<&'a str>,
}

impl<'a> KnownFacts<'a> {
    pub fn fewest_replicas(self, deployment: &Object) -> FewestReplicas<'a> {
        let namespace = &deployment.meta.namespace;
        let index = self.index::<AutoscalerFact>(BY_DEPLOYMENT);
        for name in index.values(namespace, deployment.meta.name()) {
            if let Some(autoscaler) = self.get::<AutoscalerFact>(namespace, name) {
                // One that scales to zero passes through one replica.
                return FewestReplicas {
                    count: Some(autoscaler.min_replicas.max(1)),
                    autoscaler: Some(name),
                };
            }
        }
        let rollout = deployment.rollout.as_ref();
        let is_known = rollout.is_none_or(|it| !it.has_unknown_replicas);
        let written = rollout.and_then(|it| it.replicas);
        FewestReplicas {
            count: is_known.then_some(written.unwrap_or(1)),
            autoscaler: None,
        }
    }
}
