//! The CEL variables of an admission policy: those that every twin can use, those that its twins define, and
//! each twin's results.

use k8s_openapi::api::admissionregistration::v1::Variable;

use super::conditions::reads_pod_spec;
use super::group::{Group, Member};
use crate::cel::{self, fill};
use crate::policy::{LabelValue, Mode};
use crate::rules::support::expressions::template_of;
use crate::rules::support::twin::Twin;
use crate::rules::support::variables::per_pod;

/// The labels of the request's namespace. A cluster-scoped object has no namespace, and so gets none.
const NAMESPACE_LABELS: &str =
    "dyn(namespaceObject) == null ? {} : dyn(namespaceObject).metadata.?labels.orValue({})";

/// The path of the pod spec within the object, for messages.
const POD_PATH: &str = "\
request.kind.kind == 'Pod' ? 'spec' :
request.kind.kind == 'CronJob' ? 'spec.jobTemplate.spec.template.spec' :
'spec.template.spec'";

const NEW_OBJECT: &str = "[dyn(object)]";

const NEW_AND_OLD_OBJECT: &str = "\
// Each list below has an entry for the new object and, on an UPDATE, one for the old.
request.operation == 'UPDATE' ? [dyn(object), dyn(oldObject)] : [dyn(object)]";

/// A variable that each twin has one of.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "camelCase")]
pub enum OwnVariable {
    Findings,
    Violations,
    IsExcepted,
    NotExcepted,
}

impl OwnVariable {
    /// In a shared policy, the name starts with that of the twin.
    fn name(self, member: &Member, group: &Group) -> String {
        if group.is_shared {
            format!("{}_{self}", member.name().replace('-', "_"))
        } else {
            self.to_string()
        }
    }

    pub fn reference(self, member: &Member, group: &Group) -> String {
        format!("variables.{}", self.name(member, group))
    }
}

/// The variables that the expressions need, directly or through other variables.
pub fn needed_by(expressions: &[&str], group: &Group) -> Vec<Variable> {
    // A variable can refer only to those before it, so one pass from the last finds all that are needed.
    let mut needed: Vec<Variable> = Vec::new();
    for variable in all(group).into_iter().rev() {
        let later = needed.iter().map(|later| &*later.expression);
        if later
            .chain(expressions.iter().copied())
            .any(|it| refers_to(it, &variable))
        {
            needed.push(variable);
        }
    }
    needed.reverse();
    needed
}

/// We have no parser for CEL, so the text of an expression is the only evidence. A reference to a longer
/// name that starts with this one counts too, which at worst keeps a variable that is never evaluated.
fn refers_to(expression: &str, variable: &Variable) -> bool {
    expression.contains(&format!("variables.{}", variable.name))
}

fn all(group: &Group) -> Vec<Variable> {
    let mut variables = vec![
        variable("namespaceLabels", NAMESPACE_LABELS),
        variable("enforcing", &enforcing(group)),
        variable("objects", objects(group)),
        variable("pods", &pods()),
        variable("podPath", POD_PATH),
    ];
    for member in group.members() {
        let twin = &member.twin;
        variables.extend(exceptions(member, group));
        for of_twin in &twin.variables {
            // Twins share some variables. One name with two meanings would stay twice, and be refused.
            let of_twin = variable(of_twin.name, &of_twin.expression);
            if !variables.contains(&of_twin) {
                variables.push(of_twin);
            }
        }
        if let Some(violations) = &twin.violations {
            variables.push(variable(
                &OwnVariable::Violations.name(member, group),
                violations,
            ));
        }
        variables.push(variable(
            &OwnVariable::Findings.name(member, group),
            &findings(twin),
        ));
    }
    variables
}

fn variable(name: &str, expression: &str) -> Variable {
    Variable {
        name: name.to_owned(),
        expression: expression.to_owned(),
    }
}

/// Defines `isExcepted`. Each batch of exceptions has a variable, because an expression's length is limited.
fn exceptions(member: &Member, group: &Group) -> Vec<Variable> {
    let mut variables = Vec::new();
    let mut tests = Vec::new();
    for (index, not_excepted) in member.not_excepted.iter().enumerate() {
        let name = format!(
            "{}{}",
            OwnVariable::NotExcepted.name(member, group),
            index + 1
        );
        variables.push(variable(&name, &not_excepted.expression));
        tests.push(format!("!variables.{name}"));
    }
    variables.push(variable(
        &OwnVariable::IsExcepted.name(member, group),
        &cel::any(tests),
    ));
    variables
}

/// Whether the rules are enforced in the request's namespace.
fn enforcing(group: &Group) -> String {
    let Some(namespaces) = group.enforced_namespaces() else {
        return "false".to_owned();
    };
    let has_differing_label = format!(
        "variables.namespaceLabels[?'{}'].orValue('') in {}",
        Mode::LABEL,
        cel::list(&namespaces.differing_labels)
    );
    if namespaces.includes_unlabelled {
        format!("!({has_differing_label})")
    } else {
        has_differing_label
    }
}

/// The objects to judge. The old one can only excuse a denial, or lead to a patch.
fn objects(group: &Group) -> &'static str {
    let is_enforced = group.enforced_namespaces().is_some();
    let needs_old_object =
        |twin: &Twin| twin.reads_old_object && (is_enforced || twin.patch.is_some());
    if group.members().any(|member| needs_old_object(&member.twin)) {
        NEW_AND_OLD_OBJECT
    } else {
        NEW_OBJECT
    }
}

/// The pod spec of each of `objects`.
fn pods() -> String {
    fill(
        "variables.objects.map(o, (\n  $template\n).spec)",
        &[("template", &template_of("o"))],
    )
}

/// The twin's messages, or a list of them for each of `pods` if the twin reads pod specs.
fn findings(twin: &Twin) -> String {
    if reads_pod_spec(twin) {
        per_pod(&twin.findings)
    } else {
        twin.findings.clone()
    }
}
