//! The server's copy of the cluster's facts, and how far that copy can be trusted.
//!
//! `watch` fills the view, and `lookup` fetches for one review what the view lacks.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::discriminant;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::time::{Duration, Instant};

use tokio::sync::{Semaphore, watch};

use super::client::Client;
use crate::facts::kinds::namespace::NAMESPACES;
use crate::facts::{AnyFact, FactKind, Facts};
use crate::object::{Gvk, Object};

/// All reviews together have at most this many look-ups in flight.
const MAX_LOOKUPS_AT_ONCE: usize = 32;

/// How the watch of one kind of fact is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WatchState {
    Current,
    /// The API server is away, and the last known facts stand.
    Stale {
        since: Instant,
    },
    /// The cluster does not have this resource.
    NotServed,
    /// RBAC does not let us list and watch this resource.
    Forbidden,
}

#[derive(Default)]
struct Progress {
    states: BTreeMap<FactKind, WatchState>,
    /// The kinds that readiness does not wait for: they are listed, or known to be out of reach.
    synced: BTreeSet<FactKind>,
}

impl Progress {
    fn is_synced(&self) -> bool {
        self.synced.len() == FactKind::watched().count()
    }
}

pub struct View {
    pub(super) client: Client,
    pub(super) lookup_permits: Semaphore,
    facts: RwLock<Facts>,
    /// It is kept in a channel so that a review can wait for the first lists.
    progress: watch::Sender<Progress>,
}

impl View {
    pub(super) fn empty(client: Client) -> Self {
        Self {
            client,
            lookup_permits: Semaphore::new(MAX_LOOKUPS_AT_ONCE),
            facts: RwLock::default(),
            progress: watch::Sender::default(),
        }
    }

    /// The watches cannot apply changes while the guard lives.
    pub fn facts(&self) -> RwLockReadGuard<'_, Facts> {
        self.facts.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn facts_mut(&self) -> RwLockWriteGuard<'_, Facts> {
        self.facts.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether every kind has been listed or given up on.
    pub fn is_synced(&self) -> bool {
        self.progress.borrow().is_synced()
    }

    pub(super) async fn wait_until_synced(&self) {
        let mut progress = self.progress.subscribe();
        let _ = progress.wait_for(Progress::is_synced).await;
    }

    /// How long ago the stalest kind was last known to be current. It is zero if none is stale.
    pub fn age(&self) -> Duration {
        let mut age = Duration::ZERO;
        for state in self.progress.borrow().states.values() {
            if let WatchState::Stale { since } = state {
                age = age.max(since.elapsed());
            }
        }
        age
    }

    pub(super) fn is_not_served(&self, kind: FactKind) -> bool {
        self.progress.borrow().states.get(&kind) == Some(&WatchState::NotServed)
    }

    /// Stops readiness from waiting for this kind.
    pub(super) fn mark_synced(&self, kind: FactKind) {
        self.progress.send_modify(|progress| {
            progress.synced.insert(kind);
        });
    }

    /// Replaces all facts of a kind by those in `replacement`.
    pub(super) fn replace_facts(&self, kind: FactKind, mut replacement: Facts, is_complete: bool) {
        let mut facts = self.facts_mut();
        facts.swap(kind, &mut replacement);
        facts.set_complete(kind, is_complete);
        // Freeing many facts takes a while, so reviews are let in first.
        drop(facts);
        drop(replacement);
    }

    /// Records a kind's state. A change is logged with its `cause`, and a state that lasts is not.
    pub(super) fn set_state(&self, kind: FactKind, state: WatchState, cause: &str) {
        let is_out_of_reach = matches!(state, WatchState::NotServed | WatchState::Forbidden);
        if is_out_of_reach {
            // Facts that nothing will keep current are worse than none.
            self.replace_facts(kind, Facts::default(), false);
        }
        let is_stale = matches!(state, WatchState::Stale { .. });
        self.facts_mut().set_stale(kind, is_stale);
        // A first watch that works is no news, so a kind counts as current until it has a state.
        let previous = self.progress.borrow().states.get(&kind).copied();
        let previous = previous.unwrap_or(WatchState::Current);
        if discriminant(&previous) != discriminant(&state) {
            log_new_state(kind, state, cause);
        }
        self.progress.send_modify(|progress| {
            progress.states.insert(kind, state);
        });
        if is_out_of_reach {
            self.mark_synced(kind);
        }
    }
}

fn log_new_state(kind: FactKind, state: WatchState, cause: &str) {
    let resource = kind.resource().to_string();
    match state {
        WatchState::Current => {
            tracing::info!(resource, "the view of the cluster is up to date again");
        }
        WatchState::Stale { .. } => {
            tracing::warn!(
                resource,
                cause,
                "cannot watch this resource; the rules use the objects that were last seen"
            );
        }
        WatchState::NotServed => tracing::info!(
            resource,
            "the cluster does not serve this resource; the rules go on without it"
        ),
        WatchState::Forbidden if kind == NAMESPACES => tracing::error!(
            resource,
            cause,
            "no permission to list and watch this resource; the policy's mode applies in all namespaces, \
             and a namespace's label can only stop denials and patches"
        ),
        WatchState::Forbidden => tracing::warn!(
            resource,
            cause,
            "no permission to list and watch this resource; the rules go on without it"
        ),
    }
}

/// The fact that an object's JSON holds, if any. An object that cannot be read is logged.
pub fn read_fact(gvk: &Gvk, json: &str) -> Option<AnyFact> {
    match Object::read(gvk.clone(), json).and_then(|object| AnyFact::of(&object)) {
        Ok(fact) => fact,
        Err(error) => {
            tracing::warn!(
                kind = gvk.kind,
                field = %error.field,
                "an object cannot be read and is left out"
            );
            None
        }
    }
}
