//! `devicegate why` says why a pod, a claim or a workload's pods are not running.

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

use super::exit::Exit;
use super::flags::ClusterFlags;
use super::format::stdout_has_colour;
use super::output;
use super::runtime::block_on;
use crate::check::Given;
use crate::why::{Name, Question};

#[derive(clap::Args)]
pub struct Flags {
    /// A pod, a workload or a ResourceClaim. Name it as for kubectl, such as deploy/llm or deployment llm
    #[arg(value_name = "KIND/NAME")]
    object: String,
    #[arg(hide = true)]
    name: Option<String>,
    /// The object's namespace. The default is that of the kubeconfig's context
    #[arg(short, long, value_name = "NAME", value_parser = namespace_name)]
    namespace: Option<String>,
    /// A file or folder with objects to use instead of the cluster's, such as the output of `snapshot`. May be repeated
    #[arg(long, value_name = "PATH")]
    given: Vec<PathBuf>,
    #[command(flatten)]
    cluster: ClusterFlags,
    /// The format of the answer
    #[arg(short, long, default_value = "text", value_name = "FORMAT")]
    output: AnswerFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum AnswerFormat {
    Text,
    Json,
}

pub fn run(flags: Flags) -> Result<Exit> {
    let question = Question {
        name: Name::parse(&flags.object, flags.name.as_deref())?,
        namespace: flags.namespace.as_deref(),
        given: &Given::open(&flags.given)?,
    };
    let answer = block_on(question.answer(&flags.cluster.into()))?;
    output::print(|out| match flags.output {
        AnswerFormat::Text => answer.write_text(stdout_has_colour(), out),
        AnswerFormat::Json => answer.write_json(out),
    })?;
    Ok(if answer.has_causes() {
        Exit::Findings
    } else {
        Exit::Fine
    })
}

/// The name becomes a segment of a path, in which the empty one would mean all namespaces.
fn namespace_name(text: &str) -> Result<String, &'static str> {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    if text.is_empty() || !text.chars().all(is_allowed) {
        return Err("this is not the name of a namespace");
    }
    Ok(text.to_owned())
}
