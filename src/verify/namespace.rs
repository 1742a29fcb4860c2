//! What `verify` has to know of the namespace that it sends the canaries to.

use anyhow::{Context, Result};
use hyper::Method;
use serde_json::{Value, json};

use crate::cluster::{ApiError, Client, object_path};
use crate::facts::kinds::claim::TemplateFact;
use crate::facts::kinds::namespace::NAMESPACES;
use crate::facts::{FactKind, Facts};
use crate::object::{Gvk, NAMESPACE_LEVEL_ANNOTATION, Object, PODS};
use crate::policy::{ChangePolicy, Policy};
use crate::rules::support::canary;

pub struct Namespace {
    /// The namespace itself, and that the claim template which a canary names does not exist.
    pub facts: Facts,
    /// The SELinux level that the cluster gives the pods here, if the namespace does not announce it. The
    /// error says why that could not be learnt.
    pub unannounced_level: Result<Option<String>, ApiError>,
}

impl Namespace {
    pub async fn read(client: &Client, policy: &Policy, name: &str) -> Result<Self> {
        let path = object_path(&NAMESPACES.resource(), "v1", "", name);
        let answer = client.get(&path).await;
        let mut namespace = answer
            .with_context(|| format!("cannot read namespace {name:?}"))?
            .json();
        let mut facts = facts_of(&namespace)?;

        let known = facts.known();
        let mut unannounced_level = Ok(None);
        if known
            .namespace_setting::<ChangePolicy>(name, policy)
            .is_some()
            && known.selinux_defaults(name).level.is_none()
        {
            unannounced_level = level_given_to_pods(client, name).await;
        }
        // The canaries are judged by what really happens to pods here, and not by what a webhook can know.
        if let Ok(Some(level)) = &unannounced_level {
            let annotation =
                json!({"metadata": {"annotations": {NAMESPACE_LEVEL_ANNOTATION: level}}});
            json_patch::merge(&mut namespace, &annotation);
            facts = facts_of(&namespace)?;
        }
        Ok(Self {
            facts,
            unannounced_level,
        })
    }
}

fn facts_of(namespace: &Value) -> Result<Facts> {
    let json = namespace.to_string();
    let mut facts = Facts::default();
    facts.learn_from(&Object::read(Gvk::new("v1", "Namespace"), &json)?)?;
    facts.set_complete(FactKind::of::<TemplateFact>(), true);
    Ok(facts)
}

/// Makes a dry run of a Pod without SELinux options, and reads the level that admission gives it. The Pod
/// meets the restricted Pod Security level.
async fn level_given_to_pods(client: &Client, namespace: &str) -> Result<Option<String>, ApiError> {
    let restricted = json!({
        "allowPrivilegeEscalation": false,
        "capabilities": {"drop": ["ALL"]},
        "runAsNonRoot": true,
        "seccompProfile": {"type": "RuntimeDefault"},
    });
    let pod = json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": canary::NAME},
        "spec": {"containers": [{"name": "main", "image": canary::NAME, "securityContext": restricted}]},
    });
    let path = format!("{}?dryRun=All", object_path(&PODS, "v1", namespace, ""));
    let answer = client
        .send(Method::POST, &path, Some(("application/json", &pod)))
        .await;
    let admitted = answer?.json();
    let level = admitted.pointer("/spec/securityContext/seLinuxOptions/level");
    Ok(level.and_then(Value::as_str).map(str::to_owned))
}
