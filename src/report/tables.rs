//! An audit's progress and inventory as tables of text, which the text and the HTML output share.

use super::progress::{DeviceStock, Progress, Readiness, WaitingPods, WorkItem};
use super::summary::{ClaimAllocation, DeviceUsage, NamespaceMigration};
use crate::policy::{DevicePath, LabelValue};

/// A table for people. The renderer escapes the cells.
pub struct Table {
    pub title: &'static str,
    pub headings: &'static [&'static str],
    pub rows: Vec<Vec<String>>,
}

/// One row for each namespace that has to do with devices.
pub fn readiness(progress: &Progress) -> Table {
    Table {
        title: "Readiness to pin, which allows accelerators only through claims",
        headings: &[
            "Namespace",
            "Mode by policy",
            "Moved",
            "Pinned",
            "Ready to pin",
        ],
        rows: progress.namespaces_of_note().map(readiness_row).collect(),
    }
}

fn readiness_row(readiness: &Readiness) -> Vec<String> {
    vec![
        readiness.namespace.clone(),
        readiness.mode.name().to_owned(),
        format!("{} of {}", readiness.moved, readiness.workloads),
        readiness.pinned.map_or("-", LabelValue::name).to_owned(),
        yes_or_no(readiness.ready_to_pin),
    ]
}

/// What has yet to move comes first.
pub fn worklist(items: &[WorkItem]) -> Table {
    let mut items = Vec::from_iter(items);
    items.sort_by_key(|item| item.moved);
    Table {
        title: "Worklist",
        headings: &[
            "Namespace",
            "Workload",
            "Path",
            "Moved",
            "Requests",
            "Per pod",
            "Pods",
            "Devices",
            "Deployed by",
        ],
        rows: items.into_iter().map(worklist_row).collect(),
    }
}

fn worklist_row(item: &WorkItem) -> Vec<String> {
    vec![
        item.object.namespace.clone(),
        format!("{} {}", item.object.kind, item.object.name),
        <&str>::from(item.path).to_owned(),
        yes_or_no(item.moved),
        list_or_dash(&item.requests),
        text_or(item.devices_per_pod.as_ref(), "?"),
        item.pods.to_string(),
        item.devices.to_string(),
        text_or(item.deployed_by.as_ref(), "-"),
    ]
}

pub fn waiting(groups: &[WaitingPods]) -> Table {
    Table {
        title: "Waiting pods",
        headings: &["Namespace", "Workload", "Pods", "State", "Cause", "Detail"],
        rows: groups.iter().map(waiting_row).collect(),
    }
}

fn waiting_row(waiting: &WaitingPods) -> Vec<String> {
    let state = if waiting.queued { "queued" } else { "waiting" };
    vec![
        waiting.object.namespace.clone(),
        format!("{} {}", waiting.object.kind, waiting.object.name),
        waiting.pods.to_string(),
        state.to_owned(),
        waiting.cause_name().to_owned(),
        format!("{}; {}", waiting.message, waiting.hint),
    ]
}

pub fn supply(stocks: &[DeviceStock]) -> Table {
    Table {
        title: "Supply",
        headings: &["Node", "Path", "Product", "Offered as", "Total", "Used"],
        rows: stocks.iter().map(supply_row).collect(),
    }
}

fn supply_row(stock: &DeviceStock) -> Vec<String> {
    vec![
        text_or(stock.node.as_ref(), "(not one node)"),
        <&str>::from(stock.path).to_owned(),
        stock.product.clone(),
        stock.offered_as.clone(),
        stock.total.to_string(),
        stock.used.to_string(),
    ]
}

/// One row for each namespace that has pods with an accelerator.
pub fn migration(namespaces: &[NamespaceMigration]) -> Table {
    Table {
        title: "Pods with an accelerator",
        headings: &["Namespace", "Extended", "Claim", "Both", "Pinned"],
        rows: namespaces.iter().map(migration_row).collect(),
    }
}

fn migration_row(migration: &NamespaceMigration) -> Vec<String> {
    vec![
        migration.namespace.clone(),
        migration.extended.to_string(),
        migration.claim.to_string(),
        migration.both.to_string(),
        migration.pinned.map_or("-", LabelValue::name).to_owned(),
    ]
}

/// One row for each extended resource or DeviceClass in each namespace.
pub fn device_usage(usage: &[DeviceUsage]) -> Table {
    Table {
        title: "Device use",
        headings: &[
            "Namespace",
            "Path",
            "Resource or class",
            "Kind",
            "Workloads",
            "Pods",
            "Devices",
        ],
        rows: usage.iter().map(device_usage_row).collect(),
    }
}

fn device_usage_row(usage: &DeviceUsage) -> Vec<String> {
    vec![
        usage.namespace.clone(),
        usage.path.name().to_owned(),
        usage.name.clone(),
        usage.kinds.join(", "),
        usage.workloads.to_string(),
        usage.pods.to_string(),
        usage.devices.to_string(),
    ]
}

/// One row for each device request of each claim.
pub fn claims(claims: &[ClaimAllocation]) -> Table {
    let mut rows = Vec::new();
    for claim in claims {
        let claim_cell = claim_cell(claim);
        for request in &claim.requests {
            rows.push(vec![
                claim_cell.clone(),
                request.name.clone(),
                request.class.clone(),
                list_or_dash(&request.drivers),
                list_or_dash(&request.devices),
                list_or_dash(&claim.consumers),
            ]);
        }
    }
    Table {
        title: "Claims",
        headings: &[
            "Claim",
            "Request",
            "Class",
            "Driver",
            "Allocation",
            "Consumers",
        ],
        rows,
    }
}

fn claim_cell(claim: &ClaimAllocation) -> String {
    let mut cell = format!("{}/{}", claim.namespace, claim.name);
    if claim.shared {
        cell += " (shared)";
    }
    if claim.path == DevicePath::Extended {
        cell += " (extended path)";
    }
    cell
}

fn list_or_dash(names: &[String]) -> String {
    if names.is_empty() {
        "-".to_owned()
    } else {
        names.join(", ")
    }
}

fn text_or(value: Option<&impl ToString>, otherwise: &str) -> String {
    value.map_or_else(|| otherwise.to_owned(), ToString::to_string)
}

fn yes_or_no(is_so: bool) -> String {
    if is_so { "yes" } else { "no" }.to_owned()
}
