//! The route to claims. A workload and all that it needs change together or not at all, so whenever
//! something turns out to block one, the rest is planned again without it.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use rayon::prelude::*;

use super::charts::lines_to_use;
use super::drafts::Drafts;
use super::homes::Home;
use super::mentions::{Mention, Origin, mentions};
use super::needs::Translator;
use super::notes::Served;
use super::obstacle::{Obstacle, Reason, USE_A_CLASS};
use super::other_quotas::check_known_quotas;
use super::patches::BY_HAND;
use super::quotas::{QuotaChange, QuotaPlan};
use super::report::{Done, Left, Report, subject_of};
use super::rewrite::{Blocked, ChangedFile, Draft, Guards};
use super::setting::{Id, Setting};
use super::trial;
use super::workload::Move;
use crate::check::Signatures;
use crate::file::name_of;
use crate::text::count;

/// The files with their new texts, in the order in which to write them, and the report.
pub fn to_claims<'a>(setting: &'a Setting<'a>) -> (Vec<ChangedFile>, Report) {
    let mut migration = Migration {
        setting,
        moves: Vec::new(),
        left: BTreeMap::new(),
    };
    migration.plan_workloads();
    migration.try_workloads_out();
    let guards = Guards {
        broken_files: setting.broken_files(),
        signatures: Signatures::default(),
    };
    // Each round that fails leaves at least one more object, so this ends.
    loop {
        let quotas = migration.plan_quotas();
        let drafts = Drafts::new(setting, &migration.moves, &quotas);
        match rewrite_all(&drafts, &guards, setting) {
            Ok(files) => {
                let report = migration.report(&quotas, &drafts, files.len());
                // The program ends soon, and freeing all these plans takes a twentieth of its time.
                std::mem::forget((drafts, migration));
                return (files, report);
            }
            Err(blocked) => migration.leave(blocked),
        }
    }
}

struct Migration<'a> {
    setting: &'a Setting<'a>,
    /// The workloads that nothing has blocked so far.
    moves: Vec<Move<'a>>,
    left: BTreeMap<Id, Obstacle>,
}

impl<'a> Migration<'a> {
    fn plan_workloads(&mut self) {
        let setting = self.setting;
        let plan = |item| {
            let with_translator = |translator: Translator| {
                let mut planned = Move::plan(item, setting, translator)?;
                let warnings = check_known_quotas(&planned, setting, translator)?;
                planned.warnings.extend(warnings);
                Ok(planned)
            };
            setting.with_translator(&item.manifest.file, with_translator)
        };
        let plans: Vec<Result<Move, Obstacle>> = setting.workloads.par_iter().map(plan).collect();
        for (item, plan) in setting.workloads.iter().zip(plans) {
            match plan {
                Ok(planned) => self.moves.push(planned),
                Err(obstacle) => {
                    self.left.insert(item.id, obstacle);
                }
            }
        }
    }

    fn try_workloads_out(&mut self) {
        let setting = self.setting;
        let quotas = trial::facts_of_quotas(&self.plan_quotas());
        let try_out = |planned: &mut Move| match trial::try_out(planned, &quotas, setting) {
            Ok(warnings) => {
                planned.warnings.extend(warnings);
                None
            }
            Err(obstacle) => Some((planned.item.id, obstacle)),
        };
        let blocked = self.moves.par_iter_mut().filter_map(try_out).collect();
        self.leave(blocked);
    }

    fn plan_quotas(&mut self) -> Vec<QuotaChange<'a>> {
        loop {
            let plan = QuotaPlan::new(self.setting, &self.moves, |id| self.left.contains_key(&id));
            if plan.blocked.is_empty() {
                return plan.changes;
            }
            self.leave(plan.blocked);
        }
    }

    fn leave(&mut self, blocked: Blocked) {
        for (id, obstacle) in blocked {
            self.left.entry(id).or_insert(obstacle);
        }
        self.moves
            .retain(|planned| !self.left.contains_key(&planned.item.id));
    }

    fn report(&self, quotas: &[QuotaChange], drafts: &Drafts, files: usize) -> Report {
        let setting = self.setting;
        let mut report = Report::of_reading(setting);
        report.done.extend(
            self.moves
                .iter()
                .map(|planned| self.done_with(planned, drafts)),
        );
        report.done.extend(quotas.iter().map(done_with_quota));
        for item in setting.workloads.iter().chain(&setting.quotas) {
            let obstacle = self.left.get(&item.id).cloned();
            report
                .left
                .extend(obstacle.map(|it| Left::new(subject_of(item), it)));
        }
        let mentions = mentions(setting);
        let is_in_chart = mentions.iter().any(|it| it.origin == Origin::Chart);
        if !is_in_chart && !setting.inputs.helm_templates.is_empty() {
            report.warnings.push(format!(
                "skipped {}, which name no device; if your own values add one, see what they need with \
                 `helm template CHART | devicegate migrate --to claim --diff -`",
                count(setting.inputs.helm_templates.len(), "Helm template")
            ));
        }
        report
            .left
            .extend(mentions.iter().filter_map(|it| left_in_text(it, setting)));

        let served = Served {
            setting,
            items: self.moves.iter().map(|planned| planned.item).collect(),
            targets: self
                .moves
                .iter()
                .flat_map(|it| &it.claims)
                .map(|it| &it.target)
                .collect(),
        };
        report.notes = [served.notes_on_claims(), served.common_notes()].concat();
        let quotas = quotas
            .iter()
            .filter(|change| !change.limits.is_empty())
            .count();
        if quotas > 0 {
            report.notes.push(
                "a quota counts its old key and its new key separately, and the new key also counts the \
                 claims that exist already; lower the old limit as the workloads move"
                    .to_owned(),
            );
        }
        let (workloads, quotas) = (count(self.moves.len(), "workload"), count(quotas, "quota"));
        report.totals = format!("{workloads} and {quotas}, in {}", count(files, "file"));
        report
    }

    fn done_with(&self, planned: &Move<'a>, drafts: &Drafts) -> Done {
        let mut done = Done {
            subject: subject_of(planned.item),
            changes: Vec::new(),
            warnings: planned.warnings.clone(),
        };
        let names = drafts
            .template_names
            .get(&planned.item.id)
            .into_iter()
            .flatten();
        for (claim, template) in planned.claims.iter().zip(names) {
            let (count, resource) = (claim.count, &claim.target.resource);
            done.changes.push(format!(
                "{resource}: {count} is now claim {:?}, from template {template}",
                claim.name
            ));
            if planned.item.manifest.file.source.is_one_json_value()
                && let Ok(home @ Home::BesideJson(_)) = Home::of(planned.item, self.setting)
                && let Some(path) = home.new_file(template)
            {
                done.warnings
                    .push(format!("apply {} together with this file", name_of(&path)));
            }
        }
        done
    }
}

fn done_with_quota(change: &QuotaChange) -> Done {
    Done {
        subject: subject_of(change.item),
        changes: change
            .limits
            .iter()
            .map(|(key, amount)| format!("added {key}: {amount}"))
            .collect(),
        warnings: change.warnings.clone(),
    }
}

fn left_in_text(mention: &Mention, setting: &Setting) -> Option<Left> {
    let place = mention.place.clone();
    let target = match setting.translator().targets([&*mention.resource]) {
        Ok(targets) => targets.into_iter().next()?,
        Err(obstacle) => return Some(Left::new(place, obstacle)),
    };
    let resource = &mention.resource;
    let obstacle = match mention.origin {
        Origin::Chart => Reason::Helm.because(
            format!("a Helm chart asks for {resource}, and its templates cannot be edited safely"),
            "use these lines, and check the result with `helm template CHART | devicegate check -`:",
        ),
        Origin::Kustomization => Reason::Overlay.because(
            format!("a patch or a chart's values in this kustomization set {resource}"),
            BY_HAND,
        ),
        Origin::String => Reason::Operator.because(
            format!("a string in it asks for {resource}, and devicegate cannot tell what pod is made of that"),
            format!("change it by hand, or {USE_A_CLASS}"),
        ),
    };
    let mut left = Left::new(place, obstacle);
    if mention.origin == Origin::Chart {
        left.lines = lines_to_use(mention, &target);
    }
    Some(left)
}

fn rewrite_all(
    drafts: &Drafts,
    guards: &Guards,
    setting: &Setting,
) -> Result<Vec<ChangedFile>, Blocked> {
    let new = drafts
        .new
        .par_iter()
        .filter_map(|(path, file)| file.create(path).transpose());
    let changed = drafts
        .changed
        .par_iter()
        .map(|(_, draft)| draft.rewrite(guards));
    let results: Vec<Result<ChangedFile, Blocked>> = new.chain(changed).collect();

    let mut blocked = drafts.blocked.clone();
    blocked.extend(blocked_by_links(drafts, setting));
    let mut files = Vec::new();
    for result in results {
        match result {
            Ok(file) => files.push(file),
            Err(more) => blocked.extend(more),
        }
    }
    files.sort_by_key(|file| file.role);
    if blocked.is_empty() {
        Ok(files)
    } else {
        Err(blocked)
    }
}

/// A file that symbolic links bring into several places may need other templates in each.
fn blocked_by_links(drafts: &Drafts, setting: &Setting) -> Blocked {
    let mut by_real_path: HashMap<&Path, &Draft> = HashMap::new();
    let mut blocked = Blocked::new();
    for draft in drafts.changed.values() {
        if let Some(path) = setting.overlays().canonical_path(&draft.file)
            && let Some(other) = by_real_path.insert(path, draft)
        {
            let reason = format!(
                "{} and {} are one file; name only one of them",
                other.file.name, draft.file.name
            );
            blocked.extend(
                [other, draft]
                    .into_iter()
                    .flat_map(|it| it.blocked(&reason)),
            );
        }
    }
    blocked
}
