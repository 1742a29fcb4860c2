//! selinux-volume-conflict and selinux-label-clash beside upstream's selinux-warning-controller.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::control_plane::Cluster;
use crate::support::objects::*;
use crate::support::{items, text, wait_until};

const LEVEL_A: &str = "s0:c1,c2";
const LEVEL_B: &str = "s0:c8,c9";
const RECURSIVE: Option<&str> = Some("Recursive");

/// devicegate reports the pods that the kubelet blocks. Upstream's controller warns of some more.
#[derive(PartialEq)]
enum ReportedBy {
    Neither,
    Both,
    OnlyUpstream,
}

/// Pods that share a volume, in a namespace with the case's name.
struct Case {
    name: &'static str,
    pods: Vec<Value>,
    reported_by: ReportedBy,
}

/// A pod spec with one container, which mounts the claim `data`.
fn one(level: &str, policy: Option<&str>) -> Value {
    mounting("data", &[level], policy)
}

fn cases() -> Vec<Case> {
    let with = |options: Value| {
        merged(
            one("", None),
            json!({"securityContext": {"seLinuxOptions": merged(json!({"level": LEVEL_A}), options)}}),
        )
    };
    let inline = |spec, source| {
        merged(
            spec,
            json!({"volumes": [merged(json!({"name": "data"}), source)]}),
        )
    };
    let iscsi = json!({"iscsi": {"targetPortal": "127.0.0.1", "iqn": "iqn.2001-04.com.example:disk", "lun": 0}});
    vec![
        Case {
            name: "same-level",
            pods: vec![one(LEVEL_A, None), one(LEVEL_A, Some("MountOption"))],
            reported_by: ReportedBy::Neither,
        },
        Case {
            name: "two-levels",
            pods: vec![one(LEVEL_A, None), one(LEVEL_B, None)],
            reported_by: ReportedBy::Both,
        },
        Case {
            name: "both-recursive",
            pods: vec![one(LEVEL_A, RECURSIVE), one(LEVEL_B, RECURSIVE)],
            reported_by: ReportedBy::Neither,
        },
        Case {
            name: "one-recursive",
            pods: vec![one(LEVEL_A, RECURSIVE), one(LEVEL_A, None)],
            reported_by: ReportedBy::Both,
        },
        Case {
            name: "against-no-label",
            pods: vec![one(LEVEL_A, None), one("", None)],
            reported_by: ReportedBy::Both,
        },
        Case {
            name: "category-order",
            pods: vec![one(LEVEL_A, None), one("s0:c2,c1", None)],
            reported_by: ReportedBy::Both,
        },
        Case {
            name: "one-type",
            pods: vec![with(json!({"type": "spc_t"})), one(LEVEL_A, None)],
            reported_by: ReportedBy::Neither,
        },
        Case {
            name: "two-users",
            pods: vec![with(json!({"user": "a_u"})), with(json!({"user": "b_u"}))],
            reported_by: ReportedBy::Both,
        },
        Case {
            name: "no-support",
            pods: vec![one(LEVEL_A, None), one(LEVEL_B, None)],
            reported_by: ReportedBy::Neither,
        },
        Case {
            name: "one-handle",
            pods: vec![one(LEVEL_A, None), mounting("twin", &[LEVEL_B], None)],
            reported_by: ReportedBy::Both,
        },
        Case {
            name: "two-containers",
            pods: vec![mounting("data", &[LEVEL_A, LEVEL_B], None)],
            reported_by: ReportedBy::Both,
        },
        Case {
            name: "bare-container",
            pods: vec![mounting("data", &[LEVEL_A, ""], None)],
            reported_by: ReportedBy::Neither,
        },
        // The known differences.
        Case {
            name: "recursive-against-no-label",
            pods: vec![one(LEVEL_A, RECURSIVE), one("", None)],
            reported_by: ReportedBy::OnlyUpstream,
        },
        Case {
            name: "no-labels",
            pods: vec![one("", RECURSIVE), one("", None)],
            reported_by: ReportedBy::OnlyUpstream,
        },
        Case {
            name: "two-types",
            pods: vec![with(json!({"type": "a_t"})), with(json!({"type": "b_t"}))],
            reported_by: ReportedBy::OnlyUpstream,
        },
        Case {
            name: "inline-iscsi",
            pods: vec![
                inline(one(LEVEL_A, None), iscsi.clone()),
                inline(one(LEVEL_B, None), iscsi),
            ],
            reported_by: ReportedBy::OnlyUpstream,
        },
        Case {
            name: "windows",
            pods: vec![
                one(LEVEL_A, None),
                merged(one("", None), json!({"os": {"name": "windows"}})),
            ],
            reported_by: ReportedBy::OnlyUpstream,
        },
        Case {
            name: "empty-dir",
            pods: vec![inline(
                mounting("data", &[LEVEL_A, LEVEL_B], None),
                json!({"emptyDir": {}}),
            )],
            reported_by: ReportedBy::OnlyUpstream,
        },
    ]
}

fn create(cluster: &Cluster, Case { name, pods, .. }: &Case) {
    cluster.create_namespace(name, json!({}));
    let driver = if *name == "no-support" {
        "other.example.com"
    } else {
        "labels.example.com"
    };
    for [volume, claim] in ["data", "twin"].map(|claim| volume(name, claim, driver, name)) {
        let claim = cluster.create(&claim);
        cluster
            .patch(&claim, "/status", json!({"status": {"phase": "Bound"}}))
            .ok();
        let bound = json!({"spec": {"claimRef": {"uid": claim["metadata"]["uid"]}}});
        cluster.create(&merged(volume, bound));
    }
    for (index, spec) in pods.iter().enumerate() {
        cluster.create(&within(name, pod(&format!("p{index}"), spec.clone())));
    }
}

/// The namespaces in which upstream's controller has warned.
fn reported_by_upstream(cluster: &Cluster) -> BTreeSet<String> {
    let events = cluster.list("/api/v1/events?fieldSelector=source%3Dselinux_warning");
    events
        .iter()
        .map(|event| text(&event["metadata"]["namespace"]).to_owned())
        .collect()
}

/// The namespaces in which an audit finds something.
fn reported_by_audit(cluster: &Cluster) -> BTreeSet<String> {
    let report = cluster.devicegate("audit -o json").json();
    items(&report["findings"])
        .iter()
        .map(|finding| text(&finding["object"]["namespace"]).to_owned())
        .collect()
}

#[test]
fn agrees_with_the_upstream_controller_but_for_the_known_differences() {
    let cluster = Cluster::start();
    cluster.create(&csi_driver("labels.example.com", true));
    let mut expected_of_upstream = BTreeSet::new();
    let mut expected_of_audit = BTreeSet::new();
    for case in cases() {
        create(&cluster, &case);
        if case.reported_by != ReportedBy::Neither {
            expected_of_upstream.insert(case.name.to_owned());
        }
        if case.reported_by == ReportedBy::Both {
            expected_of_audit.insert(case.name.to_owned());
        }
    }
    let cluster = cluster.with_controllers("selinux-warning-controller");
    // Later versions of the controller no longer report some of the pairs that the kubelet accepts.
    let least_of_upstream = if cluster.is_1_34() {
        &expected_of_upstream
    } else {
        &expected_of_audit
    };
    wait_until("the controller's events", || {
        reported_by_upstream(&cluster).is_superset(least_of_upstream)
    });
    assert!(reported_by_upstream(&cluster).is_subset(&expected_of_upstream));
    assert_eq!(reported_by_audit(&cluster), expected_of_audit);

    // The advice works when it is followed, and half of it does not.
    let _server = cluster.install_webhook("", true);
    let warns = |spec| {
        cluster
            .dry_run(&within("two-levels", pod("new", spec)))
            .ok()
            .warnings
            .concat()
            .contains("selinux-volume-conflict")
    };
    for (index, level) in [LEVEL_A, LEVEL_B].into_iter().enumerate() {
        assert!(warns(one(LEVEL_A, RECURSIVE)));
        let replacement = within(
            "two-levels",
            pod(&format!("p{index}"), one(level, RECURSIVE)),
        );
        cluster.delete(&replacement).ok();
        cluster.create(&replacement);
    }
    wait_until("the conflict to end", || !warns(one(LEVEL_A, RECURSIVE)));
    assert!(expected_of_audit.remove("two-levels"));
    assert_eq!(reported_by_audit(&cluster), expected_of_audit);
}
