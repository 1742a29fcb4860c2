//! devicegate keeps a Kubernetes cluster safe while its GPU workloads move to Dynamic Resource Allocation.
//!
//! The command line is the product; this library only holds it. ARCHITECTURE.md has the map.

mod audit;
mod baseline;
mod cause;
mod cel;
mod certs;
#[cfg(test)]
mod chart_data;
mod check;
mod cli;
mod cluster;
mod command;
mod disk;
mod engine;
mod facts;
mod failure;
mod field;
mod file;
mod finding;
mod fit;
#[cfg(any(test, feature = "internals"))]
#[doc(hidden)]
pub mod internals;
mod manifest;
mod migrate;
mod mirror;
mod notice;
mod object;
mod owners;
mod policy;
mod render;
mod report;
mod request;
mod restore;
mod review;
mod rules;
mod server;
mod snapshot;
mod suite;
mod text;
mod verify;
mod waiting;
mod why;
mod yaml;

pub use cli::run;
