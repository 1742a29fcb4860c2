//! The engine decides what happens to a request. It is pure: it does no I/O, and is given the policy,
//! the facts and the time. Start with `decide.rs`; docs/policy.md has the same steps for users.
//!
//! A rule reports *findings*. Each has an *outcome*, which is one of these, from weakest to strongest:
//!
//! - `Audit`: the request is admitted, and the finding goes only to logs and metrics.
//! - `Warn`: the request is admitted with a warning.
//! - `Patch`: the request is admitted with the finding's fix applied.
//! - `Deny`: the request is refused.
//!
//! A finding starts as `Deny`, or as `Patch` if its rule is a mutation. The rule may lower that to
//! `Warn`. The engine then lowers it further or drops it, and never raises it. It goes by:
//!
//! - the *mode* (`enforce`, `warn`, `audit` or `disabled`) that the policy file gives the rule, and
//!   the one that the policy or a label gives the namespace. The lower of the two counts. So a label can
//!   raise a namespace above the policy's top-level `mode`, but no rule above its own mode.
//! - *exemptions*, which are namespaces, users and groups that the policy file leaves unjudged.
//! - *exceptions*, which are entries in the policy file that turn some rules off for some objects.
//! - *waivers*, which are annotations that do the same, in files only.
//! - the promise that what already runs keeps running.
//!
//! The *facts* are what is known of other objects: the cluster's for the webhook and for `audit`, and
//! those in the other files for `check`, `fix` and `test`. A request's *surface* says which of these
//! commands, or which of the two webhooks (validating and mutating), it comes through.
//!
//! The *mirror* is this engine written in CEL, as admission policies that an API server runs without
//! the webhook. One rule's part of it is that rule's *twin*. A change to a decision here needs the same
//! change in `src/mirror/`, and a change to a rule's check needs it in the rule's twin.

mod decide;
mod decision;
mod guard;
mod notices;
mod reviews;
mod scope;
mod waivers;

pub use decide::Engine;
pub use decision::{Decision, UnreadableObject};
pub use notices::label_notices;
pub use reviews::{could_be_denied, is_worth_lookups};
pub use scope::is_exempt;
pub use waivers::invalid_waivers;
