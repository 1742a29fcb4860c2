//! What our match conditions and admission policies cost a real API server.

use std::time::Instant;

use serde_json::{Value, json};

use crate::Size;
use crate::measure::cpu_of;
use crate::support::control_plane::{APIS, Cluster};
use crate::support::documents;
use crate::support::objects::*;
use crate::support::server::Server;

/// The machine's speed drifts, so the API servers take turns, with this many requests each.
const BATCH: usize = 20;

/// Three API servers that differ only in what is installed.
struct Clusters {
    bare: Cluster,
    with_webhook: Cluster,
    with_mirror: Cluster,
}

impl Clusters {
    fn all(&self) -> [&Cluster; 3] {
        [&self.bare, &self.with_webhook, &self.with_mirror]
    }

    /// Sends one server-side dry run again and again, and prints what the webhook and the mirror add.
    /// Returns how many each API server got.
    fn compare(&self, name: &str, method: &str, path: &str, body: &Value, size: Size) -> usize {
        let path = format!("{path}?dryRun=All");
        let send_batches = |count: usize| {
            let mut seconds = [0.0; 3];
            for _ in 0..count {
                for (cluster, seconds) in self.all().into_iter().zip(&mut seconds) {
                    let started = Instant::now();
                    for _ in 0..BATCH {
                        cluster.send(method, &path, body).ok();
                    }
                    *seconds += started.elapsed().as_secs_f64();
                }
            }
            seconds
        };
        let cpu = || self.all().map(|cluster| cpu_of(cluster.api_server()));

        // The first requests compile the expressions.
        let (warm_up, batches) = (size.of(10), size.of(150));
        send_batches(warm_up);
        let before = cpu();
        let seconds = send_batches(batches);
        let after = cpu();
        let milliseconds_each = |seconds: f64| seconds * 1e3 / (batches * BATCH) as f64;
        let used = [0, 1, 2].map(|index| milliseconds_each(after[index] - before[index]));
        println!("  {name}: {:.2} ms of the API server's CPU", used[0]);
        for (index, way) in [(1, "the webhook"), (2, "the mirror")] {
            println!(
                "    {way} adds {:.0}% to that, and {:.2} ms to the wait",
                (used[index] / used[0] - 1.0) * 100.0,
                milliseconds_each(seconds[index] - seconds[0])
            );
        }
        (warm_up + batches) * BATCH
    }
}

/// The same objects, with match conditions that cost nothing and match nothing.
fn with_trivial_conditions(export: &str) -> String {
    let trivial = json!([{"name": "never", "expression": "false"}]);
    let mut objects = documents(export);
    for object in &mut objects {
        for entry in object["webhooks"].as_array_mut().into_iter().flatten() {
            entry["matchConditions"] = trivial.clone();
        }
        if let Some(conditions) = object.pointer_mut("/spec/matchConditions") {
            *conditions = trivial.clone();
        }
    }
    let without_nulls = objects
        .into_iter()
        .map(|it| merged(json!({}), it).to_string());
    Vec::from_iter(without_nulls).join("\n---\n")
}

pub fn added_cost(size: Size) {
    // An audit log would add to the cost of every request, and so make our share look smaller.
    let start = || Cluster::start_with(&format!("{APIS} --audit-log-path= --audit-policy-file="));
    let clusters = Clusters {
        bare: start(),
        with_webhook: start(),
        with_mirror: start(),
    };
    let spec = crate::server::captured_pod_creation()["request"]["object"]["spec"].take();
    let mut deployment = workload("Deployment", "plain", spec.clone());
    for cluster in clusters.all() {
        cluster.create(&deployment);
    }
    let server = Server::start(&format!(
        "--kubeconfig {}",
        clusters.with_webhook.kubeconfig
    ));
    let export = format!(
        "export --form webhook --url {} --ca-file certs/ca.crt",
        server.url("")
    );
    let webhook = server.folder.run(&export).exits(0).stdout;
    let mirror = clusters.with_mirror.mirror("");
    clusters.with_webhook.install(&webhook);
    clusters.with_mirror.install(&mirror);

    let mut new_pod = pod("a", spec);
    let pods = collection(&new_pod, "default");
    let plain_pod = new_pod.clone();
    clusters.compare("a plain pod", "POST", &pods, &plain_pod, size);
    deployment["spec"]["template"]["spec"]["containers"][0]["image"] = json!("app:2");
    clusters.compare(
        "a plain Deployment's update",
        "PUT",
        &path_of(&deployment),
        &deployment,
        size,
    );
    assert_eq!(server.metric("devicegate_reviews_total"), 0.0);

    new_pod["spec"]["containers"][0]["resources"]["limits"] = json!({GPU: 1});
    let sent = clusters.compare("a GPU pod", "POST", &pods, &new_pod, size);
    assert_eq!(server.metric("devicegate_reviews_total"), sent as f64);

    clusters
        .with_webhook
        .install(&with_trivial_conditions(&webhook));
    clusters
        .with_mirror
        .install(&with_trivial_conditions(&mirror));
    clusters.compare("the floor for a plain pod", "POST", &pods, &plain_pod, size);
}
