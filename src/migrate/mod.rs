//! Moves workloads from extended resources to DRA. docs/migrate.md describes the result.
//!
//! There are two routes. `to_claims` rewrites the manifests, and `to_classes` makes the DeviceClasses
//! under which they can stay as they are. Both start from the same steps:
//!
//! - `setting` finds the workloads and the quotas among the inputs, and `mentions` the requests in text.
//! - `vendors` says what an extended resource becomes, and `needs` applies that to one pod spec.
//! - `node_labels` and `catalog` tell what a pod's choice of nodes means for its devices.
//!
//! The route to claims goes on:
//!
//! - `eligibility`, `patches` and `other_quotas` rule out what cannot be rewritten faithfully, with an `obstacle`.
//! - `workload` plans one object's edits, from `borrowing`, `extent`, `selectors`, `template`, `ray`
//!   and `emptied`.
//! - `quotas` plans the quotas' edits, and `trial` judges each workload as it would be.
//! - `homes` decides where the templates go, and `drafts` gathers the edits of each file.
//! - `rewrite` makes and proves the new texts, and `write` puts them on disk.
//!
//! `report`, `claims_report` and `notes` say what was done, what was left, and what changes that no file can mend.
//! `charts` says what to write into a Helm chart.

mod borrowing;
mod catalog;
mod charts;
mod claims_report;
mod drafts;
mod eligibility;
mod emptied;
mod extent;
mod homes;
mod kustomize;
mod mentions;
mod needs;
mod node_labels;
mod notes;
mod obstacle;
mod other_quotas;
mod patches;
mod quotas;
mod ray;
mod report;
mod rewrite;
mod selectors;
mod setting;
mod template;
mod to_claims;
mod to_classes;
mod trial;
mod vendors;
mod workload;
mod write;

pub use report::Report;
pub use rewrite::ChangedFile;
pub use setting::Setting;
pub use to_claims::to_claims;
pub use to_classes::to_classes;
pub use write::write;
