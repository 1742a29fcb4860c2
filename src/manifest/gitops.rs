//! Reads the kustomize settings that Flux and Argo CD keep in objects of their own.

use std::path::{Path, PathBuf};

use super::kustomization::Kustomization;
use super::patch::Patch;
use crate::file::repository_of;
use crate::yaml::{FileBudget, Node, Source};

const GROUPS: [&str; 3] = [
    "kustomize.toolkit.fluxcd.io",
    "helm.toolkit.fluxcd.io",
    "argoproj.io",
];
const KINDS: [&str; 4] = [
    "Kustomization",
    "HelmRelease",
    "Application",
    "ApplicationSet",
];

/// Argo CD reads more settings for a folder from the files in it whose names start with this.
const ARGO_SOURCE_FILE: &str = ".argocd-source";

/// A path has a variable or a wildcard from the first of these on.
const PATTERN_CHARACTERS: [char; 3] = ['{', '$', '*'];

/// One kustomization for each such object in a file. Its `resources` are the folders that it
/// deploys, as far as they are found here.
pub fn read(file: &Path, source: &Source) -> Vec<Kustomization> {
    let is_source_file = is_argo_source_file(file);
    let mut kustomizations = Vec::new();
    if !is_source_file && !mentions_a_group(&source.text) {
        return kustomizations;
    }
    let reader = Reader {
        file,
        roots: possible_roots(file),
    };
    let budget = FileBudget::for_file(&source.text);
    for span in source.documents() {
        if !is_source_file && !mentions_a_group(&source.text[span.clone()]) {
            continue;
        }
        let parsed = source.parse_within(&span, &budget).ok();
        let Some(root) = parsed.and_then(|parsed| parsed.root) else {
            continue;
        };
        if is_source_file {
            let folder = reader.roots.iter().take(1).cloned().collect();
            kustomizations.push(reader.kustomization(&root, folder));
        } else {
            reader.add_objects(&root, &mut kustomizations);
        }
    }
    kustomizations
}

pub fn is_argo_source_file(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default();
    name.to_string_lossy().starts_with(ARGO_SOURCE_FILE)
}

/// This only spares most documents from being parsed.
fn mentions_a_group(text: &str) -> bool {
    GROUPS.iter().any(|group| text.contains(group))
}

/// The folders that the paths in a file may start at, from the file's own up to its repository's.
/// They start at the root of a source, and the object names that source only by a URL.
fn possible_roots(file: &Path) -> Vec<PathBuf> {
    let Ok(file) = file.canonicalize() else {
        return Vec::new();
    };
    let top = repository_of(&file).unwrap_or(Path::new("/"));
    let folders = file.ancestors().skip(1);
    folders
        .take_while(|folder| folder.starts_with(top))
        .map(Path::to_owned)
        .collect()
}

struct Reader<'a> {
    file: &'a Path,
    roots: Vec<PathBuf>,
}

impl Reader<'_> {
    /// An object may be inside a list or inside another object, so this looks at every depth.
    fn add_objects(&self, node: &Node, kustomizations: &mut Vec<Kustomization>) {
        if is_gitops_object(node)
            && let Some(spec) = node.get("spec")
        {
            kustomizations.push(self.kustomization(spec, self.deployed_folders(spec)));
            return;
        }
        for child in children(node) {
            self.add_objects(child, kustomizations);
        }
    }

    fn kustomization(&self, spec: &Node, folders: Vec<PathBuf>) -> Kustomization {
        let mut kustomization = Kustomization {
            file: self.file.to_owned(),
            ..Kustomization::default()
        };
        // A Flux Kustomization has the settings in its spec. The other kinds have them under
        // `kustomize`, in each source, post-renderer or template.
        let mut all_settings = vec![spec];
        find_values(spec, "kustomize", &mut all_settings);
        let own_folder = kustomization.folder().to_owned();
        for settings in all_settings {
            kustomization.add_settings(settings, folders.first().unwrap_or(&own_folder));
            for folder in folders.iter().skip(1) {
                kustomization.add_components(settings, folder);
            }
        }
        // This is a Go template, so it can only be taken as text.
        if let Some(template) = spec.get("templatePatch").and_then(Node::text) {
            let patch = Patch::for_any_object(template.to_owned());
            kustomization.patches.push(patch);
        }
        kustomization.resources = folders;
        kustomization
    }

    fn deployed_folders(&self, spec: &Node) -> Vec<PathBuf> {
        let mut values = Vec::new();
        find_values(spec, "path", &mut values);
        find_values(spec, "chart", &mut values);
        let mut paths: Vec<&str> = values.into_iter().filter_map(Node::text).collect();
        // Without a path, a Flux Kustomization deploys its whole source.
        if paths.is_empty() && spec.get("sourceRef").is_some() {
            paths.push("");
        }
        let mut folders = Vec::new();
        for path in paths {
            let path = fixed_part(path).trim_start_matches('/');
            folders.extend(self.roots.iter().map(|root| root.join(path)));
        }
        folders.retain(|folder| folder.is_dir());
        folders
    }
}

fn is_gitops_object(node: &Node) -> bool {
    let text = |key| node.get(key).and_then(Node::text).unwrap_or_default();
    let group = text("apiVersion").split('/').next().unwrap_or_default();
    GROUPS.contains(&group) && KINDS.contains(&text("kind"))
}

/// The folders of a path that come before any variable: `apps` for `apps/{{name}}/prod`.
fn fixed_part(path: &str) -> &str {
    let Some((before, _)) = path.split_once(PATTERN_CHARACTERS) else {
        return path;
    };
    before.rsplit_once('/').map_or("", |(folders, _)| folders)
}

/// Finds the values of a key at any depth. Patches and a chart's values are the user's own data,
/// so they are passed over.
fn find_values<'n, 'a>(node: &'n Node<'a>, key: &str, values: &mut Vec<&'n Node<'a>>) {
    const USER_DATA: [&str; 5] = [
        "values",
        "valuesObject",
        "patches",
        "patchesStrategicMerge",
        "patchesJson6902",
    ];
    values.extend(node.get(key));
    for entry in node.entries() {
        if !USER_DATA.contains(&&*entry.key) {
            find_values(&entry.value, key, values);
        }
    }
    for item in node.items() {
        find_values(item, key, values);
    }
}

fn children<'n, 'a>(node: &'n Node<'a>) -> impl Iterator<Item = &'n Node<'a>> {
    let values = node.entries().iter().map(|entry| &entry.value);
    values.chain(node.items())
}
