//! Talking to an API server: lists and watches that fill the facts, and reports out.

mod backoff;
mod client;
mod list;
mod reports;
mod view;
mod watch;

pub use client::{ApiError, Client, Target, object_path};
pub use list::Scope;
pub use reports::write_reports;
pub use view::View;
