//! Finds the manifests that are only patches to others.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::{Found, Manifest};
use crate::object::{Object, WORKLOADS};
use crate::yaml::{Node, Source};

const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// Marks the files that a kustomization in their folder, or in the one above, lists as patches.
pub fn mark_patches(found: &[Found], manifests: &mut [Manifest]) {
    let folders: BTreeSet<&Path> =
        found.iter().flat_map(|file| file.path.ancestors().skip(1).take(2)).collect();
    let patches: HashSet<PathBuf> = folders.into_iter().flat_map(patches_in).collect();
    for manifest in manifests.iter_mut().filter(|_| !patches.is_empty()) {
        let path = manifest.file.path.as_ref().and_then(|path| path.canonicalize().ok());
        manifest.is_patch = path.is_some_and(|path| patches.contains(&path));
    }
}

fn patches_in(folder: &Path) -> Vec<PathBuf> {
    let Some(source) = KUSTOMIZATIONS.iter().find_map(|name| Source::open(&folder.join(name)).ok()) else {
        return Vec::new();
    };
    let Some(root) = source.documents().iter().find_map(|document| source.parse(document).ok()?.root) else {
        return Vec::new();
    };
    let entries = ["patches", "patchesStrategicMerge"]
        .into_iter()
        .filter_map(|key| root.get(key))
        .flat_map(Node::items);
    entries
        .filter_map(|entry| folder.join(entry.get("path").unwrap_or(entry).text()?).canonicalize().ok())
        .collect()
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
