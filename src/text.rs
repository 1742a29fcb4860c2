//! Small helpers for names and messages.

use std::borrow::Cow;
use std::fmt::Write;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// A choice is suggested if its Jaro-Winkler similarity to the given word is above this.
const MIN_SIMILARITY: f64 = 0.78;

/// A longer cell does not widen its column in a table.
const MAX_COLUMN_WIDTH: usize = 100;

/// The bytes that are escaped in a URL: all but the slash and those that RFC 3986 calls unreserved.
const ESCAPED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'/');

/// Whether `name` matches `pattern`, in which `*` stands for any run of characters.
#[inline]
pub fn glob_matches(pattern: &str, name: &str) -> bool {
    // The first and the last byte rule out nearly every pattern, at a fraction of the cost.
    let agree = |of_pattern: Option<u8>, of_name| of_pattern == of_name || of_pattern == Some(b'*');
    agree(pattern.bytes().next(), name.bytes().next())
        && agree(pattern.bytes().next_back(), name.bytes().next_back())
        && glob_matches_throughout(pattern, name)
}

fn glob_matches_throughout(pattern: &str, name: &str) -> bool {
    let Some((prefix, after_first_star)) = pattern.split_once('*') else {
        return pattern == name;
    };
    let (middle, suffix) = after_first_star
        .rsplit_once('*')
        .unwrap_or(("", after_first_star));
    let Some(mut rest) = name
        .strip_prefix(prefix)
        .and_then(|rest| rest.strip_suffix(suffix))
    else {
        return false;
    };
    // The parts between stars must follow one another in what is left of the name.
    for part in middle.split('*') {
        let Some((_, after_part)) = rest.split_once(part) else {
            return false;
        };
        rest = after_part;
    }
    true
}

/// The choice that is most like `given`, if it is like enough to be what was meant.
pub fn nearest<'c>(given: &str, choices: &[&'c str]) -> Option<&'c str> {
    let similarity =
        |choice: &str| strsim::jaro_winkler(&given.to_lowercase(), &choice.to_lowercase());
    let choices = choices.iter().copied();
    choices
        .max_by(|a, b| similarity(a).total_cmp(&similarity(b)))
        .filter(|choice| similarity(choice) > MIN_SIMILARITY)
}

/// A message that `given` is an unknown `what`. It suggests the nearest choice, or lists them all.
pub fn unknown(what: &str, given: &str, choices: &[&str]) -> String {
    if let Some(choice) = nearest(given, choices) {
        return format!("unknown {what} {given:?}; did you mean {choice:?}?");
    }
    let choices = choices.join(", ");
    format!("unknown {what} {given:?}; choose from {choices}")
}

/// The first few items with commas between them, as in "a, b, c and 4 more".
pub fn first_few(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    const SHOWN: usize = 3;
    let mut items = items.into_iter();
    let shown = items.by_ref().take(SHOWN);
    let shown: Vec<String> = shown.map(|item| item.as_ref().to_owned()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Whether a tool has yet to fill something into the text, as for `${GPU}`, `$(GPU)` or `{{ gpu }}`.
pub fn has_placeholder(text: &str) -> bool {
    // A dollar sign before anything else may end a regular expression.
    let starts_a_variable = |rest: &str| {
        rest.starts_with(|c: char| matches!(c, '{' | '(' | '_') || c.is_ascii_alphabetic())
    };
    text.contains("{{") || text.split('$').skip(1).any(starts_a_variable)
}

/// The text on one line, with control characters escaped so that no terminal or log obeys them.
pub fn printable(text: &str) -> Cow<'_, str> {
    if is_printable_ascii(text) || !text.contains(is_unprintable) {
        return text.into();
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if is_unprintable(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

fn is_unprintable(character: char) -> bool {
    match character {
        // These separate lines or change the direction of the text.
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        // XML does not allow these.
        '\u{fffe}' | '\u{ffff}' => true,
        _ => character.is_control(),
    }
}

/// This is the fast path for nearly all text. It has no early exit, so that the compiler can check
/// many bytes at once.
fn is_printable_ascii(text: &str) -> bool {
    text.bytes()
        .fold(true, |all, byte| all & (b' '..=b'~').contains(&byte))
}

/// The text as a string literal in ASCII. YAML's double quotes and CEL share these escapes.
pub fn quoted(text: &str, quote: char) -> String {
    let mut literal = String::from(quote);
    for character in text.chars() {
        if character == quote || character == '\\' {
            literal.push('\\');
            literal.push(character);
            continue;
        }
        // Writing to a string cannot fail.
        let _ = match character {
            ' '..='~' => write!(literal, "{character}"),
            '\0'..='\u{ffff}' => write!(literal, "\\u{:04x}", u32::from(character)),
            _ => write!(literal, "\\U{:08x}", u32::from(character)),
        };
    }
    literal.push(quote);
    literal
}

/// The text cut to at most `limit` bytes. If it is cut, it ends with three dots.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    const ELLIPSIS: &str = "...";
    if text.len() <= limit {
        return text.into();
    }
    let end = text.floor_char_boundary(limit.saturating_sub(ELLIPSIS.len()));
    format!("{}{ELLIPSIS}", &text[..end]).into()
}

/// A number with its noun, as in "1 pod" and "2 pods".
pub fn count(number: usize, noun: &str) -> String {
    let plural = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// Rows as indented lines, with their columns lined up.
pub fn table<'a>(rows: impl Iterator<Item = &'a Vec<String>> + Clone) -> String {
    let widths = column_widths(rows.clone());
    let mut table = String::new();
    for row in rows {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(&widths) {
            line += &format!("  {:width$}", printable(cell));
        }
        table += line.trim_end();
        table.push('\n');
    }
    table
}

fn column_widths<'a>(rows: impl Iterator<Item = &'a Vec<String>>) -> Vec<usize> {
    let mut widths = Vec::new();
    for row in rows {
        if widths.len() < row.len() {
            widths.resize(row.len(), 0);
        }
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().clamp(*width, MAX_COLUMN_WIDTH);
        }
    }
    widths
}

/// The text as part of a URL. Slashes stay as they are.
pub fn percent_encoded(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED_IN_URLS).to_string()
}

/// The first half of a text's SHA-256 digest, in hex.
pub fn short_digest(text: &str) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, text.as_bytes());
    let first_half = digest.as_ref().first_chunk().copied().unwrap_or_default();
    format!("{:032x}", u128::from_be_bytes(first_half))
}

/// The SHA-256 digest in hex, after the prefix `sha256:`.
pub fn sha256(bytes: &[u8]) -> String {
    let mut text = "sha256:".to_owned();
    for byte in ring::digest::digest(&ring::digest::SHA256, bytes).as_ref() {
        text += &format!("{byte:02x}");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_match_whole_names() {
        for (pattern, name) in [
            ("a", "a"),
            ("a*", "a"),
            ("*b", "ab"),
            ("a*b*c", "axbxbc"),
            ("*", ""),
        ] {
            assert!(glob_matches(pattern, name), "{pattern} {name}");
        }
        for (pattern, name) in [
            ("a", "ab"),
            ("a*a", "a"),
            ("a*b*c", "acb"),
            ("a*b*c", "ac"),
            ("a.c", "abc"),
        ] {
            assert!(!glob_matches(pattern, name), "{pattern} {name}");
        }
    }

    #[test]
    fn shortening_keeps_characters_whole() {
        assert_eq!(shorten("ééééé", 8), "éé...");
        assert_eq!(shorten("éééé", 8), "éééé");
    }
}
