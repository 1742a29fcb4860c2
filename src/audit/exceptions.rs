//! Finds the policy's exceptions that have expired, are about to, or match nothing in the cluster.

use std::collections::HashMap;

use jiff::{SignedDuration, Timestamp};

use crate::object::Object;
use crate::policy::Exception;
use crate::report::summary::{ExceptionState, StaleException};

const WARNING_PERIOD: SignedDuration = SignedDuration::from_hours(14 * 24);

pub struct ExceptionReview<'a> {
    exceptions: &'a [Exception],
    /// The indexes of those that no object has matched so far, by the namespace that they name.
    unmatched: HashMap<&'a str, Vec<usize>>,
    /// The same for those that name no namespace.
    unmatched_anywhere: Vec<usize>,
}

impl<'a> ExceptionReview<'a> {
    pub fn new(exceptions: &'a [Exception]) -> Self {
        let mut unmatched: HashMap<&str, Vec<usize>> = HashMap::new();
        let mut unmatched_anywhere = Vec::new();
        for (index, exception) in exceptions.iter().enumerate() {
            match &exception.namespace {
                Some(namespace) => unmatched.entry(namespace).or_default().push(index),
                None => unmatched_anywhere.push(index),
            }
        }
        Self {
            exceptions,
            unmatched,
            unmatched_anywhere,
        }
    }

    pub fn add(&mut self, object: &Object) {
        let exceptions = self.exceptions;
        let misses = |index: &usize| !exceptions.get(*index).is_some_and(|it| covers(it, object));
        self.unmatched_anywhere.retain(misses);
        if let Some(unmatched) = self.unmatched.get_mut(&*object.meta.namespace) {
            unmatched.retain(misses);
        }
    }

    /// `namespace` is the only one that was audited, if there is such a one. An audit that has not seen
    /// everything cannot tell that an exception matches nothing.
    pub fn finish(
        self,
        now: Timestamp,
        namespace: Option<&str>,
        has_seen_all: bool,
    ) -> Vec<StaleException> {
        let mut stale = Vec::new();
        for (index, exception) in self.exceptions.iter().enumerate() {
            let own_namespace = exception.namespace.as_deref();
            if namespace.is_some() && own_namespace.is_some() && own_namespace != namespace {
                continue;
            }
            let mut add = |state: ExceptionState, words: &str| {
                let message = format!("exceptions[{index}] ({}) {words}", describe(exception));
                stale.push(StaleException {
                    index,
                    state,
                    message,
                });
            };
            match exception.expires {
                Some(day) if exception.has_expired(now) => {
                    let words =
                        format!("expired on {day}, and covers nothing now; remove or renew it");
                    add(ExceptionState::Expired, &words);
                    continue;
                }
                Some(day) if exception.has_expired(now + WARNING_PERIOD) => {
                    let words =
                        format!("expires on {day}; mend what it covers by then, or renew it");
                    add(ExceptionState::ExpiresSoon, &words);
                }
                _ => {}
            }
            let unmatched = match own_namespace {
                Some(own) => self.unmatched.get(own),
                None => Some(&self.unmatched_anywhere).filter(|_| namespace.is_none()),
            };
            if has_seen_all && unmatched.is_some_and(|it| it.binary_search(&index).is_ok()) {
                let words = "matches nothing that is in the cluster now; check its namespace, name and \
                             labels, or remove it";
                add(ExceptionState::MatchesNothing, words);
            }
        }
        stale
    }
}

fn covers(exception: &Exception, object: &Object) -> bool {
    let meta = &object.meta;
    let covers = |labels| exception.covers(&meta.namespace, meta.name(), labels);
    if object.pods.is_empty() {
        return covers(&meta.labels);
    }
    object.pods.iter().any(|pod| covers(&pod.labels))
}

/// Enough for a reader to find it in the file.
fn describe(exception: &Exception) -> String {
    let mut words = exception.rules.join(", ");
    if let Some(name) = &exception.name {
        words += &format!(" for {name}");
    }
    if let Some(namespace) = &exception.namespace {
        words += &format!(" in namespace {namespace}");
    }
    format!("{words}: {:?}", exception.reason)
}
