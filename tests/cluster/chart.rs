//! What the chart renders, and which values it refuses. These tests need Helm but no cluster.

use serde_json::{Value, json};

use crate::support::control_plane::program;
use crate::support::objects::merged;
use crate::support::program::{Folder, Output};
use crate::support::{documents, items, repository, required_items, text};

const TEMPLATE: &str = "template -n gate devicegate";

/// The address that exported webhook configurations get, where the chart's name a Service.
const URL: &str = "https://a";

fn helm(arguments: &str, values: &Value) -> Output {
    let folder = Folder::new();
    folder.write("values.json", values.to_string());
    let mut command = folder.command(program("helm"));
    command
        .args(arguments.split(' '))
        .arg(repository("charts/devicegate"))
        .args(["-f", "values.json"]);
    Output::of(&mut command, b"")
}

fn render(values: &Value) -> Vec<Value> {
    documents(&helm(TEMPLATE, values).exits(0).stdout)
}

fn of_kind<'a>(objects: &'a [Value], kind: &str) -> &'a Value {
    objects
        .iter()
        .find(|object| object["kind"] == kind)
        .unwrap_or_else(|| panic!("no {kind} was rendered"))
}

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    items(list)
        .iter()
        .find(|item| item["name"] == name)
        .unwrap_or_else(|| panic!("nothing is named {name} in {list}"))
}

/// The pod spec of the webhook's Deployment.
fn pod_spec(objects: &[Value]) -> &Value {
    &of_kind(objects, "Deployment")["spec"]["template"]["spec"]
}

/// Values that switch on every optional object.
fn everything() -> Value {
    json!({
        "audit": {"enabled": true, "writeReports": true},
        "monitoring": {"serviceMonitor": true, "alerts": true, "dashboard": true},
        "networkPolicy": {"enabled": true},
        "webhook": {
            "customResources": ["rayclusters.ray.io"],
            "annotations": {"admissions.enforcer/disabled": "true"},
        },
    })
}

/// The values in one of the example files in certs/.
fn example_values(name: &str) -> Value {
    let yaml = std::fs::read_to_string(repository("certs").join(name)).unwrap();
    documents(&yaml).remove(0)
}

/// Values that between them lead to every scope, to both kinds of entry and to placeholders.
fn values_that_change_the_webhooks() -> Vec<Value> {
    // These names need escaping in a regular expression, in CEL or in JSON.
    let devices = json!({
        "network": {"resources": ["b.io/*", "a.io/x+\"y"]},
        "ignored": {"resources": ["c.io/*-count"]},
        "accelerator": {"words": ["xpu"]},
    });
    let exempt = json!({
        "namespaces": ["zoo", "lab", "kube-system"],
        "users": ["o'd\"d\\<a>"],
        "groups": ["ops"],
    });
    // These hold the names that the templates of match conditions fill in.
    let names_with_dollars = json!({
        "exempt": {"users": ["a$groups", "$users$"], "groups": ["b$users", "$added"]},
        "devices": {
            "network": {"resources": ["a.io/$ignored", "a.io/$pod"]},
            "ignored": {"resources": ["b.io/$added"]},
        },
    });
    vec![
        json!({}),
        json!({"policy": names_with_dollars}),
        everything(),
        json!({"mode": "audit", "policy": null, "webhook": {"annotations": null}}),
        json!({"mode": "disabled"}),
        json!({"mode": "warn", "policy": {"mode": "disabled"}}),
        json!({
            "policy": {"mode": "audit", "devices": devices, "exempt": exempt},
            "webhook": {"failurePolicy": "Ignore", "customResources": ["a.b.io"]},
        }),
        json!({"policy": {
            "namespaceOverrides": false,
            "rules": {"pinned-device-path": {"path": "claim"}},
        }}),
        json!({"policy": {
            "namespaceOverrides": false,
            "mode": "warn",
            "exempt": {"groups": ["ops"]},
        }}),
        json!({"policy": {"rules": {
            "one-device-path": {"mode": "warn"},
            "gpu-max-surge": {"mode": "audit"},
            "dra-api-version": {"mode": "disabled"},
            "claim-reference": {"mode": "enforce"},
        }}}),
        json!({"policy": {"rules": {
            "selinux-change-policy": {"mode": "warn"},
            "selinux-label-clash": {"mode": "warn"},
            "dra-api-deprecated": {"mode": "enforce"},
        }}}),
        json!({"policy": {"rules": {
            "claim-unused": {"mode": "enforce"},
            "quota-gap": {"mode": "enforce"},
            "unrequested-gpu": {"mode": "enforce"},
        }}}),
        json!({"mode": "audit", "policy": {"rules": {"unrequested-gpu": {"mode": "enforce"}}}}),
        json!({"policy": {"rules": {"unrequested-gpu": {"mode": "warn"}}}}),
    ]
}

/// The webhook configurations that `export` writes for the rendered policy file and the same settings.
fn export_like(values: &Value, rendered: &[Value]) -> Vec<Value> {
    let policy = rendered
        .iter()
        .find_map(|object| object["data"].get("policy.yaml"))
        .unwrap();
    let folder = Folder::new();
    folder.write("policy.yaml", text(policy));

    let mode = values["mode"].as_str().unwrap_or("enforce");
    let webhook = &values["webhook"];
    let failure_policy = webhook["failurePolicy"].as_str().unwrap_or("Fail");
    let mut command = format!(
        "export --form webhook --url {URL} --policy policy.yaml \
         --mode {mode} --failure-policy {failure_policy}"
    );
    for name in items(&webhook["customResources"]) {
        command += &format!(" --custom-resource {}", text(name));
    }
    documents(&folder.run(&command).exits(0).stdout)
}

/// An exported entry with the chart's Service in place of its URL.
fn with_service(entry: &Value) -> Value {
    let path = text(&entry["clientConfig"]["url"]).strip_prefix(URL);
    let service = json!({"name": "devicegate", "namespace": "gate", "port": 10250, "path": path});
    merged(
        entry.clone(),
        json!({"clientConfig": {"url": null, "service": service}}),
    )
}

#[test]
fn its_webhook_configurations_are_those_of_export() {
    for values in values_that_change_the_webhooks() {
        let rendered = render(&values);
        let exported = export_like(&values, &rendered);
        for kind in [
            "ValidatingWebhookConfiguration",
            "MutatingWebhookConfiguration",
        ] {
            let exported_entries = items(&of_kind(&exported, kind)["webhooks"]);
            let expected: Value = exported_entries.iter().map(with_service).collect();
            let found = &of_kind(&rendered, kind)["webhooks"];
            assert_eq!(found, &expected, "{kind} with {values}");
        }
    }
}

/// A chart that made certificates while it renders would replace them at every upgrade or GitOps sync.
#[test]
fn renders_the_same_each_time_and_leaves_the_ca_bundle_alone() {
    let first = helm(TEMPLATE, &everything()).exits(0).stdout;
    let second = helm(TEMPLATE, &everything()).exits(0).stdout;
    assert_eq!(first, second);
    assert!(!first.contains("caBundle"));
}

#[test]
fn passes_a_strict_lint() {
    helm("lint -n gate --strict", &everything()).exits(0);
}

/// The lack of each of these properties has caused an outage of somebody else's webhook.
#[test]
fn keeps_the_webhook_available_and_reachable() {
    let objects = render(&everything());
    let deployment = &of_kind(&objects, "Deployment")["spec"];
    assert_eq!(deployment["replicas"], 2);
    assert_eq!(deployment["strategy"]["rollingUpdate"]["maxUnavailable"], 0);
    let budget = &of_kind(&objects, "PodDisruptionBudget")["spec"];
    assert_eq!(budget["selector"], deployment["selector"]);

    let pod = pod_spec(&objects);
    let spreads_over_nodes = items(&pod["topologySpreadConstraints"])
        .iter()
        .any(|constraint| constraint["topologyKey"] == "kubernetes.io/hostname");
    assert!(spreads_over_nodes);
    let priority_class = of_kind(&objects, "PriorityClass");
    assert_eq!(pod["priorityClassName"], priority_class["metadata"]["name"]);

    let container = named(&pod["containers"], "devicegate");
    let port = named(&container["ports"], "webhook");
    assert_eq!(port["containerPort"], 10250);
    assert_eq!(container["readinessProbe"]["httpGet"]["path"], "/readyz");

    let configuration = of_kind(&objects, "MutatingWebhookConfiguration");
    let annotations = &configuration["metadata"]["annotations"];
    assert_eq!(annotations["admissions.enforcer/disabled"], "true");
}

/// OpenShift's restricted-v2 SCC picks a pod's user, groups and level itself, and refuses a pod that has
/// chosen others.
#[test]
fn its_pods_meet_the_demands_of_openshifts_restricted_scc() {
    let allowed_volumes = [
        "name",
        "configMap",
        "csi",
        "downwardAPI",
        "emptyDir",
        "ephemeral",
        "persistentVolumeClaim",
        "projected",
        "secret",
    ];
    let objects = render(&everything());
    let audit = &of_kind(&objects, "CronJob")["spec"]["jobTemplate"]["spec"]["template"]["spec"];
    for pod in [pod_spec(&objects), audit] {
        let expected = json!({"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}});
        assert_eq!(pod["securityContext"], expected);
        for key in ["hostNetwork", "hostPID", "hostIPC"] {
            assert_ne!(pod[key], true, "{key}");
        }
        for volume in required_items(&pod["volumes"]) {
            let mut keys = volume.as_object().unwrap().keys();
            assert!(
                keys.all(|key| allowed_volumes.contains(&key.as_str())),
                "{volume}"
            );
        }
        assert!(pod["initContainers"].is_null());
        for container in required_items(&pod["containers"]) {
            let expected = json!({
                "allowPrivilegeEscalation": false,
                "capabilities": {"drop": ["ALL"]},
                "readOnlyRootFilesystem": true,
            });
            assert_eq!(container["securityContext"], expected);
            assert!(
                items(&container["ports"])
                    .iter()
                    .all(|port| port["hostPort"].is_null())
            );
        }
    }
}

#[test]
fn renders_the_optional_objects() {
    let objects = render(&everything());
    for kind in [
        "ServiceMonitor",
        "PrometheusRule",
        "NetworkPolicy",
        "CronJob",
    ] {
        assert!(of_kind(&objects, kind)["spec"].is_object(), "{kind}");
    }
}

#[test]
fn grants_writes_and_sensitive_reads_only_for_named_objects() {
    let objects = render(&everything());
    let rules: Vec<&Value> = objects
        .iter()
        .filter(|object| object["kind"] == "Role" || object["kind"] == "ClusterRole")
        .flat_map(|role| items(&role["rules"]))
        .collect();
    assert!(!rules.is_empty());
    for rule in rules {
        assert!(!rule.to_string().contains('*'), "a wildcard in {rule}");
        let only_reads = items(&rule["verbs"])
            .iter()
            .all(|verb| matches!(text(verb), "get" | "list" | "watch"));
        let is_sensitive = items(&rule["resources"])
            .iter()
            .any(|resource| matches!(text(resource), "secrets" | "configmaps"));
        if is_sensitive || !only_reads {
            assert!(rule["resourceNames"].is_array(), "no names in {rule}");
        }
    }
}

#[test]
fn takes_certificates_from_cert_manager() {
    for values in [
        example_values("cert-manager.values.yaml"),
        json!({"certificates": {"source": "certManager"}}),
    ] {
        let objects = render(&values);
        let certificate = objects
            .iter()
            .find(|object| object["spec"]["dnsNames"] == json!(["devicegate.gate.svc"]))
            .unwrap();
        let volume = named(&pod_spec(&objects)["volumes"], "certificates");
        assert_eq!(
            volume["secret"]["secretName"],
            certificate["spec"]["secretName"]
        );

        let configuration = of_kind(&objects, "ValidatingWebhookConfiguration");
        let annotations = &configuration["metadata"]["annotations"];
        assert_eq!(
            annotations["cert-manager.io/inject-ca-from"],
            "gate/devicegate"
        );

        // Only a server that makes its own certificates needs a Secret, and a Role to write it.
        for kind in ["Role", "Secret"] {
            assert!(objects.iter().all(|object| object["kind"] != kind));
        }
    }
}

#[test]
fn takes_certificates_from_a_secret() {
    let objects = render(&merged(
        example_values("own-files.values.yaml"),
        json!({"certificates": {"caBundle": "PEM", "clientCAConfigMap": "clients"}}),
    ));
    let entries = &of_kind(&objects, "MutatingWebhookConfiguration")["webhooks"];
    let entry = named(entries, "enforced-closed.mutate.devicegate.io");
    let pem_in_base64 = "UEVN";
    assert_eq!(entry["clientConfig"]["caBundle"], pem_in_base64);

    let container = named(&pod_spec(&objects)["containers"], "devicegate");
    let client_ca = json!("--client-ca=/etc/devicegate/client-ca/ca.crt");
    assert!(items(&container["args"]).contains(&client_ca));
}

fn exception_that_expires(day: &str) -> Value {
    let exception = json!({"rules": ["kube-dns"], "reason": "soon", "expires": day});
    json!({"policy": {"exceptions": [exception]}})
}

#[test]
fn accepts_a_leap_day_and_a_version_as_kubectl_prints_it() {
    render(&merged(
        exception_that_expires("2028-02-29"),
        json!({"policy": {"kubernetesVersion": "v1.36.2-gke.1"}}),
    ));
}

#[test]
fn refuses_the_default_namespace() {
    helm("template devicegate", &json!({}))
        .exits(1)
        .says("cannot go into default");
}

#[test]
fn refuses_bad_values_and_says_why() {
    let refuses = |values: Value, why: &str| {
        helm(TEMPLATE, &values).exits(1).says(why);
    };
    refuses(
        example_values("own-files.values.yaml"),
        "caBundle is needed",
    );
    refuses(json!({"hostNetwork": true}), "the kubelet's");
    refuses(json!({"mode": false}), "mode");
    refuses(exception_that_expires("2027-31-03"), "expires");
    refuses(exception_that_expires("2027-02-29"), "there is no day");

    let refuses_policy = |policy: Value, why: &str| refuses(json!({"policy": policy}), why);
    refuses_policy(json!({"rules": {"one-path": {}}}), "one-path");
    refuses_policy(json!({"exceptions": [{"rules": ["kube-dns"]}]}), "reason");
    refuses_policy(json!({"exempt": {"namespaces": ["gpu-*"]}}), "gpu-*");
    refuses_policy(json!({"kubernetesVersion": "1.33"}), "kubernetesVersion");
    refuses_policy(json!({"devices": {"network": {"words": ["100"]}}}), "words");
    refuses_policy(
        json!({"devices": {"network": {"classes": ["a"]}, "ignored": {"classes": ["a"]}}}),
        "keep one",
    );
}

#[test]
fn names_that_look_like_numbers_or_booleans_stay_text() {
    let objects = render(&json!({
        "priorityClassName": "1000",
        "audit": {"enabled": true},
        "webhook": {"customResources": ["true.1.5"]},
    }));
    assert_eq!(pod_spec(&objects)["priorityClassName"], "1000");
    let rule = json!({"apiGroups": ["1.5"], "resources": ["true"], "verbs": ["list"]});
    let mut roles = objects.iter().map(|object| items(&object["rules"]));
    assert!(roles.any(|rules| rules.contains(&rule)));
}

/// The values that the chart cannot do without.
const REQUIRED_VALUES: [&str; 14] = [
    "adminPort",
    "audit",
    "audit.schedule",
    "certificates",
    "certificates.source",
    "image",
    "image.repository",
    "logLevel",
    "mode",
    "monitoring",
    "networkPolicy",
    "port",
    "shutdownDelaySeconds",
    "webhook",
];

/// The dotted name of each value in values.yaml, down to the second level.
fn names_of_values() -> Vec<String> {
    let yaml = std::fs::read_to_string(repository("charts/devicegate/values.yaml")).unwrap();
    let defaults = documents(&yaml).remove(0);
    let mut names = Vec::new();
    for (name, value) in defaults.as_object().unwrap() {
        names.push(name.clone());
        // The keys of a node selector have dots of their own.
        if let Some(section) = value.as_object()
            && name != "nodeSelector"
        {
            names.extend(section.keys().map(|key| format!("{name}.{key}")));
        }
    }
    names
}

/// A key with nothing after its colon is null, and Helm then removes the chart's default too.
#[test]
fn a_null_value_is_left_out_or_refused_by_name() {
    let names = names_of_values();
    for name in REQUIRED_VALUES {
        assert!(names.iter().any(|known| known == name), "{name}");
    }
    for name in names {
        let output = helm(&format!("{TEMPLATE} --set {name}=null"), &everything());
        if REQUIRED_VALUES.contains(&name.as_str()) {
            output.exits(1).says(&format!(" {name} is null"));
            continue;
        }
        let objects = documents(&output.exits(0).stdout);
        assert_eq!(pod_spec(&objects)["hostNetwork"], false, "{name}");
        let container = named(&pod_spec(&objects)["containers"], "devicegate");
        for argument in items(&container["args"]) {
            assert!(!text(argument).ends_with(['=', ':']), "{name}: {argument}");
        }
        let entries = &of_kind(&objects, "MutatingWebhookConfiguration")["webhooks"];
        let closed = named(entries, "enforced-closed.mutate.devicegate.io");
        assert_eq!(closed["failurePolicy"], "Fail", "{name}");
    }
}
