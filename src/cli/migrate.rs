//! `devicegate migrate` moves workloads from extended resources to DRA.
//!
//! With `-` as a path, the route to claims is a filter: it writes the new text of standard input to
//! standard output.

use std::io::{self, BufWriter};
use std::mem::ManuallyDrop;

use anyhow::{Result, bail};
use clap::ValueEnum;
use jiff::Timestamp;

use super::exit::Exit;
use super::flags::FileFlags;
use super::output;
use crate::check::{self, Checker};
use crate::manifest::Inputs;
use crate::migrate::{self, ChangedFile, Report, Setting};
use crate::policy::{Mode, Policy};
use crate::yaml::emit;

#[derive(clap::Args)]
pub struct Flags {
    /// How the workloads move to DRA
    #[arg(long, value_name = "ROUTE")]
    to: Route,
    #[command(flatten)]
    files: FileFlags,
    /// Show the changes of --to claim and write nothing. --mode audit does the same
    #[arg(long)]
    diff: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Route {
    /// Rewrite the workloads to use claims, with their templates, tolerations and quotas
    Claim,
    /// Print DeviceClasses through which DRA serves the workloads as they are
    Class,
}

pub fn run(flags: &Flags, policy: &Policy) -> Result<Exit> {
    if flags.to == Route::Class && flags.diff {
        bail!("--to class changes no file, so there is no --diff to show");
    }
    let is_dry_run = flags.diff || policy.max_mode == Mode::Audit;
    // A dry run must leave the same workloads as a real one.
    let policy = &policy.enforced();
    let mut inputs = flags.files.open(&mut flags.files.exclusions()?)?;
    if inputs.helm_templates.is_empty() {
        flags.files.require_objects(&mut inputs);
    }
    let given = flags.files.open_given()?;
    let checker = Checker::new(
        policy,
        Timestamp::now(),
        &flags.files.namespace,
        &inputs.manifests,
    )
    .with_given(&given)?;
    // The program ends with this function, so the time to free every object is saved.
    let setting = ManuallyDrop::new(Setting::new(policy, &checker, &inputs, &given));
    let report = match flags.to {
        Route::Class => print_classes(&setting)?,
        Route::Claim if is_dry_run => show_diffs(&setting)?,
        Route::Claim => rewrite(&setting, &inputs)?,
    };
    Ok(Exit::of(
        !report.failures.is_empty(),
        report.has_left_something(),
    ))
}

fn print_classes<'a>(setting: &'a Setting<'a>) -> Result<Report> {
    let (classes, report) = migrate::to_classes(setting);
    let documents: Vec<String> = classes.iter().map(emit).collect();
    output::print(|out| out.write_all(documents.join("---\n").as_bytes()))?;
    report_on_stderr(&report, "Printed");
    Ok(report)
}

fn show_diffs<'a>(setting: &'a Setting<'a>) -> Result<Report> {
    let (files, report) = migrate::to_claims(setting);
    output::print(|out| {
        files
            .iter()
            .try_for_each(|file| check::write_diff(&file.diff(), out))
    })?;
    report_on_stderr(&report, "Would migrate");
    Ok(report)
}

fn rewrite<'a>(setting: &'a Setting<'a>, inputs: &Inputs) -> Result<Report> {
    let (mut files, mut report) = migrate::to_claims(setting);
    if let Err(failures) = migrate::write(&files) {
        files.clear();
        report.fail(failures);
    }
    let Some(stdin) = &inputs.stdin else {
        output::print(|out| report.write("Migrated", out))?;
        return Ok(report);
    };
    // A filter passes its input on even when it can do nothing with it.
    let unchanged = stdin.source.original_bytes();
    let changed: Option<&ChangedFile> = files.iter().find(|file| file.path.is_none());
    output::print(|out| out.write_all(changed.map_or(&unchanged, |file| &file.bytes)))?;
    report_on_stderr(&report, "Migrated");
    Ok(report)
}

/// When standard output holds YAML or a diff, it must hold nothing else.
fn report_on_stderr(report: &Report, verb: &str) {
    let _ = report.write(verb, &mut BufWriter::new(io::stderr()));
}
