//! Judges all manifests, and gives each finding, notice and failure its position in a file.

use std::sync::Arc;

use rayon::prelude::*;

use super::checker::Checker;
use super::kinds::is_cluster_scoped;
use crate::field::FieldPath;
use crate::manifest::{Inputs, Manifest, Positions};
use crate::notice::Location;
use crate::report::{Build, Place, Report, ReportedFinding};

impl Checker<'_> {
    /// Judges every manifest. The report also has the failures and notices from reading them.
    pub fn report(&self, inputs: &Inputs) -> Report {
        let of_documents = inputs
            .manifests
            .par_chunk_by(Manifest::is_in_same_document)
            .map(|manifests| self.report_document(manifests))
            .reduce(Report::default, joined);
        let of_reading = Report {
            objects: inputs.manifests.len(),
            failures: inputs.failures.clone(),
            skipped: inputs.skipped,
            notices: inputs.notices.clone(),
            ..Report::default()
        };
        let mut report = joined(of_reading, of_documents);
        report.findings = self.surroundings.owners.fold(report.findings);
        report.notices.extend_from_slice(&self.surroundings.notices);
        report
    }

    /// Judges the manifests of one document, which are several if the document is a list.
    fn report_document(&self, manifests: &[Manifest]) -> Report {
        let mut report = Report::default();
        let positions = Positions::default();
        for manifest in manifests {
            let judgement = self.judge(manifest);

            let mut findings = judgement.findings;
            for finding in &mut findings {
                finding.place = Some(place_of(finding, manifest, &positions));
                finding.build = self.build_of(manifest);
            }
            findings.sort_by_key(|finding| finding.place.as_ref().map(|place| place.span.start));
            report.findings.extend(findings);

            for failure in judgement.failures {
                let failure = positions.failure_at(manifest, &failure.field, failure.message);
                report.failures.push(failure);
            }
            for notice in judgement.notices {
                let (file, span) = positions.locate(manifest, &FieldPath::of("kind"));
                report.notices.push(notice.at(&file, span.start));
            }
            let mut unjudged = judgement.unjudged;
            for request in &mut unjudged {
                let (file, span) = positions.locate(manifest, &request.field);
                request.location = Some(Location::of(&file, span.start));
            }
            unjudged.sort_by(|a, b| a.location.cmp(&b.location));
            report.unjudged.extend(unjudged);
            report.waived += judgement.waived;
            report.patches += usize::from(judgement.is_kustomize_patch);
        }
        report
    }

    fn build_of(&self, manifest: &Manifest) -> Option<Box<Build>> {
        let origin = manifest.origin.as_ref()?;
        let mut object_as_written = origin.object_as_written(manifest).cloned();
        if let Some(object) = &mut object_as_written
            && object.namespace.is_empty()
            && !is_cluster_scoped(&manifest.gvk)
        {
            self.default_namespace.clone_into(&mut object.namespace);
        }
        Some(Box::new(Build {
            folders: vec![origin.build.clone()],
            object_as_written,
        }))
    }
}

/// A report, with what was found in a later document added to it.
fn joined(mut report: Report, of_document: Report) -> Report {
    report.findings.extend(of_document.findings);
    report.failures.extend(of_document.failures);
    report.notices.extend(of_document.notices);
    report.unjudged.extend(of_document.unjudged);
    report.waived += of_document.waived;
    report.patches += of_document.patches;
    report
}

fn place_of<'m>(
    finding: &ReportedFinding,
    manifest: &'m Manifest,
    positions: &Positions<'m>,
) -> Place {
    let locate = |field| positions.locate(manifest, &finding.base.concat(field));
    let (file, span) = locate(&finding.field);
    let related = finding.related.as_ref().map(|it| locate(&it.field));
    // In a build, the related field may come from another file.
    let related = related.filter(|(other, at)| {
        Arc::ptr_eq(other, &file) && (manifest.origin.is_none() || *at != span)
    });
    Place {
        file,
        span,
        related: related.map(|(_, span)| span),
    }
}
