//! A Node: what a pod can choose it by, what keeps pods off it, and the devices of its plugins.

use internment::ArcIntern;
use serde::Deserialize;

use super::any_kind::Object;
use super::container::read_extended_resources;
use super::fields::{List, StringMap, optional, or_default};
use super::quantity;
use super::taint::Taint;
use super::unreadable::Unreadable;

/// It holds nothing that a heartbeat changes, so most updates of a node leave it equal.
#[derive(Debug, PartialEq)]
pub struct Node {
    pub name: Box<str>,
    /// They are sorted by key. Most labels are the same on many nodes, and are kept once.
    labels: Box<[ArcIntern<Label>]>,
    pub taints: Box<[Taint]>,
    pub is_cordoned: bool,
    /// A manifest has none, and so says nothing of the node's plugins.
    pub has_status: bool,
    /// The extended resources that it has or has had.
    pub resources: Box<[NodeResource]>,
    pub kubelet_version: Option<ArcIntern<String>>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Label {
    key: Box<str>,
    value: Box<str>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct NodeResource {
    pub name: Box<str>,
    /// How many devices the plugin has registered.
    pub capacity: u64,
    /// How many of them are healthy. It is zero while the plugin is away.
    pub allocatable: u64,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a mapping")]
struct WrittenNode {
    #[serde(deserialize_with = "or_default")]
    spec: NodeSpec,
    #[serde(deserialize_with = "optional")]
    status: Option<NodeStatus>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a mapping")]
struct NodeSpec {
    taints: List<Taint>,
    unschedulable: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a mapping")]
struct NodeStatus {
    #[serde(deserialize_with = "read_extended_resources")]
    capacity: StringMap,
    #[serde(deserialize_with = "read_extended_resources")]
    allocatable: StringMap,
    #[serde(rename = "nodeInfo", deserialize_with = "or_default")]
    node_info: NodeInfo,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a mapping")]
struct NodeInfo {
    kubelet_version: Option<ArcIntern<String>>,
}

impl Node {
    pub fn read(object: &Object) -> Result<Self, Unreadable> {
        let WrittenNode { spec, status } = object.read_as()?;
        let has_status = status.is_some();
        let status = status.unwrap_or_default();
        let label = |(key, value): (&str, &str)| {
            let (key, value) = (key.into(), value.into());
            ArcIntern::new(Label { key, value })
        };
        let mut labels: Vec<ArcIntern<Label>> = object.meta.labels.iter().map(label).collect();
        labels.sort_by(|one, other| one.key.cmp(&other.key));

        // The API server takes a missing `allocatable` to be the same as `capacity`.
        let mut allocatable = status.allocatable;
        allocatable.add_missing(&status.capacity);
        let resources = allocatable.iter().map(|(name, count)| NodeResource {
            name: name.into(),
            capacity: quantity::whole_number(status.capacity.get(name).unwrap_or(count)),
            allocatable: quantity::whole_number(count),
        });
        Ok(Self {
            name: object.meta.name().into(),
            labels: labels.into(),
            taints: spec.taints.0.into(),
            is_cordoned: spec.unschedulable == Some(true),
            has_status,
            resources: resources.collect(),
            kubelet_version: status.node_info.kubelet_version,
        })
    }

    /// A node of which only the name is known.
    pub fn named(name: &str) -> Self {
        Self {
            name: name.into(),
            labels: Box::default(),
            taints: Box::default(),
            is_cordoned: false,
            has_status: false,
            resources: Box::default(),
            kubelet_version: None,
        }
    }

    pub fn labels(&self) -> StringMap {
        let labels = self.labels.iter();
        labels.map(|label| (&*label.key, &*label.value)).collect()
    }

    pub fn label_keys(&self) -> impl Iterator<Item = &str> {
        self.labels.iter().map(|label| &*label.key)
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        let found = self.labels.binary_search_by(|label| (*label.key).cmp(key));
        Some(&self.labels.get(found.ok()?)?.value)
    }

    /// The extended resources of which device plugins offer at least one now.
    pub fn offered_resources(&self) -> impl Iterator<Item = &str> {
        let offered = self.resources.iter().filter(|each| each.allocatable > 0);
        offered.map(|each| &*each.name)
    }

    pub fn resource(&self, name: &str) -> Option<&NodeResource> {
        self.resources.iter().find(|each| *each.name == *name)
    }
}
