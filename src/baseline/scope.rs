//! What a run has looked at. It can say nothing of a baseline's other entries.

use std::path::{Path, PathBuf};

use super::file::{EntryKey, STDIN_BUILD};
use crate::manifest::Exclusions;
use crate::report::{Project, ReportedFinding};

pub struct Scope<'a> {
    pub project: &'a Project,
    /// The files and folders that were given, from the project's top.
    pub paths: Vec<PathBuf>,
    /// The name of standard input from the project's top, if that was read.
    pub stdin_name: Option<PathBuf>,
    pub exclusions: Exclusions,
    /// Whether kustomizations and charts were built.
    pub has_builds: bool,
}

impl Scope<'_> {
    pub(super) fn has(&mut self, entry: &EntryKey) -> bool {
        let file = Path::new(&entry.finding.file);
        match entry.build.as_deref() {
            None => self.has_path(file, false),
            Some(STDIN_BUILD) => self.stdin_name.as_deref() == Some(file),
            Some(folder) => self.has_builds && self.has_path(Path::new(folder), true),
        }
    }

    fn has_path(&mut self, path: &Path, is_folder: bool) -> bool {
        let path = path.strip_prefix(".").unwrap_or(path);
        self.paths.iter().any(|given| path.starts_with(given))
            && !self
                .exclusions
                .covers(&self.project.top().join(path), is_folder)
    }

    /// The entries that record a finding: one for each build that has it.
    pub(super) fn entries_of(&self, finding: &ReportedFinding) -> Vec<EntryKey> {
        let is_from_stdin = finding
            .place
            .as_ref()
            .is_some_and(|it| it.file.path.is_none());
        let builds = match &finding.build {
            Some(build) => {
                Vec::from_iter(build.folders.iter().map(|it| Some(self.name_of_build(it))))
            }
            None => vec![is_from_stdin.then(|| STDIN_BUILD.to_owned())],
        };
        let entry_for = |build| EntryKey {
            finding: self.project.key_of(finding),
            build,
        };
        builds.into_iter().map(entry_for).collect()
    }

    fn name_of_build(&self, folder: &str) -> String {
        let path = self
            .project
            .path_of(Path::new(folder))
            .display()
            .to_string();
        if path.is_empty() {
            ".".to_owned()
        } else {
            path
        }
    }
}
