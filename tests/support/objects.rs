//! Builders for objects that an API server accepts.

use serde_json::{Map, Value, json};

use super::values::text;

pub const GPU: &str = "nvidia.com/gpu";
pub const WORKLOAD_KINDS: [&str; 8] = [
    "Pod",
    "Deployment",
    "StatefulSet",
    "DaemonSet",
    "Job",
    "CronJob",
    "ReplicaSet",
    "ReplicationController",
];
pub const DRA_KINDS: [&str; 4] = [
    "ResourceClaim",
    "ResourceClaimTemplate",
    "DeviceClass",
    "ResourceSlice",
];

/// The kinds in these tests that have no namespace, apart from those of admissionregistration.k8s.io.
const CLUSTER_SCOPED_KINDS: [&str; 11] = [
    "Namespace",
    "Node",
    "DeviceClass",
    "ResourceSlice",
    "DeviceTaintRule",
    "PersistentVolume",
    "CSIDriver",
    "IngressClass",
    "CustomResourceDefinition",
    "ClusterReport",
    "ClusterRole",
];

/// The value with a JSON Merge Patch applied. A null in the patch removes a key.
pub fn merged(mut base: Value, patch: Value) -> Value {
    json_patch::merge(&mut base, &patch);
    base
}

pub fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

/// The object, in this namespace.
pub fn within(namespace: &str, object: Value) -> Value {
    merged(object, json!({"metadata": {"namespace": namespace}}))
}

pub fn namespace(name: &str, labels: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}})
}

/// A pod spec with one of each resource, and a claim from each template.
pub fn asking(resources: &[&str], templates: &[&str]) -> Value {
    let limits: Map<_, _> = resources
        .iter()
        .map(|name| ((*name).to_owned(), json!(1)))
        .collect();
    let claims: Vec<_> = templates
        .iter()
        .map(|name| json!({"name": name, "resourceClaimTemplateName": name}))
        .collect();
    let mut container = json!({"name": "main", "image": "app:1", "resources": {"limits": limits}});
    if !templates.is_empty() {
        let listed = templates.iter().map(|name| json!({"name": name}));
        container["resources"]["claims"] = listed.collect();
    }
    json!({"containers": [container], "resourceClaims": claims})
}

/// A pod spec that asks for a GPU both as an extended resource and through a claim.
pub fn mixed() -> Value {
    asking(&[GPU], &["gpu"])
}

/// A pod spec that uses the ResourceClaim with this name.
pub fn by_claim(name: &str) -> Value {
    merged(
        asking(&[], &["device"]),
        json!({"resourceClaims": [{"name": "device", "resourceClaimName": name}]}),
    )
}

/// A pod spec with a container for each level, all of which mount the claim. An empty level is no label.
pub fn mounting(claim: &str, levels: &[&str], policy: Option<&str>) -> Value {
    let mut containers = Vec::new();
    for (index, level) in levels.iter().enumerate() {
        let security_context = if level.is_empty() {
            Value::Null
        } else {
            json!({"seLinuxOptions": {"level": level}})
        };
        containers.push(json!({
            "name": format!("c{index}"),
            "image": "app:1",
            "securityContext": security_context,
            "volumeMounts": [{"name": "data", "mountPath": "/data"}],
        }));
    }
    json!({
        "securityContext": {"seLinuxChangePolicy": policy},
        "containers": containers,
        "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": claim}}],
    })
}

pub fn pod(name: &str, spec: Value) -> Value {
    object("v1", "Pod", name, spec)
}

/// An object of one of the `WORKLOAD_KINDS`. Its pods have the label `app`, with its name as the value.
pub fn workload(kind: &str, name: &str, pod_spec: Value) -> Value {
    let labels = json!({"app": name});
    let template = |spec| json!({"metadata": {"labels": labels}, "spec": spec});
    let job = || {
        let run_once = merged(pod_spec.clone(), json!({"restartPolicy": "Never"}));
        json!({"template": template(run_once)})
    };
    match kind {
        "Pod" => merged(pod(name, pod_spec), json!({"metadata": {"labels": labels}})),
        "Job" => object("batch/v1", kind, name, job()),
        "CronJob" => object(
            "batch/v1",
            kind,
            name,
            json!({"schedule": "0 0 1 1 *", "jobTemplate": {"spec": job()}}),
        ),
        "ReplicationController" => {
            object("v1", kind, name, json!({"template": template(pod_spec)}))
        }
        _ => object(
            "apps/v1",
            kind,
            name,
            json!({"selector": {"matchLabels": labels}, "template": template(pod_spec)}),
        ),
    }
}

pub fn deployment(name: &str, replicas: usize, strategy: Value, pod_spec: Value) -> Value {
    merged(
        workload("Deployment", name, pod_spec),
        json!({"spec": {"replicas": replicas, "strategy": strategy}}),
    )
}

/// The strategy of a Deployment that never surges.
pub fn recreate() -> Value {
    json!({"type": "Recreate"})
}

/// An object of one of the `DRA_KINDS`. For a DeviceClass or a ResourceSlice, `class` is the driver.
pub fn dra(version: &str, kind: &str, name: &str, class: &str) -> Value {
    let request = if version == "v1beta1" {
        json!({"name": "device", "deviceClassName": class})
    } else {
        json!({"name": "device", "exactly": {"deviceClassName": class}})
    };
    let claim = json!({"devices": {"requests": [request]}});
    let spec = match kind {
        "ResourceClaim" => claim,
        "ResourceClaimTemplate" => json!({"spec": claim}),
        "DeviceClass" => {
            json!({"selectors": [{"cel": {"expression": format!("device.driver == '{class}'")}}]})
        }
        _ => {
            let pool = json!({"name": name, "generation": 1, "resourceSliceCount": 1});
            json!({"driver": class, "allNodes": true, "pool": pool})
        }
    };
    object(&format!("resource.k8s.io/{version}"), kind, name, spec)
}

/// A node's ResourceSlice, with devices named `device-0` and so on.
pub fn slice(node: &str, driver: &str, devices: usize) -> Value {
    let devices =
        Vec::from_iter((0..devices).map(|index| json!({"name": format!("device-{index}")})));
    let on_node = json!({
        "spec": {"allNodes": null, "nodeName": node, "pool": {"name": node}, "devices": devices},
    });
    merged(
        dra("v1", "ResourceSlice", &format!("{node}-{driver}"), driver),
        on_node,
    )
}

/// A CSI volume and the claim that is bound to it.
pub fn volume(namespace: &str, name: &str, driver: &str, handle: &str) -> [Value; 2] {
    let volume_name = format!("{namespace}-{name}");
    let volume_spec = json!({
        "accessModes": ["ReadWriteMany"],
        "storageClassName": "",
        "capacity": {"storage": "1Gi"},
        "csi": {"driver": driver, "volumeHandle": handle},
        "claimRef": {"namespace": namespace, "name": name},
    });
    let claim_spec = json!({
        "accessModes": ["ReadWriteMany"],
        "storageClassName": "",
        "resources": {"requests": {"storage": "1Gi"}},
        "volumeName": volume_name,
    });
    let volume = object("v1", "PersistentVolume", &volume_name, volume_spec);
    let claim = object("v1", "PersistentVolumeClaim", name, claim_spec);
    [volume, within(namespace, claim)]
}

pub fn csi_driver(name: &str, mounts_with_label: bool) -> Value {
    object(
        "storage.k8s.io/v1",
        "CSIDriver",
        name,
        json!({"seLinuxMount": mounts_with_label}),
    )
}

/// The object's namespace, which is empty for a cluster-scoped kind.
pub fn namespace_of(object: &Value) -> &str {
    let is_cluster_scoped = CLUSTER_SCOPED_KINDS.contains(&text(&object["kind"]))
        || text(&object["apiVersion"]).starts_with("admissionregistration");
    if is_cluster_scoped {
        ""
    } else {
        object["metadata"]["namespace"]
            .as_str()
            .unwrap_or("default")
    }
}

/// The name of a kind's resource, such as `deviceclasses`.
pub fn plural(kind: &str) -> String {
    let kind = kind.to_lowercase();
    if let Some(stem) = kind.strip_suffix('y') {
        format!("{stem}ies")
    } else if kind.ends_with('s') {
        format!("{kind}es")
    } else {
        format!("{kind}s")
    }
}

/// The path of the object's collection in a namespace. The empty namespace stands for all of them.
pub fn collection(object: &Value, namespace: &str) -> String {
    let api_version = text(&object["apiVersion"]);
    let root = if api_version == "v1" { "api" } else { "apis" };
    let resource = plural(text(&object["kind"]));
    if namespace.is_empty() {
        format!("/{root}/{api_version}/{resource}")
    } else {
        format!("/{root}/{api_version}/namespaces/{namespace}/{resource}")
    }
}

/// The path at which an API server has the object.
pub fn path_of(object: &Value) -> String {
    format!(
        "{}/{}",
        collection(object, namespace_of(object)),
        text(&object["metadata"]["name"])
    )
}

/// The review of a person's CREATE.
pub fn review(object: &Value) -> Value {
    let api_version = text(&object["apiVersion"]);
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    let kind = json!({"group": group, "version": version, "kind": object["kind"]});
    let request = json!({
        "uid": "0f2c",
        "kind": kind,
        "requestKind": kind,
        "operation": "CREATE",
        "userInfo": {"username": "someone"},
        "name": object["metadata"]["name"],
        "namespace": namespace_of(object),
        "object": object,
        "oldObject": null,
    });
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request})
}
