//! Writes an audit's Reports to the cluster, and removes those of namespaces that have no findings
//! any more.
//!
//! Each namespace gets one Report. Cluster-scoped objects, whose namespace is empty, share one
//! ClusterReport.

use hyper::StatusCode;
use jiff::Timestamp;
use kube::api::{DeleteParams, DynamicObject, Patch, PatchParams};
use serde_json::Value;

use super::client::Client;
use super::error::ApiError;
use super::list::Scope;
use super::paths::collection;
use crate::failure::Failure;
use crate::object::{Gvk, Resource};
use crate::report::Report;
use crate::report::openreports::{self, LABEL_KEY, LABEL_VALUE, NAME};

const REPORTS: Resource = Resource::namespaced("openreports.io", "Report", "reports");
const CLUSTER_REPORTS: Resource =
    Resource::cluster("openreports.io", "ClusterReport", "clusterreports");
const VERSION: &str = "v1alpha1";
const FIELD_MANAGER: &str = "devicegate";

/// `audited_namespace` is empty if the whole cluster was audited. Returns what could not be done.
pub async fn write_reports(
    client: &Client,
    report: &Report,
    audited_namespace: &str,
    now: Timestamp,
) -> Vec<Failure> {
    if !report.failures.is_empty() {
        return vec![Failure::new(
            "no Reports were written, because the audit is incomplete, and they would make the cluster \
             look cleaner than it is",
        )];
    }
    let namespaces_before = match namespaces_with_a_report(client, audited_namespace).await {
        Ok(namespaces) => namespaces,
        Err(failure) => return vec![failure],
    };

    let reports = openreports::by_namespace(report, now);
    let mut failures = Vec::new();
    for (namespace, manifest) in &reports {
        if let Err(error) = apply_report(client, namespace, manifest).await {
            failures.push(Failure::new(format!(
                "cannot write the Report of namespace {namespace:?}: {error}"
            )));
        }
    }
    for namespace in &namespaces_before {
        if reports.contains_key(namespace.as_str()) {
            continue;
        }
        if let Err(error) = delete_report(client, namespace).await {
            failures.push(Failure::new(format!(
                "cannot remove the stale Report of namespace {namespace:?}: {error}"
            )));
        }
    }
    failures
}

/// The audited namespaces in which an earlier audit has left a Report.
async fn namespaces_with_a_report(
    client: &Client,
    audited_namespace: &str,
) -> Result<Vec<String>, Failure> {
    let mut resources = vec![REPORTS];
    if audited_namespace.is_empty() {
        resources.push(CLUSTER_REPORTS);
    }
    let labels = format!("{LABEL_KEY}={LABEL_VALUE}");
    let scope = Scope {
        namespace: audited_namespace,
        name: NAME,
        labels: &labels,
        ..Scope::default()
    };
    let mut namespaces = Vec::new();
    for resource in &resources {
        let note_namespace = |_: &Gvk, json: &str| {
            if let Ok(report) = serde_json::from_str::<DynamicObject>(json) {
                namespaces.push(report.metadata.namespace.unwrap_or_default());
            }
        };
        if let Err(error) = client.list(resource, scope, note_namespace).await {
            return Err(list_failure(resource, &error));
        }
    }
    Ok(namespaces)
}

fn list_failure(resource: &Resource, error: &ApiError) -> Failure {
    if error.is(StatusCode::NOT_FOUND) {
        return Failure::new(format!(
            "cannot write Reports: the cluster does not serve {resource}; install the OpenReports \
             CRDs"
        ));
    }
    Failure::new(format!("cannot list {resource}: {error}"))
}

async fn apply_report(client: &Client, namespace: &str, manifest: &Value) -> Result<(), ApiError> {
    let params = PatchParams::apply(FIELD_MANAGER).force();
    let request = reports_in(namespace).patch(NAME, &params, &Patch::Apply(manifest))?;
    match client.execute(request).await {
        Ok(_) => Ok(()),
        // A namespace that is gone, or is going, needs no Report.
        Err(error) if error.is(StatusCode::NOT_FOUND) || error.is_namespace_terminating() => Ok(()),
        Err(error) => Err(error),
    }
}

async fn delete_report(client: &Client, namespace: &str) -> Result<(), ApiError> {
    let request = reports_in(namespace).delete(NAME, &DeleteParams::default())?;
    match client.execute(request).await {
        Ok(_) => Ok(()),
        Err(error) if error.is(StatusCode::NOT_FOUND) => Ok(()),
        Err(error) => Err(error),
    }
}

fn reports_in(namespace: &str) -> kube::core::Request {
    if namespace.is_empty() {
        collection(&CLUSTER_REPORTS, VERSION, "")
    } else {
        collection(&REPORTS, VERSION, namespace)
    }
}
