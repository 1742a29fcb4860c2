//! `devicegate serve`: its flags, its logs and the runtime that the server runs on.

use std::io::{self, IsTerminal};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::runtime::Runtime;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use super::exit::Exit;
use super::flags::{ClusterFlags, INSTALL_DIR, PolicyFlags, absolute_path};
use super::output;
use crate::certs::SecretName;
use crate::cluster::Target;
use crate::rules::support::twin::MirrorOptions;
use crate::server::{self, Certificates, Log, MirrorFolder, Options, PolicyFile};

#[derive(clap::Args)]
pub struct Flags {
    /// Where to serve the API server's calls, over TLS. Write :PORT to listen on every address
    #[arg(long, default_value = "127.0.0.1:8443", value_name = "ADDRESS", value_parser = parse_address)]
    listen: SocketAddr,
    /// Where to serve /healthz, /readyz and /metrics, in plain HTTP
    #[arg(long, default_value = "127.0.0.1:8080", value_name = "ADDRESS", value_parser = parse_address)]
    admin_listen: SocketAddr,
    /// The folder with tls.crt, tls.key and ca.crt. The server makes them if they are missing
    #[arg(long, default_value = "certs", value_name = "DIR")]
    cert_dir: PathBuf,
    /// Keep the certificates in this Secret and not in a folder, and write their CA into the webhook configurations
    #[arg(long, value_name = "NAMESPACE/NAME", value_parser = parse_secret_name, conflicts_with = "cert_dir", requires = "cert_name")]
    cert_secret: Option<SecretName>,
    /// The name of the webhook configurations that get the CA under --cert-secret
    #[arg(
        long,
        default_value = "devicegate",
        value_name = "NAME",
        requires = "cert_secret"
    )]
    webhook_configuration: String,
    /// A DNS name or IP address to put into the certificates that the server makes. May be repeated
    #[arg(long, value_name = "NAME")]
    cert_name: Vec<String>,
    /// Accept connections only from clients that have a certificate from this CA
    #[arg(long, value_name = "FILE")]
    client_ca: Option<PathBuf>,
    #[command(flatten)]
    cluster: ClusterFlags,
    /// Append a line of JSON for each review to this file. Write - for standard output
    #[arg(long, value_name = "FILE")]
    decision_log: Option<PathBuf>,
    /// Write the mirror into this folder, as `export --out` does, and update it when the policy changes
    #[arg(long, value_name = "DIR")]
    mirror_dir: Option<PathBuf>,
    /// The path at which the API server sees the folder of --mirror-dir
    #[arg(long, value_name = "DIR", default_value = INSTALL_DIR, value_parser = absolute_path, requires = "mirror_dir")]
    install_dir: String,
    /// Let the mirror of --mirror-dir leave devices of unknown kind, and the rule gpu-max-surge, to this webhook
    #[arg(long, requires = "mirror_dir")]
    beside_webhook: bool,
    /// How long to go on serving after SIGTERM. /readyz fails during that time
    #[arg(long, default_value = "0", value_name = "SECONDS", value_parser = parse_seconds)]
    shutdown_delay: Duration,
    /// The format of the log. The default is text on a terminal, and json elsewhere
    #[arg(long, value_name = "FORMAT")]
    log_format: Option<LogFormat>,
    /// One of error, warn, info and debug. At debug, the log has a line for each review
    #[arg(long, default_value = "info", value_name = "LEVEL")]
    log_level: tracing::Level,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

/// The review that the curl example sends. Its pod requests a GPU both as an extended resource and
/// through a claim.
const EXAMPLE_REVIEW: &str = concat!(
    r#"{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","#,
    r#""request":{"uid":"try","operation":"CREATE","namespace":"default","#,
    r#""kind":{"version":"v1","kind":"Pod"},"#,
    r#""object":{"spec":{"resourceClaims":[{"name":"gpu"}],"#,
    r#""containers":[{"name":"main","resources":{"limits":{"nvidia.com/gpu":1}}}]}}}}"#,
);

pub fn run(flags: Flags, policy: PolicyFlags) -> Result<Exit> {
    let server_log = Log::server_log(io::stderr());
    start_logging(&flags, server_log.clone());
    let is_inside_a_cluster = Target::is_inside_a_cluster();
    let shows_example = flags.suits_the_example() && !is_inside_a_cluster;
    let ca_file = flags.cert_dir.join("ca.crt");
    let options = server_options(flags, policy, server_log.clone(), is_inside_a_cluster)?;

    let on_started = |address| {
        // On a terminal, the example must come after the lines that are logged at the start.
        server_log.wait_until_written();
        if shows_example && ca_file.exists() {
            print_example(&ca_file, address);
        }
    };
    let result = runtime()?.block_on(server::run(options, on_started));
    server_log.wait_until_written();
    result.map(|()| Exit::Fine)
}

impl Flags {
    fn logs_decisions_to_stdout(&self) -> bool {
        self.decision_log.as_deref() == Some(Path::new("-"))
    }

    /// The curl example needs the CA in a file, has no client certificate, and is printed to
    /// standard output.
    fn suits_the_example(&self) -> bool {
        self.cert_secret.is_none() && self.client_ca.is_none() && !self.logs_decisions_to_stdout()
    }

    fn open_decision_log(&self) -> Result<Option<Log>> {
        if self.logs_decisions_to_stdout() {
            return Ok(Some(Log::decision_log(io::stdout())));
        }
        let Some(path) = &self.decision_log else {
            return Ok(None);
        };
        let file = std::fs::File::options()
            .create(true)
            .append(true)
            .open(path)
            .with_context(|| format!("cannot open the decision log {}", path.display()))?;
        Ok(Some(Log::decision_log(file)))
    }

    /// A certificate in a folder also covers this machine, so that a client on it can connect.
    fn certificate_names(&self) -> Vec<String> {
        let mut names = self.cert_name.clone();
        if self.cert_secret.is_some() {
            return names;
        }
        names.extend(["localhost", "127.0.0.1", "::1"].map(str::to_owned));
        let listen_ip = self.listen.ip();
        if !listen_ip.is_unspecified() && !names.contains(&listen_ip.to_string()) {
            names.push(listen_ip.to_string());
        }
        names
    }
}

fn server_options(
    flags: Flags,
    policy: PolicyFlags,
    server_log: Log,
    is_inside_a_cluster: bool,
) -> Result<Options> {
    if let Some(folder) = &flags.mirror_dir {
        crate::mirror::Folder::ensure_policies_are_ours(folder)?;
    }
    let decision_log = flags.open_decision_log()?;
    let certificate_names = flags.certificate_names();
    let certificates = match flags.cert_secret {
        Some(secret) => Certificates::Secret {
            secret,
            webhook_configuration: flags.webhook_configuration,
        },
        None => Certificates::Folder(flags.cert_dir),
    };
    // Unlike the other commands, the server uses the default kubeconfig only if a flag asks for it.
    let names_a_cluster = flags.cluster.kubeconfig.is_some() || flags.cluster.context.is_some();
    let cluster = if is_inside_a_cluster || names_a_cluster {
        Some(flags.cluster.into())
    } else {
        None
    };
    let mirror = flags.mirror_dir.map(|path| MirrorFolder {
        path,
        install_dir: flags.install_dir,
        options: MirrorOptions {
            beside_webhook: flags.beside_webhook,
        },
    });
    Ok(Options {
        listen: flags.listen,
        admin_listen: flags.admin_listen,
        policy: PolicyFile::new(policy.path, policy.mode),
        certificates,
        certificate_names,
        client_ca: flags.client_ca,
        cluster,
        server_log,
        decision_log,
        mirror,
        shutdown_delay: flags.shutdown_delay,
    })
}

fn runtime() -> io::Result<Runtime> {
    // A container sees all of its node's cores, and each thread costs memory.
    let threads = std::thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 4));
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(threads)
        .enable_all()
        .build()
}

fn start_logging(flags: &Flags, log: Log) {
    // Only our events are logged, since libraries log headers and bodies at their finer levels.
    let filter = Targets::new().with_target("devicegate", flags.log_level);
    let layer = tracing_subscriber::fmt::layer()
        .with_target(false)
        .with_writer(move || log.clone());
    let layer = match flags.log_format.unwrap_or_else(default_log_format) {
        LogFormat::Text => layer.boxed(),
        LogFormat::Json => layer
            .json()
            .flatten_event(true)
            .with_span_list(false)
            .boxed(),
    };
    let _ = tracing_subscriber::registry()
        .with(filter)
        .with(layer)
        .try_init();
}

fn default_log_format() -> LogFormat {
    if io::stderr().is_terminal() {
        LogFormat::Text
    } else {
        LogFormat::Json
    }
}

fn print_example(ca_file: &Path, address: SocketAddr) {
    let command = curl_command(ca_file, address);
    let text = format!("\nTry a pod that asks for a GPU by both paths:\n\n{command}\n");
    let _ = output::print(|out| writeln!(out, "{text}"));
}

fn curl_command(ca_file: &Path, address: SocketAddr) -> String {
    let ca_file = std::path::absolute(ca_file).unwrap_or(ca_file.to_owned());
    // The path stands between single quotes in a shell.
    let ca_file = ca_file.display().to_string().replace('\'', r"'\''");
    let host = if address.ip().is_unspecified() {
        format!("localhost:{}", address.port())
    } else {
        address.to_string()
    };
    format!(
        "curl -sS --cacert '{ca_file}' 'https://{host}/validate' \
         -H 'Content-Type: application/json' -d '{EXAMPLE_REVIEW}'"
    )
}

fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    let address = if text.starts_with(':') {
        format!("{}{text}", every_address())
    } else {
        text.replace("localhost:", "127.0.0.1:")
    };
    address.parse().map_err(
        |_| "write an IP address and a port, such as 127.0.0.1:8443, or :8443 for every address",
    )
}

/// Where the machine has IPv6, `[::]` takes IPv6 and IPv4 together.
fn every_address() -> &'static str {
    let has_ipv6 = std::net::UdpSocket::bind("[::]:0").is_ok();
    if has_ipv6 { "[::]" } else { "0.0.0.0" }
}

fn parse_secret_name(text: &str) -> Result<SecretName, &'static str> {
    match text.split_once('/') {
        Some((namespace, name)) if !namespace.is_empty() && !name.is_empty() => Ok(SecretName {
            namespace: namespace.to_owned(),
            name: name.to_owned(),
        }),
        _ => Err("write the namespace, a slash and the name"),
    }
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    const ADVICE: &str = "write a number of seconds, such as 10";
    let seconds = text.parse().map_err(|_| ADVICE)?;
    Duration::try_from_secs_f64(seconds).map_err(|_| ADVICE)
}
