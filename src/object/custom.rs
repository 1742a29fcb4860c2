//! All that devicegate knows of particular custom resources, as one table.
//!
//! A kind needs no row to be judged. In any other kind, each mapping with a list of `containers` is
//! taken for a pod spec.

use std::sync::LazyLock;

use super::kind::{Gvk, Resource};
use super::surge_settings::{SurgeSettings, UnsetSurge};

/// One row of [`CUSTOM_KINDS`].
#[derive(Debug)]
pub struct CustomKind {
    pub resource: Resource,
    pub listing: Listing,
    /// Whether its pod specs are known to have Kubernetes' schema. If so, one that cannot be read is
    /// an error.
    pub has_pod_schema: bool,
    /// Whether another object can give its containers their devices, as a TrainJob does for a runtime.
    pub gets_devices_elsewhere: bool,
    pub layout: Layout,
    /// Where it says how its rollouts surge, if they can.
    pub surge: Option<SurgeSettings>,
    /// Where it keeps other objects that its controller creates.
    pub nesting: Option<Nesting>,
}

/// Whether an audit lists a kind, in a cluster that serves it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Listing {
    Never,
    /// An audit that is forbidden to list it says so, and is still complete.
    IfAllowed,
    Always,
}

/// How a kind describes its pods.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// Each mapping with a list of `containers` is a pod spec.
    PodSpecs,
    /// Likewise, but a controller merges them with the pod specs of other objects.
    BasePodSpecs,
    InferenceService,
    LlmInferenceService,
    NimService,
    NimPipeline,
    /// It only describes, limits, matches or copies the pods of other objects.
    NoPods,
}

/// Where a kind keeps other objects. In a path, `*` stands for each item of a list.
#[derive(Clone, Copy, Debug)]
pub enum Nesting {
    /// The path leads to whole objects.
    Objects(&'static str),
    /// The path leads to Kyverno's `generate`, which has the object's type and name beside `data`.
    KyvernoGenerate(&'static str),
    /// The path leads to the spec of an Open Cluster Management ConfigurationPolicy.
    ConfigurationPolicy(&'static str),
}

const KSERVE: &str = "serving.kserve.io";
const OCM_POLICY: &str = "policy.open-cluster-management.io";

pub const SERVING_RUNTIMES: Resource =
    Resource::namespaced(KSERVE, "ServingRuntime", "servingruntimes");
pub const CLUSTER_SERVING_RUNTIMES: Resource =
    Resource::cluster(KSERVE, "ClusterServingRuntime", "clusterservingruntimes");

/// The table. It also has PodTemplate, which is built in but is read like a custom resource.
#[rustfmt::skip]
pub static CUSTOM_KINDS: &[CustomKind] = &[
    kind("", "PodTemplate", "podtemplates"),
    workload("apps.kruise.io", "CloneSet", "clonesets")
        .surging(SurgeSettings::at("spec.updateStrategy")),
    kind("apps.kruise.io", "DaemonSet", "daemonsets")
        .surging(SurgeSettings::at("spec.updateStrategy.rollingUpdate")),
    kind("apps.nvidia.com", "NIMPipeline", "nimpipelines")
        .laid_out(Layout::NimPipeline),
    kind("apps.nvidia.com", "NIMService", "nimservices")
        .laid_out(Layout::NimService)
        .listed_if_allowed(),
    workload("apps.openshift.io", "DeploymentConfig", "deploymentconfigs")
        .surging(SurgeSettings::on_by_default_at("spec.strategy.rollingParams")),
    workload("argoproj.io", "Rollout", "rollouts")
        .surging(SurgeSettings {
            doubling_strategies: &["spec.strategy.blueGreen", "spec.strategy.canary.trafficRouting"],
            ..SurgeSettings::on_by_default_at("spec.strategy.canary")
        }),
    workload("batch.volcano.sh", "CronJob", "cronjobs"),
    workload("batch.volcano.sh", "Job", "jobs"),
    workload("disaggregatedset.x-k8s.io", "DisaggregatedSet", "disaggregatedsets"),
    workload("jobset.x-k8s.io", "JobSet", "jobsets"),
    workload("kubeflow.org", "JAXJob", "jaxjobs"),
    workload("kubeflow.org", "MPIJob", "mpijobs"),
    workload("kubeflow.org", "PaddleJob", "paddlejobs"),
    workload("kubeflow.org", "PyTorchJob", "pytorchjobs"),
    workload("kubeflow.org", "TFJob", "tfjobs"),
    workload("kubeflow.org", "XGBoostJob", "xgboostjobs"),
    kind("kubernetes.crossplane.io", "Object", "objects")
        .nesting(Nesting::Objects("spec.forProvider.manifest")),
    kind("kubernetes.m.crossplane.io", "Object", "objects")
        .nesting(Nesting::Objects("spec.forProvider.manifest")),
    kind("kyverno.io", "ClusterPolicy", "clusterpolicies")
        .laid_out(Layout::NoPods)
        .nesting(Nesting::KyvernoGenerate("spec.rules.*.generate")),
    kind("kyverno.io", "Policy", "policies")
        .laid_out(Layout::NoPods)
        .nesting(Nesting::KyvernoGenerate("spec.rules.*.generate")),
    workload("leaderworkerset.x-k8s.io", "LeaderWorkerSet", "leaderworkersets")
        .surging(SurgeSettings::at("spec.rolloutStrategy.rollingUpdateConfiguration")),
    kind("orchestration.aibrix.ai", "RayClusterFleet", "rayclusterfleets")
        .listed_if_allowed()
        .surging(SurgeSettings::at("spec.strategy.rollingUpdate")),
    kind(OCM_POLICY, "ConfigurationPolicy", "configurationpolicies")
        .laid_out(Layout::NoPods)
        .nesting(Nesting::ConfigurationPolicy("spec")),
    kind(OCM_POLICY, "Policy", "policies")
        .laid_out(Layout::NoPods)
        .nesting(Nesting::ConfigurationPolicy("spec.policy-templates.*.objectDefinition.spec")),
    workload("ray.io", "RayCluster", "rayclusters"),
    workload("ray.io", "RayCronJob", "raycronjobs"),
    workload("ray.io", "RayJob", "rayjobs"),
    workload("ray.io", "RayService", "rayservices")
        .surging(SurgeSettings {
            surge_key: "maxSurgePercent",
            if_unset: UnsetSurge::Doubles {
                instead: "set upgradeStrategy.type: None, under which you replace the cluster yourself",
            },
            advice: "keep that share of its accelerators free",
            ..SurgeSettings::at("spec.upgradeStrategy.clusterUpgradeOptions")
        }),
    workload("serving.knative.dev", "Service", "services")
        .surging(SurgeSettings {
            if_unset: UnsetSurge::Doubles {
                instead: "use a Deployment, since Knative always starts a new revision beside the old one",
            },
            ..SurgeSettings::at("spec.template")
        }),
    workload_of(CLUSTER_SERVING_RUNTIMES)
        .laid_out(Layout::BasePodSpecs),
    workload(KSERVE, "InferenceService", "inferenceservices")
        .laid_out(Layout::InferenceService)
        .surging(SurgeSettings::at("spec.predictor.deploymentStrategy.rollingUpdate")),
    workload(KSERVE, "LLMInferenceService", "llminferenceservices")
        .laid_out(Layout::LlmInferenceService)
        .surging(SurgeSettings::at("spec.rolloutStrategy")),
    kind(KSERVE, "LLMInferenceServiceConfig", "llminferenceserviceconfigs")
        .laid_out(Layout::BasePodSpecs),
    kind_of(SERVING_RUNTIMES)
        .laid_out(Layout::BasePodSpecs)
        .listed_if_allowed(),
    kind("template.openshift.io", "Template", "templates")
        .nesting(Nesting::Objects("objects.*")),
    workload_of(Resource::cluster("trainer.kubeflow.org", "ClusterTrainingRuntime", "clustertrainingruntimes"))
        .getting_devices_elsewhere(),
    kind("trainer.kubeflow.org", "TrainJob", "trainjobs")
        .listed_if_allowed(),
    workload("trainer.kubeflow.org", "TrainingRuntime", "trainingruntimes")
        .getting_devices_elsewhere(),
    kind("work.karmada.io", "Work", "works")
        .nesting(Nesting::Objects("spec.workload.manifests.*")),
    kind("work.open-cluster-management.io", "ManifestWork", "manifestworks")
        .nesting(Nesting::Objects("spec.workload.manifests.*")),
    workload("workload.codeflare.dev", "AppWrapper", "appwrappers")
        .nesting(Nesting::Objects("spec.components.*.template")),
];

/// In these API groups, a kind without a row has the layout [`Layout::NoPods`].
const GROUPS_WITHOUT_PODS: &[&str] = &[
    "",
    "apps",
    "apiextensions.k8s.io",
    "auto.gke.io",
    "autoscaling.k8s.io",
    "autoscaling.openshift.io",
    "karpenter.sh",
    "kueue.x-k8s.io",
    "kyverno.io",
    "metrics.k8s.io",
    "quota.openshift.io",
    "resource.k8s.io",
    "scheduling.k8s.io",
    "scheduling.run.ai",
    "scheduling.volcano.sh",
];

/// The custom resources whose pod specs are known to have Kubernetes' schema.
pub static CUSTOM_WORKLOADS: LazyLock<Vec<Resource>> = LazyLock::new(|| {
    let workloads = CUSTOM_KINDS.iter().filter(|row| row.has_pod_schema);
    workloads.map(|row| row.resource).collect()
});

pub fn row_of(gvk: &Gvk) -> Option<&'static CustomKind> {
    CUSTOM_KINDS.iter().find(|row| row.resource.serves(gvk))
}

/// The layout of any kind but a built-in workload.
pub fn layout_of(gvk: &Gvk) -> Layout {
    match row_of(gvk) {
        Some(row) => row.layout,
        None if GROUPS_WITHOUT_PODS.contains(&gvk.group.as_str()) => Layout::NoPods,
        None => Layout::PodSpecs,
    }
}

/// A row that says nothing yet: its objects are read like those of a kind without a row.
const fn kind_of(resource: Resource) -> CustomKind {
    CustomKind {
        resource,
        listing: Listing::Never,
        has_pod_schema: false,
        gets_devices_elsewhere: false,
        layout: Layout::PodSpecs,
        surge: None,
        nesting: None,
    }
}

const fn kind(group: &'static str, kind: &'static str, plural: &'static str) -> CustomKind {
    kind_of(Resource::namespaced(group, kind, plural))
}

/// A row for a kind that holds real pod specs, and that every audit lists.
const fn workload_of(resource: Resource) -> CustomKind {
    CustomKind {
        listing: Listing::Always,
        has_pod_schema: true,
        ..kind_of(resource)
    }
}

const fn workload(group: &'static str, kind: &'static str, plural: &'static str) -> CustomKind {
    workload_of(Resource::namespaced(group, kind, plural))
}

impl CustomKind {
    const fn laid_out(self, layout: Layout) -> Self {
        Self { layout, ..self }
    }

    const fn getting_devices_elsewhere(self) -> Self {
        Self {
            gets_devices_elsewhere: true,
            ..self
        }
    }

    const fn listed_if_allowed(self) -> Self {
        Self {
            listing: Listing::IfAllowed,
            ..self
        }
    }

    const fn surging(self, settings: SurgeSettings) -> Self {
        Self {
            surge: Some(settings),
            ..self
        }
    }

    const fn nesting(self, nesting: Nesting) -> Self {
        Self {
            nesting: Some(nesting),
            ..self
        }
    }
}
