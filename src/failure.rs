//! A part of its job that a command could not do. Any failure makes the exit code 2.

use std::fmt;

use crate::file::File;
use crate::yaml::{self, Position};

/// Something that a command could not read, judge or write.
#[derive(Clone)]
pub struct Failure {
    /// The name of the file or folder that the failure is about, if it is about one.
    pub file: Option<String>,
    pub position: Option<Position>,
    pub message: String,
    pub kind: FailureKind,
}

/// The kinds of failure that code has to tell apart.
#[derive(Clone, Copy, PartialEq)]
pub enum FailureKind {
    /// An object's `apiVersion` or `kind` is missing or misspelt.
    ObjectType,
    /// A document does not parse.
    Syntax,
    /// The file is an unrendered Helm template.
    HelmTemplate,
    Other,
}

impl Failure {
    /// A failure that is about no file.
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            file: None,
            position: None,
            message: message.into(),
            kind: FailureKind::Other,
        }
    }

    /// A failure that is about a whole file or folder.
    pub fn of_file(file: String, message: String) -> Self {
        Self {
            file: Some(file),
            ..Self::new(message)
        }
    }

    /// A failure at a position in a file.
    pub fn in_file(file: &File, error: yaml::Error) -> Self {
        Self {
            position: error.offset.map(|offset| file.source.position(offset)),
            ..Self::of_file(file.name.clone(), error.message)
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (&self.file, self.position) {
            (Some(file), Some(Position { line, column })) => {
                write!(f, "{file}:{line}:{column}: {}", self.message)
            }
            (Some(file), None) => write!(f, "{file}: {}", self.message),
            (None, _) => f.write_str(&self.message),
        }
    }
}
