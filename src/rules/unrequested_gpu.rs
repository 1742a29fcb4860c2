//! NVIDIA's container runtime gives a container the GPUs that `NVIDIA_VISIBLE_DEVICES` names. In a pod
//! that asks for no GPU, that is a third path to one, of which no scheduler and no quota knows.

use memchr::memmem;
use serde_json::{Value, json};

use super::support::canary::{self, Canary, CanaryContext};
use super::support::expressions::{HAS_CLAIM, containers_of, has_resource};
use super::support::routing::{DEVICE_FIELDS, Requests, Routing, if_new_or_changed};
use super::support::twin::{MirrorOptions, Twin};
use super::support::{Check, Context, Findings, Release, Rule, RunsIn, variables};
use crate::cel::{self, fill};
use crate::field::FieldPath;
use crate::object::{Object, PODS, Pod};
use crate::policy::{DeviceKind, Mode, Policy};
use crate::text::shorten;

pub const RULE: Rule = Rule {
    added_in: Release::V0_2_0,
    runs_in: RunsIn::ADMISSION_ONCE_ENFORCED,
    routing,
    twin: Some(twin),
    canary: Some(canary),
    ..Rule::new(
        "unrequested-gpu",
        Mode::Warn,
        include_str!("unrequested_gpu.md"),
        Check::Object(check),
    )
};

const VARIABLE: &str = "NVIDIA_VISIBLE_DEVICES";
const GPU: &str = "nvidia.com/gpu";
const HINT: &str = "ask for a GPU, with nvidia.com/gpu under resources.limits or with a claim, and \
                    remove the variable; if the container needs none, set it to void";

/// A list of UUIDs is cut to this length in a message, so that the rest still fits in a warning.
const SHOWN_BYTES: usize = 48;

/// NVIDIA's own images that manage or watch a node's GPUs, by the last part of their names. That part
/// stays the same in a private registry.
const AGENT_IMAGES: [&str; 11] = [
    "container-toolkit",
    "dcgm",
    "dcgm-exporter",
    "dra-driver-nvidia-gpu",
    "gpu-feature-discovery",
    "gpu-operator",
    "gpu-operator-validator",
    "k8s-device-plugin",
    "k8s-dra-driver-gpu",
    "k8s-driver-manager",
    "k8s-mig-manager",
];

/// A container's entry of `env` for the variable.
struct Setting<'a> {
    path: FieldPath,
    value: &'a str,
}

fn check(context: &Context, findings: &mut Findings) {
    let object = context.object;
    // The view of a pod leaves out `env`, which can be most of it. So only an object whose text has the
    // name is read again.
    if object.pods.is_empty()
        || memmem::find(object.json().as_bytes(), VARIABLE.as_bytes()).is_none()
        || is_node_agent(object)
    {
        return;
    }
    for pod in &object.pods {
        if object.shows_all_of(pod) && !may_ask_for_a_gpu(pod, context) {
            check_containers(pod, object, findings);
        }
    }
}

fn check_containers(pod: &Pod, object: &Object, findings: &mut Findings) {
    // An ephemeral container cannot ask for a device, and cannot be changed or removed.
    for container in pod.containers().filter(|each| !each.is_ephemeral()) {
        let image_name = container.repository().rsplit('/').next();
        if image_name.is_some_and(|name| AGENT_IMAGES.contains(&name)) {
            continue;
        }
        if let Some(setting) = setting_in(container.path().join("env"), object)
            && setting.value.split(',').map(str::trim).all(names_a_gpu)
        {
            let message = format!(
                "{VARIABLE} is {:?} in a pod that asks for no GPU, so the container can use GPUs \
                 that the scheduler gives to other pods",
                shorten(setting.value, SHOWN_BYTES)
            );
            findings.add(setting.path, message).hint(HINT);
        }
    }
}

/// A DaemonSet that monitors or sets up GPUs has to see them all without taking any.
fn is_node_agent(object: &Object) -> bool {
    if PODS.serves(&object.gvk) {
        let controller = object.meta.controller();
        return controller.is_some_and(|owner| owner.kind == "DaemonSet");
    }
    object.gvk.kind == "DaemonSet"
}

/// Any claim counts, because one with admin access or with a misleading name may be for GPUs too.
fn may_ask_for_a_gpu(pod: &Pod, context: &Context) -> bool {
    let devices = context.devices();
    let may_be_a_gpu = |name: &str| {
        let kinds = devices.kinds_of_resource(name);
        name == GPU || kinds.has(DeviceKind::Accelerator) || kinds.has_unknown()
    };
    let mut resources = devices.extended_resources(pod);
    !pod.spec.resource_claims.is_empty() || resources.any(|resource| may_be_a_gpu(resource.name))
}

/// Of several entries with one name, the last counts. The value of one with `valueFrom` is not known.
fn setting_in<'a>(env: FieldPath, object: &'a Object) -> Option<Setting<'a>> {
    let entries = object.field(&env)?.as_array()?;
    let is_the_variable = |entry: &Value| entry.get("name").is_some_and(|name| name == VARIABLE);
    let index = entries.iter().rposition(is_the_variable)?;
    Some(Setting {
        value: entries.get(index)?.get("value")?.as_str()?,
        path: env.index(index).key("value"),
    })
}

/// Whether an item of the value is `all`, an index such as `0` or `0:1`, a UUID or a CDI name.
fn names_a_gpu(item: &str) -> bool {
    let is_index = item.starts_with(|c: char| c.is_ascii_digit())
        && item.chars().all(|c| c.is_ascii_digit() || c == ':');
    let is_uuid = item.starts_with("GPU-") || item.starts_with("MIG-");
    item == "all" || is_index || is_uuid || item.contains("/gpu=")
}

/// The entries of the `env` of the container `c` that set the variable, in CEL.
fn settings_twin() -> String {
    let variable = cel::string(VARIABLE);
    format!("c.?env.orValue([]).filter(entry, entry.name == {variable})")
}

/// The twin of the containers of `pod` that [`check_containers`] reports.
fn exposed_containers() -> String {
    let template = "
        $containers.filter(c,
          [$settings].all(settings,
            size(settings) > 0 &&
            string(settings[size(settings) - 1].?value.orValue('')).split(',').all(item,
              item.trim().matches('^(all|[0-9][0-9:]*)$|^(GPU|MIG)-|/gpu='))) &&
          !string(c.?image.orValue('')).matches(
            $agentImage))";
    let agent_image = format!("(^|/)({})(:[^/]*|@.*)?$", AGENT_IMAGES.join("|"));
    let values = [
        ("containers", &*containers_of("pod")),
        ("settings", &settings_twin()),
        ("agentImage", &cel::string(&agent_image)),
    ];
    fill(template, &values)
}

/// Whether `pod` violates the rule, unless it has an extended resource that only the table of device
/// kinds shows to be an accelerator.
fn may_violate() -> String {
    let template = "
        size($exposedContainers) > 0 &&
        request.kind.kind != 'DaemonSet' &&
        !(request.kind.kind == 'Pod' && dyn(object).metadata.?ownerReferences.orValue([]).exists(owner,
          owner.?controller.orValue(false) && owner.kind == 'DaemonSet')) &&
        !($hasClaim) &&
        !$hasGpu";
    let values = [
        ("exposedContainers", &*exposed_containers()),
        ("hasClaim", HAS_CLAIM),
        (
            "hasGpu",
            &has_resource(&format!("r == {}", cel::string(GPU))),
        ),
    ];
    fill(template, &values)
}

/// Tells the API server which requests to send to the webhook once this rule is enforced, and which of
/// those to refuse while the webhook is down.
fn routing() -> Vec<Routing> {
    let settings = format!("$containers.map(c, {})", settings_twin());
    let mut fields = DEVICE_FIELDS.to_vec();
    fields.extend([
        settings.as_str(),
        "$containers.map(c, c.?image.orValue(''))",
    ]);
    vec![Routing::fail_closed(
        Requests::Workloads,
        vec![may_violate()],
        if_new_or_changed(&may_violate(), &fields),
    )]
}

/// The same check in CEL, for the admission policies that an API server can run without the webhook.
fn twin(policy: &Policy, _: MirrorOptions) -> Twin {
    let findings = r#"
        ($gpu in variables.resources[i] || variables.devices[i].exists(device,
          size(device.kinds) == 0 || 'accelerator' in device.kinds) || $hasClaim ? [] :
          $exposedContainers
        ).map(c,
          variables.podPath + '.containers: "' + string(c.name) + $problem +
          $hint)"#;
    let problem = format!("\" sets {VARIABLE} in a pod that asks for no GPU; ");
    let values = [
        ("gpu", &*cel::string(GPU)),
        ("hasClaim", HAS_CLAIM),
        ("exposedContainers", &exposed_containers()),
        ("problem", &cel::string(&problem)),
        ("hint", &cel::string(HINT)),
    ];
    let variables = variables::devices(&policy.devices);
    Twin::of_pods(may_violate(), variables, fill(findings, &values))
}

/// An object that violates this rule, which `devicegate verify` sends to a cluster as a dry run.
fn canary(_: &CanaryContext) -> Canary {
    let env = json!([{"name": VARIABLE, "value": "all"}]);
    let container = json!({"name": "main", "image": canary::NAME, "env": env});
    Canary::of_pod_spec(json!({"containers": [container]}))
}
