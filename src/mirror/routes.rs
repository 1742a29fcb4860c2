//! Gathers the routing that the rules declare into the pieces of the webhooks' match conditions.
//!
//! The pieces are data, so that the Helm chart can put the same ones together for its own values. Their
//! CEL may have `$added` and `$ignored` in it, which entry_conditions.rs fills in from the policy.

use std::collections::BTreeMap;

use k8s_openapi::api::admissionregistration::v1::RuleWithOperations;
use serde::Serialize;

use super::conditions::NOT_EXEMPT;
use super::resources::{
    container_subresource_rules, controller_rules, deployment_rules, resource_rules, workload_rules,
};
use crate::cel::fill;
use crate::object::Resource;
use crate::policy::LabelValue;
use crate::rules::RULES;
use crate::rules::support::Rule;
use crate::rules::support::expressions::{IS_BEING_DELETED, bind_pod, is_control_plane};
use crate::rules::support::routing::{Calls, Requests, Routing};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Routes {
    pub not_exempt: &'static str,
    pub is_control_plane: String,
    /// The requests for namespaced objects that go to the validating webhook.
    pub validate: Route,
    /// Those for cluster-scoped objects, which no namespace selector can sort.
    pub validate_cluster: Route,
    /// The further workloads that go there from a namespace which requires an SELinux change policy.
    pub validate_selinux: Route,
    pub mutate: Route,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Route {
    pub rules: Vec<RuleWithOperations>,
    /// Only the open entries list these, so that nothing can make their requests fail.
    pub open_rules: Vec<RuleWithOperations>,
    /// This is true for the requests that are sent to the webhook, once `$onceEnforced` in it is replaced
    /// by the conditions that the enforced rules have in `calls_once_enforced`.
    pub worth_a_call: String,
    /// By the id of a rule, the workloads that are sent only if the policy enforces that rule. Each
    /// condition starts with `||`.
    pub calls_once_enforced: BTreeMap<&'static str, String>,
    /// This is true for those of them that fail closed, once `$dra` and `$pod` in it are replaced by
    /// the enforced rules' conditions on that subject.
    pub fails_closed: String,
    pub conditions: Vec<ClosedCondition>,
}

/// A condition under which some rules could deny or patch a request.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClosedCondition {
    /// The ids of the rules that declare it, each with its default mode.
    pub rules: BTreeMap<&'static str, &'static str>,
    pub subject: Subject,
    pub only_where_pinned: bool,
    pub expression: String,
}

/// What a condition looks at.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Subject {
    Dra,
    Pod,
}

impl Routes {
    pub fn new() -> Self {
        let mut workloads = Gathered::new(Subject::Pod);
        let mut selinux = Gathered::new(Subject::Pod);
        let mut deployments = Gathered::new(Subject::Pod);
        let mut namespaced_dra = Gathered::new(Subject::Dra);
        let mut cluster_dra = Gathered::new(Subject::Dra);
        for rule in RULES {
            for routing in (rule.routing)() {
                match routing.requests {
                    Requests::Workloads if routing.calls == Calls::WhereChangePolicyIsRequired => {
                        selinux.add(rule, &routing, controller_rules());
                    }
                    Requests::Workloads => workloads.add(rule, &routing, workload_rules()),
                    Requests::DeploymentsToPatch => {
                        deployments.add(rule, &routing, deployment_rules());
                    }
                    Requests::Dra {
                        resources,
                        versions,
                        operations,
                    } => {
                        let (namespaced, cluster_scoped): (Vec<Resource>, Vec<Resource>) =
                            resources.iter().partition(|resource| resource.namespaced);
                        let rules_for = |resources: &[Resource]| {
                            resource_rules(resources, versions, operations)
                        };
                        namespaced_dra.add(rule, &routing, rules_for(&namespaced));
                        cluster_dra.add(rule, &routing, rules_for(&cluster_scoped));
                    }
                }
            }
        }
        Self {
            not_exempt: NOT_EXEMPT,
            is_control_plane: is_control_plane(),
            validate_selinux: validate_selinux_route(selinux, &workloads),
            validate: validate_route(workloads, namespaced_dra),
            validate_cluster: validate_cluster_route(cluster_dra),
            mutate: mutate_route(deployments),
        }
    }
}

/// What all rules declare about one group of requests, without repeats.
struct Gathered {
    subject: Subject,
    rules: Vec<RuleWithOperations>,
    worth_a_call: Vec<String>,
    calls_once_enforced: BTreeMap<&'static str, String>,
    conditions: Vec<ClosedCondition>,
}

impl Gathered {
    fn new(subject: Subject) -> Self {
        Self {
            subject,
            rules: Vec::new(),
            worth_a_call: Vec::new(),
            calls_once_enforced: BTreeMap::new(),
            conditions: Vec::new(),
        }
    }

    /// The condition on `pod` under which a workload is sent.
    fn pod_is_worth_a_call(&self) -> String {
        self.worth_a_call.join(" ||\n") + "$onceEnforced"
    }

    /// Adds a rule's routing, unless none of its requests belongs to this group.
    fn add(&mut self, rule: &Rule, routing: &Routing, admission_rules: Vec<RuleWithOperations>) {
        if admission_rules.is_empty() {
            return;
        }
        extend_without_repeats(&mut self.rules, &admission_rules);
        if rule.runs_in.admission_once_enforced || routing.calls == Calls::OnceEnforced {
            let condition = format!(" ||\n({})", routing.worth_a_call.join(" ||\n"));
            *self.calls_once_enforced.entry(rule.id).or_default() += &condition;
        } else {
            extend_without_repeats(&mut self.worth_a_call, &routing.worth_a_call);
        }

        let Some(expression) = &routing.fails_closed else {
            return;
        };
        let is_the_same = |condition: &&mut ClosedCondition| {
            condition.expression == *expression
                && condition.only_where_pinned == routing.only_where_pinned
        };
        let condition = match self.conditions.iter_mut().find(is_the_same) {
            Some(condition) => condition,
            None => self.conditions.push_mut(ClosedCondition {
                rules: BTreeMap::new(),
                subject: self.subject,
                only_where_pinned: routing.only_where_pinned,
                expression: expression.clone(),
            }),
        };
        condition.rules.insert(rule.id, rule.default_mode.name());
    }
}

fn extend_without_repeats<T: Clone + PartialEq>(list: &mut Vec<T>, additions: &[T]) {
    for addition in additions {
        if !list.contains(addition) {
            list.push(addition.clone());
        }
    }
}

fn validate_route(workloads: Gathered, dra: Gathered) -> Route {
    let pod_is_worth_a_call = bind_pod(&workloads.pod_is_worth_a_call());
    let pod_fails_closed = format!(
        "{} &&\nrequest.?subResource.orValue('') == '' && !({IS_BEING_DELETED})",
        bind_pod("$pod")
    );
    let mut conditions = workloads.conditions;
    conditions.extend(dra.conditions);
    Route {
        rules: [workloads.rules, dra.rules].concat(),
        open_rules: container_subresource_rules(),
        worth_a_call: by_api_group(&dra.worth_a_call.join(" || "), &pod_is_worth_a_call),
        calls_once_enforced: workloads.calls_once_enforced,
        fails_closed: by_api_group("$dra", &pod_fails_closed),
        conditions,
    }
}

/// One condition for DRA objects, and another for workloads.
fn by_api_group(for_dra: &str, for_workloads: &str) -> String {
    let template = "
        request.kind.group == 'resource.k8s.io' ? (
          $forDra
        ) : (
          $forWorkloads)";
    fill(
        template,
        &[("forDra", for_dra), ("forWorkloads", for_workloads)],
    )
}

fn validate_cluster_route(dra: Gathered) -> Route {
    Route {
        rules: dra.rules,
        open_rules: Vec::new(),
        worth_a_call: dra.worth_a_call.join(" || "),
        calls_once_enforced: BTreeMap::new(),
        fails_closed: "$dra".to_owned(),
        conditions: dra.conditions,
    }
}

/// It leaves out what the route for all workloads sends, so that no request is sent twice.
fn validate_selinux_route(selinux: Gathered, workloads: &Gathered) -> Route {
    let template = "
        ($isWanted) && !(
          $isSentAnyway)";
    let values = [
        ("isWanted", &*selinux.worth_a_call.join(" ||\n")),
        ("isSentAnyway", &workloads.pod_is_worth_a_call()),
    ];
    Route {
        rules: selinux.rules,
        open_rules: Vec::new(),
        worth_a_call: bind_pod(&fill(template, &values)),
        calls_once_enforced: workloads.calls_once_enforced.clone(),
        fails_closed: "false".to_owned(),
        conditions: Vec::new(),
    }
}

fn mutate_route(deployments: Gathered) -> Route {
    let needs_a_patch = match deployments.worth_a_call.as_slice() {
        [only_condition] => only_condition.clone(),
        conditions => format!("({})", conditions.join(" ||\n")),
    };
    Route {
        rules: deployments.rules,
        open_rules: Vec::new(),
        worth_a_call: format!("!({IS_BEING_DELETED}) &&\n{needs_a_patch}"),
        calls_once_enforced: BTreeMap::new(),
        fails_closed: bind_pod("$pod"),
        conditions: deployments.conditions,
    }
}
