//! Finds the objects in one document, which may be an object, a list of them, or something else.

use std::sync::Arc;

use super::inputs::{Inputs, Manifest};
use super::notable_keys::NotableKeys;
use super::spelling::{misspelt_group, misspelt_kind};
use super::variables::take_out_variables;
use crate::facts::{FACT_KINDS, Source};
use crate::failure::{Failure, FailureKind};
use crate::field::FieldPath;
use crate::file::File;
use crate::notice::Notice;
use crate::object::Gvk;
use crate::text::count;
use crate::yaml::{Error, FileBudget, Node, Span};

/// The groups of files that look like objects but configure a tool, and never reach a cluster.
const TOOL_GROUPS: [&str; 2] = ["kustomize.config.k8s.io", "devicegate.io"];

/// A list can have millions of items that are no objects. Past this many failures, they are only counted.
const MAX_FAILURES_IN_DOCUMENT: usize = 100;

/// Reads the document at `span` in the file, as if the file had no other.
pub fn document(file: &Arc<File>, span: &Span) -> Inputs {
    document_within(file, span, &FileBudget::for_file(&file.source.text))
}

/// Reads one of several documents, which share a `budget` for their aliases.
pub(super) fn document_within(file: &Arc<File>, span: &Span, budget: &FileBudget) -> Inputs {
    let parsed = match file.source.parse_packed(span, budget) {
        Ok(parsed) => parsed,
        Err(error) => {
            return Inputs::from_failure(Failure {
                kind: FailureKind::Syntax,
                ..Failure::in_file(file, error)
            });
        }
    };
    let mut inputs = match &parsed.root {
        Some(root) => Inputs::from_node(file, span, root, FieldPath::default()),
        None => Inputs::default(),
    };
    if let Some(notice) = missing_separator_notice(file, &parsed.repeated_keys) {
        inputs.notices.push(notice);
    }
    inputs
}

/// Two objects with no `---` between them are one document, in which the top-level `kind` is repeated.
fn missing_separator_notice(file: &File, repeated_keys: &[Span]) -> Option<Notice> {
    let source = &file.source;
    let kind = repeated_keys.iter().find(|key| {
        &source.text[key.start..key.end] == "kind" && source.position(key.start).column == 1
    })?;
    let message = "kind is given again further down, so kubectl and devicegate see only the later \
                   object; is a --- missing?";
    Some(Notice::about_unjudged(message).at(file, kind.start))
}

impl Inputs {
    /// Reads a file's documents one after another. It uses no thread pool, so a task may wait for it.
    pub fn read_in_order(file: &Arc<File>) -> Self {
        let budget = FileBudget::for_file(&file.source.text);
        let documents = file.source.documents().into_iter();
        documents
            .map(|span| document_within(file, &span, &budget))
            .fold(Self::default(), Self::followed_by)
    }

    /// Reads the objects in `node`, which is at the path `within` in its document.
    pub fn from_node(file: &Arc<File>, document: &Span, node: &Node, within: FieldPath) -> Self {
        let mut reader = Reader {
            file,
            document,
            inputs: Self::default(),
            unlisted_failures: 0,
        };
        reader.read(node, &within, None);
        if reader.unlisted_failures > 0 {
            let more = count(reader.unlisted_failures, "more item");
            let error = Error::at(
                node.span.start,
                format!("{more} of this list cannot be read"),
            );
            reader.inputs.failures.push(Failure::in_file(file, error));
        }
        reader.inputs
    }
}

/// Collects what one document holds.
struct Reader<'a> {
    file: &'a Arc<File>,
    document: &'a Span,
    inputs: Inputs,
    /// How many failures there are past [`MAX_FAILURES_IN_DOCUMENT`].
    unlisted_failures: usize,
}

impl Reader<'_> {
    /// `list` is the type of the list whose `items` hold the node, if any.
    fn read(&mut self, node: &Node, within: &FieldPath, list: Option<&Gvk>) {
        match type_of(node, list) {
            Some(gvk) => self.read_typed(node, within, gvk),
            None => self.read_untyped(node, within, list.is_some()),
        }
    }

    fn read_typed(&mut self, node: &Node, within: &FieldPath, gvk: Gvk) {
        if let Some(message) = misspelt_kind(&gvk) {
            let kind = node.get("kind").unwrap_or(node);
            self.fail(kind, FailureKind::ObjectType, &message);
        } else if let Some(message) = misspelt_group(&gvk) {
            let api_version = node.get("apiVersion").unwrap_or(node);
            self.fail(api_version, FailureKind::ObjectType, &message);
        } else if let Some(items) = items_of_list(node, &gvk) {
            self.read_items(items, within, &gvk);
            self.notice_further_pages(node);
        } else if TOOL_GROUPS.contains(&gvk.group.as_str()) {
            self.inputs.skipped.documents += 1;
        } else {
            self.add_manifest(node, within, gvk);
        }
    }

    /// A node without a type is skipped, unless it seems to be meant as an object or to hold some.
    fn read_untyped(&mut self, node: &Node, within: &FieldPath, is_list_item: bool) {
        let looks_like_object =
            node.get("metadata").is_some() && (node.get("spec").is_some() || is_list_item);
        if looks_like_object && non_empty_text(node, "kind").is_some() {
            let message = "this object has no apiVersion";
            self.fail(node, FailureKind::ObjectType, message);
        } else if looks_like_object && non_empty_text(node, "apiVersion").is_some() {
            self.fail(node, FailureKind::ObjectType, "this object has no kind");
        } else if is_array_of_objects(node) {
            for (index, item) in node.all_items().enumerate() {
                self.read(&item, &within.clone().index(index), None);
            }
        } else if is_list_item && !node.is_null() {
            let message = "this item has no apiVersion and kind";
            self.fail(node, FailureKind::Other, message);
        } else {
            self.inputs.skipped.documents += 1;
        }
    }

    fn read_items(&mut self, items: &Node, within: &FieldPath, list: &Gvk) {
        if !items.is_list() && !items.is_null() {
            self.fail(items, FailureKind::Other, "items must be a list");
            return;
        }
        for (index, item) in items.all_items().enumerate() {
            self.read(&item, &within.join("items").index(index), Some(list));
        }
    }

    fn notice_further_pages(&mut self, list: &Node) {
        let token = list.get("metadata").and_then(|it| it.get("continue"));
        if let Some(token) = token.filter(|it| it.text().is_some_and(|text| !text.is_empty())) {
            let message = "this list is only one page of several; list it again without a limit";
            let notice = Notice::about_unjudged(message).at(self.file, token.span.start);
            self.inputs.notices.push(notice);
        }
    }

    fn add_manifest(&mut self, node: &Node, within: &FieldPath, gvk: Gvk) {
        let Some(mut json) = to_json(node) else {
            let message = "this object cannot be written as JSON";
            self.fail(node, FailureKind::Other, message);
            return;
        };
        let unknown_fields = take_out_variables(&gvk, &mut json).into();
        self.inputs.push(Manifest {
            file: self.file.clone(),
            document: self.document.clone(),
            within: within.clone(),
            gvk: Arc::new(gvk),
            json: json.into(),
            notable_keys: NotableKeys::of(node),
            is_kustomize_patch: false,
            unknown_fields,
            origin: None,
        });
    }

    fn fail(&mut self, node: &Node, kind: FailureKind, message: &str) {
        if self.inputs.failures.len() >= MAX_FAILURES_IN_DOCUMENT {
            self.unlisted_failures += 1;
            return;
        }
        self.inputs.failures.push(Failure {
            kind,
            ..Failure::in_file(self.file, Error::at(node.span.start, message))
        });
    }
}

/// The type that a node declares, or that it takes from the list which holds it.
fn type_of(node: &Node, list: Option<&Gvk>) -> Option<Gvk> {
    let api_version = non_empty_text(node, "apiVersion");
    let kind = non_empty_text(node, "kind");
    match (api_version, kind) {
        (Some(api_version), Some(kind)) => Some(Gvk::new(api_version.trim(), kind.trim())),
        (None, Some(kind)) if is_fact_from_outside_kubernetes(kind) => Some(Gvk::new("", kind)),
        (None, None) => item_type(list?),
        _ => None,
    }
}

/// The items of a `PodList` are Pods. A plain `List` says nothing about its items.
fn item_type(list: &Gvk) -> Option<Gvk> {
    let kind = list.kind.strip_suffix("List")?;
    if kind.is_empty() {
        return None;
    }
    Some(Gvk {
        group: list.group.clone(),
        version: list.version.clone(),
        kind: kind.to_owned(),
    })
}

/// Whether a rule reads this kind although no API server serves it. What gcloud prints is an example: it
/// has a `kind` and no `apiVersion`.
fn is_fact_from_outside_kubernetes(kind: &str) -> bool {
    FACT_KINDS
        .iter()
        .any(|fact| fact.source() == Source::FilesOnly && fact.resource().kind == kind)
}

/// The value of `items`, if the node is a list: its kind says so, or its `items` is a sequence.
fn items_of_list<'n, 'a>(node: &'n Node<'a>, gvk: &Gvk) -> Option<&'n Node<'a>> {
    node.get("items")
        .filter(|items| items.is_list() || gvk.kind.ends_with("List"))
}

/// Whether the node is a bare array of objects, as `jq` and `gcloud --format json` print. kubectl refuses
/// one, but its objects must not pass unseen.
fn is_array_of_objects(node: &Node) -> bool {
    node.all_items().any(|item| {
        item.get("kind").is_some()
            && (item.get("apiVersion").is_some() || item.get("selfLink").is_some())
    })
}

fn non_empty_text<'n>(node: &'n Node, key: &str) -> Option<&'n str> {
    node.get(key)?.text().filter(|text| !text.is_empty())
}

fn to_json(node: &Node) -> Option<String> {
    // JSON is about as long as the YAML that it comes from, so the buffer seldom has to grow.
    let mut json = Vec::with_capacity(node.span.len());
    serde_json::to_writer(&mut json, node).ok()?;
    String::from_utf8(json).ok()
}
