//! Reads whole files, in parallel, and decides which of them to skip.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::exclusions::Exclusions;
use super::helm;
use super::inputs::Inputs;
use super::kustomization::FILE_NAMES;
use super::kustomize::Kustomizations;
use super::read;
use super::templates::take_failures_of_actions;
use super::walk::{FoundFile, Walk, walk};
use crate::failure::Failure;
use crate::file::File;
use crate::yaml::{FileBudget, Source};

pub const STDIN_NAME: &str = "<stdin>";

impl Inputs {
    /// Reads files, the YAML and JSON files in folders, and `-` for standard input.
    pub fn open(paths: &[PathBuf]) -> Self {
        Self::open_without(paths, &mut Exclusions::none(), STDIN_NAME)
    }

    /// Like [`Self::open`], but leaves some paths out. Reports call standard input `stdin_name`.
    pub fn open_without(paths: &[PathBuf], exclusions: &mut Exclusions, stdin_name: &str) -> Self {
        let Walk {
            files,
            failures,
            notices,
        } = walk(paths, exclusions);
        let mut of_walk = Self {
            failures,
            notices,
            ..Self::default()
        };
        of_walk.failures.append(&mut exclusions.failures);
        of_walk.skipped.excluded = exclusions.excluded_count();
        let of_files = files
            .par_iter()
            .map(|found| Self::open_file(found, stdin_name))
            .reduce(Self::default, Self::followed_by);
        let mut inputs = of_walk.followed_by(of_files);
        Kustomizations::near(&files).apply_to(&mut inputs);
        inputs
    }

    fn open_file(found: &FoundFile, stdin_name: &str) -> Self {
        let file = match load(found, stdin_name) {
            Ok(file) => Arc::new(file),
            Err(failure) => return Self::from_failure(failure),
        };
        let mut inputs = Self::read(&file, found.is_named);
        if inputs.is_empty() && found.is_stream() {
            inputs.empty_streams.push(file.name.clone());
        }
        if found.is_stdin() {
            inputs.stdin = Some(file);
        }
        inputs
    }

    /// Reads every document of a file.
    ///
    /// A template or a tool's settings file is skipped if it was only met in a folder. If the user
    /// named it (`is_named`), they expect it to be checked, so it is a failure.
    pub fn read(file: &Arc<File>, is_named: bool) -> Self {
        let mut inputs = Self::read_documents(file);
        let name = file.path.as_deref().and_then(Path::file_name);
        if name.is_some_and(|name| FILE_NAMES.iter().any(|it| name == *it)) {
            inputs.kustomization_files.push(file.clone());
        }
        if name.is_some_and(|name| name == helm::CHART_FILE) {
            inputs.chart_files.push(file.clone());
        }
        if let Some(failure) = helm::template_failure(file, &inputs.failures) {
            let mut nothing = Self::default();
            nothing.helm_templates.push(file.clone());
            if is_named {
                nothing.failures.push(failure);
            } else {
                nothing.skipped.templates = 1;
            }
            return nothing;
        }
        if !is_named && !inputs.failures.is_empty() && is_tool_settings(file) {
            let mut nothing = Self::default();
            nothing.skipped.documents = 1;
            return nothing;
        }
        let of_actions = take_failures_of_actions(file, &mut inputs.failures);
        if is_named {
            inputs
                .failures
                .extend(of_actions.into_iter().map(|mut failure| {
                    failure.message += "; if this is a template, check what it renders";
                    failure
                }));
        } else if !of_actions.is_empty() {
            inputs.skipped.templates = 1;
            inputs.skipped.other_templates = 1;
        }
        inputs
    }

    fn read_documents(file: &Arc<File>) -> Self {
        let documents = file.source.documents();
        let budget = FileBudget::for_file(&file.source.text);
        let inputs = documents
            .par_iter()
            .map(|span| read::document_within(file, span, &budget))
            .reduce(Self::default, Self::followed_by);
        if !budget.is_exceeded() {
            return inputs;
        }
        // In parallel, chance decides which documents pass the limit. In order, it is always the same ones.
        drop(inputs);
        Self::read_in_order(file)
    }
}

fn load(found: &FoundFile, stdin_name: &str) -> Result<File, Failure> {
    if found.is_stdin() {
        let source = Source::read(std::io::stdin().lock(), 0)
            .map_err(|message| Failure::of_file(stdin_name.to_owned(), message))?;
        return Ok(File {
            name: stdin_name.to_owned(),
            path: None,
            source,
        });
    }
    let source =
        Source::open(&found.path).map_err(|message| Failure::of_file(found.name(), message))?;
    Ok(File {
        name: found.name(),
        path: Some(found.path.clone()),
        source,
    })
}

/// Whether a file is JSON with comments, as tsconfig.json and devcontainer.json are, and cannot hold an
/// object. Such a file does not parse, so its text is the only evidence.
fn is_tool_settings(file: &File) -> bool {
    let text = &file.source.text;
    file.name.ends_with(".json")
        && (text.contains("//") || text.contains("/*"))
        && !text.contains("apiVersion")
}
