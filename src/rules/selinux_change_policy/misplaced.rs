//! Finds `seLinuxChangePolicy` where Kubernetes does not know it, and moves it to its place.

use serde_json::{Value, json};

use crate::field::{Edit, FieldPath, Step};
use crate::finding::Fix;
use crate::object::{CUSTOM_WORKLOADS, Object, Pod, WORKLOADS, visit_mappings};
use crate::policy::{ChangePolicy, LabelValue};
use crate::rules::support::Findings;

pub const FIELD: &str = "seLinuxChangePolicy";

/// Reads a value in any case, and with any white space around it.
pub fn parse_leniently(text: &str) -> Option<ChangePolicy> {
    let mut policies = ChangePolicy::all().into_iter();
    policies.find(|policy| policy.name().eq_ignore_ascii_case(text.trim()))
}

/// A key in the object that spells the field's name, in any case and in any place.
struct Occurrence {
    path: FieldPath,
    /// The policy that its value stands for, if it stands for one.
    policy: Option<ChangePolicy>,
}

pub fn report_misplaced_fields(pod: &Pod, object: &Object, findings: &mut Findings) {
    let occurrences = find_occurrences(pod, object);
    let Some(first) = occurrences.first() else {
        return;
    };
    let all_agree = occurrences.iter().all(|other| other.policy == first.policy);
    let right_path = pod.change_policy_path();
    for occurrence in &occurrences {
        if occurrence.path == right_path {
            continue;
        }
        let fix = match occurrence.policy {
            Some(policy) if all_agree => {
                Fix::Edits(edits_to_move(&occurrence.path, policy, pod, object))
            }
            _ => Fix::Unsafe("it is not clear which value is meant".to_owned()),
        };
        let message = "Kubernetes knows no such field, and refuses or drops it";
        findings
            .add(occurrence.path.clone(), message)
            .hint(format!("write it as {right_path}"))
            .fix(fix);
    }
}

fn find_occurrences(pod: &Pod, object: &Object) -> Vec<Occurrence> {
    let mut occurrences = Vec::new();
    if !object.may_have_key_in_any_case(FIELD) {
        return occurrences;
    }
    visit_mappings(object.value(), &mut |mapping| {
        for (key, value) in mapping.entries {
            if key.eq_ignore_ascii_case(FIELD) && is_kubernetes_struct(mapping.path, pod, object) {
                occurrences.push(Occurrence {
                    path: mapping.path.clone().key(key),
                    policy: value.as_str().and_then(parse_leniently),
                });
            }
        }
    });
    occurrences
}

/// Whether a mapping is one of the structs in which the field can be a mistake. Any other mapping
/// may be free-form, as a selector is, and then the key is the user's own.
fn is_kubernetes_struct(mapping: &FieldPath, pod: &Pod, object: &Object) -> bool {
    let is_built_in = object.gvk.is_among(&WORKLOADS);
    let Some(in_pod_spec) = mapping.steps().strip_prefix(pod.path.steps()) else {
        return is_built_in && is_workload_struct(&keys_of(mapping.steps()));
    };
    let keys = keys_of(in_pod_spec);
    if is_built_in {
        return is_pod_spec_struct(&keys);
    }
    // A custom resource can add fields of its own to a pod spec.
    let is_always_kubernetes = matches!(
        keys.first(),
        None | Some(&("securityContext" | "containers" | "initContainers"))
    );
    is_always_kubernetes && is_certainly_a_pod_spec(pod, object) && is_pod_spec_struct(&keys)
}

/// The keys on a path, without its indexes.
fn keys_of(steps: &[Step]) -> Vec<&str> {
    let mut keys = Vec::new();
    for step in steps {
        if let Step::Key(key) = step {
            keys.push(&**key);
        }
    }
    keys
}

/// Whether these keys lead from a built-in workload to a struct outside its pod spec.
fn is_workload_struct(keys: &[&str]) -> bool {
    match keys {
        [] | ["strategy" | "updateStrategy"] => true,
        [
            "spec" | "template" | "jobTemplate" | "volumeClaimTemplates",
            rest @ ..,
        ] => is_workload_struct(rest),
        [key, rest @ ..] => is_like_security_context(key) && is_security_context_struct(rest),
    }
}

/// Whether these keys lead from a pod spec to a struct.
fn is_pod_spec_struct(keys: &[&str]) -> bool {
    match keys {
        [] | ["volumes" | "tolerations" | "resourceClaims" | "imagePullSecrets"] => true,
        ["affinity" | "os" | "resources"] => true,
        // Every kind of volume is a struct. Its free-form maps are further down.
        ["volumes", _] => true,
        [
            "containers" | "initContainers" | "ephemeralContainers",
            rest @ ..,
        ] => is_container_struct(rest),
        [key, rest @ ..] => is_like_security_context(key) && is_security_context_struct(rest),
    }
}

/// Whether these keys lead from a container to a struct.
fn is_container_struct(keys: &[&str]) -> bool {
    match keys {
        [] | ["volumeMounts" | "volumeDevices" | "resources" | "env" | "envFrom" | "ports"] => true,
        ["livenessProbe" | "readinessProbe" | "startupProbe" | "lifecycle"] => true,
        [key, rest @ ..] => is_like_security_context(key) && is_security_context_struct(rest),
    }
}

/// Whether these keys lead from a security context to a struct.
fn is_security_context_struct(keys: &[&str]) -> bool {
    const STRUCTS: [&str; 6] = [
        "seLinuxOptions",
        "seccompProfile",
        "appArmorProfile",
        "windowsOptions",
        "capabilities",
        "sysctls",
    ];
    match keys {
        [] => true,
        [key] => STRUCTS.iter().any(|name| name.eq_ignore_ascii_case(key)),
        _ => false,
    }
}

/// Helm charts call it `podSecurityContext`, and that name gets copied into manifests.
fn is_like_security_context(key: &str) -> bool {
    key.eq_ignore_ascii_case("securityContext") || key.eq_ignore_ascii_case("podSecurityContext")
}

/// A mapping in a custom resource may have containers and yet a schema of its own.
fn is_certainly_a_pod_spec(pod: &Pod, object: &Object) -> bool {
    let is_named_as_pod_spec = match pod.path.split_key() {
        Some((_, "podSpec")) => true,
        // The `spec` at the top is the resource's own.
        Some((parent, "spec")) => !parent.steps().is_empty(),
        _ => false,
    };
    is_named_as_pod_spec || object.gvk.is_among(&CUSTOM_WORKLOADS)
}

/// The edits that move a misplaced field to the pod's security context.
fn edits_to_move(from: &FieldPath, policy: ChangePolicy, pod: &Pod, object: &Object) -> Vec<Edit> {
    let remove = Edit::Remove(from.clone());
    if pod.change_policy().is_some() {
        return vec![remove];
    }
    let context_path = pod.path.join("securityContext");
    if from
        .split_key()
        .is_some_and(|(parent, _)| parent == context_path)
    {
        // It is in the right place, and only its case is wrong.
        return vec![Edit::Rename(from.clone(), FIELD)];
    }
    match object.field(&context_path) {
        // A field in the pod spec itself can stay on its line, with its comments, one level down.
        None if *from == pod.path.join(FIELD) => {
            vec![Edit::Nest(context_path, vec![FIELD.to_owned()])]
        }
        Some(Value::Object(_)) => {
            let set = Edit::Set(pod.change_policy_path(), policy.name().into());
            vec![set, remove]
        }
        _ => vec![
            Edit::Set(context_path, json!({FIELD: policy.name()})),
            remove,
        ],
    }
}
