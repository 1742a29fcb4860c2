//! Finds the suites among some paths, runs their cases and collects the results.

use std::path::PathBuf;

use jiff::Timestamp;

use super::case::{Case, Suite};
use super::schema::{API_VERSION, KIND};
use crate::manifest::{Exclusions, FoundFile, Walk, walk};
use crate::notice::Notice;
use crate::policy::Policy;
use crate::text::printable;
use crate::yaml::Source;

/// The name of the suite for a result that belongs to no suite file.
const NO_SUITE: &str = "devicegate";

/// What running the suites among some paths gave.
pub struct SuiteRun {
    /// There is always at least one result, because finding no suite must not count as a success.
    pub results: Vec<CaseResult>,
    /// Messages about files that were not searched for suites.
    pub notices: Vec<Notice>,
}

/// The result of one case, or of a suite that could not be read.
pub struct CaseResult {
    /// The name of the suite's file.
    pub suite: String,
    pub name: String,
    pub status: Status,
    /// The lines that say what went wrong. A case that passed has none.
    pub detail: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Status {
    Passed,
    /// The case ran, and its result is not what it expects.
    Failed,
    /// A suite could not be found or read, so none of its cases ran.
    Unreadable,
}

impl CaseResult {
    fn unreadable(suite: &str, detail: String) -> Self {
        Self {
            suite: suite.to_owned(),
            name: "can be read".to_owned(),
            status: Status::Unreadable,
            detail,
        }
    }
}

/// Runs the named suites, and those in the named folders. `policy` is for the suites that have none.
pub fn run_suites(paths: &[PathBuf], policy: &Policy) -> SuiteRun {
    let Walk {
        files,
        failures,
        notices,
    } = walk(paths, &mut Exclusions::none());
    let mut results = Vec::new();
    for failure in failures {
        results.push(CaseResult::unreadable(NO_SUITE, failure.to_string()));
    }
    for file in files.iter().filter(|file| is_suite(file)) {
        let file_name = file.name();
        match Suite::open(&file.path, policy) {
            Ok(suite) => {
                for case in &suite.cases {
                    results.push(run_case(&suite, case, &file_name));
                }
            }
            Err(error) => results.push(CaseResult::unreadable(&file_name, error.to_string())),
        }
    }
    if results.is_empty() {
        let detail = format!(
            "found no suite; a suite is a file with apiVersion: {API_VERSION} and kind: \
                              {KIND}"
        );
        results.push(CaseResult::unreadable(NO_SUITE, detail));
    }
    SuiteRun { results, notices }
}

fn run_case(suite: &Suite, case: &Case, file_name: &str) -> CaseResult {
    let mut lines = suite.run(case, Timestamp::now());
    let status = if lines.is_empty() {
        Status::Passed
    } else {
        lines.push(format!("at {file_name}:{}", case.line));
        Status::Failed
    };
    let printable_lines: Vec<_> = lines.iter().map(|line| printable(line)).collect();
    CaseResult {
        suite: file_name.to_owned(),
        name: case.name.clone(),
        status,
        detail: printable_lines.join("\n"),
    }
}

/// A folder also holds the objects and policies that suites refer to, and those are passed over.
fn is_suite(file: &FoundFile) -> bool {
    if file.is_named {
        return true;
    }
    match Source::open(&file.path) {
        // UTF-16 without a byte order mark has zeros between its letters. Such a suite is an error, and
        // must not be passed over.
        Ok(source) => looks_like_suite(&source.text.replace('\0', "")),
        // The file could be a suite, and opening it as one reports the error.
        Err(_) => true,
    }
}

/// A file that even looks like a suite is taken for one, so that a mistake in its header or its syntax
/// cannot hide its cases. Such a file may not parse, so its text is the only evidence.
fn looks_like_suite(text: &str) -> bool {
    let has_key = |key| text.contains(&format!("{key}:")) || text.contains(&format!("\"{key}\":"));
    let has_header = text.contains("devicegate.io/") && text.contains(KIND);
    has_header || (has_key("cases") && has_key("expect") && has_key("outcome"))
}
