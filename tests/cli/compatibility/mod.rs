//! What users stored with a release, and what they wrote against it, keeps working.
//! tests/releases/README.md describes the frozen files. The cluster target has the tests that need
//! Helm or a control plane.

mod command_line;
mod decisions;
mod json_reports;
mod release;
mod server;
mod stored;
mod stored_by_0_2_0;
