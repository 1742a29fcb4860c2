//! `devicegate fix` makes the rules' edits in files, or shows them as a diff.
//!
//! With `-` as a path it is a filter: it writes the fixed text of standard input to standard output.

use std::io::{self, BufWriter, Write};

use anyhow::{Result, anyhow};
use jiff::Timestamp;

use super::exit::Exit;
use super::flags::FileFlags;
use super::format::ReportFormat;
use super::output;
use crate::check::{self, Checker, FixedFile};
use crate::failure::Failure;
use crate::manifest::Inputs;
use crate::policy::{Mode, Policy};
use crate::report::{Format, Report};
use crate::rules;
use crate::text::{count, printable};

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    files: FileFlags,
    /// Show the changes and write nothing. The exit code is 1 if there are any. --mode audit does the same
    #[arg(long)]
    diff: bool,
    /// Mend and report only the findings of this rule. May be repeated
    #[arg(long = "rule", value_name = "ID", value_parser = rule_id)]
    rules: Vec<&'static str>,
}

fn rule_id(text: &str) -> Result<&'static str, String> {
    rules::find(text).map(|rule| rule.id)
}

/// The policy with every rule disabled that `--rule` leaves out.
fn limited_to(chosen: &[&str], policy: &Policy) -> Policy {
    let mut policy = policy.clone();
    for rule in rules::RULES {
        if !chosen.is_empty() && !chosen.contains(&rule.id) {
            policy.set_mode_of_rule(rule.id, Mode::Disabled);
        }
    }
    policy
}

pub fn run(flags: &Flags, policy: &Policy) -> Result<Exit> {
    let policy = &limited_to(&flags.rules, policy);
    let is_dry_run = flags.diff || policy.max_mode == Mode::Audit;
    let mut inputs = flags.files.open(&mut flags.files.exclusions()?)?;
    flags.files.require_objects(&mut inputs);
    let now = Timestamp::now();
    let namespace = &flags.files.namespace;
    let given = flags.files.open_given()?;
    let checker = Checker::new(policy, now, namespace, &inputs.manifests).with_given(&given)?;
    let mut files = check::fix(&checker, &inputs);
    drop(checker);
    check::reconcile_links(&mut files);

    let failures = if is_dry_run {
        show_diffs(&mut files)
    } else {
        pass_on_stdin(&files, &inputs)?;
        check::save(&mut files)
    };
    // A file that was not written has its findings again, so this comes after the writing.
    let mut remaining = check::report_remaining(policy, now, namespace, &inputs, &given, &files)?;
    remaining.failures.extend(failures);
    let summary = Summary {
        files: &files,
        is_dry_run,
        remaining,
    };

    // When standard output holds the diff or the fixed text, it must hold nothing else.
    if is_dry_run || inputs.stdin.is_some() {
        let mut stderr = BufWriter::new(io::stderr());
        let _ = summary.write(Format::Text { colour: false }, &mut stderr);
    } else {
        output::print(|out| summary.write(ReportFormat::Text.for_stdout(), out))?;
    }
    Ok(summary.exit())
}

fn show_diffs(files: &mut [FixedFile]) -> Vec<Failure> {
    for notice in check::notices_for_dry_run(files) {
        output::note(&format!("warning: {notice}"));
    }
    let mut changed = files.iter().filter(|file| !file.fixed.is_empty());
    match output::print(|out| changed.try_for_each(|file| check::write_diff(&file.diff(), out))) {
        Ok(()) => Vec::new(),
        Err(error) => vec![Failure::new(format!("{error:#}"))],
    }
}

/// A filter passes its input on even when it can do nothing with it.
fn pass_on_stdin(files: &[FixedFile], inputs: &Inputs) -> Result<()> {
    let Some(stdin) = &inputs.stdin else {
        return Ok(());
    };
    let is_fixed_stdin = |file: &&FixedFile| file.after.path.is_none() && !file.fixed.is_empty();
    let bytes = match files.iter().find(is_fixed_stdin) {
        Some(file) => file
            .after
            .source
            .to_bytes()
            .map_err(|it| anyhow!(it))?
            .into(),
        None => stdin.source.original_bytes(),
    };
    output::print(|out| out.write_all(&bytes))
}

/// What a run has fixed, and what it leaves to the user.
struct Summary<'a> {
    files: &'a [FixedFile],
    is_dry_run: bool,
    remaining: Report,
}

impl Summary<'_> {
    fn fixed_findings(&self) -> usize {
        self.files.iter().map(|file| file.fixed.len()).sum()
    }

    fn changed_files(&self) -> usize {
        let files = self.files.iter();
        files.filter(|file| !file.fixed.is_empty()).count()
    }

    fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        for file in self.files {
            for fixed in &file.fixed {
                let name = &file.after.name;
                let line = format!("{name}: {}: {}: {}", fixed.rule, fixed.object, fixed.field);
                writeln!(out, "{}", printable(&line))?;
                if let Some(note) = &fixed.note {
                    writeln!(out, "  note: {}", printable(note))?;
                }
            }
        }
        let verb = if self.is_dry_run {
            "Would mend"
        } else {
            "Mended"
        };
        let findings = count(self.fixed_findings(), "finding");
        let files = count(self.changed_files(), "file");
        writeln!(out, "{verb} {findings} in {files}.")?;

        if self.remaining.findings.is_empty() && self.remaining.failures.is_empty() {
            return Ok(());
        }
        writeln!(out, "\nLeft for you:\n")?;
        let every_outcome_fails = |_| true;
        self.remaining.write(format, &every_outcome_fails, out)
    }

    fn exit(&self) -> Exit {
        let has_failures = !self.remaining.failures.is_empty();
        let would_change_files = self.is_dry_run && self.fixed_findings() > 0;
        let has_findings = would_change_files || !self.remaining.findings.is_empty();
        Exit::of(has_failures, has_findings)
    }
}
