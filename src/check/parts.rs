//! Judges an object as what its controller makes of it: an InferenceService merged with its runtime,
//! and each object that a wrapper holds as an object of its own kind.
//!
//! The webhook needs none of this, because it is asked again when the controller creates the result.

use super::kinds;
use crate::engine::{Decision, Engine};
use crate::facts::KnownFacts;
use crate::facts::kinds::serving_runtime::is_runtime;
use crate::field::FieldPath;
use crate::finding::{Finding, Fix};
use crate::object::{Form, IsDevice, Nested, Object, UnjudgedRequest, dra, requests_in_unreadable};
use crate::request::Request;
use crate::rules::support::Rule;

const NO_FIX_IN_A_POLICY: &str =
    "the object is inside a policy, which may rely on its present form; change it by hand";

/// An object, taken apart.
struct Parts<'a> {
    /// The object with its runtimes merged in, and without the pod specs of `nested`.
    own: Object<'a>,
    nested: Vec<Nested>,
}

impl<'a> Parts<'a> {
    /// This is `None` for nearly every object, which is judged as it stands.
    fn of(object: &Object<'a>, facts: KnownFacts) -> Option<Self> {
        let nested = object.nested();
        if nested.is_empty() && !object.names_a_runtime() {
            return None;
        }
        let mut own = object.read_again()?;
        facts.merge_runtimes_into(&mut own);
        // The pod specs of a nested object that cannot be read are still judged, as the wrapper's.
        let readable = nested
            .iter()
            .filter(|nested| read(nested, object).is_some());
        own.drop_pods_below(readable.map(|nested| &nested.path));
        Some(Self { own, nested })
    }
}

/// Reads a nested object, with the namespace that a cluster would put it in. It may not be readable,
/// since a wrapper can have placeholders where its kind has numbers.
fn read<'n>(nested: &'n Nested, wrapper: &Object) -> Option<Object<'n>> {
    let mut object = Object::read(nested.gvk.clone(), &nested.json).ok()?;
    if kinds::is_cluster_scoped(&object.gvk) {
        object.meta.namespace.clear();
    } else if !is_namespace_name(&object.meta.namespace) {
        object.meta.namespace.clone_from(&wrapper.meta.namespace);
    }
    object.is_kustomize_patch = wrapper.is_kustomize_patch || nested.form == Form::Patch;
    kinds::ensure_fact_is_readable(&object).ok()?;
    Some(object)
}

/// A placeholder such as `${NAMESPACE}` is not.
fn is_namespace_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
}

/// Findings are reported on the wrapper, so its name is the one that an exception must match, and
/// its waivers count too.
fn read_to_judge<'n>(nested: &'n Nested, wrapper: &Object) -> Option<Object<'n>> {
    let mut object = read(nested, wrapper)?;
    object.meta.name = wrapper.meta.name().to_owned();
    object
        .meta
        .annotations
        .add_missing(&wrapper.meta.annotations);
    for pod in &mut object.pods {
        if pod.labels.iter().next().is_none() {
            pod.labels = wrapper.meta.labels.clone();
        }
    }
    Some(object)
}

/// The nested objects that tell which devices other objects get. Others, such as a Namespace, may be
/// meant for another cluster than the rest of the files.
pub fn facts_among<'n>(nested: &'n [Nested], wrapper: &Object) -> Vec<Object<'n>> {
    nested
        .iter()
        .filter(|nested| nested.gvk.is_among(&dra::CORE) || is_runtime(&nested.gvk))
        .filter_map(|nested| read(nested, wrapper))
        .collect()
}

/// The decision on an object and on all that it holds. Every field is one of the outermost object.
pub fn decide(engine: Engine, request: &Request, is_chosen: &dyn Fn(&Rule) -> bool) -> Decision {
    let Some(parts) = Parts::of(request.object, engine.facts) else {
        return engine.decide_with_rules(request, is_chosen);
    };
    let own_request = Request {
        object: &parts.own,
        ..*request
    };
    let mut decision = engine.decide_with_rules(&own_request, is_chosen);
    for nested in &parts.nested {
        let Some(object) = read_to_judge(nested, request.object) else {
            continue;
        };
        let nested_request = Request {
            user: request.user,
            ..Request::create(request.surface, &object)
        };
        let of_nested = decide(engine, &nested_request, is_chosen);
        decision.waived += of_nested.waived;
        for finding in of_nested.findings {
            decision.findings.push(seen_from_wrapper(finding, nested));
        }
    }
    decision
}

fn seen_from_wrapper(mut finding: Finding, nested: &Nested) -> Finding {
    finding.field = nested.path_of(&finding.field);
    if let Some(related) = &mut finding.related {
        related.field = nested.path_of(&related.field);
    }
    if let Fix::Edits(edits) = finding.fix {
        finding.fix = if nested.form == Form::Whole {
            Fix::Edits(
                edits
                    .into_iter()
                    .map(|edit| edit.below(&nested.path))
                    .collect(),
            )
        } else {
            Fix::Unsafe(NO_FIX_IN_A_POLICY.to_owned())
        };
    }
    finding
}

/// The device requests that [`decide`] leaves out.
pub fn unjudged(object: &Object, facts: KnownFacts, is_device: IsDevice) -> Vec<UnjudgedRequest> {
    let Some(parts) = Parts::of(object, facts) else {
        return object.unjudged_requests(&[], is_device);
    };
    let nested_paths: Vec<FieldPath> = parts.nested.iter().map(|n| n.path.clone()).collect();
    let mut requests = parts.own.unjudged_requests(&nested_paths, is_device);
    for nested in &parts.nested {
        let of_nested = match read(nested, object) {
            Some(object) => unjudged(&object, facts, is_device),
            None => requests_in_unreadable(&nested.gvk, &nested.json, is_device),
        };
        for mut request in of_nested {
            request.field = nested.path_of(&request.field);
            requests.push(request);
        }
    }
    requests
}
