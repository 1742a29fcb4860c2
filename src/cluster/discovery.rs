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
}

/// What discovery says of one resource.
#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    /// Discovery lists it, or lists a version of its group that it cannot describe.
    Listed,
    NotServed,
    /// Discovery failed as a whole, or its answer was not an API server's.
    Unknown,
}

impl Client {
    /// The resources of the groups whose names `is_wanted` accepts.
    pub async fn discover(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Discovery, ApiError> {
        let api_versions = api_versions_in(&self.groups().await?, is_wanted);

        // A cluster can have hundreds of API versions, so all are asked for at once.
        let mut requests = JoinSet::new();
        for (position, api_version) in api_versions.iter().cloned().enumerate() {
            let client = self.clone();
            requests.spawn(async move { (position, client.resources_of(&api_version).await) });
        }
        let mut answers = requests.join_all().await;
        answers.sort_by_key(|(position, _)| *position);

        let mut discovery = Discovery::default();
        for (api_version, (_, answer)) in api_versions.into_iter().zip(answers) {
            match answer {
                Ok(list) => discovery.served.extend(served_in(list, &api_version)),
                Err(_) => discovery.unanswered.push(api_version),
            }
        }
        Ok(discovery)
    }

    /// Whether a list has failed only because no version serves the resource. A proxy can answer 404 for
    /// a resource that is served. RBAC forbids a request before the API server looks for its resource, so a
    /// 403 does not show that there is one.
    pub async fn does_not_serve(&self, resource: &Resource, error: &ApiError) -> bool {
        if error.is(StatusCode::NOT_FOUND) {
            return self.presence_of(resource).await != Presence::Listed;
        }
        error.is(StatusCode::FORBIDDEN) && self.is_absent_from_discovery(resource).await
    }

    /// Whether the API server has listed its resources, and this one is not among them in any version.
    pub async fn is_absent_from_discovery(&self, resource: &Resource) -> bool {
        self.presence_of(resource).await == Presence::NotServed
    }

    pub(super) async fn presence_of(&self, resource: &Resource) -> Presence {
        let groups = self.groups().await.unwrap_or_default();
        // An API server always names some groups, and a proxy's page does not.
        if groups.is_empty() {
            return Presence::Unknown;
        }
        for api_version in api_versions_in(&groups, |group| group == resource.group) {
            let Ok(list) = self.resources_of(&api_version).await else {
                return Presence::Listed;
            };
            if list.resources.iter().any(|it| it.name == resource.plural) {
                return Presence::Listed;
            }
        }
        Presence::NotServed
    }

    async fn groups(&self) -> Result<Vec<APIGroup>, ApiError> {
        let list: APIGroupList = self.get("/apis").await?.parse().unwrap_or_default();
        Ok(list.groups)
    }

    /// The resources of one API version. It is asked for only once, because an extension server that
    /// is down answers 503 for as long as one tries.
    async fn resources_of(&self, api_version: &str) -> Result<APIResourceList, ApiError> {
        let root = if api_version.contains('/') {
            "apis"
        } else {
            "api"
        };
        let answer = self.get_once(&format!("/{root}/{api_version}")).await?;
        answer.parse().map_err(|error| self.unreachable(error))
    }
}

/// The API versions of the groups whose names `is_wanted` accepts. The core group's name is empty.
fn api_versions_in(groups: &[APIGroup], is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let mut api_versions = Vec::new();
    if is_wanted("") {
        api_versions.push("v1".to_owned());
    }
    for group in groups.iter().filter(|group| is_wanted(&group.name)) {
        let with_group = |version| format!("{}/{version}", group.name);
        api_versions.extend(versions_of(group).into_iter().map(with_group));
    }
    api_versions
}

/// The resources in the list, without their subresources.
fn served_in(list: APIResourceList, api_version: &str) -> Vec<Served> {
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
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
    served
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
