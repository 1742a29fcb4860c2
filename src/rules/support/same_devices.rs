//! Tells whether a device plugin and a DRA driver on one node may be giving out the same accelerators.

use super::accelerators::Accelerator;
use super::devices::Devices;
use crate::object::Node;
use crate::policy::DeviceKind;

/// For each vendor, the words that stand for it in the names of resources and drivers.
const VENDORS: [&[&str]; 6] = [
    &["nvidia"],
    &["amd"],
    &["intel", "habana"],
    &["google"],
    &["aws", "amazon"],
    &["huawei"],
];

/// Each DRA driver on a node that may offer the same accelerators as one of these extended resources,
/// with the first such resource.
pub fn overlaps<'a>(
    node: &Node,
    resources: &[&'a str],
    devices: Devices<'a>,
) -> Vec<(&'a str, &'a str)> {
    if resources.is_empty() {
        return Vec::new();
    }
    let with_resource = |driver: &'a str| {
        let is_same = |resource: &&&str| may_be_same_accelerators(resource, driver, devices);
        Some((driver, *resources.iter().find(is_same)?))
    };
    let drivers = devices.facts.drivers_on(node).into_iter();
    drivers.filter_map(with_resource).collect()
}

/// Whether both offer accelerators that are not known to differ in their vendor or in their type, as an
/// NPU does from a GPU.
fn may_be_same_accelerators(resource: &str, driver: &str, devices: Devices) -> bool {
    let shared_kind = devices
        .kinds_of_resource(resource)
        .shared_with(devices.kinds_of_driver(driver));
    let vendors_differ = match (vendor_of(resource), vendor_of(driver)) {
        (Some(of_resource), Some(of_driver)) => of_resource != of_driver,
        _ => false,
    };
    let are_told_apart =
        Accelerator::from_names(resource).differs_from(Accelerator::from_names(driver));
    shared_kind == Some(DeviceKind::Accelerator) && !vendors_differ && !are_told_apart
}

fn vendor_of(name: &str) -> Option<&'static [&'static str]> {
    let is_in_name = |word: &&str| name.split(['.', '/']).any(|part| part == *word);
    VENDORS
        .into_iter()
        .find(|words| words.iter().any(is_in_name))
}
