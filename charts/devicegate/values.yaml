# docs/operations.md says how to install and run this chart. docs/glossary.md explains the words.

image:
  # No image is published. Build the Dockerfile, push the image to your registry, and write its name here.
  repository: devicegate
  # If this is empty, the tag is the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The most that any rule may do, whatever the policy or a namespace's label says:
#   enforce   deny or patch requests
#   warn      admit them with a warning
#   audit     admit them in silence, and only record the findings; this is the dry run
#   disabled  do nothing
mode: enforce

# The policy file, without its apiVersion and kind. docs/policy.md describes it. The pods pick up a change
# without a restart. The release's own namespace is always exempt from the rules.
policy: {}

webhook:
  # While no replica answers, Fail refuses the requests that an enforced rule might deny or patch, and
  # Ignore admits them. All other requests are admitted in either case.
  failurePolicy: Fail
  # Custom resources that the webhook and the audit judge too, such as rayclusters.ray.io.
  customResources: []
  # Annotations for the two webhook configurations. On AKS, set admissions.enforcer/disabled: "true" here,
  # or AKS will edit their namespace selectors.
  annotations: {}

certificates:
  # Where the webhook's TLS certificate comes from: self, certManager or secret. With self, the server makes
  # and renews it. certs/README.md says which to choose.
  source: self
  # For the source certManager, you can name an issuer of your own, such as {kind: ClusterIssuer, name: internal}.
  issuerRef: {}
  # For the source secret, give the name of a kubernetes.io/tls Secret, and the CA that signed it in PEM.
  secretName: ""
  caBundle: ""
  # If you name a ConfigMap with a ca.crt here, only clients with a certificate from that CA can connect.
  clientCAConfigMap: ""

replicas: 2
# The pods' port for the API server's calls. A private GKE cluster lets the API server reach only 443 and
# 10250 on a node. On EKS Fargate the kubelet has 10250, so choose another port there, such as 10260.
port: 10250
# The pods' port for probes and metrics.
adminPort: 8080
# Set this if the control plane cannot reach the pods' network. You then need another port, since the kubelet
# has 10250, and the namespace needs the privileged Pod Security level.
hostNetwork: false
# A pod that is told to stop goes on serving for this long, until every API server has noticed.
shutdownDelaySeconds: 10
# If this is true, the pods write a line of JSON for each review to standard output.
decisionLog: false
# One of error, warn, info and debug.
logLevel: info

# These are enough for a cluster of 150,000 pods; docs/performance.md has the measurements. There is no CPU
# limit, because throttling would slow down every review.
resources:
  requests: {cpu: 50m, memory: 160Mi}
  limits: {memory: 512Mi}

# If this is empty, the chart makes a PriorityClass of its own, above any that a workload is likely to have.
priorityClassName: ""
nodeSelector: {kubernetes.io/os: linux}
tolerations: []
affinity: {}
podAnnotations: {}
podLabels: {}

# A CronJob that runs `devicegate audit`. docs/audit.md describes its report.
audit:
  enabled: false
  schedule: "17 3 * * *"
  # If this is true, the findings are stored in the cluster as Reports. That needs the CRDs of OpenReports.
  writeReports: false
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 512Mi}

monitoring:
  # A ServiceMonitor, and a PrometheusRule with alerts. Both need the CRDs of the Prometheus Operator.
  serviceMonitor: false
  alerts: false
  # A ConfigMap with a dashboard, which Grafana's sidecar picks up.
  dashboard: false
  # The labels by which your Prometheus selects the ServiceMonitor and the PrometheusRule.
  labels: {}

networkPolicy:
  enabled: false
  # Who may reach each of the two ports, as a list of NetworkPolicy peers. An empty list allows everybody.
  webhookFrom: []
  adminFrom: []
