//! The SELinux label with which the kubelet mounts a pod's PersistentVolumeClaim, if the volume takes one.
//! Two pods on one node can share a volume only if they have it mounted with the same label.

use std::collections::BTreeMap;

use super::mounts::VolumeSource;
use super::pod::Pod;
use super::selinux::{SeLinuxDefaults, SeLinuxLabel};

/// What a pod spec says about the label of one claim. Its namespace may have more to say.
#[derive(Default)]
pub struct ClaimLabel {
    /// The label, if it [is explicit](SeLinuxLabel::is_explicit). Otherwise it is empty.
    explicit: Box<str>,
    is_random: bool,
    takes_default_level: bool,
    takes_default_change_policy: bool,
}

/// The label of a mount, once the namespace's defaults are known.
#[derive(Clone, Copy, PartialEq)]
pub enum MountLabel<'a> {
    None,
    Fixed(&'a str),
    /// The pod is expected to get this level from its namespace. That holds under most of OpenShift's
    /// SCCs, and we cannot tell which one will admit the pod.
    OfNamespace(&'a str),
    Random,
}

impl Pod {
    /// The label for each claim that it mounts, which is that of the first container with one. Under the
    /// change policy `Recursive`, the files are relabelled instead, and a mount has no label.
    /// `awaits_defaults` is false for a Pod that has been through admission.
    pub fn claim_labels(&self, awaits_defaults: bool) -> BTreeMap<&str, ClaimLabel> {
        let mut by_claim: BTreeMap<&str, Option<SeLinuxLabel>> = BTreeMap::new();
        for mount in self.persistent_mounts() {
            if let VolumeSource::Claim(claim) = mount.source {
                let first = by_claim.entry(claim).or_default();
                if !first.is_some_and(SeLinuxLabel::is_explicit) {
                    *first = mount.label.or(*first);
                }
            }
        }
        if by_claim.is_empty() {
            return BTreeMap::new();
        }
        let is_recursive = self.change_policy() == Some("Recursive");
        let takes_default_level = awaits_defaults && self.takes_namespace_level();
        let claim_label = |label: Option<SeLinuxLabel>| {
            if is_recursive {
                return ClaimLabel::default();
            }
            let explicit = label.filter(|label| label.is_explicit());
            ClaimLabel {
                explicit: explicit.map(|it| it.to_string()).unwrap_or_default().into(),
                is_random: label.is_some_and(SeLinuxLabel::is_random),
                takes_default_level: takes_default_level && label.is_none(),
                takes_default_change_policy: awaits_defaults && self.change_policy().is_none(),
            }
        };
        let labels = by_claim.into_iter();
        labels
            .map(|(claim, label)| (claim, claim_label(label)))
            .collect()
    }
}

impl ClaimLabel {
    pub fn explicit(&self) -> &str {
        &self.explicit
    }

    pub fn under<'a>(&'a self, defaults: SeLinuxDefaults<'a>) -> MountLabel<'a> {
        if self.takes_default_change_policy && defaults.change_policy == Some("Recursive") {
            return MountLabel::None;
        }
        if self.is_random {
            return MountLabel::Random;
        }
        match defaults.level {
            Some(level) if self.takes_default_level => MountLabel::OfNamespace(level),
            _ if self.explicit.is_empty() => MountLabel::None,
            _ => MountLabel::Fixed(&self.explicit),
        }
    }

    /// A text that is the same for two of these exactly if they are alike.
    pub fn key(&self) -> String {
        let flags = [
            self.is_random,
            self.takes_default_level,
            self.takes_default_change_policy,
        ];
        let digits = flags.map(|flag| if flag { '1' } else { '0' });
        self.explicit.chars().chain(digits).collect()
    }
}

impl MountLabel<'_> {
    /// Whether the kubelet refuses a second pod with the other label.
    pub fn conflicts_with(self, other: MountLabel) -> bool {
        match (self, other) {
            (Self::None, MountLabel::None) => false,
            (
                Self::Fixed(level) | Self::OfNamespace(level),
                MountLabel::Fixed(other) | MountLabel::OfNamespace(other),
            ) => level != other,
            _ => true,
        }
    }

    pub fn is_of_namespace(self) -> bool {
        matches!(self, Self::OfNamespace(_))
    }
}
