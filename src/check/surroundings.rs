//! What the manifests say about each other: the facts and the owners that a cluster would know.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use super::kinds;
use crate::facts::Facts;
use crate::file::{File, without_dots};
use crate::manifest::{Manifest, devicegate_labels};
use crate::notice::Notice;
use crate::object::Object;
use crate::owners::Owners;
use crate::policy::{LabelValue, Mode, Policy};

/// What a set of manifests says about the cluster that they are for.
#[derive(Default)]
pub struct Surroundings {
    pub facts: Facts,
    /// The facts that depend on where a file is. If an object is defined in more than one way, as happens
    /// with a folder for each environment, each definition is kept under its file and under every folder
    /// above that file. A local definition is kept only under its file and that file's folder.
    facts_by_path: HashMap<PathBuf, Facts>,
    /// The paths above are made absolute with this, so that files can be named in both ways.
    working_folder: PathBuf,
    pub owners: Owners,
    /// Messages about namespaces whose definitions have different labels.
    pub notices: Vec<Notice>,
}

/// An object, and the manifest that defines it.
pub struct Definition<'m> {
    pub manifest: &'m Manifest,
    pub object: Object<'m>,
    /// Whether it counts only for the files in its own folder and below.
    pub is_local: bool,
}

impl Definition<'_> {
    fn identity(&self) -> Identity<'_> {
        Identity {
            kind: &self.object.gvk.kind,
            namespace: &self.object.meta.namespace,
            name: self.object.meta.name(),
        }
    }
}

/// What two definitions of the same object have in common.
#[derive(PartialEq, Eq, Hash)]
struct Identity<'a> {
    kind: &'a str,
    namespace: &'a str,
    name: &'a str,
}

/// Orders the definitions of a namespace from the most lenient to the strictest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Strictness {
    mode: Mode,
    /// How many of devicegate's other labels it has. This counts only between equal modes.
    other_labels: usize,
}

/// Whether a manifest can say anything about another. Most cannot, and need not be read twice.
pub fn is_informative(manifest: &Manifest) -> bool {
    if kinds::is_always_fact(&manifest.gvk) {
        return true;
    }
    // A pod spec may share its volumes with others, and an object from a cluster may own or use others.
    let keys = manifest.notable_keys;
    !manifest.is_review() && (keys.persistent_volume_claim || keys.uid)
}

impl Surroundings {
    /// An object is many times as large as its text, so the definitions are taken one at a time. If some
    /// are in conflict, `definitions` is called again to find those.
    pub fn new<'m, I>(definitions: impl Fn() -> I, policy: &Policy) -> Self
    where
        I: Iterator<Item = Definition<'m>>,
    {
        let mut surroundings = Self::default();
        // Only a hash of each identity is kept. If two collide, `add_conflicts_among` tells them apart.
        let hasher = RandomState::new();
        let mut first_manifests: HashMap<u64, &Manifest> = HashMap::new();
        let mut contested = HashSet::new();
        for definition in definitions() {
            surroundings.add(&definition);
            if can_conflict(&definition.object) {
                let hash = hasher.hash_one(definition.identity());
                let first = first_manifests.entry(hash).or_insert(definition.manifest);
                if first.json != definition.manifest.json {
                    contested.insert(hash);
                }
            }
        }
        if !contested.is_empty() {
            let rivals: Vec<Definition> = definitions()
                .filter(|definition| can_conflict(&definition.object))
                .filter(|definition| contested.contains(&hasher.hash_one(definition.identity())))
                .collect();
            surroundings.add_conflicts_among(&rivals, policy);
        }
        surroundings
    }

    fn add(&mut self, definition: &Definition) {
        let object = &definition.object;
        if object.is_from_cluster() {
            self.owners.add(object);
        }
        if !gives_facts(object) {
            return;
        }
        if definition.is_local {
            self.add_by_path(definition);
        } else {
            learn(&mut self.facts, object);
        }
    }

    fn add_conflicts_among(&mut self, definitions: &[Definition], policy: &Policy) {
        let mut by_identity: HashMap<Identity, Vec<&Definition>> = HashMap::new();
        for definition in definitions {
            let of_one_object = by_identity.entry(definition.identity()).or_default();
            of_one_object.push(definition);
        }
        for of_one_object in by_identity.into_values() {
            if are_in_conflict(&of_one_object) {
                self.add_conflict(of_one_object, policy);
            }
        }
        // The map above has no order, and the output must be the same in every run.
        self.notices.sort();
    }

    /// Keeps the differing definitions of one object, so that each file can use the nearest.
    fn add_conflict(&mut self, mut definitions: Vec<&Definition>, policy: &Policy) {
        // Among definitions that are equally near, the last one counts. For a namespace, that must be the
        // strictest. The sort is stable, so other objects keep the order of their files.
        definitions.sort_by_key(|definition| strictness(&definition.object, policy));
        for definition in &definitions {
            self.add_by_path(definition);
        }
        if let Some(notice) = different_labels_notice(&definitions) {
            self.notices.push(notice);
        }
    }

    fn add_by_path(&mut self, definition: &Definition) {
        if self.facts_by_path.is_empty() {
            self.working_folder = std::env::current_dir().unwrap_or_default();
        }
        let file = self.path_of(&definition.manifest.file);
        for path in file.ancestors() {
            let facts = self.facts_by_path.entry(path.to_owned()).or_default();
            learn(facts, &definition.object);
            if definition.is_local && Some(path) == file.parent() {
                break;
            }
        }
    }

    /// The facts that take precedence over `facts` for the objects of a file, the nearest first.
    pub fn facts_near(&self, file: &File) -> Vec<&Facts> {
        // This runs for every manifest, and in most trees all files have the same facts.
        if self.facts_by_path.is_empty() {
            return Vec::new();
        }
        self.path_of(file)
            .ancestors()
            .filter_map(|path| self.facts_by_path.get(path))
            .collect()
    }

    fn path_of(&self, file: &File) -> PathBuf {
        without_dots(&self.working_folder.join(&file.name))
    }
}

/// A patch is incomplete, so it gives no facts. Nor does a workload in a dump of a cluster: it may be
/// scaled to zero, and the pods that it does have are in the dump themselves.
pub fn gives_facts(object: &Object) -> bool {
    let makes_pods =
        !object.pods.is_empty() && object.gvk.kind != "Pod" && !kinds::is_always_fact(&object.gvk);
    let is_dumped_workload = makes_pods && object.is_from_cluster();
    !object.is_kustomize_patch && !is_dumped_workload
}

fn learn(facts: &mut Facts, object: &Object) {
    // An object that cannot be read is reported when it is judged.
    let _ = facts.learn_from(object);
}

/// Whether a file gets the nearest of several definitions of this object.
fn can_conflict(object: &Object) -> bool {
    gives_facts(object)
        && kinds::is_always_fact(&object.gvk)
        && kinds::nearest_definition_counts(&object.gvk)
}

fn are_in_conflict(definitions: &[&Definition]) -> bool {
    let Some((first, others)) = definitions.split_first() else {
        return false;
    };
    others
        .iter()
        .any(|other| other.manifest.json != first.manifest.json)
}

/// Only a namespace has a strictness.
fn strictness(object: &Object, policy: &Policy) -> Option<Strictness> {
    if !object.gvk.is("", "Namespace") {
        return None;
    }
    let labelled_mode = object
        .meta
        .labels
        .get(Mode::LABEL)
        .and_then(Mode::from_name);
    let other_labels = devicegate_labels(object)
        .iter()
        .filter(|(key, _)| *key != Mode::LABEL)
        .count();
    Some(Strictness {
        mode: policy.mode_under(labelled_mode),
        other_labels,
    })
}

fn different_labels_notice(definitions: &[&Definition]) -> Option<Notice> {
    let (first, others) = definitions.split_first()?;
    if !first.object.gvk.is("", "Namespace") {
        return None;
    }
    let first_labels = devicegate_labels(&first.object);
    let different = others
        .iter()
        .find(|other| devicegate_labels(&other.object) != first_labels)?;
    let message = format!(
        "namespace {} is labelled differently in {} and {}; each object gets the nearest labels",
        first.object.meta.name(),
        first.manifest.file.name,
        different.manifest.file.name
    );
    if first.manifest.origin.is_some() {
        return Some(Notice::new(message));
    }
    Some(Notice::new(message).at(&first.manifest.file, first.manifest.document.start))
}
