//! Makes changes in a text, and returns the result only if it parses to what they mean.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::collections::last_descendant;
use super::comments;
use super::edits;
use super::outline::Outline;
use super::refusal::{ApplyError, Refusal, RefusedChange};
use super::splice::{Splice, Spliced, spliced};
use crate::field::{Edit, FieldPath};
use crate::yaml::source::Source;
use crate::yaml::span::LINE_BREAKS;
use crate::yaml::tree::Node;

/// Edits to one object. They are made in order, and either all are made or none.
#[derive(Clone, Copy)]
pub struct Change<'a> {
    /// The object's place in the document. It is empty unless the object is an item of a list.
    pub within: &'a FieldPath,
    /// The edits, whose paths start at the object.
    pub edits: &'a [Edit],
}

/// Makes those of the changes that can be made, and returns the others in their order.
///
/// It makes them together, so that a long list is not parsed again for each item. If that fails and no
/// change is known to be at fault, it halves them until the faulty one is alone.
pub fn apply_possible(document: &mut Source, changes: &[Change]) -> Vec<RefusedChange> {
    let mut refused = Vec::new();
    let mut batches = vec![Vec::from_iter(0..changes.len())];
    while let Some(mut batch) = batches.pop() {
        let of_batch: Vec<Change> = batch
            .iter()
            .filter_map(|index| changes.get(*index))
            .copied()
            .collect();
        if of_batch.is_empty() {
            continue;
        }
        match (apply(document, &of_batch), &*batch) {
            (Ok(edited), _) => *document = edited,
            (Err(ApplyError::Refused(refusals)), _) => {
                let reasons: BTreeMap<usize, Refusal> =
                    refusals.iter().map(|it| (it.index, it.reason)).collect();
                let mut others = Vec::new();
                for (position, index) in batch.into_iter().enumerate() {
                    match reasons.get(&position) {
                        Some(&reason) => refused.push(RefusedChange { index, reason }),
                        None => others.push(index),
                    }
                }
                batches.push(others);
            }
            (Err(ApplyError::Unproven), &[index]) => refused.push(RefusedChange {
                index,
                reason: Refusal::Layout,
            }),
            (Err(ApplyError::Unproven), _) => {
                let second_half = batch.split_off(batch.len() / 2);
                batches.extend([second_half, batch]);
            }
        }
    }
    refused.sort_by_key(|change| change.index);
    refused
}

/// Makes changes to different objects in a source that holds one document.
///
/// The result parses to exactly what [`Edit::apply`] makes of the document's value, and has every
/// comment in its place.
pub fn apply<'a>(document: &Source, changes: &[Change<'a>]) -> Result<Source, ApplyError> {
    // Each pass parses the text again, so edits that are likely to be independent share one. The proof
    // fails if they are not, and then each edit gets the positions that the one before it leaves.
    let mut root = parse_root(document)?;
    let passes_of = |change: &Change<'a>| shared_passes(change, &root);
    let shared: Vec<Passes> = changes.iter().map(passes_of).collect();
    if shared.iter().flatten().any(|pass| pass.len() > 1) {
        if let Ok(edited) = apply_in_passes(document, root, changes, &shared) {
            return Ok(edited);
        }
        root = parse_root(document)?;
    }
    let one_by_one = |change: &Change<'a>| change.edits.chunks(1).collect();
    let single: Vec<Passes> = changes.iter().map(one_by_one).collect();
    apply_in_passes(document, root, changes, &single)
}

/// The edits of one change, in runs that are each made at once.
type Passes<'a> = Vec<&'a [Edit]>;

fn shared_passes<'a>(change: &Change<'a>, root: &Node) -> Passes<'a> {
    // Removing the only key of a mapping, or one in flow style, touches the place where a new key goes.
    let removes_whole_lines = |path: &FieldPath| {
        let parent = path.split_key().map(|(parent, _)| parent);
        let mapping = parent.and_then(|parent| root.at(change.within)?.at(&parent));
        mapping.is_some_and(|mapping| !mapping.is_flow() && mapping.entries().len() > 1)
    };
    let can_follow_appends = |edit: &Edit| match edit {
        Edit::Append(..) => true,
        Edit::Remove(path) => removes_whole_lines(path),
        _ => false,
    };
    if !change.edits.is_empty() && change.edits.iter().all(can_follow_appends) {
        return vec![change.edits];
    }
    let are_alike = |a: &Edit, b: &Edit| {
        matches!(
            (a, b),
            (Edit::Append(..), Edit::Append(..)) | (Edit::Remove(_), Edit::Remove(_))
        )
    };
    change.edits.chunk_by(are_alike).collect()
}

/// Each pass makes the next edits of every change, so a long list is not parsed again for each item.
/// `root` is what the document parses to, and `passes` has an item for each change.
fn apply_in_passes(
    document: &Source,
    root: Node,
    changes: &[Change],
    passes: &[Passes],
) -> Result<Source, ApplyError> {
    let mut expected = root.to_value();
    let had_unended_scalar = ends_in_unended_block_scalar(&document.text, &root);

    let mut remaining: Vec<_> = passes.iter().map(|runs| runs.iter().copied()).collect();
    let mut next_pass = || {
        let mut pass = Vec::new();
        for (change, runs) in changes.iter().zip(&mut remaining) {
            let edits = runs.next().unwrap_or_default();
            pass.push(Change { edits, ..*change });
        }
        pass
    };
    let mut edited = make_pass(document, root, &next_pass(), &mut expected)?;
    loop {
        let pass = next_pass();
        if pass.iter().all(|change| change.edits.is_empty()) {
            break;
        }
        edited = make_pass(&edited, parse_root(&edited)?, &pass, &mut expected)?;
    }

    let root = parse_root(&edited)?;
    prove_value(&root.to_value(), &expected, changes)?;
    if ends_in_unended_block_scalar(&edited.text, &root) != had_unended_scalar {
        return Err(ApplyError::Unproven);
    }
    Ok(edited)
}

fn prove_value(actual: &Value, expected: &Value, changes: &[Change]) -> Result<(), ApplyError> {
    if actual == expected {
        return Ok(());
    }
    let mut refused = Vec::new();
    for (index, change) in changes.iter().enumerate() {
        let object = change.within.pointer();
        if actual.pointer(&object) != expected.pointer(&object) {
            let reason = Refusal::Layout;
            refused.push(RefusedChange { index, reason });
        }
    }
    if refused.is_empty() {
        return Err(ApplyError::Unproven);
    }
    Err(ApplyError::Refused(refused))
}

/// Whether a text ends inside a block scalar, with no line ending. Like kubectl, the parser gives that
/// scalar a final line break. kustomize does not, so in its build a line below would change the value.
fn ends_in_unended_block_scalar(text: &str, root: &Node) -> bool {
    let last = last_descendant(root);
    let has_final_break = last.text().is_some_and(|value| value.ends_with('\n'));
    let written = text.get(last.span.clone()).unwrap_or_default();
    let is_quoted_string = written.starts_with('"') && written.ends_with("\\n\"");
    has_final_break
        && last.span.end == text.len()
        && !is_quoted_string
        && !text.trim_end_matches(' ').ends_with(LINE_BREAKS)
}

/// Makes all the edits of these changes at once, both in the text and in `expected`. `root` is what the
/// document parses to.
fn make_pass(
    document: &Source,
    root: Node,
    changes: &[Change],
    expected: &mut Value,
) -> Result<Source, ApplyError> {
    let mut splices = Vec::new();
    let mut refused = Vec::new();
    // The index of each change that takes part, by the offset of its object.
    let mut objects = BTreeMap::new();
    for (index, change) in changes.iter().enumerate() {
        if change.edits.is_empty() {
            continue;
        }
        let Some(object) = root.at(change.within) else {
            let reason = Refusal::Layout;
            refused.push(RefusedChange { index, reason });
            continue;
        };
        let mut by_edit = Vec::new();
        for edit in change.edits {
            match make_edit(&document.text, object, change.within, edit, expected) {
                Ok(more) => by_edit.push((depth_of(edit, object), more)),
                Err(reason) => refused.push(RefusedChange { index, reason }),
            }
        }
        // A collection can end where its parent does. What is added to the inner one must come first.
        by_edit.sort_by_key(|(depth, _)| Reverse(*depth));
        splices.extend(by_edit.into_iter().flat_map(|(_, more)| more));
        objects.insert(object.span.start, index);
    }
    if !refused.is_empty() {
        return Err(ApplyError::Refused(refused));
    }
    let Spliced { text, offsets } = spliced(&document.text, splices).ok_or(ApplyError::Unproven)?;
    let edited = document.with_text(text);

    // This spares a text without comments one parse in each pass.
    if document.text.contains('#') {
        let before = Outline::new(document, &root);
        drop(root);
        let after = Outline::new(&edited, &parse_root(&edited)?);
        let disturbed = comments::disturbed(&before, &after, &offsets);
        if !disturbed.is_empty() {
            return Err(blame_for_comments(&disturbed, &objects));
        }
    }
    Ok(edited)
}

/// How deep in the object the collection is that an edit changes.
fn depth_of(edit: &Edit, object: &Node) -> usize {
    let extends_a_list = matches!(edit, Edit::Append(path, _) if object.at(path).is_some());
    edit.path().steps().len() + usize::from(extends_a_list)
}

/// Refuses, for the comment at each offset, the change to the nearest object that starts above it.
fn blame_for_comments(comments: &[usize], objects: &BTreeMap<usize, usize>) -> ApplyError {
    let mut indexes = BTreeSet::new();
    for comment in comments {
        let above = objects.range(..comment).next_back();
        if let Some((_, index)) = above.or(objects.first_key_value()) {
            indexes.insert(*index);
        }
    }
    let reason = Refusal::Comment;
    let refuse = |index| RefusedChange { index, reason };
    ApplyError::Refused(indexes.into_iter().map(refuse).collect())
}

/// Makes one edit in `expected`, and returns the splices that make it in the text. `object` is the
/// node at `within`.
fn make_edit(
    text: &str,
    object: &Node,
    within: &FieldPath,
    edit: &Edit,
    expected: &mut Value,
) -> Result<Vec<Splice>, Refusal> {
    let is_list_item = !within.steps().is_empty();
    if is_list_item && object.get("kind").is_none() {
        return Err(Refusal::InheritedType);
    }
    let expected_object = expected
        .pointer_mut(&within.pointer())
        .ok_or(Refusal::Layout)?;
    edit.apply(expected_object).ok_or(Refusal::Overwrite)?;
    edits::splices(text, object, edit)
}

fn parse_root(document: &Source) -> Result<Node<'_>, ApplyError> {
    let parsed = document.parse(&(0..document.text.len())).ok();
    parsed
        .and_then(|parsed| parsed.root)
        .ok_or(ApplyError::Unproven)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The text that the edits give in one pass, without the fallback to several.
    fn in_one_pass(text: &str, edits: &[Edit]) -> Option<String> {
        let document = Source::decode(text.into()).unwrap();
        let within = &FieldPath::default();
        let change = Change { within, edits };
        let root = parse_root(&document).ok()?;
        let passes = shared_passes(&change, &root);
        assert_eq!(passes.len(), 1);
        let edited = apply_in_passes(&document, root, &[change], &[passes]);
        edited.ok().map(|it| it.text)
    }

    #[test]
    fn a_new_list_and_an_item_of_the_last_list_share_a_pass() {
        let edits = [
            Edit::Append(FieldPath::of("spec.new"), json!("c")),
            Edit::Append(FieldPath::of("spec.old"), json!("b")),
        ];
        assert_eq!(
            in_one_pass("spec:\n  old:\n  - a\n", &edits).as_deref(),
            Some("spec:\n  old:\n  - a\n  - b\n  new:\n  - c\n")
        );
    }

    #[test]
    fn a_new_list_and_the_removal_of_the_last_key_share_a_pass() {
        let edits = [
            Edit::Append(FieldPath::of("spec.new"), json!("c")),
            Edit::Remove(FieldPath::of("spec.last")),
        ];
        assert_eq!(
            in_one_pass("spec:\n  first:\n  - a\n  last: 1\n", &edits).as_deref(),
            Some("spec:\n  first:\n  - a\n  new:\n  - c\n")
        );
    }
}
