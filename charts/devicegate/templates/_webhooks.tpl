{{/*
These templates put the pieces in files/generated.json together as src/mirror/webhooks.rs does, and a
test holds the two together.
*/}}

{{/* Takes the root, the policy and a list of modes. Gives the namespaces that have one of those modes. */}}
{{- define "devicegate.namespacesWithMode" -}}
{{- $ranks := dict "disabled" 0 "audit" 1 "warn" 2 "enforce" 3 }}
{{- $ceiling := .root.Values.mode }}
{{- $unlabelled := .policy.mode | default "enforce" }}
{{- $wanted := dict }}
{{- range $mode, $rank := $ranks }}
{{- $_ := set $wanted $mode (has (ternary $mode $ceiling (lt $rank (get $ranks $ceiling))) $.modes) }}
{{- end }}
{{- $inverted := get $wanted $unlabelled }}
{{- $labels := list }}
{{- range list "enforce" "warn" "audit" "disabled" }}
{{- if and (dig "namespaceOverrides" true $.policy) (ne (get $wanted .) $inverted) }}
{{- $labels = append $labels . }}
{{- end }}
{{- end }}
{{- $requirements := list (dict "key" "kubernetes.io/metadata.name" "operator" "NotIn" "values" (append .policy.exempt.namespaces "kube-system" | uniq | sortAlpha)) }}
{{- if $labels }}
{{- $requirements = append $requirements (dict "key" "devicegate.io/mode" "operator" (ternary "NotIn" "In" $inverted) "values" $labels) }}
{{- end }}
{{- toJson (dict "exists" (or $inverted (not (empty $labels))) "isDefault" $inverted "requirements" $requirements) }}
{{- end }}

{{/* Takes the policy and a list of device kinds. Gives a CEL string that matches their resources. */}}
{{- define "devicegate.resourcePattern" -}}
{{- $patterns := list }}
{{- range $kind := .kinds }}
{{- range dig "devices" $kind "resources" list $.policy }}
{{- $patterns = append $patterns (regexQuoteMeta . | replace "\\*" ".*") }}
{{- end }}
{{- end }}
{{- toRawJson (printf "^(%s)$" (join "|" ($patterns | uniq | sortAlpha))) }}
{{- end }}

{{/* The closed and the open webhook of one scope, or the open one alone where nothing is enforced. */}}
{{- define "devicegate.hooks" -}}
{{- $routes := .routes }}
{{- $tests := dict "dra" list "pod" list }}
{{- range $test := .route.concerns }}
{{- $isEnforced := false }}
{{- range $id, $default := $test.rules }}
{{- $settings := dig "rules" $id dict $.policy | default dict }}
{{- $isEnforced = or $isEnforced (eq ($settings.mode | default $default) "enforce") }}
{{- end }}
{{- if and $.enforcing $isEnforced (or $.pinned (not $test.onlyWherePinned)) }}
{{- $_ := set $tests $test.subject (append (get $tests $test.subject) (printf "(%s)" $test.expression)) }}
{{- end }}
{{- end }}
{{- $own := dict "open" list }}
{{- if or $tests.dra $tests.pod }}
{{- $closed := .route.closed | replace "$dra" (join " ||\n" $tests.dra | default "false") | replace "$pod" (join " ||\n" $tests.pod | default "false") }}
{{- $closed = printf "!(%s) && (\n%s)" $routes.isControlPlane $closed }}
{{- $_ := set $own "closed" (list (list "could-be-denied-or-patched" $closed)) }}
{{- $_ = set $own "open" (list (list "not-for-the-closed-webhook" (printf "!(%s)" $closed))) }}
{{- end }}
{{- $added := include "devicegate.resourcePattern" (dict "policy" .policy "kinds" (list "accelerator" "network" "interconnect")) }}
{{- $ignored := include "devicegate.resourcePattern" (dict "policy" .policy "kinds" (list "ignored")) }}
{{- $exempt := .policy.exempt }}
{{- range $kind, $last := $own }}
{{- $conditions := list }}
{{- if or $exempt.users $exempt.groups }}
{{- $expression := $routes.notExempt | replace "$users" (toRawJson ($exempt.users | default list)) | replace "$groups" (toRawJson ($exempt.groups | default list)) }}
{{- $conditions = append $conditions (dict "name" "not-exempt" "expression" $expression) }}
{{- end }}
{{- range ternary (prepend $last (list "worth-a-call" $.route.interest)) list (hasKey $.route "interest") }}
{{- $conditions = append $conditions (dict "name" (first .) "expression" (last . | replace "$added" $added | replace "$ignored" $ignored)) }}
{{- end }}
{{- $failurePolicy := ternary $.root.Values.webhook.failurePolicy "Ignore" (eq $kind "closed") }}
{{- include "devicegate.hook" (dict "root" $.root "name" (printf "%s-%s" $.name $kind) "phase" $.phase "failurePolicy" $failurePolicy "conditions" $conditions "requirements" $.requirements "rules" $.route.rules) }}
{{- end }}
{{- end }}

{{- define "devicegate.hook" }}
{{- $values := .root.Values }}
- name: {{ .name }}.{{ .phase }}.devicegate.io
  admissionReviewVersions: [v1]
  clientConfig:
    service: {name: devicegate, namespace: {{ .root.Release.Namespace | quote }}, port: {{ $values.port }}, path: /{{ .phase }}}
    {{- if eq $values.certificates.source "secret" }}
    caBundle: {{ required "certificates.caBundle is needed with source: secret" $values.certificates.caBundle | b64enc }}
    {{- end }}
  failurePolicy: {{ .failurePolicy }}
  {{- with .conditions }}
  matchConditions: {{- toYaml . | nindent 4 }}
  {{- end }}
  matchPolicy: Exact
  namespaceSelector: {{ ternary (dict "matchExpressions" .requirements) dict (not (empty .requirements)) | toJson }}
  objectSelector: {}
  rules: {{ toJson .rules }}
  sideEffects: None
  timeoutSeconds: 3
  {{- if eq .phase "mutate" }}
  reinvocationPolicy: IfNeeded
  {{- end }}
{{- end }}

{{- define "devicegate.configurationMetadata" -}}
{{ include "devicegate.clusterMetadata" (list . "devicegate") }}
{{- $annotations := merge (dict "devicegate.io/certificates" .Values.certificates.source) (.Values.webhook.annotations | default dict) }}
{{- if eq .Values.certificates.source "certManager" }}
{{- $_ := set $annotations "cert-manager.io/inject-ca-from" (printf "%s/devicegate" .Release.Namespace) }}
{{- end }}
  annotations: {{ toJson $annotations }}
{{- end }}
