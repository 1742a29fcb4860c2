//! What a policy file holds, and what follows from it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::device_table::DeviceTable;
use super::exception::Exception;
use super::labels::{LabelValue, Mode};
use super::migration::Migration;
use super::options::{ChosenOptions, RuleOptions};
use super::version::KubernetesVersion;

/// The keys that say what the file is, each with the only value that it may have.
pub const HEADER: [(&str, &str); 2] = [("apiVersion", "devicegate.io/v1"), ("kind", "Policy")];

/// A devicegate policy file.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Policy {
    api_version: Option<String>,
    kind: Option<String>,
    /// The Kubernetes version to be ready for, whatever the cluster runs. The default is 1.37.
    #[schemars(with = "Option<serde_json::Value>")]
    pub kubernetes_version: KubernetesVersion,
    /// The mode of a namespace that has no devicegate.io/mode label. The default is enforce.
    pub mode: Mode,
    /// Whether a namespace's devicegate.io/mode label counts.
    pub namespace_overrides: bool,
    /// How the ReplicaSets, Jobs and Pods that Kubernetes' controllers make are judged. The default is audit.
    controller_made: ControllerMade,
    /// Whether the nodes run SELinux. If so, the SELinux rules also deny for seLinuxOptions that name no user or level. By default they only warn of those.
    #[serde(rename = "nodesRunSELinux")]
    pub nodes_run_selinux: bool,
    /// Settings by rule.
    rules: BTreeMap<String, RuleSettings>,
    /// Names to add to the built-in table of device kinds, and ahead of it.
    pub devices: DeviceTable,
    /// Who is never judged. kube-system always is exempt.
    pub exempt: Exempt,
    /// Objects that some rules leave alone.
    pub exceptions: Vec<Exception>,
    /// A page of your own that every denial links to.
    pub help_url: Option<String>,
    /// How `devicegate migrate` translates extended resources.
    pub migration: Migration,
    /// The `--mode` flag. No rule does more than this, whatever the file or a label says.
    #[serde(skip)]
    pub max_mode: Mode,
    /// The flag `--no-waivers`.
    #[serde(skip)]
    pub ignores_waivers: bool,
    /// Whether a namespace's label `audit` or `warn` is taken for `enforce`.
    #[serde(skip)]
    enforces_trial_namespaces: bool,
    /// The rules' own keys under `rules`, which are read in a second step.
    #[serde(skip)]
    pub(super) options: Vec<ChosenOptions>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            api_version: None,
            kind: None,
            kubernetes_version: KubernetesVersion::V1_37,
            mode: Mode::Enforce,
            namespace_overrides: true,
            controller_made: ControllerMade::Audit,
            nodes_run_selinux: false,
            rules: BTreeMap::new(),
            devices: DeviceTable::default(),
            exempt: Exempt::default(),
            exceptions: Vec::new(),
            help_url: None,
            migration: Migration::default(),
            max_mode: Mode::Enforce,
            ignores_waivers: false,
            enforces_trial_namespaces: false,
            options: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum ControllerMade {
    Audit,
    Enforce,
}

// The keys that every rule takes.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct RuleSettings {
    /// The most that this rule does.
    mode: Option<Mode>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Exempt {
    pub namespaces: Vec<String>,
    pub users: Vec<String>,
    pub groups: Vec<String>,
}

impl Exempt {
    /// The namespaces that the file lists, and kube-system.
    pub fn all_namespaces(&self) -> impl Iterator<Item = &str> {
        std::iter::once("kube-system").chain(self.namespaces.iter().map(String::as_str))
    }
}

impl Policy {
    /// The mode that the file gives a rule, if it gives one.
    pub fn mode_of_rule(&self, id: &str) -> Option<Mode> {
        self.rules.get(id)?.mode
    }

    pub fn set_mode_of_rule(&mut self, id: &str, mode: Mode) {
        self.rules.entry(id.to_owned()).or_default().mode = Some(mode);
    }

    /// Whether the file names a rule, under `rules` or in an exception.
    pub fn names_rule(&self, id: &str) -> bool {
        let mut excepted = self.exceptions.iter().flat_map(|each| &each.rules);
        self.rules.contains_key(id) || excepted.any(|name| name == id)
    }

    /// A rule's options, or their defaults if the file does not mention the rule.
    pub fn options<T: RuleOptions>(&self) -> T {
        self.options
            .iter()
            .find_map(|options| options.values.downcast_ref::<T>())
            .cloned()
            .unwrap_or_default()
    }

    /// The value that a rule's option sets for the namespaces that lack `T`'s label.
    pub fn label_default<T: LabelValue>(&self) -> Option<T> {
        T::from_name(self.default_of_label(T::LABEL)?)
    }

    /// The same value as text, for the label with this key.
    pub fn default_of_label(&self, key: &str) -> Option<&'static str> {
        let mut options = self.options.iter();
        options
            .find(|options| options.label == Some(key))?
            .label_default
    }

    /// The most that any rule does in a namespace whose `devicegate.io/mode` label has this value.
    pub fn mode_under(&self, label: Option<Mode>) -> Mode {
        let mode = match label {
            Some(Mode::Audit | Mode::Warn) if self.enforces_trial_namespaces => Mode::Enforce,
            Some(label) if self.namespace_overrides => label,
            _ => self.mode,
        };
        mode.min(self.max_mode)
    }

    /// Whether rules may deny the Pods, ReplicaSets and Jobs that Kubernetes' controllers make.
    pub fn enforces_controller_made(&self) -> bool {
        self.controller_made == ControllerMade::Enforce
    }

    /// What is added to the hint of each denial, to say where its reader can learn more.
    pub fn help_sentence(&self, rule_id: &str) -> String {
        match &self.help_url {
            Some(url) => format!(". For help, see {url}"),
            None => format!(". To read more, run `devicegate explain {rule_id}`"),
        }
    }

    /// This policy as it will be once its dry run has ended.
    pub fn enforced(&self) -> Self {
        Self {
            mode: Mode::Enforce,
            max_mode: Mode::Enforce,
            ..self.clone()
        }
    }

    /// Like [`Self::enforced`], once the namespaces that are labelled `audit` or `warn` are enforced too.
    pub fn enforced_everywhere(&self) -> Self {
        Self {
            enforces_trial_namespaces: true,
            ..self.enforced()
        }
    }
}
