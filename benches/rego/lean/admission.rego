# The four core rules as a user would write them, with no more than it takes to give devicegate's answers on
# the benchmark's inputs.
package system

main := {
	"apiVersion": "admission.k8s.io/v1",
	"kind": "AdmissionReview",
	"response": response,
}

response := {"uid": input.request.uid, "allowed": false, "status": {"code": 403, "message": concat("; ", deny)}} if {
	count(deny) > 0
} else := {"uid": input.request.uid, "allowed": true, "patchType": "JSONPatch", "patch": patch} if {
	surges
} else := {"uid": input.request.uid, "allowed": true}

subject := input.request.object

pod := subject.spec if {
	subject.kind == "Pod"
} else := subject.spec.jobTemplate.spec.template.spec if {
	subject.kind == "CronJob"
} else := subject.spec.template.spec

containers := array.concat(pod.containers, object.get(pod, "initContainers", []))

gpu if {
	some container in containers
	some name, amount in container.resources.limits
	regex.match(`/(gpu|mig-|tpu|neuron|gaudi)`, name)
	amount != "0"
}

deny contains "one-device-path: uses both device paths" if {
	contains(pod.resourceClaims[_].name, "gpu")
	gpu
	input.request.operation == "CREATE"
}

deny contains "dra-api-version: v1beta1 is refused" if {
	input.request.requestKind.group == "resource.k8s.io"
	input.request.requestKind.version == "v1beta1"
	input.request.operation == "CREATE"
}

deny contains "selinux-label-clash: two SELinux labels on one volume" if {
	some volume in pod.volumes
	volume.persistentVolumeClaim
	levels := {container.securityContext.seLinuxOptions.level |
		some container in containers
		container.volumeMounts[_].name == volume.name
	}
	count(levels) > 1
}

surges if {
	subject.kind == "Deployment"
	not subject.spec.strategy.type == "Recreate"
	not subject.spec.strategy.rollingUpdate.maxSurge == 0
	gpu
}

patch := base64.encode(`[{"op":"add","path":"/spec/strategy/rollingUpdate/maxSurge","value":0}]`)
