//! Chooses the policy for a command that judges a cluster: the file of `--policy`, or else the one that
//! the chart has installed there, or else the defaults.

use anyhow::{Context, Result};

use super::flags::{ClusterFlags, PolicyFlags};
use crate::cluster::{ApiError, CHART_NAME, Client};
use crate::policy::{Policy, PolicyOrigin, PolicySource};
use crate::rules;
use crate::text::first_few;
use crate::yaml::Config;

/// A cluster, and the policy to judge it by.
pub struct ClusterPolicy {
    pub client: Client,
    pub policy: Policy,
    pub origin: PolicyOrigin,
}

impl ClusterPolicy {
    pub async fn load(cluster: ClusterFlags, flags: &PolicyFlags) -> Result<Self> {
        let policy = flags.load()?;
        let mut chosen = Self {
            client: Client::connect(&cluster.into()).await?,
            policy,
            origin: flags.origin(),
        };
        if flags.path.is_none() {
            chosen.take_installed_policy().await?;
        }
        Ok(chosen)
    }

    /// `--mode` stays as it is given. A run that gates a pipeline must not start to pass because
    /// somebody has put the chart into its dry run.
    async fn take_installed_policy(&mut self) -> Result<()> {
        let installations = match self.client.installations().await {
            Ok(installations) => installations,
            Err(error) => return self.doubt_after("cannot look for the chart", error),
        };
        let installation = match installations.as_slice() {
            [] => {
                self.origin.is_without_chart = true;
                self.origin.doubt = self.doubt_without_chart().await;
                return Ok(());
            }
            [only] => only,
            several => {
                let namespaces = first_few(several.iter().map(|it| &it.namespace));
                self.origin.doubt = Some(format!("devicegate seems to be in {namespaces}"));
                self.origin.misses_installed_policy = true;
                return Ok(());
            }
        };
        self.origin.installed_mode = Some(installation.mode);
        let name = format!("{}/{CHART_NAME}", installation.namespace);
        let text = match self.client.policy_of(installation).await {
            Ok(text) => text,
            Err(error) => {
                self.origin.misses_installed_policy = true;
                return self.doubt_after(&format!("cannot read ConfigMap {name}"), error);
            }
        };
        let mut policy = Config::of_text(format!("ConfigMap {name}"), text)
            .and_then(|file| Policy::of_file(&file, &rules::keys()))
            .context("cannot use the installed policy; mend it, or pass one with --policy")?;
        policy.max_mode = self.policy.max_mode;
        self.policy = policy;
        self.origin.source = PolicySource::Installed;
        self.origin.name = Some(name);
        Ok(())
    }

    /// A refusal leaves a doubt. After any other error, the command's own requests would fail too.
    fn doubt_after(&mut self, attempt: &str, error: ApiError) -> Result<()> {
        if !matches!(error, ApiError::Refused { .. }) {
            return Err(error.into());
        }
        self.origin.doubt = Some(format!("{attempt}: {error}"));
        Ok(())
    }

    /// What `export` has written does not hold the policy file that it was made from.
    async fn doubt_without_chart(&self) -> Option<String> {
        let is_installed = self.client.has_own_webhook().await.unwrap_or(false)
            || self.client.has_own_mirror().await.unwrap_or(false);
        is_installed.then(|| "devicegate's rules are installed, but not by the chart".to_owned())
    }
}
