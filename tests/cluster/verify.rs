//! `devicegate verify`.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use serde_json::json;

use crate::support::control_plane::Cluster;
use crate::support::program::{BINARY, Output, Process};
use crate::support::server::Server;
use crate::support::{assert_contains, items, text};

/// The status and who answered, for the first five rules and for claim-reference.
fn summary(output: Output) -> String {
    let report = output.json();
    let rules = items(&report["rules"])
        .iter()
        .enumerate()
        .filter(|(index, proof)| *index < 5 || proof["rule"] == "claim-reference");
    Vec::from_iter(rules.map(|(_, proof)| {
        proof["by"]
            .as_str()
            .filter(|_| proof["status"] == "proven")
            .unwrap_or(text(&proof["status"]))
    }))
    .join(" ")
}

#[test]
fn says_who_answered_and_notices_silence() {
    let cluster = Cluster::start();
    cluster.create_namespace(
        "strict",
        json!({"devicegate.io/device-path": "claim", "devicegate.io/selinux-change-policy": "Recursive"}),
    );
    let verify = |flags: &str, code| {
        summary(
            cluster
                .devicegate(&format!("verify -o json --wait 0 {flags}"))
                .exits(code),
        )
    };
    assert_eq!(
        verify("", 1),
        "failed not-configured failed failed failed not-configured"
    );

    cluster.install(&cluster.mirror(""));
    assert_eq!(
        verify("", 0),
        "mirror not-configured mirror mirror mirror not-configured"
    );
    assert_eq!(
        verify("-n strict", 0),
        "mirror mirror mirror mirror mirror not-configured"
    );
    cluster
        .devicegate("verify --mode audit --wait 0")
        .exits(1)
        .says("which this policy does not ask for");

    let server = cluster.install_webhook("", true);
    assert_eq!(
        verify("-n strict", 0),
        "webhook webhook webhook webhook webhook webhook"
    );
    cluster
        .devicegate("verify -n strict")
        .exits(0)
        .says("10 rules proven, 0 failed");
    drop(server);
    cluster
        .devicegate("verify --wait 0")
        .exits(1)
        .says("the webhook cannot be called")
        .says("the webhook is registered, but did not give that answer");
    cluster
        .devicegate("verify -n kube-system")
        .exits(2)
        .says("exempt");

    // Somebody else's refusal proves nothing, and names the canary and so devicegate too.
    let foreign = cluster
        .mirror("")
        .replace("devicegate-", "other-")
        .replace("one-device-path: ", "no: ");
    cluster.install(&foreign);
    cluster
        .devicegate("verify")
        .exits(2)
        .says("nothing to do with devicegate's rules");
    assert!(cluster.list("/apis/apps/v1/deployments").is_empty());
}

#[test]
fn a_stock_cluster_ignores_a_static_folder_and_serves_no_old_version_on_1_34() {
    let folder = crate::support::program::Folder::new();
    folder
        .run(&format!(
            "export --out . --install-dir {}",
            folder.path("").display()
        ))
        .exits(0);
    let config = folder.path("admission-config.yaml");
    let cluster = Cluster::start_with(&format!(
        "--runtime-config=admissionregistration.k8s.io/v1beta1=true --admission-control-config-file={}",
        config.display()
    ));
    assert_eq!(
        summary(cluster.devicegate("verify -o json").exits(1)),
        "failed not-configured not-served not-served failed not-configured"
    );
}

#[test]
fn a_new_rule_that_a_cluster_lacks_fails_only_if_the_policy_names_it() {
    let cluster = Cluster::start();
    let flags = |mode: &str| {
        let policy = json!({"rules": {"claim-unused": {"mode": mode}}});
        format!("--policy {}", cluster.folder.policy(&policy))
    };
    cluster.install(&cluster.mirror(&flags("disabled")));
    cluster
        .devicegate("verify")
        .exits(0)
        .says("as by an earlier release");
    cluster
        .devicegate(&format!("verify --wait 0 {}", flags("warn")))
        .exits(1)
        .says("should be warned of");
}

#[test]
fn waits_for_a_cluster_that_lags_behind_and_says_what_for() {
    let cluster = Cluster::start();
    // This server stands for the old pods, which are still in the dry run.
    let _old_server = cluster.install_webhook("--mode audit", true);
    cluster
        .devicegate("verify --wait 2")
        .exits(1)
        .says("Waiting up to 2 s")
        .says("FAILED");

    let mut command = cluster.folder.command(BINARY);
    command.args([
        "verify",
        "--wait",
        "100",
        "--kubeconfig",
        &cluster.kubeconfig,
    ]);
    let mut verify = Process(
        command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let mut line = String::new();
    let mut stderr = BufReader::new(verify.0.stderr.take().unwrap());
    stderr.read_line(&mut line).unwrap();
    assert_contains(&line, "as the policy says, for one-device-path, ");

    // An upgrade changes the registration in place, so there is no moment without one.
    let server = Server::start(&format!("--kubeconfig {}", cluster.kubeconfig));
    let export = format!(
        "export --form webhook --url {} --ca-file certs/ca.crt",
        server.url("")
    );
    let export = server.folder.run(&export).exits(0).stdout;
    cluster.run("kubectl", "replace -f -", &export).exits(0);
    let mut report = String::new();
    verify
        .0
        .stdout
        .take()
        .unwrap()
        .read_to_string(&mut report)
        .unwrap();
    assert_contains(&report, " 0 failed");
    assert!(verify.0.wait().unwrap().success());
}
