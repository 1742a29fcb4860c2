//! Quotas follow their workloads.

use serde_json::{Value, json};

use super::helpers::*;
use crate::support::objects::*;
use crate::support::program::Folder;

const OLD: &str = "requests.nvidia.com/gpu";
const NEW: &str = "gpu.nvidia.com.deviceclass.resource.k8s.io/devices";

fn asking_for(name: &str, resource: &str) -> Value {
    pod(name, limited(json!({resource: 2}), json!({})))
}

fn hard_limits(migrated: &Migrated) -> Vec<&Value> {
    migrated
        .of_kind("ResourceQuota")
        .iter()
        .map(|it| &it["spec"]["hard"])
        .collect()
}

#[test]
fn the_quotas_of_a_moved_workload_get_the_key_of_the_class() {
    let folder = Folder::new();
    let objects = [
        within("ml", quota(json!({OLD: 4, "requests.amd.com/gpu": 1}))),
        within("other", quota(json!({OLD: 5}))),
        within("ml", asking_for("a", GPU)),
    ];
    let migrated = Migrated::in_folder(&folder, &objects, "").succeeded();
    assert_eq!(
        hard_limits(&migrated),
        [
            &json!({OLD: 4, NEW: 4, "requests.amd.com/gpu": 1}),
            &json!({OLD: 5})
        ]
    );
    folder.run("check a.yaml --fail-on warn").exits(0);
}

#[test]
fn a_quota_by_itself_is_migrated_and_one_whose_workload_is_left_is_not() {
    let limit = quota(json!({OLD: "4"}));
    assert_eq!(
        hard_limits(&Migrated::of(std::slice::from_ref(&limit))),
        [&json!({OLD: "4", NEW: "4"})]
    );
    let objects = [
        limit,
        merged(asking_for("a", GPU), json!({"spec": {"nodeName": "n"}})),
    ];
    Migrated::of(&objects).assert_left(&objects, "node-name");
}

#[test]
fn a_key_that_is_there_stays_unless_no_pod_could_meet_it() {
    let roomy = [quota(json!({OLD: 4, NEW: 2})), asking_for("a", GPU)];
    assert_eq!(
        hard_limits(&Migrated::of(&roomy).succeeded()),
        [&json!({OLD: 4, NEW: 2})]
    );
    for key in [
        NEW,
        "count/resourceclaims.resource.k8s.io",
        "count/resourceclaimtemplates.resource.k8s.io",
    ] {
        let objects = [
            quota(json!({OLD: 4, key: usize::from(key == NEW)})),
            asking_for("a", GPU),
        ];
        Migrated::of(&objects)
            .assert_left(&objects, "quota")
            .says(key);
    }
}

#[test]
fn profiles_share_one_limit_which_must_not_catch_an_unlimited_one() {
    let limits =
        quota(json!({"requests.nvidia.com/mig-1g.5gb": 4, "requests.nvidia.com/mig-2g.10gb": "2"}));
    let small = asking_for("a", "nvidia.com/mig-1g.5gb");
    let migrated = Migrated::of(&[limits.clone(), small.clone()]).succeeded();
    assert_eq!(
        hard_limits(&migrated)[0]["mig.nvidia.com.deviceclass.resource.k8s.io/devices"],
        "6"
    );
    migrated.output.says("the sum");

    let objects = [limits, small, asking_for("b", "nvidia.com/mig-3g.20gb")];
    Migrated::of(&objects)
        .assert_left(&objects, "quota")
        .says("Left 2");
}

#[test]
fn a_quota_that_cannot_follow_draws_a_warning() {
    let scoped = merged(
        quota(json!({OLD: 4})),
        json!({"spec": {"scopes": ["NotTerminating"]}}),
    );
    let migrated = Migrated::of(&[scoped, asking_for("a", GPU)]).succeeded();
    assert_eq!(hard_limits(&migrated), [&json!({OLD: 4})]);
    migrated.output.says("a quota with scopes counts no claim");

    let migrated = Migrated::given(&[asking_for("a", GPU)], &[quota(json!({OLD: 4}))]).succeeded();
    migrated
        .output
        .says(&format!("add this line to its spec.hard: {NEW}: \"4\""));
}

#[test]
fn an_enforced_quota_gap_sees_the_quota_as_it_will_be() {
    let folder = Folder::new();
    folder
        .policy(&json!({"kubernetesVersion": "1.34", "rules": {"quota-gap": {"mode": "enforce"}}}));
    let (limit, workload) = (quota(json!({OLD: 4})), [asking_for("a", GPU)]);
    Migrated::in_folder(
        &folder,
        &[limit.clone(), workload[0].clone()],
        "--policy policy.yaml",
    )
    .succeeded();
    folder.write("cluster.yaml", yaml(&[limit]));
    Migrated::in_folder(
        &folder,
        &workload,
        "--policy policy.yaml --given cluster.yaml",
    )
    .assert_left(&workload, "denied");
}

#[test]
fn another_namespaces_quota_of_the_same_name_hides_no_warning() {
    let limit = || quota(json!({OLD: "4"}));
    let inputs = [within("a", limit()), within("b", asking_for("p", GPU))];
    Migrated::given(&inputs, &[within("b", limit())])
        .output
        .says("is not among the files");
}
