//! Replaces what `export` of release 0.1.0 wrote, in each of its three forms.

use std::collections::BTreeSet;

use serde_json::Value;

use super::traffic::{self, while_requests_flow};
use super::{documented, released, run_commands, run_released};
use crate::chart_pods::configurations;
use crate::support::control_plane::Cluster;
use crate::support::program::Folder;
use crate::support::server::Server;
use crate::support::{documents, items, required_text, wait_until};

fn start_cluster() -> Cluster {
    let cluster = Cluster::start();
    traffic::create_namespaces(&cluster);
    cluster.folder.policy(&traffic::policy());
    cluster
}

fn apply(cluster: &Cluster, objects: &str) {
    cluster.run("kubectl", "apply -f -", objects).exits(0);
    cluster.settle();
}

fn kinds_and_names(objects: &[Value]) -> BTreeSet<String> {
    let name = |it: &Value| format!("{} {}", it["kind"], it["metadata"]["name"]);
    objects.iter().map(name).collect()
}

#[test]
fn the_admission_policies_are_replaced_with_no_gap_and_none_is_left() {
    let cluster = start_cluster();
    let flags = "--form api --kubernetes-version 1.34 --policy policy.yaml";
    let old = run_released(&cluster, &format!("export {flags}")).exits(0);
    apply(&cluster, &old.stdout);

    // The page says to make these changes for a cluster before 1.36.
    let commands = documented("docs/mirror.md", "The API form, on a managed cluster")
        .replace("--form api --kubernetes-version 1.36", flags)
        .replace("/v1/Mutating", "/v1beta1/Mutating")
        .replace(
            "devicegate verify",
            "devicegate verify --policy policy.yaml",
        );
    while_requests_flow(&cluster, |_| {
        run_commands(&cluster, &commands).says(" pruned");
        cluster.settle();
    });

    let kinds = "validatingadmissionpolicies,validatingadmissionpolicybindings,\
                 mutatingadmissionpolicies,mutatingadmissionpolicybindings";
    let stored = cluster.kubectl(&format!("get {kinds} -o json")).exits(0);
    let exported = kinds_and_names(&documents(&cluster.folder.read("mirror.yaml")));
    assert_eq!(kinds_and_names(items(&stored.json()["items"])), exported);
    assert_ne!(kinds_and_names(&documents(&old.stdout)), exported);
}

#[test]
fn a_new_registration_works_with_the_old_server() {
    let cluster = start_cluster();
    let folder = Folder::new();
    let policy = cluster.folder.path("policy.yaml");
    let mut serve = folder.command(released("devicegate"));
    serve.args("serve --listen 127.0.0.1:0 --admin-listen 127.0.0.1:0".split(' '));
    serve.args(["--kubeconfig", &cluster.kubeconfig]);
    serve.arg("--policy").arg(&policy);
    let server = Server::spawn(folder, serve).ready();
    let export = format!(
        "export --form webhook --policy policy.yaml --url {} --ca-file {}",
        server.url(""),
        server.folder.path("certs/ca.crt").display()
    );
    apply(&cluster, &run_released(&cluster, &export).exits(0).stdout);

    let new = cluster.folder.run(&export).exits(0).stdout;
    while_requests_flow(&cluster, |_| apply(&cluster, &new));

    let name = |entry: &Value| required_text(&entry["name"]).to_owned();
    let exported = documents(&new);
    let exported = exported.iter().flat_map(|it| items(&it["webhooks"]));
    assert_eq!(
        BTreeSet::from_iter(configurations(&cluster).iter().map(name)),
        BTreeSet::from_iter(exported.map(name))
    );
}

#[test]
#[ignore = "it needs Kubernetes 1.37; run scripts/cluster-suite --1.37"]
fn an_api_server_of_1_37_reloads_the_folder_with_no_gap() {
    let mut cluster = start_cluster();
    let export = format!(
        "export --out mirror --policy policy.yaml --install-dir {}",
        cluster.folder.path("mirror").display()
    );
    run_released(&cluster, &export).exits(0);
    cluster
        .restart_api_server_with("--admission-control-config-file=mirror/admission-config.yaml")
        .unwrap();

    while_requests_flow(&cluster, |_| {
        let printed = cluster.folder.run(&export).exits(0).stdout;
        let words = printed.split_whitespace();
        let hashes = Vec::from_iter(words.filter(|word| word.starts_with("sha256:")));
        assert_eq!(hashes.len(), 2, "{printed}");
        wait_until("the API server to load the new files", || {
            let metrics = cluster.send("GET", "/metrics", &Value::Null).ok().body;
            hashes.iter().all(|hash| metrics.contains(hash))
        });
    });
    cluster
        .devicegate("verify --policy policy.yaml")
        .exits(0)
        .says("denied by the mirror");
}

#[test]
#[ignore = "it needs Kubernetes 1.37; run scripts/cluster-suite --1.37"]
fn an_api_server_of_1_37_calls_the_webhooks_of_the_folder() {
    let mut cluster = start_cluster();
    let server = Server::start(&format!("--kubeconfig {}", cluster.kubeconfig));
    let export = format!(
        "export --out mirror --install-dir {} --beside-webhook --url {} --ca-file {}",
        cluster.folder.path("mirror").display(),
        server.url(""),
        server.folder.path("certs/ca.crt").display()
    );
    cluster.folder.run(&export).exits(0);
    cluster
        .restart_api_server_with("--admission-control-config-file=mirror/admission-config.yaml")
        .unwrap();
    cluster
        .devicegate("verify")
        .exits(0)
        .says("denied by the mirror")
        .says("patched by the webhook");
}
