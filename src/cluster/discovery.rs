//! Asks an API server which resources it serves, and under which names.

use hyper::StatusCode;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIGroupList, APIResourceList};
use tokio::task::JoinSet;

use super::client::Client;
use super::error::ApiError;
use crate::object::Resource;

/// A resource in one version, with the other names that kubectl takes for it.
#[derive(Clone)]
pub struct Served {
    pub resource: Resource,
    pub version: String,
    /// Its singular name and its short names.
    pub aliases: Vec<String>,
}

/// What the API server has said of some of its groups.
#[derive(Default)]
pub struct Discovery {
    /// They are in kubectl's order: by the API server's order of groups, the preferred version first.
    pub served: Vec<Served>,
    /// The API versions that gave no answer, as that of an extension server does while it is down.
    pub unanswered: Vec<String>,
    /// Whether it has named any group at all. An API server always does, and a proxy's page does not.
    has_groups: bool,
}

impl Client {
    /// The resources of the groups whose names `is_wanted` accepts.
    pub async fn discover(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Discovery, ApiError> {
        let groups: APIGroupList = self.get("/apis").await?.parse().unwrap_or_default();
        let mut api_versions = Vec::new();
        if is_wanted("") {
            api_versions.push("v1".to_owned());
        }
        for group in groups.groups.iter().filter(|group| is_wanted(&group.name)) {
            let with_group = |version| format!("{}/{version}", group.name);
            api_versions.extend(versions_of(group).into_iter().map(with_group));
        }

        // A cluster can have hundreds of API versions, so all are asked for at once.
        let mut requests = JoinSet::new();
        for (position, api_version) in api_versions.iter().cloned().enumerate() {
            let client = self.clone();
            requests.spawn(async move { (position, client.resources_of(&api_version).await) });
        }
        let mut answers = requests.join_all().await;
        answers.sort_by_key(|(position, _)| *position);

        let mut discovery = Discovery {
            has_groups: !groups.groups.is_empty(),
            ..Discovery::default()
        };
        for (api_version, (_, answer)) in api_versions.into_iter().zip(answers) {
            match answer {
                Ok(served) => discovery.served.extend(served),
                Err(_) => discovery.unanswered.push(api_version),
            }
        }
        Ok(discovery)
    }

    /// Whether a list has failed only because no version serves the resource. RBAC forbids a request
    /// before the API server looks for its resource, so a 403 does not show that there is one.
    pub async fn does_not_serve(&self, resource: &Resource, error: &ApiError) -> bool {
        if !error.is(StatusCode::FORBIDDEN) {
            return error.is(StatusCode::NOT_FOUND);
        }
        self.is_absent_from_discovery(resource).await
    }

    /// Whether the API server has listed its resources, and this one is not among them in any version.
    pub async fn is_absent_from_discovery(&self, resource: &Resource) -> bool {
        let Ok(discovery) = self.discover(|group| group == resource.group).await else {
            return false;
        };
        let mut plurals = discovery.served.iter().map(|each| each.resource.plural);
        discovery.has_groups
            && discovery.unanswered.is_empty()
            && !plurals.any(|plural| plural == resource.plural)
    }

    /// The resources of one API version, without their subresources. It is asked for only once,
    /// because an extension server that is down answers 503 for as long as one tries.
    async fn resources_of(&self, api_version: &str) -> Result<Vec<Served>, ApiError> {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let root = if group.is_empty() { "api" } else { "apis" };
        let answer = self.get_once(&format!("/{root}/{api_version}")).await?;
        let list: APIResourceList = answer.parse().map_err(|error| self.unreachable(error))?;

        // A `Resource` has static names. Only commands that end soon discover any, so they are leaked.
        let group: &'static str = group.to_owned().leak();
        let mut served = Vec::new();
        for listed in list.resources {
            if listed.name.contains('/') {
                continue;
            }
            let mut aliases = listed.short_names.unwrap_or_default();
            aliases.push(listed.singular_name);
            served.push(Served {
                resource: Resource {
                    namespaced: listed.namespaced,
                    ..Resource::namespaced(group, listed.kind.leak(), listed.name.leak())
                },
                version: version.to_owned(),
                aliases,
            });
        }
        Ok(served)
    }
}

/// The versions of a group, the preferred one first.
pub(super) fn versions_of(group: &APIGroup) -> Vec<String> {
    let mut versions: Vec<String> = Vec::new();
    for served in group.preferred_version.iter().chain(&group.versions) {
        if !versions.contains(&served.version) {
            versions.push(served.version.clone());
        }
    }
    versions
}
