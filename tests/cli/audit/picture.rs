//! Writes the page that the README shows. scripts/audit-picture turns it into the picture.

use serde_json::{Value, json};

use super::setting::{DRIVER, gpus, node, owned_by, pending, run, running};
use crate::support::mock_api::MockApi;
use crate::support::objects::*;

const H100: &str = "NVIDIA H100 80GB HBM3";

/// A made-up cluster with two nodes under the device plugin, and two under the driver.
struct Example {
    objects: Vec<Value>,
    h100s_in_use: usize,
}

impl Example {
    fn new() -> Self {
        let mut objects = vec![dra("v1", "DeviceClass", DRIVER, DRIVER)];
        for name in ["old-1", "old-2"] {
            let labels = json!({"metadata": {"labels": {"nvidia.com/gpu.product": "NVIDIA-L4"}}});
            objects.push(merged(node(name, json!({GPU: "4"})), labels));
        }
        for name in ["new-1", "new-2"] {
            let mut slice = slice(name, DRIVER, 4);
            for device in slice["spec"]["devices"].as_array_mut().unwrap() {
                device["attributes"] = json!({"productName": {"string": H100}});
            }
            objects.extend([node(name, json!({"cpu": "64"})), slice]);
        }
        for team in ["search", "speech", "vision"] {
            objects.push(namespace(team, json!({})));
            let template = dra("v1", "ResourceClaimTemplate", "gpu", DRIVER);
            objects.push(within(team, template));
        }
        Self {
            objects,
            h100s_in_use: 0,
        }
    }

    fn add_deployment(&mut self, team: &str, name: &str, pod_spec: Value, pod: Value) {
        let deployment = within(team, deployment(name, 1, recreate(), pod_spec));
        self.objects.push(within(team, owned_by(&deployment, pod)));
        self.objects.push(deployment);
    }

    fn add_on_plugin(&mut self, team: &str, name: &str, node: &str, count: usize) {
        self.add_deployment(team, name, gpus(count), running(name, node, gpus(count)));
    }

    fn add_on_driver(&mut self, team: &str, name: &str) {
        let node = format!("new-{}", self.h100s_in_use / 4 + 1);
        let device = format!("device-{}", self.h100s_in_use % 4);
        self.h100s_in_use += 1;
        let result = json!({"request": "device", "driver": DRIVER, "pool": node, "device": device});
        let status = json!({
            "allocation": {"devices": {"results": [result]}},
            "reservedFor": [{"resource": "pods", "name": name, "uid": name}],
        });
        let claim = dra("v1", "ResourceClaim", name, DRIVER);
        self.objects
            .push(within(team, merged(claim, json!({"status": status}))));
        self.add_deployment(
            team,
            name,
            by_claim(name),
            running(name, &node, by_claim(name)),
        );
    }
}

#[test]
fn the_page_for_the_readme_shows_a_move_that_is_under_way() {
    let mut example = Example::new();
    for name in ["ranker", "embedder", "reranker"] {
        example.add_on_driver("search", name);
    }
    example.add_on_driver("speech", "transcriber");
    example.add_on_driver("vision", "detector");
    example.add_on_plugin("speech", "synthesizer", "old-1", 2);
    example.add_on_plugin("vision", "captioner", "old-2", 3);
    example.add_deployment("vision", "trainer", gpus(8), pending("trainer", gpus(8)));

    let page = run(&MockApi::holding(example.objects), "-o html").exits(0);
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/audit.html");
    std::fs::write(path, &page.stdout).unwrap();
    page.says("Moved to DRA: 5 of 8").says(H100);
}
