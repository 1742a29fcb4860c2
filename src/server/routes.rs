//! The routes of the webhook's port. The handlers here speak HTTP, and `admit` judges.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{self, Request};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Router, middleware};
use hyper::header::{CONTENT_TYPE, HeaderValue};
use hyper::{StatusCode, Uri};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::Semaphore;

use super::admit::admit;
use super::body::{MEDIUM_BYTES, discard, without_body};
use super::connections::Connection;
use super::phase::{Call, Phase};
use super::refusal::Refusal;
use super::state::State;
use crate::policy::Mode;

const MAX_LOOKUP_TIME: Duration = Duration::from_secs(1);
const NO_SUCH_ROUTE: &str = "no such route; post an AdmissionReview to /validate or /mutate\n";

pub fn router(state: Arc<State>) -> Router {
    // A layer covers only the routes that are added before it, so reviews keep their bodies.
    let routes_without_body = Router::new()
        .route("/healthz", get("ok\n"))
        .fallback((StatusCode::NOT_FOUND, NO_SUCH_ROUTE))
        .layer(middleware::map_request(without_body));
    let judge = |phase, highest_mode| {
        review_route(Handling::Judge(Call {
            phase,
            highest_mode,
        }))
    };
    let router = routes_without_body
        .route("/validate", judge(Phase::Validate, Mode::Enforce))
        .route("/validate/warn", judge(Phase::Validate, Mode::Warn))
        .route("/mutate", judge(Phase::Mutate, Mode::Enforce))
        .route("/mutate/warn", judge(Phase::Mutate, Mode::Warn));
    #[cfg(feature = "internals")]
    let router = router.route("/floor", review_route(Handling::AllowUnread));
    router.with_state(state)
}

/// What a route does with a review once its body has arrived.
#[derive(Clone, Copy)]
enum Handling {
    Judge(Call),
    /// The benchmarks use this to measure the cost of everything but the review.
    #[cfg(feature = "internals")]
    AllowUnread,
}

fn review_route(handling: Handling) -> MethodRouter<Arc<State>> {
    let handler = move |extract::State(state), request| respond(state, handling, request);
    post(handler).fallback(method_not_allowed)
}

/// axum adds the Allow header.
async fn method_not_allowed(request: Request) -> StatusCode {
    discard(request.into_body()).await;
    StatusCode::METHOD_NOT_ALLOWED
}

async fn respond(state: Arc<State>, handling: Handling, request: Request) -> Response {
    match review(&state, handling, request).await {
        Ok(json) => {
            let content_type = HeaderValue::from_static("application/json");
            ([(CONTENT_TYPE, content_type)], json).into_response()
        }
        Err(refusal) => {
            state.metrics.count_bad_request(refusal.status());
            (refusal.status(), format!("{refusal}\n")).into_response()
        }
    }
}

async fn review(
    state: &Arc<State>,
    handling: Handling,
    request: Request,
) -> Result<Vec<u8>, Refusal> {
    let (mut head, body) = request.into_parts();
    let Some(connection) = head.extensions.remove::<Arc<Connection>>() else {
        discard(body).await;
        return Err(Refusal::NoConnection);
    };
    let body = state.budget.read(&connection.allowance, body).await?;
    let lookup_time = lookup_time(&head.uri);
    match handling {
        Handling::Judge(call) if body.bytes.len() > MEDIUM_BYTES => {
            admit_large(state.clone(), call, body.bytes.clone(), lookup_time).await
        }
        Handling::Judge(call) => admit(state, call, &body.bytes, lookup_time)
            .await
            .map_err(Refusal::NotAReview),
        #[cfg(feature = "internals")]
        Handling::AllowUnread => Ok(br#"{"response":{"allowed":true}}"#.to_vec()),
    }
}

/// Look-ups get at most a third of the time for which the API server waits.
fn lookup_time(uri: &Uri) -> Duration {
    match api_server_timeout(uri) {
        Some(timeout) => MAX_LOOKUP_TIME.min(timeout / 3),
        None => MAX_LOOKUP_TIME,
    }
}

/// The API server appends the time that it will still wait, rounded up to seconds: `?timeout=10s`.
fn api_server_timeout(uri: &Uri) -> Option<Duration> {
    let seconds = uri.query()?.strip_prefix("timeout=")?.strip_suffix('s')?;
    seconds.parse().ok().map(Duration::from_secs)
}

/// On a thread of their own, large reviews hold up no other, and each reuses the memory of the last.
static LARGE_REVIEW_RUNTIME: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
    Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
});

/// Large reviews are judged one at a time, since reading one can take several times its size.
static LARGE_REVIEW_PERMIT: Semaphore = Semaphore::const_new(1);

async fn admit_large(
    state: Arc<State>,
    call: Call,
    body: Bytes,
    lookup_time: Duration,
) -> Result<Vec<u8>, Refusal> {
    let permit = LARGE_REVIEW_PERMIT.acquire().await;
    let runtime = LARGE_REVIEW_RUNTIME
        .as_ref()
        .map_err(|error| Refusal::LargeReviewFailed(error.to_string()))?;
    let task = runtime.spawn(async move {
        // The task holds the permit, because it runs on if the client goes away.
        let _permit = permit;
        admit(&state, call, &body, lookup_time).await
    });
    match task.await {
        Ok(response) => response.map_err(Refusal::NotAReview),
        Err(error) => Err(Refusal::LargeReviewFailed(error.to_string())),
    }
}
