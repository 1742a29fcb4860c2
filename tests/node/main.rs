//! The built binary with a real kubelet, containerd and SELinux, in an emulated guest.
//! scripts/node-suite installs those and runs this. Each test boots a node of its own.
#![allow(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::unwrap_used
)]

#[path = "../support/mod.rs"]
mod support;

mod chart;
mod devices;
mod node;
mod volumes;
