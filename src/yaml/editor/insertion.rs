//! Inserts documents, and returns the result only if it parses to the old ones and the new ones.

use std::collections::BTreeMap;

use serde_json::Value;

use super::documents;
use super::refusal::Refusal;
use super::splice::spliced;
use crate::yaml::source::Source;
use crate::yaml::stream::DOCUMENT_START;
use crate::yaml::tree::Node;

/// A new document, and the index in [`Source::documents`] of the one that it goes before.
pub struct Insertion {
    pub before: usize,
    pub value: Value,
}

/// A document that the edited file must have. Empty ones do not count.
enum Expected<'a> {
    New(&'a Value),
    Old { text: &'a str, root: Node<'a> },
}

/// Inserts new documents. Those that go before the same document keep their order.
///
/// Every byte of the file stays. The result parses to the same documents, with the new ones in their
/// places. So a file with a document that does not parse is refused, as is an empty neighbour.
pub fn insert_documents(file: &Source, insertions: &[Insertion]) -> Result<Source, Refusal> {
    let mut by_neighbour: BTreeMap<usize, Vec<&Value>> = BTreeMap::new();
    for Insertion { before, value } in insertions {
        by_neighbour.entry(*before).or_default().push(value);
    }
    let mut expected = Vec::new();
    let mut splices = Vec::new();
    for (index, span) in file.documents().into_iter().enumerate() {
        let Some(root) = file.parse(&span).map_err(|_| Refusal::Layout)?.root else {
            continue;
        };
        for value in by_neighbour.remove(&index).unwrap_or_default() {
            splices.push(documents::insert(&file.text, &span, &root, value));
            expected.push(Expected::New(value));
        }
        let text = &file.text[span];
        expected.push(Expected::Old { text, root });
    }
    if !by_neighbour.is_empty() {
        return Err(Refusal::Layout);
    }

    let spliced = spliced(&file.text, splices).ok_or(Refusal::Layout)?;
    let edited = file.with_text(spliced.text);
    if !has_exactly(&edited, &expected) {
        return Err(Refusal::Layout);
    }
    Ok(edited)
}

fn has_exactly(file: &Source, expected: &[Expected]) -> bool {
    let mut expected = expected.iter().peekable();
    for span in file.documents() {
        // Each document is parsed by itself, so one that has kept its text has kept its value.
        let text = &file.text[span.clone()];
        if expected.next_if(|next| next.has_text(text)).is_some() {
            continue;
        }
        let Ok(parsed) = file.parse(&span) else {
            return false;
        };
        if let Some(root) = parsed.root
            && !expected.next().is_some_and(|next| next.has_value(&root))
        {
            return false;
        }
    }
    expected.next().is_none()
}

impl Expected<'_> {
    fn has_text(&self, actual: &str) -> bool {
        match self {
            Self::New(_) => false,
            Self::Old { text, .. } => without_marker_line(text) == without_marker_line(actual),
        }
    }

    fn has_value(&self, actual: &Node) -> bool {
        match self {
            Self::New(value) => actual.to_value() == **value,
            Self::Old { root, .. } => actual.to_value() == root.to_value(),
        }
    }
}

/// A first line that holds only `---` does not change what a document means.
fn without_marker_line(document: &str) -> &str {
    match document.split_once('\n') {
        Some((first, rest)) if first.trim_end() == DOCUMENT_START => rest,
        _ => document,
    }
}
