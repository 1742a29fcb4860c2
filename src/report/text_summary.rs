//! The answers, the progress and the inventory that an audit's text output starts with.

use std::io::{self, Write};

use super::progress::Progress;
use super::summary::{Answer, Summary};
use super::tables::{self, Table};
use crate::text::{self, printable};

/// A list or a table is cut off after this many rows.
const MAX_ROWS: usize = 200;

pub fn write_summary(summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    for answer in summary.titled_answers() {
        write_answer(&answer, summary.complete, out)?;
    }
    write_progress(&summary.progress, out)?;
    let inventory = &summary.inventory;
    write_table(&tables::migration(&inventory.namespaces), out)?;
    write_table(&tables::device_usage(&inventory.usage), out)?;
    write_table(&tables::claims(&inventory.claims), out)?;
    writeln!(out)
}

fn write_answer(answer: &Answer, is_complete: bool, out: &mut dyn Write) -> io::Result<()> {
    // After an incomplete audit, a zero would claim more than is known.
    if answer.objects.is_empty() && !is_complete {
        return writeln!(out, "{}: none seen", answer.title);
    }
    writeln!(out, "{}: {}", answer.title, answer.objects.len())?;
    for object in answer.objects.iter().take(MAX_ROWS) {
        writeln!(out, "  {}", printable(&object.describe()))?;
    }
    write_omitted_count(answer.objects.len(), out)
}

fn write_progress(progress: &Progress, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n{}", progress.sentence())?;
    write_table(&tables::readiness(progress), out)?;
    write_blockers(progress, out)?;
    write_table(&tables::worklist(&progress.worklist), out)?;
    write_table(&tables::waiting(&progress.waiting), out)?;
    write_table(&tables::supply(&progress.supply), out)
}

fn write_blockers(progress: &Progress, out: &mut dyn Write) -> io::Result<()> {
    let mut lines = Vec::new();
    for readiness in progress.namespaces_of_note() {
        for blocker in &readiness.blockers {
            lines.push(format!("{}: {}", readiness.namespace, blocker.describe()));
        }
    }
    if !lines.is_empty() {
        writeln!(out, "\nWhat keeps namespaces from being pinned to claims")?;
    }
    for line in lines.iter().take(MAX_ROWS) {
        writeln!(out, "  {}", printable(line))?;
    }
    write_omitted_count(lines.len(), out)
}

fn write_table(table: &Table, out: &mut dyn Write) -> io::Result<()> {
    if table.rows.is_empty() {
        return Ok(());
    }
    let headings: Vec<String> = table
        .headings
        .iter()
        .map(|heading| heading.to_uppercase())
        .collect();
    let rows = std::iter::once(&headings).chain(table.rows.iter().take(MAX_ROWS));
    write!(out, "\n{}\n{}", table.title, text::table(rows))?;
    write_omitted_count(table.rows.len(), out)
}

fn write_omitted_count(total_rows: usize, out: &mut dyn Write) -> io::Result<()> {
    if total_rows > MAX_ROWS {
        let omitted = total_rows - MAX_ROWS;
        writeln!(out, "  and {omitted} more, which --output json lists")?;
    }
    Ok(())
}
