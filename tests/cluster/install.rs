//! The chart, installed, with the binary run as its pods would run it.

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::admission::assert_denied;
use crate::chart_pods::{
    NAMESPACE, as_pod, balance, configurations, ours, replica, service_address,
};
use crate::support::control_plane::Cluster;
use crate::support::kubelet::{Kubelet, add_node};
use crate::support::objects::*;
use crate::support::program::{BINARY, Folder, Output};
use crate::support::server::Server;
use crate::support::{assert_contains, repository, required_text, text, wait_for, wait_until};

fn helm(cluster: &Cluster, verb: &str, flags: &str) -> Output {
    try_helm(cluster, verb, flags).exits(0)
}

fn try_helm(cluster: &Cluster, verb: &str, flags: &str) -> Output {
    cluster.run(
        "helm",
        &format!(
            "{verb} devicegate {} -n {NAMESPACE} {flags}",
            repository("charts/devicegate").display()
        ),
        "",
    )
}

fn install(flags: &str) -> Cluster {
    let cluster = Cluster::start().with_controllers("*");
    cluster.create_namespace(NAMESPACE, json!({"pod-security.kubernetes.io/enforce": "restricted", "pod-security.kubernetes.io/warn": "restricted"}));
    assert!(
        !helm(&cluster, "install", flags)
            .stderr
            .contains("PodSecurity")
    );
    cluster
}

#[test]
fn survives_a_deleted_configuration_and_changes_its_certificate_source_only_while_open() {
    let cluster = install("");
    cluster
        .kubectl("delete mutatingwebhookconfiguration devicegate")
        .exits(0);
    drop(replica(&cluster, &service_address(&cluster)).ready());

    let own = "--reuse-values --force-conflicts --set certificates.source=secret,certificates.secretName=own,certificates.caBundle=PEM";
    let open = "--set webhook.failurePolicy=Ignore";
    try_helm(&cluster, "upgrade", &format!("{own} {open}"))
        .exits(1)
        .says("first upgrade with");
    helm(&cluster, "upgrade", &format!("--reuse-values {open}"));
    helm(&cluster, "upgrade", own);
    helm(
        &cluster,
        "upgrade",
        "--reuse-values --set webhook.failurePolicy=Fail",
    );
    let hooks = configurations(&cluster);
    assert!(
        hooks.len() > 4
            && hooks
                .iter()
                .all(|hook| hook["clientConfig"]["caBundle"] == "UEVN")
    );
}

#[test]
fn installs_upgrades_fails_narrowly_and_uninstalls() {
    let cluster = install(
        "--set audit.enabled=true --set audit.writeReports=true --set networkPolicy.enabled=true --set mode=audit",
    );
    let own_pods = || cluster.list(&format!("/api/v1/namespaces/{NAMESPACE}/pods"));
    wait_until("Pod Security to admit our pods", || own_pods().len() == 2);
    let server = replica(&cluster, &service_address(&cluster)).ready();
    wait_until("a call", || {
        cluster.dry_run(&pod("a", mixed())).ok().warnings.is_empty()
            && server.metric("devicegate_findings_total") > 0.0
    });
    // A replica is ready once it has listed, which can be before its watches start.
    wait_until("all facts to be available", || {
        server.metric("devicegate_facts_available") == 14.0
    });
    drop(server);

    cluster.define("openreports.io/v1alpha1", "Report", "Namespaced");
    cluster.define("openreports.io/v1alpha1", "ClusterReport", "Cluster");
    let old = cluster.create(&deployment("old", 0, recreate(), mixed()));
    let folder = Folder::new();
    let job = cluster.read(&ours("batch/v1", "CronJob", "devicegate-audit"));
    Output::of(
        &mut as_pod(
            Path::new(BINARY),
            &cluster,
            &folder,
            &job["spec"]["jobTemplate"]["spec"]["template"]["spec"],
            "",
        ),
        b"",
    )
    .exits(0)
    .says("one-device-path");
    assert_eq!(
        cluster.list("/apis/openreports.io/v1alpha1/reports").len(),
        1
    );

    let secret = cluster.read(&ours("v1", "Secret", "devicegate-certificates"))["data"].take();
    helm(&cluster, "upgrade", "--reset-values");
    // No server runs, so whatever has a CA now had it all through the upgrade.
    let hooks = configurations(&cluster);
    let closed = Vec::from_iter(hooks.iter().filter(|hook| hook["failurePolicy"] == "Fail"));
    assert_eq!(closed.len(), 4);
    for hook in closed {
        assert_eq!(
            hook["clientConfig"]["caBundle"],
            required_text(&secret["ca.crt"])
        );
    }
    let server = replica(&cluster, &service_address(&cluster)).ready();
    cluster.settle();
    assert_eq!(
        cluster.read(&ours("v1", "Secret", "devicegate-certificates"))["data"],
        secret
    );
    cluster
        .devicegate("verify")
        .exits(0)
        .says("denied by the webhook");
    cluster
        .delete(&ours("v1", "Secret", "devicegate-certificates"))
        .ok();
    wait_until("the Secret to be restored", || {
        cluster.read(&ours("v1", "Secret", "devicegate-certificates"))["data"] == secret
    });

    let labelled = mounting("data", &["s0:c1"], Some("Recursive"));
    let network = cluster.create(&workload(
        "DaemonSet",
        "cni",
        merged(
            labelled.clone(),
            json!({"volumes": [{"name": "data", "hostPath": {"path": "/"}}]}),
        ),
    ));
    let claim = cluster.create(&dra("v1", "ResourceClaim", "claim", "gpu"));
    drop(server);
    assert_only_the_first_group_fails(&cluster, [old, network, claim]);
    let uid_of = |pod: &Value| required_text(&pod["metadata"]["uid"]).to_owned();
    let deleted = Vec::from_iter(own_pods().iter().map(uid_of));
    cluster
        .send(
            "DELETE",
            &format!("/api/v1/namespaces/{NAMESPACE}/pods?gracePeriodSeconds=0"),
            &Value::Null,
        )
        .ok();
    wait_until("our own pods to come back", || {
        let mut pods = own_pods();
        pods.retain(|pod| !deleted.contains(&uid_of(pod)));
        pods.len() >= 2
    });

    // A replica that is still stopping must not bring the Secret back.
    let server = replica(&cluster, &service_address(&cluster)).ready();
    cluster
        .run("helm", &format!("uninstall devicegate -n {NAMESPACE}"), "")
        .exits(0);
    server.logged("cannot load a change");
    wait_until("nothing to block a request", || {
        cluster.dry_run(&pod("a", mixed())).status == 201
    });
    let left = cluster.kubectl("get validatingwebhookconfigurations,mutatingwebhookconfigurations,clusterroles,priorityclasses,secrets -A -o name").exits(0);
    assert!(!left.stdout.contains("devicegate"), "{left:?}");
}

fn assert_only_the_first_group_fails(cluster: &Cluster, [old, network, claim]: [Value; 3]) {
    let _kubelet = Kubelet::start(cluster);
    add_node(cluster, "node", 8);
    cluster.create_namespace("off", json!({"devicegate.io/mode": "disabled"}));
    cluster.create_namespace("watched", json!({"devicegate.io/mode": "warn"}));
    cluster.create_namespace("moved", json!({"devicegate.io/device-path": "claim"}));
    let gpu = || asking(&[GPU], &[]);
    let first_group = [
        pod("a", mixed()),
        pod("a", mounting("data", &["s0:c1"], None)),
        workload("Deployment", "a", gpu()),
        dra("v1beta1", "ResourceClaim", "a", "gpu"),
    ];
    for object in first_group.iter().cloned().chain([
        within("moved", pod("a", gpu())),
        dra("v1beta1", "DeviceClass", "a", "gpu"),
    ]) {
        wait_until("a closed webhook to fail", || {
            cluster
                .dry_run(&object)
                .body
                .contains("failed calling webhook")
        });
    }
    for namespace in ["off", "watched", "kube-system"] {
        first_group
            .iter()
            .for_each(|object| drop(cluster.dry_run(&within(namespace, object.clone())).ok()));
    }
    for spec in [
        asking(&[], &[]),
        gpu(),
        asking(&[], &["gpu"]),
        asking(&["cloud.google.com/pod-slots"], &["gpu"]),
        mounting("data", &[""], None),
    ] {
        cluster.dry_run(&pod("a", spec)).ok();
    }
    cluster.wait_for_pods(&network, "Running", 1);
    cluster
        .patch(&old, "", json!({"spec": {"replicas": 2}}))
        .ok();
    cluster
        .kubectl("set image deployment/old main=app:2")
        .exits(0);
    cluster.wait_for_pods(&old, "Pending", 2);
    let job = cluster.create(&workload("Job", "job", gpu()));
    wait_until("the Job to finish", || {
        cluster.read(&job)["status"]["succeeded"] == 1
    });
    let driver = [
        ("impersonate-user", "system:serviceaccount:gpu:driver"),
        ("impersonate-group", "system:masters"),
    ];
    for slice in
        ["v1", "v1beta1"].map(|version| dra(version, "ResourceSlice", version, "gpu.example.com"))
    {
        cluster
            .try_send("POST", &collection(&slice, ""), &driver, &slice)
            .unwrap()
            .ok();
    }
    cluster.delete(&claim).ok();
    cluster.create(&within(
        "moved",
        dra("v1", "ResourceClaim", "doomed", "gpu"),
    ));
    cluster.delete(&namespace("moved", json!({}))).ok();
    cluster.wait_until_gone(&namespace("moved", json!({})));
}

/// A CA that is still good for a day but long past due, and a leaf from it.
fn ageing_material() -> Value {
    let now = time::OffsetDateTime::from(std::time::SystemTime::now());
    let mut params = rcgen::CertificateParams::default();
    (params.is_ca, params.not_after) = (
        rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained),
        now + time::Duration::days(1),
    );
    let ca =
        rcgen::CertifiedIssuer::self_signed(params, rcgen::KeyPair::generate().unwrap()).unwrap();
    let mut params =
        rcgen::CertificateParams::new([format!("devicegate.{NAMESPACE}.svc")]).unwrap();
    let key = rcgen::KeyPair::generate().unwrap();
    params
        .distinguished_name
        .push(rcgen::DnType::CommonName, "leaf");
    params.not_after = now + time::Duration::days(1);
    json!({"ca.crt": ca.pem(), "ca.key": ca.key().serialize_pem(), "tls.crt": params.signed_by(&key, &ca).unwrap().pem(), "tls.key": key.serialize_pem()})
}

#[test]
fn no_review_fails_through_a_rotation_reloads_and_a_rolling_restart() {
    let cluster = install("--set shutdownDelaySeconds=3");
    let secret = ours("v1", "Secret", "devicegate-certificates");
    let stored = |key: &str| {
        String::from_utf8(
            BASE64_STANDARD
                .decode(text(&cluster.read(&secret)["data"][key]))
                .unwrap(),
        )
        .unwrap()
    };
    let start_two = || {
        let start = |address| replica(&cluster, address).ready();
        std::thread::scope(|scope| {
            ["127.96.1.1", "127.96.1.2"]
                .map(|address| scope.spawn(move || start(address)))
                .map(|thread| thread.join().unwrap())
        })
    };
    let expiry = |server: &Server| server.metric("devicegate_certificate_expiry_timestamp_seconds");
    let first = start_two();
    let writes = || {
        first
            .iter()
            .map(|server| {
                server
                    .folder
                    .read("stderr")
                    .matches("wrote the certificate Secret")
                    .count()
            })
            .sum::<usize>()
    };
    assert_eq!(
        wait_for("the log", || Some(writes()).filter(|writes| *writes > 0)),
        1
    );
    drop(first);

    let ageing = ageing_material();
    cluster
        .patch(&secret, "", json!({"stringData": ageing}))
        .ok();
    let mut replicas = start_two();
    let endpoints = Arc::new(Mutex::new(Vec::from_iter(
        replicas.iter().map(|server| server.address.clone()),
    )));
    balance(
        &format!("{}:10250", service_address(&cluster)),
        endpoints.clone(),
    );
    cluster.settle();
    let done = AtomicBool::new(false);
    let answered = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        let load = [(); 3].map(|()| {
            scope.spawn(|| {
                for _ in (0..30_000).take_while(|_| !done.load(Ordering::Relaxed)) {
                    assert_denied(&cluster.dry_run(&pod("a", mixed())), "one-device-path");
                    answered.fetch_add(1, Ordering::Relaxed);
                    std::thread::sleep(std::time::Duration::from_millis(10));
                }
            })
        });
        let under_load = || {
            let before = answered.load(Ordering::Relaxed);
            wait_until("more reviews", || {
                answered.load(Ordering::Relaxed) > before + 50
                    || load.iter().any(|thread| thread.is_finished())
            });
        };
        let in_a_month = (jiff::Timestamp::now().as_second() + 30 * 86_400) as f64;
        wait_until("the new leaf", || {
            replicas.iter().all(|server| expiry(server) > in_a_month)
        });
        assert_contains(&stored("ca.crt"), text(&ageing["ca.crt"]));
        assert!(
            stored("ca.key") != text(&ageing["ca.key"])
                && stored("tls.crt") != text(&ageing["tls.crt"])
        );
        // The way to replace a CA at once, so that a whole rotation happens under load.
        let leaf = stored("tls.crt");
        let trusted = stored("ca.crt");
        let until = expiry(&replicas[0]);
        cluster
            .patch(&secret, "", json!({"data": {"ca.key": null}}))
            .ok();
        wait_until("a leaf from the third CA", || {
            replicas.iter().all(|server| expiry(server) > until)
        });
        assert!(
            stored("tls.crt") != leaf
                && stored("ca.crt").ends_with(&trusted)
                && stored("ca.crt") != trusted
        );
        for (policy, result, logged) in [
            ("kind: Broken", "failure", "last good one"),
            (
                "{apiVersion: devicegate.io/v1, kind: Policy}",
                "success",
                "loaded a change",
            ),
        ] {
            // The certificate's reloads are logged in the same words, so the metric tells them apart.
            let reloads =
                format!(r#"devicegate_reloads_total{{source="policy",result="{result}"}}"#);
            for server in &replicas {
                server.folder.write("policy.yaml", policy);
                server.logged(logged);
                wait_until("the policy's reload", || server.metric(&reloads) > 0.0);
            }
            under_load();
        }
        for (index, address) in ["127.96.1.3", "127.96.1.4"].into_iter().enumerate() {
            let mut old =
                std::mem::replace(&mut replicas[index], replica(&cluster, address).ready());
            old.process.signal("TERM");
            wait_for("it to be unready", || {
                (old.admin_get("/readyz").status == 503).then_some(())
            });
            endpoints.lock().unwrap()[index] = replicas[index].address.clone();
            assert_eq!(old.exit_code(), Some(0));
            under_load();
        }
        done.store(true, Ordering::Relaxed);
    });
    assert!(
        replicas
            .iter()
            .map(|server| server.metric("devicegate_reviews_total"))
            .sum::<f64>()
            > 0.0
    );
    println!("{} reviews, none failed", answered.into_inner());
}
