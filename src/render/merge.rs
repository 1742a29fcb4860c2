//! Reports once what several builds share, such as a finding in the base of several overlays.

use std::collections::{HashMap, HashSet};

use crate::object::ObjectRef;
use crate::report::{Report, ReportedFinding};

/// Findings of different builds are the same if they agree in these.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Sameness {
    file: String,
    offset: usize,
    rule: &'static str,
    object: ObjectRef,
}

pub fn merge_builds(report: &mut Report) {
    report.findings = merged(std::mem::take(&mut report.findings));

    let mut seen = HashSet::new();
    report
        .failures
        .retain(|failure| seen.insert(failure.to_string()));
    let mut seen = HashSet::new();
    report
        .notices
        .retain(|notice| seen.insert(notice.to_string()));
    let mut seen = HashSet::new();
    report.unjudged.retain(|request| {
        let place = request
            .location
            .as_ref()
            .map(|at| (at.file.clone(), at.line, at.column));
        seen.insert((place, request.field.to_string()))
    });
}

fn merged(findings: Vec<ReportedFinding>) -> Vec<ReportedFinding> {
    let mut kept: Vec<ReportedFinding> = Vec::new();
    // One build can have several findings in one place. Its first is the same as another's first, and
    // so on.
    let mut counts: HashMap<(Sameness, String), usize> = HashMap::new();
    let mut indexes: HashMap<(Sameness, usize), usize> = HashMap::new();
    for finding in findings {
        let Some((sameness, folder)) = sameness_and_build(&finding) else {
            kept.push(finding);
            continue;
        };
        let number = counts.entry((sameness.clone(), folder)).or_default();
        *number += 1;
        let index = *indexes.entry((sameness, *number)).or_insert(kept.len());
        match kept.get_mut(index) {
            None => kept.push(finding),
            Some(earlier) => merge_into(earlier, finding),
        }
    }
    kept
}

fn sameness_and_build(finding: &ReportedFinding) -> Option<(Sameness, String)> {
    let (build, place) = (finding.build.as_ref()?, finding.place.as_ref()?);
    let sameness = Sameness {
        file: place.file.name.clone(),
        offset: place.span.start,
        rule: finding.rule,
        object: finding.object_as_written().clone(),
    };
    Some((sameness, build.folders.concat()))
}

/// The stronger of the two stays, and its build is named first.
fn merge_into(kept: &mut ReportedFinding, mut other: ReportedFinding) {
    if (other.outcome, other.violations) > (kept.outcome, kept.violations) {
        std::mem::swap(kept, &mut other);
    }
    if let (Some(kept), Some(other)) = (&mut kept.build, other.build) {
        kept.folders.extend(other.folders);
    }
}
