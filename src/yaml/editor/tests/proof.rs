//! What the proof refuses, and how it says which change is at fault.

use crate::field::{Edit, FieldPath};
use crate::yaml::editor::proof::{Change, apply};
use crate::yaml::editor::refusal::{ApplyError, Refusal, RefusedChange};
use crate::yaml::source::Source;

fn apply_to_root(text: &str, edit: Edit) -> Result<String, ApplyError> {
    let change = Change {
        within: &FieldPath::default(),
        edits: &[edit],
    };
    apply(&Source::decode(text.into()).unwrap(), &[change]).map(|edited| edited.text)
}

fn refused_for(reason: Refusal) -> Result<String, ApplyError> {
    let refused = RefusedChange { index: 0, reason };
    Err(ApplyError::Refused(vec![refused]))
}

#[test]
fn text_that_parses_to_another_value_is_not_returned() {
    // Without the last `a`, the first one would count.
    let result = apply_to_root("a: 1\nb: 2\na: 3\n", Edit::Remove(FieldPath::of("a")));
    assert_eq!(result, refused_for(Refusal::Layout));
}

#[test]
fn text_without_one_of_the_comments_is_not_returned() {
    for (text, edit) in [
        (
            "a: [1, # one\n  2]\nb: 3\n",
            Edit::Remove(FieldPath::of("a")),
        ),
        ("a: | # one\n  1\nb: 3\n", Edit::Remove(FieldPath::of("a"))),
        ("a: {b: 1 # one\n  }\n", Edit::Unnest(FieldPath::of("a"))),
        ("{a: 1, # one,\n b: 2}\n", Edit::Remove(FieldPath::of("b"))),
    ] {
        assert!(apply_to_root(text, edit).is_err(), "{text}");
    }
}

#[test]
fn text_with_a_comment_beside_another_key_is_not_returned() {
    let text = "a: {b: 1,\n  c: 2} # about c\n";
    let result = apply_to_root(text, Edit::Remove(FieldPath::of("a.c")));
    assert_eq!(result, refused_for(Refusal::Comment));
}

#[test]
fn a_hash_sign_in_a_string_is_no_comment() {
    let result = apply_to_root("a: 'x # y'\nb: 1\n", Edit::Remove(FieldPath::of("a")));
    assert_eq!(result.unwrap().trim(), "b: 1");
}

#[test]
fn a_mapping_that_ends_with_a_merge_is_not_unnested() {
    let text = "a: &a {b: 1}\ns: {inner: {c: 1, <<: *a}}\n";
    let result = apply_to_root(text, Edit::Unnest(FieldPath::of("s.inner")));
    assert_eq!(result, refused_for(Refusal::Layout));
}

#[test]
fn each_refused_change_is_named_with_its_reason() {
    let text = "items:\n- {kind: A}\n- &shared {kind: A}\n- {a: 1}\n";
    let places = [0, 1, 2].map(|index| FieldPath::of("items").index(index));
    let edits = [Edit::Set(FieldPath::of("b"), 1.into())];
    let changes = places.each_ref().map(|within| Change {
        within,
        edits: &edits,
    });
    let refused = |index, reason| RefusedChange { index, reason };
    let expected = vec![
        refused(1, Refusal::Shared),
        refused(2, Refusal::InheritedType),
    ];
    let result = apply(&Source::decode(text.into()).unwrap(), &changes);
    assert_eq!(result.unwrap_err(), ApplyError::Refused(expected));
}

#[test]
fn a_refusal_reads_as_a_sentence() {
    assert_eq!(
        Refusal::Shared.to_string(),
        "the field has a YAML anchor or comes from an alias, so an edit would change other places too"
    );
}
