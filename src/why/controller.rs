//! Why a workload has not made the pods that it wants.

use super::member::{Member, PodStage};
use crate::cause::Cause;
use crate::facts::{KUEUE_LABEL, QuotaRefusal};
use crate::object::{Event, Object, Replicas, Suspension, WORKLOADS};
use crate::text::count;
use crate::waiting::{Evidence, Reason, describe, kueue_hint};

/// A workload, with all that it owns.
pub struct Controller<'a> {
    pub object: &'a Object<'a>,
    pub descendants: &'a [&'a Member],
}

impl<'a> Controller<'a> {
    pub fn alone(object: &'a Object<'a>) -> Self {
        Self {
            object,
            descendants: &[],
        }
    }

    /// Whether it may have something to say, so that events and quotas are worth reading.
    pub fn may_lack_pods(&self) -> bool {
        self.missing_pods() != Some(0)
    }

    /// A queue suspends a whole workload, as a scheduling gate holds one pod.
    pub fn suspension(&self) -> Option<Reason> {
        let Object { gvk, meta, .. } = self.object;
        let queue = meta.labels.get(KUEUE_LABEL);
        // A suspended CronJob only skips its runs, and many kinds without pods have the field too.
        let is_like_a_job = !self.object.pods.is_empty() || queue.is_some();
        if gvk.kind.contains("Cron") || !is_like_a_job || self.object.is_idle() {
            return None;
        }
        let field = self.object.read_spec::<Suspension>().ok()?.field()?;
        let hint = match queue {
            Some(_) => kueue_hint(&meta.namespace),
            None => format!("whoever suspended it has to set {field} to false"),
        };
        let message = format!("{} is suspended by {field}", self.title());
        Some(Reason::new(Cause::Gated, message, hint))
    }

    /// It is `None` if no pod is known to be missing.
    pub fn reason(&self, evidence: &Evidence) -> Option<Reason> {
        let missing = self.missing_pods();
        if missing == Some(0) || self.object.meta.deletion_timestamp.is_some() {
            return None;
        }
        let event = evidence.events.latest(self.object, |event| {
            event.reason == "FailedCreate" || QuotaRefusal::in_message(&event.message).is_some()
        });
        let current_event = event.filter(|event| !self.has_made_something_since(event));
        let replicas = self.replicas();
        let in_status = replicas.as_ref().and_then(Replicas::creation_failure);
        let words = in_status.or(current_event.map(|event| event.message.as_str()));
        if missing.is_none() && words.is_none() {
            return None;
        }

        let pods = missing.map_or("its pods".to_owned(), |pods| count(pods, "pod"));
        let fact = format!("{} cannot create {pods}", self.title());
        let namespace = &self.object.meta.namespace;
        let by_quotas = |pod| QuotaRefusal::of_pod(pod, namespace, evidence.facts.known());
        let refusal = match words {
            Some(words) => QuotaRefusal::in_message(words),
            None => self.object.pods.iter().find_map(by_quotas),
        };
        if let Some(refusal) = refusal {
            return Some(refusal.reason(&fact, namespace));
        }
        let hint = describe(self.object);
        Some(match words {
            Some(_) => Reason::new(Cause::NotDevices, fact, hint).quoting("its controller", words),
            None => {
                let message = format!("cannot tell why {} lacks {pods}", self.title());
                let earlier = event.map(|event| event.message.as_str());
                Reason::unknown(message, hint).quoting("earlier, its controller", earlier)
            }
        })
    }

    fn title(&self) -> String {
        format!("{} {}", self.object.gvk.kind, self.object.meta.name())
    }

    fn replicas(&self) -> Option<Replicas> {
        let is_built_in = self.object.gvk.is_among(&WORKLOADS);
        is_built_in.then(|| self.object.view())?
    }

    /// How many pods it wants and lacks. Of a custom resource that is not known.
    fn missing_pods(&self) -> Option<usize> {
        let kind = &self.object.gvk.kind;
        let wanted = self.replicas()?.wanted_pods(kind)?;
        let owns_replica_sets = self.descendants.iter().any(|each| each.stage.is_none());
        if kind == "Deployment" && owns_replica_sets {
            // Each of those answers for its own pods.
            return Some(0);
        }
        let is_its_active_pod = |member: &&&Member| {
            matches!(member.stage, Some(PodStage::Waiting | PodStage::Running))
                && (kind == "Deployment" || member.is_owned_by(self.object))
        };
        let active = self.descendants.iter().filter(is_its_active_pod).count();
        Some(wanted.saturating_sub(active))
    }

    /// An event is kept for an hour, although its cause may have gone.
    fn has_made_something_since(&self, event: &Event) -> bool {
        let Some(last_seen) = event.last_seen() else {
            return false;
        };
        let mut times = self.descendants.iter().filter_map(|member| member.created);
        times.any(|created| created > last_seen)
    }
}
