//! The ways in which a request to the API server fails.

use std::time::Duration;

use hyper::StatusCode;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::StatusCause;
use serde::Deserialize;
use serde_json::Value;

use crate::text::shorten;

/// Of a body that has no message, this much is quoted.
const MAX_QUOTED_BYTES: usize = 200;

#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    #[error(
        "the API server does not accept the credentials; the token or certificate may have expired"
    )]
    Unauthorized,
    /// The response has any other status that is not a success.
    #[error("{message}")]
    Refused {
        status: StatusCode,
        message: String,
        /// The `details.causes` of the Status in the response.
        causes: Vec<StatusCause>,
        retry_after: Option<Duration>,
        /// Whether the body is a Status. An API server sends one, and a proxy's error page is none.
        has_status_body: bool,
    },
    /// There was no response, or none that an API server would send.
    #[error("{0}")]
    Unreachable(String),
}

impl ApiError {
    /// The body is a Status, or whatever a proxy sent in its place.
    pub(super) fn of_response(
        status: StatusCode,
        body: &[u8],
        retry_after: Option<Duration>,
    ) -> Self {
        if status == StatusCode::UNAUTHORIZED {
            return Self::Unauthorized;
        }
        // The body is not read as a Status, since a proxy's JSON can have a message without being one.
        let json: Value = serde_json::from_slice(body).unwrap_or_default();
        let message = json.get("message").and_then(Value::as_str);
        Self::Refused {
            status,
            message: message.map_or_else(|| quote(status, body), str::to_owned),
            causes: causes_in(&json).unwrap_or_default(),
            retry_after,
            has_status_body: json.get("kind").is_some_and(|kind| kind == "Status"),
        }
    }

    /// A refusal that we conclude ourselves, with no response to take it from.
    pub(super) fn refused(status: StatusCode, message: String) -> Self {
        Self::Refused {
            status,
            message,
            causes: Vec::new(),
            retry_after: None,
            has_status_body: false,
        }
    }

    /// Whether the request was refused with this status.
    pub fn is(&self, wanted: StatusCode) -> bool {
        matches!(self, Self::Refused { status, .. } if *status == wanted)
    }

    /// Whether the API server itself has said that the object does not exist.
    pub(super) fn is_missing_object(&self) -> bool {
        matches!(
            self,
            Self::Refused {
                status: StatusCode::NOT_FOUND,
                has_status_body: true,
                ..
            }
        )
    }

    /// Whether the API server asks us to try again later.
    pub(super) fn is_busy(&self) -> bool {
        self.is(StatusCode::TOO_MANY_REQUESTS)
            || self.is(StatusCode::SERVICE_UNAVAILABLE)
            || self.is(StatusCode::GATEWAY_TIMEOUT)
    }

    /// Whether an object could not be created because its namespace is being deleted.
    pub(super) fn is_namespace_terminating(&self) -> bool {
        let Self::Refused { causes, .. } = self else {
            return false;
        };
        causes
            .iter()
            .any(|cause| cause.reason.as_deref() == Some("NamespaceTerminating"))
    }

    pub(super) fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Refused { retry_after, .. } => *retry_after,
            Self::Unauthorized | Self::Unreachable(_) => None,
        }
    }
}

/// kube does not build a request that the API server would refuse, such as one for the name "a/b".
impl From<kube::core::request::Error> for ApiError {
    fn from(error: kube::core::request::Error) -> Self {
        Self::refused(StatusCode::BAD_REQUEST, error.to_string())
    }
}

fn causes_in(status: &Value) -> Option<Vec<StatusCause>> {
    Vec::deserialize(status.pointer("/details/causes")?).ok()
}

fn quote(status: StatusCode, body: &[u8]) -> String {
    let text = String::from_utf8_lossy(body);
    format!("{status}: {}", shorten(text.trim(), MAX_QUOTED_BYTES))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn forbidden(body: &Value) -> ApiError {
        ApiError::of_response(StatusCode::FORBIDDEN, body.to_string().as_bytes(), None)
    }

    #[test]
    fn a_terminating_namespace_is_told_by_the_cause_and_not_by_the_message() {
        let with_cause = json!({
            "kind": "Status",
            "message": "any words",
            "details": {"causes": [{"reason": "NamespaceTerminating"}]},
        });
        assert!(forbidden(&with_cause).is_namespace_terminating());
        let without_cause = json!({"kind": "Status", "message": "it is being terminated"});
        assert!(!forbidden(&without_cause).is_namespace_terminating());
    }

    #[test]
    fn keeps_the_words_of_a_proxy() {
        let with_message = json!({"kind": "Error", "status": 403, "message": "no entry"});
        assert_eq!(forbidden(&with_message).to_string(), "no entry");
        assert_eq!(forbidden(&json!(7)).to_string(), "403 Forbidden: 7");
    }
}
