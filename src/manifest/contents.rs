//! Reads which manifests and folders a folder holds. That is the same whichever path leads to it.

use std::ffi::OsString;
use std::fs::{self, DirEntry, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

const MANIFEST_EXTENSIONS: [&str; 4] = ["yaml", "yml", "kyaml", "json"];

/// Identifies a file or a folder, whichever path leads to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileId {
    device: u64,
    inode: u64,
}

impl FileId {
    pub fn of(metadata: &Metadata) -> Self {
        Self {
            device: metadata.dev(),
            inode: metadata.ino(),
        }
    }
}

/// A folder in another, or a link to one.
pub struct Subfolder {
    pub name: OsString,
    pub id: FileId,
    pub is_link: bool,
}

/// An entry that cannot be looked at, and that may be a manifest or hold one.
pub struct UnreadableEntry {
    pub name: OsString,
    pub error: io::Error,
}

/// What is in one folder, including what git ignores.
#[derive(Default)]
pub struct Contents {
    /// The files that are named like manifests.
    pub files: Vec<OsString>,
    /// These are sorted by name.
    pub folders: Vec<Subfolder>,
    pub unreadable: Vec<UnreadableEntry>,
}

impl Contents {
    pub fn read(folder: &Path) -> io::Result<Self> {
        let mut contents = Self::default();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            if let Err(error) = contents.add(&entry)
                && may_hide_manifest(&entry.path(), &error)
            {
                let name = entry.file_name();
                contents.unreadable.push(UnreadableEntry { name, error });
            }
        }
        contents
            .folders
            .sort_unstable_by(|a, b| a.name.cmp(&b.name));
        Ok(contents)
    }

    fn add(&mut self, entry: &DirEntry) -> io::Result<()> {
        let name = entry.file_name();
        let mut file_type = entry.file_type()?;
        let is_link = file_type.is_symlink();
        if (is_link || file_type.is_dir()) && name != ".git" {
            let target = entry.path().metadata()?;
            if target.is_dir() {
                let id = FileId::of(&target);
                self.folders.push(Subfolder { name, id, is_link });
                return Ok(());
            }
            file_type = target.file_type();
        }
        if file_type.is_file() && has_manifest_name(Path::new(&name)) {
            self.files.push(name);
        }
        Ok(())
    }
}

pub fn has_manifest_name(path: &Path) -> bool {
    // macOS leaves a binary ._NAME beside each file on other file systems.
    let is_macos_sidecar = path
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"._"));
    if is_macos_sidecar {
        return false;
    }
    // This is the one name of a kustomization that has no extension.
    if path.ends_with("Kustomization") {
        return true;
    }
    let Some(extension) = path.extension() else {
        return false;
    };
    MANIFEST_EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}

/// Any entry that cannot be looked at may be a folder of manifests. The exception is a link that leads
/// nowhere and is not named like a manifest.
fn may_hide_manifest(path: &Path, error: &io::Error) -> bool {
    if has_manifest_name(path) || error.kind() == ErrorKind::PermissionDenied {
        return true;
    }
    // A path can also fail for its length or for its number of links, although its entry is sound.
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
        return true;
    };
    let Ok(folder) = folder.canonicalize() else {
        return true;
    };
    let entry = folder.join(name);
    let is_broken_link = entry.is_symlink() && !entry.exists();
    error.kind() != ErrorKind::NotFound && !is_broken_link
}
