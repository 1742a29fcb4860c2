//! The output for GitHub Actions: workflow commands, which annotate a pull request. Each is a line
//! of the form `::level key=value,key=value::message`.

use std::io::{self, Write};

use super::contents::Report;
use super::finding::{Region, ReportedFinding};
use crate::failure::Failure;
use crate::finding::Outcome;
use crate::notice::{Location, Notice};
use crate::text::printable;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for finding in &report.findings {
        write_finding(finding, out)?;
    }
    for notice in &report.notices {
        write_notice("warning", notice, out)?;
    }
    for unjudged in &report.unjudged {
        write_notice("notice", &unjudged.as_notice(), out)?;
    }
    for failure in &report.failures {
        write_failure(failure, out)?;
    }
    writeln!(out, "{}", report.closing_lines())
}

fn write_finding(finding: &ReportedFinding, out: &mut dyn Write) -> io::Result<()> {
    let level = match finding.outcome {
        Outcome::Deny => "error",
        Outcome::Patch | Outcome::Warn => "warning",
        Outcome::Audit => "notice",
    };
    write!(out, "::{level} ")?;
    if let Some(place) = &finding.place {
        let Region { start, end } = place.region(&place.span);
        write!(out, "file={},", escape_property(&place.file.name))?;
        write!(out, "line={},col={},", start.line, start.column)?;
        write!(out, "endLine={},endColumn={},", end.line, end.column)?;
    }
    let message = escape_message(&finding.sentence());
    writeln!(out, "title={}::{message}", finding.rule)
}

fn write_notice(level: &str, notice: &Notice, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "::{level} ")?;
    if let Some(Location { file, line, column }) = &notice.location {
        write!(
            out,
            "file={},line={line},col={column},",
            escape_property(file)
        )?;
    }
    writeln!(out, "title=devicegate::{}", escape_message(&notice.message))
}

fn write_failure(failure: &Failure, out: &mut dyn Write) -> io::Result<()> {
    write!(out, "::error ")?;
    if let Some(file) = &failure.file {
        write!(out, "file={},", escape_property(file))?;
    }
    if let Some(start) = failure.position {
        write!(out, "line={},col={},", start.line, start.column)?;
    }
    let message = escape_message(&failure.message);
    writeln!(out, "title=devicegate::{message}")
}

/// A line break would end the command, and let the rest of the text forge another.
fn escape_message(text: &str) -> String {
    let escaped = text
        .replace('%', "%25")
        .replace('\r', "%0D")
        .replace('\n', "%0A");
    printable(&escaped).into_owned()
}

/// The value of a property must not hold the characters that end it either.
fn escape_property(text: &str) -> String {
    escape_message(text).replace(':', "%3A").replace(',', "%2C")
}
