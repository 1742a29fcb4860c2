//! Compares a report with a baseline.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::file::Baseline;
use crate::notice::Notice;
use crate::report::{FindingKey, Project, Report, ReportedFinding};
use crate::text::count;

/// Further stale entries are only counted.
const MAX_STALE_NOTICES: usize = 50;

/// What a run has looked at. It says nothing of the entries for other files.
pub struct Scope<'a> {
    project: &'a Project,
    /// The paths that were given, from the project's top.
    paths: Vec<PathBuf>,
}

impl<'a> Scope<'a> {
    pub fn new(project: &'a Project, paths: &[PathBuf]) -> Self {
        Self {
            project,
            paths: paths.iter().map(|path| project.path_of(path)).collect(),
        }
    }

    fn has(&self, key: &FindingKey) -> bool {
        let file = Path::new(&key.file);
        self.paths.iter().any(|path| file.starts_with(path))
    }

    /// The indexes of the report's findings, by key.
    fn group(&self, report: &Report) -> BTreeMap<FindingKey, Vec<usize>> {
        let mut groups: BTreeMap<FindingKey, Vec<usize>> = BTreeMap::new();
        for (index, finding) in report.findings.iter().enumerate() {
            groups
                .entry(self.project.key_of(finding))
                .or_default()
                .push(index);
        }
        groups
    }
}

/// One finding can stand for several violations, as when three containers ask for a GPU.
fn violations_in(finding: &ReportedFinding) -> usize {
    finding.violations.max(1) + finding.left_out.len()
}

impl Baseline {
    /// Records exactly the report's findings. The entries outside the scope stay as they are.
    pub fn update(&mut self, report: &Report, scope: &Scope) {
        self.counts.retain(|key, _| !scope.has(key));
        for (key, indexes) in scope.group(report) {
            let findings = indexes.iter().filter_map(|it| report.findings.get(*it));
            self.counts.insert(key, findings.map(violations_in).sum());
        }
    }

    /// Takes the recorded findings out of the report, and adds a notice for each stale entry.
    pub fn apply_to(mut self, report: &mut Report, scope: &Scope) {
        let mut accepted = HashSet::new();
        for (key, mut indexes) in scope.group(report) {
            let Some(left) = self.counts.get_mut(&key) else {
                continue;
            };
            let recorded = *left;
            // Nothing tells which of them is new, so the strongest are the ones that remain.
            indexes.sort_by_key(|index| report.findings.get(*index).map(|it| it.outcome));
            for index in indexes {
                let Some(finding) = report.findings.get_mut(index) else {
                    continue;
                };
                let violations = violations_in(finding);
                if violations <= *left {
                    accepted.insert(index);
                } else {
                    finding.add_to_hint(&format!(
                        "The baseline accepts {} of this rule in this object, and now there are more",
                        count(recorded, "violation")
                    ));
                }
                *left = left.saturating_sub(violations);
            }
        }
        report.baselined = accepted.len();
        let findings = std::mem::take(&mut report.findings).into_iter().enumerate();
        let new = findings.filter(|(index, _)| !accepted.contains(index));
        report.findings = new.map(|(_, finding)| finding).collect();

        // After an error, a finding may be missing only because its file was not read.
        if report.failures.is_empty() {
            self.counts.retain(|key, left| *left > 0 && scope.has(key));
            report.notices.extend(stale_notices(&self.counts));
        }
    }
}

fn stale_notices(stale: &BTreeMap<FindingKey, usize>) -> Vec<Notice> {
    let mut notices = Vec::new();
    for (key, left) in stale.iter().take(MAX_STALE_NOTICES) {
        notices.push(Notice::new(format!(
            "stale baseline entry: {} of {} in {} {} of {} can no longer be found; \
             --update-baseline takes that out",
            count(*left, "violation"),
            key.rule,
            key.kind,
            key.name,
            key.file
        )));
    }
    if stale.len() > MAX_STALE_NOTICES {
        let more = stale.len() - MAX_STALE_NOTICES;
        notices.push(Notice::new(format!(
            "the baseline has {more} more stale entries"
        )));
    }
    notices
}
