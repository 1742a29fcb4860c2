//! A group's ValidatingAdmissionPolicy, and a binding for each action that its modes call for.

use k8s_openapi::api::admissionregistration::v1::{
    MatchResources, ValidatingAdmissionPolicy, ValidatingAdmissionPolicyBinding,
    ValidatingAdmissionPolicyBindingSpec, ValidatingAdmissionPolicySpec, Validation,
};
use serde_json::{Value, json};
use strum::{Display, EnumIter, IntoEnumIterator};

use super::conditions::{self, reads_pod_spec};
use super::group::{FAILURE_POLICY, Group, Member, match_resources};
use super::resources::is_cluster_scoped;
use super::variables::{self, OwnVariable};
use crate::cel::{self, fill};
use crate::policy::Mode;
use crate::rules::support::expressions::bind;
use crate::rules::support::twin::Twin;

/// What a binding does with a request that fails the validation.
#[derive(Clone, Copy, Display, EnumIter, PartialEq)]
enum Action {
    Deny,
    Warn,
    Audit,
}

impl Action {
    /// The action for a twin in this mode, or `None` if the twin then has nothing to report.
    fn of(twin: &Twin, mode: Mode) -> Option<Self> {
        match mode {
            Mode::Enforce => Self::when_enforced(twin),
            Mode::Warn => Some(Self::Warn),
            Mode::Audit => Some(Self::Audit),
            Mode::Disabled => None,
        }
    }

    /// A twin with a patch never denies, because its mutating policy enforces it.
    fn when_enforced(twin: &Twin) -> Option<Self> {
        if twin.patch.is_none() {
            Some(Self::Deny)
        } else if twin.warns_when_enforced {
            Some(Self::Warn)
        } else {
            None
        }
    }

    /// The `validationActions` of a binding. Denials and warnings go to the audit log too.
    fn validation_actions(self) -> Vec<String> {
        let mut actions = vec![self.to_string()];
        if self != Self::Audit {
            actions.push(Self::Audit.to_string());
        }
        actions
    }
}

/// The admission policy and then its bindings, or nothing if no namespace would have a binding.
pub fn objects(group: &Group) -> Vec<Value> {
    let bindings = bindings(group);
    if bindings.is_empty() {
        return Vec::new();
    }
    let mut objects = vec![json!(admission_policy(group))];
    objects.extend(bindings.iter().map(|binding| json!(binding)));
    objects
}

fn admission_policy(group: &Group) -> ValidatingAdmissionPolicy {
    let twins: Vec<&Twin> = group.members().map(|member| &member.twin).collect();
    let mut conditions = conditions::of_twins(&twins, group.policy);
    if !group.is_shared {
        conditions.extend_from_slice(&group.first.not_excepted);
    }
    let validations: Vec<Validation> = group
        .members()
        .map(|member| validation(member, group))
        .collect();
    let expressions: Vec<&str> = validations.iter().map(|it| &*it.expression).collect();
    let spec = ValidatingAdmissionPolicySpec {
        failure_policy: Some(FAILURE_POLICY.to_owned()),
        match_constraints: Some(group.match_constraints()),
        match_conditions: Some(conditions),
        variables: Some(variables::needed_by(&expressions, group)),
        validations: Some(validations),
        ..ValidatingAdmissionPolicySpec::default()
    };
    ValidatingAdmissionPolicy {
        metadata: group.form.metadata(&group.name),
        spec: Some(spec),
        status: None,
    }
}

/// Passes a request whose new object has no findings, or that the twin excuses where it is enforced.
fn validation(member: &Member, group: &Group) -> Validation {
    let twin = &member.twin;
    let own = |variable: OwnVariable| variable.reference(member, group);
    // A twin that reads pod specs has a list of findings for each object, and the new object is first.
    let findings = if reads_pod_spec(twin) {
        own(OwnVariable::Findings) + "[0]"
    } else {
        own(OwnVariable::Findings)
    };

    let mut passes = Vec::new();
    // In a shared policy, the match conditions let through whatever concerns any of its rules.
    if group.is_shared {
        passes.push(format!(
            "!{}",
            bind("pod", "variables.pods[0]", &twin.applies)
        ));
        if !member.not_excepted.is_empty() {
            passes.push(own(OwnVariable::IsExcepted));
        }
    }
    passes.push(format!("size({findings}) == 0"));
    if let Some(excused) = &twin.excused
        && group.enforced_namespaces().is_some()
    {
        let values = [
            ("findings", &*own(OwnVariable::Findings)),
            ("violations", &own(OwnVariable::Violations)),
        ];
        passes.push(fill(
            "variables.enforcing && (\n  $excused)",
            &[("excused", &fill(excused, &values))],
        ));
    }
    let id = member.rule.id;
    let summary = member.rule.summary();
    let help = cel::string(&group.policy.help_sentence(id));
    let message = format!("'{id}: ' + string({findings}[0]) + {help}");
    Validation {
        expression: passes.join(" ||\n"),
        message_expression: Some(message),
        // The API server falls back on this message if it cannot use the expression's.
        message: Some(format!("{id}: {summary} See `devicegate explain {id}`.")),
        reason: Some("Forbidden".to_owned()),
    }
}

/// A namespace selector matches every cluster-scoped object. So if the twin judges such objects, they
/// get a binding of their own, with the action of a namespace that has no label.
fn bindings(group: &Group) -> Vec<ValidatingAdmissionPolicyBinding> {
    let rules = group.admission_rules();
    let (cluster_rules, mut namespaced_rules): (Vec<_>, Vec<_>) =
        rules.into_iter().partition(is_cluster_scoped);
    if cluster_rules.is_empty() {
        // There is nothing to keep apart, so the bindings need not repeat the policy's resources.
        namespaced_rules.clear();
    }

    let mut bindings = Vec::new();
    for action in Action::iter() {
        let has_action = |mode| Action::of(&group.first.twin, mode) == Some(action);
        let Some(namespaces) = group.namespaces(has_action) else {
            continue;
        };
        let name = format!("{}-{}", group.name, action.to_string().to_lowercase());
        let resources = match_resources(namespaces.requirements(), namespaced_rules.clone());
        bindings.push(binding(group, &name, action, resources));

        if namespaces.includes_unlabelled && !cluster_rules.is_empty() {
            let name = format!("{name}-cluster");
            let resources = match_resources(Vec::new(), cluster_rules.clone());
            bindings.push(binding(group, &name, action, resources));
        }
    }
    bindings
}

fn binding(
    group: &Group,
    name: &str,
    action: Action,
    resources: MatchResources,
) -> ValidatingAdmissionPolicyBinding {
    ValidatingAdmissionPolicyBinding {
        metadata: group.form.metadata(name),
        spec: Some(ValidatingAdmissionPolicyBindingSpec {
            policy_name: Some(group.form.name(&group.name)),
            validation_actions: Some(action.validation_actions()),
            match_resources: Some(resources),
            param_ref: None,
        }),
    }
}
