//! Collects the manifests that a walk meets, without those that are excluded or that git ignores.

use std::io;
use std::path::{Path, PathBuf};

use ignore::{IncrementalIgnore, WalkBuilder};

use super::contents::{Contents, has_manifest_name};
use super::exclusions::Exclusions;
use super::tracked::TrackedFiles;
use crate::failure::Failure;
use crate::file::repository_of;

/// An ignored path that may hold a manifest, and that git may track.
pub struct Unread {
    pub path: PathBuf,
    /// Why git cannot tell whether it tracks the path.
    pub reason: String,
}

/// What is at and below a folder, in no particular order.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<PathBuf>,
    pub unread: Vec<Unread>,
    pub failures: Vec<Failure>,
}

/// Lists the folders at and below a root.
pub struct Lister<'a> {
    root: &'a Path,
    /// The `ignore` crate can walk too, but it does not tell which paths it leaves out.
    gitignore: Option<IncrementalIgnore>,
    tracked: &'a mut TrackedFiles,
    exclusions: &'a mut Exclusions,
    pub listing: Listing,
}

impl<'a> Lister<'a> {
    /// Only the .gitignore files of the tree count, so that a laptop and CI see the same files. Hidden
    /// folders are listed, because some, such as .k8s, do hold manifests.
    pub fn new(
        root: &'a Path,
        tracked: &'a mut TrackedFiles,
        exclusions: &'a mut Exclusions,
    ) -> Self {
        let is_in_repository = root
            .canonicalize()
            .is_ok_and(|path| repository_of(&path).is_some());
        let gitignore = WalkBuilder::new(root)
            .standard_filters(false)
            .git_ignore(true)
            .parents(is_in_repository)
            .require_git(is_in_repository)
            .build_matchers()
            .pop();
        Self {
            root,
            gitignore,
            tracked,
            exclusions,
            listing: Listing::default(),
        }
    }

    /// Adds the files of a folder, and a failure for each of its entries that cannot be looked at.
    pub fn add_files(&mut self, folder: &Path, contents: &Contents) {
        for name in &contents.files {
            let path = folder.join(name);
            if self.is_to_be_read(&path, false) {
                self.listing.files.push(path);
            }
        }
        for entry in &contents.unreadable {
            let path = folder.join(&entry.name);
            if self.is_to_be_read(&path, true) {
                self.add_unreadable(&path, &entry.error);
            }
        }
    }

    pub fn add_unreadable(&mut self, path: &Path, error: &io::Error) {
        let failure = Failure::of_file(shown_name(path), format!("cannot read it: {error}"));
        self.listing.failures.push(failure);
    }

    /// As in git, a path that is tracked is not ignored. Where git cannot tell, the path is noted as unread.
    pub fn is_to_be_read(&mut self, path: &Path, is_folder: bool) -> bool {
        if self.exclusions.covers_entry(path, is_folder) {
            return false;
        }
        if !self.matches_gitignore(path, is_folder) {
            return true;
        }
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return true;
        };
        match self.tracked.contains(folder, name) {
            Ok(is_tracked) => is_tracked,
            Err(reason) => {
                if may_hold_manifest(path) {
                    let path = path.to_owned();
                    self.listing.unread.push(Unread { path, reason });
                }
                false
            }
        }
    }

    fn matches_gitignore(&mut self, path: &Path, is_folder: bool) -> bool {
        let (Some(gitignore), Ok(relative)) = (&mut self.gitignore, path.strip_prefix(self.root))
        else {
            return false;
        };
        gitignore.matched(relative, is_folder).is_ignore()
    }
}

/// The name that reports show for a path, which is the path without a leading `./`.
pub fn shown_name(path: &Path) -> String {
    match path.strip_prefix(".") {
        Ok(rest) if !rest.as_os_str().is_empty() => rest.display().to_string(),
        _ => path.display().to_string(),
    }
}

/// Whether a path, or one below it, is named like a manifest or cannot be listed.
fn may_hold_manifest(path: &Path) -> bool {
    let mut entries = WalkBuilder::new(path).standard_filters(false).build();
    entries.any(|entry| entry.map_or(true, |entry| has_manifest_name(entry.path())))
}
