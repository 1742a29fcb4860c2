//! What an API server needs from us: admission policies that mirror the rules, and the configurations
//! that send it to the webhook.
//!
//! - `policies` makes the mirror, with `group`, `validating`, `mutating` and `variables`.
//! - `webhooks` makes the webhook configurations, with `scopes`, `entries` and `routes`.
//! - `folder` writes both to the disk of an API server, where `ownership` lets it.

mod conditions;
mod custom_resource;
mod entries;
mod entry_conditions;
mod fields;
mod folder;
mod form;
mod group;
mod left_out;
mod mutating;
mod ownership;
mod plugin;
mod policies;
mod resources;
mod routes;
mod scopes;
mod selector;
mod stream;
mod validating;
mod variables;
mod webhooks;

pub use custom_resource::CustomResource;
pub use folder::Folder;
pub use form::Form;
pub use left_out::left_out;
pub use policies::Mirror;
#[cfg(test)]
pub use routes::Routes;
pub use stream::to_yaml;
pub use webhooks::Webhook;
