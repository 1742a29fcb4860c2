//! Says why a pod, a claim or a workload's pods are not running.
//!
//! `ask` finds the object and its `family` of pods, and `gather` the evidence, in a cluster or in
//! `files`. From there on nothing does I/O. `explain` goes through the family. `controller` says why a
//! pod has not been created, and the crate's module `waiting` why one does not run.

mod answer;
mod ask;
mod controller;
mod explain;
mod family;
mod files;
mod gather;
mod member;
mod name;
mod no_pods;
mod reader;

pub use ask::Question;
pub use name::Name;
