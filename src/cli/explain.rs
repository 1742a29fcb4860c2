//! `devicegate explain` lists the rules, or prints their pages.

use anyhow::{Result, anyhow};

use super::exit::Exit;
use super::output;
use crate::policy::{LabelValue, Policy};
use crate::rules::support::Rule;
use crate::rules::{self, RULES};
use crate::text::table;

#[derive(clap::Args)]
pub struct Flags {
    /// A rule's id
    rule: Option<String>,
    /// Print every rule's page, in Markdown
    #[arg(long, conflicts_with = "rule")]
    all: bool,
}

pub fn run(flags: &Flags, policy: &Policy) -> Result<Exit> {
    let text = if let Some(id) = &flags.rule {
        let rule = rules::find(id).map_err(|unknown| anyhow!(unknown))?;
        page(rule, policy)
    } else if flags.all {
        all_pages(policy)
    } else {
        list(policy)
    };
    output::print(|out| out.write_all(text.as_bytes()))?;
    Ok(Exit::Fine)
}

/// The rule's id is a heading of the second level, as it is under `--all`. Its sections are one level down.
fn page(rule: &Rule, policy: &Policy) -> String {
    let mut text = format!(
        "## {}\n\nMode: {}. Runs in: {}.\n\n{}",
        rule.id,
        mode_name(rule, policy),
        rule.place_names().join(", "),
        rule.doc.replace("\n## ", "\n### ")
    );
    if rule.options.is_none() {
        text += "\n### Options\n\nThis rule has no options besides its `mode`.\n";
    }
    text
}

const INDEX_HEAD: &str = "\
# Rules

A rule is one thing that devicegate checks. `devicegate explain RULE` prints a rule's page.

**Mode** is what the rule does with a finding: `enforce` denies or patches the object, and `warn` admits it with
a warning. The [policy file](../policy.md) can change a rule's mode and its options.

**Runs in** says where the rule runs: in the admission `webhook`; in the `mirror`, which is the admission policies
that `devicegate export` writes; on `files`, under `devicegate check`; and in an `audit` of a cluster.

| Rule | Mode | Finds | Runs in |
|---|---|---|---|
";

/// A Markdown document with an index and every page. docs/rules has a copy of each.
fn all_pages(policy: &Policy) -> String {
    let mut text = INDEX_HEAD.to_owned();
    for rule in RULES.iter() {
        let id = rule.id;
        let mode = mode_name(rule, policy);
        let places = rule.place_names().join(", ");
        let summary = rule.summary();
        text += &format!("| [{id}](#{id}) | {mode} | {summary} | {places} |\n");
    }
    for rule in RULES.iter() {
        text += "\n";
        text += &page(rule, policy);
    }
    text
}

fn list(policy: &Policy) -> String {
    let mut rows = Vec::new();
    for rule in RULES.iter() {
        let mode = mode_name(rule, policy);
        rows.push(vec![rule.id.to_owned(), mode.to_owned(), rule.summary()]);
    }
    table(rows.iter())
        + "\nTo read why a rule matters and how to mend its findings, run `devicegate explain RULE`.\n"
}

/// The rule's mode in a namespace that has no mode label.
fn mode_name(rule: &Rule, policy: &Policy) -> &'static str {
    rule.mode(policy).min(policy.mode_under(None)).name()
}
