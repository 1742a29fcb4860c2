//! What a kustomization needs when its workloads get templates.
//!
//! `namePrefix` and `nameSuffix` rename a ResourceClaimTemplate, but kustomize does not know that pods
//! refer to one. A file under `configurations` tells it, and holds in every overlay of that
//! kustomization, also in those that are kept elsewhere.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::field::{Edit, FieldPath, Step};
use crate::file::{File, name_of};
use crate::object::{Gvk, dra};
use crate::text::sha256;
use crate::yaml::{Source, Span, emit};

const EXPLANATION: &str = "# Tells kustomize where pods name a ResourceClaimTemplate, so that namePrefix and nameSuffix\n# change the reference together with the template.\n";

/// A field in which one kind names a template.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference {
    group: String,
    kind: String,
    /// Kustomize goes through every item of a list, so this has no indexes.
    path: String,
}

impl Reference {
    pub fn new(gvk: &Gvk, pod: &FieldPath) -> Self {
        let field = pod.join("resourceClaims.resourceClaimTemplateName");
        let keys = field.steps().iter().filter_map(|step| match step {
            Step::Key(key) => Some(key.replace('/', "\\/")),
            Step::Index(_) => None,
        });
        Self {
            group: gvk.group.clone(),
            kind: gvk.kind.clone(),
            path: Vec::from_iter(keys).join("/"),
        }
    }

    fn field_spec(&self) -> Value {
        if self.group.is_empty() {
            return json!({"kind": self.kind, "path": self.path});
        }
        json!({"group": self.group, "kind": self.kind, "path": self.path})
    }
}

/// The name and the text of the configuration. A later migration of other kinds adds another file, so
/// no file of the user's is ever replaced.
pub fn configuration(references: &BTreeSet<Reference>) -> (String, String) {
    let field_specs: Vec<Value> = references.iter().map(Reference::field_spec).collect();
    let reference =
        json!({"group": dra::GROUP, "kind": dra::TEMPLATES.kind, "fieldSpecs": field_specs});
    let text = EXPLANATION.to_owned() + &emit(&json!({"nameReference": [reference]}));
    let digest = sha256(text.as_bytes());
    (
        format!("template-references-{}.yaml", &digest[digest.len() - 8..]),
        text,
    )
}

/// A kustomization file that is to list more files.
pub struct KustomizationFile {
    pub file: File,
    pub document: Span,
    value: Value,
}

impl KustomizationFile {
    pub fn open(path: &Path) -> Result<Self, String> {
        let source = Source::open(path)?;
        let with_value = |span: Span| Some((source.parse(&span).ok()?.root?.to_value(), span));
        let (value, document) = source
            .documents()
            .into_iter()
            .find_map(with_value)
            .ok_or("it is empty")?;
        let file = File {
            name: name_of(path),
            path: Some(path.to_owned()),
            source,
        };
        Ok(Self {
            file,
            document,
            value,
        })
    }

    /// The edit that adds a file's name to the list under `key`, unless it is there.
    pub fn adding(&self, key: &'static str, name: &str) -> Option<Edit> {
        let listed = self
            .value
            .get(key)
            .and_then(Value::as_array)
            .into_iter()
            .flatten();
        let is_listed = listed
            .filter_map(Value::as_str)
            .any(|it| it.trim_start_matches("./") == name);
        (!is_listed).then(|| Edit::Append(FieldPath::of(key), json!(name)))
    }
}
