//! Why one pod waits, or why a workload has not made its pods.

use crate::cause::Cause;
use crate::command::kubectl;
use crate::object::Object;
use crate::text::shorten;

/// A scheduler's message grows with the number of different taints in a cluster.
const MAX_QUOTED_BYTES: usize = 2000;

pub struct Reason {
    /// It is `None` if what could be seen does not show the cause.
    pub cause: Option<Cause>,
    pub message: String,
    pub hint: String,
}

impl Reason {
    pub fn new(cause: Cause, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self {
            cause: Some(cause),
            ..Self::unknown(message, hint)
        }
    }

    pub fn unknown(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self {
            cause: None,
            message: message.into(),
            hint: hint.into(),
        }
    }

    /// Adds what a part of Kubernetes said, if it said anything.
    pub fn quoting(mut self, speaker: &str, words: Option<&str>) -> Self {
        if let Some(words) = words.map(str::trim).filter(|words| !words.is_empty()) {
            let words = shorten(words, MAX_QUOTED_BYTES);
            self.message += &format!("; {speaker} said: {words}");
        }
        self
    }
}

/// A hint that leads to an object's status and events.
pub fn describe(object: &Object) -> String {
    let mut kind = object.gvk.kind.to_lowercase();
    if object.gvk.group.contains('.') {
        kind = format!("{kind}.{}", object.gvk.group);
    }
    let name = format!("{kind}/{}", object.meta.name());
    let command = kubectl(&object.meta.namespace, &["describe", &name]);
    format!("{command} shows its status and events")
}
