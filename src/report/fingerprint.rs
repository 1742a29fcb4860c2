//! Identifies a finding by its rule, its object and its file. Lines, messages and API versions play no
//! part, so the identity survives edits and new releases.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::contents::Report;
use super::finding::ReportedFinding;
use crate::file::{relative_path, repository_of, without_dots};
use crate::text::short_digest;

/// The findings of one rule in one object have the same key. A baseline is sorted by these fields.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FindingKey {
    /// The path from the [`Project`]'s top. It is empty for an object of a cluster.
    pub file: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub rule: String,
}

/// The folder that the paths in keys start at, so that they do not depend on where a command is run.
#[derive(Default)]
pub struct Project {
    top: PathBuf,
    working_folder: PathBuf,
}

impl Project {
    /// The top is that of the git repository which holds a folder, or else that folder itself.
    pub fn around(folder: &Path) -> Self {
        let working_folder = std::env::current_dir().unwrap_or_default();
        let folder = without_dots(&working_folder.join(folder));
        Self {
            top: repository_of(&folder).unwrap_or(&folder).to_owned(),
            working_folder,
        }
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    /// The path from the top, for a path as a command line spells it.
    pub fn path_of(&self, path: &Path) -> PathBuf {
        relative_path(&self.top, &without_dots(&self.working_folder.join(path)))
    }

    pub fn key_of(&self, finding: &ReportedFinding) -> FindingKey {
        let file = finding.place.as_ref().map(|place| &place.file);
        let file = file.map(|file| self.path_of(Path::new(&file.name)));
        let object = finding.object_as_written();
        FindingKey {
            file: file.unwrap_or_default().display().to_string(),
            kind: object.kind.clone(),
            namespace: object.namespace.clone(),
            name: object.name.clone(),
            rule: finding.rule.to_owned(),
        }
    }
}

impl Report {
    /// Gives each finding a digest of its key, and of how many findings before it have the same key.
    pub fn add_fingerprints(&mut self, project: &Project) {
        let mut earlier: HashMap<FindingKey, usize> = HashMap::new();
        for finding in &mut self.findings {
            let key = project.key_of(finding);
            let FindingKey {
                file,
                kind,
                namespace,
                name,
                rule,
            } = &key;
            let text = [rule, kind, namespace, name, file]
                .map(String::as_str)
                .join("\0");
            let number = earlier.entry(key).or_default();
            finding.fingerprint = short_digest(&format!("{text}\0{number}"));
            *number += 1;
        }
    }
}
