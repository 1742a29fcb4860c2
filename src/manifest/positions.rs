//! Finds where the fields of a manifest are in its file.

use std::cell::OnceCell;
use std::sync::Arc;

use super::inputs::Manifest;
use super::tracing_back::Written;
use crate::failure::Failure;
use crate::field::FieldPath;
use crate::file::File;
use crate::yaml::{Error, FileBudget, Node, Span};

/// The positions in one document, which all of its manifests share. Most documents have nothing to
/// point at, so it is parsed on first use.
#[derive(Default)]
pub struct Positions<'m> {
    tree: OnceCell<Option<Node<'m>>>,
}

impl<'m> Positions<'m> {
    /// The file and the text to point at for a field. For an object of a build, they are among the files
    /// that it was built from. Every call must be for a manifest of the same document.
    pub fn locate(&self, manifest: &'m Manifest, field: &FieldPath) -> (Arc<File>, Span) {
        match manifest.origin.as_ref().map(|it| it.trace(manifest, field)) {
            None => (manifest.file.clone(), self.span_of(manifest, field)),
            Some(Written::InObject(source, field)) => Positions::default().locate(source, &field),
            Some(Written::InText(file, span)) => (file, span),
        }
    }

    fn span_of(&self, manifest: &'m Manifest, field: &FieldPath) -> Span {
        match self.tree.get_or_init(|| tree_of(manifest)) {
            Some(root) => root.locate(&manifest.within.concat(field)),
            None => manifest.document.clone(),
        }
    }

    pub fn failure_at(
        &self,
        manifest: &'m Manifest,
        field: &FieldPath,
        message: String,
    ) -> Failure {
        let (file, span) = self.locate(manifest, field);
        Failure::in_file(&file, Error::at(span.start, message))
    }
}

fn tree_of(manifest: &Manifest) -> Option<Node<'_>> {
    let source = &manifest.file.source;
    // The document was within the budget of its file when it was first read.
    let budget = FileBudget::for_file(&source.text);
    source.parse_packed(&manifest.document, &budget).ok()?.root
}
