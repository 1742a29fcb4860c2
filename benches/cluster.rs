//! The facts and the audit of a large cluster.

use serde_json::{Value, json};

use crate::gpu_nodes::{PLUGIN_GPU, tolerating};
use crate::measure::{Cost, Load, cpu_of};
use crate::support::control_plane::Cluster;
use crate::support::items;
use crate::support::mock_api::MockApi;
use crate::support::objects::*;
use crate::support::program::{BINARY, Folder};
use crate::support::server::Server;
use crate::{Size, population};

/// Kubernetes' largest supported cluster, from a server that only pages.
pub fn largest(size: Size) {
    let nodes = size.of(5000);
    let kinds = population::kinds();
    let api = MockApi::start(move |call, _| {
        population::page_for(call, &kinds, nodes).unwrap_or_else(|| call.answer_from(&[]))
    });
    facts_and_audit(&api.kubeconfig, nodes, size);
}

fn facts_and_audit(kubeconfig: &str, nodes: usize, size: Size) {
    let server = Server::start(&format!("--kubeconfig {kubeconfig}"));
    let bare = Server::start("");
    println!(
        "  {} pods: the server listed them in {:.1} s of CPU and holds {:.0} MiB at most",
        nodes * 30,
        cpu_of(&server.process),
        server.process.peak_memory()
    );

    // The captured pod, with the specs that make the rules look things up.
    let sample = crate::server::captured_pod_creation();
    let specs = [
        tolerating(asking(&[PLUGIN_GPU], &[])),
        tolerating(asking(&["rdma/hca"], &["gpu"])),
        tolerating(asking(&[PLUGIN_GPU], &["gpu"])),
        mounting("data-0-4", &["s0:c1,c2"], Some("MountOption")),
    ];
    let [mut with, mut without] = [(); 2].map(|()| Load::default());
    for spec in specs.iter().cycle().take(specs.len() * size.of(3)) {
        let body = merged(
            sample.clone(),
            json!({"request": {"namespace": "team-0", "object": {"spec": spec}}}),
        )
        .to_string();
        with.add(
            &server.process,
            &server.url("/validate"),
            &body,
            size.of(15_000),
        );
        without.add(
            &bare.process,
            &bare.url("/validate"),
            &body,
            size.of(15_000),
        );
    }
    println!(
        "  a review: {:.1} µs of CPU with these facts, {:.1} without, {:.2} times as much",
        with.cpu_each(),
        without.cpu_each(),
        with.cpu_each() / without.cpu_each()
    );

    let audit = Cost::of(
        &Folder::new(),
        1,
        BINARY,
        &format!("audit -o json --kubeconfig {kubeconfig}"),
    );
    let report = audit.output.json();
    assert!(report["complete"] == true && items(&report["inventory"]["claims"]).len() == nodes * 4);
    assert_eq!(report["findings"], json!([]));
    println!("  audit of {} objects: {audit}", report["objects"]);
}

/// A tenth of that cluster in a real API server.
pub fn real(size: Size) {
    let cluster = Cluster::start();
    let nodes = size.of(500);
    for kind in population::kinds() {
        let create = |index| {
            let object: Value = serde_json::from_str(&kind.item(index)).unwrap();
            // The API server keeps the status of a new Node, and drops that of any other kind.
            let status = object.get("status").cloned();
            let stored = cluster.create(&merged(
                object,
                json!({"metadata": {"uid": null, "managedFields": null}}),
            ));
            status
                .filter(|_| stored["kind"] == "ResourceClaim")
                .map(|status| {
                    cluster
                        .patch(
                            &stored,
                            "/status",
                            json!({"status": {"allocation": status["allocation"]}}),
                        )
                        .ok()
                });
        };
        std::thread::scope(|scope| {
            let create = &create;
            let count = kind.count(nodes);
            (0..4).for_each(|lane| {
                drop(scope.spawn(move || (lane..count).step_by(4).for_each(create)))
            });
        });
    }
    facts_and_audit(&cluster.kubeconfig, nodes, size);
}
