//! Exceptions that have expired, are about to, or match nothing are named.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::setting::*;
use crate::support::objects::*;
use crate::support::{assert_contains, text};

fn in_days(days: i64) -> String {
    let time = Timestamp::now() + SignedDuration::from_hours(24 * days);
    time.strftime("%F").to_string()
}

fn stale(exceptions: &[Value], flags: &str) -> Value {
    let complete = |own: &Value| {
        merged(
            json!({"rules": ["one-device-path"], "reason": "ticket 12"}),
            own.clone(),
        )
    };
    let policy = json!({"exceptions": Vec::from_iter(exceptions.iter().map(complete))});
    let objects = [
        namespace("default", json!({})),
        workload("CronJob", "nightly", mixed()),
    ];
    audit_under(&policy, flags, &objects)
}

#[test]
fn each_stale_exception_is_named_and_no_other() {
    let report = stale(
        &[
            json!({"name": "night*", "expires": in_days(16)}),
            json!({"labels": {"app": "nightly"}, "expires": in_days(13)}),
            json!({"namespace": "gone", "expires": in_days(-1)}),
            json!({"namespace": "defualt"}),
            json!({"name": "weekly"}),
            json!({"namespace": "default", "labels": {"app": "weekly"}}),
        ],
        "",
    );
    assert_eq!(
        columns(&report["exceptions"], &["/index", "/state"]),
        json!([
            [1, "expires-soon"],
            [2, "expired"],
            [3, "matches-nothing"],
            [4, "matches-nothing"],
            [5, "matches-nothing"],
        ])
    );
    assert_contains(
        text(&report["notices"][2]),
        r#"exceptions[3] (one-device-path in namespace defualt: "ticket 12") matches nothing"#,
    );
}

#[test]
fn an_audit_of_one_namespace_does_not_speak_for_the_others() {
    let exceptions = [json!({"namespace": "other"}), json!({"name": "elsewhere"})];
    assert_eq!(stale(&exceptions, "-n default")["exceptions"], json!([]));
}
