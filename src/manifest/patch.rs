//! Decides whether an edit to an object could break a kustomization's patch.
//!
//! The test is generous on purpose. A field or a name can appear in a patch as a key, in a JSON Pointer, in
//! a dotted path or in YAML inside a string, so it counts wherever the patch mentions it, even as part of
//! a longer word. A needless match only leaves a fix to a person, while a missed one breaks their build.

use serde_json::Value;

use crate::field::{Edit, Step};
use crate::object::Object;
use crate::yaml::{Data, Node};

/// A target's name or kind that has one of these is a regular expression or a template.
const PATTERN_CHARACTERS: [char; 7] = ['*', '|', '[', '(', '+', '?', '{'];

/// Something in a kustomization that depends on objects' fields: a patch, a replacement, a variable or a
/// transformer.
pub struct Patch {
    /// The words of its target and of its content together.
    words: String,
    /// Whether it may apply to an object whose name it does not mention.
    matches_any_name: bool,
    /// Whether it may apply to an object whose kind it does not mention.
    matches_any_kind: bool,
    /// Whether its target has no kind, no group and no exact name.
    has_open_target: bool,
    /// The keys in devicegate's domain that it mentions. It may give them to objects as annotations.
    annotation_keys: Vec<String>,
}

impl Patch {
    /// A patch that is written in `entry`, and in `file_content` if the entry names a file.
    ///
    /// `target` selects its objects. Without one, the patch itself gives the name and kind of its object.
    pub(super) fn new(entry: &Node, target: Option<&Node>, file_content: &str) -> Self {
        let mut words = String::new();
        push_keys_and_scalars(entry, &mut words);
        words.push_str(file_content);
        let matches_any_name = match target {
            Some(target) => !has_exact_value(target, "name"),
            // An ApplicationSet may fill the name in.
            None => words.contains("{{"),
        };
        Self {
            matches_any_name,
            matches_any_kind: target.is_some_and(|target| !has_exact_value(target, "kind")),
            has_open_target: target.is_some_and(|target| {
                matches_any_name && target.get("kind").is_none() && target.get("group").is_none()
            }),
            ..Self::for_any_object(words)
        }
    }

    /// A patch whose targets are not known, so that whatever its text mentions counts for every object.
    pub(super) fn for_any_object(text: String) -> Self {
        Self {
            annotation_keys: devicegate_keys(&text),
            words: text,
            matches_any_name: true,
            matches_any_kind: true,
            has_open_target: false,
        }
    }

    /// A patch that gives every object these annotations, and depends on no field.
    pub(super) fn of_annotations(annotations: &Node) -> Self {
        let mut words = String::new();
        push_keys_and_scalars(annotations, &mut words);
        Self {
            words: String::new(),
            ..Self::for_any_object(words)
        }
    }

    /// The keys of devicegate's annotations that this patch may give an object.
    pub fn annotations_for(&self, object: &Object) -> &[String] {
        if !self.annotation_keys.is_empty() && self.may_apply_to(object) {
            &self.annotation_keys
        } else {
            &[]
        }
    }

    /// Whether the edit could make this patch miss its target, fail, or build something invalid.
    /// `touched_keys` is the `fix_touches` of the rule that the edit comes from.
    pub fn depends_on(&self, object: &Object, edit: &Edit, touched_keys: &[&str]) -> bool {
        self.may_apply_to(object)
            && keys_of(edit).any(|key| self.depends_on_key(object, key, touched_keys))
    }

    /// Whether it may apply to the object, and mentions this key or path.
    pub fn mentions_for(&self, object: &Object, word: &str) -> bool {
        self.mentions_outside(object, word, &[])
    }

    /// Like [`Self::mentions_for`], but the word does not count where it is part of a harmless phrase.
    pub fn mentions_outside(&self, object: &Object, word: &str, harmless: &[&str]) -> bool {
        if !self.may_apply_to(object) {
            return false;
        }
        // A JSON Pointer writes a slash as `~1`, and a dotted path may escape a dot.
        let mut words = self.words.replace("~1", "/").replace("\\.", ".");
        for phrase in harmless {
            words = words.replace(phrase, "\n");
        }
        words.contains(word)
    }

    /// A word is a key, a value or a step of a JSON Pointer. It may be a name such as `nvidia.com/gpu`.
    pub(super) fn has_word(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        let is_separator = |c: char| !c.is_ascii_alphanumeric() && !"./~_-".contains(c);
        self.words
            .split(is_separator)
            .any(|word| match word.strip_prefix('/') {
                Some(pointer) => pointer
                    .split('/')
                    .any(|step| is_wanted(&step.replace("~1", "/"))),
                None => is_wanted(word),
            })
    }

    /// Whether it may change the spec of an object of another kind that is added to the build.
    pub fn may_change_new_objects(&self) -> bool {
        self.has_open_target && self.mentions("spec")
    }

    fn may_apply_to(&self, object: &Object) -> bool {
        let matches_kind = self.matches_any_kind || self.mentions(&object.gvk.kind);
        let matches_name = self.matches_any_name || self.mentions(object.meta.name());
        matches_kind && matches_name
    }

    fn depends_on_key(&self, object: &Object, key: &str, touched_keys: &[&str]) -> bool {
        // A patch that selects its object by version misses it once the version changes.
        if key == "apiVersion" {
            return self.mentions(&object.gvk.version);
        }
        touched_keys.contains(&key) && self.mentions(key)
    }

    fn mentions(&self, word: &str) -> bool {
        self.words.contains(word)
    }
}

/// The keys such as `devicegate.io/allow-surge` in a text, also where they are part of a path.
fn devicegate_keys(text: &str) -> Vec<String> {
    const DOMAIN: &str = "devicegate.io";
    if !text.contains("devicegate") {
        return Vec::new();
    }
    // A JSON Pointer writes a slash as `~1`, and a dotted path may escape a dot.
    let text = text.replace("~1", "/").replace("\\.", ".");
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '-';
    let mut keys = Vec::new();
    for (start, _) in text.match_indices(DOMAIN) {
        let (before, rest) = text.split_at(start);
        let Some(name) = rest[DOMAIN.len()..].strip_prefix('/') else {
            continue;
        };
        let name = name.split(|c| !is_in_name(c)).next().unwrap_or_default();
        let prefix = if before.ends_with("waive.") {
            "waive."
        } else {
            ""
        };
        keys.push(format!("{prefix}{DOMAIN}/{name}"));
    }
    keys
}

/// Whether a target gives one value for `key`, rather than a pattern or nothing.
fn has_exact_value(target: &Node, key: &str) -> bool {
    target
        .get(key)
        .and_then(Node::text)
        .is_some_and(|value| !value.contains(PATTERN_CHARACTERS))
}

/// The keys on an edit's path, and the keys that it moves.
fn keys_of(edit: &Edit) -> impl Iterator<Item = &str> {
    let on_path = edit.path().steps().iter().filter_map(|step| match step {
        Step::Key(key) => Some(&**key),
        Step::Index(_) => None,
    });
    let moved: &[String] = match edit {
        Edit::Nest(_, keys) => keys,
        _ => &[],
    };
    on_path.chain(moved.iter().map(String::as_str))
}

/// Each key and scalar gets a line to itself, so that two of them never spell a word together.
pub(super) fn push_keys_and_scalars(node: &Node, words: &mut String) {
    if let Data::Scalar { .. } = node.data {
        match node.to_value() {
            Value::String(text) => push_line(&text, words),
            other => push_line(&other.to_string(), words),
        }
    }
    for entry in node.entries() {
        push_line(&entry.key, words);
        push_keys_and_scalars(&entry.value, words);
    }
    for item in node.items() {
        push_keys_and_scalars(item, words);
    }
}

fn push_line(word: &str, words: &mut String) {
    words.push_str(word);
    words.push('\n');
}
