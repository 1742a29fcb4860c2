//! The SARIF 2.1.0 output, for code scanning. Each function is named after the SARIF object that it
//! builds.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::contents::Report;
use super::finding::{Place, Region, ReportedFinding};
use crate::failure::Failure;
use crate::finding::Outcome;
use crate::notice::{Location, Notice};
use crate::rules::RULES;
use crate::rules::support::Rule;
use crate::text::percent_encoded;
use crate::yaml::Span;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": tool(),
            "columnKind": "unicodeCodePoints",
            "invocations": [invocation(report)],
            "results": Vec::from_iter(report.findings.iter().map(result)),
        }],
    });
    serde_json::to_writer_pretty(&mut *out, &log)?;
    writeln!(out)
}

fn tool() -> Value {
    json!({
        "driver": {
            "name": "devicegate",
            "version": env!("CARGO_PKG_VERSION"),
            "rules": Vec::from_iter(RULES.iter().map(reporting_descriptor)),
        },
    })
}

fn reporting_descriptor(rule: &Rule) -> Value {
    let summary = json!({"text": rule.summary()});
    json!({
        "id": rule.id,
        "shortDescription": summary,
        "fullDescription": summary,
        "help": {"text": rule.doc, "markdown": rule.doc},
    })
}

fn invocation(report: &Report) -> Value {
    let mut notifications = Vec::from_iter(report.failures.iter().map(notification));
    for notice in &report.notices {
        notifications.push(notification_of_notice("warning", notice));
    }
    for unjudged in &report.unjudged {
        notifications.push(notification_of_notice("note", &unjudged.as_notice()));
    }
    json!({
        "executionSuccessful": report.failures.is_empty(),
        "toolExecutionNotifications": notifications,
    })
}

fn result(finding: &ReportedFinding) -> Value {
    let level = match finding.outcome {
        Outcome::Deny => "error",
        Outcome::Patch | Outcome::Warn => "warning",
        Outcome::Audit => "note",
    };
    json!({
        "ruleId": finding.rule,
        "level": level,
        "message": message(&finding.sentence()),
        "locations": [location(finding)],
        "relatedLocations": related_location(finding).as_slice(),
        "partialFingerprints": {"devicegate/v1": finding.fingerprint},
        "properties": {"outcome": finding.outcome},
    })
}

fn location(finding: &ReportedFinding) -> Value {
    let object = json!({"fullyQualifiedName": finding.object.to_string(), "kind": "resource"});
    match &finding.place {
        Some(place) => json!({
            "logicalLocations": [object],
            "physicalLocation": physical_location(place, &place.span),
        }),
        None => json!({
            "logicalLocations": [object],
            "physicalLocation": {
                "artifactLocation": artifact_location(&finding.path_in_cluster()),
                "region": {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 1},
            },
        }),
    }
}

fn related_location(finding: &ReportedFinding) -> Option<Value> {
    let place = finding.place.as_ref()?;
    let span = place.related.as_ref()?;
    let related = finding.related.as_ref()?;
    Some(json!({
        "id": 1,
        "physicalLocation": physical_location(place, span),
        "message": message(related.caption),
    }))
}

fn physical_location(place: &Place, span: &Span) -> Value {
    let Region { start, end } = place.region(span);
    json!({
        "artifactLocation": artifact_location(&place.file.name),
        "region": {
            "startLine": start.line,
            "startColumn": start.column,
            "endLine": end.line,
            "endColumn": end.column,
        },
    })
}

fn artifact_location(file: &str) -> Value {
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    json!({"uri": format!("{scheme}{}", percent_encoded(file))})
}

fn notification(failure: &Failure) -> Value {
    json!({
        "level": "error",
        "message": message(&failure.message),
        "locations": notification_location(failure).as_slice(),
    })
}

fn notification_of_notice(level: &str, notice: &Notice) -> Value {
    let mut locations = Vec::new();
    if let Some(Location { file, line, column }) = &notice.location {
        locations.push(json!({"physicalLocation": {
            "artifactLocation": artifact_location(file),
            "region": {"startLine": line, "startColumn": column},
        }}));
    }
    json!({"level": level, "message": message(&notice.message), "locations": locations})
}

fn notification_location(failure: &Failure) -> Option<Value> {
    let artifact = artifact_location(failure.file.as_ref()?);
    let physical = match failure.position {
        Some(start) => json!({
            "artifactLocation": artifact,
            "region": {"startLine": start.line, "startColumn": start.column},
        }),
        None => json!({"artifactLocation": artifact}),
    };
    Some(json!({"physicalLocation": physical}))
}

/// In SARIF's plain text, `[text](target)` is a link. A space in `](` keeps an object's name from
/// making one, and spares every field path the backslashes that escaping brackets would add. Braces
/// are doubled because single ones are placeholders.
fn message(text: &str) -> Value {
    let escaped = text
        .replace("](", "] (")
        .replace('{', "{{")
        .replace('}', "}}");
    json!({"text": escaped})
}
