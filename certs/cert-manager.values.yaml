# helm install devicegate charts/devicegate -n devicegate -f certs/cert-manager.values.yaml
certificates:
  source: certManager
  # Without this, the chart makes a CA of its own. The issuer must put ca.crt in the Secret.
  issuerRef: {kind: ClusterIssuer, name: internal}
