//! A finding: one thing that a rule has found wrong in an object.

use std::iter;

use serde::Serialize;
use strum::{IntoStaticStr, VariantArray};

use crate::cause::Cause;
use crate::field::{Edit, FieldPath};

/// What a finding does to a request. The variants go from the weakest to the strongest.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, IntoStaticStr, Serialize, VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    /// The request is admitted. The finding is recorded, and the client is told nothing.
    Audit,
    /// The request is admitted with a warning.
    Warn,
    /// The request is admitted with the finding's fix applied.
    Patch,
    /// The request is refused.
    Deny,
}

impl Outcome {
    pub fn strongest_first() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().rev().copied()
    }

    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    /// The id of the rule that made it.
    pub rule: &'static str,
    /// A rule gives the outcome that the finding deserves if the rule is enforced. The engine then
    /// lowers it to what the policy allows, and nothing else changes it.
    pub outcome: Outcome,
    pub field: FieldPath,
    /// Says what is wrong.
    pub message: String,
    /// Says what to do about it.
    pub hint: String,
    /// Why a pod does not get its devices, if that is what the finding is about.
    pub cause: Option<Cause>,
    /// The webhook says this in place of the hint when it has applied the fix itself.
    pub hint_when_patched: Option<String>,
    /// The webhook adds these sentences to the hint of a denial, whose reader may have nothing else to go
    /// by. A warning has no room for them.
    pub steps_when_denied: &'static str,
    /// An excerpt of the file shows these few words under the field.
    pub caption: &'static str,
    pub related: Option<RelatedField>,
    pub fix: Fix,
    /// `fix` prints this after it has made the fix, if the fix has a price.
    pub fix_note: Option<String>,
    /// Whether the engine drops it unless its rule is enforced. It is then about the rule's own patch.
    pub is_only_if_enforced: bool,
    /// How many violations the update guard counts for it. That is one, unless its rule says more.
    pub violations: usize,
    /// The outcomes of further findings of its rule, which were too many to show.
    pub left_out: Vec<Outcome>,
}

impl Finding {
    /// Its own outcome, and those of the findings that were left out after it.
    pub fn outcomes(&self) -> impl Iterator<Item = Outcome> {
        iter::once(self.outcome).chain(self.left_out.iter().copied())
    }

    /// Lowers each of [`Self::outcomes`] that is stronger than the limit.
    pub fn limit_to(&mut self, limit: Outcome) {
        for outcome in iter::once(&mut self.outcome).chain(&mut self.left_out) {
            *outcome = limit.min(*outcome);
        }
    }
}

/// A second field that plays a part in a finding.
#[derive(Clone, Debug)]
pub struct RelatedField {
    pub field: FieldPath,
    pub caption: &'static str,
}

/// How to change the object so that the finding goes away.
#[derive(Clone, Debug)]
pub enum Fix {
    /// There is no fix, because the object's author has to make a choice.
    None,
    /// These edits fix it. They are made all together or not at all.
    Edits(Vec<Edit>),
    /// Findings like this usually have a fix, but this one has none, for the reason given.
    Unsafe(String),
}

/// A rule completes a new finding with these methods.
impl Finding {
    pub fn hint(&mut self, hint: impl Into<String>) -> &mut Self {
        self.hint = hint.into();
        self
    }

    pub fn hint_when_patched(&mut self, hint: String) -> &mut Self {
        self.hint_when_patched = Some(hint);
        self
    }

    pub fn steps_when_denied(&mut self, steps: &'static str) -> &mut Self {
        self.steps_when_denied = steps;
        self
    }

    pub fn cause(&mut self, cause: Cause) -> &mut Self {
        self.cause = Some(cause);
        self
    }

    pub fn caption(&mut self, caption: &'static str) -> &mut Self {
        self.caption = caption;
        self
    }

    pub fn related(&mut self, field: FieldPath, caption: &'static str) -> &mut Self {
        self.related = Some(RelatedField { field, caption });
        self
    }

    /// Lets one finding stand for several violations, so that the update guard notices one more.
    pub fn violations(&mut self, count: usize) -> &mut Self {
        self.violations = count;
        self
    }

    /// Makes it a warning at most, even if the rule is enforced.
    pub fn only_warn(&mut self) -> &mut Self {
        self.outcome = Outcome::Warn;
        self
    }

    pub fn only_if_enforced(&mut self) -> &mut Self {
        self.is_only_if_enforced = true;
        self
    }

    pub fn fix(&mut self, fix: Fix) -> &mut Self {
        self.fix = fix;
        self
    }
}
