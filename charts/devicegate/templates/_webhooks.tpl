{{/* The entries of each webhook configuration, and their YAML. webhooks.yaml explains the whole. */}}

{{/* Takes a dict of root, policy and routes. Gives the validating configuration's entries, as a JSON list. */}}
{{- define "devicegate.validatingEntries" -}}
  {{- $entries := list }}
  {{- range $scope := include "devicegate.validatingScopes" . | fromJsonArray }}
    {{- $arguments := dict "root" $.root "policy" $.policy "routes" $.routes "scope" $scope }}
    {{- if has $scope.name (list "custom" "custom-observed") }}
      {{- $_ := set $arguments "resources" $.root.Values.webhook.customResources }}
      {{- $entries = append $entries (include "devicegate.customEntry" $arguments | fromJson) }}
    {{- else }}
      {{- $route := $.routes.validate }}
      {{- if eq $scope.name "cluster" }}
        {{- $route = $.routes.validateCluster }}
      {{- else if has $scope.name (list "selinux" "selinux-observed") }}
        {{- $route = $.routes.validateSelinux }}
      {{- end }}
      {{- $_ := set $arguments "route" $route }}
      {{- $entries = concat $entries (include "devicegate.scopeEntries" $arguments | fromJsonArray) }}
    {{- end }}
  {{- end }}
  {{- $canFailClosed := list "pinned" "enforced" "cluster" }}
  {{- include "devicegate.addPlaceholders" (dict "entries" $entries "scopes" $canFailClosed) }}
{{- end }}

{{/* Takes a dict of root, policy and routes. Gives the mutating configuration's entries, as a JSON list. */}}
{{- define "devicegate.mutatingEntries" -}}
  {{- $entries := list }}
  {{- range $scope := include "devicegate.mutatingScopes" . | fromJsonArray }}
    {{- $arguments := dict "policy" $.policy "routes" $.routes "route" $.routes.mutate "scope" $scope }}
    {{- $entries = concat $entries (include "devicegate.scopeEntries" $arguments | fromJsonArray) }}
  {{- end }}
  {{- include "devicegate.addPlaceholders" (dict "entries" $entries "scopes" (list "enforced")) }}
{{- end }}

{{/* Takes a dict of root, phase (validate or mutate) and entry. Gives an item of `webhooks`, as YAML. */}}
{{- define "devicegate.webhook" -}}
{{- $values := .root.Values }}
{{- $path := printf "/%s%s" .phase (ternary "/warn" "" (.entry.onlyWarns | default false)) }}
{{- $suffix := ternary "open" "closed" (eq .entry.role "open") }}
{{- $failurePolicy := ternary ($values.webhook.failurePolicy | default "Fail") "Ignore" (eq .entry.role "closed") -}}
- name: {{ .entry.scope }}-{{ $suffix }}.{{ .phase }}.devicegate.io
  admissionReviewVersions: [v1]
  clientConfig:
    service: {name: devicegate, namespace: {{ .root.Release.Namespace | quote }}, port: {{ $values.port }}, path: {{ $path }}}
    {{- if eq $values.certificates.source "secret" }}
    caBundle: {{ required "certificates.caBundle is needed with source: secret" $values.certificates.caBundle | b64enc }}
    {{- end }}
  failurePolicy: {{ $failurePolicy }}
  {{- with .entry.conditions }}
  matchConditions: {{- toYaml . | nindent 4 }}
  {{- end }}
  matchPolicy: Exact
  namespaceSelector: {{ include "devicegate.labelSelector" .entry.requirements }}
  objectSelector: {}
  rules: {{ toJson .entry.rules }}
  sideEffects: None
  timeoutSeconds: 3
  {{- if eq .phase "mutate" }}
  reinvocationPolicy: IfNeeded
  {{- end }}
{{- end }}

{{/*
Takes the root. Gives the metadata of either configuration, as YAML. An annotation records the source of
the certificates, so that checks.yaml can tell when an upgrade changes it.
*/}}
{{- define "devicegate.configurationMetadata" -}}
{{- $source := .Values.certificates.source }}
{{- $annotations := merge (dict "devicegate.io/certificates" $source) (.Values.webhook.annotations | default dict) }}
{{- if eq $source "certManager" }}
  {{- $_ := set $annotations "cert-manager.io/inject-ca-from" (printf "%s/devicegate" .Release.Namespace) }}
{{- end }}
{{- include "devicegate.clusterMetadata" (dict "root" . "name" "devicegate") }}
  annotations: {{ toJson $annotations }}
{{- end }}
