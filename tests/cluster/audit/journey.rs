//! A whole migration and the way back, by the commands of docs/migration.md. After each step, the audit
//! is compared with the cluster.

use serde_json::{Value, json};

use super::truth::{PINNED, assert_is_true, assert_pin_agrees, readiness};
use crate::chart_pods::{NAMESPACE, replica, service_address};
use crate::support::control_plane::Cluster;
use crate::support::kubelet::{Kubelet, add_node};
use crate::support::objects::*;
use crate::support::pages::read_page;
use crate::support::program::Output;
use crate::support::server::Server;
use crate::support::{items, repository, wait_until};

const DRIVER: &str = "gpu.nvidia.com";
const GPUS_PER_NODE: usize = 4;

struct Journey {
    /// It is `None` until the chart is installed.
    webhook: Option<Server>,
    _kubelet: Kubelet,
    cluster: Cluster,
}

fn server() -> Value {
    within(
        "ml",
        deployment("server", 2, Value::Null, asking(&[GPU], &[])),
    )
}

/// A pod that claims all the GPUs of a node.
fn greedy() -> Value {
    within("ml", workload("Pod", "greedy", asking(&[], &["four-gpus"])))
}

/// It asks by both paths, in a namespace that has no label.
fn twice() -> Value {
    workload("CronJob", "twice", mixed())
}

impl Journey {
    /// Two nodes with a device plugin. The server's pods are both on gpu-1.
    fn start() -> Self {
        let cluster = Cluster::start().with_controllers("*");
        cluster.create_namespace("ml", json!({}));
        cluster.create_namespace(NAMESPACE, json!({}));
        let pinned = json!({"devicegate.io/mode": "enforce", "devicegate.io/device-path": "claim"});
        cluster.create_namespace(PINNED, pinned);
        std::os::unix::fs::symlink(repository("charts"), cluster.folder.path("charts")).unwrap();

        let parked = merged(
            workload("StatefulSet", "parked", asking(&[GPU], &[])),
            json!({"spec": {"replicas": 0}}),
        );
        let nightly = workload("CronJob", "nightly", asking(&[GPU], &[]));
        for (name, object) in [
            ("server", server()),
            ("parked", parked),
            ("nightly", nightly),
        ] {
            let manifest =
                serde_saphyr::to_string(&merged(json!({}), within("ml", object))).unwrap();
            cluster
                .folder
                .write(&format!("manifests/ml/{name}.yaml"), &manifest);
            cluster
                .folder
                .write(&format!("before/{name}.yaml"), &manifest);
        }
        add_node(&cluster, "gpu-1", GPUS_PER_NODE);
        let kubelet = Kubelet::start(&cluster);
        cluster.kubectl("apply -f manifests/ml").exits(0);
        cluster.wait_for_pods(&server(), "Running", 2);
        add_node(&cluster, "gpu-2", GPUS_PER_NODE);

        let mut four = within(
            "ml",
            dra("v1", "ResourceClaimTemplate", "four-gpus", DRIVER),
        );
        four["spec"]["spec"]["devices"]["requests"][0]["exactly"]["count"] = json!(GPUS_PER_NODE);
        for object in [four, dra("v1", "DeviceClass", DRIVER, DRIVER), twice()] {
            cluster.create(&object);
        }
        Self {
            webhook: None,
            _kubelet: kubelet,
            cluster,
        }
    }

    /// Runs a command that the page has, through a shell.
    fn documented(&self, command: &str) -> Output {
        let page = read_page("docs/migration.md");
        assert!(
            page.replace("\\\n  ", "").contains(command),
            "the page lacks {command}"
        );
        // No kubelet runs the chart's pods, so there is nothing to wait for.
        let command = command
            .replace("-n devicegate ", &format!("-n {NAMESPACE} "))
            .replace(" --wait", "");
        Output::of(self.cluster.shell().args(["-c", &command]), b"")
    }

    /// Runs Helm, and then the webhook as its pods would now be run.
    fn helm(&mut self, command: &str) {
        self.webhook = None;
        self.documented(command).exits(0);
        let cluster = &self.cluster;
        self.webhook = Some(replica(cluster, &service_address(cluster)).ready());
        cluster.settle();
    }

    /// Stands in for the DaemonSet of the device plugin on gpu-1.
    fn set_plugin_gpus(&self, count: usize) {
        let resources = json!({GPU: count.to_string()});
        let status = json!({"status": {"capacity": resources, "allocatable": resources}});
        let node = object("v1", "Node", "gpu-1", Value::Null);
        self.cluster.patch(&node, "/status", status).ok();
    }

    /// Waits until the server has exactly these many pods, and that many of them run.
    fn wait_for_server(&self, pods: usize, running: usize, is_wanted: impl Fn(&Value) -> bool) {
        wait_until("the server's pods", || {
            let all = self.cluster.pods_of(&server());
            let runs = |pod: &&Value| pod["status"]["phase"] == "Running" && is_wanted(pod);
            all.len() == pods && all.iter().filter(runs).count() == running
        });
    }

    fn wait_for_claims(&self, count: usize) {
        let claims = || self.cluster.list("/apis/resource.k8s.io/v1/resourceclaims");
        wait_until("the claims", || claims().len() == count);
    }

    #[track_caller]
    fn audit(&self) -> Value {
        let report = self
            .cluster
            .devicegate("audit -o json --fail-on never")
            .exits(0)
            .json();
        assert_is_true(&report, &self.cluster);
        if self.webhook.is_some() {
            assert_pin_agrees(&report, &self.cluster);
        }
        report
    }

    fn denies_a_copy_of(&self, object: Value) -> bool {
        let copy = merged(object, json!({"metadata": {"name": "copy"}}));
        self.cluster
            .dry_run(&copy)
            .body
            .contains("denied the request")
    }

    fn start_with_one_namespace(&mut self) {
        self.documented("devicegate audit")
            .exits(1)
            .says("Moved to DRA: 0 of 4 workloads");
        assert_eq!(self.audit()["policy"]["source"], "defaults");
        let install =
            format!("install devicegate charts/devicegate -n {NAMESPACE} --set mode=audit");
        self.cluster.run("helm", &install, "").exits(0);
        self.helm("helm upgrade --install devicegate charts/devicegate -n devicegate --reuse-values --set mode=enforce --set policy.mode=audit --wait");
        self.documented("kubectl label namespace ml devicegate.io/mode=enforce")
            .exits(0);
        wait_until("the label", || self.denies_a_copy_of(within("ml", twice())));
        self.documented("devicegate verify --namespace ml")
            .exits(0)
            .says("Policy: the installed one");

        let report = self.audit();
        assert_eq!(report["policy"]["source"], "installed");
        assert_eq!(readiness(&report)["mode"], "enforce");
        assert_eq!(report["answers"]["wouldDeny"][0]["object"]["name"], "twice");
        assert!(!self.denies_a_copy_of(twice()));
    }

    /// Without a drain, the scheduler gives out GPUs that the server's pods hold.
    fn cut_over_wrongly(&self) {
        self.set_plugin_gpus(0);
        self.cluster.create(&slice("gpu-1", DRIVER, GPUS_PER_NODE));
        self.documented("devicegate audit")
            .says("[node-double-booked]: pods hold 2");
        self.cluster.create(&greedy());
        self.cluster.wait_for_pods(&greedy(), "Running", 1);
        let supply = &self.audit()["supply"];
        assert_eq!(
            json!([supply[0]["used"], supply[1]["used"]]),
            json!([2, GPUS_PER_NODE])
        );

        self.cluster.kubectl("delete pod -n ml greedy").exits(0);
        self.wait_for_claims(0);
    }

    fn cut_over(&self) {
        self.documented("kubectl cordon gpu-1").exits(0);
        self.documented("kubectl drain gpu-1 --ignore-daemonsets")
            .exits(0);
        self.wait_for_server(2, 2, |pod| pod["spec"]["nodeName"] == "gpu-2");
        assert!(!self.audit()["findings"].to_string().contains("node-double"));
        self.documented("kubectl uncordon gpu-1").exits(0);
    }

    fn move_the_workloads(&self) {
        let cluster = &self.cluster;
        self.documented("devicegate snapshot > cluster.yaml")
            .exits(0);
        self.documented("devicegate migrate --to claim manifests/ml --given cluster.yaml")
            .exits(0);

        // The new pod finds the GPUs taken, while the old ones go on serving.
        cluster.create(&greedy());
        cluster.wait_for_pods(&greedy(), "Running", 1);
        cluster
            .kubectl("apply -f manifests/ml/server.yaml")
            .exits(0);
        self.wait_for_server(3, 2, |_| true);
        wait_until("the new pod's claim", || {
            let has_claim = |pod: &Value| !pod["status"]["resourceClaimStatuses"].is_null();
            cluster.pods_of(&server()).iter().any(has_claim)
        });
        assert_eq!(self.audit()["waiting"][0]["cause"], "devices-taken");

        // Every pod is on claims, and the workloads without pods are not.
        cluster.kubectl("delete pod -n ml greedy").exits(0);
        self.wait_for_server(2, 2, |pod| pod["spec"]["nodeName"] == "gpu-1");
        self.wait_for_claims(2);
        let report = self.audit();
        assert_eq!(items(&readiness(&report)["blockers"]).len(), 2);
        assert_eq!(readiness(&report)["moved"], 1);

        cluster.kubectl("apply -f manifests/ml").exits(0);
        assert_eq!(readiness(&self.audit())["readyToPin"], true);
    }

    fn pin_and_enforce(&mut self) {
        self.documented("devicegate audit --namespace ml")
            .exits(0)
            .says("3 of 3 workloads");
        self.documented("kubectl label namespace ml devicegate.io/device-path=claim")
            .exits(0);
        wait_until("the pin", || self.denies_a_copy_of(server()));
        assert_eq!(readiness(&self.audit())["pinned"], "claim");

        self.helm("helm upgrade devicegate charts/devicegate -n devicegate --reuse-values --set policy.mode=enforce");
        self.documented("devicegate verify").exits(0);
        assert!(self.denies_a_copy_of(twice()));
        let finding = &self.audit()["findings"][0];
        assert_eq!(
            json!([finding["outcome"], finding["object"]["name"]]),
            json!(["deny", "twice"])
        );
    }

    fn go_back(&mut self) {
        self.documented("kubectl label namespace ml devicegate.io/device-path-")
            .exits(0);
        wait_until("the pin to go", || !self.denies_a_copy_of(server()));
        self.cluster.kubectl("apply -f before").exits(0);
        self.wait_for_server(2, 2, |pod| pod["spec"]["nodeName"] == "gpu-2");
        self.wait_for_claims(0);
        self.audit();

        self.cluster.delete(&slice("gpu-1", DRIVER, 0)).ok();
        self.set_plugin_gpus(GPUS_PER_NODE);
        assert_eq!(readiness(&self.audit())["moved"], 0);

        self.documented("kubectl label namespace ml devicegate.io/mode=audit --overwrite")
            .exits(0);
        self.helm("helm upgrade devicegate charts/devicegate -n devicegate --reuse-values --set mode=audit");
        self.documented("devicegate restore --namespace ml")
            .exits(0);
        assert!(!self.denies_a_copy_of(twice()));
        let report = self.cluster.devicegate("audit -o json").exits(1).json();
        assert_is_true(&report, &self.cluster);
        assert_eq!(report["policy"]["installedMode"], "audit");
    }
}

#[test]
fn the_audit_is_true_at_every_step_of_a_migration_and_back() {
    let mut journey = Journey::start();
    journey.start_with_one_namespace();
    journey.cut_over_wrongly();
    journey.cut_over();
    journey.move_the_workloads();
    journey.pin_and_enforce();
    journey.go_back();
}
