//! What rules are made of, and what several of them share.

pub mod context;
pub mod dra_upgrade;
pub mod findings;
pub mod rule;
pub mod twin;
pub mod variables;
