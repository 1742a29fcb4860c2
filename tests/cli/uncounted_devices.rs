//! claim-unused, quota-gap and unrequested-gpu: what they cost a cluster while they only warn, and
//! what a table of cases cannot show.

use serde_json::{Value, json};

use crate::support::mock_api::{MockApi, Reply};
use crate::support::objects::*;
use crate::support::program::Folder;
use crate::support::server::Server;
use crate::support::{assert_contains, items, required_text};

const RULES: [&str; 3] = ["claim-unused", "quota-gap", "unrequested-gpu"];
const VARIABLE: &str = "NVIDIA_VISIBLE_DEVICES";

fn export(flags: &str, rules: Value) -> String {
    let folder = Folder::new();
    folder.policy(&json!({"rules": rules}));
    let output = folder.run(&format!("export {flags} --policy policy.yaml"));
    output.exits(0).stdout
}

fn in_mode(rule: &str, mode: &str) -> Value {
    json!({rule: {"mode": mode}})
}

fn unlisted_gpu() -> Value {
    merged(
        asking(&[], &[]),
        json!({"resourceClaims": [{"name": "gpu", "resourceClaimTemplateName": "gpu"}]}),
    )
}

fn seeing_all_gpus() -> Value {
    let mut spec = asking(&[], &[]);
    spec["containers"][0]["env"] = json!([{"name": VARIABLE, "value": "all"}]);
    spec
}

#[test]
fn a_rule_that_only_warns_changes_no_webhook_configuration() {
    let flags = "--form webhook --url https://gate.example.com";
    let by_default = export(flags, json!({}));
    assert!(!by_default.contains(VARIABLE));
    for rule in RULES {
        assert!(
            export(flags, in_mode(rule, "disabled")) == by_default,
            "{rule}"
        );
        assert!(
            export(flags, in_mode(rule, "enforce")) != by_default,
            "{rule}"
        );
    }
}

#[test]
fn the_mirror_has_a_costly_or_doubled_rule_only_once_it_is_enforced() {
    assert_contains(&export("--form api", json!({})), "claim-unused: ");
    for (flags, rule) in [
        ("--form api", "unrequested-gpu"),
        ("--form api --beside-webhook", "claim-unused"),
    ] {
        assert!(!export(flags, json!({})).contains(rule), "{rule}");
        assert_contains(&export(flags, in_mode(rule, "enforce")), rule);
    }
}

#[test]
fn the_webhook_leaves_the_variable_to_files_and_audits_until_its_rule_is_enforced() {
    let object = pod("a", seeing_all_gpus());
    let answer = Server::start("").review("/validate", &review(&object));
    assert_eq!(answer.get("warnings"), None);
    let output = Folder::new().pipe("check -", object.to_string());
    output.exits(0).says("warn[unrequested-gpu]");
}

#[test]
fn a_kustomize_patch_may_lack_what_its_base_has() {
    for spec in [unlisted_gpu(), seeing_all_gpus()] {
        let folder = Folder::new();
        folder.write("job.json", workload("Job", "a", spec).to_string());
        let findings = || items(&folder.run("check . -o json").json()["findings"]).len();
        assert_eq!(findings(), 1);
        folder.write("kustomization.yaml", "patches: [{path: job.json}]");
        assert_eq!(findings(), 0);
    }
}

#[test]
fn the_warnings_of_a_deeply_nested_pod_still_name_their_cures() {
    let hard = json!({"hard": {"requests.nvidia.com/gpu": "4"}});
    let api = MockApi::holding(vec![
        within(
            "default",
            object("v1", "ResourceQuota", "accelerators", hard),
        ),
        dra("v1", "DeviceClass", "gpu.nvidia.com", "gpu.nvidia.com"),
        within(
            "default",
            dra("v1", "ResourceClaimTemplate", "gpu", "gpu.nvidia.com"),
        ),
    ]);
    let server = Server::start(&format!("--kubeconfig {}", api.kubeconfig));
    let answer = server.review(
        "/validate",
        &review(&workload("CronJob", "a", unlisted_gpu())),
    );
    let warnings = Vec::from_iter(items(&answer["warnings"]).iter().map(required_text));
    for cure in [
        "add `claims: [{name: \"gpu\"}]` to a container's resources, or remove the claim",
        "\"accelerators\": gpu.nvidia.com.deviceclass.resource.k8s.io/devices: \"4\"",
    ] {
        assert!(
            warnings.iter().any(|each| each.ends_with(cure)),
            "{warnings:?}"
        );
    }
}

#[test]
fn a_role_that_may_not_list_quotas_still_serves_and_audits() {
    let api = MockApi::start(|call, _| {
        if call.path.ends_with("/resourcequotas") {
            Reply::Status(403, None)
        } else {
            call.answer_from(&[])
        }
    });
    let kubeconfig = format!("--kubeconfig {}", api.kubeconfig);
    let report = Folder::new()
        .run(&format!("audit -o json {kubeconfig}"))
        .exits(0)
        .json();
    assert_eq!(report["complete"], true);
    assert_contains(required_text(&report["notices"][0]), "resourcequotas");

    let answer = Server::start(&kubeconfig).review("/validate", &review(&pod("a", mixed())));
    assert_contains(
        required_text(&answer["status"]["message"]),
        "one-device-path",
    );
}
