//! Reads what kubectl accepts and the YAML parser refuses.
//!
//! The parser is given a copy of the text in which each such place is masked by text that it
//! accepts. The copy has the same length, so every position holds. The strings that the masks
//! changed are then restored from the original.

use granit_parser::{ErrorKind, Parser};
use serde::de::IgnoredAny;

use super::error::Error;
use super::parse::{Options, Parsed, strict};
use super::span::{LINE_BREAKS, Span};

/// Each mask takes one more pass over the document. This bounds the bytes of all passes together.
const MAX_REREAD_BYTES: usize = 64 << 20;

/// Parses a document as kubectl does.
pub fn parse<'a>(text: &'a str, options: Options) -> Result<Parsed<'a>, Error> {
    let error = match strict(text, options) {
        Ok(parsed) => return Ok(parsed),
        Err(error) => error,
    };
    let original = |restore_string| Original {
        text,
        base: options.base,
        restore_string,
    };
    if let Some(masked) = mask_json(text)
        && let Ok(parsed) = strict(&masked, options)
    {
        return Ok(original(restore_json_string).restore(parsed));
    }
    if let Some(masked) = mask_yaml(text) {
        let parsed = strict(&masked, options)?;
        return Ok(original(restore_yaml_string).restore(parsed));
    }
    Err(error)
}

/// Parses a document that is valid YAML only once its variables are filled in, as `{app: ${APP}}` is.
pub fn parse_with_variables(text: &str, options: Options) -> Option<Parsed<'static>> {
    let mut masked = text.to_owned();
    for span in variables_in(text) {
        masked.replace_range(span.clone(), &mask_variable(&text[span]));
    }
    if masked == text {
        return None;
    }
    let original = Original {
        text,
        base: options.base,
        restore_string: restore_variables,
    };
    Some(original.restore(parse(&masked, options).ok()?))
}

/// Where each `${...}` is that ends on its own line.
fn variables_in(text: &str) -> impl Iterator<Item = Span> {
    text.match_indices("${").filter_map(|(start, _)| {
        let inside = start + "${".len();
        let end = inside + text[inside..].find(['{', '}', '\n', '\r'])?;
        text[end..].starts_with('}').then_some(start..end + 1)
    })
}

/// One word of the same length. It keeps the letters, so that different keys stay different.
fn mask_variable(variable: &str) -> String {
    let mask = |byte: u8| match byte {
        b'$' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => char::from(byte),
        _ => '_',
    };
    variable.bytes().map(mask).collect()
}

fn restore_variables(written: &str, parsed: &str) -> String {
    let mut restored = String::new();
    let mut rest = parsed;
    for variable in variables_in(written).map(|span| &written[span]) {
        if let Some((before, after)) = rest.split_once(&mask_variable(variable)) {
            restored.extend([before, variable]);
            rest = after;
        }
    }
    restored + rest
}

/// JSON's strings may hold control characters that YAML's may not. This masks every byte from DEL
/// upward with a letter. It returns `None` if the text is not JSON.
fn mask_json(text: &str) -> Option<String> {
    serde_json::from_str::<IgnoredAny>(text).ok()?;
    // The letter depends on the byte, so that keys which differ are likely to stay different.
    let mask = |byte: u8| if byte < 0x7f { byte } else { b'a' + byte % 26 };
    Some(text.bytes().map(mask).map(char::from).collect())
}

fn restore_json_string(written: &str, parsed: &str) -> String {
    serde_json::from_str(written).unwrap_or_else(|_| parsed.to_owned())
}

/// Masks the mistakes in YAML that kubectl tolerates. Returns `None` if there are none.
fn mask_yaml(text: &str) -> Option<String> {
    let mut masked = text.to_owned();
    for _ in 0..=MAX_REREAD_BYTES / text.len().max(1) {
        let Some(mask) = next_mask(&masked) else {
            break;
        };
        masked.replace_range(mask.offset..mask.offset + mask.text.len(), &mask.text);
    }
    if masked == text { None } else { Some(masked) }
}

/// Text to write over as many bytes of a document.
struct Mask {
    offset: usize,
    text: String,
}

/// The mask for the parser's first error, if that is a mistake that kubectl tolerates.
fn next_mask(text: &str) -> Option<Mask> {
    let error = Parser::new_from_str(text).find_map(Result::err)?;
    let offset = error.marker().byte_offset()?;
    let rest = text.get(offset..)?;
    match error.kind() {
        // A lone dash in a flow list, as in `[apply, -f, -]`, becomes a letter.
        ErrorKind::PlainScalarStartsWithDashFlowIndicator if rest.starts_with('-') => Some(Mask {
            offset,
            text: "a".to_owned(),
        }),
        // A comment with no space before it becomes spaces.
        ErrorKind::CommentNotSeparated if rest.starts_with('#') => Some(Mask {
            offset,
            text: " ".repeat(rest.find(LINE_BREAKS).unwrap_or(rest.len())),
        }),
        // The `\'` in `"it\'s"` becomes `\0`, which is the escape for a zero byte.
        ErrorKind::UnknownQuotedScalarEscape => Some(Mask {
            offset: offset + find_escaped_apostrophe(rest)?,
            text: "0".to_owned(),
        }),
        _ => None,
    }
}

/// The offset of the apostrophe of the first `\'` in the double-quoted string that starts `text`.
fn find_escaped_apostrophe(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    for (offset, byte) in text.bytes().enumerate().skip(1) {
        match byte {
            b'\'' if is_escaped => return Some(offset),
            b'"' if !is_escaped => return None,
            _ => is_escaped = !is_escaped && byte == b'\\',
        }
    }
    None
}

fn restore_yaml_string(written: &str, parsed: &str) -> String {
    if written == "-" {
        written.to_owned()
    } else if written.starts_with('"') && written.contains("\\'") {
        parsed.replace('\0', "'")
    } else {
        parsed.to_owned()
    }
}

/// A document's text without masks.
struct Original<'a> {
    text: &'a str,
    /// The offset of `text` in its file.
    base: usize,
    /// Gives a string's true value from how it is written and how its masked copy was parsed.
    restore_string: fn(written: &str, parsed: &str) -> String,
}

impl Original<'_> {
    /// Turns the tree of the masked copy into the tree of this text.
    fn restore(&self, parsed: Parsed) -> Parsed<'static> {
        let string = |parsed: &str, span: &Span| self.string(parsed, span);
        Parsed {
            root: parsed.root.map(|root| root.copy_with(&string)),
            repeated_keys: parsed.repeated_keys,
        }
    }

    fn string(&self, parsed: &str, span: &Span) -> String {
        match self.text.get(span.start - self.base..span.end - self.base) {
            Some(written) => (self.restore_string)(written, parsed),
            None => parsed.to_owned(),
        }
    }
}
