//! What the test targets and the benchmarks share. Each uses a part of it.
#![allow(dead_code)]

pub mod control_plane;
pub mod gpus;
pub mod http;
pub mod kubelet;
pub mod later_webhook;
pub mod mock_api;
pub mod objects;
pub mod pages;
pub mod program;
pub mod relay;
mod sentinels;
pub mod server;
mod values;
pub mod volume_cases;
mod waiting;

// No target uses all of these.
#[allow(unused_imports)]
pub use values::{assert_contains, documents, items, required_items, required_text, text};
#[allow(unused_imports)]
pub use waiting::{wait_for, wait_for_within, wait_until};

/// The full path of a file in this repository.
pub fn repository(path: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
