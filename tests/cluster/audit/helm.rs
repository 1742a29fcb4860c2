//! The audit finds a Helm release that was stored with v1beta1, and is right that it then cannot be
//! upgraded.

use serde_json::{Value, json};

use crate::support::control_plane::Cluster;
use crate::support::objects::*;
use crate::support::program::Output;
use crate::support::{assert_contains, items, text};

const HELMS: [&str; 2] = ["helm", "helm3"];

/// Installs or upgrades a release with one template, which is labelled as most charts do it.
fn deploy(cluster: &Cluster, helm: &str, release: &str, version: &str) -> Output {
    let template = merged(
        dra(version, "ResourceClaimTemplate", release, "gpu.nvidia.com"),
        json!({"metadata": {"labels": {"helm.sh/chart": version}}}),
    );
    let folder = &cluster.folder;
    folder.write(
        "chart/Chart.yaml",
        "{apiVersion: v2, name: gpus, version: 1.0.0}",
    );
    folder.write(
        "chart/templates/gpu.yaml",
        serde_saphyr::to_string(&template).unwrap(),
    );
    cluster.run(helm, &format!("upgrade --install {release} chart"), "")
}

fn audit_for(cluster: &Cluster, version: &str) -> Value {
    let policy = cluster
        .folder
        .policy(&json!({"kubernetesVersion": version}));
    cluster
        .devicegate(&format!("audit -o json --policy {policy}"))
        .exits(0)
        .json()
}

fn broken(cluster: &Cluster, version: &str) -> Vec<String> {
    let report = audit_for(cluster, version);
    let objects = items(&report["answers"]["breaksOnUpgrade"]).iter();
    objects
        .map(|it| text(&it["object"]["name"]).to_owned())
        .collect()
}

#[test]
fn a_release_in_an_old_version_breaks_until_it_is_upgraded() {
    let mut cluster = Cluster::start();
    cluster.create(&dra(
        "v1beta1",
        "ResourceClaimTemplate",
        "by-hand",
        "gpu.nvidia.com",
    ));
    for helm in HELMS {
        deploy(&cluster, helm, &format!("{helm}-old"), "v1beta1").exits(0);
        deploy(&cluster, helm, &format!("{helm}-mended"), "v1beta1").exits(0);
        deploy(&cluster, helm, &format!("{helm}-mended"), "v1").exits(0);
    }
    deploy(&cluster, "helm", "later", "v1beta2").exits(0);
    assert_eq!(broken(&cluster, "1.37"), [""; 0]);
    assert_eq!(broken(&cluster, "1.39"), ["helm-old", "helm3-old", "later"]);

    let without_beta = "--runtime-config=resource.k8s.io/v1beta1=false";
    cluster.restart_api_server_with(without_beta).unwrap();
    assert_eq!(broken(&cluster, "1.38"), ["helm-old", "helm3-old"]);
    let findings = audit_for(&cluster, "1.38")["findings"].to_string();
    assert_contains(
        &findings,
        "Helm release default/helm3-old cannot be upgraded",
    );
    assert_contains(&findings, "upgrade the release first");
    for helm in HELMS {
        deploy(&cluster, helm, &format!("{helm}-old"), "v1")
            .exits(1)
            .says("v1beta1");
        deploy(&cluster, helm, &format!("{helm}-mended"), "v1").exits(0);
    }

    // The hint's way out: serve the old version again, and upgrade.
    cluster.start_api_server();
    for helm in HELMS {
        deploy(&cluster, helm, &format!("{helm}-old"), "v1").exits(0);
    }
    assert_eq!(broken(&cluster, "1.38"), [""; 0]);
}
