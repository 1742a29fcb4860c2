//! Writes the tables that the page's script filters and sorts.

use std::io::{self, Write};

use super::markup::{badge, escape};
use crate::report::finding::ReportedFinding;
use crate::report::tables::Table;

const MAX_OPEN_ROWS: usize = 100;

/// A table whose cells are markup, in which all text has been escaped.
pub struct MarkupTable {
    pub title: &'static str,
    pub headings: &'static [&'static str],
    pub rows: Vec<Vec<String>>,
    pub folding: Folding,
}

/// A closed table shows only its title, and is not printed, until the reader opens it.
#[derive(Clone, Copy, PartialEq)]
pub enum Folding {
    Open,
    Closed,
}

impl Folding {
    /// What is long starts closed, so that a large cluster's page prints in a few sheets.
    pub fn for_length(rows: usize) -> Self {
        if rows <= MAX_OPEN_ROWS {
            Self::Open
        } else {
            Self::Closed
        }
    }

    /// The attribute for a `details` element.
    pub fn attribute(self) -> &'static str {
        match self {
            Self::Open => " open",
            Self::Closed => "",
        }
    }
}

impl MarkupTable {
    pub fn of(mut table: Table, folding: Folding) -> Self {
        for cell in table.rows.iter_mut().flatten() {
            *cell = escape(cell);
        }
        Self {
            title: table.title,
            headings: table.headings,
            rows: table.rows,
            folding,
        }
    }

    pub fn of_findings(findings: &[ReportedFinding]) -> Self {
        Self {
            title: "Findings",
            headings: &["Outcome", "Rule", "Object", "Finding"],
            rows: findings.iter().map(finding_row).collect(),
            folding: Folding::for_length(findings.len()),
        }
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.rows.is_empty() {
            return Ok(());
        }
        let open = self.folding.attribute();
        writeln!(
            out,
            r#"<details class="table"{open}><summary><h2>{} ({})</h2></summary>"#,
            self.title,
            self.rows.len()
        )?;
        let headings = self.headings.join("</th><th>");
        writeln!(
            out,
            r#"<div class="rows"><table><thead><tr><th>{headings}</th></tr></thead><tbody>"#
        )?;
        for row in &self.rows {
            writeln!(out, "<tr><td>{}</td></tr>", row.join("</td> <td>"))?;
        }
        writeln!(out, "</tbody></table></div></details>")
    }
}

fn finding_row(finding: &ReportedFinding) -> Vec<String> {
    let outcome = finding.outcome.name();
    vec![
        badge(outcome, outcome),
        format!(r#"<span class="figure">{}</span>"#, finding.rule),
        escape(&finding.subject()),
        format!(
            "{} <code>{}</code> <small>{}</small>",
            escape(&finding.message),
            escape(&finding.field.to_string()),
            escape(&finding.hint)
        ),
    ]
}
