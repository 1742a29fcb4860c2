//! What a check or an audit found, and one renderer for each output format. Nothing here changes an
//! outcome.

mod contents;
mod excerpt;
mod finding;
mod fingerprint;
mod github;
mod gitlab;
mod html;
mod json;
mod junit;
pub mod openreports;
pub mod progress;
mod sarif;
pub mod summary;
mod tables;
mod text;
mod text_summary;
mod unjudged;

use std::io::{self, Write};

pub use contents::Report;
pub use finding::{Build, Place, ReportedFinding};
pub use fingerprint::{FindingKey, Project};
pub use junit::{Case, write_cases};
pub use unjudged::Unjudged;

use crate::finding::Outcome;

/// A value of `--output`.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text { colour: bool },
    Json,
    Sarif,
    Junit,
    Github,
    Gitlab,
    Html,
}

impl Report {
    /// Renders the report. `fails` says which outcomes fail the run, which JUnit has to show.
    pub fn write(
        &self,
        format: Format,
        fails: &dyn Fn(Outcome) -> bool,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        match format {
            Format::Text { colour } => text::write(self, colour, out),
            Format::Json => json::write(self, out),
            Format::Sarif => sarif::write(self, out),
            Format::Junit => junit::write(self, fails, out),
            Format::Github => github::write(self, out),
            Format::Gitlab => gitlab::write(self, out),
            Format::Html => html::write(self, out),
        }
    }
}
