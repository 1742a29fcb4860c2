//! All that a rule can declare about itself.

use super::canary::{Canary, CanaryContext};
use super::context::Context;
use super::findings::Findings;
use super::routing::Routing;
use super::twin::{MirrorOptions, Twin};
use crate::facts::FactKind;
use crate::finding::Outcome;
use crate::object::{Pod, Resource};
use crate::policy::{KubernetesVersion, LabelOption, Mode, OptionsType, Policy};

pub struct Rule {
    pub id: &'static str,
    /// Its mode where the policy gives it none.
    pub default_mode: Mode,
    /// Its page, in Markdown. The first paragraph is its summary.
    pub doc: &'static str,
    pub check: Check,
    /// For a mutation: the engine calls this in place of the check for an update that an exception
    /// covers, so that the rule can take an earlier patch back.
    pub undo: Option<fn(&Context, &mut Findings)>,
    /// The release that first had it. A new rule must set this; see [`Rule::is_new`].
    pub added_in: Release,
    pub runs_in: RunsIn,
    /// The keys that the policy file may set for it, besides `mode`.
    pub options: Option<OptionsType>,

    /// Which requests the API server must send to the webhook for it, and which of those it could
    /// deny or patch. Every rule that runs in the webhook needs this.
    pub routing: fn() -> Vec<Routing>,
    /// The same check in CEL, for the admission policies that `export` writes.
    pub twin: Option<fn(&Policy, MirrorOptions) -> Twin>,
    /// An object that violates it, which `verify` sends to a cluster as a dry run.
    pub canary: Option<fn(&CanaryContext) -> Canary>,

    /// The keys whose content its fix changes or moves. `fix` leaves an object alone if a
    /// kustomization patches it and mentions one of these, because that patch could stop applying.
    pub fix_touches: &'static [&'static str],

    /// The kinds of facts that it reads and that are optional otherwise. An audit needs them for it.
    pub extra_facts: &'static [FactKind],
    /// The resources that it judges besides workloads and facts. An audit lists them for it.
    pub extra_resources: &'static [Resource],
    /// Whether it compares a pod or a node with the pods around it. An audit then has to list all
    /// pods before it runs the rule, and by then has kept only a pod's metadata and mounts.
    pub needs_all_pods: bool,

    /// Whether it is advice on upgrading, which is given in exempt namespaces too. Modes, exceptions
    /// and waivers apply to it as to any rule.
    pub is_advice: bool,
    /// Those of its findings that an upgrade of Kubernetes turns into failures. An audit lists their
    /// objects whatever the policy says. This changes nothing in the rule's own outcomes.
    pub breakage: Option<Breakage>,
}

/// Finds what works today, and stops working with a later version of Kubernetes.
#[derive(Clone, Copy)]
pub struct Breakage {
    pub since: KubernetesVersion,
    pub check: Check,
}

/// A release of devicegate.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Release {
    V0_1_0,
    V0_2_0,
}

/// A rule's check. The variant tells the engine when to call it.
#[derive(Clone, Copy)]
pub enum Check {
    /// It is called for each pod spec in the object.
    Pod(fn(&Pod, &Context, &mut Findings)),
    /// It is called once for the object, of whichever kind.
    Object(fn(&Context, &mut Findings)),
    /// Like `Object`, but an enforced rule applies its fix to the object and denies nothing.
    Mutation(fn(&Context, &mut Findings)),
    /// Like `Object`, but it judges the API version that the client used. That is a property of the
    /// request, so an update is not excused by what the old object was like.
    Version(fn(&Context, &mut Findings)),
    /// It is called for a DELETE. No other check is.
    Deletion(fn(&Context, &mut Findings)),
}

/// Where a rule runs. It also runs in the exported admission policies if it has a twin.
#[derive(Clone, Copy)]
pub struct RunsIn {
    pub webhook: bool,
    /// This covers `check`, `fix` and `test`.
    pub files: bool,
    pub audit: bool,
    /// Whether the webhook and the mirror run it only if the policy enforces it. This is for a rule
    /// that would make the API server look into every pod, which a warning is not worth.
    pub admission_once_enforced: bool,
}

impl RunsIn {
    pub const ALL: Self = Self {
        webhook: true,
        files: true,
        audit: true,
        admission_once_enforced: false,
    };
    pub const ADMISSION_ONCE_ENFORCED: Self = Self {
        admission_once_enforced: true,
        ..Self::ALL
    };
    pub const WEBHOOK_AND_FILES: Self = Self {
        audit: false,
        ..Self::ALL
    };
    pub const FILES_AND_AUDIT: Self = Self {
        webhook: false,
        ..Self::ALL
    };
    pub const WEBHOOK: Self = Self {
        files: false,
        ..Self::WEBHOOK_AND_FILES
    };
    pub const FILES: Self = Self {
        audit: false,
        ..Self::FILES_AND_AUDIT
    };
    pub const AUDIT: Self = Self {
        files: false,
        ..Self::FILES_AND_AUDIT
    };
}

impl Rule {
    /// A rule that runs in the webhook, on files and in audits, and declares nothing else.
    pub const fn new(
        id: &'static str,
        default_mode: Mode,
        doc: &'static str,
        check: Check,
    ) -> Self {
        Self {
            id,
            default_mode,
            doc,
            check,
            undo: None,
            added_in: Release::V0_1_0,
            runs_in: RunsIn::ALL,
            options: None,
            routing: Vec::new,
            twin: None,
            canary: None,
            fix_touches: &[],
            extra_facts: &[],
            extra_resources: &[],
            needs_all_pods: false,
            is_advice: false,
            breakage: None,
        }
    }

    /// A rule that gives advice on upgrading. It warns, on files and in audits.
    pub const fn advice(id: &'static str, doc: &'static str, check: Check) -> Self {
        Self {
            runs_in: RunsIn::FILES_AND_AUDIT,
            is_advice: true,
            ..Self::new(id, Mode::Warn, doc, check)
        }
    }

    /// Whether it was added after 0.1.0. Such a rule must not break what was set up without it. So
    /// it does not deny by default, a test suite runs it only if the suite names it, and an audit
    /// that may not list its `extra_resources` is still complete.
    pub fn is_new(&self) -> bool {
        self.added_in > Release::V0_1_0
    }

    /// Its own mode under a policy. A namespace's mode can be lower.
    pub fn mode(&self, policy: &Policy) -> Mode {
        policy.mode_of_rule(self.id).unwrap_or(self.default_mode)
    }

    /// Whether the webhook and the mirror leave it out, because this policy does not enforce it.
    pub fn awaits_enforcement(&self, policy: &Policy) -> bool {
        self.runs_in.admission_once_enforced && self.mode(policy) != Mode::Enforce
    }

    /// Whether it patches an object when it is enforced. Any other rule denies.
    pub fn patches(&self) -> bool {
        matches!(self.check, Check::Mutation(_))
    }

    /// Its option that a namespace label overrides, if it has one.
    pub fn label_option(&self) -> Option<LabelOption> {
        self.options?.label_option
    }

    /// An empty list for its check to fill with what it finds in and around these pod specs.
    pub fn start_findings<'a>(&self, pods: &'a [Pod]) -> Findings<'a> {
        let outcome_if_enforced = if self.patches() {
            Outcome::Patch
        } else {
            Outcome::Deny
        };
        Findings::new(self.id, outcome_if_enforced, pods)
    }

    pub fn summary(&self) -> String {
        let first_paragraph = self.doc.split("\n\n").next().unwrap_or_default();
        first_paragraph.replace('\n', " ")
    }

    /// Where it runs, in the words of its page.
    pub fn place_names(&self) -> Vec<&'static str> {
        let mut names = Vec::new();
        if self.runs_in.webhook {
            names.push("webhook");
        }
        if self.twin.is_some() {
            names.push("mirror");
        }
        if self.runs_in.files {
            names.push("files");
        }
        if self.runs_in.audit {
            names.push("audit");
        }
        names
    }
}
