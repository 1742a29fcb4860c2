//! Reads devicegate's own files strictly: every mistake is an error with its line.

use std::fmt;
use std::path::Path;

use super::error::Error;
use super::source::{Position, Source};
use super::tree::Node;

/// A mistake in a file, shown as `FILE:LINE:COLUMN: cause`.
#[derive(Debug, thiserror::Error)]
pub struct ConfigError {
    pub file: String,
    pub position: Option<Position>,
    pub message: String,
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.position {
            Some(Position { line, column }) => {
                write!(f, "{}:{line}:{column}: {}", self.file, self.message)
            }
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}

/// A file that holds exactly one document.
pub struct Config {
    /// The file's name as errors show it.
    file: String,
    pub source: Source,
}

impl Config {
    /// Reads the file's text, and does not parse it yet.
    pub fn open(path: &Path) -> Result<Self, ConfigError> {
        Self::new(path.display().to_string(), Source::open(path))
    }

    /// A file that does not come from the disk. Errors call it `name`.
    pub fn of_text(name: String, text: String) -> Result<Self, ConfigError> {
        Self::new(name, Source::decode(text.into_bytes()))
    }

    fn new(file: String, source: Result<Source, String>) -> Result<Self, ConfigError> {
        match source {
            Ok(source) => Ok(Self { file, source }),
            Err(message) => Err(ConfigError {
                file,
                position: None,
                message,
            }),
        }
    }

    /// Hands the document to `read`, and gives the file's name and a line to any error.
    pub fn read<T>(&self, read: impl FnOnce(&Node) -> Result<T, Error>) -> Result<T, ConfigError> {
        let result = self.root().and_then(|root| read(&root));
        result.map_err(|error| ConfigError {
            file: self.file.clone(),
            position: error.offset.map(|offset| self.source.position(offset)),
            message: error.message,
        })
    }

    /// The only document that is not empty.
    fn root(&self) -> Result<Node<'_>, Error> {
        // A byte that became U+FFFD would silently change a name, so that it matches nothing.
        self.source.check_encoding()?;
        let mut found = None;
        for parsed in self.source.parse_all() {
            let parsed = parsed?;
            if let Some(span) = parsed.repeated_keys.first() {
                let key = &self.source.text[span.clone()];
                let message = format!("{key} is given again further down; keep one");
                return Err(Error::at(span.start, message));
            }
            let Some(root) = parsed.root else { continue };
            if found.is_some() {
                let message = "a second document starts here, and this file may hold only one";
                return Err(Error::at(root.span.start, message));
            }
            found = Some(root);
        }
        let message = "the file is empty; it must start with apiVersion: devicegate.io/v1";
        found.ok_or_else(|| Error::at(0, message))
    }
}
