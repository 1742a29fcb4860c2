//! Tells the API server which requests to send to the webhook for this rule, and which of those to
//! refuse while the webhook is down.

use super::conditions::{
    HAS_OLD_PODS, HAS_OWNER, IS_ROLLING, IS_TEMPLATE_NEW, IS_UPDATE, allows_surge, has_record,
    has_wrong_values, is_steered, is_update_with_record, is_zero, value,
};
use crate::cel::fill;
use crate::rules::support::expressions::{HAS_CLAIM, bind_pod};
use crate::rules::support::routing::{
    DEVICE_FIELDS, PLACEMENT_FIELDS, Requests, Routing, has_device_resource, if_new_or_changed,
};

pub fn routing() -> Vec<Routing> {
    vec![Routing::fail_closed(
        Requests::DeploymentsToPatch,
        vec![worth_a_call()],
        fails_closed(),
    )]
}

fn worth_a_call() -> String {
    let template = "
        ($isUpdateWithRecord ||
         ($hasWrongValues ||
          // The owner's own zero is lifted if the new pod can never fit.
          $isUpdate && $isRolling && !($allowsSurge) && (
            $hasOldPods ||
            $isTemplateNew)
         ) &&
         $hasDevice)";
    let has_device = bind_pod(&format!("{HAS_CLAIM} ||\n{}", has_device_resource()));
    let values = [
        ("isUpdateWithRecord", &*is_update_with_record()),
        ("hasWrongValues", &has_wrong_values()),
        ("isUpdate", IS_UPDATE),
        ("isRolling", IS_ROLLING),
        ("allowsSurge", &allows_surge()),
        ("hasOldPods", HAS_OLD_PODS),
        ("isTemplateNew", IS_TEMPLATE_NEW),
        ("hasDevice", &has_device),
    ];
    fill(template, &values)
}

/// Two sorts of request wait for the webhook: one whose rollout could stick, and one for which an
/// injected zero could stop a pod for nothing. A new image, or the annotation that opts out, does not.
fn fails_closed() -> String {
    let template = "
        !($isSteered) && (
          $hasWrongValues &&
          // An operator's own strategy is left as it is.
          !($hasOwner && !$hasZeroSurge &&
            [$surge, $unavailable] != ['25%', '25%']) &&
          (pod.?resourceClaims.orValue([]).exists(claim, has(claim.resourceClaimTemplateName)) ||
           $hasDeviceResource) ||
          $isUpdate && !($allowsSurge) &&
          $changesDevices)";
    let fields = [&DEVICE_FIELDS[..], &PLACEMENT_FIELDS].concat();
    let changes_devices = if_new_or_changed(&has_record("oldObject"), &fields);
    let values = [
        ("isSteered", &*is_steered()),
        ("hasWrongValues", &has_wrong_values()),
        ("hasOwner", HAS_OWNER),
        ("hasZeroSurge", &is_zero(&value("maxSurge"))),
        ("surge", &value("maxSurge")),
        ("unavailable", &value("maxUnavailable")),
        ("hasDeviceResource", &has_device_resource()),
        ("isUpdate", IS_UPDATE),
        ("allowsSurge", &allows_surge()),
        ("changesDevices", &changes_devices),
    ];
    fill(template, &values)
}
