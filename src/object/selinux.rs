//! The SELinux label that the kubelet derives from a container's options, and what OpenShift adds to a
//! pod that has none.

use std::fmt;

use super::container::{Container, SeLinuxOptions};
use super::pod::Pod;

/// OpenShift gives the value of this label of a namespace to the pods that have no change policy.
pub const DEFAULT_CHANGE_POLICY_LABEL: &str = "storage.openshift.io/selinux-change-policy";

/// The SELinux user of a container whose options name none.
const DEFAULT_USER: &str = "system_u";

/// The parts of a container's SELinux options that reach a volume. The role and the type apply only
/// to the container's processes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SeLinuxLabel<'a> {
    Fixed {
        user: &'a str,
        level: &'a str,
    },
    /// The options have no level, so the kubelet draws a new one for each mount.
    Random {
        user: Option<&'a str>,
    },
    /// The options are `{}`. Within a pod this differs from every other label. Between pods it is the
    /// same as no label.
    Empty,
}

impl<'a> SeLinuxLabel<'a> {
    fn of(options: &'a SeLinuxOptions) -> Self {
        let written = |field: &'a Option<String>| field.as_deref().filter(|text| !text.is_empty());
        let user = written(&options.user);
        if let Some(level) = written(&options.level) {
            let user = user.unwrap_or(DEFAULT_USER);
            return Self::Fixed { user, level };
        }
        let any_field = user.or(written(&options.role)).or(written(&options.r#type));
        match any_field {
            Some(_) => Self::Random { user },
            None => Self::Empty,
        }
    }

    /// Whether the options name a user or a level. Whoever wrote those meant the pod for nodes with
    /// SELinux. A type alone, or `{}`, is in many charts that are installed everywhere.
    pub fn is_explicit(self) -> bool {
        matches!(self, Self::Fixed { .. } | Self::Random { user: Some(_) })
    }

    pub fn is_random(self) -> bool {
        matches!(self, Self::Random { .. })
    }
}

impl fmt::Display for SeLinuxLabel<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Fixed {
                user: DEFAULT_USER,
                level,
            } => f.write_str(level),
            Self::Fixed { user, level } => write!(f, "{user}:{level}"),
            Self::Random { user: Some(user) } => write!(f, "{user} with a random level"),
            Self::Random { user: None } => f.write_str("a random level"),
            Self::Empty => f.write_str("the empty label"),
        }
    }
}

/// What OpenShift's admission is yet to fill into the pods of a namespace. Elsewhere it is nothing.
#[derive(Clone, Copy, Default)]
pub struct SeLinuxDefaults<'a> {
    pub level: Option<&'a str>,
    pub change_policy: Option<&'a str>,
}

impl Pod {
    /// A container's SELinux options replace the pod's as a whole. They are not merged.
    pub(super) fn label_of<'a>(&'a self, container: &'a Container) -> Option<SeLinuxLabel<'a>> {
        let container_context = container.security_context.as_ref();
        let options = container_context
            .and_then(|context| context.se_linux_options.as_ref())
            .or(self.spec.security_context.se_linux_options.as_ref())?;
        Some(SeLinuxLabel::of(options))
    }

    /// Whether OpenShift would give the level of its namespace to those containers that have no options.
    /// A privileged container, or options without a level, need the privileged SCC, which gives none.
    pub fn takes_namespace_level(&self) -> bool {
        self.containers().all(|each| {
            let context = each.container.security_context.as_ref();
            let privileged = context.and_then(|context| context.privileged.as_ref());
            let is_unprivileged = privileged.is_none_or(|value| value == false);
            let label = self.label_of(each.container);
            is_unprivileged && matches!(label, None | Some(SeLinuxLabel::Fixed { .. }))
        })
    }
}
