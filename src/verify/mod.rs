//! Proves by dry runs that a cluster does what the policy says. Nothing is stored.
//!
//! A canary is an object that violates one rule. `run` asks the API server to create each canary in a
//! dry run, `response` tells what the cluster did with it, and `proof` compares that with what the
//! engine decides for the same object. `settle` repeats that while a cluster may still be catching up.

#[cfg(test)]
mod canaries;
mod namespace;
mod proof;
mod response;
mod run;
mod settle;

pub use proof::{Proof, Status};
pub use settle::verify;
