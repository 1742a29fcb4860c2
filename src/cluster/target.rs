//! Finds the cluster and its credentials, by kubectl's conventions.

use std::net::IpAddr;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use hyper::Uri;
use kube::config::{Cluster, KubeConfigOptions, Kubeconfig};

use super::kubeconfig;

/// Which cluster to talk to. What is not given follows kubectl's conventions.
#[derive(Clone, Debug, Default)]
pub struct Target {
    pub kubeconfig: Option<PathBuf>,
    pub context: Option<String>,
}

impl Target {
    /// Whether this process runs in a pod that has a service account's credentials.
    pub fn is_inside_a_cluster() -> bool {
        kube::Config::incluster().is_ok()
    }

    /// The pod's own account is used only if nothing names another cluster. After a mistake in a
    /// kubeconfig, it might lead to a cluster that the user never meant.
    pub(super) async fn config(&self) -> Result<kube::Config> {
        let context = self.context.as_deref().filter(|name| !name.is_empty());
        let files = kubeconfig::files(self.kubeconfig.as_deref())?;
        if files.is_empty() {
            let in_cluster = kube::Config::incluster().ok().filter(|_| context.is_none());
            return in_cluster.context("found no cluster; pass --kubeconfig or set KUBECONFIG");
        }
        let kubeconfig = kubeconfig::read(&files)?;
        config_from(kubeconfig, context).await.with_context(|| {
            let names: Vec<String> = files
                .iter()
                .map(|file| file.display().to_string())
                .collect();
            format!("cannot use the kubeconfig {}", names.join(", "))
        })
    }
}

async fn config_from(kubeconfig: Kubeconfig, context: Option<&str>) -> Result<kube::Config> {
    let context = context
        .map(str::to_owned)
        .or(kubeconfig.current_context.clone());
    let context = context.context("it has no current-context; choose one with --context")?;
    let cluster = cluster_of(&kubeconfig, &context)?;
    check_server(cluster)?;
    let own_proxy = cluster.proxy_url.as_deref().map(proxy_url).transpose()?;

    let options = KubeConfigOptions {
        context: Some(context),
        ..KubeConfigOptions::default()
    };
    let mut config = kube::Config::from_custom_kubeconfig(kubeconfig, &options).await?;
    // kubectl uses a cluster's own proxy whatever NO_PROXY says, and never sends loopback traffic to the
    // proxy of the environment. kube does otherwise in both cases.
    if own_proxy.is_some() || is_loopback(&config.cluster_url) {
        config.proxy_url = own_proxy;
    }
    Ok(config)
}

fn cluster_of<'a>(kubeconfig: &'a Kubeconfig, context: &str) -> Result<&'a Cluster> {
    let mut contexts = kubeconfig.contexts.iter();
    let named = contexts.find(|named| named.name == context);
    let named = named.with_context(|| format!("it has no context {context:?}"))?;
    let name = named
        .context
        .as_ref()
        .map_or("", |context| &context.cluster);
    let mut clusters = kubeconfig.clusters.iter();
    let cluster = clusters
        .find(|named| named.name == name)
        .and_then(|named| named.cluster.as_ref());
    cluster.with_context(|| {
        format!("context {context:?} names the cluster {name:?}, which it does not have")
    })
}

/// kubectl takes a server without a scheme for plain HTTP, which is too rarely meant to be guessed.
fn check_server(cluster: &Cluster) -> Result<()> {
    let server = cluster
        .server
        .as_ref()
        .context("its cluster has no server")?;
    ensure!(
        server.contains("://"),
        "the server {server:?} has no scheme; put https:// in front of it"
    );
    let url: Uri = server
        .parse()
        .with_context(|| format!("the server {server:?} is not a URL"))?;
    ensure!(
        matches!(url.scheme_str(), Some("https" | "http")),
        "the server {server:?} must start with https:// or http://"
    );
    Ok(())
}

/// The URL is not quoted in an error, because it can hold a password.
fn proxy_url(text: &str) -> Result<Uri> {
    let url: Uri = text.parse().context("its proxy-url is not a URL")?;
    ensure!(
        url.scheme().is_some(),
        "its proxy-url must start with http://, https:// or socks5://"
    );
    Ok(url)
}

fn is_loopback(url: &Uri) -> bool {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}
