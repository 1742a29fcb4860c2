//! The settings that a namespace can choose for itself with a label.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantArray};

/// An enum whose variants are the values of one namespace label. The policy file spells them alike.
pub trait LabelValue: Copy + FromStr + Into<&'static str> + VariantArray {
    /// The label's key.
    const LABEL: &'static str;

    /// Every value, in the order in which messages and selectors list them.
    fn all() -> Vec<Self> {
        Self::VARIANTS.to_vec()
    }

    fn name(self) -> &'static str {
        self.into()
    }

    fn names() -> Vec<&'static str> {
        Self::all().into_iter().map(Self::name).collect()
    }

    fn from_name(name: &str) -> Option<Self> {
        name.parse().ok()
    }
}

/// Describes a [`LabelValue`] to code that handles all labels alike.
#[derive(Clone, Copy)]
pub struct NamespaceLabel {
    pub key: &'static str,
    pub values: fn() -> Vec<&'static str>,
}

impl NamespaceLabel {
    pub const fn of<T: LabelValue>() -> Self {
        Self {
            key: T::LABEL,
            values: T::names,
        }
    }
}

// The most that a rule may do about a finding. The variants go from the weakest to the strongest.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Deserialize,
    Serialize,
    JsonSchema,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    Disabled,
    Audit,
    Warn,
    #[default]
    Enforce,
}

impl LabelValue for Mode {
    const LABEL: &'static str = "devicegate.io/mode";

    fn all() -> Vec<Self> {
        Self::VARIANTS.iter().rev().copied().collect()
    }
}

// The two ways in which a pod can ask for a device: as an extended resource, or through a claim.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Deserialize,
    Serialize,
    JsonSchema,
    EnumString,
    IntoStaticStr,
    VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DevicePath {
    Extended,
    Claim,
}

impl LabelValue for DevicePath {
    const LABEL: &'static str = "devicegate.io/device-path";
}

// The values of a pod's `seLinuxChangePolicy`.
#[derive(
    Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema, EnumString, IntoStaticStr, VariantArray,
)]
pub enum ChangePolicy {
    Recursive,
    MountOption,
}

impl LabelValue for ChangePolicy {
    const LABEL: &'static str = "devicegate.io/selinux-change-policy";
}
