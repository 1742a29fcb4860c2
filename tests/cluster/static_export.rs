//! An API server of 1.34 does with a static export what `export` and docs/mirror.md say that it does.

use serde_json::json;

use crate::support::control_plane::Cluster;
use crate::support::objects::{mixed, pod};
use crate::support::program::Output;
use crate::support::{assert_contains, documents};

const URL: &str = "--url https://127.0.0.1:8443";
const EXPORTED_CONFIG: &str = "--admission-control-config-file=mirror/admission-config.yaml";
const OWN_CONFIG: &str = "--admission-control-config-file=own.yaml";

/// An API server of 1.34 stops with this at an entry for static webhooks.
const NO_KUBECONFIG: &str = "kubeConfigFile: Invalid value";

fn start_cluster() -> Cluster {
    let cluster = Cluster::start();
    assert!(cluster.is_1_34(), "these tests are about 1.34");
    cluster
}

/// Exports to mirror/ in the API server's working folder.
fn export(cluster: &Cluster, flags: &str) -> Output {
    let install_dir = cluster.folder.path("mirror");
    let command = format!(
        "export --out mirror --install-dir {} {flags}",
        install_dir.display()
    );
    cluster.folder.run(&command).exits(0)
}

#[track_caller]
fn assert_starts_and_ignores_the_folder(cluster: &mut Cluster, flags: &str) {
    cluster.restart_api_server_with(flags).unwrap();
    cluster.settle();
    cluster.dry_run(&pod("both-paths", mixed())).ok();

    let log = cluster.api_server_log();
    assert_contains(&log, "ValidatingAdmissionPolicy");
    for word in ["staticManifestsDir", "mirror/", "static.k8s.io"] {
        assert!(!log.contains(word), "{word} is in {log}");
    }
    let metrics = cluster.kubectl("get --raw /metrics").exits(0).stdout;
    assert_contains(&metrics, "apiserver_admission_");
    assert!(!metrics.contains("apiserver_manifest_admission_config"));
}

#[track_caller]
fn assert_does_not_start(cluster: &mut Cluster, flags: &str, cause: &str) {
    let log = cluster.restart_api_server_with(flags).unwrap_err();
    assert_contains(&log, cause);
}

#[test]
fn without_a_url_it_starts_and_enforces_nothing() {
    let mut cluster = start_cluster();
    export(&cluster, "").says("1.34 and 1.35 ignore these files");
    // It does not read the subfolders at all, so even a broken file does not stop it.
    cluster.folder.write("mirror/validating/broken.yaml", "{");
    assert_starts_and_ignores_the_folder(&mut cluster, EXPORTED_CONFIG);
    cluster.devicegate("verify").exits(1).says("FAILED");
}

#[test]
fn with_a_url_it_does_not_start_until_an_export_without_one() {
    let mut cluster = start_cluster();
    for mode in ["enforce", "disabled"] {
        let output = export(&cluster, &format!("{URL} --mode {mode}"));
        assert_does_not_start(&mut cluster, EXPORTED_CONFIG, NO_KUBECONFIG);
        output.says("1.34 or 1.35 will not start with this folder");
    }
    export(&cluster, "").says("1.34 and 1.35 ignore these files");
    assert_starts_and_ignores_the_folder(&mut cluster, EXPORTED_CONFIG);
}

#[test]
fn copied_webhook_entries_stop_it_unless_an_earlier_entry_has_a_kubeconfig() {
    let mut cluster = start_cluster();
    export(&cluster, URL);
    let mut own = documents(&cluster.folder.read("mirror/admission-config.yaml")).remove(0);
    cluster.folder.write("own.yaml", own.to_string());
    let output = export(&cluster, "");
    assert_does_not_start(&mut cluster, OWN_CONFIG, NO_KUBECONFIG);
    output.says("make the same change there");

    // Only the first entry for a plugin counts, so the copied ones that follow no longer stop it.
    let no_credentials = json!({"apiVersion": "v1", "kind": "Config"});
    let kubeconfig = cluster
        .folder
        .write("webhooks.conf", no_credentials.to_string());
    let plugins = own["plugins"].as_array_mut().unwrap();
    for mut entry in plugins.clone() {
        if entry["configuration"]["kind"] == "WebhookAdmissionConfiguration" {
            entry["configuration"]["kubeConfigFile"] = json!(kubeconfig);
            plugins.insert(0, entry);
        }
    }
    cluster.folder.write("own.yaml", own.to_string());
    assert_starts_and_ignores_the_folder(&mut cluster, OWN_CONFIG);
}

#[test]
fn it_does_not_start_with_the_feature_gate_or_without_the_folder() {
    let mut cluster = start_cluster();
    let gate = "--feature-gates=ManifestBasedAdmissionControlConfig=true";
    assert_does_not_start(&mut cluster, gate, "unrecognized feature gate");
    assert_does_not_start(
        &mut cluster,
        EXPORTED_CONFIG,
        "unable to read admission control configuration",
    );
}
