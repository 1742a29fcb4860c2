# Each piece of advice, and its nearest harmless neighbour.
apiVersion: devicegate.io/v1
kind: TestSuite
cases:
  - name: a surging DaemonSet
    object:
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: a}
      spec:
        updateStrategy: {rollingUpdate: {maxSurge: 1}}
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: warn, rules: [surging-gpu-workload], message: "can stick; use maxSurge: 0"}
  - name: a DaemonSet by default
    object:
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: a}
      spec:
        updateStrategy: {}
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: allow}
  - name: one without a GPU
    object:
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: a}
      spec:
        updateStrategy: {rollingUpdate: {maxSurge: 1}}
        template: {metadata: {labels: {app: a}}, spec: {containers: [{name: c, image: i}]}}
    expect: {outcome: allow}
  - name: one on OnDelete
    object:
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: a}
      spec:
        updateStrategy: {type: OnDelete, rollingUpdate: {maxSurge: 1}}
        template:
          metadata: {labels: {app: a}}
          spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: allow}
  - name: a canary by default
    object:
      apiVersion: argoproj.io/v1alpha1
      kind: Rollout
      metadata: {name: a}
      spec:
        strategy: {canary: {}}
        template: {spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}}
    expect: {outcome: warn, rules: [surging-gpu-workload]}
  - name: a canary without surge
    object:
      apiVersion: argoproj.io/v1alpha1
      kind: Rollout
      metadata: {name: a}
      spec:
        strategy: {canary: {maxSurge: 0}}
        template: {spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}}
    expect: {outcome: allow}
  - name: blue and green
    object:
      apiVersion: argoproj.io/v1alpha1
      kind: Rollout
      metadata: {name: a}
      spec:
        strategy: {blueGreen: {}}
        template: {spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}}
    expect: {outcome: warn, rules: [surging-gpu-workload], message: "beside the old ones"}
  - name: a canary with spares
    object:
      apiVersion: argoproj.io/v1alpha1
      kind: Rollout
      metadata: {name: a, annotations: {devicegate.io/allow-surge: "true"}}
      spec:
        strategy: {canary: {}}
        template: {spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}}
    expect: {outcome: allow}
  - name: a RayService that surges
    object:
      apiVersion: ray.io/v1
      kind: RayService
      metadata: {name: a}
      spec:
        upgradeStrategy: {clusterUpgradeOptions: {maxSurgePercent: 20}}
        rayClusterConfig: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}
    expect: {outcome: warn, rules: [surging-gpu-workload], message: "keep that share"}
  - name: blue and green with spares
    object:
      apiVersion: argoproj.io/v1alpha1
      kind: Rollout
      metadata: {name: a, annotations: {devicegate.io/allow-surge: "true"}}
      spec:
        strategy: {blueGreen: {}}
        template: {spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}}
    expect: {outcome: allow}
  - name: a LeaderWorkerSet that surges
    object:
      apiVersion: leaderworkerset.x-k8s.io/v1
      kind: LeaderWorkerSet
      metadata: {name: a}
      spec:
        rolloutStrategy: {rollingUpdateConfiguration: {maxSurge: 1}}
        leaderWorkerTemplate:
          workerTemplate: {spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]}}
    expect: {outcome: warn, rules: [surging-gpu-workload]}
  - name: a PodGroup with claims
    object:
      apiVersion: scheduling.k8s.io/v1beta1
      kind: PodGroup
      metadata: {name: g}
      spec: {resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]}
    expect: {outcome: warn, rules: [podgroup-claims]}
  - name: a Workload with claims
    object:
      apiVersion: scheduling.k8s.io/v1beta1
      kind: Workload
      metadata: {name: a}
      spec: {podGroupTemplates: [{resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]}]}
    expect: {outcome: warn, rules: [podgroup-claims]}
  - name: a PodGroup without
    object: {apiVersion: scheduling.k8s.io/v1beta1, kind: PodGroup, metadata: {name: a}, spec: {resourceClaims: []}}
    expect: {outcome: allow}
  - name: a pod that does not repeat the claim
    given:
      - apiVersion: scheduling.k8s.io/v1beta1
        kind: PodGroup
        metadata: {name: g}
        spec: {resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: other}]
        schedulingGroup: {podGroupName: g}
    expect: {outcome: warn, rules: [podgroup-claims]}
  - name: a pod that does
    given:
      - apiVersion: scheduling.k8s.io/v1beta1
        kind: PodGroup
        metadata: {name: g}
        spec: {resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i}]
        resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
        schedulingGroup: {podGroupName: g}
    expect: {outcome: allow}
  - name: an NVIDIA GPU in a user namespace
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}], hostUsers: false}
    expect: {outcome: warn, rules: [gpu-user-namespace]}
  - name: the same by claim
    given:
      - apiVersion: resource.k8s.io/v1
        kind: ResourceClaimTemplate
        metadata: {name: gpu}
        spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i}], resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}], hostUsers: false}
    expect: {outcome: warn, rules: [gpu-user-namespace]}
  - name: another maker's GPU, and NVIDIA's NIC
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i, resources: {limits: {amd.com/gpu: 1, nvidia.com/hostdev: 1}}}], hostUsers: false}
    expect: {outcome: allow}
  - name: a class of NVIDIA's driver
    given:
      - apiVersion: resource.k8s.io/v1
        kind: ResourceClaimTemplate
        metadata: {name: gpu}
        spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: big}}]}}}
      - apiVersion: resource.k8s.io/v1
        kind: DeviceClass
        metadata: {name: big}
        spec: {selectors: [{cel: {expression: "device.driver == 'gpu.nvidia.com'"}}]}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i}], resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}], hostUsers: false}
    expect: {outcome: warn, rules: [gpu-user-namespace]}
  - name: a class of AMD's
    given:
      - apiVersion: resource.k8s.io/v1
        kind: ResourceClaimTemplate
        metadata: {name: gpu}
        spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: big}}]}}}
      - apiVersion: resource.k8s.io/v1
        kind: DeviceClass
        metadata: {name: big}
        spec: {selectors: [{cel: {expression: "device.driver == 'gpu.amd.com'"}}]}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i}], resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}], hostUsers: false}
    expect: {outcome: allow}
  - name: the host's users
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}], hostUsers: true}
    expect: {outcome: allow}
  - name: a whole set of selectors
    given:
      - kind: "compute#reservation"
        name: r
        specificReservationRequired: true
        specificReservation: {instanceProperties: {guestAccelerators: [{acceleratorType: nvidia-tesla-t4}]}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        nodeSelector:
          cloud.google.com/reservation-name: r
          cloud.google.com/reservation-affinity: specific
          cloud.google.com/gke-accelerator: nvidia-tesla-t4
    expect: {outcome: allow}
  - name: a name without an affinity
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i}], nodeSelector: {cloud.google.com/reservation-name: r}}
    expect: {outcome: warn, rules: [gke-reservation]}
  - name: an affinity without a name
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i}], nodeSelector: {cloud.google.com/reservation-affinity: specific}}
    expect: {outcome: warn, rules: [gke-reservation]}
  - name: a name with any
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i}]
        nodeSelector: {cloud.google.com/reservation-name: r, cloud.google.com/reservation-affinity: any}
    expect: {outcome: warn, rules: [gke-reservation]}
  - name: a GPU without its type
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        nodeSelector: {cloud.google.com/reservation-name: r, cloud.google.com/reservation-affinity: specific}
    expect: {outcome: warn, rules: [gke-reservation]}
  - name: a type without a GPU
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i}]
        nodeSelector:
          cloud.google.com/reservation-name: r
          cloud.google.com/reservation-affinity: specific
          cloud.google.com/gke-accelerator: nvidia-tesla-t4
    expect: {outcome: warn, rules: [gke-reservation]}
  - name: a TPU without a topology
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i}]
        nodeSelector:
          cloud.google.com/reservation-name: r
          cloud.google.com/reservation-affinity: specific
          cloud.google.com/gke-tpu-accelerator: tpu-v5
    expect: {outcome: warn, rules: [gke-reservation]}
  - name: a GPU and a TPU
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        nodeSelector:
          cloud.google.com/reservation-name: r
          cloud.google.com/reservation-affinity: specific
          cloud.google.com/gke-accelerator: nvidia-tesla-t4
          cloud.google.com/gke-tpu-accelerator: tpu-v5
    expect: {outcome: warn, rules: [gke-reservation], message: both}
  - name: an affinity for none
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: i}], nodeSelector: {cloud.google.com/reservation-affinity: none}}
    expect: {outcome: allow}
  - name: a NIC and no type
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {rdma/hca: 1}}}]
        nodeSelector: {cloud.google.com/reservation-name: r, cloud.google.com/reservation-affinity: specific}
    expect: {outcome: allow}
  - name: a GPU whose type a compute class picks
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        nodeSelector:
          cloud.google.com/reservation-name: r
          cloud.google.com/reservation-affinity: specific
          cloud.google.com/compute-class: mine
    expect: {outcome: allow}
  - name: a GPU in the class Accelerator
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        nodeSelector:
          cloud.google.com/reservation-name: r
          cloud.google.com/reservation-affinity: specific
          cloud.google.com/compute-class: Accelerator
    expect: {outcome: warn, rules: [gke-reservation]}
  - name: a GPU whose type comes by node affinity
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, resources: {limits: {nvidia.com/gpu: 1}}}]
        nodeSelector:
          cloud.google.com/reservation-name: r
          cloud.google.com/reservation-affinity: specific
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [{key: cloud.google.com/gke-accelerator, operator: In, values: [nvidia-l4]}]}]
    expect: {outcome: allow}
  - name: a DaemonSet that watches a reservation's GPUs
    object:
      apiVersion: apps/v1
      kind: DaemonSet
      metadata: {name: a}
      spec:
        template:
          spec:
            containers: [{name: c}]
            nodeSelector:
              cloud.google.com/reservation-name: r
              cloud.google.com/reservation-affinity: specific
              cloud.google.com/gke-accelerator: nvidia-l4
    expect: {outcome: allow}
  - name: a TPU without its type
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, resources: {limits: {google.com/tpu: 4}}}]
        nodeSelector:
          cloud.google.com/reservation-name: r
          cloud.google.com/reservation-affinity: specific
    expect: {outcome: warn, rules: [gke-reservation], message: "the TPU's type"}
  - name: a TPU from a reservation of GPUs
    given:
      - kind: "compute#reservation"
        name: r
        specificReservation: {instanceProperties: {guestAccelerators: [{acceleratorType: nvidia-l4}]}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, resources: {limits: {google.com/tpu: 4}}}]
        nodeSelector:
          cloud.google.com/reservation-name: r
          cloud.google.com/reservation-affinity: specific
          cloud.google.com/gke-tpu-accelerator: tpu-v5p-slice
          cloud.google.com/gke-tpu-topology: 2x2x1
    expect: {outcome: warn, rules: [gke-reservation], message: holds nvidia-l4}
  - name: no reservation
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        nodeSelector: {cloud.google.com/gke-accelerator: nvidia-tesla-t4}
    expect: {outcome: allow}
  - name: a reservation that cannot be picked
    given:
      - kind: "compute#reservation"
        name: r
        specificReservationRequired: false
        specificReservation: {instanceProperties: {guestAccelerators: [{acceleratorType: nvidia-tesla-t4}]}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        nodeSelector:
          cloud.google.com/reservation-name: r
          cloud.google.com/reservation-affinity: specific
          cloud.google.com/gke-accelerator: nvidia-tesla-t4
    expect: {outcome: warn, rules: [gke-reservation], message: specificReservationRequired}
  - name: a reservation of another GPU
    given:
      - kind: "compute#reservation"
        name: r
        specificReservationRequired: true
        specificReservation: {instanceProperties: {guestAccelerators: [{acceleratorType: nvidia-l4}]}}
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec:
        containers: [{name: c, image: i, resources: {limits: {nvidia.com/gpu: 1}}}]
        nodeSelector:
          cloud.google.com/reservation-name: r
          cloud.google.com/reservation-affinity: specific
          cloud.google.com/gke-accelerator: nvidia-tesla-t4
    expect: {outcome: warn, rules: [gke-reservation], message: "holds nvidia-l4"}
  - name: zero replicas on CPU alone
    object:
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: a}
      spec: {scaleTargetRef: {kind: Deployment, name: a}, minReplicas: 0, metrics: [{type: Resource}]}
    expect: {outcome: warn, rules: [hpa-scale-to-zero]}
  - name: zero replicas with an external metric
    object:
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: a}
      spec: {scaleTargetRef: {kind: Deployment, name: a}, minReplicas: 0, metrics: [{type: Resource}, {type: External}]}
    expect: {outcome: allow}
  - name: one replica
    object:
      apiVersion: autoscaling/v2
      kind: HorizontalPodAutoscaler
      metadata: {name: a}
      spec: {scaleTargetRef: {kind: Deployment, name: a}, minReplicas: 1}
    expect: {outcome: allow}
  - name: Ingress NGINX's class
    object:
      apiVersion: networking.k8s.io/v1
      kind: IngressClass
      metadata: {name: nginx}
      spec: {controller: k8s.io/ingress-nginx}
    expect: {outcome: warn, rules: [ingress-nginx]}
  - name: another controller's class named nginx
    object:
      apiVersion: networking.k8s.io/v1
      kind: IngressClass
      metadata: {name: nginx}
      spec: {controller: nginx.org/ingress-controller}
    expect: {outcome: allow}
  - name: its image
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: "example.com:5000/ingress-nginx/controller:v1@sha256:0"}]}
    expect: {outcome: warn, rules: [ingress-nginx]}
  - name: another NGINX's image
    object: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: c, image: "nginx/nginx-ingress:5"}]}}
    expect: {outcome: allow}
  - name: its annotation
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: a, annotations: {nginx.ingress.kubernetes.io/rewrite-target: /}}
      spec: {ingressClassName: nginx}
    expect: {outcome: warn, rules: [ingress-nginx]}
  - name: its annotation under its class
    given:
      - apiVersion: networking.k8s.io/v1
        kind: IngressClass
        metadata: {name: nginx}
        spec: {controller: k8s.io/ingress-nginx}
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: a, annotations: {nginx.ingress.kubernetes.io/rewrite-target: /}}
      spec: {ingressClassName: nginx}
    expect: {outcome: warn, rules: [ingress-nginx]}
  - name: its annotation on a Service
    object:
      apiVersion: v1
      kind: Service
      metadata: {name: a, annotations: {nginx.ingress.kubernetes.io/rewrite-target: /}}
      spec: {}
    expect: {outcome: allow}
  - name: the class name alone
    object: {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: a}, spec: {ingressClassName: nginx}}
    expect: {outcome: allow}
  - name: its annotation under another controller
    given:
      - apiVersion: networking.k8s.io/v1
        kind: IngressClass
        metadata: {name: nginx}
        spec: {controller: traefik.io/ingress-controller}
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: a, annotations: {nginx.ingress.kubernetes.io/rewrite-target: /}}
      spec: {ingressClassName: nginx}
    expect: {outcome: allow}
  - name: its annotation under another controller, named by the older annotation
    given:
      - apiVersion: networking.k8s.io/v1
        kind: IngressClass
        metadata: {name: traefik, annotations: {ingressclass.kubernetes.io/is-default-class: "false"}}
        spec: {controller: traefik.io/ingress-controller}
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: a, annotations: {nginx.ingress.kubernetes.io/rewrite-target: /, kubernetes.io/ingress.class: traefik}}
    expect: {outcome: allow}
  - name: its annotation under another controller that is the default
    given:
      - apiVersion: networking.k8s.io/v1
        kind: IngressClass
        metadata: {name: traefik, annotations: {ingressclass.kubernetes.io/is-default-class: "true"}}
        spec: {controller: traefik.io/ingress-controller}
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: a, annotations: {nginx.ingress.kubernetes.io/rewrite-target: /}}
    expect: {outcome: allow}
  - name: its annotation beside another controller that is not the default
    given:
      - apiVersion: networking.k8s.io/v1
        kind: IngressClass
        metadata: {name: traefik, annotations: {ingressclass.kubernetes.io/is-default-class: "false"}}
        spec: {controller: traefik.io/ingress-controller}
    object:
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata: {name: a, annotations: {nginx.ingress.kubernetes.io/rewrite-target: /}}
    expect: {outcome: warn, rules: [ingress-nginx]}
  - name: a repackaging of its image
    object: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: c, image: "rancher/nginx-ingress-controller:1"}]}}
    expect: {outcome: warn, rules: [ingress-nginx]}
  - name: kube-dns, though kube-system is exempt
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a, namespace: kube-system}
      spec: {containers: [{name: c, image: "example.com/dns/k8s-dns-kube-dns:1.23"}]}
    expect: {outcome: warn, rules: [kube-dns]}
  - name: CoreDNS's Service
    object: {apiVersion: v1, kind: Service, metadata: {name: kube-dns}, spec: {}}
    expect: {outcome: allow}
  - name: the node cache
    object:
      apiVersion: v1
      kind: Pod
      metadata: {name: a}
      spec: {containers: [{name: c, image: "example.com/dns/k8s-dns-node-cache:1.23"}]}
    expect: {outcome: allow}
  - name: ipvs
    object: {apiVersion: kubeproxy.config.k8s.io/v1alpha1, kind: KubeProxyConfiguration, mode: ipvs}
    expect: {outcome: warn, rules: [kube-proxy-ipvs], message: "1.43"}
  - name: nftables
    object: {apiVersion: kubeproxy.config.k8s.io/v1alpha1, kind: KubeProxyConfiguration, mode: nftables}
    expect: {outcome: allow}
  - name: ipvs in the ConfigMap
    object:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: kube-proxy, namespace: kube-system}
      data: {config.conf: "kind: KubeProxyConfiguration\nmode: \"ipvs\"\n"}
    expect: {outcome: warn, rules: [kube-proxy-ipvs]}
  - name: an unused ipvs section
    object:
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: kube-proxy, namespace: kube-system}
      data: {config.conf: "kind: KubeProxyConfiguration\nipvs: {scheduler: rr}\n# mode: ipvs\nmode: \"\"\n"}
    expect: {outcome: allow}
