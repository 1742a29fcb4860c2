//! Reads the pages of the manual, so that tests can run what they show.

use super::repository;

pub fn read_page(path: &str) -> String {
    std::fs::read_to_string(repository(path)).unwrap()
}

/// The text under a heading of the second level, up to the next such heading.
pub fn section<'a>(page: &'a str, heading: &str) -> &'a str {
    let Some((_, rest)) = page.split_once(&format!("\n## {heading}\n")) else {
        panic!("the page has no heading {heading:?}");
    };
    rest.split("\n## ").next().unwrap()
}

/// The contents of the fenced blocks that have this language.
pub fn blocks<'a>(text: &'a str, language: &str) -> Vec<&'a str> {
    text.split(&format!("```{language}\n"))
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap())
        .collect()
}
