//! A finding as a report shows it: with its object and, for a manifest, its place in the file.

use std::ops::Deref;
use std::sync::Arc;

use crate::field::FieldPath;
use crate::file::File;
use crate::finding::{Finding, Fix};
use crate::object::{Object, ObjectRef};
use crate::text::{count, first_few};
use crate::yaml::{Position, Span};

/// A finding, and the object that it was found in.
#[derive(Clone)]
pub struct ReportedFinding {
    /// It is private and can only be read, through `Deref`, so no report can change an outcome.
    finding: Finding,
    /// The object that the finding is reported on.
    pub object: ObjectRef,
    /// The controller of the object that has the field.
    pub controller: Option<ObjectRef>,
    /// The object that has the field, when `object` is its top owner.
    pub via: Option<ObjectRef>,
    /// In an audit, how many unfinished pods `object` has.
    pub pods: Option<usize>,
    /// The path from the manifest to the object. It is empty unless the manifest is a saved review.
    pub base: FieldPath,
    /// An object from a cluster has no place.
    pub place: Option<Place>,
    pub build: Option<Box<Build>>,
    /// It stays the same while the rule, the object and its file do. It is empty until the report is
    /// complete; see [`super::Report::add_fingerprints`].
    pub fingerprint: String,
}

/// The build in which something was found, if kustomize or Helm has made the object.
#[derive(Clone)]
pub struct Build {
    /// The folder of each kustomization or chart whose build has the finding.
    pub folders: Vec<String>,
    /// The object before a kustomization has renamed it or moved it, if that is known.
    pub object_as_written: Option<ObjectRef>,
}

/// Where a finding is in a file.
#[derive(Clone)]
pub struct Place {
    pub file: Arc<File>,
    /// The bytes of the finding's field.
    pub span: Span,
    /// The bytes of the finding's related field, if it has one.
    pub related: Option<Span>,
}

/// The part of one line that a report points at.
pub struct Region {
    pub start: Position,
    pub end: Position,
}

impl Deref for ReportedFinding {
    type Target = Finding;

    fn deref(&self) -> &Finding {
        &self.finding
    }
}

impl ReportedFinding {
    pub fn new(finding: Finding, object: &Object) -> Self {
        Self {
            finding,
            object: object.reference(),
            controller: object.meta.controller(),
            via: None,
            pods: None,
            base: FieldPath::default(),
            place: None,
            build: None,
            fingerprint: String::new(),
        }
    }

    /// Records that the finding's fix could not be made, and why.
    pub fn withdraw_fix(&mut self, reason: &str) {
        self.finding.fix = Fix::Unsafe(reason.to_owned());
    }

    /// Adds a sentence to the hint.
    pub fn add_to_hint(&mut self, sentence: &str) {
        self.finding.hint += &format!(". {sentence}");
    }

    /// The object that people edit, which for a build is the one in the source file.
    pub fn object_as_written(&self) -> &ObjectRef {
        let build = self.build.as_ref();
        let written = build.and_then(|build| build.object_as_written.as_ref());
        written.unwrap_or(&self.object)
    }

    /// GitHub and GitLab refuse a result without a file, so this path stands for an object of a cluster.
    pub fn path_in_cluster(&self) -> String {
        let ObjectRef {
            namespace,
            kind,
            name,
            ..
        } = &self.object;
        if namespace.is_empty() {
            format!("cluster/{kind}/{name}")
        } else {
            format!("cluster/namespaces/{namespace}/{kind}/{name}")
        }
    }

    /// Names the object, with its pods and the object that has the field:
    /// "Deployment ml/llm (2 pods), in ReplicaSet llm-7d4b".
    pub fn subject(&self) -> String {
        let mut subject = self.object.to_string();
        let pods = self.pods.unwrap_or(0);
        if pods > 0 && self.object.kind != "Pod" {
            subject += &format!(" ({})", count(pods, "pod"));
        }
        if let Some(via) = &self.via {
            subject += &format!(", in {} {}", via.kind, via.name);
        }
        if let Some(build) = &self.build {
            subject += &format!(", as built in {}", first_few(&build.folders));
        }
        subject
    }

    /// The whole finding in one sentence, for the formats that have only one place for text.
    pub fn sentence(&self) -> String {
        format!(
            "{}: {}: {}; {}",
            self.subject(),
            self.field,
            self.message,
            self.hint
        )
    }
}

impl Place {
    /// The lines and columns of a span of this file, as far as the end of its first line.
    pub fn region(&self, span: &Span) -> Region {
        let source = &self.file.source;
        let start = source.position(span.start);
        let end_of_line = source.line(start.line).end;
        let end = source.position(span.end.min(end_of_line).max(span.start));
        Region { start, end }
    }
}
