//! Finds a field of a built object in the files that the object was built from.
//!
//! A build renames objects, and patches add to their lists. So a place counts only if it still holds the
//! same thing. Otherwise the report points at the object as a whole.

use std::sync::Arc;

use serde_json::Value;

use super::inputs::{Inputs, Manifest, Origin, SourceContent, SourceFile};
use crate::field::{FieldPath, Step};
use crate::file::{File, name_of};
use crate::object::{Object, ObjectRef};
use crate::yaml::{Source, Span};

/// Where a field of a built object is written.
pub enum Written<'o> {
    /// At a field of an object in a resource or in a patch.
    InObject(&'o Manifest, FieldPath),
    /// In a file that has no such object, as a template does not.
    InText(Arc<File>, Span),
}

impl Origin {
    /// The object as its own file has it, before any kustomization has renamed or moved it.
    pub fn object_as_written(&self, built: &Manifest) -> Option<&ObjectRef> {
        let (reference, _) = self.own_object(built)?;
        Some(reference)
    }

    pub(super) fn trace(&self, built: &Manifest, field: &FieldPath) -> Written<'_> {
        let built_value = value_of(built);
        let field = &existing_part(field, &built_value);
        let Some((reference, own)) = self.own_object(built) else {
            let file = &self.file.content().file;
            let span = self
                .is_template
                .then(|| span_in_template(&file.source, built, field));
            return Written::InText(file.clone(), span.flatten().unwrap_or(0..0));
        };
        // A patch that has a target need not have the object's name, so those that do are tried first.
        let mut patches = Vec::from_iter(self.patches.iter().flat_map(|it| &it.content().objects));
        patches.retain(|(patch, _)| patch.kind == reference.kind);
        patches.sort_by_key(|(patch, _)| patch.name != reference.name);
        for candidate in [own].into_iter().chain(patches.iter().map(|(_, it)| it)) {
            if let Some(path) = same_field(&value_of(candidate), &built_value, field) {
                return Written::InObject(candidate, path);
            }
        }
        Written::InObject(own, FieldPath::of("kind"))
    }

    /// A kustomization adds to both ends of a name, so the longest name within the built one is taken.
    fn own_object(&self, built: &Manifest) -> Option<&(ObjectRef, Manifest)> {
        if self.is_template {
            return None;
        }
        let built = reference_of(built)?;
        let objects = self.file.content().objects.iter();
        let of_kind = objects.filter(|(written, _)| written.kind == built.kind);
        of_kind
            .filter(|(written, _)| built.name.contains(&written.name))
            .max_by_key(|(written, _)| (written.name.len(), written.namespace == built.namespace))
    }
}

impl SourceFile {
    /// A file that cannot be read now is taken to be empty, so that a report can still name it.
    fn content(&self) -> &SourceContent {
        self.content.get_or_init(|| {
            let file = Arc::new(File {
                name: name_of(&self.path),
                path: Some(self.path.clone()),
                source: Source::open(&self.path).unwrap_or_default(),
            });
            let manifests = Inputs::read_in_order(&file).manifests.into_iter();
            let objects = manifests.filter_map(|it| Some((reference_of(&it)?, it)));
            SourceContent {
                objects: objects.collect(),
                file,
            }
        })
    }
}

fn reference_of(manifest: &Manifest) -> Option<ObjectRef> {
    let object = Object::read((*manifest.gvk).clone(), &manifest.json).ok()?;
    Some(object.reference())
}

fn value_of(manifest: &Manifest) -> Value {
    serde_json::from_str(&manifest.json).unwrap_or_default()
}

/// A finding can be about a field that is missing. This gives the path as far as it leads.
fn existing_part(field: &FieldPath, object: &Value) -> FieldPath {
    let mut existing = FieldPath::default();
    for step in field.steps() {
        let longer = match step {
            Step::Key(key) => existing.clone().key(key),
            Step::Index(index) => existing.clone().index(*index),
        };
        if object.pointer(&longer.pointer()).is_none() {
            break;
        }
        existing = longer;
    }
    existing
}

/// The path in `written` of what `built` has at `field`. The items of a list are matched by their names.
fn same_field(mut written: &Value, mut built: &Value, field: &FieldPath) -> Option<FieldPath> {
    let mut path = FieldPath::default();
    for step in field.steps() {
        match step {
            Step::Key(key) => {
                (written, built) = (written.get(&**key)?, built.get(&**key)?);
                path = path.key(key);
            }
            Step::Index(index) => {
                built = built.get(index)?;
                let is_same = |item: &Value| match built.get("name") {
                    Some(name) => item.get("name") == Some(name),
                    None => item == built,
                };
                let position = written.as_array()?.iter().position(is_same)?;
                written = written.get(position)?;
                path = path.index(position);
            }
        }
    }
    (built.is_object() || built.is_array() || written == built).then_some(path)
}

/// The line of a template that starts with the field's last key, if only one does. Failing that, the one
/// line that gives the object's kind.
fn span_in_template(template: &Source, built: &Manifest, field: &FieldPath) -> Option<Span> {
    let last_key = field.steps().iter().rev().find_map(|step| match step {
        Step::Key(key) => Some(key),
        Step::Index(_) => None,
    });
    let only_line_with = |start: String| {
        let mut offsets = template
            .text
            .match_indices(&start)
            .filter_map(|(offset, _)| {
                let line = template.line(template.position(offset).line);
                let before = template.text.get(line.start..offset)?;
                before
                    .trim_matches([' ', '-'])
                    .is_empty()
                    .then_some(offset..line.end)
            });
        offsets.next().filter(|_| offsets.next().is_none())
    };
    last_key
        .and_then(|key| only_line_with(format!("{key}:")))
        .or_else(|| only_line_with(format!("kind: {}", built.gvk.kind)))
}
