//! What a rule is made of, and the code that several rules share.

pub mod accelerators;
pub mod canary;
mod context;
mod devices;
pub mod dra_upgrade;
pub mod dra_versions;
pub mod expressions;
mod findings;
pub mod helm_release;
pub mod limit_ranges;
mod old_claims;
pub mod path_conflicts;
pub mod plugin_resources;
pub mod routing;
mod rule;
pub mod same_devices;
pub mod selinux;
pub mod surge;
pub mod twin;
pub mod variables;

pub use context::Context;
pub use devices::{AcceleratorRequest, Devices};
pub use findings::{FindingGroup, Findings};
pub use old_claims::OldClaims;
pub use rule::{Breakage, Check, Release, Rule, RunsIn};
