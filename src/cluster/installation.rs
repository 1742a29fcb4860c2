//! Finds what the Helm chart has installed, and the policy file that its pods mount.

use k8s_openapi::api::admissionregistration::v1::{
    ValidatingAdmissionPolicy, ValidatingWebhookConfiguration,
};
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::ConfigMap;

use super::client::Client;
use super::error::ApiError;
use super::list::Scope;
use super::paths::object_path;
use crate::object::{DEPLOYMENTS, Gvk, Resource};
use crate::policy::{LabelValue, Mode};

/// The chart gives this name to its Deployment and to its ConfigMap.
pub const CHART_NAME: &str = "devicegate";
const NAME_LABEL: &str = "app.kubernetes.io/name";
/// This selects what the chart or `export` has written.
const OWN_LABELS: &str = "app.kubernetes.io/name=devicegate";

pub struct Installation {
    pub namespace: String,
    /// The `--mode` of its pods.
    pub mode: Mode,
}

impl Installation {
    fn of(deployment: Deployment) -> Option<Self> {
        let metadata = deployment.metadata;
        if metadata.name? != CHART_NAME || metadata.labels?.get(NAME_LABEL)? != CHART_NAME {
            return None;
        }
        let containers = deployment.spec?.template.spec?.containers;
        let mut arguments = containers.iter().flat_map(|it| it.args.iter().flatten());
        let mode = arguments.find_map(|it| Mode::from_name(it.strip_prefix("--mode=")?));
        Some(Self {
            namespace: metadata.namespace?,
            mode: mode.unwrap_or_default(),
        })
    }
}

impl Client {
    /// A cluster should have one at most, but anybody can give a Deployment that name.
    pub async fn installations(&self) -> Result<Vec<Installation>, ApiError> {
        let scope = Scope {
            name: CHART_NAME,
            labels: OWN_LABELS,
            ..Scope::default()
        };
        let add = |found: &mut Vec<Installation>, _: &Gvk, json: &str| {
            found.extend(serde_json::from_str(json).ok().and_then(Installation::of));
        };
        self.collect(&DEPLOYMENTS, scope, add).await
    }

    /// The text of the installation's policy file. It is empty if the ConfigMap has none.
    pub async fn policy_of(&self, installation: &Installation) -> Result<String, ApiError> {
        let resource = Resource::of::<ConfigMap>();
        let path = object_path(&resource, "v1", &installation.namespace, CHART_NAME);
        let answer = self.get(&path).await?;
        let map: ConfigMap = answer.parse().map_err(|error| self.unreachable(error))?;
        let text = map.data.and_then(|mut data| data.remove("policy.yaml"));
        Ok(text.unwrap_or_default())
    }

    /// Whether devicegate's webhook is registered as an API object.
    pub async fn has_own_webhook(&self) -> Result<bool, ApiError> {
        self.has_own(&Resource::of::<ValidatingWebhookConfiguration>())
            .await
    }

    /// Whether the mirror is installed as API objects.
    pub async fn has_own_mirror(&self) -> Result<bool, ApiError> {
        self.has_own(&Resource::of::<ValidatingAdmissionPolicy>())
            .await
    }

    async fn has_own(&self, resource: &Resource) -> Result<bool, ApiError> {
        let scope = Scope {
            labels: OWN_LABELS,
            ..Scope::default()
        };
        self.collect(resource, scope, |is_listed, _, _| *is_listed = true)
            .await
    }
}
