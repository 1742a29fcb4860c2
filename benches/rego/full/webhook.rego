package webhook

import data.devicegate

request := input.request

is_judged if {
	not request.subResource
	request.operation in {"CREATE", "UPDATE"}
	request.namespace != "kube-system"
}

has_new_pods if {
	is_judged
	[request.kind.kind, request.operation] != ["Pod", "UPDATE"]
	not request.object.metadata.deletionTimestamp
}

is_old_version if {
	is_judged
	request.requestKind.group == "resource.k8s.io"
	request.requestKind.version != "v1"
}

is_refused_version if {
	is_old_version
	request.requestKind.version == "v1beta1"
	request.object.spec != object.get(request, ["oldObject", "spec"], null)
}

found := devicegate.pod_denials(request.object) if has_new_pods

denials contains message if {
	some message in found
	count(devicegate.pod_denials(request.oldObject)) == 0
}

denials contains devicegate.version_message if is_refused_version

warnings contains message if {
	some message in found
	not message in denials
}

warnings contains message if {
	has_new_pods
	some message in devicegate.pod_warnings(request.object)
}

warnings contains devicegate.deprecation_message if {
	is_old_version
	not is_refused_version
}

warnings contains "reserved-claim-delete: delete its consumers first" if {
	request.operation == "DELETE"
	count(request.oldObject.status.reservedFor) > 0
}

review(response) := {
	"apiVersion": "admission.k8s.io/v1",
	"kind": "AdmissionReview",
	"response": object.union({"uid": request.uid}, response),
}

validate := review({"allowed": true, "warnings": warnings}) if {
	count(denials) == 0
} else := review({"allowed": false, "warnings": warnings, "status": {"code": 403, "message": concat("\n", denials)}})

rolling_update := request.object.spec.strategy.rollingUpdate

record := sprintf("maxSurge=%v maxUnavailable=%v state=zero generation=%d", [
	rolling_update.maxSurge,
	rolling_update.maxUnavailable,
	object.get(request.object.metadata, "generation", 0) + 1,
])

add_record := {"op": "add", "path": "/metadata/annotations/devicegate.io~1original-strategy", "value": record} if {
	request.object.metadata.annotations
} else := {"op": "add", "path": "/metadata/annotations", "value": {"devicegate.io/original-strategy": record}}

change_strategy := array.concat(
	[{"op": "add", "path": "/spec/strategy/rollingUpdate/maxSurge", "value": 0}],
	[{"op": "add", "path": "/spec/strategy/rollingUpdate/maxUnavailable", "value": 1} |
		devicegate.is_zero(rolling_update.maxUnavailable)
	],
)

patch := array.concat(change_strategy, [add_record])

mutate := review({
	"allowed": true,
	"warnings": [devicegate.surge_message],
	"patchType": "JSONPatch",
	"patch": base64.encode(json.marshal(patch)),
}) if {
	has_new_pods
	devicegate.surges(request.object)
} else := review({"allowed": true})
