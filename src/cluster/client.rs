//! Sends requests to the API server, with a deadline and with retries.
//!
//! kube supplies the connection and the credentials, and `kube::core::Request` builds the requests.
//! They are sent from here and not by `kube::Api`, because that drops the headers of a response. We
//! need Retry-After to back off as the API server asks, and Warning to verify a rule.

use std::time::Duration;

use anyhow::{Result, anyhow};
use hyper::body::Bytes;
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::{Method, Response};
use kube::client::Body;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::backoff::Backoff;
use super::error::ApiError;
use super::target::Target;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// One attempt, with all of its response, may take this long.
const ATTEMPT_TIMEOUT: Duration = Duration::from_secs(70);
const MAX_ATTEMPTS: u32 = 6;
const USER_AGENT: &str = concat!("devicegate/", env!("CARGO_PKG_VERSION"));

/// A request in the form in which `kube::core::Request` builds it.
type Request = hyper::Request<Vec<u8>>;

#[derive(Clone)]
pub struct Client {
    kube: kube::Client,
    /// The API server's URL, for messages.
    server_url: String,
}

/// A successful response, read to its end.
pub struct Answer {
    pub body: Bytes,
    /// The values of the Warning headers.
    pub warnings: Vec<String>,
}

impl Answer {
    /// The body as JSON, or null if it is not JSON.
    pub fn json(&self) -> Value {
        self.parse().unwrap_or_default()
    }

    pub fn parse<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        serde_json::from_slice(&self.body)
    }
}

impl Client {
    /// Loads the credentials. Nothing is sent until the first request.
    pub async fn connect(target: &Target) -> Result<Self> {
        let mut config = target.config().await?;
        // kube's retries would wait for over five minutes, out of sight of any deadline or metric.
        config.default_retry = false;
        config.connect_timeout = Some(CONNECT_TIMEOUT);
        let server_url = config.cluster_url.to_string();
        let plugin = config
            .auth_info
            .exec
            .as_ref()
            .and_then(|exec| exec.command.as_ref());
        let credentials = match plugin {
            Some(command) => format!("the kubeconfig's credentials from the program {command:?}"),
            None => "the kubeconfig's credentials".to_owned(),
        };
        // kube's errors repeat their causes in their own text.
        let kube = kube::Client::try_from(config)
            .map_err(|error| anyhow!("cannot use {credentials}: {error}"))?;
        Ok(Self { kube, server_url })
    }

    pub fn default_namespace(&self) -> &str {
        self.kube.default_namespace()
    }

    /// Sends a request, and tries again after a pause while the API server says that it is busy.
    pub async fn execute(&self, request: Request) -> Result<Answer, ApiError> {
        let mut backoff = Backoff::default();
        for _ in 1..MAX_ATTEMPTS {
            match self.execute_once(request.clone()).await {
                Err(error) if error.is_busy() => {
                    tokio::time::sleep(backoff.next_pause(error.retry_after())).await;
                }
                result => return result,
            }
        }
        self.execute_once(request).await
    }

    /// Does what `execute` does, given a path. `body` is a media type and the JSON to send under it.
    pub async fn send(
        &self,
        method: Method,
        path: &str,
        body: Option<(&str, &Value)>,
    ) -> Result<Answer, ApiError> {
        self.execute(self.build_request(method, path, body)?).await
    }

    pub async fn get(&self, path: &str) -> Result<Answer, ApiError> {
        self.send(Method::GET, path, None).await
    }

    /// Makes one attempt only, for a caller that has no time to wait.
    pub(super) async fn get_once(&self, path: &str) -> Result<Answer, ApiError> {
        let request = self.build_request(Method::GET, path, None)?;
        self.execute_once(request).await
    }

    /// Makes one attempt, with no deadline, and returns the body of a successful response unread.
    pub async fn open_stream(&self, request: Request) -> Result<Body, ApiError> {
        Ok(self.start(request).await?.into_body())
    }

    pub(super) fn unreachable(&self, error: impl Into<anyhow::Error>) -> ApiError {
        ApiError::Unreachable(format!(
            "cannot reach the API server at {}: {}",
            self.server_url,
            error.into().root_cause()
        ))
    }

    fn build_request(
        &self,
        method: Method,
        path: &str,
        body: Option<(&str, &Value)>,
    ) -> Result<Request, ApiError> {
        let builder = hyper::Request::builder().method(method).uri(path);
        let request = match body {
            Some((media_type, json)) => builder
                .header(header::CONTENT_TYPE, media_type)
                .body(json.to_string().into_bytes()),
            None => builder.body(Vec::new()),
        };
        request.map_err(|error| self.unreachable(error))
    }

    async fn execute_once(&self, request: Request) -> Result<Answer, ApiError> {
        tokio::time::timeout(ATTEMPT_TIMEOUT, self.read_answer(request))
            .await
            .map_err(|elapsed| self.unreachable(elapsed))?
    }

    async fn read_answer(&self, request: Request) -> Result<Answer, ApiError> {
        let response = self.start(request).await?;
        let warnings = warnings(response.headers());
        let body = response.into_body().collect_bytes().await;
        let body = body.map_err(|error| self.unreachable(error))?;
        Ok(Answer { body, warnings })
    }

    /// Sends a request and waits for the headers. A status that is not a success is an error.
    async fn start(&self, mut request: Request) -> Result<Response<Body>, ApiError> {
        let headers = request.headers_mut();
        headers.insert(header::ACCEPT, HeaderValue::from_static("application/json"));
        headers.insert(header::USER_AGENT, HeaderValue::from_static(USER_AGENT));
        let response = self.kube.send(request.map(Body::from)).await;
        let response = response.map_err(|error| self.unreachable(error))?;

        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let retry_after = retry_after(response.headers());
        let body = response.into_body().collect_bytes().await;
        let body = body.unwrap_or_default();
        Err(ApiError::of_response(status, &body, retry_after))
    }
}

fn warnings(headers: &HeaderMap) -> Vec<String> {
    headers
        .get_all(header::WARNING)
        .iter()
        .map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
        .collect()
}

fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let seconds = headers.get(header::RETRY_AFTER)?.to_str().ok()?;
    seconds.parse().ok().map(Duration::from_secs)
}
