//! Audits of real clusters.

mod helm;
mod journey;
mod planted;
mod refused_pods;
mod rights;
mod truth;
