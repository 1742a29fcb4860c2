//! Nodes, for the devices of their plugins and for the labels and taints that decide who gets them.

use std::sync::Arc;

use k8s_openapi::api::core::v1;

use crate::facts::fact::{Fact, Source};
use crate::facts::known::KnownFacts;
use crate::object::{Node, Object, Resource, Unreadable};

pub const NODES: Resource = Resource::of::<v1::Node>();

pub struct NodeFact(pub Arc<Node>);

impl Fact for NodeFact {
    const RESOURCE: Resource = NODES;
    const SOURCE: Source = Source::WatchedIfAllowed;
    const IS_PART_OF_SUPPLY: bool = true;

    fn read(object: &Object) -> Result<Option<Self>, Unreadable> {
        Ok(Some(Self(Arc::new(Node::read(object)?))))
    }

    fn is_same_as(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<'a> KnownFacts<'a> {
    pub fn node(self, name: &str) -> Option<&'a Node> {
        self.get("", name).map(|NodeFact(node)| &**node)
    }

    pub fn nodes(self) -> impl Iterator<Item = &'a Node> {
        self.all().map(|NodeFact(node)| &**node)
    }
}
