//! Puts the page together.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use ring::digest::{SHA256, digest};

use super::chart;
use super::markup::escape;
use super::overview;
use super::tables::{Folding, MarkupTable};
use crate::report::contents::Report;
use crate::report::summary::Summary;
use crate::report::tables;

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("tables.js");

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    write_head(out)?;
    write_caveats(report, out)?;
    if let Some(summary) = &report.summary {
        write_overview(summary, report, out)?;
    }
    let notices = report.notices.iter().map(ToString::to_string);
    write_list("Notices", notices.collect(), out)?;
    MarkupTable::of_findings(&report.findings).write(out)?;
    let unjudged = report.unjudged.iter().map(|it| it.as_notice().to_string());
    write_list("Unjudged device requests", unjudged.collect(), out)?;
    if let Some(summary) = &report.summary {
        write_inventory(summary, out)?;
    }
    writeln!(out, "<footer>{}</footer>", escape(&report.totals_line()))?;
    writeln!(out, r#"<script type="module">{SCRIPT}</script>"#)?;
    writeln!(out, "</html>")
}

/// The page's security policy lets the browser load nothing, and run no script but the one with this
/// digest.
fn write_head(out: &mut dyn Write) -> io::Result<()> {
    let script_digest = BASE64_STANDARD.encode(digest(&SHA256, SCRIPT.as_bytes()));
    writeln!(
        out,
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{script_digest}'">
<title>devicegate audit</title>
<style>
{STYLE}</style>
<h1>devicegate audit</h1>"#
    )
}

fn write_caveats(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    if let (Some(summary), Some(policy)) = (&report.summary, &report.policy) {
        let (time, policy) = (summary.time.strftime("%F %R UTC"), policy.sentence());
        writeln!(out, r#"<p class="origin">{time}. {}</p>"#, escape(&policy))?;
    }
    let mut caveats = report.caveats();
    caveats.extend(report.failures.iter().map(ToString::to_string));
    for caveat in caveats {
        writeln!(out, r#"<p class="caveat">{}</p>"#, escape(&caveat))?;
    }
    Ok(())
}

fn write_overview(summary: &Summary, report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let progress = &summary.progress;
    overview::write_progress(summary, out)?;
    overview::write_node_alert(&report.findings, out)?;
    chart::write(progress, out)?;
    overview::write_teams(progress, out)?;
    overview::write_answers(summary, out)?;
    for table in [
        tables::worklist(&progress.worklist),
        tables::waiting(&progress.waiting),
    ] {
        let folding = Folding::for_length(table.rows.len());
        MarkupTable::of(table, folding).write(out)?;
    }
    Ok(())
}

fn write_inventory(summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let inventory = &summary.inventory;
    let write_closed =
        |table, out: &mut dyn Write| MarkupTable::of(table, Folding::Closed).write(out);
    write_closed(tables::supply(&summary.progress.supply), out)?;
    write_closed(tables::migration(&inventory.namespaces), out)?;
    write_closed(tables::device_usage(&inventory.usage), out)?;
    write_closed(tables::claims(&inventory.claims), out)
}

fn write_list(title: &str, lines: Vec<String>, out: &mut dyn Write) -> io::Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    writeln!(out, "<h2>{title}</h2><ul>")?;
    for line in lines {
        writeln!(out, "<li>{}</li>", escape(&line))?;
    }
    writeln!(out, "</ul>")
}
