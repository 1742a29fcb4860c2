//! Writing the mirror. That it loads and agrees is shown by tests/loader and the cluster suite.

use serde_json::{Value, json};

use crate::support::program::Folder;
use crate::support::server::Server;
use crate::support::{documents, required_items, text};

fn kinds_and_actions(yaml: &str, rule: &str) -> Vec<String> {
    let of_rule = documents(yaml)
        .into_iter()
        .filter(|object| text(&object["metadata"]["name"]).contains(rule));
    of_rule
        .map(|object| {
            object["spec"]["validationActions"][0]
                .as_str()
                .unwrap_or(text(&object["kind"]))
                .to_owned()
        })
        .collect()
}

#[test]
fn check_finds_drift_and_an_export_replaces_what_was_there() {
    let folder = Folder::new();
    folder
        .run("export --out m --check")
        .exits(1)
        .says("is out of date");
    assert!(!folder.path("m").exists());
    folder
        .run("export --out m --url https://gate.example.com")
        .exits(0)
        .says("ManifestBasedAdmissionControlConfig")
        .says("the mirror cannot look claims up");
    folder
        .run("export --out m --url https://gate.example.com/ --check")
        .exits(0);
    folder
        .run("export --out m --mode audit --check")
        .exits(1)
        .says("m/mutating/devicegate.yaml is out of date");
    folder.write("m/validating/kustomization.yaml", "resources: []");
    folder
        .run("export --out m --mode audit")
        .exits(0)
        .says("will load m/validating/kustomization.yaml too");
    for emptied in ["mutating", "validating-webhook", "mutating-webhook"] {
        assert_eq!(folder.read(&format!("m/{emptied}/devicegate.yaml")), "");
        assert_eq!(
            folder.path("m").join(emptied).read_dir().unwrap().count(),
            1
        );
    }
}

#[test]
fn a_mutation_that_is_not_enforced_becomes_a_validating_policy() {
    let export = |flags: &str| {
        kinds_and_actions(
            &Folder::new()
                .run(&format!("export --form api {flags}"))
                .exits(0)
                .stdout,
            "gpu-max-surge",
        )
    };
    assert_eq!(
        export(""),
        [
            "ValidatingAdmissionPolicy",
            "Warn",
            "Audit",
            "MutatingAdmissionPolicy",
            "MutatingAdmissionPolicyBinding"
        ]
    );
    assert_eq!(
        export("--mode warn"),
        ["ValidatingAdmissionPolicy", "Warn", "Audit"]
    );
    assert_eq!(
        export("--mode audit"),
        ["ValidatingAdmissionPolicy", "Audit"]
    );
    assert!(export("--beside-webhook").is_empty() && export("--mode disabled").is_empty());
}

#[test]
fn the_api_form_suits_the_version_and_has_no_static_names() {
    for (version, expected) in [("1.34", "v1beta1"), ("v1.36.2", "v1")] {
        let yaml = Folder::new()
            .run(&format!("export --form api --kubernetes-version {version}"))
            .exits(0)
            .stdout;
        assert_eq!(
            documents(&yaml).last().unwrap()["apiVersion"],
            format!("admissionregistration.k8s.io/{expected}")
        );
        assert!(!yaml.contains("static.k8s.io") && !yaml.contains("param"));
    }
}

#[test]
fn expiry_is_told_and_an_expired_exception_is_left_out() {
    let folder = Folder::new();
    let exception = |name, expires| json!({"rules": ["one-device-path"], "name": name, "reason": name, "expires": expires});
    folder.policy(
        &json!({"exceptions": [exception("bygone", "2020-01-01"), exception("future", "2999-01-01")]}),
    );
    let output = folder
        .run("export --form api --policy policy.yaml")
        .exits(0)
        .says("\"bygone\" expired on 2020-01-01")
        .says("export again on 2999-01-01");
    assert!(output.stdout.contains("'future'") && !output.stdout.contains("bygone"));
}

/// The webhooks of both configurations.
fn webhooks(flags: &str) -> Vec<Value> {
    let export = format!("export --form webhook --url https://gate.example.com {flags}");
    let configurations = documents(&Folder::new().run(&export).exits(0).stdout);
    assert_eq!(configurations.len(), 2);
    let mut all = Vec::new();
    for configuration in &configurations {
        let webhooks = required_items(&configuration["webhooks"]);
        assert!(!webhooks.is_empty(), "{configuration}");
        all.extend_from_slice(webhooks);
    }
    all
}

#[test]
fn webhooks_name_exact_resources_and_a_dry_run_never_fails_closed() {
    for webhook in webhooks("") {
        let name = text(&webhook["name"]);
        assert_eq!(webhook["timeoutSeconds"], 3, "{name}");
        assert_eq!(webhook["sideEffects"], "None", "{name}");
        assert!(!required_items(&webhook["rules"]).is_empty(), "{name}");
        assert!(!webhook["rules"].to_string().contains('*'), "{name}");
        assert_eq!(
            webhook["failurePolicy"] == "Fail",
            name.contains("-closed."),
            "{name}"
        );
        let spares_kube_system = webhook["namespaceSelector"]
            .to_string()
            .contains("kube-system");
        assert_eq!(spares_kube_system, !name.starts_with("cluster"), "{name}");
    }
    for flags in ["--mode audit", "--mode warn", "--failure-policy Ignore"] {
        for webhook in webhooks(flags) {
            assert_eq!(webhook["failurePolicy"], "Ignore", "{flags}");
        }
    }
}

#[test]
fn refuses_what_would_stop_an_api_server() {
    let folder = Folder::new();
    folder.write(
        "key.pem",
        "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n",
    );
    folder.policy(
        &json!({"exempt": {"users": Vec::from_iter((0..10_000).map(|index| format!("person-{index}")))}}),
    );
    for (flags, why) in [
        ("", "--out DIR"),
        ("--out m --install-dir relative", "absolute"),
        ("--out m --url http://a", "https://"),
        ("--out m --url https://a?b", "no user, query"),
        (
            "--out m --url https://a --ca-file key.pem",
            "no certificate",
        ),
        ("--out m --kubernetes-version 1.34", "use --form api"),
        ("--out m --policy policy.yaml", "longer than"),
        ("--form webhook", "needs --url"),
        ("--form api --check", "--form static"),
    ] {
        folder.run(&format!("export {flags}")).exits(2).says(why);
        assert!(!folder.path("m").exists());
    }
}

const STATIC_WITH_URL: &str = "export --out m --url https://127.0.0.1:8443";

/// tests/cluster/static_export.rs shows that a real API server does what these notes say.
#[test]
fn says_what_an_old_api_server_does_with_the_folder() {
    let folder = Folder::new();
    let first = folder
        .run("export --out m")
        .exits(0)
        .says("1.34 and 1.35 ignore these files");
    assert!(!first.stderr.contains("has changed"), "{first:?}");

    let with_url = folder
        .run(STATIC_WITH_URL)
        .exits(0)
        .says("1.34 or 1.35 will not start with this folder")
        .says("m/admission-config.yaml has changed");
    assert!(
        !with_url.stderr.contains("ignore these files"),
        "{with_url:?}"
    );
}

#[test]
fn refuses_static_webhooks_for_a_version_that_they_would_stop() {
    for version in ["1.34", "1.35"] {
        let folder = Folder::new();
        folder.policy(&json!({"kubernetesVersion": version}));
        let run = |flags: &str| folder.run(&format!("{STATIC_WITH_URL} {flags}"));
        let refusal = format!("Kubernetes {version} will not start");
        run(&format!("--kubernetes-version {version}"))
            .exits(2)
            .says(&refusal);
        run("--policy policy.yaml")
            .exits(2)
            .says(&refusal)
            .says("the policy's kubernetesVersion");
        assert!(!folder.path("m").exists());

        run("--policy policy.yaml --kubernetes-version 1.36").exits(0);
        run("--policy policy.yaml --check")
            .exits(0)
            .says("will not start with this folder");
    }
}

#[test]
fn warns_that_the_version_of_the_policy_ignores_the_folder() {
    let folder = Folder::new();
    folder.policy(&json!({"kubernetesVersion": "1.35"}));
    folder
        .run("export --out m --policy policy.yaml")
        .exits(0)
        .says("kubernetesVersion is 1.35")
        .says("enforces nothing");
    let server = Server::start_in(folder, "--policy policy.yaml --mirror-dir m");
    server.logged("ignores the policies in --mirror-dir");
}
