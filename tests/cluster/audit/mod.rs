//! Audits of real clusters.

mod helm;
mod journey;
mod planted;
mod rights;
mod truth;
