//! Tells a template that is not Helm's, such as one for Go or Jinja, from a file that is merely broken.
//!
//! Each document is taken by itself. So the documents that do parse are still judged, and a mistake in
//! one of them is still an error.

use super::actions::{Action, VARIABLE_OPENING, actions};
use crate::failure::{Failure, FailureKind};
use crate::file::File;
use crate::yaml::Position;

/// Takes out the failures that a template's actions have caused.
pub fn take_failures_of_actions(file: &File, failures: &mut Vec<Failure>) -> Vec<Failure> {
    if failures.is_empty() {
        return Vec::new();
    }
    let mut actions = actions(&file.source);
    // Argo has `{{ }}` in its strings, and Flux has variables. Where those break a value, it is a mistake.
    let is_for_argo = file.source.text.contains("apiVersion: argoproj.io/");
    actions.retain(|it| it.starts_line || !(is_for_argo || it.opening == VARIABLE_OPENING));
    let is_by_action = |failure: &mut Failure| {
        let position = failure
            .position
            .filter(|_| failure.kind == FailureKind::Syntax);
        position.is_some_and(|position| is_broken_by_one_of(&actions, position))
    };
    failures.extract_if(.., is_by_action).collect()
}

/// An action that has a line to itself can make the parser fail on the line above or below. Any other
/// must be on the failure's line, and outside a string unless the failure is within the action.
fn is_broken_by_one_of(actions: &[Action], failure: Position) -> bool {
    let first = actions.partition_point(|action| action.start.line + 1 < failure.line);
    let nearby = actions.iter().skip(first);
    nearby
        .take_while(|action| action.start.line <= failure.line + 1)
        .any(|action| {
            action.starts_line
                || (action.start.line == failure.line && !action.follows_quote)
                || (action.start..action.end).contains(&failure)
        })
}
