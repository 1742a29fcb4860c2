//! The admission webhook and its admin port.
//!
//! A review passes through `listener` (TLS and HTTP), `routes` and `body` (its bytes), `admit` (the
//! engine) and `response` (the answer). `run` starts and stops all of it.

mod admin;
mod admit;
mod body;
mod connections;
mod decision_log;
mod fitting;
mod listener;
mod log;
mod metrics;
mod phase;
mod policy_file;
mod refusal;
mod reload;
mod response;
mod routes;
mod run;
mod state;
mod verdict;

pub use log::Log;
pub use policy_file::PolicyFile;
pub use reload::MirrorFolder;
pub use run::{Certificates, Options, run};

#[cfg(any(test, feature = "internals"))]
pub use {admit::admit, phase::Call, phase::Phase, state::State};
