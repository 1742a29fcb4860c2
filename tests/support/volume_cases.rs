//! Reads tests/node/volume-cases.yaml, whose first lines describe its format, and makes each case's
//! objects. The fast tests judge those objects, and the node suite gives them to a kubelet.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Value, json};

use super::objects::{merged, object, pod, within};
use super::repository;
use super::values::required_items;

/// A finding of one of these rules says that a pod will not start.
pub const BLOCKING_RULES: [&str; 3] = [LABEL_CLASH, "selinux-volume-conflict", LISTED_TWICE];
const LABEL_CLASH: &str = "selinux-label-clash";
const LISTED_TWICE: &str = "volume-claim-twice";

const IMAGE: &str = "devicegate.test/busybox:1";
/// tests/node/guest/cluster.yaml has the CSIDrivers of these names.
const DRIVER_WITH_LABELS: &str = "labels.devicegate.test";
const DRIVER_WITHOUT_LABELS: &str = "plain.devicegate.test";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub name: String,
    #[serde(skip)]
    pub namespace: String,
    pods: Vec<Pod>,
    stuck: Stuck,
    rule: Option<String>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
enum Stuck {
    Never,
    WithGate,
    Always,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Pod {
    options: Value,
    policy: Value,
    finishes: bool,
    containers: Option<Vec<Container>>,
    volumes: Option<BTreeMap<String, Volume>>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Container {
    options: Value,
    init: bool,
    privileged: bool,
    mounts: Option<Vec<Value>>,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
enum Volume {
    Shared,
    SameDisk,
    NoSupport,
    OnePod,
    InTree,
    Ephemeral,
    Inline,
    EmptyDir,
}

pub fn cases() -> Vec<Case> {
    let table = std::fs::read_to_string(repository("tests/node/volume-cases.yaml")).unwrap();
    let mut cases: Vec<Case> = serde_saphyr::from_str(&table).unwrap();
    for (index, case) in cases.iter_mut().enumerate() {
        case.namespace = format!("case-{index}");
    }
    cases
}

/// The `kubernetesVersion` whose kubelet has the SELinuxMount gate on, or off, by default.
pub fn kubernetes_version(has_gate: bool) -> &'static str {
    if has_gate { "1.37" } else { "1.34" }
}

impl Case {
    pub fn is_stuck(&self, has_gate: bool) -> bool {
        self.stuck == Stuck::Always || (self.stuck == Stuck::WithGate && has_gate)
    }

    /// Whether it is right that these are the blocking rules that report the case.
    pub fn agrees_with(&self, rules: &BTreeSet<&str>, has_gate: bool) -> bool {
        let rule = self.rule.as_deref().unwrap_or_default();
        // This rule reports under every version what will stop a pod on 1.37.
        if self.is_stuck(has_gate) || rule == LABEL_CLASH {
            rules.contains(rule)
        } else {
            rules.is_empty()
        }
    }

    pub fn can_be_seen_by_webhook(&self) -> bool {
        self.rule.as_deref() != Some(LISTED_TWICE)
    }

    /// The blocking rules that have a finding in a JSON report.
    pub fn blocking_rules_in(report: &Value) -> BTreeSet<&'static str> {
        let findings = required_items(&report["findings"]);
        let has_finding = |id: &&str| findings.iter().any(|finding| finding["rule"] == *id);
        BLOCKING_RULES.into_iter().filter(has_finding).collect()
    }

    /// The pods, in the order in which they are started. One that finishes has that phase.
    pub fn pods(&self) -> Vec<Value> {
        let pods = self.pods.iter().enumerate();
        pods.map(|(index, pod)| pod.manifest(&format!("p{index}"), &self.namespace))
            .collect()
    }

    pub fn volumes_and_claims(&self) -> Vec<Value> {
        let volumes = self.pods.iter().flat_map(|pod| pod.volumes().into_values());
        let volumes = BTreeSet::from_iter(volumes).into_iter();
        volumes
            .flat_map(|volume| volume.objects(&self.namespace))
            .collect()
    }
}

impl Pod {
    fn volumes(&self) -> BTreeMap<String, Volume> {
        let default = BTreeMap::from([("v".to_owned(), Volume::Shared)]);
        self.volumes.clone().unwrap_or(default)
    }

    fn manifest(&self, name: &str, namespace: &str) -> Value {
        let default = vec![Container::default()];
        let (mut init_containers, mut containers) = (Vec::new(), Vec::new());
        for (index, container) in self
            .containers
            .clone()
            .unwrap_or(default)
            .iter()
            .enumerate()
        {
            let manifest = container.manifest(&format!("c{index}"), self.finishes);
            if container.init {
                init_containers.push(manifest);
            } else {
                containers.push(manifest);
            }
        }
        let volumes = self.volumes().into_iter();
        let volumes =
            volumes.map(|(name, volume)| merged(volume.source(namespace), json!({"name": name})));
        let spec = json!({
            "securityContext": {"seLinuxOptions": self.options, "seLinuxChangePolicy": self.policy},
            "initContainers": init_containers,
            "containers": containers,
            "volumes": Vec::from_iter(volumes),
            "restartPolicy": "Never",
            "automountServiceAccountToken": false,
            "dnsPolicy": "Default",
            "terminationGracePeriodSeconds": 1,
        });
        let mut manifest = within(namespace, pod(name, spec));
        if self.finishes {
            manifest["status"] = json!({"phase": "Succeeded"});
        }
        manifest
    }
}

impl Container {
    fn manifest(&self, name: &str, pod_finishes: bool) -> Value {
        let mounts = self.mounts.clone().unwrap_or(vec![json!({"name": "v"})]);
        let mounts = mounts.into_iter().enumerate();
        let mounts =
            mounts.map(|(index, mount)| merged(mount, json!({"mountPath": format!("/m{index}")})));
        json!({
            "name": name,
            "image": IMAGE,
            "command": (self.init || pod_finishes).then_some(["true"]),
            "securityContext": {"seLinuxOptions": self.options, "privileged": self.privileged},
            "volumeMounts": Vec::from_iter(mounts),
        })
    }
}

impl Volume {
    /// The entry of a pod's `volumes`, without its name.
    fn source(self, namespace: &str) -> Value {
        match self {
            Self::Inline => json!({"csi": {"driver": DRIVER_WITH_LABELS}}),
            Self::EmptyDir => json!({"emptyDir": {}}),
            Self::Ephemeral => {
                json!({"ephemeral": {"volumeClaimTemplate": {"spec": self.claim_spec(namespace)}}})
            }
            _ => json!({"persistentVolumeClaim": {"claimName": self.to_string()}}),
        }
    }

    fn access_mode(self) -> &'static str {
        match self {
            Self::OnePod => "ReadWriteOncePod",
            _ => "ReadWriteMany",
        }
    }

    fn claim_spec(self, namespace: &str) -> Value {
        json!({
            "accessModes": [self.access_mode()],
            "resources": {"requests": {"storage": "1Gi"}},
            "volumeName": format!("{namespace}-{self}"),
        })
    }

    /// Its PersistentVolume and PersistentVolumeClaim, as far as it needs them.
    fn objects(self, namespace: &str) -> Vec<Value> {
        let name = format!("{namespace}-{self}");
        let csi = |driver, disk| json!({"csi": {"driver": driver, "volumeHandle": disk}});
        let disk = match self {
            Self::Inline | Self::EmptyDir => return Vec::new(),
            Self::InTree => json!({"awsElasticBlockStore": {"volumeID": name}}),
            Self::NoSupport => csi(DRIVER_WITHOUT_LABELS, name.clone()),
            Self::SameDisk => csi(DRIVER_WITH_LABELS, format!("{namespace}-{}", Self::Shared)),
            Self::Shared | Self::OnePod | Self::Ephemeral => csi(DRIVER_WITH_LABELS, name.clone()),
        };
        let spec = json!({"accessModes": [self.access_mode()], "capacity": {"storage": "1Gi"}});
        let mut objects = vec![object("v1", "PersistentVolume", &name, merged(spec, disk))];
        if self != Self::Ephemeral {
            let spec = self.claim_spec(namespace);
            let claim = object("v1", "PersistentVolumeClaim", &self.to_string(), spec);
            objects.push(within(namespace, claim));
        }
        objects
    }
}
