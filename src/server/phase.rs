//! The two phases of admission, and the routes by which the API server calls us in them.

use crate::policy::Mode;
use crate::request::Surface;

/// What the path of a call says. `/validate` and `/mutate` name the phase, and can be followed by `/warn`.
#[derive(Clone, Copy)]
pub struct Call {
    pub phase: Phase,
    /// The API server picks a path by the namespace's label, which it knows even when our view does not.
    pub highest_mode: Mode,
}

/// Whether the API server calls us as a validating or as a mutating webhook.
#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Phase {
    Validate,
    Mutate,
}

impl Phase {
    /// The value of `route` in logs and metrics.
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn surface(self) -> Surface {
        match self {
            Self::Validate => Surface::Validate,
            Self::Mutate => Surface::Mutate,
        }
    }
}
