//! `devicegate verify` proves by dry runs that a cluster enforces the rules.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;
use serde_json::json;

use super::cluster_policy::ClusterPolicy;
use super::exit::Exit;
use super::flags::{ClusterFlags, PolicyFlags};
use super::output;
use super::runtime::block_on;
use crate::policy::PolicyOrigin;
use crate::text::{count, printable, table};
use crate::verify::{Proof, Status, verify};

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    cluster: ClusterFlags,
    /// The namespace to try the rules in. The default is that of the kubeconfig's context
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,
    /// How long to keep trying while a rule fails, as it can just after an upgrade
    #[arg(long, default_value_t = 30, value_name = "SECONDS")]
    wait: u32,
    /// The format of the report
    #[arg(short, long, default_value = "text", value_name = "FORMAT")]
    output: ProofFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum ProofFormat {
    Text,
    Json,
}

pub fn run(flags: Flags, policy: &PolicyFlags) -> Result<Exit> {
    let format = flags.output;
    let verification = block_on(Verification::run(flags, policy))?;
    output::print(|out| match format {
        ProofFormat::Text => verification.write_text(out),
        ProofFormat::Json => verification.write_json(out),
    })?;
    // A run that proves nothing is not a success.
    if verification.count(Status::Failed) > 0 || verification.count(Status::Proven) == 0 {
        return Ok(Exit::Findings);
    }
    Ok(Exit::Fine)
}

/// What the dry runs in one namespace showed about each rule.
struct Verification {
    namespace: String,
    proofs: Vec<Proof>,
    origin: PolicyOrigin,
}

impl Verification {
    async fn run(flags: Flags, policy: &PolicyFlags) -> Result<Self> {
        let ClusterPolicy {
            client,
            policy,
            origin,
        } = ClusterPolicy::load(flags.cluster, policy).await?;
        let namespace = flags
            .namespace
            .unwrap_or_else(|| client.default_namespace().to_owned());
        let patience = Duration::from_secs(flags.wait.into());
        let proofs = verify(&client, &policy, &namespace, patience, |why| {
            output::note(&why)
        })
        .await?;
        Ok(Self {
            namespace,
            proofs,
            origin,
        })
    }

    fn count(&self, status: Status) -> usize {
        self.proofs
            .iter()
            .filter(|proof| proof.status == status)
            .count()
    }

    fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        // A policy or a mode that is not the cluster's explains most failures, so this comes first.
        if let Some(caveat) = self.origin.caveat() {
            writeln!(out, "{}", printable(&caveat))?;
        }
        writeln!(out, "{}", printable(&self.origin.sentence()))?;
        let rows: Vec<Vec<String>> = self.proofs.iter().map(row).collect();
        write!(out, "{}", table(rows.iter()))?;
        writeln!(
            out,
            "In namespace {}: {} proven, {} failed.",
            printable(&self.namespace),
            count(self.count(Status::Proven), "rule"),
            self.count(Status::Failed)
        )
    }

    fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        let document =
            json!({"namespace": self.namespace, "policy": self.origin, "rules": self.proofs});
        writeln!(out, "{document:#}")
    }
}

fn row(proof: &Proof) -> Vec<String> {
    let status = match proof.status {
        Status::Proven => "proven",
        Status::Failed => "FAILED",
        Status::NotConfigured => "not configured",
        Status::NotServed => "not served",
        Status::NotTried => "not tried",
    };
    vec![
        proof.rule.to_owned(),
        status.to_owned(),
        proof.detail.clone(),
    ]
}
