//! The persistent volumes that a pod's containers mount, and the SELinux label of each mount.

use std::collections::{BTreeMap, BTreeSet};

use super::container::PodContainer;
use super::pod::Pod;
use super::selinux::SeLinuxLabel;
use crate::field::FieldPath;

/// Where a persistent volume comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum VolumeSource<'a> {
    /// The PersistentVolumeClaim with this name.
    Claim(&'a str),
    /// An entry of a StatefulSet's `volumeClaimTemplates`.
    ClaimTemplate,
    /// A generic ephemeral volume, which no other pod can share.
    Ephemeral,
}

/// A container's mount of a persistent volume.
pub struct Mount<'a> {
    pub container: PodContainer<'a>,
    /// Its position in the container's `volumeMounts`.
    index: usize,
    /// The volume's name in the pod spec.
    pub volume: &'a str,
    pub source: VolumeSource<'a>,
    /// The container's label, if it or its pod has `seLinuxOptions`.
    pub label: Option<SeLinuxLabel<'a>>,
}

impl Mount<'_> {
    pub fn path(&self) -> FieldPath {
        self.container.path().join("volumeMounts").index(self.index)
    }
}

impl Pod {
    /// Every mount of a persistent volume. Mounts matter only for SELinux, which Windows nodes do
    /// not have, so the list is empty for a Windows pod.
    pub fn persistent_mounts(&self) -> Vec<Mount<'_>> {
        let sources = self.persistent_volumes();
        if sources.is_empty() || self.is_windows() {
            return Vec::new();
        }
        let mut mounts = Vec::new();
        for container in self.containers() {
            let label = self.label_of(container.container);
            for (index, mount) in container.container.volume_mounts.iter().enumerate() {
                if let Some(&source) = sources.get(&*mount.name) {
                    mounts.push(Mount {
                        container,
                        index,
                        volume: &mount.name,
                        source,
                        label,
                    });
                }
            }
        }
        mounts
    }

    /// The source of each persistent volume, by the volume's name.
    fn persistent_volumes(&self) -> BTreeMap<&str, VolumeSource<'_>> {
        let mut sources = BTreeMap::new();
        for volume in self.spec.volumes.iter() {
            if let Some(claim) = &volume.persistent_volume_claim {
                sources.insert(&*volume.name, VolumeSource::Claim(&claim.claim_name));
            } else if volume.ephemeral.is_some() {
                sources.insert(&*volume.name, VolumeSource::Ephemeral);
            }
        }
        // The StatefulSet controller replaces a volume that has the name of a claim template.
        for name in &self.volume_claim_templates {
            sources.insert(name, VolumeSource::ClaimTemplate);
        }
        sources
    }

    /// The PersistentVolumeClaims that its containers use through more than one entry of `volumes`.
    pub fn claims_listed_twice(&self) -> Vec<ClaimListedTwice<'_>> {
        let volumes = self.spec.volumes.iter();
        if volumes
            .filter(|volume| volume.persistent_volume_claim.is_some())
            .nth(1)
            .is_none()
        {
            return Vec::new();
        }
        // The kubelet passes over a volume that no container uses.
        let mut used_names: BTreeSet<&str> = BTreeSet::new();
        for PodContainer { container, .. } in self.containers() {
            let uses = container
                .volume_mounts
                .iter()
                .chain(container.volume_devices.iter());
            used_names.extend(uses.map(|volume| &*volume.name));
        }
        for name in &self.volume_claim_templates {
            used_names.remove(name.as_str());
        }

        let path_of = |index: usize| self.path.join("volumes").index(index);
        let mut first_by_claim: BTreeMap<&str, usize> = BTreeMap::new();
        let mut repeats = Vec::new();
        for (index, volume) in self.spec.volumes.iter().enumerate() {
            if let Some(claim) = &volume.persistent_volume_claim
                && used_names.contains(&*volume.name)
            {
                let first = *first_by_claim.entry(&claim.claim_name).or_insert(index);
                if first != index {
                    repeats.push(ClaimListedTwice {
                        claim: &claim.claim_name,
                        first_volume: path_of(first),
                        later_volume: path_of(index),
                    });
                }
            }
        }
        repeats
    }
}

pub struct ClaimListedTwice<'a> {
    pub claim: &'a str,
    pub first_volume: FieldPath,
    pub later_volume: FieldPath,
}
