//! What one pod spec needs from DRA, by either route.

use std::collections::BTreeSet;

use super::catalog::Catalog;
use super::node_labels::{SHARING_HINT, ensure_unshared, mig_profiles};
use super::obstacle::{Obstacle, Reason};
use super::vendors::{NVIDIA_GPU, Target, Translation, translate};
use crate::facts::KnownFacts;
use crate::object::{Placement, Pod, kai};
use crate::policy::Policy;

/// Translates extended resources for the objects of one file.
#[derive(Clone, Copy)]
pub struct Translator<'a> {
    pub policy: &'a Policy,
    pub facts: KnownFacts<'a>,
    pub catalog: &'a Catalog,
}

pub struct Needs {
    /// One for each extended resource that moves.
    pub targets: Vec<Target>,
    pub placement: Placement,
    /// Whether `nvidia.com/gpu` stands for MIG slices on the pod's nodes.
    pub takes_slices_as_gpus: bool,
}

impl Translator<'_> {
    pub fn stays(self, resource: &str) -> bool {
        matches!(
            translate(resource, self.policy, self.facts),
            Translation::Stays
        )
    }

    /// The targets of those among some extended resources that move.
    pub fn targets<'r>(
        self,
        resources: impl IntoIterator<Item = &'r str>,
    ) -> Result<Vec<Target>, Obstacle> {
        let mut targets = Vec::new();
        let mut unknown = None;
        for resource in BTreeSet::from_iter(resources) {
            let translation = if kai::ANNOTATIONS.contains(&resource) {
                Translation::Shared
            } else {
                translate(resource, self.policy, self.facts)
            };
            match translation {
                Translation::Stays => {}
                Translation::Moves(target) => targets.push(target),
                Translation::Unknown => unknown = unknown.or(Some(resource)),
                Translation::Shared => {
                    let message = format!(
                        "{resource} asks for a share of a device, which has no stable form in DRA"
                    );
                    return Err(Reason::SharedGpu.because(message, SHARING_HINT));
                }
            }
        }
        match unknown {
            None => Ok(targets),
            Some(resource) => Err(Reason::UnknownResource.because(
                format!("devicegate knows no DeviceClass for {resource}"),
                "name one under migration.resources in the policy, or list the resource under \
                 migration.keep if it stays with its device plugin",
            )),
        }
    }

    /// This is `None` if nothing in the pod spec moves.
    pub fn needs_of(self, pod: &Pod) -> Result<Option<Needs>, Obstacle> {
        let mut targets = self.targets(pod.extended_resources().map(|it| it.name))?;
        if targets.is_empty() {
            return Ok(None);
        }
        let placement = placement_of(pod)?;
        let mut takes_slices_as_gpus = false;
        for target in targets.iter_mut().filter(|target| target.is_nvidia()) {
            // A policy that names a class for shared GPUs has decided what becomes of them.
            if !target.is_from_policy {
                ensure_unshared(&placement, &target.resource, self.catalog)?;
            }
            if target.resource == NVIDIA_GPU {
                let profiles = mig_profiles(&placement, self.catalog)?;
                if !profiles.is_empty() {
                    target.make_mig(&profiles);
                    takes_slices_as_gpus = true;
                }
            }
        }
        Ok(Some(Needs {
            targets,
            placement,
            takes_slices_as_gpus,
        }))
    }
}

fn placement_of(pod: &Pod) -> Result<Placement, Obstacle> {
    let Some(placement) = Placement::of(&pod.spec) else {
        return Err(Reason::Placeholder.because(
            "its nodeName, nodeSelector, affinity or tolerations have a placeholder, or cannot be read",
            "migrate the manifest after its values are filled in, and carry the result over",
        ));
    };
    if placement.node_name.is_some() {
        return Err(Reason::NodeName.because(
            "a pod with nodeName bypasses the scheduler, which alone allocates DRA devices",
            "replace nodeName with a nodeSelector on kubernetes.io/hostname, and run migrate again",
        ));
    }
    Ok(placement)
}
