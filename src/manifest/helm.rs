//! Tells an unrendered Helm template from a manifest that is merely broken.

use std::path::Path;

use super::Inputs;
use crate::report::{Failure, File};
use crate::yaml::Error;

/// What only Helm has in an action. Alert rules and Argo's workflows use `{{ }}` too, inside strings.
const HELM_WORDS: [&str; 9] =
    [".Values", ".Release", ".Chart", ".Capabilities", ".Files", "include ", "define ", "toYaml", "nindent"];

/// The error for a template, or `None` when the file is not one.
pub fn as_template(file: &File, read: &Inputs) -> Option<Failure> {
    let text = &file.source.text;
    let first_action = memchr::memmem::find(text.as_bytes(), b"{{")?;
    let is_chart = |folder: &&Path| folder.join("Chart.yaml").exists();
    let absolute = file.path.as_deref().and_then(|path| std::path::absolute(path).ok());
    let chart = absolute
        .iter()
        .flat_map(|path| path.ancestors())
        .filter(|folder| folder.ends_with("templates"))
        .filter_map(Path::parent)
        .find(is_chart);
    let mut actions = text.split("{{").skip(1).filter_map(|rest| Some(rest.split_once("}}")?.0));
    let is_template = chart.is_some()
        || (!read.failures.is_empty()
            && actions.any(|action| HELM_WORDS.iter().any(|word| action.contains(word))));
    let here = std::env::current_dir().unwrap_or_default();
    let chart = chart.map_or("CHART".to_owned(), |chart| {
        Path::new(".").join(chart.strip_prefix(here).unwrap_or(chart)).display().to_string()
    });
    let message = format!(
        "this is an unrendered Helm template; render it first: helm template {chart} | devicegate check -"
    );
    is_template.then(|| Failure::in_file(file, Error::at(first_action, message)))
}
