//! `devicegate test` runs policy test suites.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;
use quick_junit::NonSuccessKind;

use super::exit::Exit;
use super::output;
use crate::policy::Policy;
use crate::report;
use crate::suite::{CaseResult, Status, run_suites};
use crate::text::printable;

#[derive(clap::Args)]
pub struct Flags {
    /// The files of test suites, or folders in which to look for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The format of the report
    #[arg(short, long, default_value = "text", value_name = "FORMAT")]
    output: ResultFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum ResultFormat {
    Text,
    Junit,
}

pub fn run(flags: &Flags, policy: &Policy) -> Result<Exit> {
    let run = run_suites(&flags.paths, policy);
    for notice in &run.notices {
        output::note(&format!("warning: {notice}"));
    }
    let results = run.results;
    for result in with_status(&results, Status::Unreadable) {
        output::note(&format!("error: {}", result.detail));
    }
    output::print(|out| match flags.output {
        ResultFormat::Text => write_text(&results, out),
        ResultFormat::Junit => write_junit(&results, out),
    })?;
    let has_unreadable_suites = with_status(&results, Status::Unreadable).count() > 0;
    let has_failed_cases = with_status(&results, Status::Failed).count() > 0;
    Ok(Exit::of(has_unreadable_suites, has_failed_cases))
}

fn with_status(results: &[CaseResult], status: Status) -> impl Iterator<Item = &CaseResult> {
    results.iter().filter(move |result| result.status == status)
}

fn write_text(results: &[CaseResult], out: &mut dyn Write) -> io::Result<()> {
    for result in with_status(results, Status::Failed) {
        let indented = result.detail.replace('\n', "\n  ");
        writeln!(out, "FAIL {}\n  {indented}\n", printable(&result.name))?;
    }
    let passed = with_status(results, Status::Passed).count();
    writeln!(out, "{passed} passed, {} failed", results.len() - passed)
}

fn write_junit(results: &[CaseResult], out: &mut dyn Write) -> io::Result<()> {
    let cases: Vec<report::Case> = results.iter().map(to_junit_case).collect();
    report::write_cases(&cases, out)
}

fn to_junit_case(result: &CaseResult) -> report::Case {
    report::Case {
        suite: result.suite.clone(),
        name: result.name.clone(),
        detail: result.detail.clone(),
        non_success: match result.status {
            Status::Passed => None,
            Status::Failed => Some(NonSuccessKind::Failure),
            Status::Unreadable => Some(NonSuccessKind::Error),
        },
    }
}
