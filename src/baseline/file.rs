//! The baseline's file. It has one sorted line for each entry, which keeps diffs and merges small.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use crate::field::FieldPath;
use crate::report::FindingKey;
use crate::yaml::{Config, ConfigError, Error, Node, emit_in_flow};

const API_VERSION: &str = "devicegate.io/v1";
const KIND: &str = "Baseline";

/// What comes on standard input has been built by some other command.
pub(super) const STDIN_BUILD: &str = "-";

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct EntryKey {
    pub finding: FindingKey,
    /// The folder of the kustomization or chart that has built the object, from the project's top.
    pub build: Option<String>,
}

#[derive(Default)]
pub struct Baseline {
    /// How many violations are accepted under each key.
    pub(super) counts: BTreeMap<EntryKey, usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenBaseline {
    #[serde(rename = "apiVersion")]
    _api_version: String,
    #[serde(rename = "kind")]
    _kind: String,
    findings: Option<Vec<Entry>>,
}

/// The rule need not be known, so that a baseline from a later release can be read.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    file: String,
    kind: String,
    #[serde(default)]
    namespace: String,
    name: String,
    rule: String,
    build: Option<String>,
    count: usize,
}

impl Baseline {
    pub fn open(path: &Path) -> Result<Self, ConfigError> {
        Config::open(path)?.read(Self::read)
    }

    fn read(root: &Node) -> Result<Self, Error> {
        for (key, expected) in [("kind", KIND), ("apiVersion", API_VERSION)] {
            if root.get(key).and_then(Node::text) != Some(expected) {
                let message = format!(
                    "this file is not a baseline that this release can read; a baseline has {key}: \
                     {expected}"
                );
                return Err(root.error(&FieldPath::of(key), message));
            }
        }
        let written: WrittenBaseline = root.deserialize()?;
        let mut baseline = Self::default();
        for entry in written.findings.into_iter().flatten() {
            let finding = FindingKey {
                file: entry.file,
                kind: entry.kind,
                namespace: entry.namespace,
                name: entry.name,
                rule: entry.rule,
            };
            let key = EntryKey {
                finding,
                build: entry.build,
            };
            // A merge can leave a line twice. That must not accept twice as many violations.
            let count = baseline.counts.entry(key).or_insert(entry.count);
            *count = entry.count.min(*count);
        }
        Ok(baseline)
    }

    pub fn to_text(&self) -> String {
        let mut text = format!(
            "# These findings do not fail `devicegate check --baseline`. Its flag --update-baseline writes\n\
             # this file anew, and keeps no other comment.\n\
             apiVersion: {API_VERSION}\n\
             kind: {KIND}\n\
             findings:\n"
        );
        let quoted = |text: &String| emit_in_flow(&text.as_str().into());
        for (entry, count) in &self.counts {
            let (key, build) = (&entry.finding, &entry.build);
            let build = build.as_ref().map(|it| format!(", build: {}", quoted(it)));
            let build = build.unwrap_or_default();
            let [file, kind, namespace, name, rule] =
                [&key.file, &key.kind, &key.namespace, &key.name, &key.rule].map(quoted);
            text += &format!(
                "  - {{file: {file}, kind: {kind}, namespace: {namespace}, name: {name}, rule: {rule}{build}, count: {count}}}\n"
            );
        }
        text
    }
}
