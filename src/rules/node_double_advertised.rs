//! A node must offer its accelerators through a device plugin or through a DRA driver. The two do not
//! know of each other, so with both, two pods can be given the same accelerator.

use super::support::same_devices::overlaps;
use super::support::{Check, Context, Findings, Rule, RunsIn};
use crate::facts::kinds::node::NODES;
use crate::field::FieldPath;
use crate::policy::Mode;

pub const RULE: Rule = Rule {
    runs_in: RunsIn::AUDIT,
    extra_resources: &[NODES],
    ..Rule::new(
        "node-double-advertised",
        Mode::Warn,
        include_str!("node_double_advertised.md"),
        Check::Object(check),
    )
};

fn check(context: &Context, findings: &mut Findings) {
    let Some(node) = context.judged_node() else {
        return;
    };
    let offered_by_plugins: Vec<&str> = node.offered_resources().collect();
    for (driver, resource) in overlaps(node, &offered_by_plugins, context.devices()) {
        let message = format!(
            "a device plugin offers {resource} and the DRA driver {driver} offers devices too; two \
             pods can be given one accelerator"
        );
        findings
            .add(FieldPath::of("status.allocatable").key(resource), message)
            .hint("run only one of the two on this node");
    }
}
