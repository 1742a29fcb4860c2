//! The JUnit XML output, for the test tab of a CI system.

use std::io::{self, Write};

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::contents::Report;
use super::finding::ReportedFinding;
use crate::failure::Failure;
use crate::finding::Outcome;
use crate::notice::Notice;
use crate::text::printable;

/// One JUnit test case.
pub struct Case {
    pub suite: String,
    pub name: String,
    /// Its first line is the message of a case that did not pass.
    pub detail: String,
    /// Whether the case is a failure or an error. It is `None` for a case that passed.
    pub non_success: Option<NonSuccessKind>,
}

/// Writes one case for each finding, notice, unjudged request and failure. One that does not fail
/// the run is a case that passes, with its text as output.
pub fn write(
    report: &Report,
    fails: &dyn Fn(Outcome) -> bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut cases = Vec::with_capacity(report.findings.len() + report.failures.len() + 1);
    for finding in &report.findings {
        cases.push(case_of_finding(finding, fails(finding.outcome)));
    }
    for notice in &report.notices {
        let mut case = case_of_notice("notice", notice);
        if notice.fails(fails) {
            case.non_success = Some(NonSuccessKind::Failure);
        }
        cases.push(case);
    }
    for unjudged in &report.unjudged {
        cases.push(case_of_notice("unjudged", &unjudged.as_notice()));
    }
    cases.extend(report.failures.iter().map(case_of_failure));
    // Some CI systems fail a report that has no case at all.
    cases.push(Case {
        suite: "devicegate".to_owned(),
        name: "ran".to_owned(),
        detail: report.closing_lines(),
        non_success: None,
    });
    write_cases(&cases, out)
}

fn case_of_finding(finding: &ReportedFinding, fails_the_run: bool) -> Case {
    let mut case = Case {
        suite: "cluster".to_owned(),
        name: format!("{}: {}: {}", finding.rule, finding.object, finding.field),
        detail: format!("{}: {}", finding.outcome.name(), finding.sentence()),
        non_success: None,
    };
    if let Some(place) = &finding.place {
        let line = place.region(&place.span).start.line;
        case.suite.clone_from(&place.file.name);
        case.detail = format!("{}:{line}: {}", place.file.name, case.detail);
    }
    if fails_the_run {
        case.non_success = Some(NonSuccessKind::Failure);
    }
    case
}

fn case_of_notice(title: &str, notice: &Notice) -> Case {
    let location = notice.location.as_ref();
    Case {
        suite: location
            .map_or("cluster", |location| &location.file)
            .to_owned(),
        name: format!("{title}: {}", notice.message),
        detail: notice.to_string(),
        non_success: None,
    }
}

fn case_of_failure(failure: &Failure) -> Case {
    Case {
        suite: failure.file.as_deref().unwrap_or("devicegate").to_owned(),
        name: "can be read".to_owned(),
        detail: failure.to_string(),
        non_success: Some(NonSuccessKind::Error),
    }
}

/// Writes the cases in their order. Neighbours with the same suite share one `<testsuite>`.
pub fn write_cases(cases: &[Case], out: &mut dyn Write) -> io::Result<()> {
    let mut report = quick_junit::Report::new("devicegate");
    for cases_of_suite in cases.chunk_by(|a, b| a.suite == b.suite) {
        let Some(first) = cases_of_suite.first() else {
            continue;
        };
        let suite_name = printable(&first.suite);
        let mut suite = TestSuite::new(&*suite_name);
        for case in cases_of_suite {
            suite.add_test_case(test_case(case, &suite_name));
        }
        report.add_test_suite(suite);
    }
    let xml = report.to_string().map_err(io::Error::other)?;
    out.write_all(xml.as_bytes())
}

fn test_case(case: &Case, suite_name: &str) -> TestCase {
    let lines: Vec<_> = case.detail.lines().map(printable).collect();
    let detail = lines.join("\n");
    let mut status = match case.non_success {
        Some(kind) => TestCaseStatus::non_success(kind),
        None => TestCaseStatus::success(),
    };
    status.set_message(detail.lines().next().unwrap_or_default());
    status.set_description(&detail);

    let mut test_case = TestCase::new(&*printable(&case.name), status);
    test_case.set_classname(suite_name);
    // JUnit has no message or description for a case that passed.
    if case.non_success.is_none() && !detail.is_empty() {
        test_case.set_system_out(detail);
    }
    test_case
}
