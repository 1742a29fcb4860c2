//! Keeps each kind of fact in a view up to date: a list, then watches from where it ended.
//!
//! kube's watcher hides bookmarks and reconnections, and those are what tell how old the view is.
//! As in a list, objects stay JSON text until the narrow views read them, which saves memory.

use std::sync::Arc;
use std::time::{Duration, Instant};

use http_body_util::BodyExt;
use hyper::StatusCode;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Status;
use kube::api::WatchParams;
use kube::client::Body;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::{sleep, timeout};

use super::backoff::Backoff;
use super::client::Client;
use super::discovery::Presence;
use super::error::ApiError;
use super::list::{Listed, Scope};
use super::paths::collection;
use super::view::{View, WatchState, read_fact};
use crate::facts::kinds::namespace::NAMESPACES;
use crate::facts::{FactKind, Facts, Source};
use crate::object::Gvk;

/// We ask the API server to end each watch within this time.
const MAX_WATCH_SECONDS: u32 = 60;
/// A silence that outlasts the longest watch means that the connection is dead.
const MAX_SILENCE: Duration = Duration::from_secs(MAX_WATCH_SECONDS as u64 + 15);
/// A watch that ends sooner than this counts as a failure, or a broken proxy would make us spin.
const MIN_HEALTHY_WATCH: Duration = Duration::from_secs(5);
/// A list that keeps failing may keep the server unready for this long.
const MAX_UNREADY_TIME: Duration = Duration::from_secs(60);

/// Returns an empty view, and starts for each kind a task that fills it and keeps it current.
pub fn start_view(client: Client) -> Arc<View> {
    let view = Arc::new(View::empty(client));
    for kind in FactKind::watched() {
        let watcher = Watcher {
            view: view.clone(),
            kind,
            resume_from: None,
            last_current: Instant::now(),
        };
        tokio::spawn(watcher.run());
    }
    view
}

struct Watcher {
    view: Arc<View>,
    kind: FactKind,
    /// Where the next watch starts. Without it, the kind has to be listed first.
    resume_from: Option<Listed>,
    /// When the kind's facts were last known to be current.
    last_current: Instant,
}

impl Watcher {
    async fn run(mut self) {
        let mut backoff = Backoff::default();
        loop {
            let started = Instant::now();
            let result = self.list_and_watch().await;
            let was_healthy = started.elapsed() > MIN_HEALTHY_WATCH && self.last_current > started;
            if was_healthy {
                backoff = Backoff::default();
            }
            match result {
                Ok(()) if was_healthy => {}
                Ok(()) => sleep(backoff.next_pause(None)).await,
                Err(error) => {
                    self.record_failure(&error).await;
                    sleep(backoff.next_pause(error.retry_after())).await;
                }
            }
        }
    }

    /// Lists the kind if that is needed, and follows one watch to its end.
    async fn list_and_watch(&mut self) -> Result<(), ApiError> {
        let mut position = match self.resume_from.take() {
            Some(position) => position,
            None => self.list().await?,
        };
        let result = self.watch(&mut position).await;
        // Any other failure calls for a new list. After a restore of etcd, a watch from our
        // resourceVersion would stay silent and look healthy.
        let can_resume = match &result {
            Ok(()) => true,
            Err(error) => error.is(StatusCode::TOO_MANY_REQUESTS),
        };
        if can_resume {
            self.resume_from = Some(position);
        }
        result
    }

    async fn list(&mut self) -> Result<Listed, ApiError> {
        let mut facts = Facts::default();
        let learn = |gvk: &Gvk, json: &str| match read_fact(gvk, json) {
            Some(fact) => facts.learn(fact),
            None => facts.doubt(self.kind),
        };
        let resource = self.kind.resource();
        let client = &self.view.client;
        let listed = client.list(&resource, Scope::default(), learn).await?;
        self.view.replace_facts(self.kind, facts, true);
        self.last_current = Instant::now();
        self.view.mark_synced(self.kind);
        Ok(listed)
    }

    /// Applies the events of one watch, and moves `position` along with them.
    async fn watch(&mut self, position: &mut Listed) -> Result<(), ApiError> {
        let mut body = self.open_watch(position).await?;
        self.view.set_state(self.kind, WatchState::Current, "");
        self.last_current = Instant::now();

        let client = &self.view.client;
        let mut lines = LineBuffer::default();
        loop {
            let frame = timeout(MAX_SILENCE, body.frame())
                .await
                .map_err(|elapsed| client.unreachable(elapsed))?;
            // This holds for a watch that ends or breaks too: until then it had nothing to report.
            self.last_current = Instant::now();
            let Some(frame) = frame else {
                return Ok(());
            };
            let frame = frame.map_err(|error| client.unreachable(error))?;
            let Ok(data) = frame.into_data() else {
                continue;
            };
            for line in lines.push(&data).split(|byte| *byte == b'\n') {
                if !line.is_empty() {
                    position.resource_version = self.apply_event(&position.gvk, line)?;
                }
            }
        }
    }

    async fn open_watch(&self, position: &Listed) -> Result<Body, ApiError> {
        // The length varies so that the watches of all kinds and replicas do not end together.
        let seconds = fastrand::u32(MAX_WATCH_SECONDS * 3 / 4..=MAX_WATCH_SECONDS);
        let params = WatchParams::default().timeout(seconds);
        let request = collection(&self.kind.resource(), &position.gvk.version, "")
            .watch(&params, &position.resource_version)?;
        let client = &self.view.client;
        timeout(MAX_SILENCE, client.open_stream(request))
            .await
            .map_err(|elapsed| client.unreachable(elapsed))?
    }

    /// Applies one line of a watch. Returns the resourceVersion that it brings the view to.
    fn apply_event(&self, gvk: &Gvk, line: &[u8]) -> Result<String, ApiError> {
        let event: WatchEvent =
            serde_json::from_slice(line).map_err(|error| self.view.client.unreachable(error))?;
        let json = event.object.get();
        match event.r#type {
            EventType::Added | EventType::Modified => match read_fact(gvk, json) {
                Some(fact) => self.view.facts_mut().learn(fact),
                None => self.view.facts_mut().doubt(self.kind),
            },
            EventType::Deleted => {
                if let Some(fact) = read_fact(gvk, json) {
                    self.view.facts_mut().forget(fact);
                }
            }
            EventType::Error => return Err(error_in_event(json)),
            EventType::Other => {}
        }
        Ok(resource_version_of(json))
    }

    async fn record_failure(&self, error: &ApiError) {
        let state = self.state_after(error).await;
        self.view.set_state(self.kind, state, &error.to_string());
        if !self.is_worth_staying_unready() {
            self.view.mark_synced(self.kind);
        }
    }

    async fn state_after(&self, error: &ApiError) -> WatchState {
        let was_listed = self.view.facts().is_complete(self.kind);
        if error.is(StatusCode::NOT_FOUND) && self.is_not_served(was_listed).await {
            return WatchState::NotServed;
        }
        // An API server that has just started forbids everything until it has read its roles, so
        // the facts of an earlier list are kept.
        if error.is(StatusCode::FORBIDDEN) && !was_listed {
            return WatchState::Forbidden;
        }
        WatchState::Stale {
            since: self.last_current,
        }
    }

    /// Whether to believe a 404, which a proxy in front of the API server can send for anything.
    async fn is_not_served(&self, was_listed: bool) -> bool {
        if self.view.is_not_served(self.kind) {
            return true;
        }
        match self.view.client.presence_of(&self.kind.resource()).await {
            Presence::Listed => false,
            Presence::NotServed => true,
            // Without an earlier list, there is no view to lose. Every cluster has namespaces.
            Presence::Unknown => !was_listed && self.kind != NAMESPACES,
        }
    }

    /// Only the namespaces' labels are worth waiting for without end. A custom resource that is
    /// broken is not waited for at all.
    fn is_worth_staying_unready(&self) -> bool {
        if self.kind.source() == Source::WatchedIfInstalled {
            return false;
        }
        self.kind == NAMESPACES || self.last_current.elapsed() <= MAX_UNREADY_TIME
    }
}

/// kube's type of this name cannot leave the object as text.
#[derive(Deserialize)]
struct WatchEvent<'a> {
    r#type: EventType,
    #[serde(borrow)]
    object: &'a RawValue,
}

#[derive(Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum EventType {
    Added,
    Modified,
    Deleted,
    Error,
    /// A BOOKMARK, or a type that we do not know. It only moves the resourceVersion on.
    #[serde(other)]
    Other,
}

/// The object of an ERROR event is a Status. One without a valid code counts as an expired watch.
fn error_in_event(json: &str) -> ApiError {
    let status: Status = serde_json::from_str(json).unwrap_or_default();
    let code = status
        .code
        .and_then(|code| u16::try_from(code).ok())
        .and_then(|code| StatusCode::from_u16(code).ok());
    ApiError::of_response(code.unwrap_or(StatusCode::GONE), json.as_bytes(), None)
}

/// Reads this one field, where ObjectMeta would copy every label, annotation and managed field.
fn resource_version_of(json: &str) -> String {
    #[derive(Deserialize)]
    struct Versioned {
        metadata: Metadata,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Metadata {
        resource_version: String,
    }
    match serde_json::from_str::<Versioned>(json) {
        Ok(object) => object.metadata.resource_version,
        Err(_) => String::new(),
    }
}

/// A watch sends one event on each line, and a frame can end in the middle of one.
#[derive(Default)]
struct LineBuffer {
    unfinished_line: Vec<u8>,
}

impl LineBuffer {
    /// Adds a frame, and returns the whole lines that it completes.
    fn push(&mut self, frame: &[u8]) -> Vec<u8> {
        let Some(last_line_break) = memchr::memrchr(b'\n', frame) else {
            self.unfinished_line.extend_from_slice(frame);
            return Vec::new();
        };
        let (finished, unfinished) = frame.split_at(last_line_break + 1);
        let mut lines = std::mem::replace(&mut self.unfinished_line, unfinished.to_vec());
        lines.extend_from_slice(finished);
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_held_back_until_its_end_arrives() {
        let mut lines = LineBuffer::default();
        assert_eq!(lines.push(b"a\nb"), b"a\n");
        assert_eq!(lines.push(b"c"), b"");
        assert_eq!(lines.push(b"d\ne\n"), b"bcd\ne\n");
        assert_eq!(lines.push(b"f\n"), b"f\n");
    }
}
