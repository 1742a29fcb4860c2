//! The causes that keep a pod off the nodes that have its devices.

use std::collections::BTreeSet;

use super::words::{describe_taint, toleration_for};
use crate::cause::Cause;
use crate::fit::access::Access;
use crate::fit::answer::Problem;
use crate::fit::demand::Demand;
use crate::fit::explanation::Explanation;
use crate::fit::survey::{Room, Survey};
use crate::object::{Node, Taint};
use crate::text::first_few;

const CONTROL_PLANE_TAINTS: [&str; 2] = [
    "node-role.kubernetes.io/control-plane",
    "node-role.kubernetes.io/master",
];

pub(super) fn of_nodes_with_room(survey: &Survey) -> Option<Problem> {
    let demand = survey.demand;
    let with_room = survey
        .trials
        .iter()
        .filter(|trial| trial.room == Room::Enough);
    let hosts = Vec::from_iter(with_room.flat_map(|trial| trial.hosts));

    let tainted = hosts
        .iter()
        .filter(|host| demand.access_to(host) == Access::Tainted);
    // The hint should not send a pod to the control plane if a worker has the devices too.
    let least_tainted = tainted.min_by_key(|host| {
        let taints = || demand.lasting_taints_on(&host.node);
        let is_control_plane = taints().any(|taint| CONTROL_PLANE_TAINTS.contains(&&*taint.key));
        (is_control_plane, taints().count())
    });
    let (cause, Explanation { message, hint }) = match least_tainted {
        Some(host) => (Cause::NodeTaint, explain_taints(demand, &host.node)),
        None => {
            let nodes: Vec<&Node> = hosts.iter().map(|host| &*host.node).collect();
            (Cause::NodeSelector, explain_selection(demand, &nodes))
        }
    };
    Some(Problem::new(
        cause,
        &demand.first_subject()?,
        &message,
        hint,
    ))
}

fn explain_taints(demand: &Demand, node: &Node) -> Explanation {
    let taints: Vec<&Taint> = demand.lasting_taints_on(node).collect();
    let described = first_few(taints.iter().map(|taint| describe_taint(taint)));
    let tolerations = Vec::from_iter(taints.iter().map(|taint| toleration_for(taint)));
    Explanation {
        message: format!(
            "the pod does not tolerate the taint {described} of the nodes that have them"
        ),
        hint: format!("add to the pod's tolerations: {}", tolerations.join(", ")),
    }
}

fn explain_selection(demand: &Demand, nodes: &[&Node]) -> Explanation {
    let names = || first_few(nodes.iter().map(|node| &*node.name));
    let placement = &demand.placement;
    if let Some(name) = &placement.node_name
        && !nodes.iter().any(|node| *node.name == *name)
    {
        return Explanation {
            message: format!(
                "the pod's nodeName is {name:?}, and they are on {}",
                names()
            ),
            hint: "remove nodeName, so that the scheduler chooses a node".to_owned(),
        };
    }
    for (key, value) in &placement.node_labels {
        if !nodes.iter().any(|node| node.label(key) == Some(value)) {
            return Explanation {
                message: format!(
                    "the pod's nodeSelector needs {key}={value}, which rules out the nodes that have them"
                ),
                hint: label_hint(key, nodes),
            };
        }
    }
    let terms = placement
        .required_affinity
        .iter()
        .flat_map(|it| it.node_selector_terms.iter());
    for requirement in terms.flat_map(|term| term.match_expressions.iter()) {
        let key = &requirement.key;
        if !nodes
            .iter()
            .any(|node| requirement.is_met_by(node.label(key)))
        {
            return Explanation {
                message: format!(
                    "the pod's node affinity on {key} rules out the nodes that have them"
                ),
                hint: label_hint(key, nodes),
            };
        }
    }
    Explanation {
        message: format!(
            "the pod's conditions on nodes, taken together, rule out the nodes that have them, which are {}",
            names()
        ),
        hint: "compare its nodeSelector and node affinity with `kubectl get nodes --show-labels`"
            .to_owned(),
    }
}

fn label_hint(key: &str, nodes: &[&Node]) -> String {
    let values: BTreeSet<&str> = nodes.iter().filter_map(|node| node.label(key)).collect();
    if values.is_empty() {
        return format!(
            "those nodes have no label {key}; remove it from the pod, or label the nodes"
        );
    }
    let values = first_few(values.iter().map(|value| format!("{value:?}")));
    format!("on those nodes the label is {values}; use that, or remove it from the pod")
}
