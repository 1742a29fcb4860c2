//! Finds the charts that can be installed, and renders them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use k8s_openapi::api::{admissionregistration, autoscaling, networking, policy};

use super::build::{Build, Settings, SourceFiles, name_of_folder, read_output};
use super::tool::{Tool, ToolError};
use crate::manifest::{CHART_FILE, Manifest, Origin};
use crate::object::{Resource, WORKLOADS, dra};
use crate::policy::KubernetesVersion;
use crate::yaml::{Node, Source};

/// Helm puts this before the name of a template, above each object that it has made from that.
const SOURCE_COMMENT: &str = "# Source: ";

pub struct Chart {
    /// Its canonical path.
    pub folder: PathBuf,
    /// The absolute paths of its values files, in their order.
    pub values_files: Vec<PathBuf>,
}

/// The charts in these canonical folders. A library cannot be rendered, and a subchart is rendered with
/// its parent. A values file is for the chart whose folder it is in, or else for all of them.
pub fn charts_among(folders: &BTreeSet<PathBuf>, values_files: &[PathBuf]) -> Vec<Chart> {
    let is_subchart = |folder: &Path| {
        let parent = folder.parent().filter(|it| it.ends_with("charts"));
        parent
            .and_then(Path::parent)
            .is_some_and(|it| folders.contains(it))
    };
    let mut installable = Vec::from_iter(folders.iter().filter(|it| !is_subchart(it)));
    installable.retain(|folder| !is_library(folder));
    let is_for = |file: &Path, chart: &Path| {
        let holder = installable.iter().rfind(|it| file.starts_with(it));
        holder.is_none_or(|holder| *holder == chart)
    };
    let chart_in = |folder: &&PathBuf| Chart {
        folder: folder.to_path_buf(),
        values_files: Vec::from_iter(values_files.iter().filter(|it| is_for(it, folder)).cloned()),
    };
    installable.iter().map(chart_in).collect()
}

fn is_library(chart: &Path) -> bool {
    let source = Source::open(&chart.join(CHART_FILE)).unwrap_or_default();
    let mut roots = source.parse_all().filter_map(|parsed| parsed.ok()?.root);
    roots.any(|root| root.get("type").and_then(Node::text) == Some("library"))
}

impl Chart {
    pub fn file(&self) -> PathBuf {
        self.folder.join(CHART_FILE)
    }

    pub fn build(&self, sources: &SourceFiles, settings: &Settings) -> Result<Build, ToolError> {
        let mut helm = Tool::new("helm");
        let version = settings.kubernetes_version;
        helm.command
            .env("HELM_NO_PLUGINS", "1")
            .arg("template")
            .arg(&self.folder)
            .arg(format!("--namespace={}", settings.namespace))
            .arg(format!("--kube-version={version}.0"))
            .arg(format!(
                "--api-versions={}",
                api_versions(version).join(",")
            ));
        for file in &self.values_files {
            // Helm reads this flag as a row of CSV, in which a comma would end the path.
            let quoted = file.to_string_lossy().replace('"', "\"\"");
            helm.command.arg(format!("--values=\"{quoted}\""));
        }
        let output = helm.run(settings.time_limit)?;

        let origin_of = |manifest: &Manifest| {
            let template = self.template_of(manifest);
            Origin {
                build: name_of_folder(&self.folder),
                is_template: template.is_some(),
                file: sources.get(&template.unwrap_or_else(|| self.file())),
                patches: Vec::new(),
            }
        };
        Ok(Build {
            inputs: read_output(&self.file(), output, origin_of),
            replaces: vec![self.folder.join("templates"), self.folder.join("charts")],
        })
    }

    /// The template of a packaged subchart is no file here.
    fn template_of(&self, manifest: &Manifest) -> Option<PathBuf> {
        let document = manifest.file.source.text.get(manifest.document.clone())?;
        let source = document
            .lines()
            .find_map(|line| line.strip_prefix(SOURCE_COMMENT))?;
        let (_chart_name, path) = source.split_once('/')?;
        Some(self.folder.join(path)).filter(|path| path.is_file())
    }
}

/// Without a cluster, Helm knows groups and versions but no kinds. So a chart that asks whether
/// `resource.k8s.io/v1/ResourceClaim` is served would fall back to an old version.
fn api_versions(version: KubernetesVersion) -> Vec<String> {
    let mut in_v1 = [&dra::CORE[..], &WORKLOADS].concat();
    in_v1.extend([
        Resource::of::<admissionregistration::v1::ValidatingAdmissionPolicy>(),
        Resource::of::<admissionregistration::v1::ValidatingAdmissionPolicyBinding>(),
        Resource::of::<networking::v1::Ingress>(),
        Resource::of::<policy::v1::PodDisruptionBudget>(),
    ]);
    if version >= KubernetesVersion::V1_37 {
        in_v1.push(dra::TAINT_RULES);
    }
    let name_of = |resource: &Resource, version: &str| {
        let name = format!("{}/{version}/{}", resource.group, resource.kind);
        name.trim_start_matches('/').to_owned()
    };
    let mut names = Vec::from_iter(in_v1.iter().map(|resource| name_of(resource, "v1")));
    names.push(name_of(
        &Resource::of::<autoscaling::v2::HorizontalPodAutoscaler>(),
        "v2",
    ));
    // A Helm that is older than DRA's v1 does not know that at all.
    names.push(format!("{}/v1", dra::GROUP));
    names
}
