//! Checks a workload against the quotas that a migration cannot edit, since they are not among its inputs.

use std::collections::BTreeMap;

use super::needs::Translator;
use super::obstacle::{Obstacle, Reason};
use super::quotas::{limit_on, possible_namespaces, warning_of_scopes};
use super::setting::Setting;
use super::workload::Move;
use crate::file::name_of;
use crate::object::quota::{CLAIM_COUNT_KEY, Quota, REQUESTS_PREFIX, key_of_class};
use crate::object::{Amount, quantity};

const TEMPLATE_COUNT_KEY: &str = "count/resourceclaimtemplates.resource.k8s.io";

/// Fails if a quota would refuse the workload's claims as it stands. Otherwise it gives a warning for each
/// quota that the claims get round and that cannot be changed here, since it is only in the cluster.
pub fn check_known_quotas(
    planned: &Move,
    setting: &Setting,
    translator: Translator,
) -> Result<Vec<String>, Obstacle> {
    ensure_builds_have_no_other_quota(planned, setting)?;
    let item = planned.item;
    let mut namespaces = setting.overlays().namespaces_for(&item.manifest.file);
    namespaces.insert(&item.object.meta.namespace);
    let mut warnings = Vec::new();
    let with_quotas = |namespace| {
        let quotas = translator.facts.quotas(namespace);
        quotas.map(move |fact| (namespace, fact))
    };
    for (namespace, fact) in namespaces.into_iter().flat_map(with_quotas) {
        let (name, quota) = (&*fact.name, &fact.quota);
        if !quota.has_scopes() {
            ensure_admits(planned, name, quota)?;
        }
        for (resource, class) in planned.moved_resources() {
            let key = key_of_class(class);
            let Some(amount) =
                limit_on(resource, quota).filter(|_| quota.spec.hard.get(&key).is_none())
            else {
                continue;
            };
            if is_among_the_inputs(namespace, name, setting) {
                continue;
            }
            warnings.push(if quota.has_scopes() {
                format!("ResourceQuota {name:?}: {}", warning_of_scopes(resource))
            } else {
                format!("ResourceQuota {name:?} is not among the files, and does not count its claims; add this line to its spec.hard: {key}: {amount:?}")
            });
        }
    }
    Ok(warnings)
}

/// Whether the inputs have the manifest of this quota, which the migration then edits.
fn is_among_the_inputs(namespace: &str, name: &str, setting: &Setting) -> bool {
    let quotas = setting.quotas.iter();
    quotas
        .filter(|item| item.object.meta.name() == name)
        .any(|item| {
            let namespaces = possible_namespaces(item, setting);
            namespaces.contains(&None) || namespaces.contains(&Some(namespace))
        })
}

fn ensure_admits(planned: &Move, name: &str, quota: &Quota) -> Result<(), Obstacle> {
    let mut needed: BTreeMap<(String, String), usize> = BTreeMap::new();
    for claim in &planned.claims {
        let amounts = [
            (key_of_class(&claim.target.class), claim.count),
            (CLAIM_COUNT_KEY.to_owned(), 1),
            (TEMPLATE_COUNT_KEY.to_owned(), 0),
        ];
        for (key, amount) in amounts {
            *needed.entry((claim.pod.pointer(), key)).or_default() += amount;
        }
    }
    for ((_, key), amount) in needed {
        if let Some(limit) = quota.spec.hard.get(&key)
            && quantity::whole_number(limit) < amount.max(1) as u64
            && Amount::parse(limit).is_ok()
        {
            let message = format!(
                "ResourceQuota {name:?} limits {key} to {limit}, which is too little for one pod"
            );
            return Err(Reason::Quota.because(message, "raise that limit, and run migrate again"));
        }
    }
    Ok(())
}

/// Fails if an overlay adds a quota that needs a new key, in a file that the user has not named.
fn ensure_builds_have_no_other_quota(planned: &Move, setting: &Setting) -> Result<(), Obstacle> {
    for (path, text) in setting.other_quota_files() {
        for (resource, class) in planned.moved_resources() {
            if text.contains(&format!("{REQUESTS_PREFIX}{resource}"))
                && !text.contains(&key_of_class(class))
                && setting
                    .overlays()
                    .are_built_together(&planned.item.manifest.file, path)
            {
                return Err(Reason::Quota.because(
                    format!(
                        "{} limits {resource} in the same build, and would not count its claims",
                        name_of(path)
                    ),
                    "give that file to migrate too",
                ));
            }
        }
    }
    Ok(())
}
