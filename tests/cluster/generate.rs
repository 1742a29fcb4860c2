//! Seeded requests for the differential test.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::support::objects::*;

pub const ODD: &str = "o'd\"d\\ $pod";
const RESOURCES: &str = "nvidia.com/gpu nvidia.com/gpu nvidia.com/mig-1g.5gb amd.com/cpx_nps4 huawei.com/Ascend910B nvidia.com/hostdev rdma/hca \
    cloud.google.com/pod-slots gpu.intel.com/xe_monitoring example.com/widget example.com/8GPUs example.com/gpu-nic example.com/link-a \
    example.com/licence github.com/fuse deviceclass.resource.kubernetes.io/gpu.amd.com deviceclass.resource.kubernetes.io/fast \
    deviceclass.resource.kubernetes.io/x.dra.net deviceclass.resource.kubernetes.io/dra.cpu";
const CLAIMS: &str = "gpu gpu0 all-gpus rdma 8nic-all imex my-compute-domain gpu-efa default thing migration a8nic gpu2x fabric seat gpu-seat \
    amd-gpu nvidia-gpu npu gpu-net gpu-amd64 threat-intel-gpu nvidia-h100";
const VISIBLE_DEVICES: [&str; 14] = [
    "all",
    "all",
    "0",
    "0, 1:2",
    "GPU-6d,MIG-a1",
    "nvidia.com/gpu=all",
    "void",
    "none",
    "",
    "0,none",
    "ALL",
    "$(GPUS)",
    "0a",
    "1,",
];
const IMAGES: &str =
    "app:1 app:1 app:1 dcgm:5000/app my-dcgm dcgm r.io/k8s/dcgm-exporter:4 gpu-operator@sha256:00";

pub struct Request {
    pub object: Value,
    /// To be stored first, which makes this an UPDATE.
    pub old: Option<Value>,
    pub user: &'static str,
}

fn word(rng: &mut Rng, words: &'static str) -> &'static str {
    rng.choice(Vec::from_iter(words.split_whitespace()))
        .unwrap()
}

fn options(rng: &mut Rng) -> Value {
    let choices = [
        json!({"level": "s0:c1"}),
        json!({"level": "s0:c2"}),
        json!({"level": "s0:c1", "user": "system_u"}),
        json!({"user": "a_u"}),
        json!({"type": "spc_t"}),
        json!({"role": "a_r", "level": ""}),
        json!({}),
    ];
    if rng.bool() {
        Value::Null
    } else {
        rng.choice(choices).unwrap()
    }
}

fn env_entry(rng: &mut Rng) -> Value {
    let name = "NVIDIA_VISIBLE_DEVICES";
    match rng.u8(..8) {
        0 => json!({"name": "CUDA_VISIBLE_DEVICES", "value": "0"}),
        1 => json!({"name": name, "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}}),
        _ => json!({"name": name, "value": rng.choice(VISIBLE_DEVICES).unwrap()}),
    }
}

fn pod_spec(rng: &mut Rng) -> Value {
    let has_devices = rng.u8(..4) > 0;
    let has_labels = rng.u8(..3) == 0;
    let mut container = |index: usize| {
        let mut limits = Map::new();
        let mut requests = Map::new();
        for _ in 0..if has_devices {
            rng.usize(..3) / (index + 1)
        } else {
            0
        } {
            let name = word(rng, RESOURCES);
            let amounts = if name.starts_with("deviceclass") && rng.bool() {
                &mut requests
            } else {
                &mut limits
            };
            amounts.insert(
                name.to_owned(),
                json!(word(rng, "1 1 1 8 1000m 1e3 1Ki 0 0m 0e3 00 0.0")),
            );
        }
        requests.retain(|name, _| !limits.contains_key(name));
        let mounts = Vec::from_iter(
            ["a", "b"]
                .into_iter()
                .filter(|_| has_labels && rng.u8(..4) > 0)
                .map(|name| json!({"name": name, "mountPath": format!("/{name}")})),
        );
        let context =
            json!({"seLinuxOptions": if has_labels { options(rng) } else { Value::Null }});
        json!({"name": format!("c{index}"), "image": "app:1", "resources": {"limits": limits, "requests": requests}, "volumeMounts": mounts, "securityContext": context})
    };
    let mut containers = vec![container(0), container(1), container(2)];
    rng.shuffle(&mut containers);
    containers.truncate(rng.usize(1..=3));
    let mut init = containers.split_off(rng.usize(1..=containers.len()));
    let claims = Vec::from_iter((0..if has_devices { rng.usize(..3) } else { 0 }).map(|index| {
        let key = if rng.u8(..3) == 0 { "resourceClaimName" } else { "resourceClaimTemplateName" };
        json!({"name": format!("{}-{index}", if rng.bool() { "x" } else { word(rng, CLAIMS) }), key: word(rng, CLAIMS)})
    }));
    let sets_visible_devices = rng.u8(..if has_devices { 4 } else { 1 }) == 0;
    for container in containers.iter_mut().chain(&mut init) {
        let listed = claims.iter().filter(|_| rng.u8(..3) == 0);
        container["resources"]["claims"] =
            listed.map(|claim| json!({"name": claim["name"]})).collect();
        if sets_visible_devices {
            container["image"] = json!(word(rng, IMAGES));
            container["env"] = (0..rng.usize(..3)).map(|_| env_entry(rng)).collect();
        }
    }
    let mut spec =
        json!({"containers": containers, "initContainers": init, "resourceClaims": claims});
    if has_labels {
        let template = json!({"spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}});
        let claim = json!({"persistentVolumeClaim": {"claimName": "data"}});
        let sources = [
            claim.clone(),
            claim,
            json!({"emptyDir": {}}),
            json!({"ephemeral": {"volumeClaimTemplate": template}}),
        ];
        spec["volumes"] = json!(
            ["a", "b"]
                .map(|name| merged(rng.choice(&sources).unwrap().clone(), json!({"name": name})))
        );
        spec["securityContext"] = json!({"seLinuxOptions": options(rng), "seLinuxChangePolicy": rng.choice([None, None, Some("Recursive"), Some("MountOption")]).unwrap()});
    }
    spec
}

fn one_workload(rng: &mut Rng, kind: &str, name: &str, template: bool) -> Value {
    let mut object = workload(kind, name, pod_spec(rng));
    let labels = if kind == "Pod" {
        "/metadata/labels"
    } else if kind == "CronJob" {
        "/spec/jobTemplate/spec/template/metadata/labels"
    } else {
        "/spec/template/metadata/labels"
    };
    if kind != "ReplicationController" {
        object.pointer_mut(labels).unwrap()["team"] = json!(word(rng, "a b c bench"));
    }
    if kind == "Deployment" {
        let mut amount = || {
            rng.choice([
                Value::Null,
                Value::Null,
                json!(0),
                json!("0%"),
                json!("00%"),
                json!(1),
                json!("25%"),
                json!("50%"),
            ])
            .unwrap()
        };
        let rolling = json!({"rollingUpdate": {"maxSurge": amount(), "maxUnavailable": amount()}});
        object["spec"]["strategy"] = rng
            .choice([
                Value::Null,
                recreate(),
                rolling.clone(),
                rolling.clone(),
                rolling,
            ])
            .unwrap();
        object["metadata"]["annotations"] =
            json!({"devicegate.io/allow-surge": word(rng, "true false yes True no")});
        object = merged(object, surge_surroundings(rng));
    }
    if kind == "StatefulSet" && template {
        let spec = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
        object["spec"]["volumeClaimTemplates"] = json!([{"metadata": {"name": "b"}, "spec": spec}]);
    }
    object
}

/// What else gpu-max-surge reads of a Deployment. Half of them get a record, which may be a wrong one.
fn surge_surroundings(rng: &mut Rng) -> Value {
    let record = format!(
        "maxSurge={} maxUnavailable={} state={} generation={}",
        word(rng, "25% 25% 1 50% 0 01"),
        word(rng, "25% 25% 0 1 50% 101%"),
        word(rng, "zero zero surging"),
        word(rng, "1 2"),
    );
    let owners =
        json!([{"apiVersion": "example.com/v1", "kind": "Model", "name": "m", "uid": "u"}]);
    let annotations = json!({
        "devicegate.io/original-strategy": rng.bool().then_some(record),
        "scheduling.volcano.sh/group-min-member": (rng.u8(..6) == 0).then(|| word(rng, "1 2 3 x")),
        "rollouts.kruise.io/in-progressing": (rng.u8(..12) == 0).then_some("{}"),
    });
    json!({
        "metadata": {"annotations": annotations, "ownerReferences": (rng.u8(..8) == 0).then_some(owners)},
        "spec": {"replicas": rng.choice([1, 3, 8])},
    })
}

/// What a workload may have been before a small edit, which is where the update guard has to count: it
/// lacks the last container, or its first claim has other names.
fn before_an_edit(rng: &mut Rng, mut object: Value) -> Value {
    let pod_spec = match object["kind"].as_str() {
        Some("CronJob") => "/spec/jobTemplate/spec/template/spec",
        _ => "/spec/template/spec",
    };
    let spec = object.pointer_mut(pod_spec).unwrap();
    let containers = spec["containers"].as_array_mut().unwrap();
    if containers.len() > 1 && rng.bool() {
        containers.pop();
    } else if let Some(claim) = spec["resourceClaims"].get_mut(0) {
        let name = if rng.bool() {
            claim["name"].take()
        } else {
            json!("old")
        };
        *claim = json!({"name": name, "resourceClaimTemplateName": word(rng, CLAIMS)});
    }
    object
}

pub fn request(rng: &mut Rng, index: usize, namespaces: &[&str]) -> Request {
    let name = format!("{}-{index}", word(rng, "a a a b old.x oldyx"));
    let user = rng
        .choice(
            [
                ODD,
                "system:kube-controller-manager",
                "system:serviceaccount:kube-system:c",
                "system:serviceaccount:gpu:driver",
                "system:node:n",
            ]
            .into_iter()
            .chain(["person"; 12])
            .collect::<Vec<_>>(),
        )
        .unwrap();
    let (object, old) = if rng.u8(..7) == 0 {
        let kind = rng.choice(DRA_KINDS).unwrap();
        let version = word(rng, "v1 v1beta1 v1beta1 v1beta2");
        let class = if kind == "DeviceClass" {
            word(rng, "a.example.com b.example.com")
        } else {
            "a.example.com"
        };
        (
            dra(version, kind, &name, class),
            rng.bool().then(|| dra("v1", kind, &name, "a.example.com")),
        )
    } else {
        let kind = if rng.u8(..4) == 0 {
            "Deployment"
        } else {
            rng.choice(WORKLOAD_KINDS).unwrap()
        };
        let name = if kind == "StatefulSet" {
            name.replace('.', "-")
        } else {
            name
        };
        let template = rng.bool();
        let object = one_workload(rng, kind, &name, template);
        // The pod specs of these two cannot change.
        let is_same = ["Pod", "Job"].contains(&kind) || rng.u8(..3) == 0;
        let old = if is_same {
            object.clone()
        } else if rng.bool() {
            before_an_edit(rng, object.clone())
        } else {
            one_workload(rng, kind, &name, template)
        };
        (object, (rng.u8(..3) == 0 && kind != "Job").then_some(old))
    };
    let namespace = *rng.choice(namespaces).unwrap();
    let place = |object: Value| {
        if namespace_of(&object).is_empty() {
            object
        } else {
            within(namespace, object)
        }
    };
    Request {
        object: place(object),
        old: old.map(place),
        user,
    }
}
