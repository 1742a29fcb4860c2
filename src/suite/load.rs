//! Reads a suite, and refuses one that could pass without testing anything.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::case::{Case, Suite};
use super::expected::{Expected, ExpectedField};
use super::schema::{API_VERSION, CaseKeys, ExpectKeys, ExpectedOutcome, KIND, SuiteKeys};
use crate::field::FieldPath;
use crate::file::File;
use crate::manifest::{Inputs, Manifest};
use crate::policy::Policy;
use crate::request::{Operation, User};
use crate::rules;
use crate::rules::support::Check;
use crate::yaml::{Config, ConfigError, Error, Node};

impl Suite {
    /// Reads a suite file. A suite without a policy of its own gets the command's policy, and the
    /// command's `--mode` applies to every suite.
    pub fn open(path: &Path, command_policy: &Policy) -> Result<Self, ConfigError> {
        let config = Config::open(path)?;
        let file = Arc::new(File {
            name: path.display().to_string(),
            path: None,
            source: config.source.with_text(config.source.text.clone()),
        });
        let folder = path.parent().unwrap_or(path);
        config.read(|root| Loader { root, file, folder }.suite(command_policy))
    }
}

/// Reads the parts of one suite file. Each `path` below is a path from the root of that file.
struct Loader<'a> {
    root: &'a Node<'a>,
    file: Arc<File>,
    /// The folder that the file names in the suite are relative to.
    folder: &'a Path,
}

impl Loader<'_> {
    fn suite(&self, command_policy: &Policy) -> Result<Suite, Error> {
        // The kind is checked first, so that another kind of file is not blamed for its unknown keys.
        if self.root.get("kind").and_then(Node::text) != Some(KIND) {
            return Err(self.not_a_suite());
        }
        let keys: SuiteKeys = self.root.deserialize()?;
        if keys.api_version != API_VERSION {
            return Err(self.not_a_suite());
        }
        let cases_path = FieldPath::of("cases");
        if keys.cases.is_empty() {
            let message = "this suite has no cases, so it would prove nothing";
            return Err(self.root.error(&cases_path, message));
        }
        let policy = self.policy(command_policy)?;
        let given = self.given(&FieldPath::of("given"))?;
        let mut cases = Vec::new();
        for (index, case) in keys.cases.into_iter().enumerate() {
            cases.push(self.case(case, &cases_path.clone().index(index))?);
        }
        Ok(Suite {
            rules: rules_to_run(&policy, &cases),
            policy,
            given,
            cases,
        })
    }

    fn not_a_suite(&self) -> Error {
        let message = format!("a suite has apiVersion: {API_VERSION} and kind: {KIND}");
        self.root.error(&FieldPath::of("kind"), message)
    }

    /// The policy is written in the suite, or is in a file that the suite names.
    fn policy(&self, command_policy: &Policy) -> Result<Policy, Error> {
        let Some(node) = self.root.get("policy") else {
            return Ok(command_policy.clone());
        };
        let mut policy = match node.text() {
            Some(file_name) => {
                let path = self.folder.join(file_name);
                Policy::open(Some(&path), command_policy.max_mode, &rules::keys())
                    .map_err(|error| Error::at(node.span.start, error.to_string()))?
            }
            None => Policy::read(node, &rules::keys())?,
        };
        policy.max_mode = command_policy.max_mode;
        Ok(policy)
    }

    /// The objects of all entries in the list at `path`.
    fn given(&self, path: &FieldPath) -> Result<Vec<Manifest>, Error> {
        let entries = self.root.at(path).map(Node::items).unwrap_or_default();
        let mut manifests = Vec::new();
        for index in 0..entries.len() {
            manifests.extend(self.objects(&path.clone().index(index))?);
        }
        Ok(manifests)
    }

    /// The objects that are written at `path`, or that are in the file which is named there.
    fn objects(&self, path: &FieldPath) -> Result<Vec<Manifest>, Error> {
        let Some(node) = self.root.at(path) else {
            return Ok(Vec::new());
        };
        let file_name = node.text();
        let inputs = match file_name {
            Some(file_name) => Inputs::open(&[self.folder.join(file_name)]),
            // A case's findings are shown without positions, so the document's span is not needed.
            None => Inputs::from_node(&self.file, &(0..0), node, path.clone()),
        };
        if let Some(failure) = inputs.failures.first() {
            // The error has a position in the suite. A failure in another file needs its position too.
            let message = if file_name.is_some() {
                failure.to_string()
            } else {
                failure.message.clone()
            };
            return Err(self.root.error(path, message));
        }
        if inputs.manifests.is_empty() {
            return Err(self.root.error(path, "there is no Kubernetes object here"));
        }
        if inputs.manifests.iter().any(Manifest::is_review) {
            return Err(self.root.error(path, "give the object, not a review of it"));
        }
        Ok(inputs.manifests)
    }

    fn case(&self, keys: CaseKeys, path: &FieldPath) -> Result<Case, Error> {
        let objects = self.objects(&path.join("object"))?;
        let mut old_objects = self.objects(&path.join("oldObject"))?;
        let implied_operation = if old_objects.is_empty() {
            Operation::Create
        } else {
            Operation::Update
        };
        let operation = keys.operation.unwrap_or(implied_operation);
        if !objects_fit_operation(operation, &objects, &old_objects) {
            let message = "an UPDATE needs one object and one oldObject of the same kind, and no other operation \
                 takes an oldObject";
            return Err(self.root.error(&path.join("oldObject"), message));
        }
        let start = self.root.locate(path).start;
        Ok(Case {
            name: keys.name,
            line: self.file.source.position(start).line,
            objects,
            old_object: old_objects.pop(),
            given: self.given(&path.join("given"))?,
            namespace: keys.namespace.unwrap_or_else(|| "default".to_owned()),
            operation,
            user: User::authenticated(keys.user.unwrap_or_default(), keys.groups),
            date: keys.date,
            expected: self.expected(keys.expect, &path.join("expect"))?,
        })
    }

    fn expected(&self, keys: ExpectKeys, path: &FieldPath) -> Result<Expected, Error> {
        let error_at = |key, message: &str| self.root.error(&path.join(key), message);
        for id in keys.rules.iter().flatten() {
            ensure_rule_runs_in_suites(id).map_err(|message| error_at("rules", &message))?;
        }
        if contradicts_its_outcome(&keys) {
            let message = "this can match nothing: the outcome allow means that there is no finding, and \
                           any other outcome means that there is at least one";
            return Err(error_at("outcome", message));
        }
        if !keys.patched.is_empty() && keys.outcome != ExpectedOutcome::Patch {
            let message = "this can match nothing: only the outcome patch changes fields";
            return Err(error_at("patched", message));
        }
        let mut patched = Vec::new();
        for (text, value) in keys.patched {
            let Some(field) = FieldPath::parse(&text) else {
                let message = format!(
                    "{text:?} is not a field path such as spec.strategy.rollingUpdate.maxSurge"
                );
                return Err(error_at("patched", &message));
            };
            patched.push(ExpectedField { field, value });
        }
        Ok(Expected {
            outcome: keys.outcome.into(),
            rules: keys.rules,
            message: keys.message,
            patched,
        })
    }
}

/// A new rule must not fail a suite that was written before it. So it runs only if the suite names it,
/// in its policy or in the `expect.rules` of any case.
fn rules_to_run(policy: &Policy, cases: &[Case]) -> BTreeSet<&'static str> {
    let expected: BTreeSet<&str> = cases
        .iter()
        .filter_map(|case| case.expected.rules.as_ref())
        .flatten()
        .map(String::as_str)
        .collect();
    rules::RULES
        .iter()
        .filter(|rule| !rule.is_new() || policy.names_rule(rule.id) || expected.contains(rule.id))
        .map(|rule| rule.id)
        .collect()
}

/// An UPDATE takes one object and one old object of the same kind. No other operation has an old object.
fn objects_fit_operation(
    operation: Operation,
    objects: &[Manifest],
    old_objects: &[Manifest],
) -> bool {
    if operation != Operation::Update {
        return old_objects.is_empty();
    }
    match (objects, old_objects) {
        ([new], [old]) => new.gvk.is(&old.gvk.group, &old.gvk.kind),
        _ => false,
    }
}

/// A suite runs the rules that `check` runs, and also those that judge a DELETE.
fn ensure_rule_runs_in_suites(id: &str) -> Result<(), String> {
    let rule = rules::find(id)?;
    if rule.runs_in.files || matches!(rule.check, Check::Deletion(_)) {
        return Ok(());
    }
    Err(format!(
        "{id} runs only in an audit, so this can match nothing"
    ))
}

/// Whether `allow` comes with rules or a message, or another outcome with an empty list of rules.
fn contradicts_its_outcome(keys: &ExpectKeys) -> bool {
    let rules = keys.rules.as_ref();
    if keys.outcome == ExpectedOutcome::Allow {
        keys.message.is_some() || rules.is_some_and(|rules| !rules.is_empty())
    } else {
        rules.is_some_and(|rules| rules.is_empty())
    }
}
