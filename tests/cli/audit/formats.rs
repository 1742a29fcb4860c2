//! An audit as text, as a page and as SARIF.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::setting::*;
use crate::support::mock_api::MockApi;
use crate::support::objects::*;
use crate::support::{assert_contains, required_items};

#[test]
fn the_text_gives_progress_by_workloads_and_says_what_is_in_the_way() {
    let api = MockApi::holding(with_usual(&[
        running("moved", "node", by_claim("c")),
        holding("c", &["device-0"]),
        workload("CronJob", "nightly", gpus(1)),
    ]));
    let output = run(&api, "")
        .says("Moved to DRA: 1 of 2 workloads with an accelerator.")
        .says("default: CronJob nightly asks for nvidia.com/gpu, which the pin would deny");
    assert!(!output.stdout.contains("100%"));
}

#[test]
fn the_page_keeps_every_text_as_text_and_runs_only_its_own_script() {
    let hostile = "<script>\"&</style>";
    let metadata = json!({"metadata": {
        "labels": {"nvidia.com/gpu.product": hostile},
        "annotations": {"meta.helm.sh/release-name": hostile},
    }});
    let gates = json!({"schedulingGates": [{"name": hostile}]});
    let api = MockApi::holding(vec![
        merged(node(hostile, json!({GPU: "8"})), metadata.clone()),
        slice(hostile, DRIVER, 1),
        within(
            hostile,
            merged(pending(hostile, merged(mixed(), gates)), metadata),
        ),
    ]);
    let page = run(&api, "-o html").exits(0).stdout;
    assert_contains(
        &page,
        "Helm release &lt;script&gt;&quot;&amp;&lt;/style&gt;",
    );
    assert_eq!(
        (
            page.matches("<script").count(),
            page.matches("</style>").count()
        ),
        (1, 1)
    );
    assert!(
        ["src=", "href=", "url("]
            .iter()
            .all(|part| !page.contains(part))
    );

    let (_, script) = page.split_once(r#"<script type="module">"#).unwrap();
    let (script, _) = script.split_once("</script>").unwrap();
    let digest = BASE64_STANDARD.encode(ring::digest::digest(
        &ring::digest::SHA256,
        script.as_bytes(),
    ));
    assert_contains(
        &page,
        &format!("default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'\""),
    );

    let sections = [
        "Moved to DRA",
        "Supply against demand",
        "What blocks each team",
        "Worklist",
    ];
    assert!(sections.map(|title| page.find(title).unwrap()).is_sorted());
}

#[test]
fn each_sarif_result_has_a_physical_location() {
    let api = MockApi::holding(with_usual(&[
        workload("CronJob", "twice", mixed()),
        node("node", json!({GPU: "8"})),
    ]));
    let log = run(&api, "-o sarif").exits(0).json();
    let results = &log["runs"][0]["results"];
    assert_eq!(required_items(results).len(), 2);
    let place = "/locations/0/physicalLocation";
    let wanted = [
        format!("{place}/artifactLocation/uri"),
        format!("{place}/region/startLine"),
    ];
    assert_eq!(
        columns(results, &[&wanted[0], &wanted[1]]),
        json!([
            ["cluster/namespaces/default/CronJob/twice", 1],
            ["cluster/Node/node", 1]
        ])
    );
}
