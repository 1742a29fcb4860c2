//! The kinds of object in a snapshot, and which fields of each it keeps.

use crate::facts::kinds::limit_range::LIMIT_RANGES;
use crate::facts::kinds::namespace::{ADMIN_ACCESS_LABEL, NAMESPACES};
use crate::facts::kinds::node::NODES;
use crate::facts::kinds::quota::QUOTAS;
use crate::object::{
    DEFAULT_CHANGE_POLICY_LABEL, DEFAULT_TOLERATIONS_ANNOTATION, NAMESPACE_LEVEL_ANNOTATION,
    Resource, dra,
};

/// Every object keeps its type, name and namespace. In a path, `*` stands for each item of a list.
pub struct Kind {
    pub resource: Resource,
    /// Whether a cluster may lack the resource.
    pub is_optional: bool,
    /// A spec is kept whole where that is safe, so that a field which a later Kubernetes adds still
    /// reaches a later devicegate.
    pub kept: &'static [&'static str],
    /// What is dropped again from the fields that are kept: times, uids and drivers' configuration.
    pub dropped: &'static [&'static str],
    pub keeps_label: fn(&str) -> bool,
    pub keeps_annotation: fn(&str) -> bool,
}

const fn spec_of(resource: Resource) -> Kind {
    Kind {
        resource,
        is_optional: false,
        kept: &["spec"],
        dropped: &[],
        keeps_label: |_| false,
        keeps_annotation: |_| false,
    }
}

/// The kinds, in the order in which they are written.
pub static KINDS: &[Kind] = &[
    Kind {
        kept: &[
            "spec.taints",
            "spec.unschedulable",
            "status.capacity",
            "status.allocatable",
            "status.nodeInfo.kubeletVersion",
        ],
        dropped: &["spec.taints.*.timeAdded"],
        keeps_label: |_| true,
        ..spec_of(NODES)
    },
    Kind {
        dropped: &["spec.config"],
        ..spec_of(dra::CLASSES)
    },
    Kind {
        dropped: &["spec.devices.*.taints.*.timeAdded"],
        ..spec_of(dra::SLICES)
    },
    Kind {
        is_optional: true,
        dropped: &["spec.taint.timeAdded"],
        ..spec_of(dra::TAINT_RULES)
    },
    Kind {
        kept: &[],
        keeps_label: |key| {
            key.starts_with("devicegate.io/")
                || [ADMIN_ACCESS_LABEL, DEFAULT_CHANGE_POLICY_LABEL].contains(&key)
        },
        keeps_annotation: |key| {
            [DEFAULT_TOLERATIONS_ANNOTATION, NAMESPACE_LEVEL_ANNOTATION].contains(&key)
        },
        ..spec_of(NAMESPACES.resource())
    },
    Kind {
        kept: &["spec", "status.used"],
        ..spec_of(QUOTAS)
    },
    spec_of(LIMIT_RANGES),
    Kind {
        kept: &["spec.spec"],
        dropped: &["spec.spec.devices.config"],
        ..spec_of(dra::TEMPLATES)
    },
    Kind {
        kept: &["spec", "status.allocation", "status.reservedFor"],
        dropped: &[
            "spec.devices.config",
            "status.allocation.allocationTimestamp",
            "status.allocation.devices.config",
            "status.reservedFor.*.uid",
        ],
        keeps_annotation: |key| key == "resource.kubernetes.io/extended-resource-claim",
        ..spec_of(dra::CLAIMS)
    },
];
