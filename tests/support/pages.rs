//! Reads the pages of the manual, so that tests can run what they show.

use std::path::PathBuf;

use super::program::Folder;
use super::repository;

pub fn read_page(path: &str) -> String {
    std::fs::read_to_string(repository(path)).unwrap()
}

/// Every page, with its path.
pub fn all_pages() -> Vec<(PathBuf, String)> {
    let docs = ["docs", "docs/rules"]
        .into_iter()
        .flat_map(|folder| std::fs::read_dir(repository(folder)).unwrap())
        .map(|entry| entry.unwrap().path());
    let paths = docs
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
        .chain(["README.md", "ARCHITECTURE.md", "certs/README.md"].map(repository));
    paths
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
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

/// The id of every rule, as `devicegate explain` lists them.
pub fn rule_ids() -> Vec<String> {
    let listing = Folder::new().run("explain").exits(0).stdout;
    let id_in = |line: &str| Some(line.strip_prefix("  ")?.split(' ').next()?.to_owned());
    listing.lines().filter_map(id_in).collect()
}
