//! Takes one review from its bytes to the bytes of its response.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use tracing::Instrument;

use super::decision_log;
use super::fitting;
use super::phase::Call;
use super::response;
use super::state::State;
use super::verdict::Verdict;
use crate::engine::{Engine, is_worth_lookups};
use crate::facts::{Facts, KnownFacts, NO_FACTS, Postponed};
use crate::review::Review;
use crate::text::shorten;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// One round is for the object's fit. A finding in an update then raises the question of the old object's.
const ROUNDS_OF_QUESTIONS: usize = 2;

/// Returns the AdmissionReview to send back, or a message that says why the body is not a review.
/// `lookup_time` bounds the wait for objects that the view of the cluster lacks, and for a pod's fit.
pub async fn admit(
    state: &State,
    call: Call,
    body: &[u8],
    lookup_time: Duration,
) -> Result<Vec<u8>, String> {
    let started = Instant::now();
    let json = str::from_utf8(body).map_err(|error| format!("not an AdmissionReview: {error}"))?;
    let review = Review::parse(json.trim_start_matches(BYTE_ORDER_MARK))?;

    let span = tracing::debug_span!(
        "review",
        uid = &*review.uid,
        route = call.phase.name(),
        kind = %shorten(&review.kind.kind, 80),
    );
    let verdict = judge(state, call, &review, lookup_time)
        .instrument(span.clone())
        .await;
    span.in_scope(|| log_verdict(&verdict));
    if let Some(log) = &state.decision_log {
        let line = decision_log::line(call.phase, &review, &verdict, Timestamp::now());
        log.write_line(line.as_bytes());
    }

    let response = response::to_json(&verdict, &review.uid);
    let duration = started.elapsed();
    state.metrics.count_review(call.phase, &verdict, duration);
    Ok(response)
}

fn log_verdict(verdict: &Verdict) {
    tracing::debug!(
        outcome = verdict.outcome_name(),
        findings = verdict.decision.findings.len(),
        "answered"
    );
}

async fn judge(state: &State, call: Call, review: &Review<'_>, lookup_time: Duration) -> Verdict {
    let deadline = Instant::now() + lookup_time;
    let looked_up = look_up_missing_facts(state, review, lookup_time).await;
    let looked_up = looked_up.as_deref();

    let mut postponed = Postponed::default();
    let mut verdict = decide(state, call, review, looked_up, &postponed);
    for _ in 0..ROUNDS_OF_QUESTIONS {
        if !postponed.has_open_questions() {
            break;
        }
        match Box::pin(fitting::answer(postponed, deadline)).await {
            Some(answered) => postponed = answered,
            None => break,
        }
        verdict = decide(state, call, review, looked_up, &postponed);
    }
    verdict
}

/// The view stays locked for reading throughout, so nothing in here may wait or take long.
fn decide(
    state: &State,
    call: Call,
    review: &Review,
    looked_up: Option<&Facts>,
    postponed: &Postponed,
) -> Verdict {
    let policy = state.policy.load();
    let watched = state.view.as_ref().map(|view| view.facts());
    let watched = watched.as_deref().unwrap_or(&NO_FACTS);
    let engine = Engine {
        policy: &policy,
        facts: KnownFacts::new(watched, looked_up.as_slice()).postponing(postponed),
        now: Timestamp::now(),
    };
    match engine.decide_review(review, call.phase.surface(), call.highest_mode) {
        Some(decision) => Verdict {
            decision,
            facts_age: state.facts_age(),
        },
        None => Verdict::default(),
    }
}

/// Asks the API server for what the review's object refers to and the view lacks.
async fn look_up_missing_facts(
    state: &State,
    review: &Review<'_>,
    lookup_time: Duration,
) -> Option<Box<Facts>> {
    let view = state.view.as_ref()?;
    let object = review.object.as_ref().ok()?;
    if !is_worth_lookups(&state.policy.load(), review) {
        return None;
    }
    view.look_up(object, lookup_time).await
}
