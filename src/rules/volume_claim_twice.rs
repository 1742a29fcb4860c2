//! A kubelet before 1.35 keeps one name for each of a pod's disks. If the pod lists a claim under two
//! names, the kubelet waits for ever for the other one to be mounted.

use super::support::{Check, Context, Findings, Release, Rule, RunsIn};
use crate::object::Pod;
use crate::policy::{KubernetesVersion, Mode};

pub const RULE: Rule = Rule {
    added_in: Release::V0_2_0,
    // To find this, the API server would have to compare the volumes of every pod.
    runs_in: RunsIn::FILES_AND_AUDIT,
    ..Rule::new(
        "volume-claim-twice",
        Mode::Warn,
        include_str!("volume_claim_twice.md"),
        Check::Pod(check),
    )
};

const FIXED_IN: KubernetesVersion = KubernetesVersion::V1_35;

fn check(pod: &Pod, context: &Context, findings: &mut Findings) {
    let repeats = pod.claims_listed_twice();
    if repeats.is_empty() || oldest_kubelet(context) >= FIXED_IN {
        return;
    }
    for repeat in repeats {
        let message = format!(
            "claim {:?} is listed as two volumes; a kubelet before {FIXED_IN} never starts such a pod, \
             and no event says why",
            repeat.claim
        );
        findings
            .add(repeat.later_volume, message)
            .hint("use one volume with two mounts: remove this one, and give its mounts the other's name")
            .caption("second volume")
            .related(repeat.first_volume, "first volume");
    }
}

/// The policy's version stands in for the kubelets' if no node is known.
fn oldest_kubelet(context: &Context) -> KubernetesVersion {
    let versions = context
        .facts
        .nodes()
        .filter_map(|node| KubernetesVersion::of_component(node.kubelet_version.as_ref()?));
    versions.min().unwrap_or(context.policy.kubernetes_version)
}
