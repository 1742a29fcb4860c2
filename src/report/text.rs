//! The text output, for a person at a terminal. Findings look like a compiler's diagnostics.

use std::io::{self, Write};

use annotate_snippets::{Group, Level, Origin, Renderer};
use rayon::prelude::*;

use super::contents::Report;
use super::excerpt::add_excerpt;
use super::finding::ReportedFinding;
use super::text_summary::write_summary;
use crate::finding::Fix;
use crate::finding::Outcome;
use crate::text::printable;

/// Findings are rendered in parallel, but only this many at a time, so that the whole output is
/// never in memory.
const FINDINGS_PER_BATCH: usize = 512;

pub fn write(report: &Report, colour: bool, out: &mut dyn Write) -> io::Result<()> {
    let renderer = if colour {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    for caveat in report.caveats() {
        writeln!(out, "{}\n", printable(&caveat))?;
    }
    if let Some(summary) = &report.summary {
        write_summary(summary, out)?;
    }
    write_findings(&report.findings, &renderer, out)?;
    for unjudged in &report.unjudged {
        let level = Level::NOTE.with_name("unjudged");
        let message = unjudged.as_notice().to_string();
        writeln!(out, "{}", render_line(level, &message, &renderer))?;
    }
    for notice in &report.notices {
        let message = notice.to_string();
        writeln!(out, "{}", render_line(Level::WARNING, &message, &renderer))?;
    }
    for failure in &report.failures {
        let message = failure.to_string();
        writeln!(out, "{}", render_line(Level::ERROR, &message, &renderer))?;
    }
    writeln!(out, "{}", report.closing_lines())?;
    let fixable = report
        .findings
        .iter()
        .filter(|finding| is_fixable(finding))
        .count();
    if fixable > 0 {
        writeln!(out, "`devicegate fix` has a fix for {fixable}.")?;
    }
    Ok(())
}

/// `devicegate fix` edits only files, and leaves a build or a saved review as it is.
fn is_fixable(finding: &ReportedFinding) -> bool {
    let is_in_a_file = finding.place.is_some() && finding.build.is_none();
    let is_in_a_review = !finding.base.steps().is_empty();
    is_in_a_file && !is_in_a_review && matches!(finding.fix, Fix::Edits(_))
}

fn write_findings(
    findings: &[ReportedFinding],
    renderer: &Renderer,
    out: &mut dyn Write,
) -> io::Result<()> {
    for batch in findings.chunks(FINDINGS_PER_BATCH) {
        let rendered: Vec<String> = batch
            .par_iter()
            .map(|finding| render_finding(finding, renderer))
            .collect();
        for text in &rendered {
            writeln!(out, "{text}\n")?;
        }
    }
    Ok(())
}

fn render_line(level: Level, message: &str, renderer: &Renderer) -> String {
    let title = level.primary_title(printable(message));
    renderer.render(&[Group::with_title(title)])
}

fn render_finding(finding: &ReportedFinding, renderer: &Renderer) -> String {
    let level = match finding.outcome {
        Outcome::Deny => Level::ERROR,
        Outcome::Patch | Outcome::Warn => Level::WARNING,
        Outcome::Audit => Level::INFO,
    };
    let title = level
        .with_name(finding.outcome.name())
        .primary_title(printable(&finding.message))
        .id(finding.rule);
    let subject = format!("{}: {}", finding.subject(), finding.field);
    let subject = printable(&subject);

    let mut group = Group::with_title(title);
    if let Some(place) = &finding.place {
        group = add_excerpt(group, finding, place);
        group = group.element(Level::NOTE.with_name("in").message(subject));
    } else {
        group = group.element(Origin::path(subject));
    }
    group = group.element(Level::HELP.message(printable(&finding.hint)));
    if let Fix::Unsafe(reason) = &finding.fix {
        group = group.element(Level::NOTE.with_name("no fix").message(printable(reason)));
    }
    renderer.render(&[group])
}
