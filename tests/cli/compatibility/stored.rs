//! The policies, suites and exported folder of release 0.1.0 open whole and have their effect.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::release::{RELEASES, files_in, folder_of, frozen, frozen_yaml, working_copy};
use crate::support::mock_api::MockApi;
use crate::support::objects::{GPU, dra, merged, object, slice};
use crate::support::program::{Folder, Output};
use crate::support::server::Server;
use crate::support::{items, text};

/// The flags with which the frozen folder was exported, apart from the policy and the CA.
const WEBHOOK_FLAGS: &str =
    "--url https://devicegate.example.com:8443 --custom-resource rayclusters.ray.io";

/// No suite can trip these rules.
const AUDIT_ONLY_RULES: [&str; 2] = ["claim-health", "node-double-advertised"];

#[test]
fn the_frozen_files_are_as_they_were_released() {
    for (release, expected) in RELEASES {
        let mut digest = ring::digest::Context::new(&ring::digest::SHA256);
        for (name, content) in files_in(&folder_of(release)) {
            digest.update(format!("{name}\0{content}\0").as_bytes());
        }
        let digest = digest.finish();
        let hex = String::from_iter(digest.as_ref().iter().map(|byte| format!("{byte:02x}")));
        assert_eq!(
            hex, expected,
            "a file in tests/releases/{release} was changed, added or removed; restore it from Git"
        );
    }
}

/// Only the one suite that has no policy of its own takes the flag.
fn run_suite(folder: &Folder, suite: &str) -> Output {
    folder.run(&format!(
        "test suites/{suite} --policy policies/one-rule.yaml"
    ))
}

#[test]
fn every_case_of_the_stored_suites_passes() {
    let folder = working_copy();
    for (suite, cases) in [
        ("every-key.yaml", 15),
        ("every-key-policy.yaml", 41),
        ("messages.yaml", 120),
        ("messages-of-options.yaml", 6),
        ("no-policy.yaml", 1),
        ("other-values-policy.yaml", 9),
        // Given their folder, `test` finds them all.
        ("", 192),
    ] {
        let output = run_suite(&folder, suite).exits(0);
        let expected = format!("{cases} passed, 0 failed");
        assert!(
            output.stdout.lines().any(|line| line == expected),
            "suites/{suite} should have {expected}: {output:?}"
        );
    }
}

/// A build that ignored an expectation would pass the stored suites too.
#[test]
fn each_kind_of_expectation_is_still_compared() {
    let folder = working_copy();
    let suite = folder.read("suites/every-key.yaml");
    for (right, wrong) in [
        ("outcome: audit}", "outcome: warn}"),
        ("rules: [pinned-device-path]", "rules: [kube-dns]"),
        ("this pod would get two", "this pod would get three"),
        ("maxSurge: 0", "maxSurge: 1"),
    ] {
        folder.write("suites/wrong.yaml", suite.replace(right, wrong));
        run_suite(&folder, "wrong.yaml")
            .exits(1)
            .says("14 passed, 1 failed");
    }
}

/// A key of a policy, as the JSON pointer of its mapping and its name there.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
struct Key {
    parent: String,
    name: String,
}

/// The keys below `pointer` that hold a single value or a list of them.
fn leaf_keys(pointer: &str, value: &Value) -> Vec<Key> {
    let mut keys = Vec::new();
    for (index, item) in items(value).iter().enumerate() {
        keys.extend(leaf_keys(&format!("{pointer}/{index}"), item));
    }
    for (name, child) in value.as_object().into_iter().flatten() {
        let below = leaf_keys(&format!("{pointer}/{name}"), child);
        if below.is_empty() {
            keys.push(Key {
                parent: pointer.to_owned(),
                name: name.clone(),
            });
        }
        keys.extend(below);
    }
    keys
}

/// The keys of a stored policy without which its suite does not pass.
fn keys_with_an_effect(policy_file: &str, suite: &str) -> Vec<Key> {
    let folder = working_copy();
    let passes_with = |policy: &Value| {
        folder.write(policy_file, policy.to_string());
        run_suite(&folder, suite).code == 0
    };
    let policy = frozen_yaml(policy_file);
    assert!(passes_with(&policy), "{suite} fails with the whole policy");
    let mut keys = Vec::new();
    for key in leaf_keys("", &policy) {
        let mut reduced = policy.clone();
        let mapping = reduced.pointer_mut(&key.parent).unwrap();
        mapping.as_object_mut().unwrap().remove(&key.name);
        if !passes_with(&reduced) {
            keys.push(key);
        }
    }
    keys
}

/// A key that has its default value in one policy has another value in one of the others.
#[test]
fn each_key_of_the_stored_policies_changes_a_decision() {
    let effective = [
        keys_with_an_effect("policies/every-key.yaml", "every-key-policy.yaml"),
        keys_with_an_effect("policies/other-values.yaml", "other-values-policy.yaml"),
        keys_with_an_effect("policies/one-rule.yaml", "no-policy.yaml"),
    ]
    .concat();
    let keys = leaf_keys("", &frozen_yaml("policies/every-key.yaml"));
    assert_eq!(keys.len(), 56);
    let without_effect: Vec<&str> = keys
        .iter()
        .filter(|key| !effective.contains(key))
        .map(|key| key.parent.as_str())
        .collect();
    assert_eq!(
        without_effect,
        AUDIT_ONLY_RULES.map(|rule| format!("/rules/{rule}"))
    );
}

#[test]
fn the_stored_policy_sets_the_modes_of_the_rules_that_only_an_audit_runs() {
    let node = merged(
        object("v1", "Node", "node", json!({})),
        json!({"status": {"allocatable": {GPU: "8"}}}),
    );
    let orphaned_claim = merged(
        dra("v1", "ResourceClaim", "held", "gpu.nvidia.com"),
        json!({"status": {"reservedFor": [{"resource": "pods", "name": "gone", "uid": "1"}]}}),
    );
    let api = MockApi::holding(vec![
        node,
        slice("node", "gpu.nvidia.com", 1),
        orphaned_claim,
    ]);
    let folder = working_copy();
    for (flags, outcome) in [("", "warn"), ("--policy policies/every-key.yaml", "audit")] {
        let audit = format!(
            "audit -o json --fail-on never --kubeconfig {} {flags}",
            api.kubeconfig
        );
        let report = folder.run(&audit).exits(0).json();
        for rule in AUDIT_ONLY_RULES {
            let outcomes: BTreeSet<&str> = items(&report["findings"])
                .iter()
                .filter(|finding| finding["rule"] == rule)
                .map(|finding| text(&finding["outcome"]))
                .collect();
            assert_eq!(outcomes, BTreeSet::from([outcome]), "{rule} with {flags:?}");
        }
    }
}

fn export(folder: &Folder, out: &str, flags: &str) -> BTreeMap<String, String> {
    folder.run(&format!("export --out {out} {flags}")).exits(0);
    files_in(&folder.path(out))
}

/// A later release may write other CEL, so nothing here compares a fresh export with the frozen one.
#[test]
fn an_export_over_the_stored_folder_equals_a_fresh_one() {
    let stored = files_in(&frozen("export"));
    assert_eq!(stored.len(), 5);
    // The default policy changes the files even in a release that writes what 0.1.0 wrote.
    for policy in ["--policy policies/every-key.yaml", ""] {
        let folder = working_copy();
        let flags = format!("{WEBHOOK_FLAGS} {policy}");
        let fresh = export(&folder, "fresh", &flags);
        assert!(export(&folder, "export", &flags) == fresh, "with {flags}");
        folder
            .run(&format!("export --out export --check {flags}"))
            .exits(0);
        // An API server is configured with these subfolders, and users copy the files by name.
        for name in stored.keys() {
            assert!(fresh.contains_key(name), "an export no longer has {name}");
        }
    }
}

#[test]
fn the_server_takes_over_the_policies_of_the_stored_folder_and_keeps_its_webhooks() {
    let folder = working_copy();
    let mut expected = files_in(&frozen("export"));
    for (name, content) in export(&folder, "fresh", "") {
        if name.starts_with("validating/") || name.starts_with("mutating/") {
            expected.insert(name, content);
        }
    }
    assert!(expected != files_in(&frozen("export")));

    // The server writes the folder once before it serves.
    let server = Server::start_in(folder, "--mirror-dir export");
    let found = files_in(&server.folder.path("export"));
    assert_eq!(
        Vec::from_iter(found.keys()),
        Vec::from_iter(expected.keys())
    );
    for (name, content) in &expected {
        assert!(found[name] == *content, "{name} holds:\n{}", found[name]);
    }
}
