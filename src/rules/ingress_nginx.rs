//! The Ingress NGINX controller is retired.

use serde_json::Value;

use super::{Check, Context, Findings, Rule};
use crate::field::FieldPath;
use crate::object::Resource;

const INGRESSES: Resource = Resource::namespaced("networking.k8s.io", "Ingress", "ingresses");
const CLASSES: Resource = Resource::cluster("networking.k8s.io", "IngressClass", "ingressclasses");

pub const RULE: Rule = Rule {
    judges: &[CLASSES, INGRESSES],
    consults: &[CLASSES],
    ..Rule::advice("ingress-nginx", include_str!("ingress_nginx.md"), Check::Object(check))
};

const RETIRED: &str = "Ingress NGINX, which has had no fixes since March 2026";
const HINT: &str = "it keeps running on 1.37; plan a move to Gateway API, for which ingress2gateway converts Ingresses";

fn is_its_class(class: &Value) -> bool {
    class.pointer("/spec/controller").and_then(Value::as_str).is_some_and(|name| name.starts_with("k8s.io/ingress-nginx"))
}

fn check(context: &Context, findings: &mut Findings) {
    let object = context.object;
    if CLASSES.serves(&object.gvk) && is_its_class(object.document()) {
        findings.at(FieldPath::of("spec.controller"), format!("this class belongs to {RETIRED}")).hint(HINT);
    }
    if INGRESSES.serves(&object.gvk) {
        // Other controllers read these annotations too, to ease the move.
        let class_name = object.document().pointer("/spec/ingressClassName").and_then(Value::as_str);
        let has_moved = class_name.and_then(|name| context.facts.document(CLASSES.kind, "", name)).is_some_and(|c| !is_its_class(c));
        let annotations = object.document().pointer("/metadata/annotations").and_then(Value::as_object);
        let mut keys = annotations.into_iter().flat_map(|annotations| annotations.keys());
        if let Some(key) = keys.find(|key| key.starts_with("nginx.ingress.kubernetes.io/") && !has_moved) {
            findings.at(FieldPath::of("metadata.annotations").key(key), format!("this annotation is for {RETIRED}")).hint(HINT);
        }
    }
    for container in object.pods.iter().flat_map(|pod| pod.containers()) {
        let repository = container.get().repository();
        if ["ingress-nginx/controller", "ingress-nginx/controller-chroot"].iter().any(|end| repository.ends_with(end)) {
            findings.at(container.path().join("image"), format!("this is {RETIRED}")).hint(HINT);
        }
    }
}
