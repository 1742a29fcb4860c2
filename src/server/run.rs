//! Starts the server, and stops it on a signal.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::net::TcpListener;
use tokio::signal::unix::{Signal, SignalKind, signal};

use super::admin;
use super::listener::Listener;
use super::log::Log;
use super::policy_file::PolicyFile;
use super::reload::{self, MirrorFolder};
use super::routes;
use super::state::State;
use crate::certs::{self, CertificateFolder, SecretKeeper, SecretName};
use crate::cluster::{self, Client, Target};
use crate::policy::{LabelValue, Policy};

/// What the flags of `devicegate serve` ask for.
pub struct Options {
    pub listen: SocketAddr,
    pub admin_listen: SocketAddr,
    pub policy: PolicyFile,
    pub certificates: Certificates,
    /// The DNS names and IP addresses that go into a certificate that the server issues.
    pub certificate_names: Vec<String>,
    pub client_ca: Option<PathBuf>,
    pub cluster: Option<Target>,
    pub server_log: Log,
    pub decision_log: Option<Log>,
    pub mirror: Option<MirrorFolder>,
    pub shutdown_delay: Duration,
}

/// Where the certificates are kept.
pub enum Certificates {
    Folder(PathBuf),
    Secret {
        secret: SecretName,
        /// The name of both webhook configurations, which get the CA.
        webhook_configuration: String,
    },
}

/// Serves until SIGTERM or SIGINT. `on_started` gets the webhook's address once both ports are open.
pub async fn run(mut options: Options, on_started: impl FnOnce(SocketAddr)) -> Result<()> {
    let mut signals = StopSignals::listen()?;
    let policy = options.policy.load()?;
    let client = match &options.cluster {
        Some(target) => Some(Client::connect(target).await?),
        None => None,
    };
    let webhook_socket = bind(options.listen, "--listen").await?;
    let admin_socket = bind(options.admin_listen, "--admin-listen").await?;

    let view = client.clone().map(cluster::start_view);
    let state = State::new(policy, view, options.server_log, options.decision_log);
    let state = Arc::new(state);
    let tls = certs::server_config(state.certificate.clone(), options.client_ca.as_deref())?;
    let certificate_folder = start_certificates(
        &state,
        options.certificates,
        options.certificate_names,
        client,
    )?;
    reload::start(
        state.clone(),
        options.policy,
        certificate_folder,
        options.mirror,
    )?;
    if state.view.is_none() {
        tracing::info!(
            "no cluster is in view, so namespace labels are ignored, and the kind of a claim is guessed \
             from its name; to look at a cluster, pass --kubeconfig"
        );
    }

    let address = webhook_socket.local_addr()?;
    let admin_address = admin_socket.local_addr()?;
    let webhook_routes = routes::router(state.clone());
    let admin_routes = admin::router(state.clone());
    let webhook = Listener::start_tls(webhook_socket, tls, webhook_routes, state.clone());
    // The admin port is never drained, so that it answers probes until the process ends.
    Listener::start_plain(admin_socket, admin_routes, state.clone());
    log_serving(address, admin_address, &state.policy.load());
    on_started(address);

    signals.next().await;
    shut_down(&state, &webhook, options.shutdown_delay, signals).await;
    Ok(())
}

async fn bind(address: SocketAddr, flag: &str) -> Result<TcpListener> {
    TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}; choose another with {flag}"))
}

/// Opens the folder, or starts the task that keeps the Secret. Returns the folder, if there is one,
/// since it has to be polled for changes.
fn start_certificates(
    state: &Arc<State>,
    certificates: Certificates,
    names: Vec<String>,
    client: Option<Client>,
) -> Result<Option<CertificateFolder>> {
    let served = state.certificate.clone();
    match certificates {
        Certificates::Folder(path) => {
            let folder = CertificateFolder::open(path, names, served)?;
            state.mark_certificate_trusted();
            Ok(Some(folder))
        }
        Certificates::Secret {
            secret,
            webhook_configuration,
        } => {
            let client = client
                .context("--cert-secret needs a cluster; run inside one, or pass --kubeconfig")?;
            let keeper = SecretKeeper::new(client, secret, webhook_configuration, names, served);
            tokio::spawn(reload::keep_secret(state.clone(), keeper));
            Ok(None)
        }
    }
}

fn log_serving(address: SocketAddr, admin: SocketAddr, policy: &Policy) {
    let mode = policy.mode_under(None).name();
    let version = env!("CARGO_PKG_VERSION");
    tracing::info!(%address, %admin, mode, version, "serving");
}

async fn shut_down(state: &State, webhook: &Listener, delay: Duration, mut signals: StopSignals) {
    state.mark_stopping();
    tracing::info!(delay_seconds = delay.as_secs_f64(), "stopping");
    // Calls keep arriving until every API server has seen that this replica is not ready.
    // A second signal cuts the delay short.
    let _ = tokio::time::timeout(delay, signals.next()).await;
    webhook.drain().await;
    if let Some(log) = &state.decision_log {
        log.wait_until_written();
    }
}

struct StopSignals {
    terminate: Signal,
    interrupt: Signal,
}

impl StopSignals {
    fn listen() -> Result<Self> {
        Ok(Self {
            terminate: signal(SignalKind::terminate())?,
            interrupt: signal(SignalKind::interrupt())?,
        })
    }

    async fn next(&mut self) {
        tokio::select! {
            _ = self.terminate.recv() => {}
            _ = self.interrupt.recv() => {}
        }
    }
}
