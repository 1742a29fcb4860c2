//! Compares a report with a baseline.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use super::file::{Baseline, EntryKey, STDIN_BUILD};
use super::scope::Scope;
use crate::notice::Notice;
use crate::report::{Report, ReportedFinding};
use crate::text::count;

/// Further stale entries are only counted.
const MAX_STALE_NOTICES: usize = 50;

/// One finding can stand for several violations, as when three containers ask for a GPU.
fn violations_in(finding: &ReportedFinding) -> usize {
    finding.violations.max(1) + finding.left_out.len()
}

/// The indexes of a report's findings, by the entries that would record them.
fn group(report: &Report, scope: &Scope) -> BTreeMap<EntryKey, Vec<usize>> {
    let mut groups: BTreeMap<EntryKey, Vec<usize>> = BTreeMap::new();
    for (index, finding) in report.findings.iter().enumerate() {
        for key in scope.entries_of(finding) {
            groups.entry(key).or_default().push(index);
        }
    }
    groups
}

impl Baseline {
    /// Records exactly the report's findings. The entries outside the scope stay as they are.
    pub fn update(&mut self, report: &Report, scope: &mut Scope) {
        self.counts.retain(|key, _| !scope.has(key));
        for (key, indexes) in group(report, scope) {
            let findings = indexes.iter().filter_map(|it| report.findings.get(*it));
            self.counts.insert(key, findings.map(violations_in).sum());
        }
    }

    /// Takes the recorded findings out of the report, and adds a notice for each stale entry. A finding
    /// that several builds share stays unless it is recorded for all of them.
    pub fn apply_to(&self, report: &mut Report, scope: &mut Scope) {
        let mut new = HashSet::new();
        let mut found: HashMap<&EntryKey, usize> = HashMap::new();
        for (key, mut indexes) in group(report, scope) {
            let Some((entry, &recorded)) = self.entry_for(&key) else {
                new.extend(indexes);
                continue;
            };
            // Nothing tells which of them is new, so the strongest are the ones that remain.
            indexes.sort_by_key(|index| report.findings.get(*index).map(|it| it.outcome));
            let mut violations = 0;
            for index in indexes {
                let Some(finding) = report.findings.get_mut(index) else {
                    continue;
                };
                violations += violations_in(finding);
                if violations > recorded && new.insert(index) {
                    finding.add_to_hint(&format!(
                        "The baseline accepts {} of this rule in this object, and now there are more",
                        count(recorded, "violation")
                    ));
                }
            }
            let most = found.entry(entry).or_default();
            *most = violations.max(*most);
        }
        report.baselined = report.findings.len() - new.len();
        let findings = std::mem::take(&mut report.findings).into_iter().enumerate();
        let findings = findings.filter(|(index, _)| new.contains(index));
        report.findings = findings.map(|(_, finding)| finding).collect();

        // After an error, a finding may be missing only because its file was not read.
        if report.failures.is_empty() {
            let missing = self.counts.iter().map(|(key, recorded)| {
                (
                    key,
                    recorded.saturating_sub(found.get(key).copied().unwrap_or(0)),
                )
            });
            let stale = Vec::from_iter(missing.filter(|(key, count)| *count > 0 && scope.has(key)));
            report.notices.extend(stale_notices(&stale));
        }
    }

    /// Failing an entry for the same build, the one for the file as it is written counts. A finding that
    /// no overlay has a part in may also take the entry of any build.
    fn entry_for(&self, key: &EntryKey) -> Option<(&EntryKey, &usize)> {
        self.counts.get_key_value(key).or_else(|| {
            let as_written = EntryKey {
                finding: key.finding.clone(),
                build: None,
            };
            let (first, count) = self.counts.range(as_written..).next()?;
            let is_without_overlay = key.build.as_deref().is_none_or(|build| {
                build == STDIN_BUILD || Path::new(&key.finding.file).starts_with(build)
            });
            let counts =
                first.finding == key.finding && (first.build.is_none() || is_without_overlay);
            counts.then_some((first, count))
        })
    }
}

fn stale_notices(stale: &[(&EntryKey, usize)]) -> Vec<Notice> {
    let mut notices = Vec::new();
    for (entry, left) in stale.iter().take(MAX_STALE_NOTICES) {
        let (key, build) = (&entry.finding, &entry.build);
        let build = build.as_ref().map(|it| format!(" in the build {it}"));
        notices.push(Notice::new(format!(
            "stale baseline entry: {} of {} in {} {} of {} can no longer be found{}; run with \
             --update-baseline to remove the entry",
            count(*left, "violation"),
            key.rule,
            key.kind,
            key.name,
            key.file,
            build.unwrap_or_default()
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
