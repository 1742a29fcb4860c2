//! A review as one line of JSON. It names objects and fields, and holds none of their contents.

use jiff::Timestamp;
use serde_json::json;

use super::admit::Phase;
use super::response::{UNREADABLE, Verdict};
use crate::review::Review;
use crate::text::shorten;

const MAX_FINDINGS: usize = 100;

pub fn line(phase: Phase, review: &Review, verdict: &Verdict, now: Timestamp) -> Vec<u8> {
    let short = |text: &str| shorten(text, 512).into_owned();
    let findings = verdict.decision.findings.iter().take(MAX_FINDINGS).map(|finding| {
        let (field, message) = (short(&finding.problem.field.to_string()), short(&finding.problem.message));
        json!({"rule": finding.rule.id, "outcome": finding.outcome, "field": field, "message": message})
    });
    // The cause can quote the value that was not understood.
    let unreadable = verdict.unreadable.iter().map(|(outcome, error)| {
        json!({"rule": UNREADABLE, "outcome": outcome, "field": short(&error.field.to_string()), "message": "the object cannot be read"})
    });
    let (api_version, kind) = (short(&review.kind.api_version()), short(&review.kind.kind));
    let entry = json!({
        "time": now,
        "uid": review.uid,
        "route": phase.name(),
        "operation": review.operation,
        "dryRun": review.details.dry_run,
        "user": short(&review.details.user.username),
        "object": {"apiVersion": api_version, "kind": kind, "namespace": short(&review.details.namespace), "name": short(&review.details.name)},
        "outcome": verdict.outcome_name(),
        "findings": Vec::from_iter(unreadable.chain(findings)),
    });
    format!("{entry}\n").into_bytes()
}
