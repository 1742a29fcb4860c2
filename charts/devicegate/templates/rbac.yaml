apiVersion: v1
kind: ServiceAccount
{{ include "devicegate.metadata" (list . "devicegate") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "devicegate.clusterMetadata" (list . "devicegate") }}
rules:
  {{- range $group, $resources := (.Files.Get "files/generated.json" | fromJson).watched }}
  - apiGroups: [{{ quote $group }}]
    resources: {{ toJson $resources }}
    verbs: [get, list, watch]
  {{- end }}
  {{- if eq .Values.certificates.source "self" }}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    resourceNames: [devicegate]
    verbs: [get, watch, patch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "devicegate.clusterMetadata" (list . "devicegate") }}
{{ include "devicegate.binding" (list . "devicegate" "ClusterRole") }}
