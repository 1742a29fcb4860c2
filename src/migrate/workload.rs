//! Plans the edits that move one workload to claims.

use std::collections::BTreeSet;

use serde_json::json;

use super::borrowing::{ContainerRequest, Portion, portions};
use super::eligibility;
use super::emptied::remove_emptied_mappings;
use super::extent::{extent_of, is_under_quota};
use super::needs::{Needs, Translator};
use super::node_labels::{conditions_of, warning_of_discovery_labels};
use super::obstacle::{Obstacle, Reason, USE_A_CLASS};
use super::patches;
use super::ray;
use super::selectors::Converter;
use super::setting::{Item, Setting};
use super::template::{Template, dns_label, short_name};
use super::vendors::Target;
use crate::field::{Edit, FieldPath};
use crate::object::dra::MAX_DEVICES_PER_CLAIM;
use crate::object::{Amount, CLASS_PREFIX, DEPLOYMENTS, ExtendedResource, Object, Pod};

/// Each new claim takes several edits, and no real workload comes near this.
const MAX_REQUESTS: usize = 256;

/// All that changes in one workload. Which templates it shares with others is not known yet.
pub struct Move<'a> {
    pub item: &'a Item<'a>,
    pub claims: Vec<NewClaim>,
    /// All the edits but those of `resourceClaims`.
    other_edits: Vec<Edit>,
    /// Whether the mappings that the edits empty have to stay, for the sake of a patch.
    keeps_empty_mappings: bool,
    pub warnings: Vec<String>,
}

/// A new entry of a pod spec's `resourceClaims`.
pub struct NewClaim {
    pub pod: FieldPath,
    pub name: String,
    pub count: usize,
    pub target: Target,
    pub template: Template,
    /// The template's name, unless it is shared with an earlier workload.
    pub own_template_name: String,
}

impl<'a> Move<'a> {
    pub fn plan(
        item: &'a Item<'a>,
        setting: &Setting,
        translator: Translator,
    ) -> Result<Self, Obstacle> {
        let object = &item.object;
        let mut pods = Vec::new();
        for pod in &object.pods {
            pods.extend(translator.needs_of(pod)?.map(|needs| (pod, needs)));
        }
        translator.targets(
            item.requests_elsewhere
                .iter()
                .filter_map(|it| it.resource()),
        )?;
        eligibility::ensure_can_use_claims(item, translator)?;
        if object.pods.iter().flat_map(Pod::extended_resources).count() > MAX_REQUESTS {
            let message =
                format!("it has more than {MAX_REQUESTS} requests for extended resources");
            return Err(Reason::TooMany.because(message, USE_A_CLASS));
        }

        let mut planned = Self {
            item,
            claims: Vec::new(),
            other_edits: Vec::new(),
            keeps_empty_mappings: patches::need_resource_mappings(item, setting),
            warnings: Vec::from_iter(warning_of_strategy(object)),
        };
        for (pod, mut needs) in pods {
            eligibility::ensure_pod_can_use_claims(object, pod, &needs, translator)?;
            let moved_fields = planned.convert_node_labels(pod, &mut needs, setting, translator);
            patches::ensure_none_interferes(item, &needs, moved_fields, setting)?;
            for target in &needs.targets {
                planned.replace_resource(pod, target, setting, translator)?;
                planned.tolerate(pod, &needs, &target.resource);
            }
            if object.gvk.group == ray::GROUP {
                planned.keep_rays_count(pod, &needs);
            }
        }
        Ok(planned)
    }

    /// Returns the fields of the pod spec that an overlay must then leave alone.
    fn convert_node_labels(
        &mut self,
        pod: &Pod,
        needs: &mut Needs,
        setting: &Setting,
        translator: Translator,
    ) -> &'static [&'static str] {
        if !needs.targets.iter().any(Target::is_nvidia) {
            return &[];
        }
        let converter = Converter {
            catalog: translator.catalog,
            has_mig: needs.takes_slices_as_gpus || needs.targets.iter().any(Target::is_mig),
        };
        let mut conversion = converter.convert(pod, &needs.placement);
        if others_read_node_labels(self.item, pod, setting) {
            conversion.edits.clear();
            conversion.kept_labels = conditions_of(&needs.placement)
                .iter()
                .map(|it| it.key)
                .collect();
        }
        for target in needs.targets.iter_mut().filter(|it| it.is_nvidia()) {
            target.selectors.extend_from_slice(&conversion.selectors);
        }
        if let Some(warning) = warning_of_discovery_labels(conversion.kept_labels.into_iter())
            && !self.warnings.contains(&warning)
        {
            self.warnings.push(warning);
        }
        if conversion.edits.is_empty() {
            return &[];
        }
        self.other_edits.extend(conversion.edits);
        &["nodeSelector", "affinity"]
    }

    fn replace_resource(
        &mut self,
        pod: &Pod,
        target: &Target,
        setting: &Setting,
        translator: Translator,
    ) -> Result<(), Obstacle> {
        let object = &self.item.object;
        let mut requests: Vec<ExtendedResource> = pod
            .extended_resources()
            .filter(|it| it.name == target.resource)
            .collect();
        // Init containers start first, and the sort is stable.
        requests.sort_by_key(|request| !request.container.is_init_container());
        let container_requests: Vec<ContainerRequest> = requests
            .iter()
            .map(container_request)
            .collect::<Result<_, _>>()?;
        let portions = portions(&container_requests);

        // A quota counts `All` as 32 devices, and Kueue refuses it.
        let can_take_all = portions.len() == 1
            && !setting.is_queued(self.item, pod)
            && !is_under_quota(object, target, setting, translator);
        for Portion {
            count,
            owner,
            borrowers,
        } in &portions
        {
            let mut name = short_name(&target.resource);
            if portions.len() > 1
                && let Some(request) = requests.get(*owner)
            {
                name = dns_label(&format!("{name}-{}", request.container.name), 55);
            }
            let name = self.unused_claim_name(pod, &name);
            for request in borrowers
                .iter()
                .chain([owner])
                .filter_map(|index| requests.get(*index))
            {
                let path = request.container.path().join("resources.claims");
                self.other_edits
                    .push(Edit::Append(path, json!({"name": name})));
            }
            let extent = extent_of(target, *count, can_take_all, translator);
            let template = Template::new(target, extent).beside(object);
            self.claims.push(NewClaim {
                pod: pod.path.clone(),
                name,
                count: *count,
                own_template_name: template.name_for(&object.reference(), &target.resource),
                template,
                target: target.clone(),
            });
        }
        for request in &requests {
            for section in ["resources.limits", "resources.requests"] {
                let path = request.container.path().join(section).key(&target.resource);
                if object.field(&path).is_some() {
                    self.other_edits.push(Edit::Remove(path));
                }
            }
        }
        Ok(())
    }

    fn unused_claim_name(&self, pod: &Pod, wanted: &str) -> String {
        let is_taken = |name: &str| {
            pod.spec
                .resource_claims
                .iter()
                .any(|claim| claim.name == name)
                || self
                    .claims
                    .iter()
                    .any(|claim| claim.pod == pod.path && claim.name == name)
        };
        let mut name = wanted.to_owned();
        let mut number = 1;
        while is_taken(&name) {
            number += 1;
            name = format!("{wanted}-{number}");
        }
        name
    }

    /// The admission plugin ExtendedResourceToleration adds this for an extended resource, and not for a claim.
    fn tolerate(&mut self, pod: &Pod, needs: &Needs, resource: &str) {
        let mut tolerations = needs.placement.tolerations.iter();
        if resource.starts_with(CLASS_PREFIX) || tolerations.any(|it| it.covers_key(resource)) {
            return;
        }
        // A DaemonSet's controller chooses the nodes before the plugin has seen a pod.
        if self.item.object.gvk.kind == "DaemonSet" {
            self.warnings.push(format!(
                "with its new toleration, it also gets a pod on each node that has the taint {resource}; \
                 remove the toleration if it should not"
            ));
        }
        let toleration = json!({"key": resource, "operator": "Exists", "effect": "NoSchedule"});
        self.other_edits
            .push(Edit::Append(pod.path.join("tolerations"), toleration));
    }

    fn keep_rays_count(&mut self, pod: &Pod, needs: &Needs) {
        let is_gpu = |request: &ExtendedResource| {
            needs
                .targets
                .iter()
                .any(|it| it.resource == request.name && ray::counts_as_gpu(it))
        };
        let requests = pod
            .containers()
            .take(1)
            .flat_map(|it| it.extended_resources());
        let gpus: usize = requests
            .filter(is_gpu)
            .filter_map(|it| container_request(&it).ok())
            .map(|it| it.count)
            .sum();
        if gpus > 0 {
            self.other_edits
                .extend(ray::edit_for_gpus(&self.item.object, pod, gpus));
        }
    }

    /// Every edit, given the name of each claim's template. The removals come last, because nothing can
    /// be added in block style to a mapping that they have emptied.
    pub fn edits(&self, template_names: &[String]) -> Vec<Edit> {
        let mut edits = self.other_edits.clone();
        for (claim, template) in self.claims.iter().zip(template_names) {
            let entry = json!({"name": claim.name, "resourceClaimTemplateName": template});
            edits.push(Edit::Append(claim.pod.join("resourceClaims"), entry));
        }
        edits.sort_by_key(|edit| matches!(edit, Edit::Remove(_)));
        edits
    }

    /// The same edits, but they leave no empty mapping, unless a patch needs it.
    pub fn tidied(&self, edits: Vec<Edit>) -> Vec<Edit> {
        if self.keeps_empty_mappings {
            return edits;
        }
        remove_emptied_mappings(&self.item.object, edits)
    }

    /// The names that [`Self::edits`] takes, for templates that are shared with no other workload.
    pub fn own_template_names(&self) -> Vec<String> {
        let name = |claim: &NewClaim| claim.own_template_name.clone();
        self.claims.iter().map(name).collect()
    }

    /// The extended resources that move, each with its class.
    pub fn moved_resources(&self) -> BTreeSet<(&str, &str)> {
        let targets = self.claims.iter().map(|claim| &claim.target);
        targets.map(|it| (&*it.resource, &*it.class)).collect()
    }
}

/// Whether the pod's choice of nodes does more than find its GPUs. It also decides where a DaemonSet has
/// pods, which domains a spread counts, and which ResourceFlavor Kueue picks.
fn others_read_node_labels(item: &Item, pod: &Pod, setting: &Setting) -> bool {
    let object = &item.object;
    object.gvk.kind == "DaemonSet"
        || object
            .field(&pod.path.join("topologySpreadConstraints"))
            .is_some()
        || setting.is_queued(item, pod)
}

fn container_request(request: &ExtendedResource) -> Result<ContainerRequest, Obstacle> {
    let ExtendedResource { name, quantity, .. } = request;
    let Some(count) = Amount::parse(quantity).ok().and_then(Amount::as_count) else {
        return Err(Reason::Placeholder.because(
            format!("the count of {name} is {quantity:?}, and a template needs a whole number"),
            format!("write the number, or {USE_A_CLASS}"),
        ));
    };
    if count > MAX_DEVICES_PER_CLAIM {
        return Err(Reason::TooMany.because(
            format!("a container asks for {count} of {name}, and a claim holds {MAX_DEVICES_PER_CLAIM} devices at most"),
            "divide them among several claims by hand",
        ));
    }
    let ends_early = request.container.ends_before_the_others();
    Ok(ContainerRequest { count, ends_early })
}

/// The webhook lets a rollout to claims surge, but it does not override what the manifest says.
fn warning_of_strategy(object: &Object) -> Option<String> {
    let rollout = object
        .rollout
        .as_ref()
        .filter(|_| DEPLOYMENTS.serves(&object.gvk))?;
    let setting = if rollout.is_recreate() {
        "the strategy Recreate"
    } else if rollout.max_surge()?.is_zero() {
        "maxSurge: 0"
    } else {
        return None;
    };
    Some(format!(
        "with {setting}, the move stops a running pod before the new one has its devices. To keep \
         serving, roll it out as a RollingUpdate with maxSurge: 1 and maxUnavailable: 0"
    ))
}
