//! The built binary, used as a person, a CI job or an API server would use it.
#![allow(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::unwrap_used
)]

#[path = "../support/mod.rs"]
mod support;

mod alerts;
mod audit;
mod audited_rules;
mod boundaries;
mod cases;
mod certificates;
mod check;
mod client;
mod compatibility;
mod custom_resources;
mod declarations;
mod docs;
mod encodings;
mod engine;
mod export;
mod export_ownership;
mod fit;
mod fix;
mod fix_files;
mod fix_layouts;
mod fix_overlays;
mod folders;
mod formats;
mod kustomize;
mod large_files;
mod many_parts;
mod migrate;
mod notices;
mod operation;
mod policy;
mod repository;
mod resilience;
mod rule_pages;
mod running_pods;
mod snapshot;
mod structure;
mod suites;
mod surge;
mod uncounted_devices;
mod unread_bodies;
mod upstream;
mod volumes;
mod walkthroughs;
mod webhook;
mod why;
