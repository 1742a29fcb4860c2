image:
  # Build the Dockerfile, push it to your registry, and name it here.
  repository: devicegate
  # The chart's appVersion by default.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The most that any rule may do: enforce, warn, audit (the dry run) or disabled. No label can lift it.
mode: enforce

# The policy file, without apiVersion and kind. It reloads without a restart. The release's own
# namespace is always exempt.
policy: {}

webhook:
  # What becomes of a request that an enforced rule could deny or patch while no replica answers.
  # Every other request is admitted then, whatever this says.
  failurePolicy: Fail
  # Custom resources to judge as well, such as rayclusters.ray.io. The audit reads them too.
  customResources: []
  # On AKS, set admissions.enforcer/disabled: "true" here, or it will edit the selectors.
  annotations: {}

certificates:
  # self, certManager or secret. certs/README.md says which to choose.
  source: self
  # For certManager: an issuer of your own, such as {kind: ClusterIssuer, name: internal}.
  issuerRef: {}
  # For secret: a kubernetes.io/tls Secret, and the CA that signed it, in PEM.
  secretName: ""
  caBundle: ""
  # A ConfigMap with a ca.crt. When set, only clients with a certificate from that CA may connect.
  clientCAConfigMap: ""

replicas: 2
# A private GKE cluster lets the API server reach only 443 and 10250 on a node. On EKS Fargate, 10250 is
# the kubelet's, so choose another there, such as 10260.
port: 10250
adminPort: 8080
# For a control plane that cannot reach pods. It needs another port, since the kubelet has 10250, and a
# namespace at the privileged Pod Security level.
hostNetwork: false
shutdownDelaySeconds: 10
# Writes a line of JSON for each review to standard output.
decisionLog: false
logLevel: info

# docs/performance.md has the measurements behind these. There is no CPU limit, since throttling would
# add to the latency of every review.
resources:
  requests: {cpu: 50m, memory: 160Mi}
  limits: {memory: 512Mi}

# By default the chart makes a class of its own, above any that a workload is likely to have.
priorityClassName: ""
nodeSelector: {kubernetes.io/os: linux}
tolerations: []
affinity: {}
podAnnotations: {}
podLabels: {}

audit:
  enabled: false
  schedule: "17 3 * * *"
  # Needs the OpenReports CRDs.
  writeReports: false
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 512Mi}

monitoring:
  # These two need the Prometheus Operator's CRDs.
  serviceMonitor: false
  alerts: false
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard: false
  # Labels by which your Prometheus selects the first two.
  labels: {}

networkPolicy:
  enabled: false
  # Who may reach each port, as NetworkPolicy peers. An empty list lets anyone.
  webhookFrom: []
  adminFrom: []
