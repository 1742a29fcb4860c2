//! Finds the Helm releases that were stored with DRA objects in an old API version.
//!
//! Helm keeps the manifests that it has applied, and reads them again at each upgrade, rollback and
//! uninstall. It fails if the cluster no longer serves a version in them. That copy is in a Secret, which
//! an audit must not read, so the evidence is the version in which Helm last wrote the live object.

use super::findings::Findings;
use crate::command::command;
use crate::field::FieldPath;
use crate::object::{Deployer, Object, Provenance, Write, dra};
use crate::policy::KubernetesVersion;

pub struct OldRelease {
    release: Deployer,
    write: Write,
    /// The index of that write in `managedFields`.
    index: usize,
}

impl OldRelease {
    pub fn of(object: &Object) -> Option<Self> {
        if !object.gvk.is_among(&dra::CORE) {
            return None;
        }
        let provenance = Provenance::of(object);
        let release = provenance.helm_release()?;
        let (index, write) = provenance.last_write_by_helm()?;
        (!write.api_version.ends_with("/v1")).then(|| Self {
            release,
            write: write.clone(),
            index,
        })
    }

    /// The first version of Kubernetes that cannot be made to serve the release's API version.
    pub fn removed_in(&self) -> KubernetesVersion {
        if self.write.api_version.ends_with("/v1beta2") {
            KubernetesVersion::V1_39
        } else {
            KubernetesVersion::V1_38
        }
    }

    pub fn report(&self, findings: &mut Findings) {
        let Self { release, write, .. } = self;
        let message = format!(
            "{write}; {release} cannot be upgraded once that version is no longer served, which is \
             with Kubernetes {} at the latest",
            self.removed_in()
        );
        let namespace = release.namespace.as_deref().unwrap_or("default");
        let manifest = command(&["helm", "-n", namespace, "get", "manifest", &release.name]);
        let hint = format!(
            "the stored object is fine, but upgrade the release first, to a chart that has \
             resource.k8s.io/v1. If the old version is off already, serve it again for that upgrade. \
             An upgrade by Helm 3 that changed nothing else in this object leaves no trace here; \
             {manifest} shows the version for certain"
        );
        let field = FieldPath::of("metadata.managedFields").index(self.index);
        findings.add(field, message).hint(hint).only_warn();
    }
}
