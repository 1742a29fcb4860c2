{{- define "devicegate.labels" -}}
app.kubernetes.io/name: devicegate
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "devicegate.selector" -}}
app.kubernetes.io/name: devicegate
app.kubernetes.io/component: webhook
{{- end }}

{{/* Takes the root and a name. Names are fixed, since a cluster has one devicegate. */}}
{{- define "devicegate.clusterMetadata" -}}
metadata:
  name: {{ last . }}
  labels: {{- include "devicegate.labels" (first .) | nindent 4 }}
{{- end }}

{{- define "devicegate.metadata" -}}
{{ include "devicegate.clusterMetadata" . }}
  namespace: {{ (first .).Release.Namespace | quote }}
{{- end }}

{{/* The policy file, with the release's namespace exempt so that devicegate can always be started. */}}
{{- define "devicegate.policy" -}}
{{- if eq .Release.Namespace "default" }}
{{- fail "devicegate exempts its own namespace, so it cannot go into default; pass --namespace devicegate --create-namespace" }}
{{- end }}
{{- $policy := .Values.policy | default dict | deepCopy }}
{{- $exempt := $policy.exempt | default dict }}
{{- $_ := set $exempt "namespaces" (append ($exempt.namespaces | default list) .Release.Namespace | uniq) }}
{{- $_ = set $policy "exempt" $exempt }}
{{- $_ = set $policy "apiVersion" "devicegate.io/v1" }}
{{- toYaml (set $policy "kind" "Policy") }}
{{- end }}

{{- define "devicegate.podSettings" -}}
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
enableServiceLinks: false
imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
nodeSelector: {{ toJson .Values.nodeSelector }}
tolerations: {{ toJson .Values.tolerations }}
{{- end }}

{{- define "devicegate.containerSettings" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/* Takes the root, a name, and Role or ClusterRole. Binds that role to the service account of the name. */}}
{{- define "devicegate.binding" -}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ last . }}, name: {{ index . 1 }}}
subjects:
  - {kind: ServiceAccount, name: {{ index . 1 }}, namespace: {{ (first .).Release.Namespace | quote }}}
{{- end }}
