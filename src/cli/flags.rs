//! The flags that several commands share.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};

use crate::check::Given;
use crate::cluster::Target;
use crate::finding::Outcome;
use crate::manifest::{Exclusions, Inputs, STDIN_NAME, is_stdin};
use crate::policy::{LabelValue, Mode, Policy, PolicyOrigin};
use crate::rules;

#[derive(Args)]
#[command(next_help_heading = "Policy")]
pub struct PolicyFlags {
    /// The policy file. If you give none, the commands that read manifests look for .devicegate.yaml, and audit and verify use the chart's policy
    #[arg(long = "policy", global = true, value_name = "FILE")]
    pub path: Option<PathBuf>,
    /// The most that any rule may do, whatever the policy or a namespace's label says. The mode audit is a dry run
    #[arg(long, global = true, default_value = "enforce", value_parser = mode_parser())]
    pub mode: Mode,
}

fn mode_parser() -> impl TypedValueParser<Value = Mode> {
    PossibleValuesParser::new(Mode::names()).map(|name| Mode::from_name(&name).unwrap_or_default())
}

impl PolicyFlags {
    /// Reads the policy file, and limits its rules to `--mode`.
    pub fn load(&self) -> Result<Policy> {
        let policy = Policy::open(self.path.as_deref(), self.mode, &rules::keys())?;
        Ok(policy)
    }

    /// For a command on files: without `--policy`, the flags with the nearest .devicegate.yaml.
    pub fn or_nearest_file(self) -> Result<Self> {
        if self.path.is_some() {
            return Ok(self);
        }
        let path = Policy::find_file()?;
        Ok(Self { path, ..self })
    }

    pub fn origin(&self) -> PolicyOrigin {
        PolicyOrigin::of_file(self.path.as_deref(), self.mode)
    }
}

#[derive(Args)]
pub struct FileFlags {
    /// The files and folders with your manifests, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The namespace to assume for objects that name none
    #[arg(short, long, default_value = "default", value_name = "NAME")]
    pub namespace: String,
    /// A file or folder with objects that are in the cluster, such as the output of `snapshot`. The manifests are compared with them. May be repeated
    #[arg(long, value_name = "PATH")]
    given: Vec<PathBuf>,
    /// Do not fail if the files hold no Kubernetes object
    #[arg(long)]
    allow_empty: bool,
    /// Leave out the paths that match this pattern, which is written as in .gitignore. May be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// The file name that the report gives to standard input
    #[arg(long, value_name = "PATH")]
    stdin_name: Option<String>,
}

impl FileFlags {
    pub fn open_given(&self) -> Result<Given> {
        Given::open(&self.given)
    }

    pub fn exclusions(&self) -> Result<Exclusions> {
        Exclusions::new(&self.exclude).context("cannot use --exclude")
    }

    /// Reads the files. What cannot be read is among the result's failures.
    pub fn open(&self, exclusions: &mut Exclusions) -> Result<Inputs> {
        if self.stdin_name.is_some() && self.stdin_name_if_read().is_none() {
            bail!("--stdin-name names standard input, so - must be among the paths");
        }
        Ok(Inputs::open_without(
            &self.paths,
            exclusions,
            self.stdin_name(),
        ))
    }

    /// Adds a failure if there is nothing to judge, unless that is allowed.
    pub fn require_objects(&self, inputs: &mut Inputs) {
        if !self.allow_empty {
            inputs.fail_if_empty();
        }
    }

    /// The paths other than `-`.
    pub fn files_and_folders(&self) -> impl Iterator<Item = &PathBuf> {
        self.paths.iter().filter(|path| !is_stdin(path))
    }

    /// The name of standard input, if that is among the paths.
    pub fn stdin_name_if_read(&self) -> Option<&str> {
        self.paths
            .iter()
            .any(|path| is_stdin(path))
            .then(|| self.stdin_name())
    }

    fn stdin_name(&self) -> &str {
        self.stdin_name.as_deref().unwrap_or(STDIN_NAME)
    }
}

#[derive(Args)]
pub struct ClusterFlags {
    /// The kubeconfig file of the cluster
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context to use
    #[arg(long, value_name = "NAME")]
    pub context: Option<String>,
}

impl From<ClusterFlags> for Target {
    fn from(flags: ClusterFlags) -> Self {
        Self {
            kubeconfig: flags.kubeconfig,
            context: flags.context,
        }
    }
}

/// A value of `--fail-on`.
#[derive(Clone, Copy, ValueEnum)]
pub enum FailOn {
    /// Only a denial
    Deny,
    /// Also a patch, a warning, or a notice that something went unjudged
    Warn,
    /// No finding; errors still make it 2
    Never,
}

impl FailOn {
    /// Whether a finding with this outcome makes the exit code 1.
    pub fn fails(self, outcome: Outcome) -> bool {
        match self {
            Self::Deny => outcome == Outcome::Deny,
            Self::Warn => outcome >= Outcome::Warn,
            Self::Never => false,
        }
    }
}

/// The default of `--install-dir`, where the API server sees the static form of the mirror.
pub const INSTALL_DIR: &str = "/etc/kubernetes/devicegate";

/// Parses `--install-dir`.
pub fn absolute_path(text: &str) -> Result<String, &'static str> {
    if text.starts_with('/') {
        Ok(text.to_owned())
    } else {
        Err("write an absolute path, because the API server cannot use a relative one")
    }
}
