//! A container, and the devices that it asks for.

use std::ops::Deref;

use serde::{Deserialize, Deserializer};

use super::fields::{List, StringMap, optional, or_default};
use super::kai::GpuShare;
use super::quantity;
use crate::field::FieldPath;

/// A pod can ask for any DeviceClass as an extended resource, by this prefix and the class's name.
pub const CLASS_PREFIX: &str = "deviceclass.resource.kubernetes.io/";

/// A request is compared with this many limits at most, so that the work stays linear.
const MAX_COMPARED_LIMITS: usize = 64;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a mapping")]
pub struct Container {
    #[serde(deserialize_with = "or_default")]
    pub name: String,
    image: Option<String>,
    restart_policy: Option<Box<str>>,
    #[serde(deserialize_with = "or_default")]
    pub resources: Resources,
    pub(super) volume_mounts: List<VolumeMount>,
    pub(super) volume_devices: List<VolumeMount>,
    #[serde(deserialize_with = "optional")]
    pub(super) security_context: Option<Box<SecurityContext>>,
}

impl Container {
    /// A container that has nothing but its devices.
    pub(super) fn with_resources(name: String, resources: Resources) -> Self {
        Self {
            name,
            resources,
            ..Self::default()
        }
    }

    /// The devices that it still asks for when a controller lays `other` over it. Limits and
    /// requests are merged by name, and a list of claims replaces its own.
    pub(super) fn not_overridden_by(&self, other: Option<&Self>) -> Self {
        let nothing = Resources::default();
        let other = other.map_or(&nothing, |other| &other.resources);
        let mut rest = Resources {
            limits: self.resources.limits.without_keys_of(&other.limits),
            requests: self.resources.requests.without_keys_of(&other.requests),
            claims: List::default(),
        };
        if other.claims.is_empty() {
            rest.claims = self.resources.claims.clone();
        }
        Self::with_resources(self.name.clone(), rest)
    }

    /// The image without its tag or digest.
    pub fn repository(&self) -> &str {
        let image = self.image.as_deref().unwrap_or_default();
        let without_digest = image.split_once('@').map_or(image, |(name, _)| name);
        match without_digest.rsplit_once(':') {
            // A colon before a slash starts the registry's port, not a tag.
            Some((repository, tag)) if !tag.contains('/') => repository,
            _ => without_digest,
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, expecting = "a mapping")]
pub struct Resources {
    #[serde(deserialize_with = "read_extended_resources")]
    limits: StringMap,
    #[serde(deserialize_with = "read_extended_resources")]
    requests: StringMap,
    pub claims: List<ContainerClaim>,
}

pub(super) fn read_extended_resources<'de, D: Deserializer<'de>>(
    input: D,
) -> Result<StringMap, D::Error> {
    StringMap::read_some(input, is_extended_resource)
}

pub(super) fn is_extended_resource(name: &str) -> bool {
    let is_native = !name.contains('/') || name.contains("kubernetes.io/");
    name.starts_with(CLASS_PREFIX) || (!is_native && !name.starts_with("requests."))
}

/// An entry of `resources.claims`, by which a container uses one of its pod's claims.
#[derive(Clone, Debug, Deserialize)]
#[serde(expecting = "a mapping")]
pub struct ContainerClaim {
    pub name: String,
    /// If set, the container gets only the devices of this request of the claim.
    pub request: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(expecting = "a mapping")]
pub(super) struct VolumeMount {
    #[serde(default)]
    pub name: Box<str>,
}

/// The security context of a pod or of a container.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a mapping")]
pub(super) struct SecurityContext {
    #[serde(deserialize_with = "optional")]
    pub se_linux_options: Option<SeLinuxOptions>,
    pub se_linux_change_policy: Option<String>,
    /// In a file it may be a variable, and so a string.
    pub privileged: Option<serde_json::Value>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(expecting = "a mapping")]
pub(super) struct SeLinuxOptions {
    pub user: Option<String>,
    pub role: Option<String>,
    pub r#type: Option<String>,
    pub level: Option<String>,
}

/// A container that is not in one of its pod spec's lists. A custom resource keeps it under a key of
/// its own, or a controller takes it from somewhere else.
#[derive(Debug)]
pub struct KeyedContainer {
    pub(super) path: FieldPath,
    /// Whether it is written in another object, which the field at `path` names.
    is_in_another_object: bool,
    pub(super) container: Container,
}

impl KeyedContainer {
    pub(super) fn at(path: FieldPath, container: Container) -> Self {
        Self {
            path,
            is_in_another_object: false,
            container,
        }
    }

    /// A container of the object that `field` names.
    pub(super) fn named_by(field: FieldPath, container: Container) -> Self {
        Self {
            is_in_another_object: true,
            ..Self::at(field, container)
        }
    }

    pub(super) fn key(&self) -> Option<&str> {
        self.path.split_key().map(|(_, key)| key)
    }
}

/// A container together with its place in a pod spec.
#[derive(Clone, Copy)]
pub struct PodContainer<'a> {
    pub(super) container: &'a Container,
    pub(super) place: Place<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    Listed {
        pod_path: &'a FieldPath,
        /// The pod spec's key that holds the list, such as `initContainers`.
        list: &'static str,
        index: usize,
    },
    Keyed(&'a KeyedContainer),
}

impl Deref for PodContainer<'_> {
    type Target = Container;

    fn deref(&self) -> &Container {
        self.container
    }
}

impl<'a> PodContainer<'a> {
    pub fn path(&self) -> FieldPath {
        match self.place {
            Place::Listed {
                pod_path,
                list,
                index,
            } => pod_path.join(list).index(index),
            Place::Keyed(keyed) => keyed.path.clone(),
        }
    }

    /// The path of an entry of its `resources.claims`.
    pub fn claim_path(&self, index: usize) -> FieldPath {
        self.path_of(&FieldPath::of("resources.claims").index(index))
    }

    /// The field to show for one of its own. For a container of another object, that is the field
    /// which names the object.
    fn path_of(&self, field: &FieldPath) -> FieldPath {
        if let Place::Keyed(keyed) = self.place
            && keyed.is_in_another_object
        {
            return keyed.path.clone();
        }
        self.path().concat(field)
    }

    /// The key that holds it or its list.
    pub(super) fn key(&self) -> Option<&'a str> {
        match self.place {
            Place::Listed { list, .. } => Some(list),
            Place::Keyed(keyed) => keyed.key(),
        }
    }

    pub fn is_init_container(&self) -> bool {
        self.key() == Some("initContainers")
    }

    pub fn is_ephemeral(&self) -> bool {
        self.key() == Some("ephemeralContainers")
    }

    /// Whether it is an init container that is not a sidecar.
    pub fn ends_before_the_others(&self) -> bool {
        self.is_init_container() && self.restart_policy.as_deref() != Some("Always")
    }

    /// The extended resources whose quantity is not zero. One that is both a limit and a request
    /// comes once, as the limit.
    pub fn extended_resources(self) -> impl Iterator<Item = ExtendedResource<'a>> {
        let resources = &self.container.resources;
        let is_also_a_limit = |request: &ExtendedResource| {
            let mut limits = resources.limits.iter().take(MAX_COMPARED_LIMITS);
            limits.any(|(name, amount)| name == request.name && !quantity::is_zero(amount))
        };
        let limits = self.nonzero_in("resources.limits", &resources.limits);
        let requests = self.nonzero_in("resources.requests", &resources.requests);
        limits.chain(requests.filter(move |request| !is_also_a_limit(request)))
    }

    /// The names of its extended resources, whatever their quantities. A name may come twice.
    pub(super) fn named_resources(self) -> impl Iterator<Item = &'a str> {
        let resources = &self.container.resources;
        let amounts = resources.limits.iter().chain(resources.requests.iter());
        amounts.map(|(name, _)| name)
    }

    /// Whether it would get a LimitRange's default for this resource. A container that names the
    /// resource, even with zero, gets none.
    pub fn takes_default_of(&self, resource: &str) -> bool {
        let resources = &self.container.resources;
        let names_it =
            resources.limits.get(resource).is_some() || resources.requests.get(resource).is_some();
        !names_it && self.key() != Some("ephemeralContainers")
    }

    /// What a LimitRange adds to it.
    pub fn resource_by_default(self, default: &'a DefaultLimit) -> Option<ExtendedResource<'a>> {
        if !self.takes_default_of(&default.resource) {
            return None;
        }
        Some(ExtendedResource {
            container: self,
            origin: ResourceOrigin::LimitRange(&default.range),
            name: &default.resource,
            quantity: &default.quantity,
        })
    }

    fn nonzero_in(
        self,
        section: &'static str,
        quantities: &'a StringMap,
    ) -> impl Iterator<Item = ExtendedResource<'a>> {
        quantities
            .iter()
            .filter(|(_, amount)| !quantity::is_zero(amount))
            .map(move |(name, quantity)| ExtendedResource {
                container: self,
                origin: ResourceOrigin::Section(section),
                name,
                quantity,
            })
    }
}

/// An extended resource that a LimitRange adds to each container of a new pod that does not name it.
pub struct DefaultLimit {
    /// The name of the LimitRange.
    pub range: String,
    pub resource: String,
    pub quantity: String,
}

/// An extended resource that a container asks for, such as `nvidia.com/gpu: 1`.
#[derive(Clone, Copy)]
pub struct ExtendedResource<'a> {
    pub container: PodContainer<'a>,
    origin: ResourceOrigin<'a>,
    pub name: &'a str,
    pub quantity: &'a str,
}

#[derive(Clone, Copy)]
enum ResourceOrigin<'a> {
    /// Either `resources.limits` or `resources.requests` of the container.
    Section(&'static str),
    GpuShare(&'a GpuShare),
    /// The container does not name it, and the LimitRange of this name will add it.
    LimitRange(&'a str),
}

impl<'a> ExtendedResource<'a> {
    /// A share is of one GPU, however large it is.
    pub(super) fn of_share(share: &'a GpuShare, container: PodContainer<'a>) -> Self {
        Self {
            container,
            origin: ResourceOrigin::GpuShare(share),
            name: share.annotation,
            quantity: "1",
        }
    }

    pub fn path(&self) -> FieldPath {
        match self.origin {
            ResourceOrigin::Section(section) => {
                let within_container = FieldPath::of(section).key(self.name);
                self.container.path_of(&within_container)
            }
            ResourceOrigin::GpuShare(share) => share.path.clone(),
            ResourceOrigin::LimitRange(_) => self.container.path(),
        }
    }

    /// The LimitRange that will add it to the container, if it is not written there.
    pub fn limit_range(&self) -> Option<&'a str> {
        match self.origin {
            ResourceOrigin::LimitRange(name) => Some(name),
            ResourceOrigin::Section(_) | ResourceOrigin::GpuShare(_) => None,
        }
    }

    /// How many of its pod's containers it stands for. A LimitRange's default is listed once for all
    /// the containers that get it.
    pub fn count_among(&self, containers: impl Iterator<Item = PodContainer<'a>>) -> usize {
        if self.limit_range().is_none() {
            return 1;
        }
        let takes_it = |container: &PodContainer| container.takes_default_of(self.name);
        containers.filter(takes_it).count()
    }

    /// Whether it is one of KAI's annotations, and not an entry of a container's `resources`.
    pub fn is_gpu_share(&self) -> bool {
        matches!(self.origin, ResourceOrigin::GpuShare(_))
    }

    /// The DeviceClass that it names, if it starts with [`CLASS_PREFIX`].
    pub fn device_class(&self) -> Option<&'a str> {
        self.name.strip_prefix(CLASS_PREFIX)
    }
}
