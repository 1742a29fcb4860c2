//! One object, trimmed to what the rules read of it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::object::dra::{self, Ask, ClassSpec, SliceSpec};
use crate::object::{List, Object, Pod, Resource, Unreadable, VolumeSource, or_default, parse};
use crate::policy::{CHANGE_POLICY_LABEL, MODE_LABEL, PATH_LABEL};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Topic {
    Namespaces,
    Classes,
    Slices,
    ComputeDomains,
    Templates,
    Claims,
    CsiDrivers,
    Volumes,
    VolumeClaims,
    Pods,
}

impl Topic {
    pub const ALL: [Self; 10] = [
        Self::Namespaces,
        Self::Classes,
        Self::Slices,
        Self::ComputeDomains,
        Self::Templates,
        Self::Claims,
        Self::CsiDrivers,
        Self::Volumes,
        Self::VolumeClaims,
        Self::Pods,
    ];

    pub fn resource(self) -> Resource {
        match self {
            Self::Namespaces => Resource::cluster("", "Namespace", "namespaces"),
            Self::Classes => dra::CLASSES,
            Self::Slices => dra::SLICES,
            Self::ComputeDomains => {
                Resource::namespaced("resource.nvidia.com", "ComputeDomain", "computedomains")
            }
            Self::Templates => dra::TEMPLATES,
            Self::Claims => dra::CLAIMS,
            Self::CsiDrivers => Resource::cluster("storage.k8s.io", "CSIDriver", "csidrivers"),
            Self::Volumes => Resource::cluster("", "PersistentVolume", "persistentvolumes"),
            Self::VolumeClaims => Resource::namespaced("", "PersistentVolumeClaim", "persistentvolumeclaims"),
            Self::Pods => Resource::namespaced("", "Pod", "pods"),
        }
    }
}

pub struct Fact {
    pub topic: Topic,
    pub namespace: String,
    /// For a pod, or a workload that stands for its pods, `Kind/name`.
    pub name: String,
    pub(super) body: Body,
}

pub(super) enum Body {
    /// The object exists, but no rule has a use for it.
    Nothing,
    Namespace(NamespaceFact),
    Claim(ClaimFact),
    Class(ClassFact),
    Slice(SliceSpec),
    VolumeClaim(Option<Box<str>>),
    Volume(VolumeFact),
    CsiDriver(bool),
    Pod(PodFact),
    ComputeDomain(Box<str>),
}

/// devicegate's labels on a namespace, as they are spelt.
#[derive(Debug, Default)]
pub struct NamespaceFact {
    pub mode: Option<String>,
    pub device_path: Option<String>,
    pub change_policy: Option<String>,
}

#[derive(Debug)]
pub struct ClaimFact {
    pub asks: Vec<Ask>,
    pub reservations: usize,
}

#[derive(Debug)]
pub struct ClassFact {
    pub drivers: Vec<String>,
    pub extended_resource: Option<String>,
}

#[derive(Debug)]
pub(super) struct VolumeFact {
    /// The CSI driver and the handle, or an in-tree plugin and the disk. `None` for other sorts of volume.
    pub backing: Option<(Box<str>, Box<str>)>,
    pub is_csi: bool,
    pub single_pod: bool,
    pub claim: Option<(Box<str>, Box<str>)>,
}

#[derive(Debug, Default)]
pub struct PodFact {
    pub uid: Box<str>,
    pub workload: Box<str>,
    /// Each PersistentVolumeClaim that it mounts, with the label that the mount would get.
    pub mounts: Box<[(Box<str>, Box<str>)]>,
    /// The ResourceClaims that it refers to, the generated ones included.
    pub claims: Box<[Box<str>]>,
    pub scheduled: bool,
    pub unschedulable: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "T: Deserialize<'de> + Default")]
struct Spec<T: Default> {
    #[serde(deserialize_with = "or_default")]
    spec: T,
}

fn spec<'a, T: Deserialize<'a> + Default>(object: &Object<'a>) -> Result<T, Unreadable> {
    Ok(parse::<Spec<T>>(object.json())?.spec)
}

impl Fact {
    /// What the object tells about the cluster. A workload stands for the pods that it would make.
    pub fn of(object: &Object) -> Result<Option<Self>, Unreadable> {
        let topic = Topic::ALL.into_iter().find(|topic| topic.resource().serves(&object.gvk));
        let Some(topic) = topic.or(object.pods.first().map(|_| Topic::Pods)) else { return Ok(None) };
        let text = |spec: &Value, pointer: &str| {
            spec.pointer(pointer)?.as_str().filter(|t| !t.is_empty()).map(Box::from)
        };
        let body = match topic {
            Topic::Namespaces => {
                let label = |key| object.meta.labels.get(key).map(str::to_owned);
                let (mode, device_path) = (label(MODE_LABEL), label(PATH_LABEL));
                Body::Namespace(NamespaceFact {
                    mode,
                    device_path,
                    change_policy: label(CHANGE_POLICY_LABEL),
                })
            }
            Topic::Claims | Topic::Templates => {
                let claim: dra::Claim = parse(object.json())?;
                Body::Claim(ClaimFact { asks: claim.asks(), reservations: claim.status.reserved_for.len() })
            }
            Topic::Classes => {
                let class: ClassSpec = spec(object)?;
                Body::Class(ClassFact {
                    drivers: class.drivers(),
                    extended_resource: class.extended_resource_name,
                })
            }
            Topic::Slices => Body::Slice(spec(object)?),
            Topic::ComputeDomains => text(&spec(object)?, "/channel/resourceClaimTemplate/name")
                .map_or(Body::Nothing, Body::ComputeDomain),
            Topic::CsiDrivers => {
                Body::CsiDriver(spec::<Value>(object)?.get("seLinuxMount") == Some(&true.into()))
            }
            Topic::VolumeClaims => Body::VolumeClaim(text(&spec(object)?, "/volumeName")),
            Topic::Volumes => {
                let volume: Value = spec(object)?;
                let csi = text(&volume, "/csi/driver").zip(text(&volume, "/csi/volumeHandle"));
                let in_tree = |plugin: &str, keys: [&str; 3]| {
                    let source = volume.get(plugin)?;
                    let disk = keys.map(|key| source.get(key).map(Value::to_string).unwrap_or_default());
                    Some((plugin.into(), disk.join(":").into()))
                };
                Body::Volume(VolumeFact {
                    is_csi: csi.is_some(),
                    backing: csi
                        .or_else(|| in_tree("iscsi", ["targetPortal", "iqn", "lun"]))
                        .or_else(|| in_tree("fc", ["targetWWNs", "wwids", "lun"])),
                    single_pod: volume.get("accessModes") == Some(&["ReadWriteOncePod"].into()),
                    claim: text(&volume, "/claimRef/namespace").zip(text(&volume, "/claimRef/name")),
                })
            }
            Topic::Pods => pod(object)?.map_or(Body::Nothing, Body::Pod),
        };
        let namespace =
            if topic.resource().namespaced { object.meta.namespace.clone() } else { String::new() };
        let name = object.meta.name();
        let name = if topic == Topic::Pods { format!("{}/{name}", object.gvk.kind) } else { name.to_owned() };
        Ok(Some(Self { topic, namespace, name, body }))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Running {
    #[serde(deserialize_with = "or_default")]
    spec: Placement,
    #[serde(deserialize_with = "or_default")]
    status: PodStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Placement {
    node_name: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PodStatus {
    phase: Option<String>,
    conditions: List<Condition>,
    resource_claim_statuses: List<GeneratedClaim>,
    extended_resource_claim_status: Option<GeneratedClaim>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Condition {
    reason: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct GeneratedClaim {
    resource_claim_name: Option<String>,
}

/// `None` for a pod that has finished, or that has neither a device nor a PersistentVolumeClaim.
fn pod(object: &Object) -> Result<Option<PodFact>, Unreadable> {
    let mounts: Box<[_]> = object
        .pods
        .iter()
        .flat_map(mount_labels)
        .map(|(claim, label)| (claim.into(), label.into()))
        .collect();
    let has_device =
        |pod: &Pod| !pod.spec.resource_claims.is_empty() || pod.extended_resources().next().is_some();
    if mounts.is_empty() && !object.pods.iter().any(has_device) {
        return Ok(None);
    }
    let Running { spec, status } =
        if object.gvk.is("", "Pod") { parse(object.json())? } else { Running::default() };
    if matches!(status.phase.as_deref(), Some("Succeeded" | "Failed")) {
        return Ok(None);
    }
    let named = object
        .pods
        .iter()
        .flat_map(|pod| pod.spec.resource_claims.iter())
        .filter_map(|claim| claim.claim_name());
    let generated = status.resource_claim_statuses.iter().chain(&status.extended_resource_claim_status);
    Ok(Some(PodFact {
        uid: object.meta.uid.as_str().into(),
        workload: workload_name(object).into(),
        mounts,
        claims: named
            .chain(generated.filter_map(|claim| claim.resource_claim_name.as_deref()))
            .map(Box::from)
            .collect(),
        scheduled: spec.node_name.is_some(),
        unschedulable: status
            .conditions
            .iter()
            .any(|condition| condition.reason.as_deref() == Some("Unschedulable")),
    }))
}

/// The label that the kubelet would mount each PersistentVolumeClaim with, if its volume takes one.
/// It is empty under Recursive and where no container that mounts it has a label.
pub fn mount_labels(pod: &Pod) -> BTreeMap<&str, String> {
    let mut labels = BTreeMap::new();
    for mount in pod.persistent_mounts() {
        if let VolumeSource::Claim(claim) = mount.source {
            let label: &mut String = labels.entry(claim).or_default();
            if let Some(own) =
                mount.label.filter(|_| label.is_empty() && pod.change_policy() != Some("Recursive"))
            {
                *label = own.to_string();
            }
        }
    }
    labels
}

/// The workload that an object belongs to, as `Kind/name`. A Deployment or a CronJob is told from the
/// name of what it made, so that ReplicaSets and Jobs need not be watched.
pub fn workload_name(object: &Object) -> String {
    let Some(owner) = object.meta.controller() else {
        return format!("{}/{}", object.gvk.kind, object.meta.name());
    };
    let has_hash = |label, hash| object.meta.labels.get(label) == Some(hash);
    match (owner.kind.as_str(), owner.name.rsplit_once('-')) {
        ("ReplicaSet", Some((name, hash))) if has_hash("pod-template-hash", hash) => {
            format!("Deployment/{name}")
        }
        ("ReplicaSet", Some((name, hash))) if has_hash("rollouts-pod-template-hash", hash) => {
            format!("Rollout/{name}")
        }
        ("Job", Some((name, minute))) if minute.len() == 8 && minute.parse::<u32>().is_ok() => {
            format!("CronJob/{name}")
        }
        (kind, _) => format!("{kind}/{}", owner.name),
    }
}
