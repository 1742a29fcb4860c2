{{- /* What the values schema cannot say. A policy that does not load would stop the next pod from starting. */}}
{{- $policy := .Values.policy | default dict }}
{{- range $policy.exceptions }}
{{- if and .expires (ne (toDate "2006-01-02" .expires | date "2006-01-02") .expires) }}
{{- fail (printf "policy.exceptions: there is no day %s; write year, month and day" .expires) }}
{{- end }}
{{- end }}
{{- $listed := dict }}
{{- range $kind, $names := $policy.devices }}
{{- range $column := list "resources" "classes" }}
{{- range get $names $column | default list }}
{{- $other := get $listed (print $column " " .) | default $kind }}
{{- if ne $other $kind }}
{{- fail (printf "policy.devices: %q is listed under both %s and %s; keep one" . $other $kind) }}
{{- end }}
{{- $_ := set $listed (print $column " " .) $kind }}
{{- end }}
{{- end }}
{{- end }}

{{- /* The pods and caBundle cannot change at one moment. This lookup only refuses, and renders nothing. */}}
{{- if .Release.IsUpgrade }}
{{- range list "Validating" "Mutating" }}
{{- $live := lookup "admissionregistration.k8s.io/v1" (print . "WebhookConfiguration") "" "devicegate" }}
{{- $source := dig "metadata" "annotations" "devicegate.io/certificates" $.Values.certificates.source $live }}
{{- range $live.webhooks }}
{{- if and (ne $source $.Values.certificates.source) (has "Fail" (list .failurePolicy $.Values.webhook.failurePolicy)) }}
{{- fail "calls fail while certificates.source changes; first upgrade with webhook.failurePolicy=Ignore, and keep that for the change (see certs/README.md)" }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
