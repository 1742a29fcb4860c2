//! The four decisions, made by the webhook and by the mirror alone.

use serde_json::{Value, json};

use crate::support::control_plane::Cluster;
use crate::support::http::Response;
use crate::support::objects::*;
use crate::support::server::json_lines;
use crate::support::{assert_contains, items, text, wait_until};

#[track_caller]
pub fn assert_denied(answer: &Response, rule: &str) {
    assert_eq!(answer.status, 403, "{answer:?}");
    assert_contains(text(&answer.json()["message"]), &format!(" {rule}: "));
}

#[derive(Clone, Copy, PartialEq)]
enum Expect {
    Quiet,
    Warn(&'static str),
    Deny(&'static str),
}

fn cases(cluster: &Cluster) -> Vec<(Value, Expect)> {
    use Expect::*;
    cluster.create_namespace(
        "recursive",
        json!({"devicegate.io/selinux-change-policy": "Recursive"}),
    );
    cluster.create_namespace("moved", json!({"devicegate.io/device-path": "claim"}));
    for (name, class) in [
        ("gpu", "gpu.nvidia.com"),
        ("rdma", "dra.net"),
        ("compute-domain", "compute-domain.nvidia.com"),
    ] {
        cluster.create(&dra("v1", "ResourceClaimTemplate", name, class));
        cluster.create(&dra("v1", "DeviceClass", class, class));
        cluster.create(&slice("node", class, 1));
    }
    let mut cases = Vec::new();
    for kind in WORKLOAD_KINDS {
        let of = |spec| {
            merged(
                workload(kind, "a", spec),
                if kind == "Deployment" {
                    json!({"spec": {"strategy": recreate()}})
                } else {
                    json!({})
                },
            )
        };
        cases.push((of(mixed()), Deny("one-device-path")));
        cases.extend(
            [
                asking(&[GPU], &["rdma"]),
                asking(&[GPU], &["compute-domain"]),
                asking(&[GPU], &[]),
                asking(&[], &["gpu"]),
            ]
            .map(|spec| (of(spec), Quiet)),
        );
    }
    for (version, expect) in [
        ("v1beta1", Deny("dra-api-version")),
        ("v1beta2", Warn("dra-api-deprecated")),
        ("v1", Quiet),
    ] {
        cases.extend(DRA_KINDS.map(|kind| (dra(version, kind, "a", "gpu.nvidia.com"), expect)));
    }
    let labelled = |levels: &[&str], policy| pod("a", mounting("data", levels, policy));
    cases.extend([
        (labelled(&["s0:c1"], None), Warn("selinux-policy-unset")),
        (labelled(&[""], None), Quiet),
        (
            labelled(&["s0:c1", "s0:c2"], Some("Recursive")),
            Deny("selinux-label-clash"),
        ),
        (labelled(&["s0:c1", "s0:c1", ""], Some("Recursive")), Quiet),
        (
            within("recursive", labelled(&["s0:c1"], Some("MountOption"))),
            Deny("selinux-change-policy"),
        ),
        (
            within("recursive", labelled(&["s0:c1"], Some("Recursive"))),
            Quiet,
        ),
        (
            within("moved", pod("a", asking(&[GPU], &[]))),
            Deny("pinned-device-path"),
        ),
        (within("moved", pod("a", asking(&["rdma/hca"], &[]))), Quiet),
    ]);
    cases
}

fn assert_cases(cluster: &Cluster, cases: &[(Value, Expect)], who: &str) {
    for (object, expect) in cases {
        let answer = cluster.dry_run(object);
        let ours: Vec<&String> = answer
            .warnings
            .iter()
            .filter(|warning| warning.contains(": spec") || warning.contains(": apiVersion"))
            .collect();
        match expect {
            Expect::Deny(rule) => {
                assert_denied(&answer, rule);
                assert_contains(&answer.body, who);
            }
            Expect::Warn(rule) => assert!(
                answer.status == 201
                    && !ours.is_empty()
                    && ours.iter().all(|warning| warning.contains(rule)),
                "{answer:?}"
            ),
            Expect::Quiet => assert!(answer.status == 201 && ours.is_empty(), "{answer:?}"),
        }
    }
}

fn assert_an_old_claim_can_go(cluster: &Cluster, claim: &Value) {
    cluster
        .patch(claim, "", json!({"metadata": {"labels": {"a": "b"}}}))
        .ok();
    cluster.delete(claim).ok();
    cluster
        .patch(claim, "", json!({"metadata": {"finalizers": null}}))
        .ok();
    cluster.wait_until_gone(claim);
}

#[test]
fn the_webhook_and_the_mirror_each_make_the_decisions() {
    let cluster = Cluster::start();
    let cases = cases(&cluster);
    let held = |name| {
        cluster.create(&merged(
            dra("v1beta1", "ResourceClaim", name, "gpu"),
            json!({"metadata": {"finalizers": ["example.com/hold"]}}),
        ))
    };
    let old_claims = ["first", "second", "third"].map(held);

    let _server = cluster.install_webhook("", true);
    assert_cases(&cluster, &cases, "admission webhook");
    assert_an_old_claim_can_go(&cluster, &old_claims[0]);
    let message = r#"one-device-path: spec.resourceClaims[0]: claim "gpu" and nvidia.com/gpu both ask for an accelerator; this pod would get two; keep one of the two"#;
    cluster
        .run("kubectl", "apply -f -", &pod("a", mixed()).to_string())
        .exits(1)
        .says(message);

    // Under Equivalent, with rules for v1beta1 alone, every version arrives converted to that one.
    let configuration = json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingWebhookConfiguration", "metadata": {"name": "devicegate"}});
    let mut hooks = cluster.read(&configuration)["webhooks"].take();
    let mut narrowed = 0;
    for hook in hooks.as_array_mut().unwrap() {
        hook["matchPolicy"] = json!("Equivalent");
        for rule in hook["rules"].as_array_mut().unwrap() {
            if rule["apiGroups"][0] == "resource.k8s.io" {
                rule["apiVersions"] = json!(["v1beta1"]);
                narrowed += 1;
            }
        }
    }
    assert!(narrowed > 0);
    cluster
        .patch(&configuration, "", json!({"webhooks": hooks}))
        .ok();
    cluster.settle();
    assert_cases(&cluster, &cases, "admission webhook");
    assert_an_old_claim_can_go(&cluster, &old_claims[1]);

    cluster.install(&cluster.mirror(""));
    assert_cases(&cluster, &cases, "ValidatingAdmissionPolicy");
    assert_an_old_claim_can_go(&cluster, &old_claims[2]);
}

#[test]
fn a_dry_run_admits_everything_unchanged_and_annotates_the_audit_log() {
    let cluster = Cluster::start();
    let mut cases = cases(&cluster);
    cases.push((
        workload("Deployment", "a", asking(&[GPU], &[])),
        Expect::Warn("gpu-max-surge"),
    ));
    let untouched: Vec<Value> = cases
        .iter()
        .map(|(object, _)| cluster.dry_run(object).ok().json()["spec"]["strategy"].take())
        .collect();
    let assert_dry_run = |annotation: &str| {
        assert_cases(
            &cluster,
            &Vec::from_iter(
                cases
                    .iter()
                    .map(|(object, _)| (object.clone(), Expect::Quiet)),
            ),
            "",
        );
        for ((object, expect), strategy) in cases.iter().zip(&untouched) {
            let id = format!("{:032x}", fastrand::u128(..));
            let path = format!("{}?dryRun=All", collection(object, namespace_of(object)));
            assert_eq!(
                &cluster
                    .try_send("POST", &path, &[("audit-id", &id)], object)
                    .unwrap()
                    .ok()
                    .json()["spec"]["strategy"],
                strategy
            );
            let entry = crate::support::wait_for("the audit log", || {
                json_lines(
                    cluster
                        .folder
                        .read("audit.log")
                        .lines()
                        .rfind(|line| line.contains(&id))?,
                )
                .pop()
            });
            let ours = entry["annotations"]
                .as_object()
                .unwrap()
                .iter()
                .filter(|(key, _)| key.contains(annotation));
            let said: String = ours.map(|(key, value)| format!("{key}={value}")).collect();
            match expect {
                Expect::Quiet => assert_eq!(said, ""),
                Expect::Warn(rule) | Expect::Deny(rule) => assert_contains(&said, rule),
            }
        }
    };
    let _server = cluster.install_webhook("--mode audit", true);
    assert_dry_run("devicegate.io/");
    cluster.install(&cluster.mirror("--mode audit"));
    assert_dry_run("validation_failure");
}

#[test]
fn the_webhook_uses_what_it_sees_and_survives_a_restart_of_the_api_server() {
    let mut cluster = Cluster::start();
    cluster.define("ray.io/v1", "RayCluster", "Namespaced");
    let server = cluster.install_webhook("", true);
    let ray = object(
        "ray.io/v1",
        "RayCluster",
        "a",
        json!({"headGroupSpec": {"template": {"spec": mixed()}}}),
    );
    assert_denied(&cluster.dry_run(&ray), "one-device-path");

    cluster.create(&dra("v1", "DeviceClass", "big", "gpu.nvidia.com"));
    for name in (0..20).map(|index| format!("rdma-{index}")) {
        cluster.create(&dra("v1", "ResourceClaimTemplate", &name, "big"));
        assert_denied(
            &cluster.dry_run(&pod("a", asking(&[GPU], &[&name]))),
            "one-device-path",
        );
    }
    assert_contains(
        &cluster
            .dry_run(&pod("a", asking(&[], &["missing"])))
            .ok()
            .warnings
            .concat(),
        "there is no ResourceClaimTemplate",
    );
    assert_contains(
        &cluster
            .dry_run(&pod("a", asking(&[], &["rdma-0"])))
            .ok()
            .warnings
            .concat(),
        "has published no ResourceSlice",
    );

    let full = cluster.create(&dra("v1", "ResourceClaim", "full", "big"));
    let consumers = Vec::from_iter((0..256).map(
        |index| json!({"resource": "pods", "name": format!("p{index}"), "uid": index.to_string()}),
    ));
    cluster
        .patch(
            &full,
            "/status",
            json!({"status": {"allocation": {"devices": {}}, "reservedFor": consumers}}),
        )
        .ok();
    wait_until("the claim to be seen full", || {
        cluster
            .dry_run(&pod("a", by_claim("full")))
            .ok()
            .warnings
            .concat()
            .contains("which is the limit")
    });
    assert_contains(
        &cluster.delete(&full).ok().warnings.concat(),
        "reserved-claim-delete: ",
    );

    cluster.stop_api_server();
    wait_until("the view to age", || {
        server.metric("devicegate_facts_age_seconds") > 0.0
    });
    let response = server.review("/validate", &review(&pod("a", asking(&[GPU], &["rdma-0"]))));
    assert!(
        response["allowed"] == false
            && response["auditAnnotations"]["facts-age-seconds"].is_string()
            && items(&response["warnings"]).len() == 1
    );
    assert_contains(&server.admin_get("/readyz").ok().body, "s old");
    cluster.start_api_server();
    cluster
        .delete(&dra("v1", "ResourceClaimTemplate", "rdma-0", ""))
        .ok();
    wait_until("the deletion to be seen", || {
        cluster
            .dry_run(&pod("a", asking(&[GPU], &["rdma-0"])))
            .status
            == 201
    });
    wait_until("the view to be current", || {
        server.gauge("devicegate_facts_age_seconds") == Some(0.0)
    });
}

#[test]
fn the_steps_in_a_pins_denial_give_a_pod_that_is_admitted() {
    let cluster = Cluster::start();
    cluster.create_namespace("moved", json!({"devicegate.io/device-path": "claim"}));
    cluster.create(&dra(
        "v1",
        "DeviceClass",
        "gpu.nvidia.com",
        "gpu.nvidia.com",
    ));
    cluster.create(&slice("node", "gpu.nvidia.com", 1));
    let _server = cluster.install_webhook("", true);
    let mut pod = within("moved", pod("a", asking(&[GPU], &[])));
    let denial = cluster.dry_run(&pod).json();
    let (_, steps) = text(&denial["message"]).split_once("by hand").unwrap();
    let snippets = steps.split('`').skip(1).step_by(2).take(3);
    let snippets = Vec::from_iter(snippets.map(|it| serde_saphyr::from_str::<Value>(it).unwrap()));
    let [template, in_pod_spec, resources] = <[Value; 3]>::try_from(snippets).unwrap();

    cluster.create(&within("moved", template));
    pod["spec"] = merged(pod["spec"].take(), in_pod_spec);
    pod["spec"]["containers"][0]["resources"] = resources;
    assert_eq!(cluster.dry_run(&pod).ok().warnings, [""; 0]);
}
