//! scripts/alert-check runs the alerts' unit tests. These check that those leave nothing out.

use serde_json::{Value, json};

use crate::support::mock_api::MockApi;
use crate::support::program::Folder;
use crate::support::server::Server;
use crate::support::{documents, items, repository, required_items, required_text, wait_until};

fn read(path: &str) -> Value {
    documents(&std::fs::read_to_string(repository(path)).unwrap()).remove(0)
}

#[test]
fn each_alert_has_a_test_in_which_it_fires_and_one_in_which_it_does_not() {
    let alerts = read("charts/devicegate/files/alerts.yaml");
    let tests = read("tests/alerts.yaml");
    let tests = required_items(&tests["tests"]).iter();
    let checks = Vec::from_iter(tests.flat_map(|test| required_items(&test["alert_rule_test"])));
    for rule in required_items(&alerts["groups"][0]["rules"]) {
        for fires in [true, false] {
            let is_wanted = |check: &&Value| {
                check["alertname"] == rule["alert"]
                    && items(&check["exp_alerts"]).is_empty() != fires
            };
            assert!(
                checks.iter().any(is_wanted),
                "{}, firing: {fires}",
                rule["alert"]
            );
        }
    }
}

#[test]
fn the_tests_use_only_series_that_the_server_has() {
    let api = MockApi::holding(Vec::new());
    let folder = Folder::new();
    folder.policy(&json!({}));
    let flags = format!("--policy policy.yaml --kubeconfig {}", api.kubeconfig);
    let server = Server::start_in(folder, &flags);
    server.folder.write("policy.yaml", "broken");
    wait_until("a reload", || {
        server.metric("devicegate_reload_failing") > 0.0
    });
    let metrics = server.admin_get("/metrics").body;
    let tests = read("tests/alerts.yaml");
    let tests = required_items(&tests["tests"]).iter();
    let inputs = tests.flat_map(|test| required_items(&test["input_series"]));
    let series = inputs.map(|input| required_text(&input["series"]));
    for series in series.filter(|series| series.starts_with("devicegate_")) {
        // Prometheus adds the label `pod`, and a source has a series only once it has been reloaded.
        let wanted = series
            .split("{pod=")
            .next()
            .unwrap()
            .split("{source=")
            .next()
            .unwrap();
        assert!(metrics.contains(wanted), "{wanted} is not in {metrics}");
    }
}
