//! The list that a rule's check adds its findings to. It sorts them by the pod spec that they are
//! in, because an exception can cover one pod spec of an object and not another.

use std::collections::{BTreeMap, HashMap};

use crate::field::{FieldPath, Step};
use crate::finding::{Finding, Fix, Outcome};
use crate::object::Pod;

/// A group keeps this many findings and only counts the rest, which bounds its memory.
const MAX_KEPT: usize = 100;

pub struct Findings<'a> {
    rule: &'static str,
    outcome_if_enforced: Outcome,
    /// The pod specs that the check looks at.
    pods: &'a [Pod],
    /// The position of each of `pods` by its path. It is filled when it is first needed.
    positions: HashMap<&'a [Step], usize>,
    /// The groups by the position of their pod spec. Findings outside all of them are under `None`.
    groups: BTreeMap<Option<usize>, FindingGroup<'a>>,
}

/// What one rule found in one pod spec, or in the rest of an object.
#[derive(Default)]
pub struct FindingGroup<'a> {
    pub pod: Option<&'a Pod>,
    kept: Vec<Finding>,
    /// The outcome of each finding that was not kept.
    left_out: Vec<Outcome>,
    violations_left_out: usize,
}

impl<'a> Findings<'a> {
    pub(super) fn new(rule: &'static str, outcome_if_enforced: Outcome, pods: &'a [Pod]) -> Self {
        Self {
            rule,
            outcome_if_enforced,
            pods,
            positions: HashMap::new(),
            groups: BTreeMap::new(),
        }
    }

    /// Adds a finding about a field, and returns it so that the rule can give it a hint and a fix.
    pub fn add(&mut self, field: FieldPath, message: impl Into<String>) -> &mut Finding {
        let position = self.position_of_pod_with(&field);
        let group = self.groups.entry(position).or_default();
        group.pod = position.and_then(|position| self.pods.get(position));
        group.drop_excess();
        group.kept.push_mut(Finding {
            rule: self.rule,
            outcome: self.outcome_if_enforced,
            field,
            message: message.into(),
            hint: String::new(),
            cause: None,
            hint_when_patched: None,
            steps_when_denied: "",
            caption: "",
            related: None,
            fix: Fix::None,
            fix_note: None,
            is_only_if_enforced: false,
            violations: 1,
            left_out: Vec::new(),
        })
    }

    /// The innermost pod spec that has the field in it. If there is only one pod spec, every field
    /// counts as its own, so that one exception covers a workload and its pods.
    fn position_of_pod_with(&mut self, field: &FieldPath) -> Option<usize> {
        if self.pods.len() == 1 {
            return Some(0);
        }
        if self.positions.is_empty() {
            let paths = self.pods.iter().map(|pod| pod.path.steps());
            self.positions = paths.zip(0..).collect();
        }
        let steps = field.steps();
        let mut longest_first = (0..=steps.len())
            .rev()
            .filter_map(|length| steps.get(..length));
        longest_first.find_map(|prefix| self.positions.get(prefix).copied())
    }

    /// No group is empty.
    pub fn into_groups(self) -> impl Iterator<Item = FindingGroup<'a>> {
        self.groups.into_values()
    }
}

impl FindingGroup<'_> {
    /// How many findings the rule made, including those that were left out.
    pub fn finding_count(&self) -> usize {
        self.kept.len() + self.left_out.len()
    }

    /// How many violations those findings stand for. The update guard compares this number.
    pub fn violation_count(&self) -> usize {
        self.kept.iter().map(violations_in).sum::<usize>() + self.violations_left_out
    }

    /// The findings to show. If some were left out, the last one says how many.
    pub fn into_findings(mut self) -> Vec<Finding> {
        self.drop_excess();
        if !self.left_out.is_empty()
            && let Some(last) = self.kept.last_mut()
        {
            last.message += &format!(" (and {} more like it, not shown)", self.left_out.len());
            last.left_out = self.left_out;
        }
        self.kept
    }

    /// Drops the weaker of the last two findings if there is one too many, so that no denial is lost
    /// in favour of a warning. A rule completes a finding after adding it, so this has to wait until
    /// the next one comes.
    fn drop_excess(&mut self) {
        let (Some(earlier), Some(excess)) = (self.kept.get(MAX_KEPT - 1), self.kept.get(MAX_KEPT))
        else {
            return;
        };
        let weaker = if excess.outcome > earlier.outcome {
            MAX_KEPT - 1
        } else {
            MAX_KEPT
        };
        let dropped = self.kept.remove(weaker);
        self.left_out.push(dropped.outcome);
        self.violations_left_out += violations_in(&dropped);
    }
}

/// A finding that can only warn is no violation, so it neither excuses an update nor makes it worse.
fn violations_in(finding: &Finding) -> usize {
    if finding.outcome == Outcome::Deny {
        finding.violations
    } else {
        0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_denial_after_many_warnings_is_kept_and_every_finding_is_counted() {
        let mut findings = Findings::new("rule", Outcome::Deny, &[]);
        for _ in 0..150 {
            findings.add(FieldPath::of("spec"), "weak").only_warn();
        }
        for _ in 0..3 {
            findings.add(FieldPath::of("spec"), "strong");
        }
        let group = findings.into_groups().next().unwrap();
        assert_eq!((group.finding_count(), group.violation_count()), (153, 3));
        let shown = group.into_findings();
        assert_eq!(shown.len(), 100);
        assert_eq!(shown[99].outcome, Outcome::Deny);
        assert_eq!(shown[99].message, "strong (and 53 more like it, not shown)");
    }
}
