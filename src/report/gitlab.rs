//! The output for GitLab: a Code Quality report, which annotates a merge request.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

use super::contents::Report;
use super::finding::ReportedFinding;
use super::fingerprint::Project;
use crate::failure::Failure;
use crate::finding::Outcome;
use crate::notice::Notice;
use crate::text::{printable, short_digest};

#[derive(Serialize)]
struct Issue {
    description: String,
    check_name: &'static str,
    fingerprint: String,
    severity: &'static str,
    location: Location,
}

#[derive(Serialize)]
struct Location {
    path: String,
    lines: Lines,
}

#[derive(Serialize)]
struct Lines {
    begin: usize,
}

impl Location {
    /// GitLab needs a location. What has no file is put at the top of the repository.
    fn new(path: Option<&str>, line: Option<usize>) -> Self {
        Self {
            path: path.unwrap_or(".").to_owned(),
            lines: Lines {
                begin: line.unwrap_or(1),
            },
        }
    }
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut issues = Vec::from_iter(report.findings.iter().map(of_finding));
    issues.extend(report.failures.iter().map(of_failure));
    issues.extend(report.notices.iter().map(|it| of_notice("notice", it)));
    let unjudged = report.unjudged.iter();
    issues.extend(unjudged.map(|it| of_notice("unjudged", &it.as_notice())));
    // GitLab looks for a path from the top of the repository, wherever the job has run the command.
    if report.summary.is_none() {
        let project = Project::around(Path::new("."));
        for location in issues
            .iter_mut()
            .map(|issue| &mut issue.location)
            .filter(|it| it.path != ".")
        {
            location.path = project
                .path_of(Path::new(&location.path))
                .display()
                .to_string();
        }
    }
    serde_json::to_writer_pretty(&mut *out, &issues)?;
    writeln!(out)
}

fn of_finding(finding: &ReportedFinding) -> Issue {
    let location = match &finding.place {
        Some(place) => {
            let line = place.region(&place.span).start.line;
            Location::new(Some(&place.file.name), Some(line))
        }
        None => Location::new(Some(&finding.path_in_cluster()), None),
    };
    Issue {
        description: printable(&finding.sentence()).into_owned(),
        check_name: finding.rule,
        fingerprint: finding.fingerprint.clone(),
        severity: match finding.outcome {
            Outcome::Deny => "major",
            Outcome::Patch | Outcome::Warn => "minor",
            Outcome::Audit => "info",
        },
        location,
    }
}

fn of_failure(failure: &Failure) -> Issue {
    let line = failure.position.map(|position| position.line);
    let location = Location::new(failure.file.as_deref(), line);
    without_rule("error", "critical", &failure.message, location)
}

fn of_notice(name: &'static str, notice: &Notice) -> Issue {
    let place = notice.location.as_ref();
    let location = Location::new(place.map(|it| &*it.file), place.map(|it| it.line));
    without_rule(name, "info", &notice.message, location)
}

fn without_rule(
    check_name: &'static str,
    severity: &'static str,
    message: &str,
    location: Location,
) -> Issue {
    Issue {
        description: printable(message).into_owned(),
        check_name,
        fingerprint: short_digest(&format!("{}\0{message}", location.path)),
        severity,
        location,
    }
}
