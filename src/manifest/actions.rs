//! Finds the actions that could break a text as YAML. An action is what Go templates call a `{{ ... }}`,
//! and here also its like in other template languages.
//!
//! Such a text does not parse, so its lines are the only evidence.

use crate::yaml::{Position, Source};

/// How an action starts and ends in Go templates and Jinja, in ERB, and in Terraform and envsubst.
const DELIMITERS: [(&str, &str); 6] = [
    (GO_OPENING, "}}"),
    ("{%", "%}"),
    ("{#", "#}"),
    ("<%", "%>"),
    ("%{", "}"),
    (VARIABLE_OPENING, "}"),
];
pub const GO_OPENING: &str = "{{";
pub const VARIABLE_OPENING: &str = "${";

/// An action that is not in a comment or in a block of text.
pub struct Action<'a> {
    pub opening: &'static str,
    /// Whether only white space is before it on its line.
    pub starts_line: bool,
    pub start: Position,
    pub end: Position,
    /// What is between the braces, as far as the end of the line.
    pub code: &'a str,
    /// Whether it follows a quote on its line, and so is probably inside a string.
    pub follows_quote: bool,
}

/// The lines below a `|` or a `>`, which YAML takes as they are.
#[derive(Clone, Copy)]
enum Block {
    Outside,
    /// The line with the `|` has this indentation, and no line of the block has come yet.
    Announced(usize),
    /// The block's lines have at least this indentation.
    Inside(usize),
}

/// The actions of a text, in order.
pub fn actions(source: &Source) -> Vec<Action<'_>> {
    let mut actions = Vec::new();
    let mut block = Block::Outside;
    for number in 1..=source.position(source.text.len()).line {
        let span = source.line(number);
        let line = &source.text[span.clone()];
        if line.trim().is_empty() {
            continue;
        }
        let indentation = line.len() - line.trim_start_matches(' ').len();
        block = match block {
            Block::Announced(above) if indentation > above => Block::Inside(indentation),
            Block::Inside(least) if indentation >= least => Block::Inside(least),
            _ => {
                let content = without_comment(line);
                add_actions(source, span.start, content, &mut actions);
                block_after(content, indentation)
            }
        };
    }
    actions
}

/// Adds the actions of a line that starts at the offset `line_start`.
fn add_actions<'a>(
    source: &Source,
    line_start: usize,
    line: &'a str,
    actions: &mut Vec<Action<'a>>,
) {
    let first_quote = line.find(['"', '\'']);
    let mut rest = line;
    while let Some((offset, opening, closing)) = next_opening(rest) {
        let start = line.len() - rest.len() + offset;
        let inside = &line[start + opening.len()..];
        let (code, after_action) = inside.split_once(closing).unwrap_or((inside, ""));
        rest = after_action;
        actions.push(Action {
            opening,
            starts_line: start == line.len() - line.trim_start().len(),
            start: source.position(line_start + start),
            end: source.position(line_start + line.len() - rest.len()),
            code,
            follows_quote: first_quote.is_some_and(|quote| quote < start),
        });
    }
}

/// The offset of the first action in a text, and its delimiters.
fn next_opening(text: &str) -> Option<(usize, &'static str, &'static str)> {
    text.match_indices(['{', '<', '%', '$'])
        .find_map(|(offset, _)| {
            let mut delimiters = DELIMITERS.into_iter();
            let (opening, closing) = delimiters.find(|(it, _)| text[offset..].starts_with(it))?;
            Some((offset, opening, closing))
        })
}

fn without_comment(line: &str) -> &str {
    if line.trim_start().starts_with('#') {
        return "";
    }
    line.split_once(" #").map_or(line, |(content, _)| content)
}

fn block_after(line: &str, indentation: usize) -> Block {
    let last_word = line.split_whitespace().next_back().unwrap_or_default();
    let indicator = last_word.trim_end_matches(|c: char| c.is_ascii_digit() || "+-".contains(c));
    if indicator == "|" || indicator == ">" {
        Block::Announced(indentation)
    } else {
        Block::Outside
    }
}
