//! Lists the resources of an audit's plan, and decides what each error of the API server means for
//! the audit.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use anyhow::{Result, bail};
use hyper::StatusCode;
use jiff::Timestamp;

use super::auditor::Auditor;
use super::plan;
use crate::cluster::{ApiError, Client, Scope};
use crate::facts::FactKind;
use crate::facts::kinds::namespace::NAMESPACES;
use crate::failure::Failure;
use crate::notice::Notice;
use crate::object::{Gvk, Object, Resource, dra};
use crate::policy::{Policy, PolicyOrigin};
use crate::report::Report;
use crate::rules::RULES;
use crate::rules::support::Rule;

/// How often a list is begun before the audit gives up on one that keeps expiring.
const LIST_ATTEMPTS: usize = 3;

/// What to audit, and by which policy.
pub struct Audit<'a> {
    pub policy: &'a Policy,
    pub policy_origin: &'a PolicyOrigin,
    pub now: Timestamp,
    /// The namespace to audit. It is empty for the whole cluster.
    pub namespace: &'a str,
    /// More resources in which to look for pod specs.
    pub custom_resources: &'a [Resource],
    /// This is called for each object, with its resource and the number of objects read so far.
    pub progress: &'a dyn Fn(&Resource, usize),
}

impl Audit<'_> {
    /// Fails only when the cluster cannot be asked at all, or lacks the audited namespace. Whatever
    /// else goes wrong is a failure in the report.
    pub async fn run(&self, client: &Client) -> Result<Report> {
        let mut run = Run {
            audit: self,
            auditor: Auditor::new(self.policy, self.policy_origin, self.now, self.namespace),
            objects_read: 0,
            failures: Vec::new(),
            forbidden_for_new_rules: BTreeMap::new(),
        };
        run.list_everything(client).await?;
        let mut report = run.auditor.into_report(run.objects_read, run.failures);
        for (rule, resources) in &run.forbidden_for_new_rules {
            report
                .notices
                .push(Notice::new(forbidden_notice(rule, resources)));
        }
        Ok(report)
    }

    /// Which objects of a resource to list.
    fn scope(&self, resource: &Resource) -> Scope<'_> {
        if let Some(only) = resource.only {
            return Scope {
                namespace: only.namespace,
                name: only.name,
                ..Scope::default()
            };
        }
        let mut scope = Scope {
            namespace: self.namespace,
            ..Scope::default()
        };
        if is_namespaces(resource) {
            scope.name = self.namespace;
        }
        scope
    }
}

fn is_namespaces(resource: &Resource) -> bool {
    *resource == NAMESPACES.resource()
}

/// The rules that a resource is listed for, if all of them are new. A role that was written for 0.1.0
/// does not allow such a list.
fn new_rules_that_alone_need(resource: &Resource) -> Option<Vec<&'static Rule>> {
    let rules: Vec<&Rule> = RULES
        .iter()
        .filter(|rule| rule.extra_resources.contains(resource))
        .collect();
    if rules.is_empty() || !rules.iter().all(|rule| rule.is_new()) {
        return None;
    }
    Some(rules)
}

fn left_out_notice(resource: &Resource, error: &ApiError) -> String {
    match FactKind::of_resource(resource) {
        Some(kind) if kind.is_part_of_supply() => {
            format!(
                "{resource} were left out, so a pod that can never get its devices may be missed: {error}"
            )
        }
        _ if plan::is_listed_custom_kind(*resource) => {
            format!("{resource} were left out, but not their pods: {error}")
        }
        _ => format!("{resource} were left out, so what depends on them may be missed: {error}"),
    }
}

fn forbidden_notice(rule: &str, resources: &[Resource]) -> String {
    let names: Vec<String> = resources.iter().map(Resource::to_string).collect();
    format!(
        "{rule} has not seen {}, which this user may not list; allow that, as the chart's role \
         devicegate-audit does, or disable the rule",
        names.join(", ")
    )
}

/// An audit in progress.
struct Run<'a> {
    audit: &'a Audit<'a>,
    auditor: Auditor<'a>,
    objects_read: usize,
    failures: Vec<Failure>,
    /// By the id of a new rule, its resources that the user may not list. They give a notice, and
    /// leave the audit complete.
    forbidden_for_new_rules: BTreeMap<&'static str, Vec<Resource>>,
}

impl Run<'_> {
    async fn list_everything(&mut self, client: &Client) -> Result<()> {
        let namespace = self.audit.namespace;
        for step in plan::steps(self.audit.policy, namespace, self.audit.custom_resources) {
            let resource = &step.resource;
            let error = match self.list(client, resource).await {
                Ok(count) => {
                    if count == 0 && is_namespaces(resource) && !namespace.is_empty() {
                        bail!("there is no namespace {namespace:?}");
                    }
                    self.auditor.mark_fully_listed(resource);
                    continue;
                }
                Err(error) => error,
            };
            if step.is_optional && client.does_not_serve(resource, &error).await {
                continue;
            }
            // A cluster from before DRA has no claims to miss. A resource that the user has named, on
            // the other hand, may be misspelt.
            let may_be_unserved =
                error.is(StatusCode::NOT_FOUND) || error.is(StatusCode::FORBIDDEN);
            if may_be_unserved
                && resource.group == dra::GROUP
                && client.is_absent_from_discovery(resource).await
            {
                self.auditor.mark_fully_listed(resource);
                continue;
            }
            if step.may_be_forbidden && error.is(StatusCode::FORBIDDEN) {
                self.auditor
                    .leave_out(resource, left_out_notice(resource, &error));
                continue;
            }
            if step.is_optional
                && error.is(StatusCode::FORBIDDEN)
                && let Some(rules) = new_rules_that_alone_need(resource)
            {
                for rule in rules {
                    let forbidden = self.forbidden_for_new_rules.entry(rule.id).or_default();
                    forbidden.push(*resource);
                }
                continue;
            }
            // A refusal is about one resource. After any other error, every later list would fail
            // too.
            let is_refusal = matches!(error, ApiError::Refused { .. });
            if !is_refusal && self.objects_read == 0 {
                bail!(error);
            }
            let message = format!("cannot list {resource}: {error}");
            self.failures.push(Failure::new(message));
            if !is_refusal {
                break;
            }
        }
        Ok(())
    }

    /// Reads every object of a resource, and returns how many there are. A list that expires is
    /// begun again, and the objects that were already read are skipped.
    async fn list(&mut self, client: &Client, resource: &Resource) -> Result<usize, ApiError> {
        let scope = self.audit.scope(resource);
        let mut seen = SeenObjects::default();
        let mut attempt = 1;
        loop {
            let read = |gvk: &Gvk, json: &str| self.read(resource, gvk, json, &mut seen);
            let Err(error) = client.list(resource, scope, read).await else {
                return Ok(seen.count());
            };
            let has_expired = error.is(StatusCode::GONE);
            if !has_expired || attempt == LIST_ATTEMPTS {
                return Err(error);
            }
            attempt += 1;
        }
    }

    fn read(&mut self, resource: &Resource, gvk: &Gvk, json: &str, seen: &mut SeenObjects) {
        let object = Object::read(gvk.clone(), json);
        if let Ok(object) = &object {
            let is_new = seen.insert(object);
            if !is_new {
                return;
            }
        }
        self.objects_read += 1;
        (self.audit.progress)(resource, self.objects_read);
        if let Err(error) = object.and_then(|object| self.auditor.add(object)) {
            let message = format!("cannot read one of the {resource}: {error}");
            self.failures.push(Failure::new(message));
        }
    }
}

/// The objects that one list has given so far. Only a hash of each name is kept, to save memory.
#[derive(Default)]
struct SeenObjects {
    hasher: RandomState,
    hashes: HashSet<u64>,
}

impl SeenObjects {
    /// Returns whether the object is new.
    fn insert(&mut self, object: &Object) -> bool {
        let name = (&object.meta.namespace, &object.meta.name);
        self.hashes.insert(self.hasher.hash_one(name))
    }

    fn count(&self) -> usize {
        self.hashes.len()
    }
}
