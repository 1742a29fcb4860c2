//! Says what the route to claims has done, and what it has left.

use std::collections::BTreeMap;

use super::charts::lines_to_use;
use super::drafts::Drafts;
use super::homes::Home;
use super::mentions::{Mention, Origin, mentions};
use super::notes::Served;
use super::obstacle::{Obstacle, Reason, USE_A_CLASS};
use super::patches::BY_HAND;
use super::quotas::QuotaChange;
use super::report::{Done, Left, Report, subject_of};
use super::setting::{Id, Setting};
use super::workload::Move;
use crate::file::name_of;
use crate::text::count;

/// The plans that remain once nothing more is blocked.
pub struct FinalPlans<'p, 'a> {
    pub setting: &'a Setting<'a>,
    pub moves: &'p [Move<'a>],
    pub left: &'p BTreeMap<Id, Obstacle>,
}

impl<'a> FinalPlans<'_, 'a> {
    pub fn report(&self, quotas: &[QuotaChange], drafts: &Drafts, files: usize) -> Report {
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
