//! Typed views of Kubernetes objects. A view is read from JSON and holds only the fields that
//! devicegate looks at.
//!
//! k8s-openapi's types would not do here. They read every field, which costs several times as much
//! for each review. They also know one API version only, and refuse much that kubectl accepts in a
//! file, such as a quantity that is written as a number.

mod amount;
mod any_kind;
mod applied;
mod claim_label;
mod container;
mod custom;
mod custom_pods;
pub mod dra;
mod event;
mod fields;
pub mod kai;
mod keys;
mod kind;
mod kserve;
mod limit_range;
mod lineage;
mod meta;
pub mod mig;
mod mounts;
mod mounts_only;
mod nested;
mod nim;
mod node;
mod node_selector;
mod parse;
mod placement;
mod pod;
mod progress;
mod provenance;
pub mod quantity;
pub mod quota;
mod replicas;
mod resource_counts;
mod rollout;
mod scheduler;
mod selinux;
mod status;
pub mod strategy_record;
mod surge_settings;
mod taint;
mod unjudged;
mod unreadable;
mod walk;
mod workload;

pub use amount::{Amount, AmountError, Quantity};
pub use any_kind::Object;
pub use applied::{AppliedFields, LAST_APPLIED_ANNOTATION, Stated};
pub use claim_label::{ClaimLabel, MountLabel};
pub use container::{CLASS_PREFIX, ContainerClaim, DefaultLimit, ExtendedResource};
pub use custom::{
    CLUSTER_SERVING_RUNTIMES, CUSTOM_KINDS, CUSTOM_WORKLOADS, Listing, SERVING_RUNTIMES,
};
pub use event::{EVENTS, Event};
pub use fields::{List, StringMap, optional, or_default};
pub use kind::{Gvk, Resource};
pub use kserve::Runtime;
pub use limit_range::LimitRangeSpec;
pub use lineage::Lineage;
pub use meta::{
    DEFAULT_TOLERATIONS_ANNOTATION, GANG_SIZE_ANNOTATION, NAMESPACE_LEVEL_ANNOTATION, ObjectRef,
    STEERING_ANNOTATIONS, is_another_uid,
};
pub use mounts::{Mount, VolumeSource};
pub use nested::{Form, Nested};
pub use node::{Node, NodeResource};
pub use node_selector::{NodeScope, NodeSelector, Operator, Requirement, Term};
pub use parse::parse;
pub use placement::Placement;
pub use pod::{Merge, Pod, PodClaim};
pub use progress::{PodProgress, StuckContainer};
pub use provenance::{Deployer, Provenance, Write};
pub use replicas::{Replicas, Suspension};
pub use resource_counts::ResourceCounts;
pub use rollout::{IntOrPercent, RollingValues, Rollout};
pub use scheduler::Scheduler;
pub use selinux::{DEFAULT_CHANGE_POLICY_LABEL, SeLinuxDefaults, SeLinuxLabel};
pub use status::{ControllerState, PodState};
pub use surge_settings::{SurgeSettings, UnsetSurge};
pub use taint::{Taint, TaintRule, Toleration};
pub use unjudged::{IsDevice, UnjudgedRequest, requests_in_unreadable};
pub use unreadable::Unreadable;
pub use walk::visit_mappings;
pub use workload::{DEPLOYMENTS, PODS, WORKLOADS};
