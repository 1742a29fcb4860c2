//! `devicegate check` judges manifests as a cluster would.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};
use jiff::Timestamp;

use super::exit::Exit;
use super::flags::{FailOn, FileFlags, PolicyFlags};
use super::format::ReportFormat;
use super::output;
use crate::baseline::{Baseline, Scope};
use crate::check::Checker;
use crate::disk;
use crate::failure::Failure;
use crate::policy::Policy;
use crate::render::{self, Settings};
use crate::report::{Project, Report};

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    files: FileFlags,
    /// The format of the report
    #[arg(short, long, default_value = "text", value_name = "FORMAT")]
    #[arg(value_parser = ReportFormat::parser_without_html())]
    output: ReportFormat,
    /// Which findings make the exit code 1
    #[arg(long, default_value = "deny", value_name = "OUTCOME")]
    fail_on: FailOn,
    /// Ignore the annotations that waive a rule, as a cluster does
    #[arg(long)]
    no_waivers: bool,
    /// A file of old findings, which do not fail the run
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Record today's findings in the file that --baseline names
    #[arg(long, requires = "baseline")]
    update_baseline: bool,
    /// Build kustomizations and Helm charts, and check the result. This runs your own kustomize or kubectl, and helm
    #[arg(long)]
    render: bool,
    /// A Helm values file for --render. If it is in a chart's folder it applies to that chart, and otherwise to all. May be repeated
    #[arg(long, value_name = "FILE", requires = "render")]
    values: Vec<PathBuf>,
    /// How long one build of --render may take
    #[arg(
        long,
        value_name = "SECONDS",
        default_value_t = 120,
        requires = "render"
    )]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    render_timeout: u64,
}

pub fn run(flags: &Flags, policy_flags: &PolicyFlags) -> Result<Exit> {
    let mut policy = policy_flags.load()?;
    policy.ignores_waivers = flags.no_waivers;
    // A large baseline takes as long to read as many manifests, so it is read beside them.
    let (report, baseline) = rayon::join(|| judge(flags, &policy), || open_baseline(flags));
    let (mut report, baseline) = (report?, baseline?);
    report.policy = Some(policy_flags.origin());

    let baseline_folder = flags.baseline.as_deref().and_then(Path::parent);
    let project = Project::around(baseline_folder.unwrap_or(Path::new(".")));
    report.add_fingerprints(&project);
    if let Some((path, mut baseline)) = baseline {
        let mut scope = scope_of(flags, &project)?;
        if flags.update_baseline {
            update(&mut baseline, path, &mut report, &mut scope)?;
        }
        baseline.apply_to(&mut report, &mut scope);
    }
    output::print_report(&report, flags.output, flags.fail_on)
}

fn judge(flags: &Flags, policy: &Policy) -> Result<Report> {
    let files = &flags.files;
    let mut exclusions = files.exclusions()?;
    if let Some(baseline) = &flags.baseline {
        exclusions.pass_over(baseline);
    }
    let mut inputs = files.open(&mut exclusions)?;
    if flags.render {
        let settings = Settings {
            namespace: &files.namespace,
            kubernetes_version: policy.kubernetes_version,
            values_files: &flags.values,
            time_limit: Duration::from_secs(flags.render_timeout),
        };
        inputs = render::render(inputs, &settings)?;
    } else {
        let notices = render::notices_of_unbuilt_overlays(&inputs, policy);
        inputs.notices.extend(notices);
    }
    files.require_objects(&mut inputs);
    let mut report = Checker::new(
        policy,
        Timestamp::now(),
        &files.namespace,
        &inputs.manifests,
    )
    .with_given(&files.open_given()?)?
    .report(&inputs);
    if flags.render {
        render::merge_builds(&mut report);
    }
    Ok(report)
}

fn scope_of<'a>(flags: &Flags, project: &'a Project) -> Result<Scope<'a>> {
    let files = &flags.files;
    Ok(Scope {
        project,
        paths: files
            .files_and_folders()
            .map(|it| project.path_of(it))
            .collect(),
        stdin_name: files
            .stdin_name_if_read()
            .map(|it| project.path_of(Path::new(it))),
        exclusions: files.exclusions()?,
        has_builds: flags.render,
    })
}

/// A file that is no baseline is never written over, so even an update reads it first.
fn open_baseline(flags: &Flags) -> Result<Option<(&Path, Baseline)>> {
    let Some(path) = &flags.baseline else {
        return Ok(None);
    };
    let is_new = match path.metadata() {
        Ok(metadata) => metadata.is_file() && metadata.len() == 0,
        Err(error) => error.kind() == ErrorKind::NotFound,
    };
    if !is_new {
        return Ok(Some((path, Baseline::open(path)?)));
    }
    if !flags.update_baseline {
        bail!(
            "there is no baseline in {}; to write one, add --update-baseline",
            path.display()
        );
    }
    Ok(Some((path, Baseline::default())))
}

fn update(
    baseline: &mut Baseline,
    path: &Path,
    report: &mut Report,
    scope: &mut Scope,
) -> Result<()> {
    if !report.failures.is_empty() {
        let message =
            "the baseline was not written, because the errors may hide findings".to_owned();
        report
            .failures
            .push(Failure::of_file(path.display().to_string(), message));
        return Ok(());
    }
    baseline.update(report, scope);
    disk::replace(path, baseline.to_text().as_bytes(), 0o644)
}
