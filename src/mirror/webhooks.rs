//! The two webhook configurations, one for each phase of admission.
//!
//! An item of a configuration's `webhooks` is called an entry here, since all of them lead to the same
//! webhook. Requests are divided into scopes, and each request that is worth a call goes to exactly one
//! entry of its scope: to the closed entry if an enforced rule could deny or patch it, and otherwise to
//! the open entry, whose failure is ignored.
//!
//! charts/devicegate/templates/webhooks.yaml does the same, with templates that are named after the
//! files and functions here. A test in tests/cluster/chart.rs compares the two.

use k8s_openapi::ByteString;
use k8s_openapi::api::admissionregistration::v1::{
    MutatingWebhook, MutatingWebhookConfiguration, ValidatingWebhook,
    ValidatingWebhookConfiguration, WebhookClientConfig,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use serde_json::{Value, json};
use strum::Display;

use super::custom_resource::CustomResource;
use super::entries::{Entry, Role, add_placeholders, custom_entry, scope_entries};
use super::fields::{none_if_empty, strings};
use super::form::Form;
use super::resources::MATCH_POLICY;
use super::routes::Routes;
use super::scopes::{ScopeName, mutating_scopes, validating_scopes};
use super::selector::selector;
use crate::policy::Policy;

const CONFIGURATION_NAME: &str = "devicegate";
const TIMEOUT_SECONDS: i32 = 3;

/// A phase of admission. Its name is the path of the URL, and is part of the name of each entry.
#[derive(Clone, Copy, Display)]
#[strum(serialize_all = "lowercase")]
enum Phase {
    Validate,
    Mutate,
}

/// Where and how an API server calls the webhook.
pub struct Webhook {
    /// The address, without `/validate` or `/mutate` and without a trailing slash.
    pub url: String,
    /// The CAs to trust, in PEM. Without them the API server trusts its own roots.
    pub ca_bundle: Option<Vec<u8>>,
    /// The `failurePolicy` of the closed entries: `Fail` or `Ignore`.
    pub failure_policy: String,
    pub custom_resources: Vec<CustomResource>,
}

/// The ValidatingWebhookConfiguration and the MutatingWebhookConfiguration.
pub struct Configurations {
    pub validating: Value,
    pub mutating: Value,
}

impl Webhook {
    pub fn configurations(&self, policy: &Policy, form: Form) -> Configurations {
        let routes = Routes::new();
        let validating = self.validating_entries(policy, &routes, form);
        let validating = validating
            .into_iter()
            .map(|entry| self.webhook(Phase::Validate, entry));
        let mutating = mutating_entries(policy, &routes, form);
        let mutating = mutating
            .into_iter()
            .map(|entry| into_mutating(self.webhook(Phase::Mutate, entry)));
        Configurations {
            validating: json!(ValidatingWebhookConfiguration {
                metadata: form.metadata(CONFIGURATION_NAME),
                webhooks: Some(validating.collect()),
            }),
            mutating: json!(MutatingWebhookConfiguration {
                metadata: form.metadata(CONFIGURATION_NAME),
                webhooks: Some(mutating.collect()),
            }),
        }
    }

    fn validating_entries(&self, policy: &Policy, routes: &Routes, form: Form) -> Vec<Entry> {
        let mut entries = Vec::new();
        for scope in validating_scopes(policy, !self.custom_resources.is_empty()) {
            match scope.name {
                ScopeName::Pinned | ScopeName::Enforced | ScopeName::Observed => {
                    entries.extend(scope_entries(policy, routes, &routes.validate, &scope));
                }
                ScopeName::Cluster => {
                    let route = &routes.validate_cluster;
                    entries.extend(scope_entries(policy, routes, route, &scope));
                }
                ScopeName::Selinux | ScopeName::SelinuxObserved => {
                    let route = &routes.validate_selinux;
                    entries.extend(scope_entries(policy, routes, route, &scope));
                }
                ScopeName::Custom | ScopeName::CustomObserved => {
                    entries.push(custom_entry(policy, &self.custom_resources, &scope));
                }
            }
        }
        if needs_placeholders(form) {
            let can_fail_closed = [ScopeName::Pinned, ScopeName::Enforced, ScopeName::Cluster];
            add_placeholders(&mut entries, &can_fail_closed);
        }
        entries
    }

    /// An entry as Kubernetes takes it, with the fields that both phases have.
    fn webhook(&self, phase: Phase, entry: Entry) -> ValidatingWebhook {
        let suffix = match entry.role {
            Role::Closed | Role::Placeholder => "closed",
            Role::Open => "open",
        };
        let failure_policy = match entry.role {
            Role::Closed => &self.failure_policy,
            Role::Open | Role::Placeholder => "Ignore",
        };
        // The server's view of a namespace's label can be stale, and the API server's is not.
        let highest_mode = if entry.only_warns { "/warn" } else { "" };
        ValidatingWebhook {
            name: format!("{}-{suffix}.{phase}.devicegate.io", entry.scope),
            admission_review_versions: strings(&["v1"]),
            client_config: WebhookClientConfig {
                url: Some(format!("{}/{phase}{highest_mode}", self.url)),
                ca_bundle: self.ca_bundle.clone().map(ByteString),
                service: None,
            },
            failure_policy: Some(failure_policy.to_owned()),
            match_conditions: none_if_empty(entry.conditions),
            match_policy: Some(MATCH_POLICY.to_owned()),
            namespace_selector: Some(selector(entry.requirements)),
            object_selector: Some(LabelSelector::default()),
            rules: Some(entry.rules),
            side_effects: "None".to_owned(),
            timeout_seconds: Some(TIMEOUT_SECONDS),
        }
    }
}

fn mutating_entries(policy: &Policy, routes: &Routes, form: Form) -> Vec<Entry> {
    let mut entries = Vec::new();
    for scope in mutating_scopes(policy) {
        entries.extend(scope_entries(policy, routes, &routes.mutate, &scope));
    }
    if needs_placeholders(form) {
        add_placeholders(&mut entries, &[ScopeName::Enforced]);
    }
    entries
}

/// A placeholder is there to have a CA injected into it, and nothing injects one into a static file.
fn needs_placeholders(form: Form) -> bool {
    form != Form::Static
}

/// A mutating webhook has all the fields of a validating one, and `reinvocationPolicy`.
fn into_mutating(webhook: ValidatingWebhook) -> MutatingWebhook {
    MutatingWebhook {
        name: webhook.name,
        admission_review_versions: webhook.admission_review_versions,
        client_config: webhook.client_config,
        failure_policy: webhook.failure_policy,
        match_conditions: webhook.match_conditions,
        match_policy: webhook.match_policy,
        namespace_selector: webhook.namespace_selector,
        object_selector: webhook.object_selector,
        rules: webhook.rules,
        side_effects: webhook.side_effects,
        timeout_seconds: webhook.timeout_seconds,
        reinvocation_policy: Some("IfNeeded".to_owned()),
    }
}
