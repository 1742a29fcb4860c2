//! What a stored object's metadata tells of the tools that have written it.

use std::fmt;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::any_kind::Object;
use super::fields::{List, StringMap, or_default};

/// What deploys an object, and so has the manifest that people must edit.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Deployer {
    pub kind: DeployerKind,
    /// Argo CD does not name its own namespace.
    pub namespace: Option<String>,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum DeployerKind {
    HelmRelease,
    ArgoApplication,
    FluxHelmRelease,
    FluxKustomization,
}

impl fmt::Display for Deployer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let kind = match self.kind {
            DeployerKind::HelmRelease => "Helm release",
            DeployerKind::ArgoApplication => "Argo CD application",
            DeployerKind::FluxHelmRelease => "Flux HelmRelease",
            DeployerKind::FluxKustomization => "Flux Kustomization",
        };
        match &self.namespace {
            Some(namespace) => write!(f, "{kind} {namespace}/{}", self.name),
            None => write!(f, "{kind} {}", self.name),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Provenance {
    #[serde(deserialize_with = "or_default")]
    metadata: Metadata,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    labels: StringMap,
    #[serde(deserialize_with = "or_default")]
    annotations: Annotations,
    managed_fields: List<Write>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Annotations {
    #[serde(rename = "meta.helm.sh/release-name")]
    helm_release: Option<String>,
    #[serde(rename = "meta.helm.sh/release-namespace")]
    helm_namespace: Option<String>,
    /// It has the form `APPLICATION:GROUP/KIND:NAMESPACE/NAME`.
    #[serde(rename = "argocd.argoproj.io/tracking-id")]
    argo_tracking_id: Option<String>,
}

/// An entry of `managedFields`: the last write by one program that changed something.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Write {
    pub manager: String,
    pub api_version: String,
    pub time: Option<String>,
    fields_v1: WrittenFields,
}

/// It completes a sentence about the object.
impl fmt::Display for Write {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "was written as {} by {:?}",
            self.api_version, self.manager
        )?;
        match &self.time {
            Some(time) => write!(f, " at {time}"),
            None => Ok(()),
        }
    }
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct WrittenFields {
    #[serde(rename = "f:metadata")]
    metadata: WrittenMetadata,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct WrittenMetadata {
    #[serde(rename = "f:annotations")]
    annotations: WrittenAnnotations,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct WrittenAnnotations {
    #[serde(rename = "f:meta.helm.sh/release-name")]
    helm_release: Option<IgnoredAny>,
}

impl Provenance {
    pub fn of(object: &Object) -> Self {
        object.view().unwrap_or_default()
    }

    /// The entries of `managedFields`, in their order.
    pub fn writes(&self) -> &[Write] {
        &self.metadata.managed_fields
    }

    /// Flux and Argo CD come before Helm, because they would undo a change to the release.
    pub fn deployer(&self) -> Option<Deployer> {
        self.flux_object(DeployerKind::FluxHelmRelease, "helm.toolkit.fluxcd.io")
            .or_else(|| {
                self.flux_object(
                    DeployerKind::FluxKustomization,
                    "kustomize.toolkit.fluxcd.io",
                )
            })
            .or_else(|| self.argo_application())
            .or_else(|| self.helm_release())
    }

    pub fn helm_release(&self) -> Option<Deployer> {
        let annotations = &self.metadata.annotations;
        Some(Deployer {
            kind: DeployerKind::HelmRelease,
            namespace: annotations.helm_namespace.clone(),
            name: annotations.helm_release.clone()?,
        })
    }

    /// The latest of Helm's writes, after its index in `managedFields`. Helm writes under the name of
    /// the program that it is built into, so it is also known by the annotation that it sets.
    pub fn last_write_by_helm(&self) -> Option<(usize, &Write)> {
        let sets_release = |write: &&Write| {
            let annotations = &write.fields_v1.metadata.annotations;
            annotations.helm_release.is_some()
        };
        let installer = self.writes().iter().find(sets_release);
        let is_by_helm = |write: &Write| {
            write.manager.to_lowercase().contains("helm")
                || installer.is_some_and(|installer| installer.manager == write.manager)
        };
        let writes = self.writes().iter().enumerate();
        // Times are in whole seconds. Of two writes in one second, the one in v1 came later.
        writes
            .filter(|(_, write)| is_by_helm(write))
            .max_by_key(|(_, write)| (&write.time, write.api_version.ends_with("/v1")))
    }

    fn flux_object(&self, kind: DeployerKind, group: &str) -> Option<Deployer> {
        let label = |key: &str| self.metadata.labels.get(&format!("{group}/{key}"));
        Some(Deployer {
            kind,
            namespace: label("namespace").map(str::to_owned),
            name: label("name")?.to_owned(),
        })
    }

    fn argo_application(&self) -> Option<Deployer> {
        let labels = &self.metadata.labels;
        let tracking_id = self.metadata.annotations.argo_tracking_id.as_deref();
        // Before version 3, Argo CD used a label that charts and people set too.
        let is_by_argo = |write: &Write| write.manager.starts_with("argocd");
        let common_label = labels.get("app.kubernetes.io/instance");
        let common_label = common_label.filter(|_| self.writes().iter().any(is_by_argo));
        let application = tracking_id
            .and_then(|id| id.split(':').next())
            .or(labels.get("argocd.argoproj.io/instance"))
            .or(common_label)?;
        // An application outside Argo CD's own namespace is written as `NAMESPACE_NAME`.
        let (namespace, name) = match application.split_once('_') {
            Some((namespace, name)) => (Some(namespace.to_owned()), name),
            None => (None, application),
        };
        Some(Deployer {
            kind: DeployerKind::ArgoApplication,
            namespace,
            name: name.to_owned(),
        })
    }
}
