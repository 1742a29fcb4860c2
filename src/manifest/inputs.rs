//! What reading a command's files yields: manifests, and an account of everything else in them.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::notable_keys::NotableKeys;
use super::variables::UnknownField;
use crate::failure::Failure;
use crate::field::FieldPath;
use crate::file::File;
use crate::notice::Notice;
use crate::object::{Gvk, ObjectRef};
use crate::review;
use crate::yaml::Span;

/// A manifest shares its type with an earlier one that is at most this far back.
const MANIFESTS_SEARCHED_FOR_TYPE: usize = 8;

/// One object, as JSON, and where it came from.
///
/// Its parsed tree is not kept. Few objects need positions, and for those the document is parsed again.
#[derive(Clone)]
pub struct Manifest {
    pub file: Arc<File>,
    /// The YAML document of the file that holds the object.
    pub document: Span,
    /// Where the object is in its document. The path is empty unless the object is an item of a list.
    pub within: FieldPath,
    /// Neighbours of one type share this, which makes a small manifest much smaller.
    pub gvk: Arc<Gvk>,
    pub json: Box<str>,
    pub notable_keys: NotableKeys,
    /// Whether a kustomization lists the object's file as a patch.
    pub is_kustomize_patch: bool,
    /// The fields that hold a variable in the file, and nothing in `json`.
    pub unknown_fields: Box<[UnknownField]>,
    /// If `file` is what kustomize or Helm has built, the files that the object was built from.
    pub origin: Option<Arc<Origin>>,
}

/// Where an object of a build comes from.
pub struct Origin {
    /// The folder of the kustomization or the chart, as reports show it.
    pub build: String,
    pub file: Arc<SourceFile>,
    /// Whether that file is a template, and so has no objects to compare with.
    pub is_template: bool,
    /// The files that the build applies as patches.
    pub patches: Vec<Arc<SourceFile>>,
}

/// A file that a build has used. It is read only if a report has to point into it.
pub struct SourceFile {
    pub path: PathBuf,
    pub(super) content: OnceLock<SourceContent>,
}

pub(super) struct SourceContent {
    pub file: Arc<File>,
    /// Each object, after its name as it is written.
    pub objects: Vec<(ObjectRef, Manifest)>,
}

impl SourceFile {
    pub fn new(path: PathBuf) -> Self {
        Self {
            path,
            content: OnceLock::new(),
        }
    }
}

impl Manifest {
    /// Whether this is a saved AdmissionReview, which holds the object to judge.
    pub fn is_review(&self) -> bool {
        self.gvk.is("admission.k8s.io", review::KIND)
    }

    pub fn is_in_same_document(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.file, &other.file) && self.document == other.document
    }
}

/// How much was passed over without a failure.
#[derive(Clone, Copy, Default, serde::Serialize)]
pub struct Skipped {
    /// Files that are unrendered templates.
    pub templates: usize,
    /// How many of those are not Helm's.
    #[serde(skip)]
    pub other_templates: usize,
    /// Files and folders that `--exclude` or a .devicegateignore has left out.
    pub excluded: usize,
    /// Documents that are not Kubernetes objects.
    pub documents: usize,
}

/// Everything that was read from some documents or files.
#[derive(Default)]
pub struct Inputs {
    /// The manifests are in the order of their files, and of their positions within a file.
    pub manifests: Vec<Manifest>,
    pub failures: Vec<Failure>,
    pub skipped: Skipped,
    /// Messages about what is legal, but probably not what its author meant.
    pub notices: Vec<Notice>,
    /// The folders of the kustomizations near the files.
    pub kustomizations: Vec<PathBuf>,
    /// The kustomizations that are among the files.
    pub kustomization_files: Vec<Arc<File>>,
    /// The files that are named Chart.yaml.
    pub chart_files: Vec<Arc<File>>,
    /// The files that are unrendered Helm templates, whether they were skipped or are failures.
    pub helm_templates: Vec<Arc<File>>,
    /// Standard input, if it was among the files.
    pub stdin: Option<Arc<File>>,
    /// The names of standard input and of the pipes that gave neither an object nor a failure.
    pub empty_streams: Vec<String>,
}

impl Inputs {
    pub(super) fn from_failure(failure: Failure) -> Self {
        Self {
            failures: vec![failure],
            ..Self::default()
        }
    }

    pub fn push(&mut self, mut manifest: Manifest) {
        let latest_first = self.manifests.iter().rev();
        let mut neighbours = latest_first.take(MANIFESTS_SEARCHED_FOR_TYPE);
        if let Some(alike) = neighbours.find(|earlier| earlier.gvk == manifest.gvk) {
            manifest.gvk = alike.gvk.clone();
        }
        self.manifests.push(manifest);
    }

    /// These inputs, followed by what was read from a later document or file.
    pub fn followed_by(mut self, later: Self) -> Self {
        // Copying the manifests of a long list would double their memory.
        if self.manifests.is_empty() {
            self.manifests = later.manifests;
        } else {
            for manifest in later.manifests {
                self.push(manifest);
            }
        }
        self.failures.extend(later.failures);
        self.notices.extend(later.notices);
        self.helm_templates.extend(later.helm_templates);
        self.kustomization_files.extend(later.kustomization_files);
        self.chart_files.extend(later.chart_files);
        self.empty_streams.extend(later.empty_streams);
        self.skipped.templates += later.skipped.templates;
        self.skipped.other_templates += later.skipped.other_templates;
        self.skipped.excluded += later.skipped.excluded;
        self.skipped.documents += later.skipped.documents;
        if self.stdin.is_none() {
            self.stdin = later.stdin;
        }
        self
    }

    /// Whether there is neither an object nor a failure.
    pub fn is_empty(&self) -> bool {
        self.manifests.is_empty() && self.failures.is_empty()
    }

    /// Adds a failure if nothing was read at all, or nothing from a stream. Then neither a wrong path nor a
    /// `helm template` that failed can pass for a clean check.
    pub fn fail_if_empty(&mut self) {
        if !self.is_empty() {
            for name in &self.empty_streams {
                let message = "found no Kubernetes object; check the command that feeds it";
                let failure = Failure::of_file(name.clone(), message.to_owned());
                self.failures.push(failure);
            }
            return;
        }
        let advice = if self.skipped.templates > self.skipped.other_templates {
            "add --render, or render the chart: helm template CHART | devicegate check -"
        } else if self.skipped.excluded > 0 {
            "check the paths, --exclude and .devicegateignore"
        } else if self.stdin.is_some() {
            "check the command that feeds standard input"
        } else {
            "check the paths, and .gitignore"
        };
        let message = format!("found no Kubernetes object; {advice}");
        self.failures.push(Failure::new(message));
    }
}
