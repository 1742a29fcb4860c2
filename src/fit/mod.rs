//! Works out whether a pod will get its devices. It does no I/O, and knows nothing of rules.
//!
//! A [`Demand`] is what one pod needs, a [`Supply`] is what the cluster has, and a [`Usage`] says which
//! devices are taken. `facts/` makes all three, and has the functions that the rest of devicegate
//! calls. docs/fit.md describes the answers.
//!
//! A wrong `Never` is the worst fault here, since people and rules act on it. Whatever is unsupported,
//! past a bound, or different between Kubernetes versions is `Unknown`.
//!
//! The steps, from the bottom up:
//!
//! - `pool`, `host` and `groups` sort the supply into groups of nodes whose devices are alike.
//! - `selector` and `matching` run CEL on devices, and `allocation` allocates claims on one node.
//! - `access` minds a node's labels and taints, and `unpublished` the devices that it may be hiding.
//! - `survey` tries a demand on every group with all devices free, and `prospect` draws the conclusion.
//! - `vacancy` tries it on each node with the devices that are really free.
//! - `diagnosis` names the cause, in the words of the pod's author.

mod access;
mod allocation;
mod answer;
mod demand;
mod diagnosis;
mod explanation;
mod groups;
mod host;
mod matching;
mod memo;
mod pool;
mod prospect;
mod selector;
mod supply;
mod survey;
mod unpublished;
mod usage;
mod vacancy;
mod work;

pub use answer::{Fit, Problem, Prospect, Subject};
pub use demand::{AllocatedClaim, ClaimDemand, Class, ClassRoute, Demand, ResourceDemand};
pub use supply::{Supply, SupplyObjects};
pub use usage::{DeviceUse, Holder, PluginUse, Usage};
pub use work::Work;
#[cfg(any(test, feature = "internals"))]
pub use {explanation::Explanation, selector::Evaluation, selector::Selector};
