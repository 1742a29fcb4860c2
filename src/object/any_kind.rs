//! An object of any kind: its metadata, the pod specs in it, and its JSON for other views.

use std::collections::HashSet;
use std::sync::OnceLock;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::custom::{self, CustomKind};
use super::custom_pods;
use super::fields::or_default;
use super::keys;
use super::kind::Gvk;
use super::meta::{MetaAndSpec, ObjectMeta, ObjectRef};
use super::nested::{self, Nested};
use super::parse::{parse, parse_whole};
use super::pod::{Merge, Pod};
use super::rollout::Rollout;
use super::status;
use super::unreadable::Unreadable;
use super::workload::{PODS, WORKLOADS, Workload};
use crate::field::FieldPath;

#[derive(Debug)]
pub struct Object<'a> {
    pub gvk: Gvk,
    pub meta: ObjectMeta,
    /// Every pod spec in the object. A custom resource can have several.
    pub pods: Vec<Pod>,
    /// What the table of custom resources knows of its kind.
    pub custom_kind: Option<&'static CustomKind>,
    /// How a Deployment or a DaemonSet replaces its pods.
    pub rollout: Option<Rollout>,
    /// Whether this is only a kustomize patch to another object. If so, a missing field proves
    /// nothing, because the other object may set it. An object with a variable in the place of a whole
    /// mapping or list is treated in the same way.
    pub is_kustomize_patch: bool,
    json: &'a str,
    value: OnceLock<Value>,
    is_idle: OnceLock<bool>,
}

impl<'a> Object<'a> {
    pub fn read(gvk: Gvk, json: &'a str) -> Result<Self, Unreadable> {
        if !json.trim_start().starts_with('{') {
            return Err(Unreadable::whole("it is not a JSON object"));
        }
        if gvk.is_among(&WORKLOADS) {
            Self::read_workload(gvk, json)
        } else {
            Self::read_other_kind(gvk, json)
        }
    }

    fn read_workload(gvk: Gvk, json: &'a str) -> Result<Self, Unreadable> {
        let workload = Workload::read(&gvk, json)?;
        Ok(Self {
            pods: Vec::from_iter(workload.pod),
            rollout: workload.rollout,
            ..Self::new(gvk, workload.meta, json)
        })
    }

    fn read_other_kind(gvk: Gvk, json: &'a str) -> Result<Self, Unreadable> {
        let outline: MetaAndSpec<IgnoredAny> = parse(json)?;
        let mut object = Self::new(gvk, outline.metadata, json);
        object.custom_kind = custom::row_of(&object.gvk);
        if custom_pods::may_hold_pods(&object.gvk, json) {
            let value = parse_whole(json)?;
            object.pods = custom_pods::find_pods(&object.gvk, &value, &object.meta.labels)?;
            object.value = value.into();
        }
        Ok(object)
    }

    fn new(gvk: Gvk, meta: ObjectMeta, json: &'a str) -> Self {
        Self {
            gvk,
            meta,
            pods: Vec::new(),
            custom_kind: None,
            rollout: None,
            is_kustomize_patch: false,
            json,
            value: OnceLock::new(),
            is_idle: OnceLock::new(),
        }
    }

    /// A copy whose pod specs can be changed. The text was read before, so this does not fail.
    pub fn read_again(&self) -> Option<Self> {
        Some(Self {
            meta: self.meta.clone(),
            is_kustomize_patch: self.is_kustomize_patch,
            ..Self::read(self.gvk.clone(), self.json).ok()?
        })
    }

    /// The objects in it that its controller creates.
    pub fn nested(&self) -> Vec<Nested> {
        match self.custom_kind.and_then(|kind| kind.nesting) {
            Some(nesting) => nested::find(nesting, self.value()),
            None => Vec::new(),
        }
    }

    /// Whether it is an InferenceService that names the runtime of a predictor.
    pub fn names_a_runtime(&self) -> bool {
        let mut pods = self.pods.iter();
        pods.any(|pod| matches!(pod.merge, Merge::WithRuntime { .. }))
    }

    /// Whether one of its pod specs is known to show all the containers and devices that its pods will
    /// have. The operator of a kind that devicegate does not know may add either.
    pub fn shows_all_of(&self, pod: &Pod) -> bool {
        let has_whole_pods = match self.custom_kind {
            Some(kind) => kind.has_pod_schema && !kind.gets_devices_elsewhere,
            None => self.gvk.is_among(&WORKLOADS),
        };
        has_whole_pods
            && !self.is_kustomize_patch
            && !pod.is_partial()
            && pod.containers().next().is_some()
    }

    /// Forgets the pod specs that are below any of these paths.
    pub fn drop_pods_below<'p>(&mut self, paths: impl Iterator<Item = &'p FieldPath>) {
        let pointers: HashSet<String> = paths.map(FieldPath::pointer).collect();
        self.pods.retain(|pod| {
            let pointer = pod.path.pointer();
            let mut ancestors = pointer
                .match_indices('/')
                .filter_map(|(end, _)| pointer.get(..end));
            !ancestors.any(|ancestor| pointers.contains(ancestor))
        });
    }

    pub fn json(&self) -> &'a str {
        self.json
    }

    /// Reads the object as another typed view.
    pub fn read_as<T: Deserialize<'a>>(&self) -> Result<T, Unreadable> {
        parse(self.json)
    }

    /// Reads the object's `spec` as a typed view. A missing spec gives the default.
    pub fn read_spec<T: Deserialize<'a> + Default>(&self) -> Result<T, Unreadable> {
        #[derive(Deserialize)]
        #[serde(bound = "T: Deserialize<'de> + Default", expecting = "a mapping")]
        struct WithSpec<T> {
            #[serde(default, deserialize_with = "or_default")]
            spec: T,
        }
        Ok(self.read_as::<WithSpec<T>>()?.spec)
    }

    /// Like [`Self::read_as`], for a caller that has no use for the error.
    pub fn view<T: Deserialize<'a>>(&self) -> Option<T> {
        serde_json::from_str(self.json).ok()
    }

    /// The whole object as a tree. Building it costs several times as much as a typed view, so a
    /// caller should test the object's kind first.
    pub fn value(&self) -> &Value {
        self.value
            .get_or_init(|| parse_whole(self.json).unwrap_or_default())
    }

    /// The value at a path, which may be a null. It costs as much as [`Self::value`].
    pub fn field(&self, path: &FieldPath) -> Option<&Value> {
        self.value().pointer(&path.pointer())
    }

    /// Whether some mapping in the object may have this key. This is a cheap way to learn that
    /// [`Self::value`] need not be built.
    pub fn may_have_key(&self, name: &str) -> bool {
        keys::may_have_key(self.json, name)
    }

    pub fn may_have_key_in_any_case(&self, name: &str) -> bool {
        keys::may_have_key_in_any_case(self.json, name)
    }

    pub fn may_have_key_that(&self, is_wanted: fn(&str) -> bool) -> bool {
        keys::may_have_key_that(self.json, &is_wanted)
    }

    /// Whether an API server has accepted it, which is the only way for an object to get a UID.
    pub fn is_from_cluster(&self) -> bool {
        !self.meta.uid.is_empty()
    }

    /// Whether it is a Pod that every admission plugin and mutating webhook has seen.
    pub fn is_admitted_pod(&self) -> bool {
        PODS.serves(&self.gvk) && self.is_from_cluster()
    }

    /// Whether the object will never run a pod again: it is a finished Pod or Job, or a ReplicaSet
    /// that its Deployment keeps only for rolling back.
    pub fn is_idle(&self) -> bool {
        *self
            .is_idle
            .get_or_init(|| status::is_idle(&self.gvk, &self.meta, self.json))
    }

    /// Whether one of Kubernetes' own workload controllers made it from a template, going by its owner
    /// reference.
    pub fn has_built_in_controller(&self) -> bool {
        self.meta.controller().is_some_and(|controller| {
            let mut workloads = WORKLOADS.iter();
            workloads.any(|it| it.kind == controller.kind && it.group == controller.group())
        })
    }

    /// Drops the JSON, so that the rest can outlive it. No other view can be read afterwards.
    pub fn without_json(self) -> Object<'static> {
        Object {
            is_idle: self.is_idle().into(),
            pods: self.pods,
            custom_kind: self.custom_kind,
            rollout: self.rollout,
            is_kustomize_patch: self.is_kustomize_patch,
            ..Object::new(self.gvk, self.meta, "{}")
        }
    }

    /// The object that made it, or else the object itself.
    pub fn controller_or_self(&self) -> ObjectRef {
        self.meta.controller().unwrap_or_else(|| self.reference())
    }

    pub fn reference(&self) -> ObjectRef {
        ObjectRef {
            api_version: self.gvk.api_version(),
            kind: self.gvk.kind.clone(),
            namespace: self.meta.namespace.clone(),
            name: self.meta.name().to_owned(),
        }
    }
}
