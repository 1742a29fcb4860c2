{{- $policy := include "devicegate.policy" . | fromYaml }}
{{- $routes := (.Files.Get "files/generated.json" | fromJson).routes }}
{{- $base := dict "root" . "policy" $policy "routes" $routes }}
{{- $enforced := include "devicegate.namespacesWithMode" (merge (dict "modes" (list "enforce")) $base) | fromJson }}
{{- $observed := include "devicegate.namespacesWithMode" (merge (dict "modes" (list "warn" "audit")) $base) | fromJson }}
{{- $active := include "devicegate.namespacesWithMode" (merge (dict "modes" (list "enforce" "warn" "audit")) $base) | fromJson }}
{{- $pinnedEverywhere := (dig "rules" "pinned-device-path" dict $policy | default dict).path }}
{{- $pin := dict "key" "devicegate.io/device-path" "values" (list "extended" "claim") }}
{{- $validate := list }}
{{- $mutate := list }}
{{- if $enforced.exists }}
{{- $validate = append $validate (dict "name" "pinned" "route" $routes.validate "enforcing" true "pinned" true "requirements" (append $enforced.requirements (merge (dict "operator" "In") $pin))) }}
{{- $validate = append $validate (dict "name" "enforced" "route" $routes.validate "enforcing" true "pinned" $pinnedEverywhere "requirements" (append $enforced.requirements (merge (dict "operator" "NotIn") $pin))) }}
{{- $mutate = append $mutate (dict "name" "enforced" "route" $routes.mutate "enforcing" true "requirements" $enforced.requirements) }}
{{- end }}
{{- if $observed.exists }}
{{- $validate = append $validate (dict "name" "observed" "route" $routes.validate "requirements" $observed.requirements) }}
{{- $mutate = append $mutate (dict "name" "observed" "route" $routes.mutate "requirements" $observed.requirements) }}
{{- end }}
{{- if $active.isDefault }}
{{- $validate = append $validate (dict "name" "cluster" "route" $routes.validateCluster "enforcing" $enforced.isDefault) }}
{{- end }}
{{- if and $active.exists .Values.webhook.customResources }}
{{- $rules := list }}
{{- range .Values.webhook.customResources }}
{{- $parts := splitn "." 2 . }}
{{- $rules = append $rules (dict "apiGroups" (list $parts._1) "apiVersions" (list "*") "operations" (list "CREATE" "UPDATE") "resources" (list $parts._0) "scope" "*") }}
{{- end }}
{{- $validate = append $validate (dict "name" "custom" "route" (dict "rules" $rules) "requirements" $active.requirements) }}
{{- end }}
{{- range $phase, $scopes := dict "validate" $validate "mutate" $mutate }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: {{ ternary "Validating" "Mutating" (eq $phase "validate") }}WebhookConfiguration
{{ include "devicegate.configurationMetadata" $ }}
webhooks:
{{- $hooks := "" }}
{{- range $scopes }}
{{- $hooks = print $hooks (include "devicegate.hooks" (merge (dict "phase" $phase) . $base)) }}
{{- end }}
{{- $hooks }}
{{- /* A closed webhook that has no use yet matches nothing, and has its CA by the time that it is needed. */}}
{{- range ternary (list "pinned" "enforced" "cluster") (list "enforced") (eq $phase "validate") }}
{{- if not (contains (printf "\n- name: %s-closed." .) $hooks) }}
{{- include "devicegate.hook" (dict "root" $ "name" (print . "-closed") "phase" $phase "failurePolicy" "Ignore" "rules" list) }}
{{- end }}
{{- end }}
{{- end }}
