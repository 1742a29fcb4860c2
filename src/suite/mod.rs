//! Policy test suites: a policy, what is given, and cases with what is expected of each.

mod load;
mod run;

use std::collections::BTreeSet;

use jiff::civil::Date;
use serde_json::Value;

pub use load::KIND;

use crate::engine::Outcome;
use crate::field::FieldPath;
use crate::manifest::Manifest;
use crate::policy::Policy;
use crate::request::{Operation, User};

pub struct Suite {
    policy: Policy,
    given: Vec<Manifest>,
    pub cases: Vec<Case>,
}

pub struct Case {
    pub name: String,
    pub line: usize,
    /// A file may hold several, and they are judged together.
    objects: Vec<Manifest>,
    old_object: Option<Manifest>,
    given: Vec<Manifest>,
    operation: Operation,
    user: User,
    date: Option<Date>,
    expected: Expected,
}

struct Expected {
    /// The strongest among the findings, or `None` for no finding at all.
    outcome: Option<Outcome>,
    /// Exactly the rules that have a finding.
    rules: Option<BTreeSet<String>>,
    message: Option<String>,
    patched: Vec<(FieldPath, Value)>,
}
