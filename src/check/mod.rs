//! Judges manifests from files, and fixes them.
//!
//! A [`Checker`] puts the engine in the place of a cluster, with the manifests as its facts
//! (`surroundings`). `judge` applies it to one manifest, and `report` to all of them. `parts` takes apart
//! what a controller will put together or create. `fix` makes the rules' edits through `fixer`, `save` or
//! `diff` gives them out, and `remaining` reports what is left.

mod checker;
mod diff;
mod fix;
mod fixer;
mod given;
mod judge;
mod kinds;
mod parts;
mod remaining;
mod report;
mod save;
mod signatures;
mod surroundings;
mod unknown;

pub use checker::Checker;
pub use diff::{Diff, write_diff};
pub use fix::{FixedFile, fix};
pub use given::{Given, unreadable_given};
pub use remaining::report_remaining;
pub use save::{notices_for_dry_run, reconcile_links, save};
pub use signatures::Signatures;
