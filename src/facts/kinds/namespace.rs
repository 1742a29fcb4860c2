//! Namespaces, for how they override the policy, allow admin access to devices, or give pods defaults.

use k8s_openapi::api::core::v1::Namespace;

use crate::facts::fact::Fact;
use crate::facts::fact_kind::FactKind;
use crate::facts::known::KnownFacts;
use crate::object::{
    DEFAULT_CHANGE_POLICY_LABEL, DEFAULT_TOLERATIONS_ANNOTATION, NAMESPACE_LEVEL_ANNOTATION,
    Object, Resource, SeLinuxDefaults, Unreadable,
};
use crate::policy::{ChangePolicy, LabelValue, Policy};

pub const NAMESPACES: FactKind = FactKind::of::<NamespaceFact>();

/// A claim may ask for `adminAccess` only in a namespace that has this label with the value "true".
pub const ADMIN_ACCESS_LABEL: &str = "resource.kubernetes.io/admin-access";

pub struct NamespaceFact {
    /// The keys and values of devicegate's labels, as they are spelt.
    labels: Vec<(String, String)>,
    pub allows_admin_access: bool,
    pub has_default_tolerations: bool,
    default_level: Option<Box<str>>,
    default_change_policy: Option<ChangePolicy>,
}

impl Fact for NamespaceFact {
    const RESOURCE: Resource = Resource::of::<Namespace>();

    fn read(object: &Object) -> Result<Option<Self>, Unreadable> {
        let labels = object.meta.labels.iter();
        let labels = labels
            .filter(|(key, _)| key.starts_with("devicegate.io/"))
            .map(|(key, value)| (key.to_owned(), value.to_owned()))
            .collect();
        let annotations = &object.meta.annotations;
        let level = annotations.get(NAMESPACE_LEVEL_ANNOTATION);
        let change_policy = object.meta.labels.get(DEFAULT_CHANGE_POLICY_LABEL);
        Ok(Some(Self {
            labels,
            allows_admin_access: object.meta.labels.get(ADMIN_ACCESS_LABEL) == Some("true"),
            has_default_tolerations: annotations.get(DEFAULT_TOLERATIONS_ANNOTATION).is_some(),
            default_level: level.filter(|level| !level.is_empty()).map(Box::from),
            default_change_policy: change_policy.and_then(ChangePolicy::from_name),
        }))
    }
}

impl NamespaceFact {
    /// The value of one of devicegate's labels, which may be misspelt.
    pub fn label(&self, key: &str) -> Option<&str> {
        let (_, value) = self.labels.iter().find(|(label, _)| label == key)?;
        Some(value)
    }
}

impl<'a> KnownFacts<'a> {
    pub fn namespace(self, name: &str) -> Option<&'a NamespaceFact> {
        self.get("", name)
    }

    pub fn selinux_defaults(self, namespace: &str) -> SeLinuxDefaults<'a> {
        let Some(namespace) = self.namespace(namespace) else {
            return SeLinuxDefaults::default();
        };
        SeLinuxDefaults {
            level: namespace.default_level.as_deref(),
            change_policy: namespace.default_change_policy.map(ChangePolicy::name),
        }
    }

    /// The value of `T`'s label on a namespace. A misspelt value counts as no label.
    pub fn namespace_label<T: LabelValue>(self, namespace: &str) -> Option<T> {
        T::from_name(self.namespace(namespace)?.label(T::LABEL)?)
    }

    /// The value of `T` that holds in a namespace: that of its label, or else the policy's.
    pub fn namespace_setting<T: LabelValue>(self, namespace: &str, policy: &Policy) -> Option<T> {
        self.namespace_label(namespace)
            .or_else(|| policy.label_default())
    }
}
