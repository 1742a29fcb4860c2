//! Lists a resource a page at a time, so that no more than a page is ever held.
//!
//! Each object is handed on as JSON text, for the narrow views in `object` to read. A page of
//! k8s-openapi's types would hold every field of 500 objects, which takes far more memory.

use hyper::StatusCode;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, ListMeta};
use kube::api::ListParams;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::client::Client;
use super::discovery::versions_of;
use super::error::ApiError;
use super::paths::collection;
use crate::facts::{FactKind, Source};
use crate::object::{Gvk, List, Resource, WORKLOADS};

const PAGE_SIZE: u32 = 500;
/// How often [`Client::collect`] begins a list that keeps expiring.
const COLLECT_ATTEMPTS: usize = 3;

/// Which objects to list. An empty field selects everything.
#[derive(Clone, Copy, Default)]
pub struct Scope<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    /// A label selector.
    pub labels: &'a str,
    /// A field selector. It counts only without a name.
    pub fields: &'a str,
}

impl Scope<'_> {
    fn list_params(&self) -> ListParams {
        let mut params = ListParams::default().limit(PAGE_SIZE);
        if !self.name.is_empty() {
            params = params.fields(&format!("metadata.name={}", self.name));
        } else if !self.fields.is_empty() {
            params = params.fields(self.fields);
        }
        if !self.labels.is_empty() {
            params = params.labels(self.labels);
        }
        params
    }
}

/// The API version and the resourceVersion of a finished list, from which a watch can go on.
pub struct Listed {
    pub gvk: Gvk,
    pub resource_version: String,
}

#[derive(Deserialize)]
struct Page<'a> {
    #[serde(default)]
    kind: String,
    metadata: ListMeta,
    #[serde(borrow, default)]
    items: List<&'a RawValue>,
}

impl Page<'_> {
    /// The kind of a resource that was named on the command line is known only from its list.
    fn item_gvk(&self, requested: &Gvk) -> Gvk {
        let mut gvk = requested.clone();
        if gvk.kind.is_empty() {
            let item_kind = self.kind.strip_suffix("List").unwrap_or_default();
            gvk.kind = item_kind.to_owned();
        }
        gvk
    }
}

impl Client {
    /// Calls `visit` with every object's JSON. It fails with 404 if no version serves the resource,
    /// and with 410 if the list has grown too old to finish.
    pub async fn list(
        &self,
        resource: &Resource,
        scope: Scope<'_>,
        mut visit: impl FnMut(&Gvk, &str),
    ) -> Result<Listed, ApiError> {
        for version in self.versions_to_try(resource).await? {
            let gvk = Gvk {
                group: resource.group.to_owned(),
                version,
                kind: resource.kind.to_owned(),
            };
            match self.list_version(resource, gvk, scope, &mut visit).await {
                // A version of a group need not serve all of the group's resources.
                Err(error) if error.is(StatusCode::NOT_FOUND) => continue,
                result => return result,
            }
        }
        let message = "the cluster does not serve it, or a proxy answers 404 for it".to_owned();
        Err(ApiError::refused(StatusCode::NOT_FOUND, message))
    }

    /// Adds every object's JSON to a new collection. A list that expires is begun again with another,
    /// so the result shows the resource at one moment.
    pub async fn collect<T: Default>(
        &self,
        resource: &Resource,
        scope: Scope<'_>,
        mut add: impl FnMut(&mut T, &Gvk, &str),
    ) -> Result<T, ApiError> {
        let mut attempt = 1;
        loop {
            let mut collection = T::default();
            let visit = |gvk: &Gvk, json: &str| add(&mut collection, gvk, json);
            match self.list(resource, scope, visit).await {
                Ok(_) => return Ok(collection),
                Err(error) if error.is(StatusCode::GONE) && attempt < COLLECT_ATTEMPTS => {
                    attempt += 1;
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// The versions of a resource's group, the preferred one first.
    async fn versions_to_try(&self, resource: &Resource) -> Result<Vec<String>, ApiError> {
        if is_served_as_v1(resource) {
            return Ok(vec!["v1".to_owned()]);
        }
        let answer = self.get(&format!("/apis/{}", resource.group)).await?;
        let group: APIGroup = answer.parse().unwrap_or_default();
        Ok(versions_of(&group))
    }

    async fn list_version(
        &self,
        resource: &Resource,
        gvk: Gvk,
        scope: Scope<'_>,
        visit: &mut impl FnMut(&Gvk, &str),
    ) -> Result<Listed, ApiError> {
        let collection = collection(resource, &gvk.version, scope.namespace);
        let mut params = scope.list_params();
        loop {
            let answer = self.execute(collection.list(&params)?).await?;
            let page: Page = serde_json::from_slice(&answer.body).map_err(|error| {
                self.unreachable(anyhow::anyhow!(
                    "the API server's answer is not a list: {error}"
                ))
            })?;
            let item_gvk = page.item_gvk(&gvk);
            for item in page.items.iter() {
                visit(&item_gvk, item.get());
            }
            let continue_token = page.metadata.continue_.unwrap_or_default();
            if continue_token.is_empty() {
                return Ok(Listed {
                    gvk,
                    resource_version: page.metadata.resource_version.unwrap_or_default(),
                });
            }
            params.continue_token = Some(continue_token);
        }
    }
}

/// Whether we know the resource to be built in and stable, which saves a request for discovery.
fn is_served_as_v1(resource: &Resource) -> bool {
    let fact_kind = FactKind::of_resource(resource);
    let is_built_in_fact = fact_kind.is_some_and(|kind| kind.source() == Source::Watched);
    resource.group.is_empty() || WORKLOADS.contains(resource) || is_built_in_fact
}
