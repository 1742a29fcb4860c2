//! Repeats the dry runs for a while, because a cluster lags behind an upgrade. The API server keeps its
//! connections to the old pods until they close them, and it loads a new registration or policy in the
//! background.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use tokio::time::{Instant, sleep};

use super::proof::{Proof, Status, WebhookRegistration};
use super::run::{Round, send_canaries};
use crate::cluster::Client;
use crate::policy::Policy;

const PAUSE: Duration = Duration::from_secs(1);

/// Returns one proof for each rule that runs in the webhook, once none fails or `patience` is over.
/// `on_waiting` is called before the first repeat, with a sentence that says what it is waiting for.
pub async fn verify(
    client: &Client,
    policy: &Policy,
    namespace: &str,
    patience: Duration,
    on_waiting: impl FnOnce(String),
) -> Result<Vec<Proof>> {
    let started = Instant::now();
    let mut on_waiting = Some(on_waiting);
    loop {
        let round = send_canaries(client, policy, namespace, Timestamp::now()).await?;
        let failed = round
            .proofs
            .iter()
            .filter(|proof| proof.status == Status::Failed);
        let failed: Vec<&str> = failed.map(|proof| proof.rule).collect();
        let is_over = started.elapsed() + PAUSE > patience;
        if failed.is_empty() || is_over || !is_installed(client, &round).await {
            return Ok(round.proofs);
        }
        if let Some(on_waiting) = on_waiting.take() {
            on_waiting(format!(
                "Waiting up to {} s for the cluster to answer as the policy says, for {}. Just after an \
                 upgrade, the API server can still be calling the old pods, or using the old policy. \
                 --wait sets the time.",
                patience.as_secs(),
                failed.join(", ")
            ));
        }
        sleep(PAUSE).await;
    }
}

/// There is nothing to wait for in a cluster that shows no sign of devicegate.
async fn is_installed(client: &Client, round: &Round) -> bool {
    round.webhook != WebhookRegistration::NotRegistered
        || round.proofs.iter().any(|proof| proof.by.is_some())
        || client.has_own_mirror().await.unwrap_or(false)
}
