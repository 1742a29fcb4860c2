//! Makes the requests of `devicegate verify`: it reads the namespace, looks for the webhook, and
//! sends each canary as a dry run.

use anyhow::{Context, Result, bail};
use hyper::Method;
use jiff::Timestamp;
use serde_json::Value;

use super::namespace::Namespace;
use super::proof::{DryRun, Proof, WebhookRegistration};
use super::response::{self, Admitted, Enforcer};
use crate::cluster::{Client, object_path};
use crate::engine::Engine;
use crate::finding::Outcome;
use crate::object::{Gvk, Object};
use crate::policy::Policy;
use crate::request::{Request, Surface, User};
use crate::rules::RULES;
use crate::rules::support::Rule;
use crate::rules::support::canary::{Canary, CanaryContext};

/// The result of sending each canary once.
pub struct Round {
    /// There is one for each rule that runs in the webhook.
    pub proofs: Vec<Proof>,
    pub webhook: WebhookRegistration,
}

/// Sends each canary to `namespace`.
pub async fn send_canaries(
    client: &Client,
    policy: &Policy,
    namespace: &str,
    now: Timestamp,
) -> Result<Round> {
    let Namespace {
        facts,
        unannounced_level,
    } = Namespace::read(client, policy, namespace).await?;
    let engine = Engine {
        policy,
        facts: facts.known(),
        now,
    };
    if engine.is_exempt(namespace, &User::default()) {
        bail!(
            "namespace {namespace} is exempt, so it can prove nothing; \
             pass another with --namespace"
        );
    }
    let mut webhook = find_webhook(client).await;
    let context = CanaryContext {
        policy,
        facts: facts.known(),
        namespace,
    };

    let mut proofs = Vec::new();
    for rule in RULES.iter().filter(|rule| rule.runs_in.webhook) {
        let Some(make_canary) = rule.canary else {
            proofs.push(Proof::without_canary(rule));
            continue;
        };
        if rule.awaits_enforcement(policy) {
            proofs.push(Proof::awaiting_enforcement(rule));
            continue;
        }
        let canary = make_canary(&context);
        let result = dry_run(client, engine, rule, &canary, namespace).await?;
        let mut proof = Proof::of(result, webhook);
        if canary.depends_on_namespace_level {
            match &unannounced_level {
                Ok(Some(level)) => proof.explain_unannounced_level(level),
                Ok(None) => {}
                Err(error) => proof.note_unknown_level(error),
            }
        }
        // A webhook from the API server's static manifests is in no list, and shows only by
        // answering.
        if proof.by == Some(Enforcer::Webhook) {
            webhook = WebhookRegistration::Registered;
        }
        proofs.push(proof);
    }
    Ok(Round { proofs, webhook })
}

async fn find_webhook(client: &Client) -> WebhookRegistration {
    match client.has_own_webhook().await {
        Ok(true) => WebhookRegistration::Registered,
        Ok(false) => WebhookRegistration::NotRegistered,
        Err(_) => WebhookRegistration::Unknown,
    }
}

async fn dry_run(
    client: &Client,
    engine: Engine<'_>,
    rule: &'static Rule,
    canary: &Canary,
    namespace: &str,
) -> Result<DryRun> {
    let api_version = canary.object.get("apiVersion").and_then(Value::as_str);
    let gvk = Gvk::new(api_version.unwrap_or_default(), canary.resource.kind);
    let expected = expected_outcome(engine, rule, canary, &gvk, namespace)?;

    let collection = object_path(&canary.resource, &gvk.version, namespace, "");
    let path = format!("{collection}?dryRun=All");
    let body = ("application/json", &canary.object);
    let result = client.send(Method::POST, &path, Some(body)).await;
    let result = result.map(|answer| Admitted {
        object: answer.json(),
        warnings: answer.warnings,
    });
    let is_patched = canary.is_patched.unwrap_or(|_| false);
    let response = response::read(result, rule.id, is_patched).context(
        "a server-side dry run failed for a reason that has nothing to do with devicegate's \
                  rules",
    )?;
    Ok(DryRun {
        rule,
        gvk,
        expected,
        may_be_unknown: rule.is_new() && !engine.policy.names_rule(rule.id),
        response,
    })
}

/// What the canary's rule decides for it under the policy.
fn expected_outcome(
    engine: Engine,
    rule: &Rule,
    canary: &Canary,
    gvk: &Gvk,
    namespace: &str,
) -> Result<Option<Outcome>> {
    let json = canary.object.to_string();
    let mut object = Object::read(gvk.clone(), &json)?;
    object.meta.namespace = namespace.to_owned();
    // On files, validating and mutating rules both run. Each of the webhook's surfaces runs only
    // one kind.
    let request = Request::create(Surface::Files, &object);
    let decision = engine.decide_with_rules(&request, |other| other.id == rule.id);
    Ok(decision.outcome())
}
