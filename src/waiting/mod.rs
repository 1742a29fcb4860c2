//! Says why one pod waits, for `why` and for audits. It does no I/O.
//!
//! `steps` asks the module that knows each step of a pod's life: `claims` are made for it, the
//! `scheduler` places it and the `kubelet` starts it. Each names a cause only if the `evidence` shows it.

mod claims;
mod events;
mod evidence;
mod kubelet;
mod quota;
mod reason;
mod scheduler;
mod steps;

pub use claims::missing_reference;
pub use events::Events;
pub use evidence::{Evidence, SupplySource};
pub use reason::{Reason, describe};
pub use scheduler::foreseen;
pub use steps::{kueue_hint, reason_of_pod};
