//! Counts the accelerators of each node by path and product, and how many of them are in use.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::accelerators::counts_devices;
use crate::facts::KnownFacts;
use crate::object::dra::{AttributeValue, DriverDevice};
use crate::object::{Node, NodeScope, NodeSelector};
use crate::policy::{DeviceKind, Policy};
use crate::report::progress::{DeviceStock, SupplyPath};
use crate::rules::support::Devices;

/// The attributes in which drivers name a device's product. The first that a device has counts.
const PRODUCT_ATTRIBUTES: [&str; 4] = ["productName", "model", "accelerator", "instanceType"];

/// The node labels in which feature discovery names the product behind a plugin's resource, after the
/// resource. NVIDIA's labels are the resource's own name with `.product` after it.
const PRODUCT_LABELS: [(&str, &str); 5] = [
    ("nvidia.com/gpu", "cloud.google.com/gke-accelerator"),
    ("google.com/tpu", "cloud.google.com/gke-tpu-accelerator"),
    ("amd.com/gpu", "amd.com/gpu.product-name"),
    ("gpu.intel.com/i915", "gpu.intel.com/product"),
    ("gpu.intel.com/xe", "gpu.intel.com/product"),
];

/// The result is sorted by node.
pub fn supply(policy: &Policy, facts: KnownFacts) -> Vec<DeviceStock> {
    let devices = Devices::of_stored_objects(policy, facts, "");
    let mut stocks = driver_stocks(devices);
    for node in facts.nodes() {
        stocks.extend(plugin_stocks(node, devices));
    }
    stocks.sort_by(|a, b| (&a.node, a.path, &a.product).cmp(&(&b.node, b.path, &b.product)));
    stocks
}

fn plugin_stocks(node: &Node, devices: Devices) -> Vec<DeviceStock> {
    let holders = devices.facts.plugin_holders(&node.name);
    let mut resources: BTreeSet<&str> = node.offered_resources().collect();
    resources.extend(holders.keys());
    resources.retain(|name| devices.kinds_of_resource(name).has(DeviceKind::Accelerator));

    resources.retain(|name| counts_devices(name));

    let stock = |resource: &str| {
        let total = node.resource(resource).map_or(0, |it| it.allocatable);
        let uses = holders.get(resource).into_iter().flatten();
        DeviceStock {
            node: Some(node.name.to_string()),
            path: SupplyPath::Plugin,
            product: product_of_resource(resource, node).to_owned(),
            offered_as: resource.to_owned(),
            total: usize::try_from(total).unwrap_or(usize::MAX),
            used: uses.map(|it| it.count).fold(0, usize::saturating_add),
        }
    };
    resources.into_iter().map(stock).collect()
}

/// Where no label names the product, the resource stands for it.
fn product_of_resource<'a>(resource: &'a str, node: &'a Node) -> &'a str {
    let unshared = resource.strip_suffix(".shared").unwrap_or(resource);
    let mut labels = PRODUCT_LABELS.iter().filter(|(of, _)| *of == unshared);
    node.label(&format!("{unshared}.product"))
        .or_else(|| labels.find_map(|(_, label)| node.label(label)))
        .unwrap_or(resource)
}

fn driver_stocks(devices: Devices) -> Vec<DeviceStock> {
    let facts = devices.facts;
    let mut only_nodes = OnlyNodes::default();
    let mut stocks: BTreeMap<(Option<&str>, &str, String), DeviceStock> = BTreeMap::new();
    for slice in facts.current_slices() {
        let driver = &*slice.driver;
        if !devices.kinds_of_driver(driver).has(DeviceKind::Accelerator) {
            continue;
        }
        let uses = facts.device_uses(driver, &slice.pool.name);
        let in_use: HashSet<&str> = uses.iter().map(|it| it.device).collect();
        for device in &slice.devices {
            let scope = slice.scope_of(device);
            let node = scope.and_then(|scope| only_nodes.of(scope, facts));
            let product = product_of_device(DriverDevice { driver, device });
            let stock = stocks
                .entry((node, driver, product.clone()))
                .or_insert_with(|| DeviceStock {
                    node: node.map(str::to_owned),
                    path: SupplyPath::Dra,
                    product,
                    offered_as: driver.to_owned(),
                    total: 0,
                    used: 0,
                });
            stock.total += 1;
            stock.used += usize::from(in_use.contains(&*device.name));
        }
    }
    stocks.into_values().collect()
}

/// A part of a GPU, or a GPU in its form for virtual machines, is another product than the whole.
fn product_of_device(device: DriverDevice) -> String {
    let text_of = |wanted: &str| {
        device.attributes().find_map(|(name, value)| match value {
            AttributeValue::String(text) if name.name == wanted => Some(&**text),
            _ => None,
        })
    };
    let product = PRODUCT_ATTRIBUTES.into_iter().find_map(text_of);
    let product = product.unwrap_or(device.driver);
    let variant = match text_of("type") {
        Some("mig") => text_of("profile"),
        Some("amdgpu-partition") => text_of("partitionProfile"),
        Some("vfio") => Some("vfio"),
        _ => None,
    };
    variant.map_or_else(|| product.to_owned(), |it| format!("{product} {it}"))
}

/// Finds the one node that can use a device. A device that several can use is counted under none of
/// them, so that it is counted once.
#[derive(Default)]
struct OnlyNodes<'a> {
    by_selector: HashMap<&'a NodeSelector, Option<&'a str>>,
}

impl<'a> OnlyNodes<'a> {
    fn of(&mut self, scope: &'a NodeScope, facts: KnownFacts<'a>) -> Option<&'a str> {
        match scope {
            NodeScope::Named(name) => Some(name),
            NodeScope::All => None,
            NodeScope::Selected(selector) => {
                *self.by_selector.entry(selector).or_insert_with(|| {
                    let mut nodes = facts.nodes().filter(|node| selector.matches(node));
                    let first = nodes.next()?;
                    nodes.next().is_none().then_some(&*first.name)
                })
            }
        }
    }
}
