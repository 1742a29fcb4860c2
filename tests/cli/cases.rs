//! The table of cases in tests/cases, through `test`, the webhook and `check`. The suites in
//! tests/server-cases need a view of a cluster, so they go through the webhook alone.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::mock_api::MockApi;
use crate::support::objects::{merged, namespace_of, review, within};
use crate::support::pages::rule_ids;
use crate::support::program::Folder;
use crate::support::server::Server;
use crate::support::{
    assert_contains, documents, items, repository, required_items, required_text, text,
};

/// From the weakest to the strongest.
const OUTCOMES: [&str; 5] = ["allow", "audit", "warn", "patch", "deny"];
const FILES: &str = "tests/cases/files";
const MIRRORED: &str = "tests/cases/mirrored";
const WEBHOOK: &str = "tests/cases/webhook";
const SERVER: &str = "tests/server-cases";
const RECORD_FIELD: &str = r#"metadata.annotations["devicegate.io/original-strategy"]"#;
const RECORD_POINTER: &str = "/metadata/annotations/devicegate.io~1original-strategy";

struct Finding<'a> {
    rule: &'a str,
    outcome: &'a str,
}

fn suites(folders: &[&str]) -> Vec<Value> {
    let mut suites = Vec::new();
    for folder in folders {
        let before = suites.len();
        for file in std::fs::read_dir(repository(folder)).unwrap() {
            suites.extend(documents(
                &std::fs::read_to_string(file.unwrap().path()).unwrap(),
            ));
        }
        assert!(suites.len() > before, "{folder} has no suite");
    }
    suites
}

fn cases_of(suite: &Value) -> &[Value] {
    let cases = required_items(&suite["cases"]);
    assert!(!cases.is_empty(), "{suite}");
    cases
}

fn given_to(suite: &Value, case: &Value) -> Vec<Value> {
    [items(&suite["given"]), items(&case["given"])].concat()
}

fn review_of(case: &Value) -> Value {
    let implied = if case["oldObject"].is_null() {
        "CREATE"
    } else {
        "UPDATE"
    };
    let operation = case["operation"].as_str().unwrap_or(implied);
    let user = json!({"username": case["user"], "groups": case["groups"]});
    let request = json!({"operation": operation, "userInfo": user});
    let mut review = merged(review(&case["object"]), json!({"request": request}));
    review["request"]["oldObject"] = if operation == "DELETE" {
        review["request"]["object"].take()
    } else if operation == "UPDATE" {
        // A stored object always has its namespace, in which its claims are looked up.
        within(namespace_of(&case["object"]), case["oldObject"].clone())
    } else {
        Value::Null
    };
    review
}

#[track_caller]
fn assert_expected(case: &Value, findings: &[Finding]) {
    let name = &case["name"];
    let rank_of = |finding: &Finding| {
        let rank = OUTCOMES.iter().position(|known| *known == finding.outcome);
        rank.unwrap()
    };
    let strongest = findings.iter().map(rank_of).max().unwrap_or(0);
    assert_eq!(OUTCOMES[strongest], case["expect"]["outcome"], "{name}");

    let rules = BTreeSet::from_iter(findings.iter().map(|finding| finding.rule));
    let expected = BTreeSet::from_iter(items(&case["expect"]["rules"]).iter().map(text));
    assert_eq!(rules, expected, "{name}");
}

#[test]
fn the_table_passes_as_test_suites() {
    let suites = suites(&[FILES, MIRRORED, WEBHOOK]);
    let count = suites.iter().flat_map(cases_of).count();
    Folder::new()
        .run(&format!("test {}", repository("tests/cases").display()))
        .exits(0)
        .says(&format!("{count} passed, 0 failed"));
}

#[test]
fn every_rule_that_runs_on_files_fires_in_the_table() {
    let suites = suites(&[FILES, MIRRORED, WEBHOOK]);
    let fired: BTreeSet<&str> = suites
        .iter()
        .flat_map(cases_of)
        .flat_map(|case| items(&case["expect"]["rules"]))
        .map(text)
        .collect();
    let ids = rule_ids();
    let rules = ids.iter().map(String::as_str);
    assert_eq!(
        Vec::from_iter(rules.filter(|rule| !fired.contains(rule))),
        [
            "claim-health",
            "node-double-advertised",
            "node-double-booked"
        ]
    );
}

/// In a cluster, what is not given does not exist. Most suites give no classes or templates, so a server
/// knows that their claims are broken, which `test` cannot know.
fn gives_what_its_claims_need(suite: &Value) -> bool {
    items(&suite["given"])
        .iter()
        .any(|object| object["kind"] == "DeviceClass")
}

/// To stay short, most cases list their claims in no container. `test` runs claim-unused only for a
/// suite that names it, and this policy makes the other commands do the same.
fn policy_of(suite: &Value) -> Value {
    let policy = suite["policy"].clone();
    if policy["rules"].get("claim-unused").is_some() {
        return policy;
    }
    merged(
        policy,
        json!({"rules": {"claim-unused": {"mode": "disabled"}}}),
    )
}

fn policy_in_a_cluster(suite: &Value) -> Value {
    let policy = policy_of(suite);
    if gives_what_its_claims_need(suite) {
        return policy;
    }
    merged(
        policy,
        json!({"rules": {"claim-reference": {"mode": "disabled"}}}),
    )
}

#[test]
fn the_webhook_answers_as_the_table_says() {
    for suite in suites(&[MIRRORED, WEBHOOK, SERVER]) {
        // Neighbouring cases that give the same objects share a server.
        for cases in cases_of(&suite).chunk_by(|a, b| a["given"] == b["given"]) {
            let api = MockApi::holding(given_to(&suite, &cases[0]));
            let folder = Folder::new();
            folder.policy(&policy_in_a_cluster(&suite));
            let flags = format!("--policy policy.yaml --kubeconfig {}", api.kubeconfig);
            let server = Server::start_in(folder, &flags);
            for case in cases {
                assert_answer(&server, &suite, case);
            }
        }
    }
}

/// A response has an audit annotation for each rule that found something, which starts with the outcome.
fn findings_in(response: &Value) -> Vec<Finding<'_>> {
    let mut findings = Vec::new();
    for (rule, annotation) in response["auditAnnotations"]
        .as_object()
        .into_iter()
        .flatten()
    {
        let outcome = required_text(annotation).split(':').next().unwrap();
        findings.push(Finding { rule, outcome });
    }
    findings
}

fn assert_answer(server: &Server, suite: &Value, case: &Value) {
    let name = &case["name"];
    let mutated = server.review("/mutate", &review_of(case));
    let validated = server.review("/validate", &review_of(case));
    let findings = Vec::from_iter([&mutated, &validated].into_iter().flat_map(findings_in));
    assert_expected(case, &findings);

    let warnings = [items(&mutated["warnings"]), items(&validated["warnings"])].concat();
    let warnings = Vec::from_iter(warnings.iter().map(required_text));
    for warning in &warnings {
        assert!(warning.len() <= 256 && !warning.contains('\n'), "{warning}");
    }
    let denial = text(&validated["status"]["message"]);
    for Finding { rule, outcome } in findings {
        let prefix = format!("{rule}: ");
        let is_warned = warnings.iter().any(|warning| warning.starts_with(&prefix));
        assert_eq!(is_warned, matches!(outcome, "warn" | "patch"), "{name}");
        assert_eq!(denial.contains(&prefix), outcome == "deny", "{name}");
    }

    let expected = &case["expect"];
    assert_eq!(mutated["allowed"], true, "{name}");
    assert_eq!(
        validated["allowed"],
        expected["outcome"] != "deny",
        "{name}"
    );
    // Where a template is missing, a server words its denial differently from `test`.
    if let Some(message) = expected["message"].as_str()
        && expected["outcome"] == "deny"
        && gives_what_its_claims_need(suite)
    {
        assert_contains(denial, message);
    }
    assert_eq!(validated.get("patch"), None, "{name}");
    if expected["outcome"] == "patch" {
        assert_patch(server, case, &mutated);
    } else {
        assert_eq!(mutated.get("patch"), None, "{name}");
        assert_eq!(mutated.get("patchType"), None, "{name}");
    }
}

/// The patch touches only the strategy and its record, gives the expected fields, and leaves nothing to patch again.
fn assert_patch(server: &Server, case: &Value, response: &Value) {
    let name = &case["name"];
    assert_eq!(response["patchType"], "JSONPatch", "{name}");
    let patch = BASE64_STANDARD
        .decode(required_text(&response["patch"]))
        .unwrap();
    let patch: json_patch::Patch = serde_json::from_slice(&patch).unwrap();
    assert!(!patch.is_empty(), "{name}");
    for operation in patch.iter() {
        let path = operation.path().as_str();
        let adds_annotations =
            path == "/metadata/annotations" && case["object"].pointer(path).is_none();
        let is_allowed =
            path.starts_with("/spec/strategy") || path == RECORD_POINTER || adds_annotations;
        assert!(is_allowed, "{name}: {path}");
    }

    let mut patched = case.clone();
    json_patch::patch(&mut patched["object"], &patch).unwrap();
    for (field, value) in case["expect"]["patched"].as_object().into_iter().flatten() {
        let pointer = if field == RECORD_FIELD {
            RECORD_POINTER.to_owned()
        } else {
            format!("/{}", field.replace('.', "/"))
        };
        let found = patched["object"].pointer(&pointer);
        assert_eq!(found.unwrap_or(&Value::Null), value, "{name}");
    }
    let again = server.review("/mutate", &review_of(&patched));
    assert_eq!(again.get("patch"), None, "a second pass patched {name}");
}

#[test]
fn check_judges_saved_reviews_as_the_table_says() {
    for suite in suites(&[MIRRORED, WEBHOOK]) {
        let folder = Folder::new();
        folder.policy(&policy_of(&suite));
        for case in cases_of(&suite) {
            let given =
                json!({"apiVersion": "v1", "kind": "List", "items": given_to(&suite, case)});
            folder.write("given.json", given.to_string());
            // Nodes are a supply only after --given. Other facts count as ordinary inputs too.
            let has_nodes = items(&given["items"])
                .iter()
                .any(|each| each["kind"] == "Node");
            let flag = if has_nodes { "--given" } else { "" };
            let arguments = format!("check --policy policy.yaml -o json - {flag} given.json");
            let report = folder.pipe(&arguments, review_of(case).to_string()).json();
            assert_eq!(report["errors"], json!([]));

            let mut findings = Vec::new();
            for finding in required_items(&report["findings"]) {
                if finding["file"] == "<stdin>" {
                    findings.push(Finding {
                        rule: text(&finding["rule"]),
                        outcome: text(&finding["outcome"]),
                    });
                }
            }
            assert_expected(case, &findings);
        }
    }
}
