//! What node labels reveal about `nvidia.com/gpu`. On some nodes that name stands for a share of a GPU
//! or for a MIG slice, and only the labels tell.

use std::collections::BTreeSet;

use super::catalog::Catalog;
use super::obstacle::{Obstacle, Reason};
use super::vendors::NVIDIA_GPU;
use crate::object::{Node, Operator, Placement, Requirement};

pub const PRODUCT_LABEL: &str = "nvidia.com/gpu.product";
const MIG_CONFIG_LABEL: &str = "nvidia.com/mig.config";
const GKE_PARTITION_LABEL: &str = "cloud.google.com/gke-gpu-partition-size";

/// The labels that [`sharing_sign`] and [`mig_profile_in`] read.
const TELLING_LABELS: [&str; 8] = [
    PRODUCT_LABEL,
    MIG_CONFIG_LABEL,
    GKE_PARTITION_LABEL,
    "nvidia.com/gpu.sharing-strategy",
    "nvidia.com/gpu.replicas",
    "nvidia.com/mps.capable",
    "cloud.google.com/gke-gpu-sharing-strategy",
    "cloud.google.com/gke-max-shared-clients-per-gpu",
];

pub const SHARING_HINT: &str = "keep it on nodes with the device plugin. A claim takes a whole GPU; \
                                to share one, let several pods name one ResourceClaim, or use MIG";

/// One thing that a pod requires of a node's labels.
#[derive(Clone)]
pub struct Condition<'a> {
    pub key: &'a str,
    pub operator: Operator,
    pub values: Vec<&'a str>,
}

impl<'a> Condition<'a> {
    pub fn of_label((key, value): &'a (String, String)) -> Self {
        Self {
            key,
            operator: Operator::In,
            values: vec![value],
        }
    }

    pub fn of_requirement(requirement: &'a Requirement) -> Self {
        Self {
            key: &requirement.key,
            operator: requirement.operator,
            values: requirement.values.iter().map(|value| &**value).collect(),
        }
    }

    /// The values that a node may have, if the condition lists them.
    fn wanted_values(&self) -> &[&'a str] {
        match self.operator {
            Operator::In => &self.values,
            _ => &[],
        }
    }
}

/// Every condition of the node selector and the required node affinity.
pub fn conditions_of(placement: &Placement) -> Vec<Condition<'_>> {
    let terms = placement
        .required_affinity
        .iter()
        .flat_map(|it| it.node_selector_terms.iter());
    let requirements = terms.flat_map(|term| term.match_expressions.iter());
    let labels = placement.node_labels.iter().map(Condition::of_label);
    labels
        .chain(requirements.map(Condition::of_requirement))
        .collect()
}

/// Whether a node with this label lets several pods use one GPU.
fn sharing_sign(key: &str, value: &str) -> bool {
    match key {
        "nvidia.com/mps.capable" => value == "true",
        "cloud.google.com/gke-gpu-sharing-strategy"
        | "cloud.google.com/gke-max-shared-clients-per-gpu" => true,
        // Each MIG profile has these three labels too.
        _ if key.starts_with("nvidia.com/") => match key.rsplit_once('.') {
            Some((_, "product")) => value.ends_with("-SHARED"),
            Some((_, "sharing-strategy")) => value != "none",
            Some((_, "replicas")) => value.parse().is_ok_and(|replicas: u64| replicas > 1),
            _ => false,
        },
        _ => false,
    }
}

/// The profile of the slices that a node with this label offers as `nvidia.com/gpu`.
fn mig_profile_in<'v>(key: &str, value: &'v str) -> Option<&'v str> {
    let profile = match key {
        PRODUCT_LABEL => value.split_once("-MIG-")?.1,
        MIG_CONFIG_LABEL => value.strip_prefix("all-")?,
        GKE_PARTITION_LABEL => value,
        _ => return None,
    };
    // A configuration can also be `all-disabled` or `all-balanced`.
    profile
        .starts_with(|c: char| c.is_ascii_digit())
        .then_some(profile)
}

/// Fails if the pod asks for nodes that share their GPUs, or if all the nodes that it can use do.
pub fn ensure_unshared(
    placement: &Placement,
    resource: &str,
    catalog: &Catalog,
) -> Result<(), Obstacle> {
    for condition in conditions_of(placement) {
        let key = condition.key;
        if let Some(value) = condition
            .wanted_values()
            .iter()
            .find(|value| sharing_sign(key, value))
        {
            let message = format!("it selects nodes with {key}={value}, where pods share a GPU");
            return Err(Reason::SharedGpu.because(message, SHARING_HINT));
        }
    }
    let shares = |node: &&Node| telling_labels(node).any(|(key, value)| sharing_sign(key, value));
    let nodes = catalog.plugin_nodes(placement, resource);
    if !nodes.is_empty() && nodes.iter().all(shares) {
        let message = format!("on every node that gives it {resource}, pods share a GPU");
        return Err(Reason::SharedGpu.because(message, SHARING_HINT));
    }
    Ok(())
}

fn telling_labels(node: &Node) -> impl Iterator<Item = (&'static str, &str)> {
    TELLING_LABELS
        .into_iter()
        .filter_map(|key| Some((key, node.label(key)?)))
}

/// The MIG profiles that the pod gets as `nvidia.com/gpu`. There are none if it gets whole GPUs.
pub fn mig_profiles<'a>(
    placement: &'a Placement,
    catalog: &'a Catalog,
) -> Result<Vec<&'a str>, Obstacle> {
    let of_node_selector = placement.node_labels.len();
    let affinity = placement.required_affinity.as_ref();
    let has_alternatives = affinity.is_some_and(|it| it.node_selector_terms.len() > 1);
    for (position, condition) in conditions_of(placement).iter().enumerate() {
        let values = condition.wanted_values();
        let profiles: Vec<&str> = values
            .iter()
            .filter_map(|it| mig_profile_in(condition.key, it))
            .collect();
        if profiles.is_empty() {
            continue;
        }
        let is_one_alternative = has_alternatives && position >= of_node_selector;
        if is_one_alternative || profiles.len() < values.len() {
            return Err(Reason::UnknownResource.because(
                format!("by its node affinity, {NVIDIA_GPU} may be a MIG slice or a whole GPU"),
                "select only one of the two, or write a claim with firstAvailable by hand",
            ));
        }
        return Ok(Vec::from_iter(BTreeSet::from_iter(profiles)));
    }
    // A node that offers whole GPUs beside slices has a MIG configuration too, so here that label does not count.
    let profile_of = |node: &'a Node| {
        let mut labels = telling_labels(node).filter(|(key, _)| *key != MIG_CONFIG_LABEL);
        labels.find_map(|(key, value)| mig_profile_in(key, value))
    };
    let nodes = catalog.plugin_nodes(placement, NVIDIA_GPU).into_iter();
    let of_every_node: Option<BTreeSet<&str>> = nodes.map(profile_of).collect();
    Ok(Vec::from_iter(of_every_node.unwrap_or_default()))
}

/// The labels among these that GPU Feature Discovery writes. Nothing writes them on a node that the
/// GPU Operator has set up for DRA.
pub fn warning_of_discovery_labels<'a>(keys: impl Iterator<Item = &'a str>) -> Option<String> {
    let is_discovered = |key: &&str| {
        let starts = ["nvidia.com/gpu.", "nvidia.com/cuda.", "nvidia.com/mig"];
        let is_operators =
            *key == "nvidia.com/gpu.present" || key.starts_with("nvidia.com/gpu.deploy.");
        starts.iter().any(|start| key.starts_with(start)) && !is_operators
    };
    let keys = Vec::from_iter(BTreeSet::from_iter(keys.filter(is_discovered)));
    if keys.is_empty() {
        return None;
    }
    Some(format!(
        "it still selects nodes by {}; the GPU Operator's DRA mode writes no such label, so keep \
         the program that does running on the new nodes",
        keys.join(", ")
    ))
}
