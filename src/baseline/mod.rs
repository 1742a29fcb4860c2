//! A baseline records the findings that a repository had when its check was turned on, so that only new
//! ones fail a run. `file` reads and writes it, and `compare` applies it to a report, within the run's `scope`.

mod compare;
mod file;
mod scope;

pub use file::Baseline;
pub use scope::Scope;
