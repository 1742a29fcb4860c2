# The rules that need no cluster, under the default policy, for OPA and conftest to run in the benchmarks.
package devicegate

resource_kinds := [
	["ignored", `^(cloud\.google\.com/pod-slots|vpc\.amazonaws\.com/pod-eni|devices\.kubevirt\.io/.*|github\.com/fuse)$`],
	["network", `^(rdma/.*|vpc\.amazonaws\.com/efa|nvidia\.com/(hostdev|mlnxnics|rdma.*)|.*/dra\.net)$`],
	["accelerator", `^(nvidia\.com/(gpu|mig-).*|amd\.com/gpu.*|habana\.ai/gaudi|google\.com/tpu|huawei\.com/Ascend.*)$`],
]

words := {
	"network": `(^|[^a-z0-9])[0-9]*(nic|rdma|erdma|mrdma|roce|efa|netdev|sriov|dranet)s?[0-9]*($|[^a-z0-9])`,
	"interconnect": `(^|[^a-z0-9])[0-9]*(imex|compute-domain|channel)s?[0-9]*($|[^a-z0-9])`,
	"accelerator": `(^|[^a-z0-9])[0-9]*(gpu|vgpu|mig|tpu|npu|neuron|gaudi|accelerator)s?[0-9]*($|[^a-z0-9])`,
}

kinds_by_words(text) := {kind | some kind, pattern in words; regex.match(pattern, lower(text))}

kinds_of_resource(name) := {listed[0]} if {
	listed := [row[0] | some row in resource_kinds; regex.match(row[1], name)]
	count(listed) > 0
} else := kinds_by_words(name)

kinds_of_claim(claim) := kinds_by_words(concat(" ", [
	claim.name,
	object.get(claim, "resourceClaimName", object.get(claim, "resourceClaimTemplateName", "")),
]))

pod_of(o) := o.spec if {
	o.kind == "Pod"
} else := o.spec.jobTemplate.spec.template.spec if {
	o.kind == "CronJob"
} else := o.spec.template.spec

containers(pod) := array.concat(object.get(pod, "containers", []), object.get(pod, "initContainers", []))

is_extended(name) if startswith(name, "deviceclass.resource.kubernetes.io/")

is_extended(name) if {
	contains(name, "/")
	not contains(name, "kubernetes.io/")
}

resources(pod) := {name: kinds |
	some container in containers(pod)
	some section in ["limits", "requests"]
	some name, amount in container.resources[section]
	is_extended(name)
	not amount in {0, "0", "0m"}
	kinds := kinds_of_resource(name)
	kinds != {"ignored"}
}

may_be_the_same(a, _) if count(a) == 0

may_be_the_same(_, b) if count(b) == 0

may_be_the_same(a, b) if count(a & b) > 0

mixes(pod) := {sprintf("one-device-path: claim %q and %s may be the same device; keep one", [claim.name, name]) |
	some claim in pod.resourceClaims
	some name, kinds in resources(pod)
	may_be_the_same(kinds, kinds_of_claim(claim))
}

options_of(pod, container) := container.securityContext.seLinuxOptions if {
	container.securityContext.seLinuxOptions
} else := pod.securityContext.seLinuxOptions

labels_on(pod, volume) := {[object.get(options, "user", "system_u"), options.level] |
	some container in containers(pod)
	some mount in container.volumeMounts
	mount.name == volume.name
	options := options_of(pod, container)
}

clashes(pod) := {sprintf("selinux-label-clash: volume %q is mounted with different labels", [volume.name]) |
	some volume in pod.volumes
	some source in ["persistentVolumeClaim", "ephemeral"]
	volume[source]
	count(labels_on(pod, volume)) > 1
}

unset(pod) := {"selinux-policy-unset: set seLinuxChangePolicy, or give the volume's pods one label" |
	not pod.securityContext.seLinuxChangePolicy
	some volume in pod.volumes
	volume.persistentVolumeClaim
	count(labels_on(pod, volume)) > 0
}

pod_denials(o) := mixes(pod) | clashes(pod) if {
	pod := pod_of(o)
} else := set()

pod_warnings(o) := unset(pod_of(o)) if {
	pod_of(o)
} else := set()

is_zero(amount) if regex.match(`^0+%?$`, sprintf("%v", [amount]))

has_own_accelerator(pod) if {
	some kinds in resources(pod)
	"accelerator" in kinds
}

has_own_accelerator(pod) if {
	some claim in pod.resourceClaims
	claim.resourceClaimTemplateName
	"accelerator" in kinds_of_claim(claim)
}

surges(o) if {
	o.kind == "Deployment"
	object.get(o, ["spec", "strategy", "type"], "RollingUpdate") == "RollingUpdate"
	not is_zero(object.get(o, ["spec", "strategy", "rollingUpdate", "maxSurge"], "25%"))
	not o.metadata.annotations["devicegate.io/allow-surge"] == "true"
	has_own_accelerator(o.spec.template.spec)
}

surge_message := "gpu-max-surge: a rollout waits for a spare accelerator and can stick; use maxSurge: 0"

version_message := "dra-api-version: write resource.k8s.io/v1"

deprecation_message := "dra-api-deprecated: write resource.k8s.io/v1"
