apiVersion: v1
kind: Service
{{ include "devicegate.metadata" (list . "devicegate") }}
spec:
  selector: {{- include "devicegate.selector" . | nindent 4 }}
  ports:
    - {name: webhook, port: {{ .Values.port }}, targetPort: webhook}
    - {name: admin, port: {{ .Values.adminPort }}, targetPort: admin}
{{- if .Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "devicegate.metadata" (list . "devicegate") }}
spec:
  podSelector:
    matchLabels: {{- include "devicegate.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: {{ .Values.port }}}]
      from: {{ toJson .Values.networkPolicy.webhookFrom }}
    - ports: [{port: {{ .Values.adminPort }}}]
      from: {{ toJson .Values.networkPolicy.adminFrom }}
{{- end }}
