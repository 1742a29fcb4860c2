//! Judges a live cluster. Objects are judged as their pages arrive, and only facts and findings are
//! kept, so that a large cluster fits in memory.
//!
//! `plan` says which resources to list, and `run` lists them. `auditor` takes each object and hands it
//! to these:
//!
//! | module | job |
//! |---|---|
//! | `scenarios`, `answers` | Judge it, and group the findings by top owner |
//! | `tracker` | Follows the move to DRA, with `worklist`, `waiting_pods`, `pin` and `readiness` |
//! | `inventory`, `supply` | Count the devices that pods use, and those that nodes have |
//! | `accelerators`, `requests`, `pod_devices`, `claims` | Work out what one pod spec, workload or claim asks for, for those above |
//! | `exceptions` | Finds the policy's stale exceptions |

mod accelerators;
mod answers;
mod auditor;
mod claims;
mod exceptions;
mod inventory;
mod pin;
pub mod plan;
mod pod_devices;
mod readiness;
mod requests;
mod run;
mod scenarios;
mod supply;
mod tracker;
mod waiting_pods;
mod worklist;

pub use run::Audit;
