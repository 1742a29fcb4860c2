//! A request to judge: which object, which operation, from whom, and where devicegate hears of it.

use serde::{Deserialize, Serialize};

use crate::object::{Gvk, List, Object};
use crate::policy::Mode;

/// The part of devicegate that a request comes through.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Surface {
    /// The validating webhook, which runs the rules that deny.
    Validate,
    /// The mutating webhook, which runs the rules that patch.
    Mutate,
    /// A manifest in a file, for `check` or `fix`. It may be a copy of an object in a cluster.
    Files,
    /// A case of a test suite. It is judged like a file, but always describes a request.
    TestCase,
    /// An object that `audit` has listed in a cluster.
    Audit,
}

impl Surface {
    pub fn is_webhook(self) -> bool {
        matches!(self, Self::Validate | Self::Mutate)
    }

    /// Whether the object is as its author wrote it. No API server has validated it, filled in its
    /// defaults or dropped its unknown fields.
    pub fn is_file(self) -> bool {
        matches!(self, Self::Files | Self::TestCase)
    }
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, PartialEq)]
#[serde(rename_all = "UPPERCASE")]
pub enum Operation {
    Create,
    Update,
    Delete,
    Connect,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, expecting = "a mapping")]
pub struct User {
    pub username: String,
    pub groups: List<String>,
}

pub const CONTROL_PLANE_USERS: [&str; 2] =
    ["system:kube-controller-manager", "system:kube-scheduler"];
pub const CONTROL_PLANE_PREFIXES: [&str; 2] =
    ["system:serviceaccount:kube-system:", "system:node:"];
pub const SERVICE_ACCOUNT_PREFIX: &str = "system:serviceaccount:";

/// The kinds that Kubernetes' controllers make from a workload, each after its API group.
pub const CONTROLLER_MADE_KINDS: [(&str, &str); 3] =
    [("", "Pod"), ("apps", "ReplicaSet"), ("batch", "Job")];

/// The subresources by which the containers of a running pod can be changed.
pub const CONTAINER_SUBRESOURCES: [&str; 2] = ["ephemeralcontainers", "resize"];

/// Stands for an ordinary person where a request has no user, as for a file.
static ORDINARY_USER: User = User {
    username: String::new(),
    groups: List(Vec::new()),
};

impl User {
    /// A user with these groups, and with those that an API server adds for the name.
    pub fn authenticated(username: String, mut groups: Vec<String>) -> Self {
        groups.push("system:authenticated".to_owned());
        if let Some(account) = username.strip_prefix(SERVICE_ACCOUNT_PREFIX)
            && let Some((namespace, _)) = account.split_once(':')
        {
            groups.push("system:serviceaccounts".to_owned());
            groups.push(format!("system:serviceaccounts:{namespace}"));
        }
        Self {
            username,
            groups: List(groups),
        }
    }

    pub fn is_control_plane(&self) -> bool {
        CONTROL_PLANE_USERS.contains(&self.username.as_str())
            || CONTROL_PLANE_PREFIXES
                .iter()
                .any(|prefix| self.username.starts_with(prefix))
    }

    /// Whether an object of this kind, from this user, is one that a controller makes from a
    /// workload.
    pub fn makes_as_controller(&self, gvk: &Gvk) -> bool {
        self.is_control_plane()
            && CONTROLLER_MADE_KINDS
                .iter()
                .any(|(group, kind)| gvk.is(group, kind))
    }

    pub fn is_service_account(&self) -> bool {
        self.username.starts_with(SERVICE_ACCOUNT_PREFIX)
    }
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub surface: Surface,
    pub operation: Operation,
    /// The API version that the client used, such as `v1beta1`. The API server may have converted
    /// the object to another one.
    pub version: &'a str,
    pub user: &'a User,
    /// For a DELETE, this is the object that would be deleted.
    pub object: &'a Object<'a>,
    /// The stored object of an UPDATE. It stays JSON, because few decisions need it.
    pub old_json: Option<&'a str>,
    /// Whether the controller in the object's `ownerReferences` is known to exist. Anybody can write
    /// such a reference, so it counts only for an object that was listed in a cluster, or that is in
    /// a dump of a cluster together with its controller.
    pub has_known_controller: bool,
    /// Whether it changes a running pod through one of [`CONTAINER_SUBRESOURCES`].
    pub is_for_subresource: bool,
    /// No rule does more than this, whatever the facts say of the namespace's label.
    pub highest_mode: Mode,
}

impl<'a> Request<'a> {
    /// The request of an ordinary person who creates this object.
    pub fn create(surface: Surface, object: &'a Object<'a>) -> Self {
        Self {
            surface,
            operation: Operation::Create,
            version: &object.gvk.version,
            user: &ORDINARY_USER,
            object,
            old_json: None,
            has_known_controller: false,
            is_for_subresource: false,
            highest_mode: Mode::Enforce,
        }
    }

    pub fn namespace(&self) -> &'a str {
        &self.object.meta.namespace
    }

    pub fn is_being_deleted(&self) -> bool {
        // The API server drops a deletionTimestamp that comes with a CREATE.
        let is_new_in_a_cluster = self.surface.is_webhook() && self.operation == Operation::Create;
        self.object.meta.deletion_timestamp.is_some() && !is_new_in_a_cluster
    }

    /// The stored object of an UPDATE, if there is one and it can be read.
    pub fn old_object(&self) -> Option<Object<'a>> {
        let mut old = Object::read(self.object.gvk.clone(), self.old_json?).ok()?;
        // An object cannot move, and a test case may leave the old one's namespace out.
        old.meta.namespace.clone_from(&self.object.meta.namespace);
        Some(old)
    }
}
