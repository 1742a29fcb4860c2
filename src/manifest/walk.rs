//! Turns the paths on a command line into files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::contents::FileId;
use super::descent::descend;
use super::exclusions::Exclusions;
use super::listing::{Unread, shown_name};
use super::tracked::TrackedFiles;
use crate::failure::Failure;
use crate::file::without_dots;
use crate::notice::Notice;

/// Whether a path of the command line stands for standard input.
pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// A file to read. It may turn out not to exist.
pub struct FoundFile {
    pub path: PathBuf,
    /// Whether it was named on the command line, rather than met in a folder.
    pub is_named: bool,
}

impl FoundFile {
    pub fn is_stdin(&self) -> bool {
        is_stdin(&self.path)
    }

    /// Whether it is standard input or a pipe, such as the one that a shell makes for `<(helm template .)`.
    pub fn is_stream(&self) -> bool {
        self.is_stdin() || (self.is_named && !self.path.is_file())
    }

    /// The name that reports show: the path without a leading `./`.
    pub fn name(&self) -> String {
        shown_name(&self.path)
    }
}

/// What a walk over some paths found.
#[derive(Default)]
pub struct Walk {
    /// A file appears once for each path that leads to it. The files are in the order given, and sorted by
    /// name within a folder.
    pub files: Vec<FoundFile>,
    /// The parts of folders that could not be listed.
    pub failures: Vec<Failure>,
    /// Messages about ignored files that git may track.
    pub notices: Vec<Notice>,
}

/// Lists the named files, and the YAML and JSON files in the named folders.
pub fn walk(paths: &[PathBuf], exclusions: &mut Exclusions) -> Walk {
    let mut walk = Walk::default();
    let mut tracked = TrackedFiles::default();
    for path in paths {
        let is_folder = !is_stdin(path) && path.is_dir();
        if !is_stdin(path) && exclusions.covers(path, is_folder) {
            continue;
        }
        if is_folder {
            walk.add_folder(path, &mut tracked, exclusions);
        } else {
            walk.files.push(FoundFile {
                path: path.clone(),
                is_named: true,
            });
        }
    }
    if paths.len() > 1 {
        walk.remove_duplicates();
    }
    walk
}

/// What two spellings of one path have in common.
#[derive(PartialEq, Eq, Hash)]
struct PathIdentity {
    /// The absolute path, without `.` and `..`. Its links are not resolved.
    normal: PathBuf,
    /// After a link, `..` leads elsewhere than the spelling says, so the file must be the same as well.
    file: Option<FileId>,
}

impl Walk {
    fn add_folder(
        &mut self,
        folder: &Path,
        tracked: &mut TrackedFiles,
        exclusions: &mut Exclusions,
    ) {
        let mut found = descend(folder, tracked, exclusions);
        found
            .files
            .sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        self.files
            .extend(found.files.into_iter().map(|path| FoundFile {
                path,
                is_named: false,
            }));
        found.failures.sort_by(|a, b| a.file.cmp(&b.file));
        self.failures.extend(found.failures);
        self.notices
            .extend(unread_notice(&found.unread).map(Notice::about_unjudged));
    }

    /// Keeps the first of the spellings of each path. Two paths that lead to one file through a link both
    /// stay, because each has other files around it.
    fn remove_duplicates(&mut self) {
        let working_folder = std::env::current_dir().unwrap_or_default();
        let mut seen = HashSet::new();
        self.files.retain(|file| {
            seen.insert(PathIdentity {
                normal: without_dots(&working_folder.join(&file.path)),
                file: file.path.metadata().ok().as_ref().map(FileId::of),
            })
        });
    }
}

fn unread_notice(unread: &[Unread]) -> Option<String> {
    let first = unread.iter().min_by_key(|unread| &unread.path)?;
    let mut paths = shown_name(&first.path);
    if unread.len() > 1 {
        paths += &format!(" and {} more", unread.len() - 1);
    }
    Some(format!(
        "did not read {paths}, which .gitignore matches; git was not able to tell which files are \
         tracked ({}), so name any that must be read",
        first.reason
    ))
}
