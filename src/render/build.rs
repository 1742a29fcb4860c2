//! What goes into a build, and what comes out of it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crate::failure::Failure;
use crate::file::{File, name_of};
use crate::manifest::{Inputs, Manifest, Origin, SourceFile};
use crate::policy::KubernetesVersion;
use crate::yaml::Source;

pub struct Settings<'a> {
    /// The namespace of a chart's release.
    pub namespace: &'a str,
    pub kubernetes_version: KubernetesVersion,
    pub values_files: &'a [PathBuf],
    /// How long one build may take.
    pub time_limit: Duration,
}

pub struct Build {
    pub inputs: Inputs,
    /// The canonical paths of the files and folders that it stands for. They are not judged by themselves.
    pub replaces: Vec<PathBuf>,
}

/// Gives all builds the same [`SourceFile`] for one path, so that it is read once.
#[derive(Default)]
pub struct SourceFiles(Mutex<HashMap<PathBuf, Arc<SourceFile>>>);

impl SourceFiles {
    pub fn get(&self, path: &Path) -> Arc<SourceFile> {
        let mut files = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let new = || Arc::new(SourceFile::new(path.to_owned()));
        files.entry(path.to_owned()).or_insert_with(new).clone()
    }
}

/// Reads what a tool has printed for the kustomization or the Chart.yaml at `path`. The objects take
/// that path as their file's, so they get the facts that are nearest to it.
pub fn read_output(path: &Path, output: Source, origin_of: impl Fn(&Manifest) -> Origin) -> Inputs {
    let file = Arc::new(File {
        name: name_of(path),
        path: None,
        source: output,
    });
    let mut inputs = Inputs::read_in_order(&file);
    for manifest in &mut inputs.manifests {
        manifest.origin = Some(Arc::new(origin_of(manifest)));
    }
    // A position in the output would point at the wrong line of that file.
    for failure in &mut inputs.failures {
        let line = failure.position.map_or(1, |position| position.line);
        let message = format!("at line {line} of what it builds: {}", failure.message);
        *failure = Failure::of_file(file.name.clone(), message);
    }
    for notice in &mut inputs.notices {
        notice.location = None;
        notice.message = format!("in what {} builds: {}", file.name, notice.message);
    }
    inputs.skipped.documents = 0;
    inputs
}

/// The name that reports show for the folder of a build.
pub fn name_of_folder(folder: &Path) -> String {
    let name = name_of(folder);
    if name.is_empty() {
        ".".to_owned()
    } else {
        name
    }
}
