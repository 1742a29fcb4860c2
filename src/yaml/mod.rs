//! Reads, writes and edits YAML and JSON text.
//!
//! Text is read as kubectl reads it. A [`Source`] holds a file and splits it into documents. Each
//! document parses to a tree of [`Node`]s that know their place in the text. The [`editor`] uses
//! those places to change the text without rewriting the rest of it.

mod config;
mod deserialize;
pub mod editor;
mod emit;
mod entries;
mod error;
mod lenient;
mod limits;
mod owned;
mod packed;
mod packing;
mod parse;
mod scalar;
mod source;
mod span;
mod stored;
mod stream;
mod tree;

pub use config::{Config, ConfigError};
pub use emit::{emit, emit_item, flow as emit_in_flow};
pub use error::Error;
pub use limits::FileBudget;
pub use source::{Position, Source};
pub use span::Span;
pub use tree::{Data, Node};
