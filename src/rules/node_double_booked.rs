//! A DRA driver must not offer a node's accelerators while pods still hold some from a device plugin.
//! The driver takes those for free, and gives them out a second time.

use super::support::same_devices::overlaps;
use super::support::{Check, Context, Findings, Release, Rule, RunsIn};
use crate::command::command;
use crate::facts::kinds::node::NODES;
use crate::field::FieldPath;
use crate::fit::PluginUse;
use crate::policy::Mode;
use crate::text::first_few;

pub const RULE: Rule = Rule {
    added_in: Release::V0_2_0,
    runs_in: RunsIn::AUDIT,
    extra_resources: &[NODES],
    needs_all_pods: true,
    ..Rule::new(
        "node-double-booked",
        Mode::Warn,
        include_str!("node_double_booked.md"),
        Check::Object(check),
    )
};

fn check(context: &Context, findings: &mut Findings) {
    let Some(node) = context.judged_node() else {
        return;
    };
    let holders = context.facts.plugin_holders(&node.name);
    for (resource, uses) in &holders {
        if let Some((driver, _)) = overlaps(node, &[resource], context.devices()).first() {
            let field = FieldPath::of("status.allocatable").key(resource);
            findings
                .add(field, message(resource, uses, driver))
                .hint(hint(&node.name));
        }
    }
}

fn message(resource: &str, uses: &[PluginUse], driver: &str) -> String {
    let counts = uses.iter().map(|each| each.count);
    let held = counts.fold(0, usize::saturating_add);
    let name = |each: &PluginUse| format!("{}/{}", each.holder.namespace, each.holder.name);
    format!(
        "pods hold {held} of {resource} from a device plugin ({}), and the DRA driver {driver} \
         offers the same kind of device; it does not know of those pods, and gives their devices out \
         again",
        first_few(uses.iter().map(name))
    )
}

fn hint(node: &str) -> String {
    format!(
        "keep new pods away with {}, move those pods off the node, and uncordon it when the audit no \
         longer names it",
        command(&["kubectl", "cordon", node])
    )
}
