//! Inserting a document. Each case is a text before and after, and runs with LF and with CRLF.

use serde_json::{Value, json};

use crate::yaml::editor::insertion::{Insertion, insert_documents};
use crate::yaml::editor::refusal::Refusal;
use crate::yaml::source::Source;

fn insert(text: &str, index: usize, value: &Value) -> Result<String, Refusal> {
    let file = Source::decode(text.into()).unwrap();
    insert_documents(
        &file,
        &[Insertion {
            before: index,
            value: value.clone(),
        }],
    )
    .map(|edited| edited.text)
}

/// Inserts `new: 1` before the document with this index.
#[track_caller]
fn assert_inserts(index: usize, cases: &[[&str; 2]]) {
    let value = json!({"new": 1});
    for [before, after] in cases {
        assert_eq!(
            insert(before, index, &value).as_deref(),
            Ok(*after),
            "{before}"
        );
        if before.contains('\n') {
            let [before, after] = [before, after].map(|text| text.replace('\n', "\r\n"));
            assert_eq!(insert(&before, index, &value), Ok(after), "{before:?}");
        }
    }
}

#[test]
fn a_document_goes_before_the_first() {
    assert_inserts(
        0,
        &[
            ["a: 1\n", "new: 1\n---\na: 1\n"],
            ["a: 1", "new: 1\n---\na: 1"],
            ["---\na: 1\n", "---\nnew: 1\n---\na: 1\n"],
            ["--- # a\na: 1\n", "---\nnew: 1\n--- # a\na: 1\n"],
            ["---\n# a\na: 1\n", "---\nnew: 1\n---\n# a\na: 1\n"],
            [
                "%YAML 1.1\n---\na: 1\n",
                "---\nnew: 1\n...\n%YAML 1.1\n---\na: 1\n",
            ],
        ],
    );
}

#[test]
fn a_licence_stays_at_the_top() {
    assert_inserts(
        0,
        &[
            ["# (c)\na: 1\n", "# (c)\nnew: 1\n---\na: 1\n"],
            ["# (c)\n\n# a\na: 1\n", "# (c)\n\nnew: 1\n---\n# a\na: 1\n"],
            ["# (c)\n---\na: 1\n", "# (c)\n---\nnew: 1\n---\na: 1\n"],
            ["---\n# (c)\n\na: 1\n", "---\n# (c)\n\nnew: 1\n---\na: 1\n"],
            [
                "# (c)\n%YAML 1.1\n---\na: 1\n",
                "# (c)\n---\nnew: 1\n...\n%YAML 1.1\n---\na: 1\n",
            ],
        ],
    );
}

#[test]
fn a_documents_schema_stays_with_it() {
    assert_inserts(
        0,
        &[[
            "# (c)\n# yaml-language-server: a\na: 1\n",
            "# (c)\nnew: 1\n---\n# yaml-language-server: a\na: 1\n",
        ]],
    );
}

#[test]
fn a_document_goes_before_a_later_one() {
    assert_inserts(
        1,
        &[
            [
                "a: 1\n---\n# b\n\nb: 1\n",
                "a: 1\n---\nnew: 1\n---\n# b\n\nb: 1\n",
            ],
            [
                "a: 1\n...\n# b\nb: 1\n",
                "a: 1\n...\n---\nnew: 1\n---\n# b\nb: 1\n",
            ],
            [
                "a: 1\n...\n# b\n---\nb: 1\n",
                "a: 1\n...\n---\nnew: 1\n...\n# b\n---\nb: 1\n",
            ],
            [
                "a: 1\n...\n%YAML 1.1\n---\nb: 1\n",
                "a: 1\n...\n---\nnew: 1\n...\n%YAML 1.1\n---\nb: 1\n",
            ],
            [
                "a: 1\n\u{feff}---\nb: 1\n",
                "a: 1\n\u{feff}---\nnew: 1\n---\nb: 1\n",
            ],
        ],
    );
}

#[test]
fn several_documents_keep_their_order() {
    let file = Source::decode("a: 1\n---\nb: 1\n".into()).unwrap();
    let insertions = [(1, "x"), (0, "y"), (1, "z")].map(|(before, key)| Insertion {
        before,
        value: json!({"new": key}),
    });
    assert_eq!(
        insert_documents(&file, &insertions).unwrap().text,
        "new: \"y\"\n---\na: 1\n---\nnew: x\n---\nnew: z\n---\nb: 1\n"
    );
}

#[test]
fn json_gets_another_object_and_no_marker() {
    assert_inserts(
        0,
        &[[
            "{\n  \"a\": 1\n}\n",
            "{\n  \"new\": 1\n}\n{\n  \"a\": 1\n}\n",
        ]],
    );
    assert_inserts(0, &[["{\"a\":1}\n", "{\"new\": 1}\n{\"a\":1}\n"]]);
    assert_inserts(
        1,
        &[["{\"a\":1}\n{\"b\":1}", "{\"a\":1}\n{\"new\": 1}\n{\"b\":1}"]],
    );
}

#[test]
fn a_document_is_written_like_its_neighbour() {
    let value = json!({"kind": "K", "s": {"l": [{"a": "b"}]}});
    for [neighbour, new] in [
        ["a:\n    b:\n    - c\n", "kind: K\ns:\n    l:\n    - a: b\n"],
        ["a:\n  - b\n", "kind: K\ns:\n  l:\n    - a: b\n"],
        [
            "---\n{\n  a: \"b\",\n}\n",
            "{\n  kind: \"K\",\n  s: {\n    l: [{\n      a: \"b\",\n    }],\n  },\n}\n",
        ],
        [
            "---\n{\"a\": 1}\n",
            "{\"kind\": \"K\", \"s\": {\"l\": [{\"a\": \"b\"}]}}\n",
        ],
    ] {
        let expected = match neighbour.strip_prefix("---\n") {
            Some(body) => format!("---\n{new}---\n{body}"),
            None => format!("{new}---\n{neighbour}"),
        };
        assert_eq!(insert(neighbour, 0, &value), Ok(expected));
    }
}

#[test]
fn what_cannot_be_proven_is_refused() {
    let value = json!({"new": 1});
    for (text, value) in [
        ("a: 1\n---\n[\n", &value),
        ("# empty\n", &value),
        ("a: 1\n", &Value::Null),
        ("{\"a\": 1}\n", &json!([1])),
    ] {
        assert_eq!(insert(text, 0, value), Err(Refusal::Layout), "{text}");
    }
}
