apiVersion: v1
kind: ConfigMap
{{ include "devicegate.metadata" (list . "devicegate") }}
data:
  policy.yaml: | {{- include "devicegate.policy" . | nindent 4 }}
