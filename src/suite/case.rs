//! A suite and its cases, once they are loaded and ready to run.

use std::collections::BTreeSet;

use jiff::civil::Date;

use super::expected::Expected;
use crate::manifest::Manifest;
use crate::policy::Policy;
use crate::request::{Operation, User};

/// The content of one suite file.
pub struct Suite {
    pub policy: Policy,
    /// The objects that are facts in every case.
    pub given: Vec<Manifest>,
    pub cases: Vec<Case>,
    /// The ids of the rules that run in its cases.
    pub rules: BTreeSet<&'static str>,
}

/// A request, and what the policy is expected to make of it.
pub struct Case {
    pub name: String,
    /// The line of the suite file at which the case starts.
    pub line: usize,
    /// The objects to judge. A case may name a file that holds several, which are judged together.
    pub objects: Vec<Manifest>,
    /// The object before an UPDATE.
    pub old_object: Option<Manifest>,
    /// The objects that are facts in this case alone.
    pub given: Vec<Manifest>,
    /// The namespace of the objects that have none, the given ones included.
    pub namespace: String,
    pub operation: Operation,
    pub user: User,
    /// The day of the request. Without one, the request is made at the time of the run.
    pub date: Option<Date>,
    pub expected: Expected,
}
