//! The ResourceClaimTemplates that a migration writes, and their names.

use serde_json::{Map, Value, json};

use super::vendors::Target;
use crate::object::{Object, ObjectRef, dra};
use crate::text::sha256;

const DIGEST_LENGTH: usize = 8;

/// These decide when a tool applies an object, so a template must have those of its workload.
const ORDERING_ANNOTATIONS: [&str; 3] = [
    "argocd.argoproj.io/hook",
    "argocd.argoproj.io/sync-wave",
    HELM_HOOK,
];
const HELM_HOOK: &str = "helm.sh/hook";
const HELM_HOOK_WEIGHT: &str = "helm.sh/hook-weight";

/// How many devices a request takes.
pub enum Extent {
    All,
    Count(usize),
    /// So many, which all have one value for this attribute.
    Matching(usize, String),
}

/// A template that has no name yet. Equal ones can be shared.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Template {
    /// The namespace and the annotations, as they are to be written.
    metadata: Map<String, Value>,
    spec: Value,
}

impl Template {
    /// A template with one request, which is named after the resource.
    pub fn new(target: &Target, extent: Extent) -> Self {
        let mut exactly = Map::new();
        let mut devices = Map::new();
        exactly.insert("deviceClassName".into(), json!(target.class));
        match &extent {
            Extent::All => exactly.insert("allocationMode".into(), json!("All")),
            Extent::Count(count) | Extent::Matching(count, _) => {
                exactly.insert("count".into(), json!(count))
            }
        };
        if let Extent::Matching(_, attribute) = extent {
            devices.insert("constraints".into(), json!([{"matchAttribute": attribute}]));
        }
        if !target.selectors.is_empty() {
            exactly.insert("selectors".into(), written_selectors(&target.selectors));
        }
        let request = json!({"name": short_name(&target.resource), "exactly": exactly});
        devices.insert("requests".into(), json!([request]));
        Self {
            metadata: Map::new(),
            spec: json!({"spec": {"devices": devices}}),
        }
    }

    /// The same template, to be applied together with a workload.
    pub fn beside(mut self, workload: &Object) -> Self {
        let written = workload.value().get("metadata").unwrap_or(&Value::Null);
        if let Some(namespace) = written_namespace(workload) {
            self.metadata.insert("namespace".into(), json!(namespace));
        }
        let annotation = |key| written.get("annotations")?.get(key);
        let mut annotations = Map::new();
        for key in ORDERING_ANNOTATIONS {
            annotations.extend(annotation(key).map(|value| (key.to_owned(), value.clone())));
        }
        if annotations.contains_key(HELM_HOOK) {
            // Helm waits for each hook, so the template has to come before its workload.
            let weight =
                annotation(HELM_HOOK_WEIGHT).and_then(|it| it.as_str()?.parse::<i64>().ok());
            let earlier = weight.unwrap_or(0).saturating_sub(1);
            annotations.insert(HELM_HOOK_WEIGHT.into(), json!(earlier.to_string()));
        }
        if !annotations.is_empty() {
            self.metadata
                .insert("annotations".into(), annotations.into());
        }
        self
    }

    /// Reads a template that an earlier migration wrote. Others are never reused, because their
    /// owners may replace them with different ones.
    pub fn written_earlier(object: &Object) -> Option<Self> {
        let (_, digest) = object.meta.name.rsplit_once('-')?;
        if digest.len() != DIGEST_LENGTH || !digest.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        let mut metadata = object.value().get("metadata")?.as_object()?.clone();
        metadata.remove("name");
        let spec = object.value().get("spec")?.clone();
        Some(Self { metadata, spec })
    }

    /// A template's spec cannot be changed, so its name has a digest of that. The name also depends on
    /// its first user, so that manifests which are deployed apart never own the same object. And it
    /// depends on the namespace, because a template can get a file of that name.
    pub fn name_for(&self, user: &ObjectRef, resource: &str) -> String {
        let content = json!([self.spec, self.metadata, user.kind, user.name]);
        let digest = sha256(content.to_string().as_bytes());
        let digest = &digest[digest.len() - DIGEST_LENGTH..];
        let start = format!("{}-{}", dns_label(&user.name, 30), short_name(resource));
        format!("{}-{digest}", start.trim_start_matches('-'))
    }

    pub fn object(&self, name: &str) -> Value {
        let mut metadata = self.metadata.clone();
        metadata.insert("name".into(), json!(name));
        json!({
            "apiVersion": format!("{}/v1", dra::GROUP),
            "kind": dra::TEMPLATES.kind,
            "metadata": metadata,
            "spec": self.spec,
        })
    }
}

/// CEL expressions, as a request or a DeviceClass lists them.
pub fn written_selectors(expressions: &[String]) -> Value {
    expressions
        .iter()
        .map(|it| json!({"cel": {"expression": it}}))
        .collect()
}

/// The namespace in an object's manifest. Without one, whatever deploys the object chooses it.
pub fn written_namespace<'a>(object: &'a Object) -> Option<&'a str> {
    let namespace = object.value().pointer("/metadata/namespace")?.as_str()?;
    (!namespace.is_empty()).then_some(namespace)
}

/// A resource's name without its domain, such as `gpu` or `mig-1g-5gb`.
pub fn short_name(resource: &str) -> String {
    let name = dns_label(resource.rsplit('/').next().unwrap_or(resource), 20);
    if name.is_empty() {
        "device".to_owned()
    } else {
        name
    }
}

/// The letters and digits of a text, in lower case, with dashes for what is between them.
pub fn dns_label(text: &str, max_length: usize) -> String {
    let words = text
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    let mut label = Vec::from_iter(words).join("-").to_ascii_lowercase();
    label.truncate(max_length);
    label.trim_end_matches('-').to_owned()
}
