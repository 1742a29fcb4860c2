//! The same generated requests go to the webhook and to the mirror, and must come out alike.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::generate::{ODD, Request, request};
use crate::support::control_plane::Cluster;
use crate::support::objects::{
    GPU, asking, collection, merged, mixed, namespace_of, path_of, pod, workload,
};
use crate::support::text;

const REQUESTS_PER_POLICY: usize = 420;
const MODES: [&str; 4] = ["disabled", "audit", "warn", "enforce"];
/// With their default modes.
const RULES: [(&str, &str); 10] = [
    ("one-device-path", "enforce"),
    ("pinned-device-path", "enforce"),
    ("dra-api-version", "enforce"),
    ("dra-api-deprecated", "warn"),
    ("gpu-max-surge", "enforce"),
    ("selinux-change-policy", "enforce"),
    ("selinux-label-clash", "enforce"),
    ("selinux-policy-unset", "warn"),
    ("claim-unused", "warn"),
    ("unrequested-gpu", "warn"),
];
/// Name, and the labels for the mode, the path and the change policy.
const LABELLED: [[&str; 4]; 6] = [
    ["enforce", "enforce", "claim", "MountOption"],
    ["warn", "warn", "extended", "Recursive"],
    ["audit", "audit", "claim", "Recursive"],
    ["disabled", "disabled", "claim", "Recursive"],
    ["typo", "Enforce", "Claim", "recursive"],
    ["pinned", "", "extended", "Recursive"],
];
const UNLABELLED: [&str; 8] = [
    "default",
    "default",
    "default",
    "default",
    "lab",
    "lab",
    "exempt",
    "kube-system",
];

/// Each with its `--mode`.
fn policies() -> Vec<(Value, &'static str)> {
    let all: Vec<&str> = RULES.iter().map(|(id, _)| *id).collect();
    let devices = json!({
        "network": {"resources": ["example.com/link-*", "*'(\\"], "classes": ["fast"], "words": ["Fabric", "x'|.+"]},
        "accelerator": {"resources": ["github.com/fuse"]},
        "ignored": {"resources": ["example.com/licence"], "words": ["seat"]},
    });
    let exceptions = json!([
        {"rules": all, "namespace": "lab", "labels": {"team": "bench"}, "reason": "line\nbreak'"},
        {"rules": all, "name": "old.*-*1", "reason": ODD, "expires": "2999-01-01"},
        {"rules": all, "name": "b-*", "reason": "over", "expires": "2020-01-01"},
    ]);
    vec![
        (json!({}), "enforce"),
        (
            json!({"nodesRunSELinux": true, "rules": {"one-device-path": {"mixing": "never"}, "gpu-max-surge": {"keepExplicit": true}, "pinned-device-path": {"path": "claim"}}}),
            "enforce",
        ),
        (
            json!({"rules": {"one-device-path": {"mixing": "different-devices"}, "unrequested-gpu": {"mode": "enforce"}}, "devices": devices, "exceptions": exceptions, "exempt": {"namespaces": ["exempt"], "users": [ODD], "groups": ["nobody"]}}),
            "enforce",
        ),
        (
            json!({"mode": "warn", "rules": {"selinux-change-policy": {"require": "Recursive"}, "pinned-device-path": {"path": "extended"}, "unrequested-gpu": {"mode": "enforce"}}}),
            "enforce",
        ),
        (
            json!({"namespaceOverrides": false, "controllerMade": "enforce", "rules": {"dra-api-deprecated": {"mode": "enforce"}, "selinux-policy-unset": {"mode": "enforce"}, "one-device-path": {"mode": "warn"}, "claim-unused": {"mode": "enforce"}, "unrequested-gpu": {"mode": "enforce"}}}),
            "enforce",
        ),
        (
            json!({"mode": "audit", "devices": devices, "rules": {"selinux-label-clash": {"mode": "disabled"}}}),
            "warn",
        ),
    ]
}

#[derive(Debug, PartialEq)]
enum Answer {
    /// By the API server's own validation.
    Invalid,
    Denied(BTreeSet<&'static str>),
    Admitted {
        strategy: Value,
        record: Value,
        warned: BTreeSet<&'static str>,
    },
}

fn is_labelled(request: &Request) -> bool {
    LABELLED
        .iter()
        .any(|[name, ..]| *name == namespace_of(&request.object))
}

fn send(cluster: &Cluster, request: &Request, in_warn_mode: impl Fn(&str) -> bool) -> Answer {
    let object = &request.object;
    let (method, path) = if request.old.is_some() {
        ("PUT", path_of(object))
    } else {
        ("POST", collection(object, namespace_of(object)))
    };
    let headers = [
        ("impersonate-user", request.user),
        ("impersonate-group", "system:masters"),
    ];
    let answer = cluster
        .try_send(method, &format!("{path}?dryRun=All"), &headers, object)
        .unwrap();
    let named = |said: &str| {
        RULES
            .iter()
            .map(|(id, _)| *id)
            .filter(|id| said.contains(&format!("{id}: ")))
            .collect::<BTreeSet<_>>()
    };
    assert!(
        !answer.warnings.concat().contains("resulted in error")
            && !answer.body.contains("resulted in error"),
        "{answer:?}"
    );
    match answer.status {
        200 | 201 => {
            let warned = named(&answer.warnings.concat())
                .into_iter()
                .filter(|id| in_warn_mode(id))
                .collect();
            Answer::Admitted {
                strategy: answer.json()["spec"]["strategy"].take(),
                record: answer.json()["metadata"]["annotations"]["devicegate.io/original-strategy"]
                    .take(),
                warned,
            }
        }
        403 if !named(&answer.body).is_empty() => Answer::Denied(named(&answer.body)),
        422 if !answer.body.contains("devicegate") => Answer::Invalid,
        _ => panic!("{answer:?}"),
    }
}

fn agree(webhook: &Answer, mirror: &Answer) -> bool {
    match (webhook, mirror) {
        // The API server reports only the first policy that denies.
        (Answer::Denied(all), Answer::Denied(first)) => first.is_subset(all),
        _ => webhook == mirror,
    }
}

/// Stores the old objects, and drops a request whose old object is not valid.
fn prepare(cluster: &Cluster, seed: u64) -> Vec<Request> {
    let namespaces = [&UNLABELLED[..], &LABELLED.map(|[name, ..]| name)].concat();
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut requests = Vec::from_iter(
        (0..REQUESTS_PER_POLICY)
            .map(|index| request(&mut rng, seed as usize * 1000 + index, &namespaces)),
    );
    requests.retain_mut(|request| {
        let Some(stored) = request.old.as_ref().map(|old| cluster.post(old, "")) else {
            return true;
        };
        request.object["metadata"]["resourceVersion"] =
            stored.json()["metadata"]["resourceVersion"].take();
        stored.status == 201
    });
    requests
}

#[test]
fn the_mirror_never_disagrees_with_the_webhook() {
    let cluster = Cluster::start();
    ["lab", "exempt"]
        .into_iter()
        .for_each(|name| cluster.create_namespace(name, json!({})));
    for [name, mode, path, policy] in LABELLED {
        let labels = json!({"devicegate.io/mode": Some(mode).filter(|mode| !mode.is_empty()), "devicegate.io/device-path": path, "devicegate.io/selinux-change-policy": policy});
        cluster.create_namespace(name, merged(json!({}), labels));
    }
    // On OpenShift, a namespace gives its pods a level, and can give them a change policy.
    for name in ["enforce", "warn", "pinned"] {
        cluster
            .kubectl(&format!(
                "annotate namespace {name} openshift.io/sa.scc.mcs=s0:c9"
            ))
            .exits(0);
    }
    for name in ["enforce", "typo"] {
        let label = "storage.openshift.io/selinux-change-policy=Recursive";
        cluster
            .kubectl(&format!("label namespace {name} {label}"))
            .exits(0);
    }
    let batches = Vec::from_iter((0..policies().len() as u64).map(|seed| prepare(&cluster, seed)));
    let (mut compared, mut fired) = (0, BTreeMap::<&str, usize>::new());
    for (index, ((policy, ceiling), requests)) in policies().iter().zip(&batches).enumerate() {
        let rank = |mode: &str| MODES.iter().position(|own| *own == mode);
        let ask = |request: &Request| {
            let label = LABELLED.iter().find(|[name, ..]| {
                *name == namespace_of(&request.object) && policy["namespaceOverrides"] != false
            });
            let of_namespace = label
                .and_then(|[_, mode, ..]| rank(mode))
                .or(rank(text(&policy["mode"])))
                .or(rank("enforce"));
            let of_rule = |id: &str| {
                rank(text(&policy["rules"][id]["mode"]))
                    .or(rank(RULES.iter().find(|(own, _)| *own == id).unwrap().1))
            };
            send(&cluster, request, |id| {
                of_rule(id).min(of_namespace).min(rank(ceiling)) == rank("warn")
            })
        };
        let flags = format!(
            "--policy {} --mode {ceiling}",
            cluster.folder.policy(policy)
        );
        // The cluster holds nothing that a request refers to, so the labels are the only facts that count.
        let mut by_webhook = Vec::new();
        for labelled in [false, true] {
            let _server = cluster.install_webhook(&flags, labelled);
            by_webhook.extend(
                requests
                    .iter()
                    .filter(|request| is_labelled(request) == labelled)
                    .map(|request| (request, ask(request))),
            );
        }
        let disagreements = |export: &str| {
            cluster.install(export);
            let by_mirror = by_webhook
                .iter()
                .map(|(request, webhook)| (request, webhook, ask(request)));
            let differing = by_mirror.filter(|(_, webhook, mirror)| !agree(webhook, mirror));
            Vec::from_iter(differing.map(|(request, webhook, mirror)| {
                format!(
                    "webhook {webhook:?}, mirror {mirror:?}, as {}: {}",
                    request.user, request.object
                )
            }))
        };
        let export = cluster.mirror(&flags);
        let none = Vec::<String>::new();
        assert_eq!(disagreements(&export), none, "under {policy}");
        if index == 0 {
            let changed = export.replace(
                "size(claim.kinds) == 0 || size(r.kinds) == 0",
                "size(claim.kinds) == 0",
            );
            assert!(
                !disagreements(&changed).is_empty(),
                "a twin that was changed on purpose went unnoticed"
            );
        }
        for (request, answer) in &by_webhook {
            let rules = match answer {
                Answer::Invalid => continue,
                Answer::Denied(rules) => rules.clone(),
                Answer::Admitted {
                    strategy, warned, ..
                } => {
                    let is_patched = strategy["rollingUpdate"]["maxSurge"] == 0
                        && request.object["spec"]["strategy"]["rollingUpdate"]["maxSurge"] != 0;
                    warned
                        .iter()
                        .copied()
                        .chain(is_patched.then_some("gpu-max-surge"))
                        .collect()
                }
            };
            compared += 1;
            rules
                .into_iter()
                .for_each(|rule| *fired.entry(rule).or_default() += 1);
        }
    }
    println!("{compared} valid requests agreed; the rules fired on {fired:?}");
    assert!(
        compared >= 2000
            && RULES
                .iter()
                .all(|(id, _)| (15..compared / 2).contains(&fired[id]))
    );
}

#[test]
fn static_exports_pass_strict_validation_and_beside_a_webhook_leave_the_unknown_to_it_on_1_34() {
    let cluster = Cluster::start();
    let mut folders_with_objects = BTreeSet::new();
    for (policy, ceiling) in policies() {
        let flags = format!(
            "--policy {} --mode {ceiling}",
            cluster.folder.policy(&policy)
        );
        cluster.folder.run(&format!("export --out static --url https://gate.example.com --custom-resource rayclusters.ray.io {flags}")).exits(0);
        for folder in [
            "validating",
            "mutating",
            "validating-webhook",
            "mutating-webhook",
        ] {
            for mut object in crate::support::documents(
                &cluster
                    .folder
                    .read(&format!("static/{folder}/devicegate.yaml")),
            ) {
                folders_with_objects.insert(folder);
                if folder == "mutating" {
                    object["apiVersion"] = json!("admissionregistration.k8s.io/v1beta1");
                }
                let stored = cluster.dry_run(&object).ok().json();
                assert_eq!(
                    (&stored["spec"], &stored["webhooks"]),
                    (&object["spec"], &object["webhooks"]),
                    "a default is not written out"
                );
            }
        }
    }
    assert_eq!(folders_with_objects.len(), 4);

    cluster.install(&cluster.mirror("--beside-webhook"));
    crate::admission::assert_denied(&cluster.dry_run(&pod("a", mixed())), "one-device-path");
    cluster.dry_run(&pod("a", asking(&[GPU], &["thing"]))).ok();
    assert_eq!(
        cluster
            .dry_run(&workload("Deployment", "a", asking(&[GPU], &[])))
            .json()["spec"]["strategy"]["rollingUpdate"]["maxSurge"],
        "25%"
    );

    // A large pod stays within CEL's budget, past which the mirror would deny it.
    cluster.install(&cluster.mirror(""));
    let denial = cluster.dry_run(&pod("a", mixed()));
    crate::support::assert_contains(&denial.body, "mixing: different-devices");
    let containers = Vec::from_iter((0..200).map(|index| {
        merged(
            asking(&[GPU, "example.com/big-gpu"], &[])["containers"][0].clone(),
            json!({"name": format!("c{index}")}),
        )
    }));
    cluster
        .dry_run(&pod(
            "a",
            merged(asking(&[], &["rdma"]), json!({"containers": containers})),
        ))
        .ok();
}
