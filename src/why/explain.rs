//! Goes through a family, and gathers the reasons of its workloads and pods into one answer.

use anyhow::{Result, bail};

use super::answer::Answer;
use super::controller::Controller;
use super::family::Family;
use super::member::{Member, PodStage};
use super::no_pods;
use crate::object::{Object, PODS, PodProgress, PodState};
use crate::text::count;
use crate::waiting::{Evidence, Reason, reason_of_pod};

pub fn explain(root: &Object, family: &Family, evidence: &Evidence) -> Result<Answer> {
    let members = family.members();
    let has_pods = members.iter().any(|member| member.stage.is_some());
    let progress = root
        .view::<PodProgress>()
        .filter(|_| PODS.serves(&root.gvk));
    let is_a_manifest = progress.as_ref().is_some_and(|pod| pod.phase().is_none());

    let mut answer = Answer::about(root.reference());
    answer.notices = evidence.notices.clone();
    if evidence.is_from_files && (is_a_manifest || !has_pods) {
        no_pods::add_reasons(root, evidence, &mut answer)?;
        return Ok(answer);
    }

    let unexplained = add_reasons_of_controllers(root, family, evidence, &mut answer)?;
    for member in &members {
        if let (Some(PodStage::Waiting), Some(stored)) = (member.stage, &member.stored) {
            add_reason_of_pod(&stored.read(&root.meta.namespace)?, evidence, &mut answer)?;
        }
    }
    // A StatefulSet makes no pod while the last one waits, so a lack needs no reason of its own then.
    if !answer.has_causes() {
        for reason in unexplained {
            answer.add(reason, None, &[]);
        }
    }
    if let Some(kind) = family.hiding_kind() {
        let message =
            format!("a waiting pod may belong to it through a {kind}, which was not seen");
        if !answer.has_causes() {
            answer.add(
                Reason::unknown(
                    format!("cannot tell: {message}"),
                    "ask about that pod by its name",
                ),
                None,
                &[],
            );
        } else {
            answer.notices.push(message);
        }
    }
    if !has_pods && !answer.has_causes() {
        answer.notices.extend(no_pods::notices(root, evidence)?);
    }
    if let Some(failure) = progress.as_ref().and_then(PodProgress::failure) {
        answer.notices.push(format!("it has failed: {failure}"));
    }
    answer.summary = summary(&members, answer.has_causes());
    Ok(answer)
}

/// Returns the reasons that have no known cause, without adding them.
fn add_reasons_of_controllers(
    root: &Object,
    family: &Family,
    evidence: &Evidence,
    answer: &mut Answer,
) -> Result<Vec<Reason>> {
    let mut unexplained = Vec::new();
    if let Some(reason) = Controller::alone(root).suspension() {
        answer.add(reason, None, &[]);
        return Ok(unexplained);
    }
    for owner in family.owners() {
        let object = owner.stored.read(&root.meta.namespace)?;
        let controller = Controller {
            object: &object,
            descendants: &owner.descendants,
        };
        match controller
            .suspension()
            .or_else(|| controller.reason(evidence))
        {
            Some(reason) if reason.cause.is_none() => unexplained.push(reason),
            Some(reason) => answer.add(reason, None, &[]),
            None => {}
        }
    }
    Ok(unexplained)
}

fn add_reason_of_pod(object: &Object, evidence: &Evidence, answer: &mut Answer) -> Result<()> {
    let [pod] = object.pods.as_slice() else {
        bail!("{} has no pod spec", object.reference());
    };
    let reason = reason_of_pod(pod, object, &object.read_as()?, evidence);
    let state: PodState = object.read_as()?;
    let name = object.meta.name();
    let mut own_names = vec![name, &object.meta.uid];
    own_names.extend(state.generated_claim_names());
    answer.add(reason, Some(name), &own_names);
    Ok(())
}

fn summary(members: &[&Member], has_causes: bool) -> String {
    let pods_in = |stage| {
        members
            .iter()
            .filter(|each| each.stage == Some(stage))
            .count()
    };
    let (waiting, running) = (pods_in(PodStage::Waiting), pods_in(PodStage::Running));
    let numbers = format!("{} waiting, {running} running", count(waiting, "pod"));
    if has_causes {
        format!("{numbers}.")
    } else {
        format!("nothing waits; {} running.", count(running, "pod"))
    }
}
