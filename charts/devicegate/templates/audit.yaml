{{- /* The CronJob that audits the cluster, and the permissions that it needs. */ -}}
{{- include "devicegate.requireValues" . -}}
{{- if .Values.audit.enabled }}
{{- $generated := .Files.Get "files/generated.json" | fromJson }}
apiVersion: batch/v1
kind: CronJob
{{ include "devicegate.metadata" (dict "root" . "name" "devicegate-audit") }}
spec:
  schedule: {{ quote .Values.audit.schedule }}
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 1
      activeDeadlineSeconds: 3600
      template:
        metadata:
          labels: {app.kubernetes.io/name: devicegate, app.kubernetes.io/component: audit}
        spec:
          {{- include "devicegate.podSettings" . | nindent 10 }}
          serviceAccountName: devicegate-audit
          restartPolicy: Never
          containers:
            - name: audit
              {{- include "devicegate.containerSettings" . | nindent 14 }}
              args:
                - audit
                - --policy=/etc/devicegate/policy/policy.yaml
                - --mode={{ .Values.mode }}
                - --fail-on=never
                {{- if .Values.audit.writeReports }}
                - --write-reports
                {{- end }}
                {{- range .Values.webhook.customResources }}
                - --custom-resource={{ . }}
                {{- end }}
              resources: {{ toJson .Values.audit.resources }}
              volumeMounts:
                - {name: policy, mountPath: /etc/devicegate/policy, readOnly: true}
          volumes:
            - name: policy
              configMap: {name: devicegate}
---
apiVersion: v1
kind: ServiceAccount
{{ include "devicegate.metadata" (dict "root" . "name" "devicegate-audit") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "devicegate.clusterMetadata" (dict "root" . "name" "devicegate-audit") }}
rules:
  {{- range $group, $resources := $generated.audited }}
  - apiGroups: [{{ quote $group }}]
    resources: {{ toJson $resources }}
    verbs: [list]
  {{- end }}
  {{- range $generated.auditedByName }}
  - apiGroups: [{{ quote .group }}]
    resources: [{{ .resource }}]
    resourceNames: [{{ .name }}]
    verbs: [list]
  {{- end }}
  {{- range .Values.webhook.customResources }}
  {{- $resource := include "devicegate.customResource" . | fromJson }}
  - apiGroups: [{{ quote $resource.group }}]
    resources: [{{ quote $resource.plural }}]
    verbs: [list]
  {{- end }}
  {{- if .Values.audit.writeReports }}
  - apiGroups: [openreports.io]
    resources: [reports, clusterreports]
    resourceNames: [devicegate]
    verbs: [list, create, patch, delete]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
{{ include "devicegate.clusterMetadata" (dict "root" . "name" "devicegate-audit") }}
{{ include "devicegate.binding" (dict "root" . "name" "devicegate-audit" "roleKind" "ClusterRole") }}
---
{{- /* An audit that runs under this account without --policy reads the installed policy. */}}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "devicegate.metadata" (dict "root" . "name" "devicegate-audit") }}
rules:
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [devicegate]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "devicegate.metadata" (dict "root" . "name" "devicegate-audit") }}
{{ include "devicegate.binding" (dict "root" . "name" "devicegate-audit" "roleKind" "Role") }}
{{- end }}
