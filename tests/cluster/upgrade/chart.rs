//! Upgrades the chart. No kubelet runs its pods, so the test replaces them one by one, as a rollout does.

use std::path::Path;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::traffic::{self, while_requests_flow};
use super::{documented, released, run_released};
use crate::chart_pods::{NAMESPACE, balance, configurations, ours, replica_of, service_address};
use crate::support::control_plane::Cluster;
use crate::support::objects::merged;
use crate::support::program::BINARY;
use crate::support::server::Server;
use crate::support::{documents, repository, required_items, required_text};

const PAGE: &str = "docs/upgrading.md";

/// The pods behind the Service.
struct Pods<'a> {
    cluster: &'a Cluster,
    running: Vec<Server>,
    endpoints: Arc<Mutex<Vec<String>>>,
    started: usize,
}

impl<'a> Pods<'a> {
    fn start_two(cluster: &'a Cluster, binary: &Path) -> Self {
        let mut pods = Self {
            cluster,
            running: Vec::new(),
            endpoints: Arc::default(),
            started: 0,
        };
        pods.start_one(binary);
        pods.start_one(binary);
        let service = format!("{}:10250", service_address(cluster));
        balance(&service, pods.endpoints.clone());
        pods
    }

    fn start_one(&mut self, binary: &Path) {
        self.started += 1;
        let address = format!("127.96.2.{}", self.started);
        let pod = replica_of(binary, self.cluster, &address).ready();
        self.endpoints.lock().unwrap().push(pod.address.clone());
        self.running.push(pod);
    }

    fn roll_out(&mut self, binary: &Path, let_requests_pass: &dyn Fn()) {
        for _ in 0..2 {
            self.start_one(binary);
            let_requests_pass();
            let mut oldest = self.running.remove(0);
            self.endpoints.lock().unwrap().remove(0);
            oldest.process.signal("TERM");
            assert_eq!(oldest.exit_code(), Some(0));
            let_requests_pass();
        }
    }
}

/// The arguments of the documented `helm` command under a heading.
fn helm_arguments(heading: &str) -> String {
    let commands = documented(PAGE, heading);
    let mut lines = commands.lines();
    let arguments = lines.find_map(|line| line.strip_prefix("helm ")).unwrap();
    let chart = repository("charts/devicegate");
    arguments
        .replace("-n devicegate", &format!("-n {NAMESPACE}"))
        .replace("charts/devicegate", chart.to_str().unwrap())
}

fn entry_names(entries: &[Value]) -> Vec<&str> {
    let mut names = Vec::from_iter(entries.iter().map(|it| required_text(&it["name"])));
    names.sort_unstable();
    names
}

/// The registration has exactly the entries of the release's manifest, and each has its CA.
fn assert_nothing_is_stale(cluster: &Cluster, helm: &str) {
    let get = format!("get manifest devicegate -n {NAMESPACE}");
    let mut rendered = Vec::new();
    for object in documents(&cluster.run(helm, &get, "").exits(0).stdout) {
        if !object["webhooks"].is_null() {
            rendered.extend_from_slice(required_items(&object["webhooks"]));
        }
    }
    let stored = configurations(cluster);
    assert_eq!(entry_names(&stored), entry_names(&rendered));
    for entry in &stored {
        assert!(entry["clientConfig"]["caBundle"].is_string(), "{entry}");
    }
}

fn upgrade_and_go_back(helm: &str, upgrade: &str) {
    let cluster = Cluster::start();
    traffic::create_namespaces(&cluster);
    let values = json!({"policy": traffic::policy(), "shutdownDelaySeconds": 2});
    cluster.folder.write("values.json", values.to_string());
    let install = format!(
        "install devicegate {} -n {NAMESPACE} --create-namespace -f values.json",
        released("charts/devicegate").display()
    );
    cluster.run(helm, &install, "").exits(0);
    let mut pods = Pods::start_two(&cluster, &released("devicegate"));
    cluster.settle();
    run_released(&cluster, "verify").exits(0);
    let old_deployment = merged(traffic::surging(), json!({"metadata": {"name": "old"}}));
    cluster.create(&old_deployment);
    let stored = || {
        [
            cluster.read(&ours("v1", "Secret", "devicegate-certificates"))["data"].take(),
            cluster.read(&ours("v1", "ConfigMap", "devicegate"))["data"].take(),
            cluster.read(&old_deployment)["spec"].take(),
        ]
    };
    let before = stored();

    while_requests_flow(&cluster, |let_requests_pass| {
        cluster.run(helm, upgrade, "").exits(0);
        cluster.settle();
        let_requests_pass();
        pods.roll_out(Path::new(BINARY), let_requests_pass);
    });
    assert_eq!(stored(), before);
    assert_nothing_is_stale(&cluster, helm);
    let pod_spec = &cluster.read(&ours("apps/v1", "Deployment", "devicegate"))["spec"]["template"];
    let image = format!("devicegate:{}", env!("CARGO_PKG_VERSION"));
    assert_eq!(pod_spec["spec"]["containers"][0]["image"], image);
    for pod in &pods.running {
        let log = pod.folder.read("stderr");
        assert!(!log.contains(r#""level":"ERROR""#), "{log}");
    }
    cluster.devicegate("verify").exits(0).says("device-fit");
    run_released(&cluster, "verify").exits(0);

    while_requests_flow(&cluster, |let_requests_pass| {
        let rollback = format!("rollback devicegate 1 -n {NAMESPACE}");
        cluster.run(helm, &rollback, "").exits(0);
        cluster.settle();
        let_requests_pass();
        pods.roll_out(&released("devicegate"), let_requests_pass);
    });
    assert_eq!(stored(), before);
    assert_nothing_is_stale(&cluster, helm);
}

#[test]
fn every_request_gets_its_answer_with_helm_4() {
    upgrade_and_go_back("helm", &helm_arguments("The chart"));
}

#[test]
fn every_request_gets_its_answer_with_helm_3_and_the_old_defaults() {
    let arguments = helm_arguments("The chart");
    let with_old_defaults = arguments.replace("--reset-then-reuse-values", "--reuse-values");
    assert_ne!(with_old_defaults, arguments);
    upgrade_and_go_back("helm3", &with_old_defaults);
}
