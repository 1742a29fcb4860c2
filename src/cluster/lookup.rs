//! Fetches, for one review, the objects that it refers to and the view lacks.
//!
//! A template may have been applied a moment before its pod, and its watch event may still be on
//! the way. What is fetched serves that review only, since in the view it could outlive a deletion.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;

use super::error::ApiError;
use super::paths::object_path;
use super::view::{View, read_fact};
use crate::facts::{AnyFact, Facts, KnownFacts, Lookup};
use crate::object::{Gvk, Object};

const MAX_LOOKUPS_PER_REVIEW: usize = 16;

/// What the look-ups of one review have learnt so far.
#[derive(Default)]
struct Results {
    found: Box<Facts>,
    /// The API server has said that these do not exist.
    not_found: BTreeSet<Lookup>,
}

impl View {
    /// Asks once for each object that is missing, and gives up after `time_limit`. Returns none if
    /// the view lacks nothing.
    ///
    /// That is the usual case. The facts and the future that fetches them are boxed, so that it does
    /// not pay for their size.
    pub async fn look_up(
        self: &Arc<Self>,
        object: &Object<'_>,
        time_limit: Duration,
    ) -> Option<Box<Facts>> {
        if self.is_synced() && self.facts().known().missing_for(object).is_empty() {
            return None;
        }
        let mut results = Results::default();
        let fetching = Box::pin(self.fetch_missing(object, &mut results));
        let _ = tokio::time::timeout(time_limit, fetching).await;

        // An object for which there was no answer may well exist.
        let still_missing = self.missing_for(object, &results.found);
        for unanswered in still_missing.difference(&results.not_found) {
            results.found.doubt(unanswered.kind);
        }
        Some(results.found)
    }

    /// What the object refers to that is neither in the view nor in `found`.
    fn missing_for(&self, object: &Object<'_>, found: &Facts) -> BTreeSet<Lookup> {
        KnownFacts::new(&self.facts(), &[found]).missing_for(object)
    }

    /// Fetches in rounds, since what is found can refer to more: a template names a DeviceClass.
    async fn fetch_missing(self: &Arc<Self>, object: &Object<'_>, results: &mut Results) {
        self.wait_until_synced().await;
        let mut requested = BTreeSet::new();
        loop {
            let mut requests = JoinSet::new();
            for lookup in self.missing_for(object, &results.found) {
                if requested.len() >= MAX_LOOKUPS_PER_REVIEW || requested.contains(&lookup) {
                    continue;
                }
                requested.insert(lookup.clone());
                let view = self.clone();
                requests.spawn(async move { (view.fetch(&lookup).await, lookup) });
            }
            if requests.is_empty() {
                return;
            }
            while let Some(Ok((answer, lookup))) = requests.join_next().await {
                match answer {
                    Ok(Some(fact)) => results.found.learn(fact),
                    Err(error) if error.is_missing_object() => {
                        results.not_found.insert(lookup);
                    }
                    Ok(None) | Err(_) => {}
                }
            }
        }
    }

    /// Returns none if the answer cannot be read, or is not the object that was asked for.
    async fn fetch(&self, lookup: &Lookup) -> Result<Option<AnyFact>, ApiError> {
        let _permit = self.lookup_permits.acquire().await;
        let resource = lookup.kind.resource();
        let gvk = Gvk {
            group: resource.group.to_owned(),
            version: "v1".to_owned(),
            kind: resource.kind.to_owned(),
        };
        let path = object_path(&resource, &gvk.version, &lookup.namespace, &lookup.name);
        let answer = self.client.get_once(&path).await?;
        let Ok(json) = str::from_utf8(&answer.body) else {
            return Ok(None);
        };
        Ok(read_fact(&gvk, json).filter(|fact| fact.name == lookup.name))
    }
}
