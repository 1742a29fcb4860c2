//! What a report holds, whatever format it is written in.

use super::finding::ReportedFinding;
use super::summary::Summary;
use super::unjudged::Unjudged;
use crate::failure::Failure;
use crate::finding::Outcome;
use crate::manifest::Skipped;
use crate::notice::Notice;
use crate::policy::PolicyOrigin;
use crate::text::{count, printable};

/// The result of a check or an audit.
#[derive(Default)]
pub struct Report {
    /// How many objects were read.
    pub objects: usize,
    /// The findings, in the order in which they are shown.
    pub findings: Vec<ReportedFinding>,
    pub failures: Vec<Failure>,
    pub skipped: Skipped,
    /// How many findings a waiver removed.
    pub waived: usize,
    /// How many findings a baseline has removed.
    pub baselined: usize,
    /// How many objects were taken for kustomize patches, and so were not judged for what they
    /// lack.
    pub patches: usize,
    pub notices: Vec<Notice>,
    pub unjudged: Vec<Unjudged>,
    /// Which policy the objects were judged by, if the report is to say so.
    pub policy: Option<PolicyOrigin>,
    /// Only an audit has a summary.
    pub summary: Option<Summary>,
}

impl Report {
    /// Says what was checked, found and skipped: "Checked 3 objects: 1 deny, 2 warn."
    pub fn totals_line(&self) -> String {
        let mut line = format!("Checked {}", count(self.objects, "object"));
        if self.patches > 0 {
            line += &format!(" ({} taken for a kustomize patch)", self.patches);
        }
        line += &format!(": {}.", self.result_totals().join(", "));
        match self.skipped_totals().as_slice() {
            [] => {}
            [only] => line += &format!(" Skipped {only}."),
            [others @ .., last] => line += &format!(" Skipped {} and {last}.", others.join(", ")),
        }
        if !self.unjudged.is_empty() {
            let requests = count(self.unjudged.len(), "device request");
            line += &format!(" Left {requests} unjudged.");
        }
        line
    }

    /// What a reader must know before trusting the report.
    pub fn caveats(&self) -> Vec<String> {
        let of_summary = self.summary.as_ref().and_then(Summary::caveat);
        let of_policy = self.policy.as_ref().and_then(PolicyOrigin::caveat);
        of_summary.into_iter().chain(of_policy).collect()
    }

    /// The lines that end a report for people: the policy that was used, and the totals.
    pub fn closing_lines(&self) -> String {
        match &self.policy {
            Some(policy) => format!("{}\n{}", printable(&policy.sentence()), self.totals_line()),
            None => self.totals_line(),
        }
    }

    fn result_totals(&self) -> Vec<String> {
        let mut totals = Vec::new();
        for outcome in Outcome::strongest_first() {
            let findings = self.findings.iter();
            let number = findings
                .filter(|finding| finding.outcome == outcome)
                .count();
            if number > 0 {
                totals.push(format!("{number} {}", outcome.name()));
            }
        }
        let findings = self.findings.iter();
        let left_out: usize = findings.map(|finding| finding.left_out.len()).sum();
        if left_out > 0 {
            totals.push(format!("{left_out} more not shown"));
        }
        if !self.failures.is_empty() {
            totals.push(count(self.failures.len(), "error"));
        }
        if totals.is_empty() {
            totals.push("no findings".to_owned());
        }
        if self.waived > 0 {
            totals.push(format!("{} waived", self.waived));
        }
        if self.baselined > 0 {
            totals.push(format!("{} in the baseline", self.baselined));
        }
        totals
    }

    fn skipped_totals(&self) -> Vec<String> {
        let mut totals = Vec::new();
        let other_templates = self.skipped.other_templates;
        let helm_templates = self.skipped.templates - other_templates;
        if helm_templates > 0 {
            totals.push(count(helm_templates, "unrendered Helm template"));
        }
        if other_templates > 0 {
            totals.push(count(other_templates, "unrendered template"));
        }
        if self.skipped.excluded > 0 {
            totals.push(count(self.skipped.excluded, "excluded path"));
        }
        if self.skipped.documents > 0 {
            totals.push(count(self.skipped.documents, "non-Kubernetes document"));
        }
        totals
    }
}
