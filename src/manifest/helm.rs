//! Tells an unrendered Helm template from a manifest that is merely broken.
//!
//! A template is not YAML, so its text and its path are the only evidence. An action is what Go templates
//! call a `{{ ... }}`.

use std::path::{Path, PathBuf};

use super::actions::{Action, GO_OPENING, actions};
use crate::failure::{Failure, FailureKind};
use crate::file::File;
use crate::yaml::{Error, Position, Source};

pub const CHART_FILE: &str = "Chart.yaml";

/// The words that only Helm has in an action. Alert rules, Alertmanager and Argo use `{{ }}` too, inside
/// strings.
const HELM_WORDS: [&str; 8] = [
    ".Values",
    ".Release",
    ".Chart",
    ".Capabilities",
    ".Files",
    "include",
    "toYaml",
    "nindent",
];

/// The words that give a Go template its structure.
const KEYWORDS: [&str; 7] = ["if", "else", "end", "range", "with", "define", "template"];

/// The failure to report if the file is a template. `failures` are those that reading it as YAML gave.
pub fn template_failure(file: &File, failures: &[Failure]) -> Option<Failure> {
    let first_action = memchr::memmem::find(file.source.text.as_bytes(), b"{{")?;
    let chart = match enclosing_chart(file) {
        Some(chart) => for_command_line(&chart),
        None if is_template_outside_chart(&file.source, failures) => "CHART".to_owned(),
        None => return None,
    };
    let message = format!(
        "this is an unrendered Helm template; render it first: \
         helm template {chart} | devicegate check -"
    );
    Some(Failure {
        kind: FailureKind::HelmTemplate,
        ..Failure::in_file(file, Error::at(first_action, message))
    })
}

/// The chart whose `templates` folder holds the file.
pub fn enclosing_chart(file: &File) -> Option<PathBuf> {
    let path = std::path::absolute(file.path.as_deref()?).ok()?;
    path.ancestors()
        .filter(|folder| folder.ends_with("templates"))
        .filter_map(Path::parent)
        .find(|folder| folder.join(CHART_FILE).exists())
        .map(Path::to_owned)
}

/// The path as `./chart` if it is below the working directory, and absolute otherwise.
fn for_command_line(chart: &Path) -> String {
    let working_directory = std::env::current_dir().unwrap_or_default();
    let relative = chart.strip_prefix(working_directory).unwrap_or(chart);
    Path::new(".").join(relative).display().to_string()
}

/// Outside a chart, it must be an action that breaks the file. Otherwise any mistake in a manifest could
/// hide behind an action somewhere else in it.
fn is_template_outside_chart(source: &Source, failures: &[Failure]) -> bool {
    if failures.is_empty() || !has_helm_action(&source.text) {
        return false;
    }
    let mut actions = actions(source);
    actions.retain(|action| action.opening == GO_OPENING);
    let is_broken_by_action = failures
        .iter()
        .filter_map(|failure| failure.position)
        .any(|position| is_at_or_beside_action(&actions, position));
    // An action of Argo's that lacks its quotes breaks a file too, and a string elsewhere may quote Helm.
    let has_template_code = actions
        .iter()
        .flat_map(|action| words_of(action.code))
        .any(|word| is_helm_word(word) || KEYWORDS.contains(&word.trim_matches('-')));
    is_broken_by_action && has_template_code
}

/// Whether an action is on the failure's line, or on the line above or below it. An action in a string
/// breaks nothing, unless the failure is within it, as when it has quotes of its own.
fn is_at_or_beside_action(actions: &[Action], failure: Position) -> bool {
    let first = actions.partition_point(|action| action.start.line + 1 < failure.line);
    actions
        .iter()
        .skip(first)
        .take_while(|action| action.start.line <= failure.line + 1)
        .any(|action| !action.follows_quote || (action.start..action.end).contains(&failure))
}

fn has_helm_action(text: &str) -> bool {
    text.split("{{")
        .skip(1)
        .filter_map(|after_braces| after_braces.split_once("}}"))
        .flat_map(|(code, _)| words_of(code))
        .any(is_helm_word)
}

fn words_of(code: &str) -> impl Iterator<Item = &str> {
    code.split([' ', '\n', '(', ')', '|'])
}

/// Accepts `.Values`, and also `$.Values.image` and the `-include` of `{{-include`.
fn is_helm_word(word: &str) -> bool {
    let word = word.trim_start_matches(['$', '-']);
    HELM_WORDS
        .iter()
        .filter_map(|helm_word| word.strip_prefix(helm_word))
        .any(|rest| rest.is_empty() || rest.starts_with('.'))
}
