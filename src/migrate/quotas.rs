//! Carries the limits of ResourceQuotas over to claims, which the old keys do not count.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::needs::Translator;
use super::obstacle::{Obstacle, Reason};
use super::setting::{Id, Item, Setting};
use super::template::written_namespace;
use super::vendors::{Translation, translate};
use super::workload::Move;
use crate::field::{Edit, FieldPath};
use crate::file::name_of;
use crate::manifest::overlays::ListedPatch;
use crate::object::Amount;
use crate::object::quota::{Quota, REQUESTS_PREFIX, key_of_class};

/// What becomes of one quota among the inputs.
pub struct QuotaChange<'a> {
    pub item: &'a Item<'a>,
    /// The new entries of `spec.hard`.
    pub limits: Vec<(String, Value)>,
    /// The workloads that may move only if it changes. If the inputs have no pod spec, it is the quota itself.
    pub needed_by: Vec<Id>,
    pub warnings: Vec<String>,
}

impl QuotaChange<'_> {
    pub fn edits(&self) -> Vec<Edit> {
        let edit = |(key, amount): &(String, Value)| {
            Edit::Set(FieldPath::of("spec.hard").key(key), amount.clone())
        };
        self.limits.iter().map(edit).collect()
    }
}

/// Who is going to claim the devices of one class in a quota's namespace.
#[derive(Default)]
struct ClassUse<'a> {
    /// The extended resources that the quota limits, and that the class replaces.
    limited: BTreeSet<&'a str>,
    /// The resources that the class replaces too, and that the quota does not limit.
    unlimited: BTreeSet<&'a str>,
    users: Vec<Id>,
}

#[derive(Default)]
pub struct QuotaPlan<'a> {
    pub changes: Vec<QuotaChange<'a>>,
    /// What cannot move, because a quota cannot follow.
    pub blocked: Vec<(Id, Obstacle)>,
}

impl<'a> QuotaPlan<'a> {
    pub fn new(setting: &'a Setting<'a>, moves: &[Move], is_left: impl Fn(Id) -> bool) -> Self {
        let mut by_namespace: BTreeMap<Option<&str>, Vec<&Move>> = BTreeMap::new();
        for planned in moves {
            for namespace in possible_namespaces(planned.item, setting) {
                by_namespace.entry(namespace).or_default().push(planned);
            }
        }
        let mut plan = Self::default();
        for item in &setting.quotas {
            // A patch is looked at together with its base.
            if is_left(item.id) || item.manifest.is_kustomize_patch {
                continue;
            }
            let namespaces = possible_namespaces(item, setting);
            let mut neighbours: Vec<&Move> = Vec::new();
            for (namespace, moves) in &by_namespace {
                if namespace.is_none()
                    || namespaces.contains(&None)
                    || namespaces.contains(namespace)
                {
                    neighbours.extend(moves);
                }
            }
            neighbours.sort_by_key(|planned| planned.item.id);
            neighbours.dedup_by_key(|planned| planned.item.id);
            setting.with_translator(&item.manifest.file, |translator| {
                plan.add(item, &neighbours, setting, translator)
            });
        }
        plan
    }

    fn add(
        &mut self,
        item: &'a Item<'a>,
        neighbours: &[&Move],
        setting: &Setting,
        translator: Translator,
    ) {
        let quota: Quota = item.object.view().unwrap_or_default();
        let usual_classes = usual_classes(&quota, translator);
        let mut uses = uses_by_class(&quota, neighbours);
        for (resource, class) in &usual_classes {
            if !setting.has_pod_specs {
                uses.entry(class).or_default().users = vec![item.id];
            }
            if let Some(class_use) = uses.get_mut(&**class)
                && (!class_use.limited.is_empty() || !setting.has_pod_specs)
            {
                class_use.limited.insert(resource);
            }
        }
        let patches = setting.overlays().patches_for(&item.manifest.file);
        for (class, class_use) in &uses {
            let mut resources = class_use.limited.iter().chain(&class_use.unlimited);
            if let Some(obstacle) =
                resources.find_map(|it| patched_limit(item, &patches, it, class))
            {
                self.block(&class_use.users, &obstacle);
            }
        }
        uses.retain(|class, it| {
            !it.limited.is_empty() && quota.spec.hard.get(&key_of_class(class)).is_none()
        });

        let mut change = QuotaChange {
            item,
            limits: Vec::new(),
            needed_by: Vec::new(),
            warnings: Vec::new(),
        };
        for (class, class_use) in uses {
            let resources = Vec::from_iter(class_use.limited.iter().copied()).join(" and ");
            if quota.has_scopes() {
                change.warnings.push(warning_of_scopes(&resources));
                continue;
            }
            match limit_for(item, class, &class_use) {
                Ok(amount) => {
                    if class_use.limited.len() > 1 {
                        change.warnings.push(format!("one key counts all claims for {class}, so its limit is the sum of those on {resources}"));
                    }
                    change.limits.push((key_of_class(class), amount));
                    change.needed_by.extend(class_use.users);
                }
                Err(obstacle) => self.block(&class_use.users, &obstacle),
            }
        }
        if !change.limits.is_empty() || !change.warnings.is_empty() {
            self.changes.push(change);
        }
    }

    fn block(&mut self, ids: &[Id], obstacle: &Obstacle) {
        self.blocked
            .extend(ids.iter().map(|id| (*id, obstacle.clone())));
    }
}

/// The namespace in an object's manifest, and those that builds may give it. `None` stands for any.
pub fn possible_namespaces<'s>(item: &'s Item, setting: &'s Setting) -> BTreeSet<Option<&'s str>> {
    let of_builds = setting.overlays().namespaces_for(&item.manifest.file);
    let mut namespaces = BTreeSet::from([written_namespace(&item.object)]);
    namespaces.extend(of_builds.into_iter().map(Some));
    namespaces
}

/// The obstacle if a patch sets a quota's limit on a resource, and not that on its class. The limit of the
/// base would then be the wrong one to carry over.
fn patched_limit(
    item: &Item,
    patches: &[ListedPatch],
    resource: &str,
    class: &str,
) -> Option<Obstacle> {
    let (old_key, new_key) = (format!("{REQUESTS_PREFIX}{resource}"), key_of_class(class));
    if item
        .object
        .field(&FieldPath::of("spec.hard").key(&new_key))
        .is_some()
    {
        return None;
    }
    let listed = patches.iter().find(|listed| {
        listed.patch.mentions_for(&item.object, &old_key)
            && !listed.patch.mentions_for(&item.object, &new_key)
    })?;
    let name = item.object.meta.name();
    Some(Reason::Quota.because(
        format!(
            "{} patches the limit on {resource} in ResourceQuota {name:?}",
            name_of(listed.file)
        ),
        format!("let that patch set {new_key} too, and run migrate again"),
    ))
}

/// Each extended resource that the quota limits and that can move, with the class that it usually gets.
fn usual_classes<'q>(quota: &'q Quota, translator: Translator) -> Vec<(&'q str, String)> {
    let resources = quota
        .spec
        .hard
        .iter()
        .filter_map(|(key, _)| key.strip_prefix(REQUESTS_PREFIX));
    let with_class =
        |resource: &'q str| match translate(resource, translator.policy, translator.facts) {
            Translation::Moves(target) => Some((resource, target.class)),
            _ => None,
        };
    resources.filter_map(with_class).collect()
}

fn uses_by_class<'m>(quota: &Quota, moves: &[&'m Move]) -> BTreeMap<&'m str, ClassUse<'m>> {
    let mut uses: BTreeMap<&str, ClassUse> = BTreeMap::new();
    for planned in moves {
        for (resource, class) in planned.moved_resources() {
            let class_use = uses.entry(class).or_default();
            class_use.users.push(planned.item.id);
            if limit_on(resource, quota).is_some() {
                class_use.limited.insert(resource);
            } else {
                class_use.unlimited.insert(resource);
            }
        }
    }
    uses
}

pub fn limit_on<'q>(resource: &str, quota: &'q Quota) -> Option<&'q str> {
    quota.spec.hard.get(&format!("{REQUESTS_PREFIX}{resource}"))
}

/// The limit to put on a class: the old one as it is written, or the sum of several.
fn limit_for(item: &Item, class: &str, class_use: &ClassUse) -> Result<Value, Obstacle> {
    let (name, key) = (item.object.meta.name(), key_of_class(class));
    let by_hand = format!("choose a limit for {key}, add it to the quota, and run migrate again");
    if let Some(unlimited) = class_use.unlimited.first() {
        let message = format!(
            "ResourceQuota {name:?} does not limit {unlimited}, but one key counts all claims for {class}"
        );
        return Err(Reason::Quota.because(message, by_hand));
    }
    let mut amounts = Vec::new();
    for resource in &class_use.limited {
        let path = FieldPath::of("spec.hard").key(&format!("{REQUESTS_PREFIX}{resource}"));
        amounts.extend(item.object.field(&path));
    }
    if let [only] = *amounts {
        return Ok(only.clone());
    }
    let count = |amount: &&Value| {
        Amount::parse(amount.to_string().trim_matches('"'))
            .ok()?
            .as_count()
    };
    match amounts.iter().map(count).collect::<Option<Vec<usize>>>() {
        Some(counts) => Ok(json!(
            counts
                .into_iter()
                .fold(0, usize::saturating_add)
                .to_string()
        )),
        None => Err(Reason::Quota.because(
            format!("the limits of ResourceQuota {name:?} cannot be added up"),
            by_hand,
        )),
    }
}

pub fn warning_of_scopes(resources: &str) -> String {
    format!(
        "a quota with scopes counts no claim, so its limit on {resources} does not hold for migrated pods; limit their DeviceClass in a quota without scopes"
    )
}
