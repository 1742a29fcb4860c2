//! Each rule's page has the same parts, and its examples do what it says.

use serde_json::{Value, json};

use crate::support::mock_api::MockApi;
use crate::support::objects::{merged, review};
use crate::support::pages::{blocks, read_page, rule_ids, section};
use crate::support::program::Folder;
use crate::support::{documents, required_items, required_text};

/// Each rule's id, with its page.
fn pages() -> Vec<(String, String)> {
    let with_page = |id: &String| (id.clone(), read_page(&format!("docs/rules/{id}.md")));
    let pages = Vec::from_iter(rule_ids().iter().map(with_page));
    assert!(pages.len() >= 30);
    pages
}

/// The rules that find something in an example. It is judged in a place where the page's rule runs.
fn rules_that_find(page: &str, yaml: &str) -> Vec<String> {
    let folder = Folder::new();
    let places = page.lines().find(|it| it.contains("Runs in:")).unwrap();
    let report = if places.contains("files") {
        // Nodes are the supply only if they are given.
        let is_node = |object: &Value| object["kind"] == "Node";
        let nodes = Vec::from_iter(documents(yaml).into_iter().filter(is_node));
        let mut arguments = "check - -o json".to_owned();
        if !nodes.is_empty() {
            folder.write("nodes.json", json!(nodes).to_string());
            arguments += " --given nodes.json";
        }
        folder.pipe(&arguments, yaml)
    } else if places.contains("audit") {
        let api = MockApi::holding(documents(yaml));
        folder.run(&format!("audit -o json --kubeconfig {}", api.kubeconfig))
    } else {
        let object = documents(yaml).remove(0);
        let request = json!({"operation": "DELETE", "object": null, "oldObject": object});
        let deletion = merged(review(&object), json!({"request": request}));
        folder.pipe("check - -o json", deletion.to_string())
    };
    assert!(matches!(report.code, 0 | 1), "{report:?}");
    let report = report.json();
    let findings = required_items(&report["findings"]).iter();
    Vec::from_iter(findings.map(|it| required_text(&it["rule"]).to_owned()))
}

/// Under "Example", the last two blocks fail and pass. Any block before them belongs to both.
#[test]
fn the_failing_example_breaks_its_rule_and_the_passing_one_breaks_none() {
    let mut wrong = Vec::new();
    for (id, page) in pages() {
        let examples = blocks(section(&page, "Example"), "yaml");
        let [shared @ .., failing, passing] = examples.as_slice() else {
            panic!("{id} lacks an example");
        };
        let found_in =
            |example| rules_that_find(&page, &[shared, &[example]].concat().join("---\n"));
        let (in_failing, in_passing) = (found_in(failing), found_in(passing));
        if !in_failing.contains(&id) || !in_passing.is_empty() {
            wrong.push(format!("{id}: {in_failing:?} and {in_passing:?}"));
        }
    }
    assert_eq!(wrong, Vec::<String>::new());
}

#[test]
fn each_page_says_why_its_rule_matters_and_has_all_its_options() {
    let folder = Folder::new();
    let schema = folder.run("schema").exits(0).json();
    let mut options_seen = 0;
    for (id, page) in pages() {
        assert!(!section(&page, "Why it matters").trim().is_empty());
        let keys = &schema["properties"]["rules"]["properties"][&id]["properties"];
        for key in keys.as_object().unwrap().keys().filter(|it| *it != "mode") {
            let is_described = section(&page, "Options").contains(&format!("`{key}`"));
            assert!(is_described, "the page of {id} lacks {key}");
            options_seen += 1;
        }
    }
    assert!(options_seen > 0);
}

#[test]
fn the_upgrade_page_names_each_new_rule_and_its_policy_makes_them_quiet() {
    let surface = read_page("tests/releases/0.2.0/surface.txt");
    let new_rules = Vec::from_iter(surface.lines().filter_map(|it| it.strip_prefix("rule ")));
    assert!(!new_rules.is_empty());
    let upgrading = read_page("docs/upgrading.md");
    let advice = section(&upgrading, "New warnings");
    let policy = documents(blocks(advice, "yaml")[0]).remove(0);
    for id in new_rules {
        assert!(advice.contains(&format!("| [{id}](")), "{id}");
        assert_eq!(policy["rules"][id]["mode"], "audit", "{id}");
    }

    let folder = Folder::new();
    let page = folder.run("explain claim-unused").exits(0).stdout;
    folder.write("pod.yaml", blocks(&page, "yaml")[0]);
    folder.write("policy.yaml", policy.to_string());
    folder.run("check pod.yaml --fail-on warn").exits(1);
    folder
        .run("check pod.yaml --fail-on warn --policy policy.yaml")
        .exits(0);
}
