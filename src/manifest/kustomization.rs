//! Reads one kustomization: what it builds on, and what it does to those objects.

use std::path::{Path, PathBuf};

use super::patch::{Patch, push_keys_and_scalars};
use crate::object::dra;
use crate::yaml::{Node, Source};

/// The names that a kustomization can have. The first one in a folder that can be read counts.
pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// The keys by which a kustomization can make objects out of files that it does not list.
const GENERATORS: [&str; 3] = ["helmCharts", "helmChartInflationGenerator", "generators"];

/// A kustomization file, or the same settings in an object of Flux or Argo CD.
#[derive(Default)]
pub struct Kustomization {
    /// The file that it is written in.
    pub file: PathBuf,
    pub(super) patches: Vec<Patch>,
    /// The annotations that it gives all its objects.
    pub(super) annotations: Vec<Patch>,
    /// The canonical paths of the files that it lists as patches.
    pub patch_files: Vec<PathBuf>,
    /// The files and folders that its objects come from.
    pub resources: Vec<PathBuf>,
    /// The folders of the kustomizations that change its objects as well.
    pub components: Vec<PathBuf>,
    /// Whether it also gets objects from a chart, a generator or the kustomization that uses it.
    pub(super) has_other_sources: bool,
    /// Whether it is a Component, which cannot be built by itself.
    pub is_component: bool,
    pub(super) namespace: Option<String>,
    /// The keys and values of the labels that it gives all its objects, one on each line.
    pub(super) label_words: String,
    /// Whether it adds a prefix or a suffix to the names of its objects.
    pub(super) renames: bool,
}

impl Kustomization {
    /// Reads the kustomization of a folder, if it has one.
    pub fn in_folder(folder: &Path) -> Option<Self> {
        FILE_NAMES.iter().find_map(|name| {
            let file = folder.join(name);
            read_first_document(&file, |root| Self::of_file(&file, root, folder))
        })
    }

    fn of_file(file: &Path, root: &Node, folder: &Path) -> Self {
        let mut kustomization = Self {
            file: file.to_owned(),
            ..Self::default()
        };
        for key in ["resources", "bases"] {
            kustomization.resources.extend(paths_at(root, key, folder));
        }
        kustomization.is_component = root.get("kind").and_then(Node::text) == Some("Component");
        let generates = |key| root.get(key).is_some();
        kustomization.has_other_sources =
            kustomization.is_component || GENERATORS.into_iter().any(generates);
        kustomization.add_settings(root, folder);
        kustomization
    }

    /// Whether one of its patches has a word that `is_wanted` accepts.
    pub fn patches_mention(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        self.patches.iter().any(|patch| patch.has_word(&is_wanted))
    }

    /// The folder that holds its file.
    pub(super) fn folder(&self) -> &Path {
        match self.file.parent() {
            Some(folder) if !folder.as_os_str().is_empty() => folder,
            _ => Path::new("."),
        }
    }

    /// Adds whatever `settings` do to objects. The paths in them start at `folder`.
    pub(super) fn add_settings(&mut self, settings: &Node, folder: &Path) {
        for key in ["patches", "patchesStrategicMerge", "patchesJson6902"] {
            for entry in list_at(settings, key) {
                self.add_patch(entry, folder);
            }
        }
        for entry in list_at(settings, "replacements") {
            self.add_replacement(entry, folder);
        }
        for entry in list_at(settings, "vars") {
            let patch = Patch::new(entry, entry.get("objref"), "");
            self.patches.push(patch);
        }
        for key in ["transformers", "configurations"] {
            for entry in list_at(settings, key) {
                self.add_transformer(entry, folder);
            }
        }
        self.renames |=
            settings.get("namePrefix").is_some() || settings.get("nameSuffix").is_some();
        // In each of these lists, the last key is Flux's.
        for key in ["namespace", "targetNamespace"] {
            if let Some(namespace) = settings.get(key).and_then(Node::text) {
                self.namespace = Some(namespace.into());
            }
        }
        for key in ["labels", "commonLabels", "commonMetadata"] {
            if let Some(labels) = settings.get(key) {
                push_keys_and_scalars(labels, &mut self.label_words);
            }
        }
        for key in ["commonAnnotations", "commonMetadata"] {
            if let Some(annotations) = settings.get(key) {
                self.annotations.push(Patch::of_annotations(annotations));
            }
        }
        self.add_components(settings, folder);
    }

    pub(super) fn add_components(&mut self, settings: &Node, folder: &Path) {
        let components = paths_at(settings, "components", folder);
        self.components.extend(components);
    }

    fn add_patch(&mut self, entry: &Node, folder: &Path) {
        let mut file_content = String::new();
        if let Some(path) = file_named_by(entry, folder) {
            file_content = content_or_nothing(&path);
            self.patch_files.push(path);
        }
        let patch = Patch::new(entry, entry.get("target"), &file_content);
        self.patches.push(patch);
    }

    fn add_replacement(&mut self, entry: &Node, folder: &Path) {
        let from_file = file_named_by(entry, folder)
            .and_then(|path| read_first_document(&path, patches_of_replacement));
        let patches = from_file.unwrap_or_else(|| patches_of_replacement(entry));
        self.patches.extend(patches);
    }

    /// Transformers and configurations are of many kinds, each with its own schema, so they are taken as
    /// plain text. So is any file that a `path:` line in that text names.
    fn add_transformer(&mut self, entry: &Node, folder: &Path) {
        let mut transformer = entry.text().unwrap_or_default().to_owned();
        if let Some(path) = file_named_by(entry, folder) {
            if read_first_document(&path, only_refers_to_claim_templates) == Some(true) {
                return;
            }
            transformer += &content_or_nothing(&path);
        }
        let mut text = String::new();
        for path in transformer.lines().filter_map(path_in_line) {
            text += &content_or_nothing(&folder.join(path));
        }
        text += &transformer;
        self.patches.push(Patch::for_any_object(text));
    }
}

/// Whether a configuration only tells kustomize where pods name their ResourceClaimTemplates, as
/// those that `migrate` writes do. No edit can break that.
fn only_refers_to_claim_templates(configuration: &Node) -> bool {
    let is_to_template =
        |reference: &Node| reference.get("kind").and_then(Node::text) == Some(dra::TEMPLATES.kind);
    let references = list_at(configuration, "nameReference");
    configuration.entries().len() == 1
        && !references.is_empty()
        && references.iter().all(is_to_template)
}

/// The source and the targets of a replacement, or of a list of replacements. Each of them depends on
/// fields as a patch does.
fn patches_of_replacement(replacement: &Node) -> Vec<Patch> {
    let source = replacement.get("source");
    let targets = list_at(replacement, "targets");
    let mut patches = Vec::new();
    for end in source.into_iter().chain(targets) {
        // A target has its selector under `select`, and a source is a selector itself.
        let selector = end.get("select").unwrap_or(end);
        patches.push(Patch::new(end, Some(selector), ""));
    }
    for item in replacement.items() {
        patches.extend(patches_of_replacement(item));
    }
    patches
}

fn list_at<'n, 'a>(node: &'n Node<'a>, key: &str) -> &'n [Node<'a>] {
    node.get(key).map(Node::items).unwrap_or_default()
}

fn paths_at(node: &Node, key: &str, folder: &Path) -> Vec<PathBuf> {
    let names = list_at(node, key).iter().filter_map(Node::text);
    names.map(|name| folder.join(name)).collect()
}

/// The canonical path of the file that an entry names, as its `path` or as its whole value.
fn file_named_by(entry: &Node, folder: &Path) -> Option<PathBuf> {
    let name = entry.get("path").unwrap_or(entry).text()?;
    folder.join(name).canonicalize().ok()
}

/// The value in a line such as `- path: "patch.yaml"`.
fn path_in_line(line: &str) -> Option<&str> {
    let value = line.trim_start_matches([' ', '-']).strip_prefix("path:")?;
    Some(value.trim().trim_matches(['"', '\'']))
}

fn content_or_nothing(path: &Path) -> String {
    Source::open(path)
        .map(|source| source.text)
        .unwrap_or_default()
}

/// Calls `read` with the first document of a file that parses and is not empty, if there is one.
fn read_first_document<T>(path: &Path, read: impl FnOnce(&Node) -> T) -> Option<T> {
    let source = Source::open(path).ok()?;
    let root = source
        .documents()
        .iter()
        .find_map(|document| source.parse(document).ok()?.root)?;
    Some(read(&root))
}
