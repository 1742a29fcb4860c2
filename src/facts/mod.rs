//! Facts are what devicegate knows beyond the object that it is judging: namespaces, claims,
//! volumes, other pods and so on.
//!
//! A [`Facts`] is filled by the server's watches, by an audit's lists, by the other files of a check
//! or by a test's `given`. Rules read it through [`KnownFacts`]. `kinds/` has one type for each kind
//! of object that is kept, and lists them all. `demand`, `supply` and `surge_pod` turn the facts into
//! questions for `fit/`.

mod demand;
mod fact;
mod fact_kind;
mod handling;
mod index;
pub mod kinds;
mod known;
mod lookup;
mod postponed;
mod quota_refusal;
mod stores;
mod supply;
mod surge_pod;
mod table;
mod volume_conflicts;

pub use fact::Source;
pub use fact_kind::{AnyFact, FactKind};
pub use handling::{KUEUE_LABEL, is_queued, is_share_of_a_device, may_have_another_scheduler};
pub use kinds::FACT_KINDS;
pub use known::{KnownFacts, NO_FACTS};
pub use lookup::Lookup;
pub use postponed::Postponed;
pub use quota_refusal::QuotaRefusal;
pub use stores::{Facts, GivenSupply};
pub use surge_pod::{SurgePod, Timing};
pub use volume_conflicts::Conflict;
