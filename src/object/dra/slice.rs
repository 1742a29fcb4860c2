//! ResourceSlices, in which a driver publishes its devices.

use internment::ArcIntern;
use serde::Deserialize;

use super::device::{CounterSet, Device};
use crate::object::fields::{List, WholeNumber, optional};
use crate::object::node_selector::{NodeScope, NodeSelector};

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(from = "WrittenSlice")]
pub struct SliceSpec {
    pub driver: String,
    pub pool: Pool,
    /// The nodes that can use its devices. Without this, each device names its own.
    pub nodes: Option<NodeScope>,
    pub devices: Box<[Device]>,
    pub shared_counters: Box<[ArcIntern<CounterSet>]>,
    /// Whether only nodes that declare a certain feature can use its devices.
    pub skips_node_operations: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a mapping")]
struct WrittenSlice {
    driver: String,
    pool: Pool,
    node_name: Option<Box<str>>,
    #[serde(deserialize_with = "optional")]
    node_selector: Option<NodeSelector>,
    all_nodes: Option<bool>,
    devices: List<Device>,
    shared_counters: List<CounterSet>,
    skip_node_operations: List<String>,
}

impl From<WrittenSlice> for SliceSpec {
    fn from(written: WrittenSlice) -> Self {
        let counters = written.shared_counters.0.into_iter().map(ArcIntern::new);
        Self {
            driver: written.driver,
            pool: written.pool,
            nodes: NodeScope::of(written.node_name, written.node_selector, written.all_nodes),
            devices: written.devices.0.into(),
            shared_counters: counters.collect(),
            skips_node_operations: !written.skip_node_operations.is_empty(),
        }
    }
}

impl SliceSpec {
    /// Whether it names its driver and the nodes of all its devices, as an API server requires.
    pub fn is_whole(&self) -> bool {
        let names_own_nodes = |device: &Device| device.nodes.is_some();
        !self.driver.is_empty()
            && (self.nodes.is_some() || self.devices.iter().all(names_own_nodes))
    }

    /// The nodes that can use one of its devices.
    pub fn scope_of<'a>(&'a self, device: &'a Device) -> Option<&'a NodeScope> {
        self.nodes.as_ref().or(device.nodes.as_deref())
    }

    /// The scopes of its devices. One that they all share comes only once.
    pub fn device_scopes(&self) -> impl Iterator<Item = &NodeScope> {
        let shared = self.nodes.iter().filter(|_| !self.devices.is_empty());
        shared.chain(self.devices.iter().filter_map(|it| it.nodes.as_deref()))
    }

    /// The one node that all its devices are on, if it names one.
    pub fn node_name(&self) -> Option<&str> {
        match &self.nodes {
            Some(NodeScope::Named(name)) => Some(name),
            _ => None,
        }
    }
}

#[derive(Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase", expecting = "a mapping")]
pub struct Pool {
    pub name: String,
    /// Only the slices with a pool's highest generation are current.
    pub generation: WholeNumber,
    /// How many slices that generation has when the driver has published them all.
    pub resource_slice_count: WholeNumber,
}
