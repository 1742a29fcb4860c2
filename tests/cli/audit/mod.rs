//! Audits of clusters that a stand-in API server holds still.

mod exceptions;
mod formats;
mod installed_policy;
mod picture;
mod readiness;
mod rules;
mod setting;
mod supply;
mod worklist;
