//! The objects of `--given`. They stand for the cluster: they are facts, and are not judged.

use std::path::PathBuf;
use std::slice;

use anyhow::{Result, anyhow, bail};
use rayon::prelude::*;

use super::checker::Checker;
use super::surroundings::gives_facts;
use crate::facts::kinds::node::{NODES, NodeFact};
use crate::facts::kinds::taint_rule::TaintRuleFact;
use crate::facts::{AnyFact, FactKind, Facts, GivenSupply};
use crate::manifest::{Inputs, Manifest};
use crate::notice::Notice;
use crate::object::{Object, Resource, Unreadable, dra};

#[derive(Default)]
pub struct Given {
    pub manifests: Vec<Manifest>,
}

impl Given {
    /// Fails unless every path can be read whole and holds some object. A part of a supply would make
    /// pods seem not to fit.
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let mut manifests = Vec::new();
        for path in paths {
            let inputs = Inputs::open(slice::from_ref(path));
            if let Some(failure) = inputs.failures.first() {
                bail!("cannot use --given: {failure}");
            }
            if let Some(notice) = inputs.notices.iter().find(|it| it.is_about_unjudged) {
                bail!("cannot use --given: {notice}");
            }
            if inputs.manifests.is_empty() {
                bail!(
                    "cannot use --given: {} holds no Kubernetes object, or is a List that has lost its end",
                    path.display()
                );
            }
            manifests.extend(inputs.manifests);
        }
        Ok(Self { manifests })
    }

    /// How much of a cluster's supply the objects are.
    pub fn supply(&self) -> Option<GivenSupply> {
        supply_among(self.manifests.iter())
    }

    /// Slices are given in order to be a supply, so the user must learn it if they are not.
    pub fn notice(&self) -> Option<Notice> {
        let has = |resource: Resource| self.manifests.iter().any(|it| resource.serves(&it.gvk));
        if !has(dra::SLICES) || self.supply().is_some() {
            return None;
        }
        let missing = if has(NODES) { "DeviceClass" } else { "Node" };
        Some(Notice::about_unjudged(format!(
            "--given has ResourceSlices but no {missing}, so no pod is compared with the devices; \
             `devicegate snapshot` saves all that is needed"
        )))
    }
}

/// The error for a given object that cannot be read.
pub fn unreadable_given(manifest: &Manifest, error: &Unreadable) -> anyhow::Error {
    let file = &manifest.file;
    let line = file.source.position(manifest.document.start).line;
    let error = error.clone().below(&manifest.within);
    let kind = &manifest.gvk.kind;
    anyhow!(
        "cannot use --given: {}:{line}: cannot read a {kind}: {error}",
        file.name
    )
}

/// A fact from a given object.
struct GivenFact {
    fact: AnyFact,
    /// Whether it counts even if a manifest of the same name is being checked.
    outlasts_manifest: bool,
}

impl Checker<'_> {
    /// Adds the given objects to the facts. A manifest that is being checked is about to replace the
    /// given object of its name, so it counts instead. There are three exceptions:
    ///
    /// - A manifest only adds labels to a Node.
    /// - A ResourceClaim keeps its devices when it is applied again.
    /// - A DeviceTaintRule is usually kept in a repository to be applied during maintenance. So only a
    ///   given one taints devices, and only if no manifest changes it.
    pub fn with_given(mut self, given: &Given) -> Result<Self> {
        let facts: Vec<Result<Option<GivenFact>>> = (given.manifests.par_iter())
            .map(|manifest| self.read_given(manifest))
            .collect();
        let facts: Vec<Option<GivenFact>> = facts.into_iter().collect::<Result<_>>()?;
        let (lasting, others): (Vec<GivenFact>, Vec<GivenFact>) =
            (facts.into_iter().flatten()).partition(|given| given.outlasts_manifest);

        // Of two given objects with one name, the later one counts.
        let known = &mut self.surroundings.facts;
        for GivenFact { fact, .. } in lasting {
            known.learn(fact);
        }
        let mut checked_taint_rules = Facts::default();
        known.swap(FactKind::of::<TaintRuleFact>(), &mut checked_taint_rules);
        for GivenFact { fact, .. } in others.into_iter().rev() {
            if !known.knows_of(&fact) && !checked_taint_rules.contradicts(&fact) {
                known.learn(fact);
            }
        }
        self.surroundings.notices.extend(given.notice());
        Ok(self.with_supply_among(given.manifests.iter()))
    }

    fn given_fact(&self, mut object: Object) -> Result<Option<GivenFact>, Unreadable> {
        if !gives_facts(&object) {
            return Ok(None);
        }
        let is_node = NODES.serves(&object.gvk);
        let checked = self.surroundings.facts.known();
        if is_node && let Some(NodeFact(manifest)) = checked.get("", object.meta.name()) {
            let mut labels = manifest.labels();
            labels.add_missing(&object.meta.labels);
            object.meta.labels = labels;
        }
        let is_allocated = |claim: dra::Claim| claim.status.allocation.is_some();
        let outlasts_manifest =
            is_node || (dra::CLAIMS.serves(&object.gvk) && object.view().is_some_and(is_allocated));
        Ok(AnyFact::of(&object)?.map(|fact| GivenFact {
            fact,
            outlasts_manifest,
        }))
    }

    fn read_given(&self, manifest: &Manifest) -> Result<Option<GivenFact>> {
        let object = self.object_unchecked(manifest);
        let fact = object.and_then(|object| self.given_fact(object));
        fact.map_err(|error| unreadable_given(manifest, &error))
    }

    /// If these manifests include Nodes, the facts hold the cluster's whole supply.
    pub fn with_supply_among<'m>(
        mut self,
        given: impl Iterator<Item = &'m Manifest> + Clone,
    ) -> Self {
        self.surroundings.facts.given_supply = supply_among(given);
        self
    }
}

fn supply_among<'m>(given: impl Iterator<Item = &'m Manifest> + Clone) -> Option<GivenSupply> {
    let has = |resource: Resource| given.clone().any(|it| resource.serves(&it.gvk));

    match (has(NODES), has(dra::CLASSES), has(dra::SLICES)) {
        (true, true, _) => Some(GivenSupply::Whole),
        (true, false, false) => Some(GivenSupply::NodesOnly),
        // A driver's slices without any class have been listed without the classes.
        (true, false, true) | (false, ..) => None,
    }
}
