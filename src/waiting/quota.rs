//! Puts a quota's refusal into the words of an answer.

use super::reason::Reason;
use crate::cause::Cause;
use crate::command::kubectl;
use crate::facts::QuotaRefusal;

impl QuotaRefusal {
    /// `effect` says what has not been created.
    pub fn reason(&self, effect: &str, namespace: &str) -> Reason {
        let Self { quota, detail } = self;
        let command = kubectl(namespace, &["describe", "resourcequota", quota]);
        Reason::new(
            Cause::Quota,
            format!("{effect}, because ResourceQuota {quota:?} refuses: {detail}"),
            format!(
                "request what the quota allows, or have it raised; {command} shows its limits, and \
                 the controller tries again by itself"
            ),
        )
    }
}
