//! `devicegate audit` judges a live cluster.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use jiff::Timestamp;

use super::cluster_policy::ClusterPolicy;
use super::exit::Exit;
use super::flags::{ClusterFlags, FailOn, PolicyFlags};
use super::format::ReportFormat;
use super::output;
use super::runtime::block_on;
use crate::audit::Audit;
use crate::cluster::write_reports;
use crate::mirror::CustomResource;
use crate::object::Resource;
use crate::report::{Project, Report};
use crate::text::count;

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    cluster: ClusterFlags,
    /// Audit only this namespace. The default is the whole cluster
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,
    /// A custom resource to read besides the well-known ones, such as widgets.example.com. May be repeated
    #[arg(long, value_name = "PLURAL.GROUP")]
    custom_resource: Vec<CustomResource>,
    /// The format of the report
    #[arg(short, long, default_value = "text", value_name = "FORMAT")]
    output: ReportFormat,
    /// Which findings make the exit code 1
    #[arg(long, default_value = "deny", value_name = "OUTCOME")]
    fail_on: FailOn,
    /// Store the findings in the cluster as openreports.io Reports, and remove the Reports that are out of date
    #[arg(long)]
    write_reports: bool,
}

pub fn run(flags: Flags, policy: &PolicyFlags) -> Result<Exit> {
    let format = flags.output;
    let fail_on = flags.fail_on;
    let progress = ProgressLine::new();
    let report = block_on(audit(flags, policy, &progress));
    // The line is cleared before an error is printed, too.
    progress.clear();
    output::print_report(&report?, format, fail_on)
}

async fn audit(flags: Flags, policy: &PolicyFlags, progress: &ProgressLine) -> Result<Report> {
    let now = Timestamp::now();
    // The empty name stands for all namespaces.
    let namespace = flags.namespace.unwrap_or_default();
    let custom_resources: Vec<Resource> =
        flags.custom_resource.into_iter().map(to_resource).collect();
    let ClusterPolicy {
        client,
        policy,
        origin,
    } = ClusterPolicy::load(flags.cluster, policy).await?;
    // The text and the page open with this. The other formats usually go to a file that nobody reads.
    if let Some(caveat) = origin.caveat()
        && !matches!(flags.output, ReportFormat::Text | ReportFormat::Html)
    {
        output::note(&format!("warning: {caveat}"));
    }
    let audit = Audit {
        policy: &policy,
        policy_origin: &origin,
        now,
        namespace: &namespace,
        custom_resources: &custom_resources,
        progress: &|resource, objects| progress.update(resource, objects),
    };
    let mut report = audit.run(&client).await?;
    report.add_fingerprints(&Project::default());
    if flags.write_reports {
        let failures = write_reports(&client, &report, &namespace, now).await;
        report.failures.extend(failures);
    }
    Ok(report)
}

/// A `Resource` has static names, and these are needed until the process ends, so they are leaked. The kind
/// stays empty because it comes with each object.
fn to_resource(custom: CustomResource) -> Resource {
    Resource::namespaced(custom.group.leak(), "", custom.plural.leak())
}

/// A line on standard error that is rewritten in place. Only a terminal gets it.
struct ProgressLine {
    is_terminal: bool,
}

impl ProgressLine {
    /// This moves the cursor to the start of the line and erases the line.
    const ERASE: &str = "\r\x1b[K";

    fn new() -> Self {
        Self {
            is_terminal: io::stderr().is_terminal(),
        }
    }

    fn update(&self, resource: &Resource, objects: usize) {
        // A write for every object would slow the audit of a large cluster.
        if objects < 200 || objects.is_multiple_of(500) {
            let objects = count(objects, "object");
            self.show(&format!("Reading {resource}: {objects} so far"));
        }
    }

    fn clear(&self) {
        self.show("");
    }

    fn show(&self, text: &str) {
        if self.is_terminal {
            let _ = write!(io::stderr(), "{}{text}", Self::ERASE);
        }
    }
}
