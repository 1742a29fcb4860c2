//! `devicegate export` writes the mirror, or the webhook's configurations.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use jiff::Timestamp;
use serde_json::Value;

use super::exit::Exit;
use super::flags::{INSTALL_DIR, absolute_path};
use super::output::{self, note};
use super::webhook_url;
use crate::certs;
use crate::mirror::{self, CustomResource, Folder, Form, Mirror, Webhook};
use crate::policy::{KubernetesVersion, Policy};
use crate::rules::support::twin::MirrorOptions;
use crate::text::printable;

#[derive(clap::Args)]
pub struct Flags {
    /// What to write
    #[arg(long, default_value = "static")]
    form: FormFlag,
    /// The folder to write the static form into
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The path at which the API server will see that folder
    #[arg(long, value_name = "DIR", default_value = INSTALL_DIR, value_parser = absolute_path)]
    install_dir: String,
    /// Write nothing, and exit with 1 if the folder of --out is out of date
    #[arg(long)]
    check: bool,
    /// The Kubernetes version of your cluster. The default is the policy's kubernetesVersion
    #[arg(long, value_name = "VERSION")]
    kubernetes_version: Option<KubernetesVersion>,
    /// Pass this if the webhook runs too. The admission policies then leave devices of unknown kind, and the rule gpu-max-surge, to it
    #[arg(long)]
    beside_webhook: bool,
    /// The webhook's address, such as https://devicegate.example.com:8443
    #[arg(long, value_parser = webhook_url::parse)]
    url: Option<String>,
    /// The CA of the webhook's certificate. Without it, the API server uses the CAs of its own system
    #[arg(long, value_name = "FILE", requires = "url")]
    ca_file: Option<PathBuf>,
    /// While the webhook is down, Fail refuses the requests that an enforced rule might deny or patch, and Ignore admits them
    #[arg(long, default_value = "Fail", value_name = "POLICY")]
    failure_policy: FailurePolicy,
    /// A custom resource to send to the webhook too, such as rayclusters.ray.io. May be repeated
    #[arg(long, value_name = "PLURAL.GROUP", requires = "url")]
    custom_resource: Vec<CustomResource>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum FormFlag {
    /// Admission policies in a folder, which an API server of Kubernetes 1.37 loads from disk
    Static,
    /// The same admission policies, for kubectl apply
    Api,
    /// The two webhook configurations, for kubectl apply
    Webhook,
}

/// A webhook's `failurePolicy`, spelt as Kubernetes spells it.
#[derive(Clone, Copy, ValueEnum, strum::Display)]
#[value(rename_all = "PascalCase")]
enum FailurePolicy {
    Fail,
    Ignore,
}

pub fn run(flags: &Flags, policy: &Policy) -> Result<Exit> {
    let export = Export {
        flags,
        policy,
        now: Timestamp::now(),
        options: MirrorOptions {
            beside_webhook: flags.beside_webhook,
        },
        version: flags
            .kubernetes_version
            .unwrap_or(policy.kubernetes_version),
        webhook: webhook(flags)?,
    };
    let has_folder_flags = flags.out.is_some() || flags.check;
    ensure!(
        flags.form == FormFlag::Static || !has_folder_flags,
        "--out and --check are only for --form static; the form that you chose is written to standard \
         output"
    );
    match flags.form {
        FormFlag::Static => export.static_form(),
        FormFlag::Api => export.api_form(),
        FormFlag::Webhook => export.webhook_form(),
    }
}

/// The webhook that the flags describe, if they give a `--url`.
fn webhook(flags: &Flags) -> Result<Option<Webhook>> {
    let Some(url) = &flags.url else {
        return Ok(None);
    };
    let ca_bundle = match &flags.ca_file {
        Some(path) => Some(certs::to_pem(&certs::read_bundle(path)?).into_bytes()),
        None => None,
    };
    Ok(Some(Webhook {
        url: url.clone(),
        ca_bundle,
        failure_policy: flags.failure_policy.to_string(),
        custom_resources: flags.custom_resource.clone(),
    }))
}

/// What the three forms are made from.
struct Export<'a> {
    flags: &'a Flags,
    policy: &'a Policy,
    now: Timestamp,
    options: MirrorOptions,
    /// The version from the flag, or else from the policy.
    version: KubernetesVersion,
    webhook: Option<Webhook>,
}

impl Export<'_> {
    fn static_form(&self) -> Result<Exit> {
        let Some(root) = &self.flags.out else {
            bail!("the static form is written to a folder; name that folder with --out DIR");
        };
        self.ensure_version_takes_static_form()?;
        let webhooks = self
            .webhook
            .as_ref()
            .map(|webhook| webhook.configurations(self.policy, Form::Static));
        let mirror = Mirror::new(self.policy, self.options, Form::Static, self.now)?;
        let folder = Folder::new(root, &self.flags.install_dir, &mirror, webhooks);
        self.warn_of_old_policy_version();
        if self.flags.check {
            return check_folder(&folder, root);
        }
        write_folder(&folder, root)?;
        self.note_what_each_version_does();
        self.note_what_mirror_leaves_out();
        Ok(Exit::Fine)
    }

    /// A policy names the version to be ready for, which the cluster need not run. So its version is
    /// refused only where writing the folder could stop an API server.
    fn ensure_version_takes_static_form(&self) -> Result<()> {
        let version = self.version;
        if Form::is_static_known_to(version) {
            return Ok(());
        }
        let is_from_flag = self.flags.kubernetes_version.is_some();
        if self.webhook.is_none() {
            ensure!(
                !is_from_flag,
                "Kubernetes {version} ignores static manifests; use --form api"
            );
            return Ok(());
        }
        let refusal = format!(
            "an API server of Kubernetes {version} will not start with a static export that has \
             --url; use --form api for the policies and --form webhook for the webhook"
        );
        ensure!(!is_from_flag, "{refusal}");
        ensure!(
            self.flags.check,
            "{refusal}. That version is the policy's kubernetesVersion; if every API server runs \
             1.36 or later, give its version as --kubernetes-version"
        );
        Ok(())
    }

    fn warn_of_old_policy_version(&self) {
        let version = self.version;
        if Form::is_static_known_to(version) {
            return;
        }
        let consequence = if self.webhook.is_some() {
            "will not start with this folder; use --form api and --form webhook"
        } else {
            "ignores this folder and enforces nothing; use --form api"
        };
        note(&format!(
            "warning: the policy's kubernetesVersion is {version}, and an API server of that version \
             {consequence}"
        ));
    }

    fn note_what_each_version_does(&self) {
        note(
            "note: Kubernetes 1.37 loads these files; 1.36 needs the feature gate \
             ManifestBasedAdmissionControlConfig, or it will not start",
        );
        if self.webhook.is_some() {
            note(
                "warning: an API server of 1.34 or 1.35 will not start with this folder, because \
                 --url adds webhooks to it; there, use --form api and --form webhook",
            );
        } else {
            note(
                "note: 1.34 and 1.35 ignore these files, and log nothing about it; run `devicegate \
                 verify` to see whether they are in force",
            );
        }
    }

    fn api_form(&self) -> Result<Exit> {
        ensure!(
            self.webhook.is_none(),
            "--url is for --form webhook and --form static"
        );
        let version = self.version;
        let mirror = Mirror::new(self.policy, self.options, Form::Api(version), self.now)?;
        self.note_what_mirror_leaves_out();
        if mirror.validating.is_empty() && mirror.mutating.is_empty() {
            note(
                "note: there is no policy to write, so applying this removes nothing; delete an \
                 earlier export by its label app.kubernetes.io/name=devicegate",
            );
        }
        if version < KubernetesVersion::V1_36 && !mirror.mutating.is_empty() {
            note(&format!(
                "note: on {version} the mutating policy needs the gate MutatingAdmissionPolicy and \
                 admissionregistration.k8s.io/v1beta1"
            ));
        }
        print_objects(&[mirror.validating, mirror.mutating].concat())
    }

    fn webhook_form(&self) -> Result<Exit> {
        let Some(webhook) = &self.webhook else {
            bail!(
                "--form webhook needs --url, which is the address at which the API server can reach the \
                   webhook"
            );
        };
        let configurations = webhook.configurations(self.policy, Form::Api(self.version));
        print_objects(&[configurations.validating, configurations.mutating])
    }

    fn note_what_mirror_leaves_out(&self) {
        for text in mirror::left_out(self.policy, self.options, self.now) {
            note(&format!("note: {text}"));
        }
    }
}

fn print_objects(objects: &[Value]) -> Result<Exit> {
    output::print(|out| out.write_all(mirror::to_yaml(objects).as_bytes()))?;
    Ok(Exit::Fine)
}

/// Says whether the folder on disk is what an export would write.
fn check_folder(folder: &Folder, root: &Path) -> Result<Exit> {
    let differences = folder.differences();
    if differences.outdated.is_empty() && differences.obstacles.is_empty() {
        output::print(|out| writeln!(out, "{} is up to date.", root.display()))?;
        return Ok(Exit::Fine);
    }
    let mut text = String::new();
    for path in &differences.outdated {
        text += &format!("{} is out of date; export again\n", path.display());
    }
    for obstacle in &differences.obstacles {
        text += &format!("{}\n", printable(&obstacle.to_string()));
    }
    if !differences.obstacles.is_empty() {
        text += &format!(
            "{} is out of date, and an export will refuse to write to it. {}\n",
            root.display(),
            Folder::ADVICE_ON_OBSTACLES
        );
    }
    output::print(|out| out.write_all(text.as_bytes()))?;
    Ok(Exit::Findings)
}

/// Writes the folder, and says how to see that an API server has loaded it.
fn write_folder(folder: &Folder, root: &Path) -> Result<()> {
    let changed_config = folder.config_to_replace();
    folder.write()?;
    let mut text = format!(
        "Wrote {}. Once it is loaded, \
         apiserver_manifest_admission_config_controller_last_config_info shows:\n",
        root.display()
    );
    let mut foreign_files = Vec::new();
    for contents in folder.contents_by_plugin() {
        let hash = contents
            .hash
            .as_deref()
            .unwrap_or("(no hash: nothing to load)");
        text += &format!("  {} {hash}\n", contents.plugin);
        foreign_files.extend(contents.foreign_files);
    }
    output::print(|out| out.write_all(text.as_bytes()))?;

    for path in foreign_files {
        note(&format!(
            "warning: the API server will load {} too, and will not start if it is not valid there",
            path.display()
        ));
    }
    if let Some(path) = changed_config {
        note(&format!(
            "note: {} has changed, and an API server reads it only when it starts; if you copied its \
             entries to a configuration of your own, make the same change there",
            path.display()
        ));
    }
    Ok(())
}
