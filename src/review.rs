//! The request half of an AdmissionReview, as an API server posts it or a file keeps it.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::object::{Gvk, Object, Unreadable, or_default, parse};
use crate::request::{Operation, Request, Surface, User};
use crate::text::shorten;

pub const API_VERSION: &str = "admission.k8s.io/v1";
pub const KIND: &str = "AdmissionReview";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    #[serde(borrow, default)]
    api_version: Cow<'a, str>,
    #[serde(borrow, default)]
    kind: Cow<'a, str>,
    #[serde(borrow)]
    request: Option<Review<'a>>,
}

#[derive(Deserialize)]
struct Version<'a> {
    #[serde(borrow)]
    version: Cow<'a, str>,
}

/// The objects stay JSON here, so that one which cannot be read is still answered under its uid.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Review<'a> {
    #[serde(borrow)]
    pub uid: Cow<'a, str>,
    pub kind: Gvk,
    /// What the client sent. `kind` is what it was converted to, under `matchPolicy: Equivalent`.
    #[serde(borrow)]
    request_kind: Option<Version<'a>>,
    #[serde(default, deserialize_with = "or_default")]
    sub_resource: String,
    #[serde(default, deserialize_with = "or_default")]
    pub name: String,
    #[serde(default, deserialize_with = "or_default")]
    pub namespace: String,
    pub operation: Operation,
    #[serde(default, deserialize_with = "or_default")]
    pub user_info: User,
    #[serde(default, deserialize_with = "or_default")]
    pub dry_run: bool,
    #[serde(borrow)]
    object: Option<&'a RawValue>,
    #[serde(borrow)]
    old_object: Option<&'a RawValue>,
}

impl<'a> Review<'a> {
    pub fn parse(json: &'a str) -> Result<Self, String> {
        let envelope: Envelope = parse(json).map_err(|error| format!("not an {KIND}: {error}"))?;
        if envelope.api_version != API_VERSION || envelope.kind != KIND {
            let (version, kind) = (shorten(&envelope.api_version, 80), shorten(&envelope.kind, 80));
            return Err(format!(
                "not an {KIND} of {API_VERSION}: apiVersion is {version:?} and kind is {kind:?}"
            ));
        }
        match envelope.request {
            Some(review) if (1..=1024).contains(&review.uid.len()) => Ok(review),
            Some(_) => Err(format!("the {KIND}'s request.uid is empty, or longer than 1024 bytes")),
            None => Err(format!("the {KIND} has no request")),
        }
    }

    /// The key under `request` of the object to judge.
    pub fn object_key(&self) -> &'static str {
        if self.operation == Operation::Delete { "oldObject" } else { "object" }
    }

    /// Whether any rule looks at it. If none does, its object need not even be read.
    pub fn is_judged(&self) -> bool {
        self.sub_resource.is_empty() && self.operation.is_judged_for(&self.kind)
    }

    /// Whether any rule could deny it. Nothing that goes away or sets a status is ever held up.
    pub fn is_write(&self) -> bool {
        self.is_judged() && self.operation != Operation::Delete
    }

    pub fn object(&self) -> Result<Object<'a>, Unreadable> {
        let json = if self.operation == Operation::Delete { self.old_object } else { self.object };
        let mut object =
            Object::read(self.kind.clone(), json.ok_or(Unreadable::whole("it is missing"))?.get())?;
        if !self.namespace.is_empty() {
            object.meta.namespace.clone_from(&self.namespace);
        }
        Ok(object)
    }

    /// Whether this is an UPDATE of an object that cannot be read as it is stored.
    pub fn was_unreadable(&self) -> bool {
        let old = self.old_object.filter(|_| self.operation == Operation::Update);
        old.is_some_and(|old| Object::read(self.kind.clone(), old.get()).is_err())
    }

    pub fn request(&'a self, surface: Surface, object: &'a Object<'a>) -> Request<'a> {
        Request {
            surface,
            operation: self.operation,
            version: self.request_kind.as_ref().map_or(&*self.kind.version, |kind| &kind.version),
            to_subresource: !self.sub_resource.is_empty(),
            user: &self.user_info,
            object,
            old_json: self.old_object.map(RawValue::get),
        }
    }
}
