//! What a rule's check may look at.

use super::devices::Devices;
use super::old_claims::OldClaims;
use crate::facts::KnownFacts;
use crate::facts::kinds::node::NODES;
use crate::object::{Node, Object, PODS, SeLinuxDefaults, SeLinuxLabel};
use crate::policy::{KubernetesVersion, LabelValue, Policy};
use crate::request::Request;
use crate::text::has_placeholder;

pub struct Context<'a> {
    pub request: &'a Request<'a>,
    /// The request's object, which is the one to judge.
    pub object: &'a Object<'a>,
    pub policy: &'a Policy,
    /// What is known of other objects, from the cluster or from the other files.
    pub facts: KnownFacts<'a>,
    pub old_claims: &'a OldClaims<'a>,
}

impl<'a> Context<'a> {
    pub fn namespace(&self) -> &'a str {
        &self.object.meta.namespace
    }

    /// The value of `T` in the object's namespace: that of its label, or else the policy's.
    pub fn namespace_setting<T: LabelValue>(&self) -> Option<T> {
        self.facts.namespace_setting(self.namespace(), self.policy)
    }

    /// Whether the Kubernetes version that the policy gets ready for has the SELinuxMount gate on.
    /// The kubelet then mounts every volume that allows it with the pod's SELinux label.
    pub fn has_selinux_mount_gate(&self) -> bool {
        self.policy.kubernetes_version >= KubernetesVersion::V1_37
    }

    /// What OpenShift is yet to fill into the object's pods.
    pub fn selinux_defaults(&self) -> SeLinuxDefaults<'a> {
        if !self.awaits_defaults() {
            return SeLinuxDefaults::default();
        }
        self.facts.selinux_defaults(self.namespace())
    }

    /// Whether a finding that rests on this label may deny. Nothing in a cluster says whether its nodes
    /// run SELinux, so the label or the policy has to.
    pub fn may_deny_for(&self, label: SeLinuxLabel) -> bool {
        label.is_explicit() || self.policy.nodes_run_selinux
    }

    /// Whether a value of a file has a variable in it, and so may turn out equal to any other.
    pub fn is_variable(&self, value: &str) -> bool {
        self.request.surface.is_file() && has_placeholder(value)
    }

    /// What is known of the object, if it is a Node.
    pub fn judged_node(&self) -> Option<&'a Node> {
        if !NODES.serves(&self.object.gvk) {
            return None;
        }
        self.facts.node(self.object.meta.name())
    }

    pub fn devices(&self) -> Devices<'a> {
        Devices {
            table: &self.policy.devices,
            facts: self.facts,
            namespace: self.namespace(),
            old_claims: Some(self.old_claims),
            awaits_defaults: self.awaits_defaults(),
        }
    }

    /// A Pod gets its defaults before any webhook sees it, and only then. The base of a kustomize
    /// patch may name the resource itself.
    pub fn awaits_defaults(&self) -> bool {
        let has_reached_a_cluster =
            !self.request.surface.is_file() || self.object.is_from_cluster();
        let has_them = PODS.serves(&self.object.gvk) && has_reached_a_cluster;
        !has_them && !self.object.is_kustomize_patch
    }
}
