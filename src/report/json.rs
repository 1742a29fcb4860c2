//! The JSON output, for programs. A release may add keys, but never removes or changes one.

use std::io::{self, Write};

use serde::Serialize;

use super::contents::Report;
use super::finding::{Place, ReportedFinding};
use super::summary::Summary;
use super::unjudged::Unjudged;
use crate::cause::Cause;
use crate::failure::Failure;
use crate::field::FieldPath;
use crate::finding::Outcome;
use crate::manifest::Skipped;
use crate::object::ObjectRef;
use crate::policy::PolicyOrigin;

#[derive(Serialize)]
struct JsonReport<'a> {
    objects: usize,
    findings: Vec<JsonFinding<'a>>,
    errors: Vec<JsonFailure<'a>>,
    skipped: Skipped,
    waived: usize,
    baselined: usize,
    patches: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    policy: Option<&'a PolicyOrigin>,
    notices: Vec<String>,
    unjudged: Vec<JsonUnjudged<'a>>,
    #[serde(flatten)]
    summary: Option<&'a Summary>,
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    rule: &'static str,
    outcome: Outcome,
    fingerprint: &'a str,
    message: &'a str,
    hint: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<Cause>,
    object: &'a ObjectRef,
    field: &'a FieldPath,
    #[serde(flatten)]
    place: Option<JsonPlace<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    via: Option<&'a ObjectRef>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pods: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    builds: Option<&'a [String]>,
}

#[derive(Serialize)]
struct JsonPlace<'a> {
    file: &'a str,
    line: usize,
    column: usize,
}

#[derive(Serialize)]
struct JsonFailure<'a> {
    file: Option<&'a str>,
    line: Option<usize>,
    message: &'a str,
}

#[derive(Serialize)]
struct JsonUnjudged<'a> {
    file: Option<&'a str>,
    line: Option<usize>,
    object: &'a ObjectRef,
    message: String,
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let json = JsonReport {
        objects: report.objects,
        findings: report.findings.iter().map(json_finding).collect(),
        errors: report.failures.iter().map(json_failure).collect(),
        skipped: report.skipped,
        waived: report.waived,
        baselined: report.baselined,
        patches: report.patches,
        policy: report.policy.as_ref(),
        notices: report.notices.iter().map(ToString::to_string).collect(),
        unjudged: report.unjudged.iter().map(json_unjudged).collect(),
        summary: report.summary.as_ref(),
    };
    serde_json::to_writer_pretty(&mut *out, &json)?;
    writeln!(out)
}

fn json_finding(finding: &ReportedFinding) -> JsonFinding<'_> {
    JsonFinding {
        rule: finding.rule,
        outcome: finding.outcome,
        fingerprint: &finding.fingerprint,
        message: &finding.message,
        hint: &finding.hint,
        cause: finding.cause,
        object: &finding.object,
        field: &finding.field,
        place: finding.place.as_ref().map(json_place),
        via: finding.via.as_ref(),
        pods: finding.pods,
        builds: finding.build.as_ref().map(|build| &*build.folders),
    }
}

fn json_place(place: &Place) -> JsonPlace<'_> {
    let start = place.file.source.position(place.span.start);
    JsonPlace {
        file: &place.file.name,
        line: start.line,
        column: start.column,
    }
}

fn json_unjudged(unjudged: &Unjudged) -> JsonUnjudged<'_> {
    let location = unjudged.location.as_ref();
    JsonUnjudged {
        file: location.map(|location| location.file.as_str()),
        line: location.map(|location| location.line),
        object: &unjudged.object,
        message: format!("{}: {}", unjudged.field, unjudged.message),
    }
}

fn json_failure(failure: &Failure) -> JsonFailure<'_> {
    JsonFailure {
        file: failure.file.as_deref(),
        line: failure.position.map(|position| position.line),
        message: &failure.message,
    }
}
