//! How a workload replaces its pods.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::fields::optional;

/// A number of pods, or a percentage of them.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(untagged, expecting = "expected a whole number or a percentage")]
pub enum IntOrPercent {
    Int(i64),
    /// This should be a percentage, but a file can hold any text here.
    Text(String),
}

impl IntOrPercent {
    /// Kubernetes' default for a Deployment's `maxSurge` and `maxUnavailable`.
    pub fn default_25_percent() -> Self {
        Self::Text("25%".to_owned())
    }

    fn percent(&self) -> Option<i64> {
        let Self::Text(text) = self else {
            return None;
        };
        // A number in quotes is not valid, but its meaning is plain enough to judge and to fix.
        let digits = text.strip_suffix('%').unwrap_or(text);
        if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        digits.parse().ok()
    }

    pub fn is_valid(&self) -> bool {
        matches!(self, Self::Int(_)) || self.percent().is_some()
    }

    /// Whether it is `0`, `0%`, `00%` or the like.
    pub fn is_zero(&self) -> bool {
        *self == Self::Int(0) || self.percent() == Some(0)
    }

    /// How many of `total` pods it comes to. It is rounded down, as `maxUnavailable` is.
    pub fn of(&self, total: i64) -> i64 {
        match self {
            Self::Int(count) => *count,
            Self::Text(_) => self.percent().unwrap_or(0).saturating_mul(total) / 100,
        }
    }
}

impl fmt::Display for IntOrPercent {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Int(count) => count.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// The two values of a rolling update, with the defaults filled in.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RollingValues {
    pub max_surge: IntOrPercent,
    pub max_unavailable: IntOrPercent,
}

impl Default for RollingValues {
    fn default() -> Self {
        Self {
            max_surge: IntOrPercent::default_25_percent(),
            max_unavailable: IntOrPercent::default_25_percent(),
        }
    }
}

impl RollingValues {
    pub fn surges(&self) -> bool {
        !self.max_surge.is_zero()
    }

    /// Kubernetes refuses such a strategy.
    pub fn are_both_zero(&self) -> bool {
        self.max_surge.is_zero() && self.max_unavailable.is_zero()
    }

    /// The nearest valid values under which an old pod stops before a new one starts.
    pub fn without_surge(&self) -> Self {
        let max_unavailable = if self.max_unavailable.is_zero() {
            IntOrPercent::Int(1)
        } else {
            self.max_unavailable.clone()
        };
        Self {
            max_surge: IntOrPercent::Int(0),
            max_unavailable,
        }
    }

    /// These values if they surge, or else ones under which no old pod stops before a new one is ready.
    pub fn with_surge(&self) -> Self {
        if self.surges() {
            return self.clone();
        }
        Self {
            max_surge: IntOrPercent::Int(1),
            max_unavailable: IntOrPercent::Int(0),
        }
    }

    /// The keys and values in which these differ from `other`.
    pub fn differences_from(&self, other: &Self) -> Vec<(&'static str, &IntOrPercent)> {
        let mut differences = Vec::new();
        if self.max_surge != other.max_surge {
            differences.push(("maxSurge", &self.max_surge));
        }
        if self.max_unavailable != other.max_unavailable {
            differences.push(("maxUnavailable", &self.max_unavailable));
        }
        differences
    }
}

impl fmt::Display for RollingValues {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (surge, unavailable) = (&self.max_surge, &self.max_unavailable);
        write!(f, "maxSurge: {surge} and maxUnavailable: {unavailable}")
    }
}

/// The fields are as they are written. An API server fills in the defaults, but a file may lack them.
#[derive(Debug, Default)]
pub struct Rollout {
    pub replicas: Option<i64>,
    /// Whether a file has a variable for `replicas`. They are `None` then.
    pub has_unknown_replicas: bool,
    pub strategy: Option<Strategy>,
    /// How many of a Deployment's new pods Volcano starts together or not at all.
    pub gang_size: Option<i64>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a mapping")]
pub struct Strategy {
    r#type: Option<String>,
    #[serde(deserialize_with = "optional")]
    pub rolling_update: Option<RollingUpdate>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a mapping")]
pub struct RollingUpdate {
    max_surge: Option<IntOrPercent>,
    max_unavailable: Option<IntOrPercent>,
}

impl Rollout {
    pub fn strategy_type(&self) -> Option<&str> {
        self.strategy.as_ref()?.r#type.as_deref()
    }

    /// Whether the strategy is `RollingUpdate`, which is the default.
    pub fn is_rolling(&self) -> bool {
        matches!(self.strategy_type(), None | Some("" | "RollingUpdate"))
    }

    pub fn is_recreate(&self) -> bool {
        self.strategy_type() == Some("Recreate")
    }

    pub fn max_surge(&self) -> Option<&IntOrPercent> {
        self.rolling_update()?.max_surge.as_ref()
    }

    pub fn max_unavailable(&self) -> Option<&IntOrPercent> {
        self.rolling_update()?.max_unavailable.as_ref()
    }

    pub fn values(&self) -> RollingValues {
        let or_default = |written: Option<&IntOrPercent>| {
            written.map_or_else(IntOrPercent::default_25_percent, Clone::clone)
        };
        RollingValues {
            max_surge: or_default(self.max_surge()),
            max_unavailable: or_default(self.max_unavailable()),
        }
    }

    pub fn rolling_update(&self) -> Option<&RollingUpdate> {
        self.strategy.as_ref()?.rolling_update.as_ref()
    }
}
