//! One file's text, with its documents and the line and column of each offset.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;
use std::sync::OnceLock;

use super::error::Error;
use super::lenient;
use super::limits::FileBudget;
use super::parse::{Options, Parsed};
use super::span::{LINE_BREAKS, Span, lines};
use super::stored::{self, Stored};
use super::stream;

const MAX_FILE_MIB: u64 = 256;
const MAX_FILE_BYTES: u64 = MAX_FILE_MIB << 20;

/// The tree of a document up to this size is small enough without packing, which takes time.
const MAX_UNPACKED_DOCUMENT_BYTES: usize = 64 << 10;

/// The size of the blocks whose characters are counted once, to find columns in long lines.
const BLOCK_BYTES: usize = 4096;

/// A place in a file. Both numbers count from 1, and the column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// The decoded text of a file.
#[derive(Debug)]
pub struct Source {
    pub text: String,
    stored: Stored,
    /// The offset of each line. Most files need no position, so it is computed on first use.
    line_starts: OnceLock<Vec<usize>>,
    /// How many characters start before each block. Without it, every column in a file that is one
    /// long line would be counted from the start of the file.
    characters_before_block: OnceLock<Vec<usize>>,
}

/// An empty file.
impl Default for Source {
    fn default() -> Self {
        let (text, stored) = stored::decode(Vec::new());
        Self::new(text, stored)
    }
}

impl Source {
    /// Reads a file. The error does not name the file.
    pub fn open(path: &Path) -> Result<Self, String> {
        let file = std::fs::File::open(path).map_err(|error| format!("cannot open it: {error}"))?;
        let size = file.metadata().map_or(0, |metadata| metadata.len());
        Self::read(file, size)
    }

    /// Reads to the end, within the limit on a file's size. `expected_size` is 0 if it is unknown.
    pub fn read(reader: impl Read, expected_size: u64) -> Result<Self, String> {
        check_size(expected_size)?;
        let mut bytes = Vec::with_capacity(expected_size as usize + 1);
        reader
            .take(MAX_FILE_BYTES + 1)
            .read_to_end(&mut bytes)
            .map_err(|error| format!("cannot read it: {error}"))?;
        Self::decode(bytes)
    }

    /// Decodes a file's bytes as kubectl does. It fails only if there are too many of them.
    pub fn decode(bytes: Vec<u8>) -> Result<Self, String> {
        check_size(bytes.len() as u64)?;
        let (text, stored) = stored::decode(bytes);
        Ok(Self::new(text, stored))
    }

    fn new(text: String, stored: Stored) -> Self {
        Self {
            text,
            stored,
            line_starts: OnceLock::new(),
            characters_before_block: OnceLock::new(),
        }
    }

    /// A source with another text and the same encoding.
    pub fn with_text(&self, text: String) -> Self {
        Self::new(text, self.stored.clone())
    }

    /// The text in the file's own encoding. The error is a sentence that says why writing it would change
    /// bytes that were not edited.
    pub fn to_bytes(&self) -> Result<Vec<u8>, String> {
        let Some(invalid) = &self.stored.invalid else {
            return Ok(self.stored.encode(&self.text));
        };
        let original = Self::decode(invalid.bytes.clone())?;
        if original.text == self.text {
            return Ok(invalid.bytes.clone());
        }
        let Position { line, column } = original.position(invalid.first_offset);
        Err(format!(
            "the file is not valid {} at line {line}, column {column}, and writing it would change \
             the bytes there; save it as UTF-8 first",
            self.stored.encoding.name()
        ))
    }

    /// Exactly the bytes that were read, provided that the text has not been edited.
    pub fn original_bytes(&self) -> Cow<'_, [u8]> {
        match &self.stored.invalid {
            Some(invalid) => Cow::Borrowed(&invalid.bytes),
            None => Cow::Owned(self.stored.encode(&self.text)),
        }
    }

    /// Fails at the first byte that is not valid in the file's encoding. The text must not be edited.
    pub(super) fn check_encoding(&self) -> Result<(), Error> {
        let Some(invalid) = &self.stored.invalid else {
            return Ok(());
        };
        let encoding = self.stored.encoding.name();
        let message = format!("a byte here is not valid {encoding}; save the file as UTF-8");
        Err(Error::at(invalid.first_offset, message))
    }

    /// Whether the file is JSON, and no stream of several values.
    pub fn is_one_json_value(&self) -> bool {
        stream::is_json(&self.text) && self.documents().len() == 1
    }

    /// The file's documents. Each is parsed by itself, so a broken one does not hide later ones.
    pub fn documents(&self) -> Vec<Span> {
        stream::documents(&self.text)
    }

    /// Parses one of the file's documents. The spans in the result count from the file's start.
    pub fn parse(&self, document: &Span) -> Result<Parsed<'_>, Error> {
        self.parse_within(document, &FileBudget::for_file(&self.text))
    }

    /// Parses the documents one after another, within the limit on the aliases of the whole file.
    pub fn parse_all(&self) -> impl Iterator<Item = Result<Parsed<'_>, Error>> {
        let budget = FileBudget::for_file(&self.text);
        let documents = self.documents().into_iter();
        documents.map(move |document| self.parse_within(&document, &budget))
    }

    /// Parses one of several documents, which share the `budget` of their file.
    pub fn parse_within(&self, document: &Span, budget: &FileBudget) -> Result<Parsed<'_>, Error> {
        let options = Options {
            base: document.start,
            file_budget: budget,
            saves_memory: false,
        };
        lenient::parse(&self.text[document.clone()], options)
    }

    /// Parses a manifest, which may have variables and may be very large. Its long lists are then packed, so the tree cannot be
    /// edited or deserialized. All documents of a file share the `budget`.
    pub fn parse_packed(&self, document: &Span, budget: &FileBudget) -> Result<Parsed<'_>, Error> {
        let options = Options {
            base: document.start,
            file_budget: budget,
            saves_memory: document.len() > MAX_UNPACKED_DOCUMENT_BYTES,
        };
        let text = &self.text[document.clone()];
        lenient::parse(text, options)
            .or_else(|error| lenient::parse_with_variables(text, options).ok_or(error))
    }

    /// The line and column of the character that holds the byte at `offset`.
    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.line_starts().partition_point(|&start| start <= offset);
        let line_start = self.line(line).start;
        let characters = if offset - line_start < BLOCK_BYTES {
            self.count_characters(line_start..offset)
        } else {
            self.characters_before(offset) - self.characters_before(line_start)
        };
        Position {
            line,
            column: characters + 1,
        }
    }

    /// The line with this number, without its ending. Lines count from 1.
    pub fn line(&self, number: usize) -> Span {
        let start = self.line_start(number.saturating_sub(1));
        let next_start = self.line_start(number);
        let content = self.text[start..next_start].trim_end_matches(LINE_BREAKS);
        start..start + content.len()
    }

    /// The offset of a line, counted from 0. Lines past the last start at the end of the text.
    fn line_start(&self, index: usize) -> usize {
        let start = self.line_starts().get(index);
        start.copied().unwrap_or(self.text.len())
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts
            .get_or_init(|| find_line_starts(&self.text))
    }

    fn characters_before(&self, offset: usize) -> usize {
        let totals = self
            .characters_before_block
            .get_or_init(|| self.count_characters_before_blocks());
        let block = offset / BLOCK_BYTES;
        let before_block = totals.get(block).copied().unwrap_or(0);
        before_block + self.count_characters(self.block_start(block)..offset)
    }

    fn count_characters_before_blocks(&self) -> Vec<usize> {
        let mut totals = Vec::new();
        let mut total = 0;
        for block in 0..=self.text.len() / BLOCK_BYTES {
            totals.push(total);
            total += self.count_characters(self.block_start(block)..self.block_start(block + 1));
        }
        totals
    }

    fn block_start(&self, block: usize) -> usize {
        self.text.floor_char_boundary(block * BLOCK_BYTES)
    }

    fn count_characters(&self, span: Span) -> usize {
        self.text[span].chars().count()
    }
}

fn check_size(bytes: u64) -> Result<(), String> {
    if bytes > MAX_FILE_BYTES {
        return Err(format!(
            "it is larger than the limit of {MAX_FILE_MIB} MiB; split it"
        ));
    }
    Ok(())
}

fn find_line_starts(text: &str) -> Vec<usize> {
    let mut starts = vec![0];
    for line in lines(text) {
        if line.text.ends_with(LINE_BREAKS) {
            starts.push(line.end());
        }
    }
    starts
}
