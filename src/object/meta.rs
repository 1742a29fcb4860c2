//! An object's metadata.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};

use super::fields::{List, StringMap, or_default};
use super::kai;

/// The admission plugin PodTolerationRestriction gives these to the pods of a namespace.
pub const DEFAULT_TOLERATIONS_ANNOTATION: &str = "scheduler.alpha.kubernetes.io/defaultTolerations";

/// OpenShift gives the SELinux level in this annotation of a namespace to the pods that have no options.
pub const NAMESPACE_LEVEL_ANNOTATION: &str = "openshift.io/sa.scc.mcs";

/// Volcano makes a gang of each ReplicaSet of a Deployment, with this as its least number of pods.
pub const GANG_SIZE_ANNOTATION: &str = "scheduling.volcano.sh/group-min-member";

/// Kruise Rollouts puts one of these on a Deployment while it steers a release by its strategy.
pub const STEERING_ANNOTATIONS: [&str; 2] = [
    "batchrelease.rollouts.kruise.io/control-info",
    "rollouts.kruise.io/in-progressing",
];

/// The outline that most objects and all templates have.
#[derive(Deserialize)]
#[serde(bound = "S: Deserialize<'de> + Default", expecting = "a mapping")]
pub struct MetaAndSpec<S> {
    #[serde(default, deserialize_with = "or_default")]
    pub metadata: ObjectMeta,
    #[serde(default, deserialize_with = "or_default")]
    pub spec: S,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a mapping")]
pub struct ObjectMeta {
    #[serde(deserialize_with = "or_default")]
    pub name: String,
    generate_name: Option<String>,
    /// It is empty for a cluster-scoped object.
    #[serde(deserialize_with = "or_default")]
    pub namespace: String,
    /// It is empty until an API server has stored the object.
    #[serde(deserialize_with = "or_default")]
    pub uid: String,
    pub labels: StringMap,
    /// Only the annotations that devicegate reads are kept, because others can be very large.
    #[serde(deserialize_with = "read_known_annotations")]
    pub annotations: StringMap,
    pub deletion_timestamp: Option<String>,
    owner_references: List<OwnerReference>,
}

pub(super) fn read_known_annotations<'de, D: Deserializer<'de>>(
    input: D,
) -> Result<StringMap, D::Error> {
    StringMap::read_some(input, |key| {
        key.contains("devicegate.io/")
            || key.starts_with("resource.kubernetes.io/")
            || key == DEFAULT_TOLERATIONS_ANNOTATION
            || key == NAMESPACE_LEVEL_ANNOTATION
            || key == GANG_SIZE_ANNOTATION
            || STEERING_ANNOTATIONS.contains(&key)
            || kai::ANNOTATIONS.contains(&key)
    })
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a mapping")]
struct OwnerReference {
    api_version: String,
    kind: String,
    name: String,
    controller: Option<bool>,
}

impl ObjectMeta {
    /// The name, or `generateName` if the API server has yet to make the name from that.
    pub fn name(&self) -> &str {
        if self.name.is_empty() {
            self.generate_name.as_deref().unwrap_or_default()
        } else {
            &self.name
        }
    }

    /// The kind of its first owner. Some operators do not mark themselves as the controller.
    pub fn owner_kind(&self) -> Option<&str> {
        Some(&self.owner_references.first()?.kind)
    }

    /// The object that made and controls this one. A static pod names its node as its controller,
    /// which does not count, because a Node has no pod template.
    pub fn controller(&self) -> Option<ObjectRef> {
        let owner = self
            .owner_references
            .iter()
            .find(|owner| owner.controller == Some(true) && owner.kind != "Node")?;
        Some(ObjectRef {
            api_version: owner.api_version.clone(),
            kind: owner.kind.clone(),
            namespace: self.namespace.clone(),
            name: owner.name.clone(),
        })
    }
}

/// Names an object. Reports are sorted in the order of these fields.
#[derive(Clone, Debug, Default, Serialize, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[serde(rename_all = "camelCase")]
pub struct ObjectRef {
    pub namespace: String,
    pub kind: String,
    pub name: String,
    pub api_version: String,
}

impl ObjectRef {
    pub fn group(&self) -> &str {
        self.api_version
            .split_once('/')
            .map_or("", |(group, _)| group)
    }
}

impl fmt::Display for ObjectRef {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.namespace.is_empty() {
            write!(f, "{} {}", self.kind, self.name)
        } else {
            write!(f, "{} {}/{}", self.kind, self.namespace, self.name)
        }
    }
}

/// Objects in files may have no uid, which then proves nothing.
pub fn is_another_uid(one: &str, other: &str) -> bool {
    !one.is_empty() && !other.is_empty() && one != other
}
