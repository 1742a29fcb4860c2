//! Checks each row of the table "When it is down" in docs/operations.md, and the ways out of an outage.

use serde_json::{Value, json};

use crate::admission::assert_denied;
use crate::support::control_plane::Cluster;
use crate::support::http::Response;
use crate::support::later_webhook::LaterWebhook;
use crate::support::objects::*;
use crate::support::pages::{read_page, section};
use crate::support::program::BINARY;
use crate::support::program::Folder;
use crate::support::server::Server;
use crate::support::{assert_contains, documents, items, wait_until};

/// A request, which is sent as a dry run.
#[derive(Clone)]
struct Probe {
    method: &'static str,
    path: String,
    body: Value,
    user: &'static str,
}

impl Probe {
    fn create(object: Value) -> Self {
        let path = collection(&object, namespace_of(&object));
        Self {
            method: "POST",
            path,
            body: object,
            user: "alice",
        }
    }

    fn patch(object: &Value, subresource: &str, body: Value) -> Self {
        let path = path_of(object) + subresource;
        Self {
            method: "PATCH",
            path,
            body,
            user: "alice",
        }
    }

    fn send(&self, cluster: &Cluster) -> Response {
        let headers = [
            ("impersonate-user", self.user),
            ("impersonate-group", "system:masters"),
        ];
        let path = format!("{}?dryRun=All", self.path);
        cluster
            .try_send(self.method, &path, &headers, &self.body)
            .unwrap()
    }
}

fn gpu() -> Value {
    asking(&[GPU], &[])
}

fn never_surging() -> Value {
    deployment("steady", 1, recreate(), gpu())
}

fn patched() -> Value {
    workload("Deployment", "patched", gpu())
}

/// The requests of the row whose first cell starts with these words.
fn probes_of(row: &str) -> Vec<Probe> {
    let create = Probe::create;
    let new_pod = |spec| create(pod("a", spec));
    let new_claims = || {
        ["ResourceClaim", "ResourceClaimTemplate"].map(|kind| create(dra("v1", kind, "a", "gpu")))
    };
    let on_other_nodes = json!({"spec": {"template": {"spec": {"nodeSelector": {"pool": "b"}}}}});
    let with_reference = || [&new_claims()[..], &[new_pod(asking(&[], &["gpu"]))]].concat();
    let running = pod("running", gpu());
    match row {
        "With the default policy" => vec![
            new_pod(mixed()),
            create(within("pinned", pod("a", gpu()))),
            new_pod(mounting("data", &["s0:c1"], None)),
            create(workload("Deployment", "a", gpu())),
            Probe::patch(&patched(), "", on_other_nodes),
            create(dra("v1beta1", "ResourceClaim", "a", "gpu")),
        ],
        "If `claim-reference` is enforced" => {
            let by_class = asking(&["deviceclass.resource.kubernetes.io/gpu"], &[]);
            [with_reference(), vec![new_pod(by_class)]].concat()
        }
        "If `quota-gap` is enforced" => with_reference(),
        "If `device-fit` is enforced" => {
            let moved = Probe::patch(&never_surging(), "", on_other_nodes);
            [&new_claims()[..], &[new_pod(gpu()), moved]].concat()
        }
        "If `selinux-volume-conflict` is enforced" => vec![new_pod(mounting("data", &[""], None))],
        "If `claim-unused` is enforced" => {
            let mut spec = asking(&[], &["gpu"]);
            spec["containers"][0]["resources"]["claims"] = json!([]);
            vec![new_pod(spec)]
        }
        "If `unrequested-gpu` is enforced" => {
            let mut spec = asking(&[], &[]);
            spec["containers"][0]["env"] =
                json!([{"name": "NVIDIA_VISIBLE_DEVICES", "value": "all"}]);
            vec![new_pod(spec)]
        }
        "Any other device request" => {
            let debugger =
                json!({"spec": {"ephemeralContainers": [{"name": "debug", "image": "i"}]}});
            let ray = json!({"headGroupSpec": {"template": {"spec": mixed()}}});
            let claim = path_of(&dra("v1", "ResourceClaim", "stored", "gpu"));
            vec![
                new_pod(gpu()),
                Probe::patch(&never_surging(), "", json!({"spec": {"replicas": 2}})),
                Probe::patch(&running, "/ephemeralcontainers", debugger),
                Probe::patch(&running, "/resize", json!({})),
                create(object("ray.io/v1", "RayCluster", "a", ray)),
                Probe {
                    method: "DELETE",
                    path: claim,
                    body: Value::Null,
                    user: "alice",
                },
                Probe {
                    user: "system:kube-controller-manager",
                    ..new_pod(mixed())
                },
                create(within("observed", pod("a", mixed()))),
            ]
        }
        "Everything else" => vec![
            new_pod(asking(&[], &[])),
            new_pod(mounting("data", &[""], None)),
            create(workload("Deployment", "a", asking(&[], &[]))),
            create(within("kube-system", pod("a", mixed()))),
            create(within("off", pod("a", mixed()))),
        ],
        _ => panic!("the row {row:?} has no test"),
    }
}

fn documented_outage() -> String {
    section(&read_page("docs/operations.md"), "When it is down").to_owned()
}

/// The first words of each row, and what it says of those requests.
fn rows() -> Vec<(String, String)> {
    let section = documented_outage();
    let lines = section
        .lines()
        .skip_while(|line| !line.starts_with("|---"))
        .skip(1);
    let row = |line: &str| {
        let (requests, outcome) = line.trim_matches(['|', ' ']).split_once(" | ").unwrap();
        let start = requests.split([':', ',']).next().unwrap();
        (
            start.split(" or ").next().unwrap().to_owned(),
            outcome.to_owned(),
        )
    };
    lines
        .take_while(|line| line.starts_with('|'))
        .map(row)
        .collect()
}

/// How many calls the API server has made to devicegate.
fn calls(cluster: &Cluster) -> f64 {
    let metrics = cluster.send("GET", "/metrics", &Value::Null).ok().body;
    let counts = metrics.lines().filter(|line| {
        line.starts_with("apiserver_admission_webhook_admission_duration_seconds_count")
            && line.contains(".devicegate.io")
    });
    counts
        .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
        .sum()
}

/// A cluster with the objects that the probes change, and a server that is still well.
fn start() -> (Cluster, Server) {
    let cluster = Cluster::start();
    cluster.define("ray.io/v1", "RayCluster", "Namespaced");
    cluster.create_namespace("pinned", json!({"devicegate.io/device-path": "claim"}));
    cluster.create_namespace("observed", json!({"devicegate.io/mode": "warn"}));
    cluster.create_namespace("off", json!({"devicegate.io/mode": "disabled"}));
    let server = cluster.install_webhook("", true);
    for object in [
        patched(),
        never_surging(),
        pod("running", gpu()),
        dra("v1", "ResourceClaim", "stored", "gpu"),
    ] {
        cluster.create(&object);
    }
    (cluster, server)
}

/// Registers the server, with this rule enforced besides those that are by default.
fn register(cluster: &Cluster, server: &Server, rule: Option<&str>) {
    let rules = rule.map_or(json!({}), |rule| json!({rule: {"mode": "enforce"}}));
    let policy = cluster.folder.policy(&json!({"rules": rules}));
    let url = server.url("");
    let export = format!(
        "export --form webhook --url {url} --ca-file certs/ca.crt --custom-resource rayclusters.ray.io --policy {policy}"
    );
    let export = server.folder.run(&export).exits(0).stdout;
    for configuration in documents(&export) {
        assert!(
            items(&configuration["webhooks"])
                .iter()
                .all(|entry| entry["timeoutSeconds"] == 3)
        );
    }
    cluster.install(&export);
}

/// Sends all at once, because each can take seconds.
fn send_all(cluster: &Cluster, probes: &[Probe]) -> Vec<Response> {
    std::thread::scope(|scope| {
        let threads = Vec::from_iter(
            probes
                .iter()
                .map(|probe| scope.spawn(|| probe.send(cluster))),
        );
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}

/// `cause` is what the API server says of a call that has failed.
fn assert_the_table_is_true(cluster: &Cluster, server: &Server, cause: &str) {
    let rows = rows();
    assert_eq!(rows.len(), 9);
    for (row, outcome) in rows {
        let probes = probes_of(&row);
        register(cluster, server, row.split('`').nth(1));
        let calls_before = calls(cluster);
        for (probe, answer) in probes.iter().zip(send_all(cluster, &probes)) {
            let has_failed =
                answer.body.contains("failed calling webhook") && answer.body.contains(cause);
            let is_as_documented = if outcome == "Fails" {
                has_failed
            } else {
                answer.status < 300
            };
            assert!(
                is_as_documented,
                "{row}: {} {}: {answer:?}",
                probe.path, probe.body
            );
        }
        let made = calls(cluster) - calls_before;
        match &*outcome {
            "Is never sent" => assert_eq!(made, 0.0),
            _ => assert!(made >= probes.len() as f64, "{row}: {made} calls"),
        }
    }
}

#[test]
fn the_table_is_true_while_the_server_is_stopped() {
    let (cluster, mut server) = start();
    server.process.signal("KILL");
    server.exit_code();
    assert_the_table_is_true(&cluster, &server, "connection refused");

    // What fails only under an enforced rule is admitted without it.
    for (row, _) in rows().iter().filter(|(row, _)| row.starts_with("If ")) {
        for answer in send_all(&cluster, &probes_of(row)) {
            answer.ok();
        }
    }
}

#[test]
fn the_table_and_the_longest_waits_are_true_while_the_server_hangs() {
    let (cluster, server) = start();
    server.process.signal("STOP");
    assert_the_table_is_true(&cluster, &server, "deadline exceeded");

    let seconds_waited = |object: Value| {
        let before = calls(&cluster);
        Probe::create(merged(object, json!({"metadata": {"name": "new"}})))
            .send(&cluster)
            .ok();
        3.0 * (calls(&cluster) - before)
    };
    let observed = || within("observed", patched());
    let section = documented_outage().replace('\n', " ");
    assert_contains(
        &section,
        &format!("each call takes {} s", seconds_waited(pod("a", gpu()))),
    );
    assert_contains(
        &section,
        &format!("and so waits {} s", seconds_waited(observed())),
    );
    LaterWebhook::install(
        &cluster,
        json!([{"op": "add", "path": "/metadata/labels", "value": {"later": "yes"}}]),
    );
    assert_contains(
        &section,
        &format!("which makes {} s", seconds_waited(observed())),
    );
}

#[test]
fn the_emergency_label_works_although_the_server_may_not_see_namespaces() {
    let cluster = Cluster::start();
    cluster.define("ray.io/v1", "RayCluster", "Namespaced");
    cluster.create_namespace("ml", json!({}));
    cluster.kubectl("create serviceaccount blind").exits(0);
    let token = cluster.kubectl("create token blind").exits(0).stdout;
    let kubeconfig = cluster.kubeconfig_with("blind", token.trim());
    let server = Server::start(&format!("--kubeconfig {kubeconfig}"));
    register(&cluster, &server, None);

    let ray = json!({"headGroupSpec": {"template": {"spec": mixed()}}});
    let denied = [
        pod("a", mixed()),
        object("ray.io/v1", "RayCluster", "a", ray),
    ]
    .map(|it| within("ml", it));
    let max_surge = || {
        let mut answer = cluster.dry_run(&within("ml", patched())).ok().json();
        answer["spec"]["strategy"]["rollingUpdate"]["maxSurge"].take()
    };
    for object in &denied {
        assert_denied(&cluster.dry_run(object), "one-device-path");
    }
    assert_eq!(max_surge(), 0);

    cluster
        .kubectl("label namespace ml devicegate.io/mode=audit")
        .exits(0);
    wait_until("the API server to see the label", || {
        cluster.dry_run(&denied[0]).status == 201
    });
    cluster.dry_run(&denied[1]).ok();
    assert_eq!(max_surge(), "25%");
}

#[test]
fn verify_says_when_a_kubelet_has_answered_in_the_webhooks_place() {
    let cluster = Cluster::start();
    // Like a kubelet, this server has a certificate for its node, from a CA that is not the webhook's.
    let folder = Folder::new();
    let identity = rcgen::generate_simple_self_signed(["fargate-ip-10-0-0-1".to_owned()]).unwrap();
    folder.write("certs/tls.crt", identity.cert.pem());
    folder.write("certs/tls.key", identity.signing_key.serialize_pem());
    let mut serve = folder.command(BINARY);
    serve.args([
        "serve",
        "--listen=127.96.0.200:10250",
        "--admin-listen=127.0.0.1:0",
    ]);
    let _kubelet = Server::spawn(folder, serve);

    let webhook = Server::start("");
    let export = webhook
        .folder
        .run("export --form webhook --url https://a.example --ca-file certs/ca.crt");
    let mut configurations = documents(&export.exits(0).stdout);
    for entry in configurations
        .iter_mut()
        .flat_map(|it| it["webhooks"].as_array_mut().unwrap())
    {
        let service = json!({"namespace": "default", "name": "devicegate", "port": 10250, "path": "/validate"});
        entry["clientConfig"] = merged(
            entry["clientConfig"].take(),
            json!({"url": null, "service": service}),
        );
    }
    let spec = json!({"clusterIP": "127.96.0.200", "ports": [{"port": 10250}]});
    for object in [object("v1", "Service", "devicegate", spec)]
        .iter()
        .chain(&configurations)
    {
        cluster.create(object);
    }
    cluster.settle();
    cluster
        .devicegate("verify --wait 0")
        .exits(1)
        .says("On EKS Fargate that is the kubelet")
        .says("10260");
}
