//! Tells which patches and annotations a build may apply to the objects of a file.
//!
//! A kustomization counts for the files that it builds on, directly or through others. Where its
//! objects cannot be traced to files and it is among the inputs or near them, it counts for all.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::gitops;
use super::inputs::Inputs;
use super::kustomization::Kustomization;
use super::overlay_search::search_around;
use super::patch::Patch;
use crate::file::{File, repository_of};
use crate::object::Object;
use crate::yaml::Source;

/// A patch, and the file that lists it.
#[derive(Clone, Copy)]
pub struct ListedPatch<'a> {
    pub patch: &'a Patch,
    pub file: &'a Path,
}

/// The kustomizations around some inputs. The maps hold indexes of `all`, by canonical path.
#[derive(Default)]
pub struct Overlays {
    all: Vec<Overlay>,
    /// The kustomization file of a folder. It is `None` for a folder that has none.
    of_folder: HashMap<PathBuf, Option<usize>>,
    /// The kustomization files that list a file or a folder, as a resource, a component or a patch.
    listed_by: HashMap<PathBuf, Vec<usize>>,
    /// The objects of Flux and Argo CD that deploy a folder, with everything below it.
    deployed_by: HashMap<PathBuf, Vec<usize>>,
    /// The objects of Flux and Argo CD that may deploy any input.
    of_unknown_folder: Vec<usize>,
    /// The kustomization files whose patches may apply to any input.
    of_unknown_objects: Vec<usize>,
    /// The canonical paths of the files that hold the inputs' objects.
    input_files: HashSet<PathBuf>,
    /// The same paths, by those under which the files were opened.
    canonical_paths: HashMap<PathBuf, PathBuf>,
}

struct Overlay {
    kustomization: Kustomization,
    /// The canonical folder by which others can list it. An object of Flux or Argo CD has none.
    folder: Option<PathBuf>,
    /// The canonical folders of its components.
    components: Vec<PathBuf>,
}

impl Overlays {
    /// Reads whatever may build on the inputs. It uses no thread pool, so a task may wait for it.
    pub fn around(inputs: &Inputs) -> Self {
        let mut overlays = Self::default();
        let mut input_files = HashSet::new();
        let mut folders = BTreeSet::new();
        let mut canonical_folders = HashMap::new();
        for file in files_of(inputs) {
            let name = file.path.as_deref().unwrap_or(Path::new(&file.name));
            for object in gitops::read(name, &file.source) {
                overlays.add_gitops_object(object, true);
            }
            if let Some(opened) = &file.path
                && let Some(path) = canonical_file(opened, &mut canonical_folders)
            {
                folders.extend(path.parent().map(Path::to_owned));
                overlays
                    .canonical_paths
                    .insert(opened.clone(), path.clone());
                input_files.insert(path);
            }
        }

        let mut found = search_around(&folders);
        found.manifests.extend(argo_source_files(&folders));
        for path in &found.manifests {
            if !input_files.contains(path)
                && let Ok(source) = Source::open(path)
            {
                for object in gitops::read(path, &source) {
                    overlays.add_gitops_object(object, false);
                }
            }
        }

        let near = canonical(&inputs.kustomizations);
        let mut to_read = near.clone();
        to_read.extend(found.kustomizations);
        for overlay in &overlays.all {
            to_read.extend_from_slice(&overlay.components);
            to_read.extend(canonical(&overlay.kustomization.resources));
        }
        overlays.read_folders(to_read);
        overlays.of_unknown_objects = overlays.untraceable_among(&near);
        overlays.input_files = input_files;
        overlays
    }

    /// Those kustomizations of some folders that are untraceable, or that build on one which is.
    fn untraceable_among(&self, folders: &[PathBuf]) -> Vec<usize> {
        let mut untraceable = BTreeSet::new();
        for (index, overlay) in self.all.iter().enumerate() {
            if let Some(folder) = &overlay.folder
                && !self.is_traceable(&overlay.kustomization)
            {
                untraceable.insert(index);
                untraceable.extend(self.built_on(folder));
            }
        }
        let indexes = folders.iter().filter_map(|it| *self.of_folder.get(it)?);
        indexes.filter(|it| untraceable.contains(it)).collect()
    }

    /// Whether all its objects come from files and kustomizations that are here.
    fn is_traceable(&self, kustomization: &Kustomization) -> bool {
        let resources = &kustomization.resources;
        let found = canonical(resources);
        let is_known = |path: &PathBuf| self.of_folder.get(path) != Some(&None);
        !kustomization.has_other_sources
            && !resources.is_empty()
            && found.len() == resources.len()
            && found.iter().all(is_known)
    }

    fn add_gitops_object(&mut self, kustomization: Kustomization, is_input: bool) {
        let index = self.all.len();
        let file = kustomization.file.canonicalize().ok();
        // Outside a repository nothing marks where its paths start, so a folder may match by chance.
        let is_in_repository = file.as_deref().and_then(repository_of).is_some();
        if is_input && (kustomization.resources.is_empty() || !is_in_repository) {
            self.of_unknown_folder.push(index);
        }
        // Objects that share a file with it are taken to be among those that it deploys.
        if let Some(file) = file {
            self.deployed_by.entry(file).or_default().push(index);
        }
        for folder in canonical(&kustomization.resources) {
            self.deployed_by.entry(folder).or_default().push(index);
        }
        self.all.push(Overlay {
            components: canonical(&kustomization.components),
            folder: None,
            kustomization,
        });
    }

    /// Reads the kustomizations of some canonical folders, and of all the folders that those list.
    fn read_folders(&mut self, mut to_read: Vec<PathBuf>) {
        while let Some(folder) = to_read.pop() {
            if self.of_folder.contains_key(&folder) {
                continue;
            }
            let Some(kustomization) = Kustomization::in_folder(&folder) else {
                self.of_folder.insert(folder, None);
                continue;
            };
            let index = self.all.len();
            let components = canonical(&kustomization.components);
            let resources = canonical(&kustomization.resources);
            for path in resources.into_iter().chain(components.iter().cloned()) {
                if path.is_dir() {
                    to_read.push(path.clone());
                }
                self.listed_by.entry(path).or_default().push(index);
            }
            for file in &kustomization.patch_files {
                self.listed_by.entry(file.clone()).or_default().push(index);
            }
            self.of_folder.insert(folder.clone(), Some(index));
            self.all.push(Overlay {
                kustomization,
                folder: Some(folder),
                components,
            });
        }
    }

    /// The patches that may apply to the objects of one of the inputs' files.
    pub fn patches_for(&self, file: &File) -> Vec<ListedPatch<'_>> {
        let mut listed = Vec::new();
        for overlay in self.with_components(self.of_unknown_objects.iter().copied().collect()) {
            let kustomization = &overlay.kustomization;
            listed.extend(list(&kustomization.patches, kustomization));
        }
        for overlay in self.that_may_build(file) {
            let kustomization = &overlay.kustomization;
            listed.extend(list(&kustomization.patches, kustomization));
            listed.extend(list(&kustomization.annotations, kustomization));
        }
        listed
    }

    /// The kustomization files that list one of the inputs' files themselves.
    pub fn that_list(&self, file: &File) -> BTreeSet<&Path> {
        let indexes = self
            .canonical_path(file)
            .and_then(|path| self.listed_by.get(path));
        let overlays = indexes
            .into_iter()
            .flatten()
            .filter_map(|index| self.all.get(*index));
        overlays
            .map(|overlay| &*overlay.kustomization.file)
            .collect()
    }

    /// The file of a kustomization that may rename the objects of one of the inputs' files.
    pub fn that_renames(&self, file: &File) -> Option<&Path> {
        let mut overlays = self.that_may_build(file).into_iter();
        let overlay = overlays.find(|overlay| overlay.kustomization.renames)?;
        Some(&overlay.kustomization.file)
    }

    /// The namespaces that a build may give to the objects of one of the inputs' files.
    pub fn namespaces_for(&self, file: &File) -> BTreeSet<&str> {
        let overlays = self.that_may_build(file).into_iter();
        overlays
            .filter_map(|overlay| overlay.kustomization.namespace.as_deref())
            .collect()
    }

    /// Whether a build may give an object of one of the inputs' files the label with this key.
    pub fn may_add_label(&self, file: &File, object: &Object, key: &str) -> bool {
        let mut overlays = self.that_may_build(file).into_iter();
        let mut patches = self.patches_for(file).into_iter();
        overlays.any(|overlay| overlay.kustomization.label_words.contains(key))
            || patches.any(|listed| listed.patch.mentions_for(object, key))
    }

    /// The canonical paths of the files that some kustomization lists, and that hold no input.
    pub fn other_files(&self) -> BTreeSet<&Path> {
        let paths = self.listed_by.keys().map(PathBuf::as_path);
        paths
            .filter(|path| !self.input_files.contains(*path) && path.is_file())
            .collect()
    }

    /// Whether one build has both one of the inputs' files and one of [`Self::other_files`].
    pub fn are_built_together(&self, file: &File, other: &Path) -> bool {
        self.canonical_path(file)
            .is_some_and(|path| !self.built_on(path).is_disjoint(&self.built_on(other)))
    }

    /// The canonical path of one of the inputs' files. Standard input has none.
    pub fn canonical_path(&self, file: &File) -> Option<&Path> {
        Some(self.canonical_paths.get(file.path.as_ref()?)?)
    }

    fn that_may_build(&self, file: &File) -> Vec<&Overlay> {
        let mut indexes = BTreeSet::from_iter(self.of_unknown_folder.iter().copied());
        if let Some(path) = self.canonical_path(file) {
            indexes.extend(self.built_on(path));
        }
        self.with_components(indexes)
    }

    /// The overlays whose build includes a file.
    fn built_on(&self, file: &Path) -> BTreeSet<usize> {
        let mut indexes = BTreeSet::new();
        let mut to_follow = vec![file];
        while let Some(path) = to_follow.pop() {
            for folder in path.ancestors() {
                indexes.extend(self.deployed_by.get(folder).into_iter().flatten());
            }
            for &index in self.listed_by.get(path).into_iter().flatten() {
                if indexes.insert(index) {
                    to_follow.extend(self.all.get(index).and_then(|it| it.folder.as_deref()));
                }
            }
        }
        indexes
    }

    /// These overlays with their components, and the components of those.
    fn with_components(&self, mut indexes: BTreeSet<usize>) -> Vec<&Overlay> {
        let mut overlays = Vec::new();
        let mut to_follow: Vec<usize> = indexes.iter().copied().collect();
        while let Some(overlay) = to_follow.pop().and_then(|index| self.all.get(index)) {
            for folder in &overlay.components {
                if let Some(&Some(component)) = self.of_folder.get(folder)
                    && indexes.insert(component)
                {
                    to_follow.push(component);
                }
            }
            overlays.push(overlay);
        }
        overlays
    }
}

fn list<'a>(
    patches: &'a [Patch],
    kustomization: &'a Kustomization,
) -> impl Iterator<Item = ListedPatch<'a>> {
    let file = &kustomization.file;
    patches.iter().map(move |patch| ListedPatch { patch, file })
}

fn files_of(inputs: &Inputs) -> impl Iterator<Item = &File> {
    let by_file = inputs
        .manifests
        .chunk_by(|a, b| Arc::ptr_eq(&a.file, &b.file));
    by_file.filter_map(|manifests| Some(&*manifests.first()?.file))
}

/// Such a file holds no object, so it is not among the manifests of the inputs.
fn argo_source_files(folders: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entries in folders.iter().filter_map(|folder| folder.read_dir().ok()) {
        files.extend(entries.flatten().map(|entry| entry.path()));
    }
    files.retain(|file| gitops::is_argo_source_file(file) && file.is_file());
    files
}

/// A URL, or a path that leads nowhere, is left out.
fn canonical(paths: &[PathBuf]) -> Vec<PathBuf> {
    let paths = paths.iter().filter_map(|path| path.canonicalize().ok());
    paths.collect()
}

/// A file's canonical path. That takes a system call for each part of a path, so the results for the
/// folders are kept in `folders`.
fn canonical_file<'a>(
    file: &'a Path,
    folders: &mut HashMap<&'a Path, Option<PathBuf>>,
) -> Option<PathBuf> {
    if let (Some(folder), Some(name)) = (file.parent(), file.file_name())
        && let Some(folder) = folders
            .entry(folder)
            .or_insert_with(|| folder.canonicalize().ok())
        && !file.is_symlink()
    {
        return Some(folder.join(name));
    }
    file.canonicalize().ok()
}
