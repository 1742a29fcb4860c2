//! An audit of a cluster with each kind of fault among healthy objects.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::control_plane::Cluster;
use crate::support::kubelet::{Kubelet, add_node, on_node};
use crate::support::objects::*;
use crate::support::{assert_contains, items, text, wait_until};

const DRIVER: &str = "gpu.nvidia.com";

fn found(report: &Value) -> BTreeSet<String> {
    let line = |finding: &Value| {
        format!(
            "{} {}/{}",
            text(&finding["rule"]),
            text(&finding["object"]["kind"]),
            text(&finding["object"]["name"])
        )
    };
    items(&report["findings"]).iter().map(line).collect()
}

fn image(image: &str) -> Value {
    json!({"containers": [{"name": "main", "image": image}]})
}

/// A workload, and the pods that it settles at.
struct Planted {
    workload: Value,
    phase: &'static str,
    pods: usize,
}

fn running(pods: usize, workload: Value) -> Planted {
    Planted {
        workload,
        phase: "Running",
        pods,
    }
}

fn pending(pods: usize, workload: Value) -> Planted {
    Planted {
        workload,
        phase: "Pending",
        pods,
    }
}

/// Fills the cluster with faults and their healthy neighbours, and returns the workloads among them.
fn plant(cluster: &Cluster) -> Vec<Planted> {
    add_nodes(cluster);
    add_all_but_workloads(cluster);
    let workloads = workloads();
    for planted in &workloads {
        cluster.create(&planted.workload);
    }
    for planted in &workloads {
        cluster.wait_for_pods(&planted.workload, planted.phase, planted.pods);
    }
    damage_claims(cluster);
    workloads
}

fn add_nodes(cluster: &Cluster) {
    for (node, by_plugin, by_driver) in [
        ("plugin", 16, 0),
        ("driver", 0, 16),
        ("double", 1, 1),
        ("lost", 0, 1),
        ("sick", 0, 1),
    ] {
        add_node(cluster, node, by_plugin);
        if by_driver > 0 {
            cluster.create(&slice(node, DRIVER, by_driver));
        }
    }
}

fn add_all_but_workloads(cluster: &Cluster) {
    cluster.define("ray.io/v1", "RayCluster", "Namespaced");
    cluster.create_namespace("moved", json!({"devicegate.io/device-path": "claim"}));
    cluster.create_namespace(
        "recursive",
        json!({"devicegate.io/selinux-change-policy": "Recursive"}),
    );
    let ingress_class = |name, controller| {
        object(
            "networking.k8s.io/v1",
            "IngressClass",
            name,
            json!({"controller": controller}),
        )
    };
    let proxy = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "kube-proxy", "namespace": "kube-system"}, "data": {"config.conf": "kind: KubeProxyConfiguration\nmode: ipvs"}});
    let others = [
        merged(
            dra("v1", "DeviceClass", DRIVER, DRIVER),
            json!({"spec": {"extendedResourceName": "example.com/gpu"}}),
        ),
        dra("v1", "DeviceClass", "fast", "dra.net"),
        dra("v1", "DeviceClass", "unused", "unused.example.com"),
        slice("plugin", "dra.net", 8),
        dra("v1", "ResourceClaimTemplate", "gpu", DRIVER),
        dra("v1", "ResourceClaimTemplate", "thing", "fast"),
        dra("v1beta1", "ResourceClaimTemplate", "old", DRIVER),
        dra("v1", "ResourceClaimTemplate", "classless", "missing"),
        dra("v1", "ResourceClaim", "shared", DRIVER),
        dra("v1", "ResourceClaim", "orphan", DRIVER),
        csi_driver("labels.example.com", true),
        object(
            "ray.io/v1",
            "RayCluster",
            "ray",
            json!({"headGroupSpec": {"template": {"spec": mixed()}}}),
        ),
        ingress_class("retired", "k8s.io/ingress-nginx"),
        ingress_class("nginx", "nginx.org/ingress-controller"),
        proxy,
    ];
    let volumes = ["data", "calm"]
        .map(|name| volume("default", name, "labels.example.com", name))
        .concat();
    for object in others.iter().chain(&volumes) {
        cluster.create(object);
    }
}

fn workloads() -> Vec<Planted> {
    let of =
        |name, replicas, node, spec| deployment(name, replicas, recreate(), on_node(node, spec));
    vec![
        running(2, of("web", 2, "plugin", asking(&[], &[]))),
        running(2, of("by-plugin", 2, "plugin", asking(&[GPU], &["thing"]))),
        running(3, of("by-claim", 3, "driver", asking(&[], &["gpu"]))),
        running(
            1,
            of(
                "by-scheduler",
                1,
                "driver",
                asking(&["example.com/gpu"], &[]),
            ),
        ),
        running(2, of("sharing", 2, "driver", by_claim("shared"))),
        running(
            2,
            of("calm", 2, "plugin", mounting("calm", &["s0:c1"], None)),
        ),
        running(1, of("mixed", 1, "double", mixed())),
        running(
            1,
            deployment(
                "surging",
                1,
                Value::Null,
                on_node("plugin", asking(&[GPU], &[])),
            ),
        ),
        running(
            2,
            within("moved", of("unmoved", 2, "plugin", asking(&[GPU], &[]))),
        ),
        running(
            0,
            within(
                "recursive",
                of("unset", 0, "plugin", mounting("data", &["s0:c1"], None)),
            ),
        ),
        running(
            0,
            workload(
                "CronJob",
                "clash",
                mounting("none", &["s0:c1", "s0:c2"], Some("Recursive")),
            ),
        ),
        running(
            2,
            of("left", 2, "plugin", mounting("data", &["s0:c1"], None)),
        ),
        running(
            1,
            workload(
                "Pod",
                "right",
                on_node("plugin", mounting("data", &["s0:c2"], None)),
            ),
        ),
        pending(2, of("broken", 2, "driver", asking(&[], &["missing"]))),
        pending(1, of("waiting", 1, "plugin", asking(&[], &["gpu"]))),
        running(1, of("lost", 1, "lost", asking(&[], &["gpu"]))),
        running(1, of("sick", 1, "sick", asking(&[], &["gpu"]))),
        running(
            1,
            within(
                "kube-system",
                of("dns", 1, "plugin", image("k8s-dns-kube-dns:1")),
            ),
        ),
        running(
            0,
            of(
                "userns",
                0,
                "plugin",
                merged(asking(&[GPU], &[]), json!({"hostUsers": false})),
            ),
        ),
    ]
}

/// Brings about the states that claim-health finds. The pods must have their devices by then.
fn damage_claims(cluster: &Cluster) {
    let first_pod_of = |name| {
        cluster
            .pods_of(&workload("Deployment", name, Value::Null))
            .remove(0)
    };
    cluster.delete(&slice("lost", DRIVER, 1)).ok();
    let taint = json!({"deviceSelector": {"pool": "sick"}, "taint": {"key": "example.com/sick", "effect": "NoSchedule"}});
    cluster.create(&object(
        "resource.k8s.io/v1alpha3",
        "DeviceTaintRule",
        "sick",
        taint,
    ));
    // The controller manager leaves a reservation alone while its pod exists.
    let stranger = &first_pod_of("web")["metadata"];
    let reserved = json!({"allocation": {"devices": {}}, "reservedFor": [{"resource": "pods", "name": stranger["name"], "uid": stranger["uid"]}]});
    cluster
        .patch(
            &dra("v1", "ResourceClaim", "orphan", ""),
            "/status",
            json!({"status": reserved}),
        )
        .ok();
    wait_until("the waiting pod's claim", || {
        !first_pod_of("waiting")["status"]["resourceClaimStatuses"].is_null()
    });
}

#[test]
fn finds_exactly_the_planted_faults_and_agrees_with_the_webhook_and_check() {
    let cluster = Cluster::start().with_controllers("*");
    let _kubelet = Kubelet::start(&cluster);
    let workloads = plant(&cluster);
    let report = cluster.devicegate("audit -o json").exits(1).json();
    let in_all_three = [
        "one-device-path Deployment/mixed",
        "one-device-path RayCluster/ray",
        "pinned-device-path Deployment/unmoved",
        "gpu-max-surge Deployment/surging",
        "selinux-change-policy Deployment/unset",
        "selinux-label-clash CronJob/clash",
        "selinux-volume-conflict Deployment/left",
        "selinux-volume-conflict Pod/right",
    ];
    let others = [
        "claim-reference Deployment/broken",
        "claim-reference ResourceClaimTemplate/classless",
        "claim-health Deployment/waiting",
        "claim-health Deployment/lost",
        "claim-health Deployment/sick",
        "claim-health ResourceClaim/orphan",
        "device-fit Deployment/waiting",
        "device-fit Deployment/lost",
        "device-fit Deployment/sick",
        "dra-api-deprecated ResourceClaimTemplate/old",
        "dra-api-deprecated DeviceTaintRule/sick",
        "node-double-advertised Node/double",
        "node-double-booked Node/double",
        "gpu-user-namespace Deployment/userns",
        "ingress-nginx IngressClass/retired",
        "kube-dns Deployment/dns",
        "kube-proxy-ipvs ConfigMap/kube-proxy",
    ];
    let set = |lines: &[&str]| BTreeSet::from_iter(lines.iter().map(|line| (*line).to_owned()));
    assert_eq!(found(&report), set(&[&in_all_three[..], &others].concat()));
    assert_eq!(
        items(&report["findings"]).len(),
        in_all_three.len() + others.len()
    );
    assert_answers_and_inventory(&cluster, &report);

    let is_shared = |line: &String| {
        in_all_three
            .iter()
            .any(|own| own.split(' ').next() == line.split(' ').next())
    };
    let kinds = "ns,all,cronjobs,rayclusters,resourceclaims,resourceclaimtemplates,deviceclasses,resourceslices,pv,pvc,csidrivers";
    let dump = cluster
        .kubectl(&format!("get {kinds} -A -o yaml"))
        .exits(0)
        .stdout;
    let by_check = found(&cluster.folder.pipe("check - -o json", dump).exits(1).json());
    assert_eq!(
        BTreeSet::from_iter(by_check.into_iter().filter(is_shared)),
        set(&in_all_three)
    );

    let server =
        crate::support::server::Server::start(&format!("--kubeconfig {}", cluster.kubeconfig));
    let mut by_webhook = BTreeSet::new();
    for stored in workloads
        .iter()
        .map(|planted| &planted.workload)
        .chain([&object("ray.io/v1", "RayCluster", "ray", Value::Null)])
        .map(|object| cluster.read(object))
    {
        let responses =
            ["/mutate", "/validate"].map(|route| server.review(route, &review(&stored)));
        let rules = responses
            .iter()
            .filter_map(|response| response["auditAnnotations"].as_object())
            .flatten();
        by_webhook.extend(
            rules
                .map(|(rule, _)| {
                    format!(
                        "{rule} {}/{}",
                        text(&stored["kind"]),
                        text(&stored["metadata"]["name"])
                    )
                })
                .filter(is_shared),
        );
    }
    assert_eq!(by_webhook, set(&in_all_three));
    assert_reports(&cluster);
}

fn assert_answers_and_inventory(cluster: &Cluster, report: &Value) {
    let names = |answer: &Value| {
        Vec::from_iter(
            items(answer)
                .iter()
                .map(|each| text(&each["object"]["name"])),
        )
        .join(" ")
    };
    let answers = &report["answers"];
    assert_eq!(
        names(&answers["wouldDeny"]),
        "clash mixed ray unmoved unset"
    );
    assert_eq!(
        names(&answers["mirrorWouldDeny"]),
        "clash by-plugin mixed unmoved unset"
    );
    assert_eq!(names(&answers["breaksOnUpgrade"]), "clash left right");
    assert_eq!(
        (
            names(&answers["wouldPatch"]),
            &answers["wouldPatch"][0]["oneReplica"]
        ),
        ("surging".to_owned(), &json!(true))
    );
    assert_eq!(answers["wouldDeny"][3]["pods"], 2);
    let dry_run = cluster
        .devicegate("audit -o json --mode audit")
        .exits(0)
        .json();
    assert_eq!(dry_run["answers"], *answers);
    assert!(!found(&dry_run).is_empty());
    for finding in items(&dry_run["findings"]) {
        assert_eq!(finding["outcome"], "audit");
    }

    let inventory = &report["inventory"];
    let usage = |name: &str| {
        let row = items(&inventory["usage"])
            .iter()
            .find(|row| row["namespace"] == "default" && row["name"] == name)
            .unwrap();
        json!([row["path"], row["workloads"], row["pods"], row["devices"]])
    };
    assert_eq!(
        [GPU, "example.com/gpu", DRIVER].map(usage),
        [
            json!(["extended", 5, 4, 4]),
            json!(["extended", 1, 1, 1]),
            json!(["claim", 7, 9, 7])
        ]
    );
    assert_eq!(
        inventory["namespaces"][0],
        json!({"namespace": "default", "extended": 4, "claim": 8, "both": 1, "pinned": null})
    );
    let claims = |keep: fn(&Value) -> bool| {
        Vec::from_iter(
            items(&inventory["claims"])
                .iter()
                .filter(|claim| keep(claim)),
        )
    };
    let shared = claims(|claim| claim["shared"] == true);
    let extended = claims(|claim| claim["path"] == "extended");
    assert!(
        shared.len() == 1
            && items(&shared[0]["consumers"]).len() == 2
            && shared[0]["requests"][0]["drivers"] == json!([DRIVER])
    );
    assert!(extended.len() == 1 && text(&extended[0]["name"]).starts_with("by-scheduler"));

    let page = cluster.devicegate("audit").exits(1).stdout;
    assert!(
        page.starts_with("Denied if created anew under enforcement: 5\n")
            && page.contains("was written as resource.k8s.io/v1beta1 by")
    );
    assert_eq!(
        found(&cluster.devicegate("audit -o json -n moved").exits(1).json()).len(),
        1
    );
}

fn assert_reports(cluster: &Cluster) {
    cluster
        .devicegate("audit --write-reports")
        .exits(2)
        .says("install the OpenReports CRDs");
    cluster.define("openreports.io/v1alpha1", "Report", "Namespaced");
    cluster.define("openreports.io/v1alpha1", "ClusterReport", "Cluster");
    let reports = || cluster.list("/apis/openreports.io/v1alpha1/reports");
    let namespaces = || {
        Vec::from_iter(
            reports()
                .iter()
                .map(|report| text(&report["metadata"]["namespace"]).to_owned()),
        )
        .join(" ")
    };
    cluster.devicegate("audit").exits(1);
    assert_eq!(namespaces(), "");
    for index in 0..260 {
        cluster.create(&workload("CronJob", &format!("many-{index}"), mixed()));
    }
    cluster.devicegate("audit --write-reports").exits(1);
    assert_eq!(namespaces(), "default kube-system moved recursive");
    assert_eq!(
        (
            items(&reports()[0]["results"]).len(),
            &reports()[0]["summary"]["fail"]
        ),
        (250, &json!(263))
    );
    assert_contains(
        &cluster.list("/apis/openreports.io/v1alpha1/clusterreports")[0].to_string(),
        "node-double-advertised",
    );
    cluster
        .patch(
            &namespace("moved", json!({})),
            "",
            json!({"metadata": {"labels": {"devicegate.io/device-path": null}}}),
        )
        .ok();
    cluster
        .devicegate("audit --write-reports -n recursive")
        .exits(1);
    assert_eq!(namespaces(), "default kube-system moved recursive");
    cluster.devicegate("audit --write-reports").exits(1);
    assert_eq!(namespaces(), "default kube-system recursive");
}
