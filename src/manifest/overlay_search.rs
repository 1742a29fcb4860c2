//! Finds the files, beyond those that a command was given, that may build on the given ones.
//!
//! A base does not name its overlays, and a pre-commit hook passes only the files that changed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::contents::has_manifest_name;
use super::kustomization::FILE_NAMES;
use crate::file::repository_of;

/// Outside a repository nothing marks the end of a project, so the search goes only this deep.
const MAX_DEPTH_WITHOUT_REPOSITORY: usize = 5;

/// What a search has found, as canonical paths.
#[derive(Default)]
pub struct Found {
    /// The folders that have a kustomization.
    pub kustomizations: BTreeSet<PathBuf>,
    /// The YAML and JSON files of the repositories. They may hold objects of Flux or Argo CD.
    pub manifests: BTreeSet<PathBuf>,
}

/// Searches the git repository of each of these canonical folders.
///
/// For a base that is in no repository, it looks only for kustomizations: in the folder above the
/// base, and in the working folder if the base is inside that.
pub fn search_around(folders: &BTreeSet<PathBuf>) -> Found {
    let working_folder = Path::new(".").canonicalize().ok();
    let mut repositories = BTreeSet::new();
    let mut other_roots = BTreeSet::new();
    for folder in folders {
        if let Some(repository) = repository_of(folder) {
            repositories.insert(repository);
        } else if let Some(base) = folder.ancestors().take(2).find(|it| has_kustomization(it)) {
            other_roots.extend(base.parent());
            if let Some(working_folder) = &working_folder
                && base.starts_with(working_folder)
            {
                other_roots.insert(working_folder);
            }
        }
    }

    let mut found = Found::default();
    for repository in repositories {
        for file in files_in(repository, None) {
            found.add_if_kustomization(&file);
            if has_manifest_name(&file) {
                found.manifests.insert(file);
            }
        }
    }
    for root in other_roots {
        for file in files_in(root, Some(MAX_DEPTH_WITHOUT_REPOSITORY)) {
            found.add_if_kustomization(&file);
        }
    }
    found
}

impl Found {
    fn add_if_kustomization(&mut self, file: &Path) {
        if FILE_NAMES.iter().any(|name| file.ends_with(name)) {
            self.kustomizations
                .extend(file.parent().map(Path::to_owned));
        }
    }
}

fn has_kustomization(folder: &Path) -> bool {
    FILE_NAMES.iter().any(|name| folder.join(name).is_file())
}

/// The user did not ask for these folders, so one that cannot be read is no failure.
fn files_in(root: &Path, max_depth: Option<usize>) -> impl Iterator<Item = PathBuf> {
    ignore::WalkBuilder::new(root)
        .standard_filters(false)
        .git_ignore(true)
        .same_file_system(true)
        .max_depth(max_depth)
        .filter_entry(|entry| entry.file_name() != ".git")
        .build()
        .flatten()
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
        .map(ignore::DirEntry::into_path)
}
