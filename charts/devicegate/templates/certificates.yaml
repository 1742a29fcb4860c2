{{- if eq .Values.certificates.source "self" }}
{{- /* The server fills it. It is here so that an uninstall removes it. */}}
apiVersion: v1
kind: Secret
{{ include "devicegate.metadata" (list . "devicegate-certificates") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "devicegate.metadata" (list . "devicegate") }}
rules:
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [devicegate-certificates]
    verbs: [get, create, update, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "devicegate.metadata" (list . "devicegate") }}
{{ include "devicegate.binding" (list . "devicegate" "Role") }}
{{- else if eq .Values.certificates.source "certManager" }}
{{- if not .Values.certificates.issuerRef }}
{{- /* A CA that outlives its leaves, so that renewing one never changes caBundle. */}}
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "devicegate.metadata" (list . "devicegate-root") }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "devicegate.metadata" (list . "devicegate-ca") }}
spec:
  isCA: true
  commonName: devicegate
  duration: 87600h
  secretName: devicegate-ca
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {kind: Issuer, name: devicegate-root}
---
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "devicegate.metadata" (list . "devicegate") }}
spec:
  ca: {secretName: devicegate-ca}
---
{{- end }}
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "devicegate.metadata" (list . "devicegate") }}
spec:
  dnsNames: [devicegate.{{ .Release.Namespace }}.svc]
  secretName: devicegate-tls
  privateKey: {algorithm: ECDSA}
  issuerRef: {{ .Values.certificates.issuerRef | default (dict "kind" "Issuer" "name" "devicegate") | toJson }}
{{- end }}
