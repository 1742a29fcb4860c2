//! The objects of `--given`, among which the object in question may be.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::name::Name;
use super::reader::Stored;
use crate::check::{Given, unreadable_given};
use crate::facts::GivenSupply;
use crate::facts::kinds::namespace::NAMESPACES;
use crate::manifest::Manifest;
use crate::object::{Gvk, Object, Resource, Unreadable};

pub struct Files<'a> {
    pub given: &'a Given,
    /// The namespace of the objects that have none.
    pub namespace: &'a str,
}

impl Files<'_> {
    fn has(&self, resource: Resource) -> bool {
        let mut manifests = self.given.manifests.iter();
        manifests.any(|manifest| resource.serves(&manifest.gvk))
    }

    pub fn has_namespaces(&self) -> bool {
        self.has(NAMESPACES.resource())
    }

    pub fn supply(&self) -> Option<GivenSupply> {
        self.given.supply()
    }

    /// Calls `visit` with each object, in the order of the files.
    pub fn visit(&self, mut visit: impl FnMut(&Object) -> Result<(), Unreadable>) -> Result<()> {
        for manifest in &self.given.manifests {
            visit(&self.read(manifest)?).map_err(|error| unreadable_given(manifest, &error))?;
        }
        Ok(())
    }

    /// The object that has the name, with its namespace. Any namespace will do unless one is wanted.
    pub fn find(&self, name: &Name, wanted: Option<&str>) -> Result<Option<(String, Stored)>> {
        let mut by_namespace = BTreeMap::new();
        for manifest in &self.given.manifests {
            if manifest.is_kustomize_patch || !name.names_kind(&manifest.gvk) {
                continue;
            }
            let object = self.read(manifest)?;
            let namespace = &object.meta.namespace;
            if object.meta.name() == name.object && wanted.is_none_or(|wanted| wanted == namespace)
            {
                by_namespace.insert(namespace.clone(), Stored::of(&object));
            }
        }
        if by_namespace.len() > 1 {
            bail!(
                "the given objects have {name} in the namespaces {}; choose one with --namespace",
                Vec::from_iter(by_namespace.into_keys()).join(", ")
            );
        }
        Ok(by_namespace.pop_first())
    }

    fn read<'m>(&self, manifest: &'m Manifest) -> Result<Object<'m>> {
        let mut object = Object::read(Gvk::clone(&manifest.gvk), &manifest.json)
            .map_err(|error| unreadable_given(manifest, &error))?;
        object.is_kustomize_patch = manifest.is_kustomize_patch;
        if object.meta.namespace.is_empty() {
            object.meta.namespace = self.namespace.to_owned();
        }
        Ok(object)
    }
}
