//! Gathers the evidence from a cluster and from the given files. A cluster can be large, so it is
//! asked only for what the waiting pods call for.

use anyhow::Result;

use super::controller::Controller;
use super::family::Family;
use super::files::Files;
use super::member::PodStage;
use super::reader::Reader;
use crate::cluster::Scope;
use crate::facts::kinds::node::NODES;
use crate::facts::kinds::quota::QUOTAS;
use crate::facts::{AnyFact, FactKind, Facts};
use crate::object::{EVENTS, Object, PODS, PodProgress, Resource, Unreadable, dra};
use crate::waiting::{Events, Evidence, SupplySource};

/// What is worth reading.
#[derive(Default)]
struct Needs {
    events_and_quotas: bool,
    claims: bool,
    supply: bool,
    /// Only pods show which devices of a plugin are in use.
    all_pods: bool,
}

impl Needs {
    fn of(root: &Object, family: &Family) -> Result<Self, Unreadable> {
        let namespace = &root.meta.namespace;
        let mut needs = Self::default();
        if dra::CLAIMS.serves(&root.gvk) {
            needs.claims = true;
            needs.supply = root.read_as::<dra::Claim>()?.status.allocation.is_none();
        }
        for owner in family.owners() {
            let controller = Controller {
                object: &owner.stored.read(namespace)?,
                descendants: &owner.descendants,
            };
            needs.events_and_quotas |= controller.may_lack_pods();
        }
        for member in family.members() {
            if let (Some(PodStage::Waiting), Some(stored)) = (member.stage, &member.stored) {
                needs.add_pod(&stored.read(namespace)?)?;
            }
        }
        Ok(needs)
    }

    fn add_pod(&mut self, object: &Object) -> Result<(), Unreadable> {
        let progress: PodProgress = object.read_as()?;
        let waits_for_a_node = progress.node().is_none() && progress.gates().is_empty();
        self.events_and_quotas = true;
        for pod in &object.pods {
            self.claims |= !pod.spec.resource_claims.is_empty();
            self.supply |= waits_for_a_node && pod.asks_for_devices();
            self.all_pods |= waits_for_a_node && pod.extended_resources().next().is_some();
        }
        Ok(())
    }
}

pub fn from_files(namespace: &str, files: &Files) -> Result<Evidence> {
    let mut evidence = Evidence {
        is_from_files: true,
        ..Evidence::default()
    };
    add_given(&mut evidence, files, |_| true)?;
    files.visit(|object| {
        if EVENTS.serves(&object.gvk) && object.meta.namespace == namespace {
            evidence.events.add(object)?;
        }
        Ok(())
    })?;
    // A list of some kinds proves nothing about the others. A snapshot has Namespaces.
    evidence.has_every_claim = files.supply().is_some() && files.has_namespaces();
    evidence.has_every_template = evidence.has_every_claim;
    Ok(evidence)
}

pub async fn from_cluster(
    root: &Object<'_>,
    family: &Family,
    files: &Files<'_>,
    reader: &mut Reader<'_>,
) -> Result<Evidence> {
    let needs = Needs::of(root, family)?;
    let mut evidence = Evidence::default();
    let mut own = OwnFacts::default();
    if needs.events_and_quotas {
        let warnings = Scope {
            fields: "type=Warning",
            ..reader.here()
        };
        let events = reader.list(&EVENTS, warnings, Events::add).await?;
        evidence.events = events.unwrap_or_default();
        own.list(QUOTAS, reader).await?;
    }
    if needs.claims {
        evidence.has_every_template = own.list(dra::TEMPLATES, reader).await?;
        evidence.has_every_claim = own.list(dra::CLAIMS, reader).await?;
    }
    if needs.supply && files.supply().is_none() {
        add_supply(&mut evidence, needs.all_pods, reader).await?;
    }

    // A snapshot is older than the pod that waits, so what the namespace shows now replaces it.
    add_given(&mut evidence, files, |object| {
        object.meta.namespace != reader.namespace || !object.gvk.is_among(&own.resources)
    })?;
    for fact in own.facts {
        if !evidence.facts.knows_of(&fact) {
            evidence.facts.learn(fact);
        }
    }
    evidence.notices = reader.notices();
    Ok(evidence)
}

/// What the namespace itself has shown.
#[derive(Default)]
struct OwnFacts {
    resources: Vec<Resource>,
    facts: Vec<AnyFact>,
}

impl OwnFacts {
    /// Returns whether the resource could be listed.
    async fn list(&mut self, resource: Resource, reader: &mut Reader<'_>) -> Result<bool> {
        let add = |facts: &mut Vec<AnyFact>, object: &Object| {
            facts.extend(AnyFact::of(object)?);
            Ok(())
        };
        let Some(facts) = reader.list(&resource, reader.here(), add).await? else {
            return Ok(false);
        };
        self.resources.push(resource);
        self.facts.extend(facts);
        Ok(true)
    }
}

async fn add_supply(
    evidence: &mut Evidence,
    needs_pods: bool,
    reader: &mut Reader<'_>,
) -> Result<()> {
    let facts = &mut evidence.facts;
    let mut is_seen = true;
    for resource in [NODES, dra::CLASSES, dra::SLICES] {
        is_seen &= list_everywhere(resource, "", facts, reader).await?;
    }
    let has_taint_rules = list_everywhere(dra::TAINT_RULES, "", facts, reader).await?;
    evidence.lacks_taint_rules = !has_taint_rules;
    if !is_seen {
        return Ok(());
    }
    evidence.supply = SupplySource::Cluster;
    list_everywhere(dra::CLAIMS, "", facts, reader).await?;
    if needs_pods {
        let unfinished = "status.phase!=Succeeded,status.phase!=Failed";
        list_everywhere(PODS, unfinished, facts, reader).await?;
    }
    Ok(())
}

/// Returns whether the resource could be listed. `fields` is a field selector.
async fn list_everywhere(
    resource: Resource,
    fields: &str,
    facts: &mut Facts,
    reader: &mut Reader<'_>,
) -> Result<bool> {
    let scope = Scope {
        fields,
        ..Scope::default()
    };
    let listed = reader.list(&resource, scope, Facts::learn_from).await?;
    let (Some(mut listed), Some(kind)) = (listed, FactKind::of_resource(&resource)) else {
        return Ok(false);
    };
    facts.swap(kind, &mut listed);
    facts.set_complete(kind, true);
    Ok(true)
}

fn add_given(
    evidence: &mut Evidence,
    files: &Files,
    counts: impl Fn(&Object) -> bool,
) -> Result<()> {
    let mut has_stored_pods = false;
    files.visit(|object| {
        has_stored_pods |= object.is_admitted_pod();
        // A workload in a file holds no device. Only its pods do.
        let is_a_workload = !object.pods.is_empty() && !PODS.serves(&object.gvk);
        if is_a_workload || object.is_kustomize_patch || !counts(object) {
            return Ok(());
        }
        evidence.facts.learn_from(object)
    })?;
    if let Some(supply) = files.supply() {
        evidence.facts.given_supply = Some(supply);
        evidence.supply = SupplySource::Files;
        evidence.lacks_pods = !has_stored_pods;
    }
    Ok(())
}
