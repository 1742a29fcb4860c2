//! `devicegate restore` puts back the strategies that gpu-max-surge has replaced.

use anyhow::Result;

use super::exit::Exit;
use super::flags::ClusterFlags;
use super::output;
use super::runtime::block_on;
use crate::cluster::Client;
use crate::object::strategy_record::ANNOTATION;
use crate::policy::Policy;
use crate::restore::{Outcome, Recorded, Survey, put_back};
use crate::text::{count, printable};

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    cluster: ClusterFlags,
    /// Restore only the Deployments of this namespace. The default is the whole cluster
    #[arg(short, long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    namespace: Option<String>,
    /// List what would be restored, and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// How many of the Deployments with a record came to each end.
#[derive(Default)]
struct Tally {
    restored: usize,
    patched_again: usize,
    failed: usize,
}

pub fn run(flags: Flags, policy: &Policy) -> Result<Exit> {
    block_on(restore(flags, policy))
}

async fn restore(flags: Flags, policy: &Policy) -> Result<Exit> {
    let client = Client::connect(&flags.cluster.into()).await?;
    let namespace = flags.namespace.unwrap_or_default();
    let survey = Survey::take(&client, &namespace, policy).await?;

    let mut tally = Tally::default();
    for recorded in &survey.recorded {
        let line = if flags.dry_run {
            tally.restored += 1;
            describe(recorded, "would restore", "would remove")
        } else {
            restore_one(&client, recorded, &mut tally).await
        };
        say(&format!("{}: {line}", recorded.deployment))?;
    }
    report_what_is_left(&survey)?;
    summarize(&tally, flags.dry_run)?;

    let has_failures = tally.failed > 0 || !survey.unreadable.is_empty();
    let has_findings = tally.patched_again > 0 || !survey.malformed.is_empty();
    Ok(Exit::of(has_failures, has_findings))
}

async fn restore_one(client: &Client, recorded: &Recorded, tally: &mut Tally) -> String {
    match put_back(client, recorded).await {
        Ok(Outcome::Restored) => {
            tally.restored += 1;
            describe(recorded, "restored", "removed")
        }
        Ok(Outcome::PatchedAgain) => {
            tally.patched_again += 1;
            "not restored, because it is patched again".to_owned()
        }
        Ok(Outcome::Deleted) => "deleted in the meantime".to_owned(),
        Err(error) => {
            tally.failed += 1;
            format!("error: {error:#}")
        }
    }
}

fn describe(recorded: &Recorded, restored: &str, removed: &str) -> String {
    let Some(original) = &recorded.original else {
        return format!("{removed} the record; the strategy is its owner's already");
    };
    let mut line = format!("{restored} {original}");
    if recorded.stops_a_pod {
        line += "; warning: that stops an old pod, although the new one could never fit. \
                 `kubectl rollout undo` goes back to the old one";
    }
    line
}

fn report_what_is_left(survey: &Survey) -> Result<()> {
    for deployment in &survey.malformed {
        say(&format!(
            "{deployment}: left alone, because its annotation {ANNOTATION} is not a valid record; check \
             its strategy, and remove the annotation"
        ))?;
    }
    for deployment in &survey.unrecorded {
        say(&format!(
            "{deployment}: left alone; it has maxSurge: 0 and no record, so that zero is its owner's \
             or was injected by devicegate 0.1.0"
        ))?;
    }
    for error in &survey.unreadable {
        say(&format!("error: cannot read a Deployment: {error}"))?;
    }
    Ok(())
}

fn summarize(tally: &Tally, is_dry_run: bool) -> Result<()> {
    let verb = if is_dry_run {
        "Would restore"
    } else {
        "Restored"
    };
    say(&format!("{verb} {}.", count(tally.restored, "Deployment")))?;
    if tally.patched_again > 0 {
        say(&format!(
            "An enforcing webhook or mirror still patches {}. Lower its mode or remove it, and run \
             restore again.",
            count(tally.patched_again, "Deployment")
        ))?;
    }
    if tally.failed > 0 {
        say(&format!(
            "Could not restore {}. If a webhook that no longer runs is in the way, delete its \
             configurations first.",
            count(tally.failed, "Deployment")
        ))?;
    }
    Ok(())
}

/// Each line is printed at once, so that a run which is cut short has shown what it did.
fn say(line: &str) -> Result<()> {
    output::print(|out| writeln!(out, "{}", printable(line)))
}
