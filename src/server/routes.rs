//! The webhook's routes. Handlers speak HTTP; `admit` decides.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State as Shared};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use hyper::StatusCode;
use hyper::header::{CONTENT_TYPE, HeaderValue};

use super::State;
use super::admit::{Phase, admit};
use super::body::{MEDIUM_BYTES, Refusal};
use super::connections::Connection;

const MAX_LOOKUP_TIME: Duration = Duration::from_secs(1);

pub fn router(state: Arc<State>) -> Router {
    let route = |phase| {
        post(move |Shared(state): Shared<Arc<State>>, request| async move {
            respond(&state, Some(phase), request).await
        })
    };
    let router =
        Router::new().route("/validate", route(Phase::Validate)).route("/mutate", route(Phase::Mutate));
    // The benchmarks' floor: everything but the review.
    #[cfg(feature = "internals")]
    let router = router.route(
        "/floor",
        post(
            |Shared(state): Shared<Arc<State>>, request| async move { respond(&state, None, request).await },
        ),
    );
    router
        .route("/healthz", get("ok\n"))
        .fallback((StatusCode::NOT_FOUND, "no such route; post an AdmissionReview to /validate or /mutate\n"))
        .with_state(state)
}

async fn respond(state: &State, phase: Option<Phase>, request: Request) -> Response {
    match review(state, phase, request).await {
        Ok(json) => ([(CONTENT_TYPE, HeaderValue::from_static("application/json"))], json).into_response(),
        Err((status, message)) => {
            state.metrics.bad_request(status);
            (status, message + "\n").into_response()
        }
    }
}

async fn review(state: &State, phase: Option<Phase>, request: Request) -> Result<Vec<u8>, Refusal> {
    let (mut head, body) = request.into_parts();
    let connection = head
        .extensions
        .remove::<Arc<Connection>>()
        .ok_or((StatusCode::INTERNAL_SERVER_ERROR, String::new()))?;
    let (body, _permit) = state.budget.read(&connection.allowance, body).await?;
    let Some(phase) = phase else { return Ok(br#"{"response":{"allowed":true}}"#.to_vec()) };

    // The API server appends the time that it will still wait, rounded up to seconds.
    let seconds =
        head.uri.query().and_then(|query| query.strip_prefix("timeout=")?.strip_suffix('s')?.parse().ok());
    let lookup_time =
        seconds.map_or(MAX_LOOKUP_TIME, |seconds| MAX_LOOKUP_TIME.min(Duration::from_secs(seconds) / 3));
    let answer = if body.len() <= MEDIUM_BYTES {
        admit(state, phase, &body, lookup_time).await
    } else {
        let _turn = state.budget.judging.acquire().await;
        tokio::task::block_in_place(|| {
            tokio::runtime::Handle::current().block_on(admit(state, phase, &body, lookup_time))
        })
    };
    answer.map_err(|message| (StatusCode::BAD_REQUEST, message))
}
