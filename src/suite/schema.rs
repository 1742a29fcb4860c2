//! The keys of a suite file.
//!
//! A key that holds a path or an object is declared here only so that it is allowed. `load` reads its value
//! from the parsed tree, which has the positions.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::finding::Outcome;
use crate::policy::optional_day;
use crate::request::Operation;

pub const API_VERSION: &str = "devicegate.io/v1";
pub const KIND: &str = "TestSuite";

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct SuiteKeys {
    pub api_version: String,
    #[serde(rename = "kind")]
    _kind: IgnoredAny,
    #[serde(rename = "policy")]
    _policy: Option<IgnoredAny>,
    #[serde(rename = "given", default)]
    _given: Vec<IgnoredAny>,
    #[serde(default)]
    pub cases: Vec<CaseKeys>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CaseKeys {
    pub name: String,
    #[serde(rename = "object")]
    _object: IgnoredAny,
    #[serde(rename = "oldObject")]
    _old_object: Option<IgnoredAny>,
    #[serde(rename = "given", default)]
    _given: Vec<IgnoredAny>,
    pub namespace: Option<String>,
    pub operation: Option<Operation>,
    pub user: Option<String>,
    #[serde(default)]
    pub groups: Vec<String>,
    #[serde(default, deserialize_with = "optional_day")]
    pub date: Option<Date>,
    pub expect: ExpectKeys,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExpectKeys {
    pub outcome: ExpectedOutcome,
    pub rules: Option<BTreeSet<String>>,
    pub message: Option<String>,
    /// The values that fields have after the patch, by field path.
    #[serde(default)]
    pub patched: BTreeMap<String, Value>,
}

/// An outcome, or `allow` for no finding at all.
#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum ExpectedOutcome {
    Allow,
    Audit,
    Warn,
    Patch,
    Deny,
}

impl From<ExpectedOutcome> for Option<Outcome> {
    fn from(expected: ExpectedOutcome) -> Self {
        match expected {
            ExpectedOutcome::Allow => None,
            ExpectedOutcome::Audit => Some(Outcome::Audit),
            ExpectedOutcome::Warn => Some(Outcome::Warn),
            ExpectedOutcome::Patch => Some(Outcome::Patch),
            ExpectedOutcome::Deny => Some(Outcome::Deny),
        }
    }
}
