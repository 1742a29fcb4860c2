//! Groups the findings of each scenario by top owner, to answer which workloads would be denied,
//! patched or broken, and how many pods they have.

use std::collections::{BTreeMap, HashMap};

use super::scenarios::{FindingList, ScenarioFindings};
use crate::finding::Outcome;
use crate::object::{Object, ObjectRef, Pod};
use crate::owners::Owners;
use crate::report::ReportedFinding;
use crate::report::summary::{AffectedObject, Answers};

const KNATIVE: &str = "serving.knative.dev";
const KNATIVE_SERVICE_LABEL: &str = "serving.knative.dev/service";
/// A leader has the index 0.
const LEADER_LABEL: &str = "leaderworkerset.sigs.k8s.io/worker-index";

/// Who owns each workload of the cluster, and how many pods it has.
pub struct Workloads {
    owners: Owners,
    /// The number of unfinished pods by their controller. A pod without one counts under itself.
    /// Top owners are known only at the end, because pods are listed before their owners.
    pods_by_controller: HashMap<ObjectRef, usize>,
}

pub struct Results {
    /// The findings under the policy as it is.
    pub findings: Vec<ReportedFinding>,
    pub answers: Answers,
    /// The findings under enforcement that say why a pod can never get its devices.
    pub never_fitting: Vec<ReportedFinding>,
}

impl Workloads {
    pub fn new() -> Self {
        Self {
            owners: Owners::of_a_cluster(),
            pods_by_controller: HashMap::new(),
        }
    }

    pub fn owners(&self) -> &Owners {
        &self.owners
    }

    /// Remembers the controller of a workload that may itself own something. Most pods own nothing, and
    /// are left out to save memory.
    pub fn record_owner(&mut self, object: &Object) {
        let Some(controller) = object.meta.controller().filter(|_| !object.pods.is_empty()) else {
            return;
        };
        if !object.gvk.is("", "Pod") || may_own_something(object) {
            self.owners.add(object);
        }
        // Knative's Revisions and Configurations are not listed. A label tells the Service above them.
        if controller.group() == KNATIVE
            && controller.kind == "Revision"
            && let Some(name) = object.meta.labels.get(KNATIVE_SERVICE_LABEL)
        {
            let service = ObjectRef {
                kind: "Service".to_owned(),
                name: name.to_owned(),
                ..controller.clone()
            };
            self.owners.link(&controller, service);
        }
    }

    pub fn count_pod(&mut self, pod: &Object) {
        let controller = pod.controller_or_self();
        *self.pods_by_controller.entry(controller).or_default() += 1;
    }

    /// Call this once every object has been recorded and judged.
    pub fn summarize(&self, findings: ScenarioFindings) -> Results {
        let top_owners = TopOwners::new(self, &findings.patched_with_one_replica);
        let mut enforced = top_owners.fold(findings.enforced);
        let replacements = top_owners.fold(findings.denied_replacements);
        let mirror = top_owners.fold(findings.mirror);
        let upgrade = top_owners.fold(findings.upgrade);
        let answers = Answers {
            would_deny: top_owners.affected(with_outcome(&enforced, Outcome::Deny)),
            would_lose_pods: top_owners.affected(replacements.iter()),
            would_patch: top_owners.affected(with_outcome(&enforced, Outcome::Patch)),
            mirror_would_deny: top_owners.affected(with_outcome(&mirror, Outcome::Deny)),
            breaks_on_upgrade: top_owners.affected(upgrade.iter()),
        };
        // Folding the last list takes memory, and these are no longer needed.
        enforced.retain(|finding| finding.cause.is_some());
        enforced.shrink_to_fit();
        drop([replacements, mirror, upgrade]);
        Results {
            findings: top_owners.fold(findings.current),
            answers,
            never_fitting: enforced,
        }
    }
}

/// A pod owns its claims, and a leader of a LeaderWorkerSet owns the StatefulSet of its workers.
fn may_own_something(pod: &Object) -> bool {
    pod.pods.iter().any(Pod::asks_for_devices) || pod.meta.labels.get(LEADER_LABEL) == Some("0")
}

fn with_outcome(
    findings: &[ReportedFinding],
    outcome: Outcome,
) -> impl Iterator<Item = &ReportedFinding> {
    findings
        .iter()
        .filter(move |finding| finding.outcome == outcome)
}

/// What is known of each top owner. The keys of the maps come from [`Owners::top_owner_key`].
struct TopOwners<'a> {
    owners: &'a Owners,
    pods: HashMap<ObjectRef, usize>,
    /// The Deployments with one replica that would be patched.
    one_replica_deployments: HashMap<ObjectRef, Vec<&'a ObjectRef>>,
}

impl<'a> TopOwners<'a> {
    fn new(workloads: &'a Workloads, patched_with_one_replica: &'a [ObjectRef]) -> Self {
        let owners = &workloads.owners;
        let mut pods: HashMap<ObjectRef, usize> = HashMap::new();
        for (controller, count) in &workloads.pods_by_controller {
            *pods.entry(owners.top_owner_key(controller)).or_default() += count;
        }
        let mut one_replica_deployments: HashMap<ObjectRef, Vec<&ObjectRef>> = HashMap::new();
        for deployment in patched_with_one_replica {
            one_replica_deployments
                .entry(owners.top_owner_key(deployment))
                .or_default()
                .push(deployment);
        }
        Self {
            owners,
            pods,
            one_replica_deployments,
        }
    }

    /// Moves the findings to their top owners, adds the numbers of pods, and sorts the strongest
    /// outcomes first.
    fn fold(&self, findings: FindingList) -> Vec<ReportedFinding> {
        let mut findings = self.owners.fold(findings.into_vec());
        for finding in &mut findings {
            let top_owner = self.owners.top_owner_key(&finding.object);
            finding.pods = Some(self.pods.get(&top_owner).copied().unwrap_or(0));
        }
        findings.sort_by(|a, b| {
            let strongest_first = b.outcome.cmp(&a.outcome);
            strongest_first
                .then_with(|| a.object.cmp(&b.object))
                .then_with(|| a.rule.cmp(b.rule))
        });
        findings
    }

    /// The objects of folded findings, in order, each once and with the rules that it fails.
    fn affected<'f>(
        &self,
        findings: impl Iterator<Item = &'f ReportedFinding>,
    ) -> Vec<AffectedObject> {
        let mut by_object: BTreeMap<&ObjectRef, AffectedObject> = BTreeMap::new();
        for finding in findings {
            let affected = by_object
                .entry(&finding.object)
                .or_insert_with(|| new_affected_object(finding));
            if !affected.rules.contains(&finding.rule) {
                affected.rules.push(finding.rule);
            }
            if finding.outcome == Outcome::Patch {
                self.mark_one_replica(affected);
            }
        }
        by_object.into_values().collect()
    }

    fn mark_one_replica(&self, affected: &mut AffectedObject) {
        let top_owner = self.owners.top_owner_key(&affected.object);
        let Some(deployments) = self.one_replica_deployments.get(&top_owner) else {
            return;
        };
        affected.one_replica = true;
        affected.one_replica_in.clear();
        for &deployment in deployments {
            if *deployment != affected.object {
                affected.one_replica_in.push(deployment.name.clone());
            }
        }
    }
}

fn new_affected_object(finding: &ReportedFinding) -> AffectedObject {
    AffectedObject {
        object: finding.object.clone(),
        rules: Vec::new(),
        pods: finding.pods.unwrap_or(0),
        one_replica: false,
        one_replica_in: Vec::new(),
    }
}
