//! The `--output` flag of `check` and `audit`, and the format that it selects.

use std::io;

use anstream::{AutoStream, ColorChoice};
use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::report::Format;

/// A value of `--output`.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ReportFormat {
    Text,
    Json,
    Sarif,
    Junit,
    Github,
    Gitlab,
    Html,
}

impl ReportFormat {
    /// A parser for `check`, which has every format but the HTML page of an audit.
    pub fn parser_without_html() -> impl TypedValueParser<Value = Self> {
        let values = Self::value_variants()
            .iter()
            .filter(|format| **format != Self::Html)
            .filter_map(Self::to_possible_value);
        let ignore_case = false;
        PossibleValuesParser::new(values).try_map(move |name| Self::from_str(&name, ignore_case))
    }

    /// The format for standard output.
    pub fn for_stdout(self) -> Format {
        match self {
            Self::Text => Format::Text {
                colour: stdout_has_colour(),
            },
            Self::Json => Format::Json,
            Self::Sarif => Format::Sarif,
            Self::Junit => Format::Junit,
            Self::Github => Format::Github,
            Self::Gitlab => Format::Gitlab,
            Self::Html => Format::Html,
        }
    }
}

/// Text has colour on a terminal, and follows NO_COLOR and CLICOLOR_FORCE.
pub fn stdout_has_colour() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}
