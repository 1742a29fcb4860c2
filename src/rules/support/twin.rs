//! A rule's twin is the same check written in CEL. `export` turns it into an admission policy, which
//! the API server runs by itself. Those policies together are called the mirror. A twin knows no
//! facts but the labels of the request's namespace.
//!
//! CEL has no functions, so a twin cannot be called once for the new object and once for the old
//! one. Its variables are lists instead. Each has the new object's entry first and, on an UPDATE,
//! the old object's second. An expression picks the entry of the object at hand with the index `i`.
//!
//! Besides its own variables, every twin can use `objects`, `pods`, `namespaceLabels` and `podPath`. The
//! last is where the pod spec is in the object, such as `spec.template.spec`, for use in messages.

use crate::object::Resource;

#[derive(Clone, Copy, Default)]
pub struct MirrorOptions {
    /// Whether the webhook runs too. If so, a twin leaves to it whatever takes facts to judge.
    pub beside_webhook: bool,
}

/// Every `String` in here is CEL.
pub struct Twin {
    pub targets: Targets,
    /// A quick condition that spares most requests the rest. It cannot use variables. For a workload
    /// it sees the pod spec as `pod`.
    pub applies: String,
    /// Twins can share a policy, so two of them may use one name only for the same expression.
    pub variables: Vec<Variable>,
    /// A list with a message for each finding. For a workload it is evaluated for each object, and
    /// sees that object's pod spec as `pod` and its index in the variables as `i`.
    pub findings: String,
    /// A condition under which a request with findings is admitted although the rule is enforced.
    /// `$findings` and `$violations` in it stand for the variables with those results.
    pub excused: Option<String>,
    /// A list with the number of violations in each object, if that is not the number of its findings.
    pub violations: Option<String>,
    /// Whether the variables have an entry for the old object of an UPDATE.
    pub reads_old_object: bool,
    /// For a rule that patches, a list of `JSONPatch`. It is evaluated for the objects that an exception
    /// covers too, so that it can take an earlier patch back. `variables.isExcepted` tells them apart.
    pub patch: Option<String>,
    /// For a rule that patches, whether it only warns of some objects when it is enforced.
    pub warns_when_enforced: bool,
    /// A second twin, for the findings that only warn even where the rule is enforced. It goes
    /// into another admission policy, because a binding has one action for all that its policy finds.
    pub warnings: Option<Box<Twin>>,
    /// Whether the mirror leaves it out unless the policy enforces its rule.
    pub only_once_enforced: bool,
    /// What it cannot do of what the policy asks. `export` prints this.
    pub limit: Option<&'static str>,
}

/// The objects that a twin looks at.
#[derive(Clone, PartialEq)]
pub enum Targets {
    /// The built-in workloads.
    Workloads,
    Deployments,
    /// These resources, when they are written in one of these versions.
    Versions {
        resources: Vec<Resource>,
        versions: &'static [&'static str],
    },
}

/// A variable of an admission policy. Other expressions read it as `variables.NAME`.
#[derive(Clone)]
pub struct Variable {
    pub name: &'static str,
    pub expression: String,
}

impl Variable {
    pub fn new(name: &'static str, expression: impl Into<String>) -> Self {
        Self {
            name,
            expression: expression.into(),
        }
    }
}

impl Twin {
    pub fn new(
        targets: Targets,
        applies: String,
        variables: Vec<Variable>,
        findings: String,
    ) -> Self {
        Self {
            targets,
            applies,
            variables,
            findings,
            excused: None,
            violations: None,
            reads_old_object: false,
            patch: None,
            warns_when_enforced: false,
            warnings: None,
            only_once_enforced: false,
            limit: None,
        }
    }

    /// The twin of a `Check::Pod`. As in the engine, an UPDATE is excused if it has no more findings
    /// than the old object. So the twin must make as many findings as the check does, or else use
    /// [`Self::counting_violations`].
    pub fn of_pods(applies: String, variables: Vec<Variable>, findings: String) -> Self {
        let is_no_worse = "size($findings) > 1 && size($findings[0]) <= size($findings[1])";
        Self {
            excused: Some(is_no_worse.to_owned()),
            reads_old_object: true,
            ..Self::new(Targets::Workloads, applies, variables, findings)
        }
    }

    pub fn with_warnings(mut self, warnings: Self) -> Self {
        self.warnings = Some(Box::new(warnings));
        self
    }

    /// For a rule whose findings can stand for several violations. `counts` is a list with the number
    /// of violations in each object.
    pub fn counting_violations(mut self, counts: String) -> Self {
        self.violations = Some(counts);
        let is_no_worse = "size($violations) > 1 && $violations[0] <= $violations[1]";
        self.excused = Some(is_no_worse.to_owned());
        self
    }
}
