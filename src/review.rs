//! The request half of an AdmissionReview, as an API server posts it or a file keeps it.
//!
//! kube's `AdmissionReview` builds a tree of each object in it, which costs several times as much.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use crate::object::{Gvk, Object, PODS, Unreadable, optional, or_default, parse};
use crate::request::{CONTAINER_SUBRESOURCES, Operation, Request, Surface, User};
use crate::text::shorten;

pub const API_VERSION: &str = "admission.k8s.io/v1";
pub const KIND: &str = "AdmissionReview";

/// The answer repeats the uid, so its length is bounded.
const MAX_UID_BYTES: usize = 1024;

pub struct Review<'a> {
    pub uid: String,
    pub kind: Gvk,
    pub operation: Operation,
    pub details: Details<'a>,
    /// For a DELETE, this is the object that would be deleted. A review whose object cannot be read
    /// is still a review, and is answered under its uid.
    pub object: Result<Object<'a>, Unreadable>,
}

/// A review's `request`, without its `uid`, `kind` and `operation`. It may leave out any of these.
#[derive(Default)]
pub struct Details<'a> {
    pub name: String,
    pub namespace: String,
    pub user: User,
    pub dry_run: bool,
    pub sub_resource: String,
    pub old_json: Option<&'a str>,
    /// What the client sent. Under `matchPolicy: Equivalent`, `kind` is what it was converted to.
    request_kind: Option<RequestKind<'a>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a mapping")]
struct RequestKind<'a> {
    #[serde(borrow)]
    version: Cow<'a, str>,
}

impl<'a> Review<'a> {
    /// Reads an AdmissionReview, or says why the text is none.
    pub fn parse(json: &'a str) -> Result<Self, String> {
        let written: WrittenReview = parse(json)
            .map_err(|error| format!("not an {KIND}: {}", cause_of_failure(json, &error)))?;
        if written.api_version != API_VERSION || written.kind != KIND {
            return Err(format!(
                "not an {KIND} of {API_VERSION}: apiVersion is {:?} and kind is {:?}",
                shorten(&written.api_version, 80),
                shorten(&written.kind, 80),
            ));
        }
        match written.request {
            Some(request) => request.into_review(),
            None => Err(format!("the {KIND} has no request")),
        }
    }

    /// The key under `request` that holds [`Self::object`].
    pub fn object_key(&self) -> &'static str {
        if self.operation == Operation::Delete {
            "oldObject"
        } else {
            "object"
        }
    }

    /// Whether it changes the containers of a running pod, through a subresource.
    pub fn changes_containers(&self) -> bool {
        self.operation == Operation::Update
            && is_container_subresource(&self.kind, &self.details.sub_resource)
    }

    /// The request for the engine. `object` is this review's own.
    pub fn request(&'a self, surface: Surface, object: &'a Object<'a>) -> Request<'a> {
        let version: &str = match &self.details.request_kind {
            Some(request_kind) => &request_kind.version,
            None => &self.kind.version,
        };
        Request {
            operation: self.operation,
            version,
            user: &self.details.user,
            old_json: self.details.old_json,
            is_for_subresource: !self.details.sub_resource.is_empty(),
            ..Request::create(surface, object)
        }
    }
}

fn is_container_subresource(kind: &Gvk, sub_resource: &str) -> bool {
    PODS.serves(kind) && CONTAINER_SUBRESOURCES.contains(&sub_resource)
}

/// A syntax error is named by its line and column, and a wrong value by its field.
fn cause_of_failure(json: &str, error: &Unreadable) -> String {
    match serde_json::from_str::<IgnoredAny>(json) {
        Err(syntax_error) => syntax_error.to_string(),
        Ok(_) => error.to_string(),
    }
}

/// An AdmissionReview as it is written.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a mapping")]
struct WrittenReview<'a> {
    api_version: String,
    kind: String,
    #[serde(borrow, deserialize_with = "optional")]
    request: Option<WrittenRequest<'a>>,
}

/// Its objects stay text at first, because `kind` tells how to read them and may come later.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a mapping")]
struct WrittenRequest<'a> {
    #[serde(deserialize_with = "or_default")]
    uid: String,
    kind: Option<Gvk>,
    operation: Option<Operation>,
    #[serde(deserialize_with = "or_default")]
    name: String,
    #[serde(deserialize_with = "or_default")]
    namespace: String,
    #[serde(deserialize_with = "or_default")]
    user_info: User,
    #[serde(deserialize_with = "or_default")]
    dry_run: bool,
    #[serde(borrow)]
    request_kind: Option<RequestKind<'a>>,
    #[serde(deserialize_with = "or_default")]
    sub_resource: String,
    #[serde(borrow)]
    object: Option<&'a RawValue>,
    #[serde(borrow)]
    old_object: Option<&'a RawValue>,
}

impl<'a> WrittenRequest<'a> {
    fn into_review(mut self) -> Result<Review<'a>, String> {
        if self.uid.is_empty() || self.uid.len() > MAX_UID_BYTES {
            return Err(format!(
                "the {KIND}'s request.uid is missing, empty, or longer than {MAX_UID_BYTES} bytes"
            ));
        }
        let missing = |key: &str| format!("the {KIND} has no request.{key}");
        let kind = self.kind.take().ok_or_else(|| missing("kind"))?;
        let operation = self.operation.ok_or_else(|| missing("operation"))?;
        Ok(Review {
            object: self.read_object(&kind, operation),
            uid: self.uid,
            kind,
            operation,
            details: Details {
                name: self.name,
                namespace: self.namespace,
                user: self.user_info,
                dry_run: self.dry_run,
                sub_resource: self.sub_resource,
                old_json: self.old_object.map(RawValue::get),
                request_kind: self.request_kind,
            },
        })
    }

    fn read_object(&self, kind: &Gvk, operation: Operation) -> Result<Object<'a>, Unreadable> {
        if !self.sub_resource.is_empty() && !is_container_subresource(kind, &self.sub_resource) {
            return Err(Unreadable::whole("no rule reads this subresource"));
        }
        let json = if operation == Operation::Delete {
            self.old_object
        } else {
            self.object
        };
        let json = json.ok_or_else(|| Unreadable::whole("it is missing"))?;
        let mut object = Object::read(kind.clone(), json.get())?;
        // A new object may leave its namespace to the request.
        if !self.namespace.is_empty() {
            object.meta.namespace.clone_from(&self.namespace);
        }
        Ok(object)
    }
}
