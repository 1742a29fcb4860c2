//! Which requests the API server sends to the webhook for a rule, and which of them fail closed.
//!
//! A request that fails closed is refused while the webhook cannot be reached. That should happen to
//! every request that an enforced rule could deny or patch, and to as few others as possible. The
//! conditions are CEL, and become the webhooks' match conditions.

use super::expressions::{self, HAS_CLAIM, bind, containers_of, gpu_shares, template_of};
use crate::cel::{self, fill};
use crate::object::{CLASS_PREFIX, Resource, dra};
use crate::policy::{DeviceKind, DeviceTable};

pub struct Routing {
    pub requests: Requests,
    /// A request is sent to the webhook if any of these conditions holds. Those of all rules are
    /// combined, and a condition that several rules share is tested once.
    pub worth_a_call: Vec<String>,
    pub calls: Calls,
    /// The condition under which the rule could deny or patch a request, if it ever can.
    pub fails_closed: Option<String>,
    /// Whether it can do so only in namespaces that are pinned to one device path.
    pub only_where_pinned: bool,
}

/// When the requests that are worth a call are sent.
#[derive(Clone, Copy, PartialEq)]
pub enum Calls {
    Always,
    /// Only if the policy enforces the rule.
    OnceEnforced,
    /// Only where a namespace's label or the policy requires an SELinux change policy. These requests must
    /// be for a workload's template, and they fail open.
    WhereChangePolicyIsRequired,
}

#[derive(Clone, PartialEq)]
pub enum Requests {
    /// Writes of built-in workloads, for the validating webhook. The conditions see the pod spec as
    /// `pod`.
    Workloads,
    /// Writes of Deployments, for the mutating webhook. Only `fails_closed` sees `pod`.
    DeploymentsToPatch,
    /// Requests about DRA objects, for the validating webhook.
    Dra {
        resources: &'static [Resource],
        versions: &'static [&'static str],
        operations: &'static [&'static str],
    },
}

impl Routing {
    /// For a rule that only warns.
    pub fn fail_open(requests: Requests, worth_a_call: Vec<String>) -> Self {
        Self {
            requests,
            worth_a_call,
            calls: Calls::Always,
            fails_closed: None,
            only_where_pinned: false,
        }
    }

    pub fn fail_closed(requests: Requests, worth_a_call: Vec<String>, condition: String) -> Self {
        Self {
            fails_closed: Some(condition),
            ..Self::fail_open(requests, worth_a_call)
        }
    }

    /// For a rule about the devices of a pod. It could deny a pod that meets `condition`.
    pub fn of_devices(condition: &str) -> Self {
        Self::fail_closed(
            Requests::Workloads,
            vec![HAS_CLAIM.to_owned(), has_device_resource()],
            if_new_or_changed(condition, &DEVICE_FIELDS),
        )
    }

    /// For a rule about what ResourceClaims and templates request. Their specs cannot be changed, so
    /// only their creation can be denied. The rule must pass over those that have a controller.
    pub fn of_new_claims() -> Self {
        // Writes in the older versions are sent to the webhook in any case, for the rules on versions.
        let requests = Requests::Dra {
            resources: &[dra::CLAIMS, dra::TEMPLATES],
            versions: &["v1"],
            operations: &["CREATE"],
        };
        let is_new_and_has_no_controller = "
            request.operation == 'CREATE' &&
            !dyn(object).metadata.?ownerReferences.orValue([]).exists(owner,
              owner.?controller.orValue(false) && owner.kind != 'Node')";
        Self::fail_closed(
            requests,
            vec![is_not_from_control_plane()],
            fill(is_new_and_has_no_controller, &[]),
        )
    }
}

/// A pod's claims, and those that its containers list, in the form that [`if_new_or_changed`] takes.
pub const POD_CLAIMS: &str = "$pod.?resourceClaims.orValue([])";
pub const CONTAINER_CLAIMS: &str = "$containers.map(c, c.?resources.?claims.orValue([]))";

/// The parts of a pod spec that ask for devices, in the form that [`if_new_or_changed`] takes.
pub const DEVICE_FIELDS: [&str; 3] = [
    POD_CLAIMS,
    "
    $containers.map(c,
      [c.?resources.?limits.orValue({}), c.?resources.?requests.orValue({})].map(amounts,
        amounts.transformMap(r, amount, r.contains('/'), string(amount))))",
    "$gpuShares",
];

/// The parts of a pod spec that decide which nodes it can go to, in the same form.
pub const PLACEMENT_FIELDS: [&str; 6] = [
    "$pod.?nodeSelector.orValue({})",
    "$pod.?nodeName.orValue('')",
    "$pod.?affinity.orValue({})",
    "$pod.?tolerations.orValue([])",
    "$pod.?schedulerName.orValue('')",
    "$pod.?runtimeClassName.orValue('')",
];

/// Narrows a condition on `pod` to a CREATE, and to an UPDATE that changes one of `fields`. Those are
/// templates in which `$pod` stands for a pod spec, `$containers` for its containers and `$gpuShares`
/// for KAI's annotations on its template.
///
/// An UPDATE that changes nothing that a rule reads cannot be denied by it: either both objects pass,
/// or the old one failed too. So such an update need not fail while the webhook is down.
pub fn if_new_or_changed(condition: &str, fields: &[&str]) -> String {
    let mut changes = Vec::new();
    for field in fields {
        let new = field_of(field, "pod", "dyn(object)");
        let old = field_of(field, "old", "dyn(oldObject)");
        changes.push(format!("{new} !=\n{old}"));
    }
    let template = "
        (
          $condition
        ) && (request.operation == 'CREATE' ||
          $changes)";
    let old_pod_spec = format!("({}).spec", template_of("dyn(oldObject)"));
    let changes = bind("old", &old_pod_spec, &changes.join(" ||\n"));
    fill(template, &[("condition", condition), ("changes", &changes)])
}

fn field_of(field: &str, pod: &str, object: &str) -> String {
    let values = [
        ("pod", pod),
        ("containers", &containers_of(pod)),
        ("gpuShares", &gpu_shares(pod, object)),
    ];
    fill(field, &values)
}

/// Whether `pod` asks for an extended resource, or a share of a GPU, that the policy does not ignore.
///
/// The Helm chart builds the match conditions too, for a policy of its own. So `$added` and
/// `$ignored` stay in the text, and are later replaced by regular expressions for the resources that
/// the policy lists as devices and as ignored.
pub fn has_device_resource() -> String {
    let mut ignored_by_default = Vec::new();
    for (kind, names) in DeviceTable::default().rows() {
        if kind == DeviceKind::Ignored {
            ignored_by_default.extend(names.resources.iter().cloned());
        }
    }
    let template = "
        $isExtended &&
        !r.matches($ignored) && (r.matches($added) || r.startsWith($classPrefix) || !(
          $isIgnoredByDefault))";
    let is_device = fill(
        template,
        &[
            ("isExtended", &expressions::is_extended_resource()),
            // A pattern such as `*/kvm` is for extended resources, and says nothing of a DeviceClass.
            ("classPrefix", &cel::string(CLASS_PREFIX)),
            ("isIgnoredByDefault", &cel::fits("r", &ignored_by_default)),
        ],
    );
    let template = "
        ($mayHaveResource && (
          $hasResource ||
          $gpuShares.exists(r, !r.matches($ignored))))";
    let values = [
        ("mayHaveResource", &*expressions::may_have_resource()),
        ("hasResource", &expressions::has_resource(&is_device)),
        ("gpuShares", &gpu_shares("pod", "dyn(object)")),
    ];
    fill(template, &values)
}

/// Whether the request comes from anybody but the control plane, which writes most claims.
pub fn is_not_from_control_plane() -> String {
    let template = "
        !(
          $isControlPlane)";
    fill(
        template,
        &[("isControlPlane", &expressions::is_control_plane())],
    )
}
