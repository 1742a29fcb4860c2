//! Asks git which files it tracks. A .gitignore does not apply to those, and they get deployed.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::ops::Bound;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::file::repository_of;

/// git sets these for a hook. They would lead it to the hook's repository, whichever one is asked about.
const REPOSITORY_VARIABLES: [&str; 4] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_WORK_TREE",
];

/// The answers that git has given. It is asked at most once for each repository.
#[derive(Default)]
pub struct TrackedFiles {
    /// The absolute paths of each repository's files, or the reason why they are not known.
    by_repository: HashMap<PathBuf, Result<BTreeSet<PathBuf>, String>>,
}

impl TrackedFiles {
    /// Whether git tracks the entry `name` of a folder, or anything below that entry. The error says why
    /// git cannot tell.
    pub fn contains(&mut self, folder: &Path, name: &OsStr) -> Result<bool, String> {
        let folder = folder.canonicalize().map_err(|error| error.to_string())?;
        let repository = repository_of(&folder).ok_or("there is no git repository")?;
        let files = self
            .by_repository
            .entry(repository.to_owned())
            .or_insert_with(|| list_files(repository))
            .as_ref()?;
        // Paths sort by their components, so what is below a path comes right after it.
        let path = folder.join(name);
        let mut from_path = files.range::<PathBuf, _>((Bound::Included(&path), Bound::Unbounded));
        Ok(from_path.next().is_some_and(|file| file.starts_with(&path)))
    }
}

fn list_files(repository: &Path) -> Result<BTreeSet<PathBuf>, String> {
    let mut git = Command::new("git");
    // A repository's configuration can make `ls-files` run a program in two ways: as a file system monitor,
    // and as the transport for objects that a partial clone lacks. Both are turned off.
    git.args(["-c", "core.fsmonitor="])
        .env("GIT_ALLOW_PROTOCOL", "")
        .env("GIT_NO_LAZY_FETCH", "1");
    for name in REPOSITORY_VARIABLES {
        git.env_remove(name);
    }
    let output = git
        .arg("-C")
        .arg(repository)
        .args(["ls-files", "--cached", "-z"])
        .output()
        .map_err(|error| format!("cannot run git: {error}"))?;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        let first_line = stderr.lines().next().unwrap_or_default();
        return Err(format!("git ls-files failed: {first_line}"));
    }
    let names = output.stdout.split(|&byte| byte == 0);
    Ok(names
        .map(|name| repository.join(OsStr::from_bytes(name)))
        .collect())
}
