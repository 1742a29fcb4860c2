//! Talking to an API server: the lists, watches and look-ups that fill the facts, and the Reports
//! that an audit writes.

mod backoff;
mod client;
mod discovery;
mod error;
mod installation;
mod kubeconfig;
mod list;
mod lookup;
mod paths;
mod reports;
mod target;
mod view;
mod watch;

pub use client::Client;
pub use discovery::Served;
pub use error::ApiError;
pub use installation::CHART_NAME;
pub use list::Scope;
pub use paths::object_path;
pub use reports::write_reports;
pub use target::Target;
pub use view::View;
pub use watch::start_view;
