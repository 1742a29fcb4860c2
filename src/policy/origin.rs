//! Where the policy of a command has come from.

use std::path::Path;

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
    /// The flag `--mode`.
    #[serde(skip)]
    pub mode: Mode,
    /// Why the cluster may be running another policy.
    pub doubt: Option<String>,
    /// Whether the cluster was searched for the chart, and has none.
    #[serde(skip)]
    pub is_without_chart: bool,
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
    /// A file, or the defaults if there is none.
    pub fn of_file(path: Option<&Path>, mode: Mode) -> Self {
        Self {
            source: match path {
                Some(_) => PolicySource::File,
                None => PolicySource::Defaults,
            },
            name: path.map(|path| path.display().to_string()),
            mode,
            ..Self::default()
        }
    }

    /// Says which policy was used.
    pub fn sentence(&self) -> String {
        let name = self.name.as_deref().unwrap_or_default();
        let mut sentence = match self.source {
            PolicySource::File => format!("Policy: the file {name}."),
            PolicySource::Installed => format!("Policy: the installed one, from ConfigMap {name}."),
            PolicySource::Defaults if self.is_without_chart => {
                "Policy: the defaults, since no --policy is given and no chart is installed."
                    .to_owned()
            }
            PolicySource::Defaults => "Policy: the defaults.".to_owned(),
        };
        if let Some(installed) = self
            .installed_mode
            .filter(|installed| *installed != self.mode)
        {
            let (installed, mode) = (installed.name(), self.mode.name());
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
