//! The devices that a container really gets.

use serde_json::{Value, json};

use crate::node::{Node, REGISTRY, wait};
use crate::support::objects::*;
use crate::support::{documents, repository, text};

const NAMESPACE: &str = "ml";

/// Starts the pod, and lists the GPUs in its container. The agent names each one after the path by which
/// it came, as in `plugin-gpu-0` and `claim-gpu-0`, and this returns that first word.
fn paths_of_devices(node: &Node, pod: &Value) -> Vec<String> {
    let mut pod = within(NAMESPACE, pod.clone());
    pod["spec"]["containers"][0]["image"] = json!(format!("{REGISTRY}/busybox:1"));
    node.cluster.create(&pod);
    wait("the pod", || {
        (node.phase_of(&pod) == "Running").then_some(())
    });
    let name = text(&pod["metadata"]["name"]);
    let list = format!("exec -n {NAMESPACE} {name} -- ls /dev");
    let files = node.cluster.kubectl(&list).exits(0).stdout;
    let gpus = files.lines().filter_map(|file| file.split_once("-gpu-"));
    gpus.map(|(path, _)| path.to_owned()).collect()
}

#[test]
fn a_pod_that_asks_by_both_paths_gets_two_devices_and_a_migrated_pod_gets_one() {
    let node = Node::start(true);
    node.create_namespace(NAMESPACE);
    let (cluster, folder) = (&node.cluster, &node.cluster.folder);
    let template = dra(
        "v1",
        "ResourceClaimTemplate",
        "single-gpu",
        "gpu.nvidia.com",
    );
    cluster.create(&within(NAMESPACE, template));

    let mixed = std::fs::read_to_string(repository("examples/try/mixed-pod.yaml")).unwrap();
    let report = folder.pipe("check -", &mixed).exits(1);
    report.says("this pod would get two");
    let mixed = &documents(&mixed)[0];
    assert_eq!(paths_of_devices(&node, mixed), ["claim", "plugin"]);

    let by_plugin = |name| within(NAMESPACE, pod(name, asking(&[GPU], &[])));
    assert_eq!(paths_of_devices(&node, &by_plugin("before")), ["plugin"]);

    let manifest = serde_saphyr::to_string(&merged(json!({}), by_plugin("after"))).unwrap();
    folder.write("manifests/pod.yaml", manifest);
    let snapshot = cluster.devicegate("snapshot").exits(0).stdout;
    folder.write("cluster.yaml", snapshot);
    let migration = folder.run("migrate --to claim manifests --given cluster.yaml");
    migration.exits(0).says("1 workload");
    let migrated = cluster.kubectl("create --dry-run=client -o yaml -f manifests");
    let mut objects = documents(&migrated.exits(0).stdout);
    let position = objects.iter().position(|object| object["kind"] == "Pod");
    let migrated_pod = objects.remove(position.unwrap());
    for template in objects {
        cluster.create(&template);
    }
    assert_eq!(paths_of_devices(&node, &migrated_pod), ["claim"]);
}
