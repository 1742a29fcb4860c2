//! A pod spec: its containers and the devices that it asks for.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::container::{
    Container, ExtendedResource, KeyedContainer, Place, PodContainer, SecurityContext,
};
use super::fields::{List, StringMap, or_default};
use super::kai::{self, GpuShare};
use super::scheduler::Scheduler;
use crate::field::FieldPath;

/// A pod, or the pods that a template makes: a pod spec, its labels, and its place in an object.
#[derive(Debug, Default)]
pub struct Pod {
    /// Where the pod spec is, such as `spec.template.spec`.
    pub path: FieldPath,
    pub labels: StringMap,
    pub spec: PodSpec,
    /// The names of a StatefulSet's `volumeClaimTemplates`, which its pods get as volumes.
    pub volume_claim_templates: Vec<String>,
    pub keyed_containers: Vec<KeyedContainer>,
    /// KAI's annotations, whichever scheduler the pod names.
    pub(super) gpu_shares: Vec<GpuShare>,
    pub merge: Merge,
}

/// What a controller merges a pod spec with before it makes a pod.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Merge {
    /// The pod spec is complete.
    #[default]
    None,
    /// Other pod specs complete it, and the result is judged there.
    IsBase,
    /// It is a KServe predictor, whose `field` names its runtime.
    WithRuntime { name: String, field: FieldPath },
    /// Something completes it that devicegate cannot work out. The text says what.
    Unknown(&'static str),
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a mapping")]
pub struct PodSpec {
    pub(super) containers: List<Container>,
    init_containers: List<Container>,
    ephemeral_containers: List<Container>,
    pub resource_claims: List<PodClaim>,
    pub(super) volumes: List<Volume>,
    #[serde(deserialize_with = "or_default")]
    pub(super) security_context: SecurityContext,
    os: Option<PodOs>,
    pub host_users: Option<bool>,
    pub node_selector: StringMap,
    scheduling_group: Option<SchedulingGroup>,
    #[serde(rename = "schedulerName")]
    pub scheduler: Scheduler,
    pub runtime_class_name: Option<IgnoredAny>,
    // These stay JSON until they are needed, which is only for a pod with devices.
    scheduling_gates: Option<Box<RawValue>>,
    pub(super) node_name: Option<Box<RawValue>>,
    pub(super) affinity: Option<Box<RawValue>>,
    pub(super) tolerations: Option<Box<RawValue>>,
}

#[derive(Debug, Deserialize)]
#[serde(expecting = "a mapping")]
struct PodOs {
    #[serde(default)]
    name: Box<str>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a mapping")]
struct SchedulingGroup {
    pod_group_name: Option<String>,
}

/// An entry of `resourceClaims`. It names either a ResourceClaim or a ResourceClaimTemplate.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase", expecting = "a mapping")]
pub struct PodClaim {
    pub name: String,
    pub resource_claim_name: Option<String>,
    pub resource_claim_template_name: Option<String>,
    /// Kubernetes 1.30 and earlier kept the two names above in here.
    pub source: Option<Box<PodClaim>>,
    /// Early designs of DRA had the template itself in here.
    pub template: Option<IgnoredAny>,
    /// In a strategic merge patch, an entry with this key deletes an entry or replaces the list. It
    /// asks for no device.
    #[serde(rename = "$patch")]
    pub patch_directive: Option<IgnoredAny>,
    /// This is set if a controller adds the entry to the pod.
    #[serde(skip)]
    pub origin: Option<Box<ClaimOrigin>>,
}

/// What makes a controller add an entry to a pod's `resourceClaims`.
#[derive(Clone, Debug, PartialEq)]
pub struct ClaimOrigin {
    pub path: FieldPath,
    /// The DeviceClasses that the entry requests, if the controller makes its template too.
    pub classes: Vec<String>,
}

impl PodClaim {
    /// The same claim, for a pod that inherits it because of the field at `path`.
    pub(super) fn written_at(&self, path: FieldPath) -> Self {
        let classes = Vec::new();
        Self {
            name: self.name.clone(),
            resource_claim_name: self.claim_name().map(str::to_owned),
            resource_claim_template_name: self.template_name().map(str::to_owned),
            source: None,
            template: None,
            patch_directive: self.patch_directive,
            origin: Some(Box::new(ClaimOrigin { path, classes })),
        }
    }

    /// The DeviceClasses of the template that a controller makes for it. Most entries have none.
    pub fn generated_classes(&self) -> &[String] {
        self.origin.as_ref().map_or(&[], |origin| &origin.classes)
    }

    /// The ResourceClaim that it names.
    pub fn claim_name(&self) -> Option<&str> {
        let name = self.resource_claim_name.as_deref();
        name.or_else(|| self.source.as_ref()?.claim_name())
    }

    /// The ResourceClaimTemplate that it names.
    pub fn template_name(&self) -> Option<&str> {
        let name = self.resource_claim_template_name.as_deref();
        name.or_else(|| self.source.as_ref()?.template_name())
    }

    /// The ResourceClaim or the template that it names, or the empty string.
    pub fn referred_name(&self) -> &str {
        let name = self.claim_name().or(self.template_name());
        name.unwrap_or_default()
    }

    /// Its own name and the one that it refers to, with a space between them.
    pub fn names(&self) -> String {
        [&self.name, " ", self.referred_name()].concat()
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a mapping")]
pub(super) struct Volume {
    pub name: String,
    pub persistent_volume_claim: Option<VolumeClaim>,
    pub ephemeral: Option<IgnoredAny>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a mapping")]
pub(super) struct VolumeClaim {
    pub claim_name: String,
}

impl Pod {
    /// Every container, including init containers and ephemeral ones.
    pub fn containers(&self) -> impl Iterator<Item = PodContainer<'_>> {
        let lists = [
            ("containers", &self.spec.containers),
            ("initContainers", &self.spec.init_containers),
            ("ephemeralContainers", &self.spec.ephemeral_containers),
        ];
        let listed = lists.into_iter().flat_map(move |(key, list)| {
            let containers = list.iter().enumerate();
            containers.map(move |(index, container)| PodContainer {
                container,
                place: Place::Listed {
                    pod_path: &self.path,
                    list: key,
                    index,
                },
            })
        });
        let keyed = self.keyed_containers.iter().map(|keyed| PodContainer {
            container: &keyed.container,
            place: Place::Keyed(keyed),
        });
        listed.chain(keyed)
    }

    /// The extended resources of every container, except those whose quantity is zero. KAI's shares
    /// of a GPU come last.
    pub fn extended_resources(&self) -> impl Iterator<Item = ExtendedResource<'_>> {
        let shares: &[GpuShare] = if self.spec.scheduler == Scheduler::Kai {
            &self.gpu_shares
        } else {
            &[]
        };
        let of_share = |share| Some(ExtendedResource::of_share(share, self.containers().next()?));
        self.containers()
            .flat_map(PodContainer::extended_resources)
            .chain(shares.iter().filter_map(of_share))
    }

    /// The names of its containers' extended resources, including those whose quantity is zero.
    pub fn named_resources(&self) -> impl Iterator<Item = &str> {
        self.containers().flat_map(PodContainer::named_resources)
    }

    /// The names of the claims that its containers list. A name comes once for each time it is listed.
    pub fn listed_claims(&self) -> impl Iterator<Item = &str> {
        self.containers()
            .flat_map(|listing| listing.container.resources.claims.iter())
            .map(|claim| claim.name.as_str())
    }

    /// Takes KAI's annotations from those in the `metadata` beside the pod spec.
    pub(super) fn find_gpu_shares(&mut self, annotations: &StringMap) {
        for annotation in kai::ANNOTATIONS {
            if annotations
                .get(annotation)
                .is_some_and(|value| !value.is_empty())
                && let Some((template, _)) = self.path.split_key()
            {
                let path = template.join("metadata.annotations").key(annotation);
                self.gpu_shares.push(GpuShare { annotation, path });
            }
        }
    }

    /// Whether it has a claim or an extended resource.
    pub fn asks_for_devices(&self) -> bool {
        !self.spec.resource_claims.is_empty() || self.extended_resources().next().is_some()
    }

    /// Whether the pods will have more than this pod spec shows. If so, a missing field proves nothing.
    pub fn is_partial(&self) -> bool {
        self.merge != Merge::None
    }

    /// The path of an entry of `resourceClaims`, or of the field that makes a controller add it.
    pub fn claim_path(&self, index: usize) -> FieldPath {
        let claim = self.spec.resource_claims.get(index);
        match claim.and_then(|claim| claim.origin.as_ref()) {
            Some(origin) => origin.path.clone(),
            None => self.path.join("resourceClaims").index(index),
        }
    }

    /// Whether something has to release the pod before it is scheduled.
    pub fn is_gated(&self) -> bool {
        let gates = self.spec.scheduling_gates.as_deref();
        let gates = gates.and_then(|json| serde_json::from_str::<Vec<IgnoredAny>>(json.get()).ok());
        gates.is_some_and(|gates| !gates.is_empty())
    }

    pub fn is_windows(&self) -> bool {
        let os = self.spec.os.as_ref();
        os.is_some_and(|os| &*os.name == "windows")
    }

    pub fn pod_group_name(&self) -> Option<&str> {
        let group = self.spec.scheduling_group.as_ref()?;
        group.pod_group_name.as_deref()
    }

    /// The `seLinuxChangePolicy` as it is written, which may not be a valid value.
    pub fn change_policy(&self) -> Option<&str> {
        self.spec.security_context.se_linux_change_policy.as_deref()
    }

    pub fn change_policy_path(&self) -> FieldPath {
        self.path.join("securityContext.seLinuxChangePolicy")
    }
}
