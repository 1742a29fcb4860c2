//! The chart's pods under a real kubelet, installed, enforced and removed by the commands of
//! docs/operations.md.

use std::path::Path;

use serde_json::Value;

use crate::node::{Node, REGISTRY, wait};
use crate::support::control_plane::{Cluster, program};
use crate::support::objects::*;
use crate::support::pages::{blocks, read_page, section};
use crate::support::program::{BINARY, Output};
use crate::support::{assert_contains, repository};

/// The shell blocks under a heading of the page.
fn documented_blocks(heading: &str) -> Vec<String> {
    let page = read_page("docs/operations.md");
    let found = blocks(section(&page, heading), "sh");
    found.into_iter().map(str::to_owned).collect()
}

/// Runs commands in a shell, and expects each to succeed. The node has the image already, so `docker`
/// does nothing.
fn run(cluster: &Cluster, commands: &str) -> Output {
    let folder_of = |program: &Path| program.parent().unwrap().display().to_string();
    let path = format!(
        "{}:{}:/usr/bin:/bin",
        folder_of(Path::new(BINARY)),
        folder_of(&program("kubectl"))
    );
    let script = format!("docker() {{ :; }}\n{commands}").replace("REGISTRY", REGISTRY);
    let mut shell = cluster.folder.command("bash");
    shell.env("PATH", path);
    shell.env("KUBECONFIG", &cluster.kubeconfig);
    Output::of(shell.args(["-eo", "pipefail", "-c", &script]), b"").exits(0)
}

/// Waits until the pods of the last rollout are the only ones.
fn wait_for_old_pods_to_go(cluster: &Cluster) {
    wait("the old pods to go", || {
        let pods = cluster.list("/api/v1/namespaces/devicegate/pods");
        let is_staying = |pod: &Value| pod["metadata"]["deletionTimestamp"].is_null();
        (pods.len() == 2 && pods.iter().all(is_staying)).then_some(())
    });
}

/// Restarts the webhook while requests that fail closed flow, and returns the answers to them.
fn answers_during_a_restart(cluster: &Cluster) -> Vec<String> {
    std::thread::scope(|scope| {
        let restart = scope.spawn(|| {
            let commands = "kubectl -n devicegate rollout restart deployment/devicegate
                            kubectl -n devicegate rollout status deployment/devicegate";
            run(cluster, commands);
            wait_for_old_pods_to_go(cluster);
        });
        let mut answers = Vec::new();
        wait("the restart", || {
            answers.push(cluster.dry_run(&pod("mixed", mixed())).body);
            restart.is_finished().then_some(())
        });
        answers
    })
}

#[test]
fn the_documented_steps_install_enforce_and_remove_it_and_a_restart_fails_no_call() {
    let node = Node::start(true);
    let cluster = &node.cluster;
    std::os::unix::fs::symlink(repository("charts"), cluster.folder.path("charts")).unwrap();
    let [install, read_results, enforce, ..] = &documented_blocks("Install")[..] else {
        panic!("the page has lost a step");
    };
    let surging = deployment("llm", 0, Value::Null, asking(&[GPU], &[]));
    let max_surge = || {
        let mut stored = cluster.read(&surging);
        stored["spec"]["strategy"]["rollingUpdate"]["maxSurge"].take()
    };

    run(cluster, install);
    // A dry run admits it in silence. Its pods may be ready before the API server has their addresses.
    wait("a finding in the log", || {
        let answer = cluster.dry_run(&pod("mixed", mixed())).ok();
        assert_eq!(answer.warnings, [""; 0]);
        let logs = "logs -n devicegate -l app.kubernetes.io/component=webhook --tail=-1";
        let logs = cluster.kubectl(logs).exits(0).stdout;
        logs.contains("one-device-path").then_some(())
    });
    run(cluster, read_results).says(r#""outcome":"audit""#);

    run(cluster, enforce).says(" 0 failed");
    wait_for_old_pods_to_go(cluster);
    cluster.create(&surging);
    assert_eq!(max_surge(), 0);

    let answers = answers_during_a_restart(cluster);
    println!("{} calls during the restart", answers.len());
    assert!(answers.len() > 20);
    for answer in answers {
        assert_contains(&answer, "denied the request: one-device-path");
    }

    run(cluster, &documented_blocks("Uninstall")[0]).says("restored");
    assert_eq!(max_surge(), "25%");
    cluster.dry_run(&pod("mixed", mixed())).ok();
}
