//! The rules that need a whole cluster, each beside its nearest harmless neighbour. These are states that
//! a real control plane would not hold still in.

use serde_json::{Value, json};

use super::setting::{assert_finds, audit};
use crate::support::objects::*;
use crate::support::{items, text};

fn claim(status: Value) -> Value {
    merged(
        dra("v1", "ResourceClaim", "c", "big"),
        json!({"status": status}),
    )
}

fn user(node: Option<&str>) -> Value {
    merged(
        pod("p", by_claim("c")),
        json!({"metadata": {"uid": "u"}, "spec": {"nodeName": node}}),
    )
}

#[test]
fn claim_reference_follows_each_link() {
    let finds =
        |objects: &[Value], expected: &[&str]| assert_finds("claim-reference", objects, expected);
    finds(&[pod("p", asking(&[], &["gpu"]))], &[]);
    finds(&[user(None)], &["there is no ResourceClaim \"c\""]);
    finds(
        &[pod(
            "p",
            asking(&["deviceclass.resource.kubernetes.io/x"], &[]),
        )],
        &["there is no DeviceClass \"x\""],
    );
    let domain = object(
        "resource.nvidia.com/v1beta1",
        "ComputeDomain",
        "d",
        json!({"channel": {"resourceClaimTemplate": {"name": "later"}}}),
    );
    finds(&[pod("p", asking(&[], &["later"])), domain], &[]);

    let idle = dra("v1", "DeviceClass", "idle", "idle.example.com");
    let either = |classes: [&str; 2]| {
        let requests = json!([{"name": "r", "firstAvailable": classes.map(|class| json!({"name": class, "deviceClassName": class}))}]);
        [
            merged(
                claim(Value::Null),
                json!({"spec": {"devices": {"requests": requests}}}),
            ),
            idle.clone(),
        ]
    };
    finds(&either(["idle", "big"]), &[]);
    finds(
        &either(["idle", "idle"]),
        &["has published no ResourceSlice"],
    );
    finds(&either(["big", "x"]), &["there is no DeviceClass"]);

    let full = claim(json!({"reservedFor": vec![json!({"resource": "podgroups"}); 256]}));
    finds(&[full.clone(), user(None)], &["which is the limit"]);
    finds(&[full.clone(), user(Some("node"))], &[]);
    finds(&[full, workload("Job", "j", by_claim("c"))], &[]);
    let broken = dra("v1", "ResourceClaim", "c", "x");
    let owners = json!([{"apiVersion": "v1", "kind": "Pod", "name": "p", "controller": true}]);
    finds(std::slice::from_ref(&broken), &["there is no DeviceClass"]);
    finds(
        &[merged(
            broken,
            json!({"metadata": {"ownerReferences": owners}}),
        )],
        &[],
    );
}

#[test]
fn claim_health_tells_each_state_from_a_healthy_one() {
    let finds =
        |objects: &[Value], expected: &[&str]| assert_finds("claim-health", objects, expected);
    let holding = |device: &str, uid: &str| {
        let result = json!({"request": "device", "driver": "gpu.nvidia.com", "pool": "node", "device": device});
        claim(
            json!({"allocation": {"devices": {"results": [result]}}, "reservedFor": [{"resource": "pods", "name": "p", "uid": uid}]}),
        )
    };
    let healthy = holding("device-0", "u");
    let running = user(Some("node"));
    finds(&[healthy.clone(), running.clone()], &[]);
    finds(&[claim(Value::Null)], &[]);
    finds(
        &[claim(Value::Null), user(None)],
        &["while pod \"p\" waits"],
    );
    finds(
        &[holding("device-0", "earlier"), running.clone()],
        &["is reserved for pod"],
    );
    finds(
        &[
            healthy.clone(),
            merged(running.clone(), json!({"spec": by_claim("other")})),
        ],
        &["is reserved for pod"],
    );
    finds(
        &[holding("device-9", "u"), running.clone()],
        &["no ResourceSlice lists"],
    );
    finds(
        &[claim(
            json!({"reservedFor": [{"resource": "podgroups", "name": "p"}]}),
        )],
        &[],
    );
    for (selector, expected) in [
        (
            json!({"driver": "gpu.nvidia.com", "device": "device-0"}),
            &["does not tolerate"][..],
        ),
        (json!({"device": "device-1"}), &[]),
        (json!({"device": "node"}), &[]),
    ] {
        let spec =
            json!({"deviceSelector": selector, "taint": {"key": "sick", "effect": "NoExecute"}});
        finds(
            &[
                healthy.clone(),
                running.clone(),
                object("resource.k8s.io/v1", "DeviceTaintRule", "t", spec),
            ],
            expected,
        );
    }

    let newer = |devices: Value| {
        merged(
            slice("node", "gpu.nvidia.com", 0),
            json!({"metadata": {"name": "newer"}, "spec": {"pool": {"generation": 2}, "devices": devices}}),
        )
    };
    let tainted = |effect: &str| {
        newer(json!([{"name": "device-0", "taints": [{"key": "sick", "effect": effect}]}]))
    };
    finds(
        &[healthy.clone(), running.clone(), newer(json!([]))],
        &["no ResourceSlice lists"],
    );
    finds(&[healthy.clone(), running.clone(), tainted("None")], &[]);
    for (key, expected) in [("sick", &[][..]), ("other", &["does not tolerate"])] {
        let mut tolerant = healthy.clone();
        tolerant["spec"]["devices"]["requests"][0]["exactly"]["tolerations"] =
            json!([{"key": key, "operator": "Exists"}]);
        finds(&[tolerant, running.clone(), tainted("NoExecute")], expected);
    }
}

#[test]
fn a_node_is_double_only_for_the_same_makers_accelerators() {
    for (name, allocatable, expected) in [
        ("node", json!({GPU: "8"}), &["offers nvidia.com/gpu"][..]),
        (
            "node",
            json!({"volcano.sh/vgpu-number": "8"}),
            &["offers volcano.sh"],
        ),
        (
            "node",
            json!({GPU: "0", "gpu.intel.com/i915": "1", "nvidia.com/hostdev": "1", "cpu": "4"}),
            &[],
        ),
        ("other", json!({GPU: "8"}), &[]),
    ] {
        assert_finds(
            "node-double-advertised",
            &[merged(
                object("v1", "Node", name, json!({})),
                json!({"status": {"allocatable": allocatable}}),
            )],
            expected,
        );
    }
}

#[test]
fn an_old_version_is_told_by_its_last_writer_and_never_by_what_is_served() {
    let written = |versions: &[&str]| {
        let writer = |(day, version)| json!({"manager": version, "apiVersion": format!("resource.k8s.io/{version}"), "time": format!("2026-01-0{day}T00:00:00Z")});
        merged(
            claim(Value::Null),
            json!({"metadata": {"managedFields": Vec::from_iter((1..).zip(versions).map(writer))}}),
        )
    };
    assert_finds("dra-api-deprecated", &[written(&["v1"])], &[]);
    assert_finds(
        "dra-api-deprecated",
        &[written(&["v1beta2", "v1beta1", "v1"])],
        &["was written as resource.k8s.io/v1beta1 by \"v1beta1\" at 2026-01-02"],
    );
}

#[test]
fn no_exemption_or_label_hides_what_an_upgrade_breaks() {
    let clash = |namespace| {
        within(
            namespace,
            pod("a", mounting("data", &["s0:c1", "s0:c2"], None)),
        )
    };
    let report = audit(&[
        namespace("off", json!({"devicegate.io/mode": "disabled"})),
        clash("off"),
        clash("kube-system"),
    ]);
    let broken = items(&report["answers"]["breaksOnUpgrade"])
        .iter()
        .map(|each| text(&each["object"]["namespace"]));
    assert_eq!(Vec::from_iter(broken), ["kube-system", "off"]);
    assert_eq!(
        (&report["answers"]["wouldDeny"], &report["findings"]),
        (&json!([]), &json!([]))
    );
}

#[test]
fn an_owner_answers_for_each_of_its_deployments_with_one_replica() {
    let owners =
        json!([{"apiVersion": "example.com/v1", "kind": "Graph", "name": "g", "controller": true}]);
    let owned = |name, replicas, spec| {
        merged(
            deployment(name, replicas, Value::Null, spec),
            json!({"metadata": {"ownerReferences": owners}}),
        )
    };
    let gpu = || asking(&[GPU], &[]);
    let report = audit(&[
        owned("decode", 3, gpu()),
        owned("front", 1, asking(&[], &[])),
        owned("prefill", 1, gpu()),
    ]);
    let [patched] = items(&report["answers"]["wouldPatch"]) else {
        panic!("{report}")
    };
    assert_eq!(
        json!([
            patched["object"]["kind"],
            patched["oneReplica"],
            patched["oneReplicaIn"]
        ]),
        json!(["Graph", true, ["prefill"]])
    );
}

#[test]
fn the_inventory_counts_sidecars_and_claims_whose_template_is_gone() {
    let with_init = |name, restart: Option<&str>| {
        let init =
            json!([{"name": "init", "restartPolicy": restart, "resources": {"limits": {GPU: 2}}}]);
        within(
            name,
            pod(
                "a",
                merged(asking(&[GPU], &[]), json!({"initContainers": init})),
            ),
        )
    };
    let status = json!({"resourceClaimStatuses": [{"name": "gone", "resourceClaimName": "c"}]});
    let orphan = merged(pod("p", asking(&[], &["gone"])), json!({"status": status}));
    let report = audit(&[
        with_init("first", None),
        with_init("sidecar", Some("Always")),
        orphan,
        claim(Value::Null),
    ]);
    let usage = items(&report["inventory"]["usage"])
        .iter()
        .map(|row| json!([row["namespace"], row["name"], row["pods"], row["devices"]]));
    assert_eq!(
        Value::from_iter(usage),
        json!([
            ["default", "big", 1, 0],
            ["first", GPU, 1, 2],
            ["sidecar", GPU, 1, 3]
        ])
    );
    assert_eq!(report["inventory"]["namespaces"][0]["claim"], 1);
}

#[test]
fn the_inventory_counts_a_sidecar_beside_a_later_init_container_as_the_worklist_does() {
    let init = json!([
        {"name": "sidecar", "restartPolicy": "Always", "resources": {"limits": {GPU: 1}}},
        {"name": "init", "resources": {"limits": {GPU: 2}}},
    ]);
    let spec = merged(asking(&[GPU], &[]), json!({"initContainers": init}));
    let report = audit(&[pod("a", spec)]);
    assert_eq!(report["worklist"][0]["devices"], 3);
    assert_eq!(report["inventory"]["usage"][0]["devices"], 3);
}

#[test]
fn an_unknown_kind_is_put_down_to_a_missing_template_only_when_it_is_missing() {
    let user = pod("p", asking(&[GPU], &["fabric"]));
    assert_finds(
        "one-device-path",
        std::slice::from_ref(&user),
        &["ResourceClaimTemplate \"fabric\" does not exist yet"],
    );
    let template = dra("v1", "ResourceClaimTemplate", "fabric", "odd");
    assert_finds(
        "one-device-path",
        &[user, template],
        &["the kind of the claim is unknown"],
    );
}
