//! Keeps what the Helm chart knows of the rules and the facts in step with their registries.
//! `UPDATE=1 cargo test` writes it anew.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use crate::audit;
use crate::facts::FactKind;
use crate::mirror::Routes;
use crate::object::Resource;
use crate::policy::{self, Policy};
use crate::rules;

/// Fails unless a file of the chart holds what `update` makes of its present content.
fn keep_current(file: &str, update: impl FnOnce(Value) -> Value) {
    let chart = Path::new(env!("CARGO_MANIFEST_DIR")).join("charts/devicegate");
    let path = chart.join(file);
    let found = std::fs::read_to_string(&path).unwrap_or_default();
    let expected = update(serde_json::from_str(&found).unwrap_or_default());
    let expected = format!("{expected:#}\n");
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(path, expected).unwrap();
    } else {
        assert!(
            found == expected,
            "{file} is out of date; run UPDATE=1 cargo test"
        );
    }
}

/// The plurals of the resources under their API groups, as the rules of a Role list them.
fn by_group(resources: Vec<Resource>) -> Value {
    let mut groups: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for resource in resources {
        groups
            .entry(resource.group)
            .or_default()
            .push(resource.plural);
    }
    json!(groups)
}

/// By the key of a namespace label, the rule and the option that set its value for every namespace.
fn label_options() -> Value {
    let mut options = BTreeMap::new();
    for rule in rules::RULES {
        if let Some(option) = rule.label_option() {
            let values = (option.label.values)();
            let setting = json!({"rule": rule.id, "option": option.option, "values": values});
            options.insert(option.label.key, setting);
        }
    }
    json!(options)
}

#[test]
fn the_chart_has_the_routes_and_permissions_of_the_rules() {
    let mut audited = Vec::new();
    let mut audited_by_name = Vec::new();
    for step in audit::plan::steps(&Policy::default(), "", &[]) {
        let resource = step.resource;
        match resource.only {
            None => audited.push(resource),
            Some(only) => audited_by_name.push(json!({
                "group": resource.group,
                "resource": resource.plural,
                "namespace": only.namespace,
                "name": only.name,
            })),
        }
    }
    let data = json!({
        "routes": Routes::new(),
        "labelOptions": label_options(),
        "watched": by_group(FactKind::watched().map(FactKind::resource).collect()),
        "audited": by_group(audited),
        "auditedByName": audited_by_name,
    });
    keep_current("files/generated.json", |_| data);
}

#[test]
fn the_values_schema_holds_the_policy_schema() {
    keep_current("values.schema.json", |mut values| {
        let mut schema = policy::schema(&rules::keys());
        // Helm would turn the number 1.40 into 1.4.
        schema["properties"]["kubernetesVersion"]["type"] = json!("string");
        values["definitions"] = schema["definitions"].take();
        values["properties"]["policy"] = json!({
            "type": "object",
            "additionalProperties": false,
            "properties": schema["properties"],
        });
        values
    });
}
