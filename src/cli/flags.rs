//! The flags that several commands share.

use std::path::PathBuf;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};

use crate::check::Given;
use crate::cluster::Target;
use crate::finding::Outcome;
use crate::manifest::Inputs;
use crate::policy::{LabelValue, Mode, Policy};
use crate::rules;

#[derive(Args)]
#[command(next_help_heading = "Policy")]
pub struct PolicyFlags {
    /// The policy file. Without one, audit and verify use the installed policy, and other commands the defaults
    #[arg(long = "policy", global = true, value_name = "FILE")]
    pub path: Option<PathBuf>,
    /// The most that any rule may do, whatever the policy or a label says; audit is the dry run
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
}

#[derive(Args)]
pub struct FileFlags {
    /// Files, folders, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The namespace of objects that have none
    #[arg(short, long, default_value = "default", value_name = "NAME")]
    pub namespace: String,
    /// Objects that are in the cluster, such as the output of `snapshot`; they are facts, and are not judged
    #[arg(long, value_name = "PATH")]
    given: Vec<PathBuf>,
    /// Succeed when the files hold no Kubernetes object, as a pre-commit hook must
    #[arg(long)]
    allow_empty: bool,
}

impl FileFlags {
    pub fn open_given(&self) -> Result<Given> {
        Given::open(&self.given)
    }

    /// Reads the files. What cannot be read is among the result's failures.
    pub fn open(&self) -> Inputs {
        let mut inputs = Inputs::open(&self.paths);
        if !self.allow_empty {
            inputs.fail_if_empty();
        }
        inputs
    }

    /// Like [`Self::open`], for a command that has a use for Helm templates.
    pub fn open_with_charts(&self) -> Inputs {
        let mut inputs = Inputs::open(&self.paths);
        if !self.allow_empty && inputs.helm_templates.is_empty() {
            inputs.fail_if_empty();
        }
        inputs
    }
}

#[derive(Args)]
pub struct ClusterFlags {
    /// The kubeconfig file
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
        Err("the API server needs an absolute path")
    }
}
