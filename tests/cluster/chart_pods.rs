//! Runs the binary as the pods of an installed chart would, on a control plane that has no kubelet.

use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::control_plane::Cluster;
use crate::support::objects::within;
use crate::support::program::{BINARY, Folder};
use crate::support::relay::join;
use crate::support::server::Server;
use crate::support::{items, text};

pub const NAMESPACE: &str = "gate";

pub fn ours(api_version: &str, kind: &str, name: &str) -> Value {
    within(
        NAMESPACE,
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}}),
    )
}

/// The container's command, with its volume in `folder` and nothing but its service account's token.
pub fn as_pod(
    binary: &Path,
    cluster: &Cluster,
    folder: &Folder,
    pod_spec: &Value,
    address: &str,
) -> std::process::Command {
    let account = text(&pod_spec["serviceAccountName"]);
    let token = cluster
        .kubectl(&format!("create token {account} -n {NAMESPACE}"))
        .exits(0)
        .stdout;
    folder.write(
        "policy.yaml",
        text(&cluster.read(&ours("v1", "ConfigMap", "devicegate"))["data"]["policy.yaml"]),
    );
    let mut command = folder.command(binary);
    let arguments = items(&pod_spec["containers"][0]["args"]).iter();
    command.args(arguments.map(|argument| {
        text(argument)
            .replace("/etc/devicegate/policy/", "")
            .replace("=:", &format!("={address}:"))
    }));
    command
        .arg("--kubeconfig")
        .arg(cluster.kubeconfig_with(&format!("{account}-{address}"), token.trim()));
    command
}

pub fn replica(cluster: &Cluster, address: &str) -> Server {
    replica_of(Path::new(BINARY), cluster, address)
}

pub fn replica_of(binary: &Path, cluster: &Cluster, address: &str) -> Server {
    let folder = Folder::new();
    let command = as_pod(
        binary,
        cluster,
        &folder,
        &cluster.read(&ours("apps/v1", "Deployment", "devicegate"))["spec"]["template"]["spec"],
        address,
    );
    Server::spawn(folder, command)
}

pub fn service_address(cluster: &Cluster) -> String {
    text(&cluster.read(&ours("v1", "Service", "devicegate"))["spec"]["clusterIP"]).to_owned()
}

/// The webhooks of both configurations.
pub fn configurations(cluster: &Cluster) -> Vec<Value> {
    let lists = ["validating", "mutating"].map(|phase| {
        cluster.list(&format!(
            "/apis/admissionregistration.k8s.io/v1/{phase}webhookconfigurations"
        ))
    });
    lists
        .concat()
        .iter()
        .flat_map(|configuration| items(&configuration["webhooks"]).to_vec())
        .collect()
}

/// Stands in for kube-proxy: sends each new connection to one of the endpoints, in turn.
pub fn balance(address: &str, endpoints: Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind(address).unwrap();
    std::thread::spawn(move || {
        for (turn, client) in listener.incoming().flatten().enumerate() {
            let endpoints = endpoints.lock().unwrap();
            let Ok(server) = TcpStream::connect(&endpoints[turn % endpoints.len()]) else {
                continue;
            };
            join(client, server);
        }
    });
}
