//! The Kubernetes version that a policy gets ready for.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

/// A minor release of Kubernetes 1.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(try_from = "String")]
pub struct KubernetesVersion {
    minor: u16,
}

impl KubernetesVersion {
    const OLDEST_SUPPORTED: Self = Self { minor: 34 };
    pub const V1_35: Self = Self { minor: 35 };
    pub const V1_36: Self = Self { minor: 36 };
    pub const V1_37: Self = Self { minor: 37 };
    pub const V1_38: Self = Self { minor: 38 };
    pub const V1_39: Self = Self { minor: 39 };

    /// Reads the version that a component reports, which may be older than any that we support.
    pub fn of_component(version: &str) -> Option<Self> {
        let numbers = version.strip_prefix('v').unwrap_or(version);
        let minor = numbers
            .strip_prefix("1.")?
            .split('.')
            .next()?
            .parse()
            .ok()?;
        Some(Self { minor })
    }
}

impl FromStr for KubernetesVersion {
    type Err = String;

    /// Reads `1.37`, and also `v1.37.2-gke.100` as `kubectl version` prints it.
    fn from_str(text: &str) -> Result<Self, String> {
        let Some(version) = Self::of_component(text) else {
            return Err(format!(
                "{text:?} is not a Kubernetes version; write one such as \"1.37\""
            ));
        };
        if version < Self::OLDEST_SUPPORTED {
            return Err(format!(
                "Kubernetes {text} is older than {}, the first that devicegate supports",
                Self::OLDEST_SUPPORTED
            ));
        }
        Ok(version)
    }
}

impl TryFrom<String> for KubernetesVersion {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for KubernetesVersion {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "1.{}", self.minor)
    }
}
