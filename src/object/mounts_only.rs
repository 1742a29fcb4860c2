//! Trims a Pod to its identity and to what decides how its volumes are mounted. An audit has to keep tens
//! of thousands of pods until it can compare them, and as such JSON each takes a fifth of the memory.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::any_kind::Object;

/// A value that is copied as it is.
type Kept<'a> = Option<&'a RawValue>;

#[derive(Deserialize, Serialize)]
struct TrimmedPod<'a> {
    #[serde(borrow)]
    metadata: Metadata<'a>,
    spec: Spec<'a>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Metadata<'a> {
    #[serde(borrow)]
    name: Kept<'a>,
    namespace: Kept<'a>,
    uid: Kept<'a>,
    labels: Kept<'a>,
    owner_references: Kept<'a>,
    creation_timestamp: Kept<'a>,
    deletion_timestamp: Kept<'a>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Spec<'a> {
    #[serde(borrow)]
    containers: Option<Vec<Container<'a>>>,
    init_containers: Option<Vec<Container<'a>>>,
    ephemeral_containers: Option<Vec<Container<'a>>>,
    volumes: Kept<'a>,
    security_context: Kept<'a>,
    os: Kept<'a>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Container<'a> {
    #[serde(borrow)]
    name: Kept<'a>,
    volume_mounts: Kept<'a>,
    security_context: Kept<'a>,
}

impl Object<'_> {
    /// The JSON of a Pod without all that its mounts do not depend on. Every field keeps its path.
    pub fn mounts_only(&self) -> Box<str> {
        let trimmed = self.view::<TrimmedPod>();
        let json = trimmed.and_then(|pod| serde_json::to_string(&pod).ok());
        json.as_deref().unwrap_or(self.json()).into()
    }
}
