//! Where the policy of an audit or a verification has come from.

use serde::Serialize;

use super::labels::{LabelValue, Mode};

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PolicyOrigin {
    pub source: PolicySource,
    /// The file's path, or the ConfigMap as `NAMESPACE/NAME`.
    pub name: Option<String>,
    /// The chart's value `mode`, if an installation was found.
    pub installed_mode: Option<Mode>,
    /// Why the cluster may be running another policy.
    pub doubt: Option<String>,
    /// Whether the chart has installed a policy that could not be read.
    #[serde(skip)]
    pub misses_installed_policy: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PolicySource {
    File,
    Installed,
    #[default]
    Defaults,
}

impl PolicyOrigin {
    /// Says which policy was used. `mode` is the flag `--mode`.
    pub fn sentence(&self, mode: Mode) -> String {
        let name = self.name.as_deref().unwrap_or_default();
        let mut sentence = match self.source {
            PolicySource::File => format!("Policy: the file {name}."),
            PolicySource::Installed => format!("Policy: the installed one, from ConfigMap {name}."),
            PolicySource::Defaults if self.doubt.is_some() => "Policy: the defaults.".to_owned(),
            PolicySource::Defaults => {
                "Policy: the defaults, since no --policy is given and no chart is installed."
                    .to_owned()
            }
        };
        if let Some(installed) = self.installed_mode.filter(|installed| *installed != mode) {
            let (installed, mode) = (installed.name(), mode.name());
            sentence += &format!(
                " The chart's mode is {installed}, and this run is for {mode}; add --mode {installed} \
                 for what the cluster does now."
            );
        }
        sentence
    }

    /// What a reader must know before trusting a result that rests on this policy.
    pub fn caveat(&self) -> Option<String> {
        let doubt = self.doubt.as_ref()?;
        Some(format!(
            "The default policy was used, and the cluster's may differ: {doubt}. Pass yours with --policy."
        ))
    }
}
