//! What an audit reports besides its findings: what enforcement or an upgrade would do, how
//! far the move has come, and an inventory of the devices in use. The field names are keys of the JSON output.

use jiff::Timestamp;
use serde::Serialize;

use super::progress::Progress;
use crate::object::ObjectRef;
use crate::policy::DevicePath;
use crate::text::count;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// Whether everything could be listed and read.
    pub complete: bool,
    /// The one namespace that was audited, or `None` for the whole cluster.
    pub namespace: Option<String>,
    /// The version that the policy prepares for, which need not be the cluster's.
    pub kubernetes_version: String,
    /// When the audit began. The JSON leaves it out, so that two audits of one state are equal.
    #[serde(skip)]
    pub time: Timestamp,
    pub answers: Answers,
    #[serde(flatten)]
    pub progress: Progress,
    pub exceptions: Vec<StaleException>,
    pub inventory: Inventory,
}

/// An exception of the policy that needs a look. A notice says the same to people.
#[derive(Serialize)]
pub struct StaleException {
    /// Its place in the policy's list, counted from 0.
    pub index: usize,
    pub state: ExceptionState,
    pub message: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ExceptionState {
    Expired,
    ExpiresSoon,
    MatchesNothing,
}

/// The answers to what an operator asks before enforcing the policy or upgrading the cluster.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answers {
    pub would_deny: Vec<AffectedObject>,
    /// Those of `would_deny` whose pods would not come back after a restart or a node drain.
    pub would_lose_pods: Vec<AffectedObject>,
    pub would_patch: Vec<AffectedObject>,
    pub mirror_would_deny: Vec<AffectedObject>,
    pub breaks_on_upgrade: Vec<AffectedObject>,
}

/// One of the [`Answers`], under the title that people see.
pub struct Answer<'a> {
    pub title: String,
    pub objects: &'a [AffectedObject],
}

/// A top owner that would be denied, patched or broken.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AffectedObject {
    pub object: ObjectRef,
    pub rules: Vec<&'static str>,
    /// How many unfinished pods it has.
    pub pods: usize,
    /// Whether the patch goes to a Deployment with one replica, where `maxSurge: 0` makes each
    /// rollout an outage.
    pub one_replica: bool,
    /// The names of those Deployments, when the object is their owner.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub one_replica_in: Vec<String>,
}

/// Which pods use which devices now.
#[derive(Default, Serialize)]
pub struct Inventory {
    pub namespaces: Vec<NamespaceMigration>,
    pub usage: Vec<DeviceUsage>,
    pub claims: Vec<ClaimAllocation>,
}

/// How many pods of a namespace request an accelerator as an extended resource, through a claim, or
/// in both ways.
#[derive(Clone, Default, Serialize)]
pub struct NamespaceMigration {
    pub namespace: String,
    pub extended: usize,
    pub claim: usize,
    pub both: usize,
    /// The path that the namespace's label or the policy requires.
    pub pinned: Option<DevicePath>,
}

/// The use of one extended resource or DeviceClass in one namespace.
#[derive(Serialize)]
pub struct DeviceUsage {
    pub namespace: String,
    pub path: DevicePath,
    /// The name of the extended resource or the DeviceClass.
    pub name: String,
    /// The kinds of device, such as `accelerator`.
    pub kinds: Vec<&'static str>,
    /// How many top owners request it.
    pub workloads: usize,
    pub pods: usize,
    /// How many devices are requested (for an extended resource) or allocated (for a DeviceClass).
    pub devices: u64,
}

/// A ResourceClaim, the devices that are allocated to it, and who uses them.
#[derive(Serialize)]
pub struct ClaimAllocation {
    pub namespace: String,
    pub name: String,
    /// This is `extended` for a claim that the scheduler made for an extended resource.
    pub path: DevicePath,
    /// Whether it is reserved for several consumers, or for one that is not a pod.
    pub shared: bool,
    pub requests: Vec<RequestAllocation>,
    /// The entries of `status.reservedFor`, each as `resource/name`.
    pub consumers: Vec<String>,
}

/// A device request of a claim, and the devices that are allocated to it.
#[derive(Serialize)]
pub struct RequestAllocation {
    pub name: String,
    pub class: String,
    /// The drivers of the allocated devices, and those that the class selects.
    pub drivers: Vec<String>,
    /// Each device as `pool/device`.
    pub devices: Vec<String>,
}

impl Summary {
    /// The answers in the order in which they are shown.
    pub fn titled_answers(&self) -> [Answer<'_>; 5] {
        [
            Answer {
                title: "Denied if created anew under enforcement".to_owned(),
                objects: &self.answers.would_deny,
            },
            Answer {
                title: "Left without replacement pods under enforcement".to_owned(),
                objects: &self.answers.would_lose_pods,
            },
            Answer {
                title: "Patched at their next update under enforcement".to_owned(),
                objects: &self.answers.would_patch,
            },
            Answer {
                title: "Denied if the mirror ran without the webhook".to_owned(),
                objects: &self.answers.mirror_would_deny,
            },
            Answer {
                title: format!("Breaks on Kubernetes {}", self.kubernetes_version),
                objects: &self.answers.breaks_on_upgrade,
            },
        ]
    }

    /// What a reader must know before trusting the answers.
    pub fn caveat(&self) -> Option<String> {
        if !self.complete {
            let caveat = "INCOMPLETE: the audit could not see everything (see the errors), \
                          so these answers may miss things.";
            return Some(caveat.to_owned());
        }
        let namespace = self.namespace.as_ref()?;
        Some(format!(
            "Only namespace {namespace} was audited; \
             nodes, and volumes shared with other namespaces, were not."
        ))
    }
}

impl AffectedObject {
    /// One line for people: "Deployment ml/llm, 2 pods: gpu-max-surge".
    pub fn describe(&self) -> String {
        let mut line = self.object.to_string();
        if self.object.kind != "Pod" {
            line += &format!(", {}", count(self.pods, "pod"));
        }
        line += &format!(": {}", self.rules.join(", "));
        if self.one_replica {
            line += "; one replica";
            let deployments = self.one_replica_in.join(", ");
            if !deployments.is_empty() {
                line += &format!(" in {deployments}");
            }
            line += ", so each rollout becomes an outage";
        }
        line
    }
}
