//! What kustomize's patches mean for the manifests around them.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::{Found, Manifest};
use crate::field::{Edit, Step};
use crate::object::{Object, WORKLOADS};
use crate::yaml::{Node, Source};

const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// One entry of a kustomization's patches.
pub struct Patch {
    /// `None` when it is written inside the kustomization.
    path: Option<PathBuf>,
    /// Its target and its content together.
    text: String,
    names_its_object: bool,
    names_its_kind: bool,
}

impl Patch {
    /// Whether the edit could make this patch miss its target, fail, or build something invalid.
    pub fn depends_on(&self, object: &Object, edit: &Edit) -> bool {
        let is_target = (!self.names_its_kind || self.text.contains(&object.gvk.kind))
            && (!self.names_its_object || self.text.contains(object.meta.name()));
        let is_about = |step: &Step| match step {
            Step::Key(key) if key == "apiVersion" => self.text.contains(&object.gvk.version),
            Step::Key(key) => {
                ["strategy", "requests", "basic", "source"].contains(&&**key) && self.text.contains(&**key)
            }
            Step::Index(_) => false,
        };
        is_target && edit.path().steps().iter().any(is_about)
    }
}

/// The patches of the kustomizations in the files' folders, and in those just above.
pub fn patches_near(found: &[Found]) -> Vec<Patch> {
    let files = found.iter().filter(|file| !file.is_stdin());
    let folders: BTreeSet<&Path> = files.flat_map(|file| file.path.ancestors().skip(1).take(2)).collect();
    folders.into_iter().flat_map(patches_in).collect()
}

fn patches_in(folder: &Path) -> Vec<Patch> {
    let Some(source) = KUSTOMIZATIONS.iter().find_map(|name| Source::open(&folder.join(name)).ok()) else {
        return Vec::new();
    };
    let Some(root) = source.documents().iter().find_map(|document| source.parse(document).ok()?.root) else {
        return Vec::new();
    };
    let patch = |entry: &Node| {
        let path =
            entry.get("path").unwrap_or(entry).text().and_then(|path| folder.join(path).canonicalize().ok());
        let content = path.as_deref().and_then(|path| Source::open(path).ok()).map(|source| source.text);
        let target = |key| entry.get("target").map(|target| target.get(key).and_then(Node::text));
        let is_pattern = |name: &str| name.contains(['*', '|', '[', '(', '+', '?']);
        Patch {
            text: entry.to_value().to_string() + &content.unwrap_or_default(),
            names_its_object: target("name").is_none_or(|name| name.is_some_and(|name| !is_pattern(name))),
            names_its_kind: target("kind").is_none_or(|kind| kind.is_some_and(|kind| !is_pattern(kind))),
            path,
        }
    };
    let keys = ["patches", "patchesStrategicMerge", "patchesJson6902"];
    keys.into_iter().filter_map(|key| root.get(key)).flat_map(Node::items).map(patch).collect()
}

pub fn mark(patches: &[Patch], manifests: &mut [Manifest]) {
    let paths: HashSet<&PathBuf> = patches.iter().filter_map(|patch| patch.path.as_ref()).collect();
    for manifest in manifests.iter_mut().filter(|_| !paths.is_empty()) {
        let path = manifest.file.path.as_ref().and_then(|path| path.canonicalize().ok());
        manifest.is_patch = path.is_some_and(|path| paths.contains(&path));
    }
}

/// Whether a built-in workload lacks what the API server insists on: an image, or both a selector and
/// labels for it to match.
pub fn looks_like_patch(object: &Object) -> bool {
    let needs_selector = object.gvk.group == "apps";
    let lacks_selector = || object.document().pointer("/spec/selector").is_none();
    WORKLOADS.iter().any(|workload| workload.serves(&object.gvk))
        && object.pods.iter().any(|pod| {
            pod.containers().any(|container| container.get().repository().is_empty())
                || (needs_selector && pod.labels.iter().next().is_none() && lacks_selector())
        })
}
