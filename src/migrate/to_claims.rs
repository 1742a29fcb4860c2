//! The route to claims. A workload and all that it needs change together or not at all, so whenever
//! something turns out to block one, the rest is planned again without it.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use rayon::prelude::*;

use super::claims_report::FinalPlans;
use super::drafts::Drafts;
use super::needs::Translator;
use super::obstacle::Obstacle;
use super::other_quotas::check_known_quotas;
use super::quotas::{QuotaChange, QuotaPlan};
use super::report::Report;
use super::rewrite::{Blocked, ChangedFile, Draft, Guards};
use super::setting::{Id, Setting};
use super::trial;
use super::workload::Move;
use crate::check::Signatures;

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
                let plans = FinalPlans {
                    setting,
                    moves: &migration.moves,
                    left: &migration.left,
                };
                let report = plans.report(&quotas, &drafts, files.len());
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
