//! Reports what `fix` leaves for a person to do.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;
use rayon::prelude::*;

use super::checker::Checker;
use super::fix::FixedFile;
use super::fixer::FindingPlace;
use super::given::Given;
use crate::finding::Fix;
use crate::finding::Outcome;
use crate::manifest::Inputs;
use crate::policy::Policy;
use crate::report::{Report, ReportedFinding};

/// The reason for a fix that was never tried.
const NOT_TRIED: &str = "fix does not change a saved review, or a file with an error in it";

/// Checks the fixed text, and reports the denials that remain and the findings whose fix was not safe.
/// `before` is what was read before the fix.
pub fn report_remaining(
    policy: &Policy,
    now: Timestamp,
    default_namespace: &str,
    before: &Inputs,
    given: &Given,
    files: &[FixedFile],
) -> Result<Report> {
    let after = Inputs {
        manifests: files
            .par_iter()
            .flat_map_iter(FixedFile::manifests)
            .collect(),
        failures: before.failures.clone(),
        skipped: before.skipped,
        ..Inputs::default()
    };
    let mut report = Checker::new(policy, now, default_namespace, &after.manifests)
        .with_given(given)?
        .report(&after);
    let by_name = files.iter().map(|file| (&*file.after.name, file)).collect();
    for finding in &mut report.findings {
        if matches!(finding.fix, Fix::Edits(_)) {
            let reason = why_fix_was_refused(finding, &by_name).unwrap_or(NOT_TRIED);
            finding.withdraw_fix(reason);
        }
    }
    report.findings.retain(|finding| {
        finding.outcome == Outcome::Deny || matches!(finding.fix, Fix::Unsafe(_))
    });
    Ok(report)
}

fn why_fix_was_refused<'a>(
    finding: &ReportedFinding,
    files: &HashMap<&str, &'a FixedFile>,
) -> Option<&'a str> {
    let place = finding.place.as_ref()?;
    files.get(&*place.file.name)?.why_left(&FindingPlace {
        offset: place.span.start,
        rule: finding.rule,
        field: finding.field.to_string(),
    })
}
