//! Runs one case of a suite.

use std::collections::HashSet;

use jiff::Timestamp;
use serde_json::Value;

use super::case::{Case, Suite};
use super::expected::Actual;
use crate::check::Checker;
use crate::engine::Decision;
use crate::manifest::Manifest;
use crate::object::Object;
use crate::policy::start_of;
use crate::request::{Operation, Request, Surface};
use crate::rules::support::Rule;

/// What makes two given objects the same one, whatever their API versions are.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    kind: String,
    namespace: String,
    name: String,
}

impl Suite {
    /// Returns the lines that say why the case fails. A case that passes has none.
    pub fn run(&self, case: &Case, now: Timestamp) -> Vec<String> {
        let request_time = case.date.map_or(now, start_of);
        let checker = Checker::for_test_case(&self.policy, request_time, &case.namespace);
        let manifests = self.manifests_for(case, &checker);
        let checker = checker
            .with_facts_from(&manifests)
            .with_supply_among(self.given.iter().chain(&case.given));

        // The given objects and the old one are not judged, but the case means nothing without them.
        for manifest in manifests.iter().chain(&case.old_object) {
            if let Err(line) = read_object(&checker, manifest) {
                return vec![line];
            }
        }
        match case.judge(&checker, self) {
            Ok(actual) => case.expected.differences(&actual),
            Err(line) => vec![line],
        }
    }

    /// Every object that exists in a case. If the case and its suite both give an object with the same
    /// name, the case's object is used.
    fn manifests_for(&self, case: &Case, checker: &Checker) -> Vec<Manifest> {
        let given_by_case: HashSet<Identity> = case
            .given
            .iter()
            .filter_map(|manifest| identity(checker, manifest))
            .collect();
        let is_replaced = |manifest| {
            identity(checker, manifest).is_some_and(|identity| given_by_case.contains(&identity))
        };
        self.given
            .iter()
            .filter(|manifest| !is_replaced(manifest))
            .chain(&case.given)
            .chain(&case.objects)
            .cloned()
            .collect()
    }
}

impl Case {
    fn judge(&self, checker: &Checker, suite: &Suite) -> Result<Actual, String> {
        let is_chosen = |rule: &Rule| suite.rules.contains(rule.id);
        let mut actual = Actual::default();
        for manifest in &self.objects {
            let object = read_object(checker, manifest)?;
            let decision =
                checker.decide_with_rules(&manifest.file, &self.request(&object), is_chosen);
            if let Some(patched) = apply_patch(&object, &decision) {
                actual.patched_objects.push(patched);
            }
            actual.findings.extend(decision.findings);
        }
        Ok(actual)
    }

    fn request<'a>(&'a self, object: &'a Object<'a>) -> Request<'a> {
        // The rules about a DELETE run only in the validating webhook.
        let surface = if self.operation == Operation::Delete {
            Surface::Validate
        } else {
            Surface::TestCase
        };
        Request {
            operation: self.operation,
            user: &self.user,
            old_json: self.old_object.as_ref().map(|old| &*old.json),
            ..Request::create(surface, object)
        }
    }
}

fn read_object<'m>(checker: &Checker, manifest: &'m Manifest) -> Result<Object<'m>, String> {
    checker.object(manifest).map_err(|error| {
        let kind = &manifest.gvk.kind;
        format!("cannot read a {kind} in {}: {error}", manifest.file.name)
    })
}

/// An object that has no name, or that cannot be read, has no identity.
fn identity(checker: &Checker, manifest: &Manifest) -> Option<Identity> {
    let reference = checker.object(manifest).ok()?.reference();
    if reference.name.is_empty() {
        return None;
    }
    Some(Identity {
        kind: reference.kind,
        namespace: reference.namespace,
        name: reference.name,
    })
}

/// The object after the decision's patch, or `None` if no edit applies.
fn apply_patch(object: &Object, decision: &Decision) -> Option<Value> {
    let mut patched = object.value().clone();
    let mut is_changed = false;
    for edit in decision.patch() {
        if edit.apply(&mut patched).is_some() {
            is_changed = true;
        }
    }
    if is_changed { Some(patched) } else { None }
}
