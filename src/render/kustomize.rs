//! Finds the kustomizations that no other builds on, and builds them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::build::{Build, SourceFiles, name_of_folder, read_output};
use super::tool::{Tool, ToolError};
use crate::file::relative_path;
use crate::manifest::{Kustomization, Manifest, Origin};
use crate::yaml::Source;

/// On request, kustomize names each object's file in this annotation.
const ORIGIN_ANNOTATION: &str = "/metadata/annotations/config.kubernetes.io~1origin";

/// A kustomization to build. All its paths are canonical.
pub struct Overlay {
    pub file: PathBuf,
    folder: PathBuf,
    /// The folders of the kustomizations that it builds on, directly or through others.
    bases: BTreeSet<PathBuf>,
    resource_files: BTreeSet<PathBuf>,
    patch_files: BTreeSet<PathBuf>,
}

/// The kustomizations of these canonical folders, without those that another of them builds on.
pub fn overlays_among(folders: &BTreeSet<PathBuf>) -> Vec<Overlay> {
    let mut known = BTreeMap::new();
    let mut overlays = Vec::from_iter(folders.iter().filter_map(|it| Overlay::at(it, &mut known)));
    // Kustomizations that build on each other in a circle are kept, so that the tool reports them.
    let is_in_circle = |overlay: &Overlay| overlay.bases.contains(&overlay.folder);
    let bases: BTreeSet<PathBuf> = overlays.iter().flat_map(|it| it.bases.clone()).collect();
    overlays.retain(|overlay| !bases.contains(&overlay.folder) || is_in_circle(overlay));
    overlays
}

impl Overlay {
    /// `known` keeps the kustomization of each folder that has been read.
    fn at(folder: &Path, known: &mut BTreeMap<PathBuf, Option<Kustomization>>) -> Option<Self> {
        let own = Kustomization::in_folder(folder).filter(|it| !it.is_component)?;
        let mut overlay = Self {
            file: own.file,
            folder: folder.to_owned(),
            bases: BTreeSet::new(),
            resource_files: BTreeSet::new(),
            patch_files: BTreeSet::new(),
        };
        let mut to_read = vec![folder.to_owned()];
        while let Some(folder) = to_read.pop() {
            let entry = known.entry(folder);
            let Some(next) = entry.or_insert_with_key(|it| Kustomization::in_folder(it)) else {
                continue;
            };
            overlay.patch_files.extend(next.patch_files.iter().cloned());
            let listed = next.resources.iter().chain(&next.components);
            for path in listed.filter_map(|path| path.canonicalize().ok()) {
                if !path.is_dir() {
                    overlay.resource_files.insert(path);
                } else if overlay.bases.insert(path.clone()) {
                    to_read.push(path);
                }
            }
        }
        Some(overlay)
    }

    pub fn build(&self, sources: &SourceFiles, time_limit: Duration) -> Result<Build, ToolError> {
        // A wrapper asks for the origins, so the user's files stay as they are. If it fails, the
        // kustomization is built by itself, for a message that speaks of that alone.
        let wrapper = self.write_wrapper();
        let wrapper_folder = wrapper.as_ref().map(|(_, folder)| folder.as_path());
        let output = match wrapper_folder.map(|folder| run(folder, time_limit)) {
            None | Some(Err(ToolError::Failed { .. })) => run(&self.folder, time_limit)?,
            Some(result) => result?,
        };

        let patches = Vec::from_iter(self.patch_files.iter().map(|path| sources.get(path)));
        let origin_of = |manifest: &Manifest| {
            let file = wrapper_folder.and_then(|folder| file_of(manifest, folder));
            Origin {
                build: name_of_folder(&self.folder),
                file: sources.get(file.as_ref().unwrap_or(&self.file)),
                is_template: false,
                patches: patches.clone(),
            }
        };
        Ok(Build {
            inputs: read_output(&self.file, output, origin_of),
            replaces: self
                .resource_files
                .union(&self.patch_files)
                .cloned()
                .collect(),
        })
    }

    /// Returns the temporary folder, with its canonical path.
    fn write_wrapper(&self) -> Option<(tempfile::TempDir, PathBuf)> {
        let temporary = tempfile::tempdir().ok()?;
        let folder = temporary.path().canonicalize().ok()?;
        // kustomize takes no absolute path to a folder.
        let base = relative_path(&folder, &self.folder);
        let wrapper =
            json!({"resources": [base.to_str()?], "buildMetadata": ["originAnnotations"]});
        std::fs::write(folder.join("kustomization.yaml"), wrapper.to_string()).ok()?;
        Some((temporary, folder))
    }
}

/// No flag turns on a plugin, an exec function or Helm. Files outside a kustomization's folder may be
/// used, as they may under Flux.
fn run(folder: &Path, time_limit: Duration) -> Result<Source, ToolError> {
    let run_as = |name: &'static str, verb: &str| {
        let mut tool = Tool::new(name);
        tool.command.arg(verb).arg(folder);
        tool.command
            .args(["--load-restrictor", "LoadRestrictionsNone"]);
        tool.run(time_limit)
    };
    match run_as("kustomize", "build") {
        Err(ToolError::Missing(_)) => match run_as("kubectl", "kustomize") {
            Err(ToolError::Missing(_)) => Err(ToolError::Missing("kustomize or kubectl")),
            result => result,
        },
        result => result,
    }
}

/// The canonical path of the file that an object comes from. One from a remote base or a generator has
/// none.
fn file_of(manifest: &Manifest, wrapper_folder: &Path) -> Option<PathBuf> {
    let object: Value = serde_json::from_str(&manifest.json).ok()?;
    let annotation = object.pointer(ORIGIN_ANNOTATION)?.as_str()?;
    let annotation = Source::decode(annotation.into()).ok()?;
    let origin = annotation.parse_all().next()?.ok()?.root?;
    if origin.get("repo").is_some() {
        return None;
    }
    wrapper_folder
        .join(origin.get("path")?.text()?)
        .canonicalize()
        .ok()
}
