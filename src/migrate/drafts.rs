//! Names the templates, and gathers all that is to happen to each file.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use serde_json::Value;

use super::homes::Home;
use super::kustomize::{KustomizationFile, Reference, configuration};
use super::obstacle::{Obstacle, Reason};
use super::quotas::QuotaChange;
use super::rewrite::{Draft, NewFile, ObjectEdits, Role};
use super::setting::{Id, Item, Setting};
use super::template::Template;
use super::workload::Move;
use crate::field::FieldPath;
use crate::file::name_of;
use crate::yaml::emit;

#[derive(Default)]
pub struct Drafts {
    /// The files that change, by their names.
    pub changed: BTreeMap<String, Draft>,
    pub new: BTreeMap<PathBuf, NewFile>,
    /// For each workload, the name of the template of each of its new claims.
    pub template_names: HashMap<Id, Vec<String>>,
    /// The workloads whose templates have no place.
    pub blocked: Vec<(Id, Obstacle)>,
}

/// What one kustomization is to get.
#[derive(Default)]
struct Additions {
    template_files: BTreeSet<String>,
    references: BTreeSet<Reference>,
    needed_by: Vec<Id>,
}

struct Builder<'a> {
    setting: &'a Setting<'a>,
    drafts: Drafts,
    /// The name of each template that a home has or is to get.
    names: HashMap<(Home<'a>, Template), String>,
    kustomizations: BTreeMap<&'a Path, Additions>,
}

impl Drafts {
    pub fn new<'a>(setting: &'a Setting<'a>, moves: &[Move<'a>], quotas: &[QuotaChange]) -> Self {
        let mut builder = Builder {
            setting,
            drafts: Self::default(),
            names: HashMap::new(),
            kustomizations: BTreeMap::new(),
        };
        if !moves.is_empty() {
            builder.learn_earlier_templates();
        }
        for planned in moves {
            match Home::of(planned.item, setting) {
                Ok(home) => builder.add_templates_of(planned, &home),
                Err(obstacle) => builder.drafts.blocked.push((planned.item.id, obstacle)),
            }
        }
        let mut drafts = builder.drafts;
        drafts.add_workloads(moves);
        for change in quotas.iter().filter(|change| !change.limits.is_empty()) {
            let edits = ObjectEdits::of(
                change.item.manifest,
                change.edits(),
                change.needed_by.clone(),
            );
            drafts.of_item(change.item, Role::Quota).objects.push(edits);
        }
        for (path, additions) in builder.kustomizations {
            drafts.add_to_kustomization(path, additions);
        }
        drafts
    }

    /// Adds the edits of each workload whose templates have names.
    fn add_workloads(&mut self, moves: &[Move]) {
        let edits: Vec<(&Item, ObjectEdits)> = moves
            .par_iter()
            .filter_map(|planned| {
                let names = self.template_names.get(&planned.item.id)?;
                Some((planned.item, workload_edits(planned, names)))
            })
            .collect();
        for (item, edits) in edits {
            self.of_item(item, Role::Workload).objects.push(edits);
        }
    }

    /// A file that has workloads and quotas keeps the role of workloads, which are added first.
    fn of_item(&mut self, item: &Item, role: Role) -> &mut Draft {
        let file = &item.manifest.file;
        self.changed
            .entry(file.name.clone())
            .or_insert_with(|| Draft::new(file.clone(), role))
    }

    fn add_file(&mut self, path: PathBuf, text: String, needed_by: &[Id]) {
        let file = self.new.entry(path).or_insert(NewFile {
            text,
            needed_by: Vec::new(),
        });
        file.needed_by.extend_from_slice(needed_by);
    }

    fn add_to_kustomization(&mut self, path: &Path, additions: Additions) {
        let Additions {
            template_files,
            references,
            needed_by,
        } = additions;
        let kustomization = match KustomizationFile::open(path) {
            Ok(kustomization) => kustomization,
            Err(message) => {
                let obstacle = Reason::File.because(
                    format!("{}: {message}", name_of(path)),
                    "mend it, and run migrate again",
                );
                self.blocked
                    .extend(needed_by.into_iter().map(|id| (id, obstacle.clone())));
                return;
            }
        };
        let (name, text) = configuration(&references);
        self.add_file(path.with_file_name(&name), text, &needed_by);
        let resources = template_files
            .iter()
            .filter_map(|file| kustomization.adding("resources", file));
        let edits = Vec::from_iter(resources.chain(kustomization.adding("configurations", &name)));
        if edits.is_empty() {
            return;
        }
        let mut draft = Draft::new(Arc::new(kustomization.file), Role::Kustomization);
        draft.objects.push(ObjectEdits {
            document: kustomization.document,
            within: FieldPath::default(),
            edits,
            plainer_edits: None,
            needed_by,
        });
        self.changed.insert(draft.file.name.clone(), draft);
    }
}

fn workload_edits(planned: &Move, template_names: &[String]) -> ObjectEdits {
    let item = planned.item;
    let plain = planned.edits(template_names);
    let tidy = planned.tidied(plain.clone());
    ObjectEdits {
        plainer_edits: (plain != tidy).then_some(plain),
        ..ObjectEdits::of(item.manifest, tidy, vec![item.id])
    }
}

impl<'a> Builder<'a> {
    fn learn_earlier_templates(&mut self) {
        for item in &self.setting.templates {
            if let Some(template) = Template::written_earlier(&item.object)
                && let Ok(home) = Home::of(item, self.setting)
            {
                self.names
                    .entry((home, template))
                    .or_insert_with(|| item.object.meta.name.clone());
            }
        }
    }

    fn add_templates_of(&mut self, planned: &Move<'a>, home: &Home<'a>) {
        let item = planned.item;
        let mut names = Vec::new();
        for (claim, own_name) in planned.claims.iter().zip(planned.own_template_names()) {
            let key = (home.clone(), claim.template.clone());
            if let Some(shared_name) = self.names.get(&key) {
                names.push(shared_name.clone());
                continue;
            }
            self.add_template(item, home, &own_name, claim.template.object(&own_name));
            self.names.insert(key, own_name.clone());
            names.push(own_name);
        }
        for path in self.setting.overlays().that_list(&item.manifest.file) {
            let additions = self.kustomizations.entry(path).or_default();
            let references = planned
                .claims
                .iter()
                .map(|it| Reference::new(&item.object.gvk, &it.pod));
            additions.references.extend(references);
            additions.needed_by.push(item.id);
        }
        self.drafts.template_names.insert(item.id, names);
    }

    fn add_template(&mut self, first_user: &Item, home: &Home<'a>, name: &str, template: Value) {
        let Some(path) = home.new_file(name) else {
            let draft = self.drafts.of_item(first_user, Role::Workload);
            draft
                .new_documents
                .push((first_user.manifest.document.clone(), template));
            return;
        };
        let text = match home {
            Home::BesideJson(_) => format!("{template:#}\n"),
            _ => emit(&template),
        };
        if let Home::Kustomization(kustomization) = home {
            let additions = self.kustomizations.entry(kustomization).or_default();
            additions.template_files.insert(format!("{name}.yaml"));
        }
        self.drafts.add_file(path, text, &[first_user.id]);
    }
}
