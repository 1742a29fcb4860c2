//! A file that a command was given, with its text, and the ways to spell its path.

use std::path::{Component, Path, PathBuf};

use crate::yaml::Source;

/// A file that has been read into memory.
pub struct File {
    /// The name that reports show.
    pub name: String,
    /// Where the file can be written back. Standard input has no path.
    pub path: Option<PathBuf>,
    pub source: Source,
}

/// A file's path from the working folder, if it is inside that.
pub fn name_of(file: &Path) -> String {
    let working_folder = std::env::current_dir().unwrap_or_default();
    let inside = file.strip_prefix(working_folder).or(file.strip_prefix("."));
    inside.unwrap_or(file).display().to_string()
}

/// An absolute path without `.` and `..`. Its links are not resolved.
pub fn without_dots(absolute: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in absolute.components() {
        if component == Component::ParentDir {
            normal.pop();
        } else {
            normal.push(component);
        }
    }
    normal
}

/// The top folder of the nearest repository that holds a folder, whose path must be canonical.
pub fn repository_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|above| above.join(".git").exists())
}

/// The path that leads from a folder to another path. Both must be absolute, and have no `..`.
pub fn relative_path(folder: &Path, path: &Path) -> PathBuf {
    let mut upwards = PathBuf::new();
    for above in folder.ancestors() {
        if let Ok(rest) = path.strip_prefix(above) {
            return upwards.join(rest);
        }
        upwards.push("..");
    }
    path.to_owned()
}
