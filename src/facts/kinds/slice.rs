//! ResourceSlices, for the devices that each driver has published.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::facts::fact::Fact;
use crate::facts::index::IndexEntry;
use crate::facts::known::KnownFacts;
use crate::object::dra::{self, AllocatedDevice, Device, SliceSpec};
use crate::object::{Node, NodeScope, Object, Resource, Unreadable};

const BY_DRIVER_AND_POOL: &str = "driver and pool";
/// This index has only the slices with devices.
const BY_NODE_AND_DRIVER: &str = "node and driver";
/// A slice that chooses nodes by their labels is filed under this, in place of a node's name.
const ANY_SELECTED_NODE: &str = "";

pub struct SliceFact(pub Arc<SliceSpec>);

impl Fact for SliceFact {
    const RESOURCE: Resource = dra::SLICES;
    const IS_PART_OF_SUPPLY: bool = true;

    fn read(object: &Object) -> Result<Option<Self>, Unreadable> {
        Ok(Some(Self(Arc::new(object.read_spec()?))))
    }

    fn is_same_as(&self, other: &Self) -> bool {
        self.0 == other.0
    }

    fn index_entries(&self, _namespace: &str, name: &str) -> Vec<IndexEntry> {
        let Self(slice) = self;
        let by_pool = IndexEntry::new(BY_DRIVER_AND_POOL, &slice.driver, &slice.pool.name, name);
        let mut entries = vec![by_pool];
        for scope in slice.device_scopes() {
            let node = match scope {
                NodeScope::Named(node) => node,
                NodeScope::Selected(_) => ANY_SELECTED_NODE,
                NodeScope::All => continue,
            };
            let entry = IndexEntry::new(BY_NODE_AND_DRIVER, node, &slice.driver, name);
            entries.push(entry);
        }
        entries
    }
}

impl<'a> KnownFacts<'a> {
    pub fn has_slices(self, driver: &str) -> bool {
        let index = self.index::<SliceFact>(BY_DRIVER_AND_POOL);
        index.entries_under(driver).next().is_some()
    }

    /// The drivers that offer devices on a node. A device that every node can use is on none of them.
    pub fn drivers_on(self, node: &Node) -> BTreeSet<&'a str> {
        let index = self.index::<SliceFact>(BY_NODE_AND_DRIVER);
        let selects_node = |(_, name): &(&str, &str)| {
            let slice = self.get("", name).map(|SliceFact(slice)| slice);
            let mut scopes = slice.into_iter().flat_map(|slice| slice.device_scopes());
            scopes.any(|scope| matches!(scope, NodeScope::Selected(it) if it.matches(node)))
        };
        let by_selector = index.entries_under(ANY_SELECTED_NODE).filter(selects_node);
        let slices = index.entries_under(&node.name).chain(by_selector);
        slices.map(|(driver, _)| driver).collect()
    }

    /// The slices of the newest generation of a pool.
    fn current_slices_of(self, driver: &str, pool: &str) -> Vec<&'a SliceSpec> {
        let mut slices: Vec<&SliceSpec> = self
            .index::<SliceFact>(BY_DRIVER_AND_POOL)
            .values(driver, pool)
            .filter_map(|name| self.get("", name))
            .map(|SliceFact(slice)| &**slice)
            .collect();
        let newest = slices.iter().map(|slice| slice.pool.generation).max();
        slices.retain(|slice| Some(slice.pool.generation) == newest);
        slices
    }

    /// The slices of the newest generation of every pool.
    pub fn current_slices(self) -> impl Iterator<Item = &'a SliceSpec> {
        let pool_of = |SliceFact(slice): &'a SliceFact| (&slice.driver, &slice.pool.name);
        let pools: BTreeSet<(&String, &String)> = self.all().map(pool_of).collect();
        let pools = pools.into_iter();
        pools.flat_map(move |(driver, pool)| self.current_slices_of(driver, pool))
    }

    /// The published device that an allocation names, from the newest generation of its pool.
    pub fn device(self, allocated: &AllocatedDevice) -> Option<&'a Device> {
        self.current_slices_of(&allocated.driver, &allocated.pool)
            .into_iter()
            .flat_map(|slice| slice.devices.iter())
            .find(|device| *device.name == allocated.device)
    }
}
