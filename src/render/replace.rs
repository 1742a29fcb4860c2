//! Puts what kustomize and Helm build in the place of the files that they build it from.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use rayon::prelude::*;

use super::build::{Build, Settings, SourceFiles};
use super::helm::charts_among;
use super::kustomize::overlays_among;
use super::tool::ToolError;
use crate::failure::Failure;
use crate::file::{File, name_of};
use crate::manifest::Inputs;

/// Builds the kustomizations and charts among the inputs. A build that fails becomes a failure, and its
/// files stay among the inputs as they are.
pub fn render(mut inputs: Inputs, settings: &Settings) -> Result<Inputs> {
    let canonical = |file: &PathBuf| {
        file.canonicalize()
            .with_context(|| format!("cannot use --values {}", file.display()))
    };
    let values_files: Vec<PathBuf> = settings
        .values_files
        .iter()
        .map(canonical)
        .collect::<Result<_>>()?;
    let charts = charts_among(&folders_of(&inputs.chart_files), &values_files);
    if charts.is_empty() && !values_files.is_empty() {
        bail!("--values is for Helm charts, and there is none among the paths");
    }
    let overlays = overlays_among(&folders_of(&kustomization_files(&inputs)));

    let sources = SourceFiles::default();
    let of_overlays = overlays.par_iter();
    let of_overlays =
        of_overlays.map(|it| (it.file.clone(), it.build(&sources, settings.time_limit)));
    let of_charts = charts
        .par_iter()
        .map(|it| (it.file(), it.build(&sources, settings)));
    let results: Vec<(PathBuf, Result<Build, ToolError>)> = of_overlays.chain(of_charts).collect();

    let mut replaced = HashSet::new();
    let mut built = Inputs::default();
    let mut missing_tools = HashSet::new();
    for (file, result) in results {
        match result {
            Ok(build) => {
                replaced.extend(build.replaces);
                built = built.followed_by(build.inputs);
            }
            Err(ToolError::Missing(tool)) if !missing_tools.insert(tool) => {}
            Err(error) => built
                .failures
                .push(Failure::of_file(name_of(&file), error.to_string())),
        }
    }
    remove_replaced(&mut inputs, &replaced);
    Ok(inputs.followed_by(built))
}

/// People also save a Flux Kustomization under that name, which is an object and no kustomization.
fn kustomization_files(inputs: &Inputs) -> Vec<Arc<File>> {
    let with_objects: HashSet<&str> = inputs.manifests.iter().map(|it| &*it.file.name).collect();
    let files = inputs.kustomization_files.iter();
    files
        .filter(|file| !with_objects.contains(&*file.name))
        .cloned()
        .collect()
}

/// The canonical folders that hold these files.
fn folders_of(files: &[Arc<File>]) -> BTreeSet<PathBuf> {
    let folder_of = |file: &Arc<File>| {
        Path::new(".")
            .join(file.path.as_ref()?.parent()?)
            .canonicalize()
            .ok()
    };
    files.iter().filter_map(folder_of).collect()
}

fn remove_replaced(inputs: &mut Inputs, replaced: &HashSet<PathBuf>) {
    let mut answers: HashMap<String, bool> = HashMap::new();
    let mut is_replaced = |name: &str| {
        *answers.entry(name.to_owned()).or_insert_with(|| {
            let path = Path::new(name).canonicalize().unwrap_or_default();
            path.ancestors().any(|it| replaced.contains(it))
        })
    };
    // Standard input may have the name of a file, and is not that file.
    inputs
        .manifests
        .retain(|it| it.file.path.is_none() || !is_replaced(&it.file.name));
    inputs
        .failures
        .retain(|it| !it.file.as_deref().is_some_and(&mut is_replaced));
    inputs
        .notices
        .retain(|it| !it.location.as_ref().is_some_and(|at| is_replaced(&at.file)));
    let rendered = inputs
        .helm_templates
        .extract_if(.., |it| is_replaced(&it.name))
        .count();
    let skipped = &mut inputs.skipped;
    skipped.templates = skipped
        .templates
        .saturating_sub(rendered)
        .max(skipped.other_templates);
}
