//! Pieces of CEL that twins and match conditions share. None of them uses a policy's variables.

use crate::cel::{self, fill};
use crate::object::{CLASS_PREFIX, kai};
use crate::request::{CONTROL_PLANE_PREFIXES, CONTROL_PLANE_USERS};

pub const USERNAME: &str = "request.userInfo.?username.orValue('')";

pub const IS_BEING_DELETED: &str =
    "request.operation == 'UPDATE' && has(object.metadata.deletionTimestamp)";

/// Whether `pod` has an entry in `resourceClaims`. The API server leaves an empty list out.
pub const HAS_CLAIM: &str = "has(pod.resourceClaims)";

/// The pod template of a built-in workload. A Pod is its own template.
pub fn template_of(object: &str) -> String {
    let template = "
        request.kind.kind == 'Pod' ? $object :
        request.kind.kind == 'CronJob' ? $object.spec.jobTemplate.spec.template :
        $object.spec.template";
    fill(template, &[("object", object)])
}

/// Gives a value a name within a condition, as `cel.bind` would if the API server offered it.
pub fn bind(name: &str, value: &str, condition: &str) -> String {
    let template = "
        [
          $value
        ].all($name,
          $condition)";
    let values = [("name", name), ("value", value), ("condition", condition)];
    fill(template, &values)
}

/// Like [`bind`], for an expression of any type. It maps a list of one item, and takes the item out.
pub fn bind_in_value(name: &str, value: &str, expression: &str) -> String {
    let template = "
        [
          $value
        ].map($name,
          $expression)[0]";
    let values = [("name", name), ("value", value), ("expression", expression)];
    fill(template, &values)
}

/// Lets a condition see the pod spec of the request's object as `pod`.
pub fn bind_pod(condition: &str) -> String {
    let pod_spec = format!("({}).spec", template_of("dyn(object)"));
    bind("pod", &pod_spec, condition)
}

/// The containers and init containers of a pod spec.
pub fn containers_of(pod: &str) -> String {
    format!("({pod}.?containers.orValue([]) + {pod}.?initContainers.orValue([]))")
}

/// The twin of `User::is_control_plane`.
pub fn is_control_plane() -> String {
    let mut conditions = vec![format!("{USERNAME} in {}", cel::list(CONTROL_PLANE_USERS))];
    for prefix in CONTROL_PLANE_PREFIXES {
        conditions.push(format!("{USERNAME}.startsWith({})", cel::string(prefix)));
    }
    cel::any(conditions)
}

/// Whether the resource name `r` is that of an extended resource or a DeviceClass.
pub fn is_extended_resource() -> String {
    let template = "
        (r.startsWith($prefix) ||
         r.contains('/') && !r.contains('kubernetes.io/') && !r.startsWith('requests.'))";
    fill(template, &[("prefix", &cel::string(CLASS_PREFIX))])
}

/// Whether `pod` asks for more than zero of a resource whose name `r` meets the condition. The API
/// server writes every zero as '0'.
pub fn has_resource(condition: &str) -> String {
    let template = "
        $containers.exists(c,
          [c.?resources.?limits.orValue({}), c.?resources.?requests.orValue({})].exists(amounts,
            amounts.exists(r,
              $condition &&
              string(amounts[r]) != '0')))";
    let containers = containers_of("pod");
    fill(
        template,
        &[("containers", &containers), ("condition", condition)],
    )
}

/// The names of KAI's annotations by which a workload asks for a share of a GPU. `pod` is the pod spec
/// of `object`. It is the twin of the shares in `Pod::extended_resources`.
pub fn gpu_shares(pod: &str, object: &str) -> String {
    let template = "
        ($pod.?schedulerName.orValue('') == $scheduler ? $annotations : []).filter(r,
          (
            $template
          ).?metadata.?annotations[?r].orValue('') != '')";
    let values = [
        ("template", &*template_of(object)),
        ("pod", pod),
        ("scheduler", &cel::string(kai::SCHEDULER)),
        ("annotations", &cel::list(kai::ANNOTATIONS)),
    ];
    fill(template, &values)
}

/// Whether `pod` may ask for an extended resource or a share of a GPU. Some other pods pass too.
///
/// Every pod of a cluster goes through this. The API server accounts for each step of an expression, so it
/// is written for few steps: it builds no list, and uses no optional value.
pub fn may_have_resource() -> String {
    let template = "
        (has(pod.containers) && pod.containers.exists(c,
           $hasSlash) ||
         has(pod.initContainers) && pod.initContainers.exists(c,
           $hasSlash) ||
         has(pod.schedulerName) && pod.schedulerName == $kai)";
    let has_slash = "has(c.resources.limits) && c.resources.limits.exists(r, r.contains('/')) ||\n\
                     has(c.resources.requests) && c.resources.requests.exists(r, r.contains('/'))";
    fill(
        template,
        &[
            ("hasSlash", has_slash),
            ("kai", &cel::string(kai::SCHEDULER)),
        ],
    )
}

/// Whether `pod` may ask for a device by either path.
pub fn may_have_device() -> String {
    format!("{HAS_CLAIM} ||\n{}", may_have_resource())
}
