//! The steps of docs/upgrading.md, from the real release 0.1.0, while requests flow.

mod chart;
mod exports;
mod traffic;

use std::path::PathBuf;

use crate::support::control_plane::Cluster;
use crate::support::pages::{blocks, read_page, section};
use crate::support::program::Output;

/// A file of release 0.1.0, such as `devicegate` or `charts/devicegate`.
fn released(path: &str) -> PathBuf {
    let folder = std::env::var_os("RELEASE_0_1_0")
        .expect("RELEASE_0_1_0 must name that release's folder; scripts/cluster-suite sets it");
    PathBuf::from(folder).join(path)
}

/// Runs release 0.1.0 in the cluster's folder.
fn run_released(cluster: &Cluster, arguments: &str) -> Output {
    let mut command = cluster.folder.command(released("devicegate"));
    command.env("KUBECONFIG", &cluster.kubeconfig);
    Output::of(command.args(arguments.split_whitespace()), b"")
}

/// The first shell block under a heading of a page.
fn documented(page: &str, heading: &str) -> String {
    blocks(section(&read_page(page), heading), "sh")[0].to_owned()
}

/// Runs commands with this build as `devicegate`, and expects each to succeed.
fn run_commands(cluster: &Cluster, commands: &str) -> Output {
    Output::of(cluster.shell().args(["-ec", commands]), b"").exits(0)
}
