//! The command line: one file for each command, with flags in and an exit code out.
//!
//! clap prints the doc comments of commands, flags and flag values as `--help`. A remark on one of those
//! that is not for users is therefore a plain comment.

mod audit;
mod check;
mod cluster_policy;
mod examples;
mod exit;
mod explain;
mod export;
mod fix;
mod flags;
mod format;
mod migrate;
mod output;
mod restore;
mod runtime;
mod schema;
mod serve;
mod snapshot;
mod test;
mod verify;
mod webhook_url;
mod why;

use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::policy::Policy;
use exit::Exit;
use flags::PolicyFlags;

/// Keeps a Kubernetes cluster safe while its GPU workloads move to Dynamic Resource Allocation (DRA).
#[derive(Parser)]
#[command(name = "devicegate", version, after_help = examples::OVERVIEW)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    policy: PolicyFlags,
}

#[derive(Subcommand)]
enum Command {
    /// Report on a cluster: what the rules find, and which workloads are left to move to DRA
    #[command(after_help = examples::AUDIT)]
    Audit(audit::Flags),
    /// Rewrite manifests from extended resources, such as nvidia.com/gpu, to DRA
    #[command(after_help = examples::MIGRATE)]
    Migrate(migrate::Flags),
    /// Check manifests against the rules, without a cluster
    #[command(after_help = examples::CHECK)]
    Check(check::Flags),
    /// Mend manifests in place, keeping their comments and layout
    #[command(after_help = examples::FIX)]
    Fix(fix::Flags),
    /// Print a cluster's nodes, devices, quotas and claims, for the flag --given of other commands
    #[command(after_help = examples::SNAPSHOT)]
    Snapshot(snapshot::Flags),
    /// Say why a pod, a claim or a workload's pods are not running
    #[command(after_help = examples::WHY)]
    Why(why::Flags),
    /// List the rules, or say why one matters and how to mend its findings
    #[command(after_help = examples::EXPLAIN)]
    Explain(explain::Flags),
    /// Run the admission webhook
    #[command(after_help = examples::SERVE)]
    Serve(Box<serve::Flags>),
    /// Write the rules as admission policies (the mirror), or write the webhook's configurations
    #[command(after_help = examples::EXPORT)]
    Export(export::Flags),
    /// Prove that a cluster enforces the rules, by sending it objects that break them; nothing is stored
    #[command(after_help = examples::VERIFY)]
    Verify(verify::Flags),
    /// Undo the maxSurge: 0 that the rule gpu-max-surge has given to Deployments
    #[command(after_help = examples::RESTORE)]
    Restore(restore::Flags),
    /// Run test suites that say what your policy must do
    #[command(after_help = examples::TEST)]
    Test(test::Flags),
    /// Print the JSON Schema of the policy file
    Schema,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the `devicegate` command with this process's arguments.
pub fn run() -> ExitCode {
    // This fails only when the program that holds this library has chosen a provider already.
    let _ = crate::certs::provider().install_default();
    let matches = Cli::command().bin_name(invoked_name()).get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    match dispatch(cli) {
        Ok(exit) => exit.into(),
        Err(error) => {
            output::note(&format!("error: {error:#}"));
            Exit::Failure.into()
        }
    }
}

/// The name for usage lines. kubectl runs a program named `kubectl-devicegate` as a plugin.
fn invoked_name() -> &'static str {
    let program = std::env::args_os().next().unwrap_or_default();
    if Path::new(&program).ends_with("kubectl-devicegate") {
        "kubectl devicegate"
    } else {
        "devicegate"
    }
}

fn dispatch(Cli { command, policy }: Cli) -> Result<Exit> {
    match command {
        Command::Serve(flags) => serve::run(*flags, policy),
        Command::Export(flags) => export::run(&flags, &policy.load()?),
        Command::Check(flags) => check::run(&flags, &policy.or_nearest_file()?),
        Command::Fix(flags) => fix::run(&flags, &policy_for_files(policy)?),
        Command::Migrate(flags) => migrate::run(&flags, &policy_for_files(policy)?),
        Command::Test(flags) => test::run(&flags, &policy_for_files(policy)?),
        Command::Audit(flags) => audit::run(flags, &policy),
        Command::Why(flags) => why::run(flags),
        Command::Snapshot(flags) => snapshot::run(flags),
        Command::Restore(flags) => restore::run(flags, &policy.load()?),
        Command::Verify(flags) => verify::run(flags, &policy),
        Command::Explain(flags) => explain::run(&flags, &policy.load()?),
        Command::Schema => schema::run(),
        Command::Completions { shell } => print_completions(shell),
    }
}

/// Standard output may hold a diff or a manifest, so a policy that was found is named on standard error.
fn policy_for_files(flags: PolicyFlags) -> Result<Policy> {
    let was_named = flags.path.is_some();
    let flags = flags.or_nearest_file()?;
    if !was_named && flags.path.is_some() {
        output::note(&flags.origin().sentence());
    }
    flags.load()
}

fn print_completions(shell: clap_complete::Shell) -> Result<Exit> {
    // clap_complete panics if it cannot write, so it writes to memory and not to a pipe that may close.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "devicegate", &mut script);
    output::print(|out| out.write_all(&script))?;
    Ok(Exit::Fine)
}
