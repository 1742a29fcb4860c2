//! Variables are unknown values, and templates are skipped. A file that is simply broken stays an error.

use serde_json::{Value, json};

use crate::support::objects::*;
use crate::support::program::{Folder, Output};
use crate::support::{assert_contains, items, text};

fn check(manifest: impl ToString) -> Output {
    let folder = Folder::new();
    folder.write("a.yaml", manifest.to_string());
    folder.write("ok.yaml", pod("ok", asking(&[], &[])).to_string());
    folder.run("check . -o json")
}

fn rules(report: &Value) -> Vec<&str> {
    items(&report["findings"])
        .iter()
        .map(|it| text(&it["rule"]))
        .collect()
}

fn gpu_server(spec: Value) -> Value {
    merged(
        workload("Deployment", "llm", asking(&[GPU], &[])),
        json!({"spec": spec}),
    )
}

#[test]
fn a_variable_where_a_number_or_a_boolean_belongs_leaves_the_rest_judged() {
    for variable in [
        "${REPLICAS}",
        "${REPLICAS:=1}",
        "$REPLICAS",
        "{{ replicas }}",
    ] {
        let spec = json!({"replicas": variable, "template": {"spec": {"hostUsers": variable}}});
        let report = check(gpu_server(spec)).exits(0).json();
        assert_eq!(rules(&report), ["gpu-max-surge"]);
        assert_eq!(
            (&report["notices"], &report["patches"]),
            (&json!([]), &json!(0))
        );
        assert!(!report.to_string().contains("one replica"), "{report}");
    }
    check(gpu_server(json!({"replicas": "two"})))
        .exits(2)
        .says("expected a whole number");
}

#[test]
fn a_variable_number_of_gpus_still_asks_for_gpus() {
    let mut spec = mixed();
    spec["containers"][0]["resources"]["limits"][GPU] = json!("${GPUS}");
    assert_eq!(
        rules(&check(pod("a", spec)).exits(1).json()),
        ["one-device-path"]
    );
}

#[test]
fn what_a_variable_may_hold_is_neither_blamed_nor_missed() {
    let surge = json!({"strategy": {"rollingUpdate": {"maxSurge": "${SURGE}"}}});
    let labelled = |levels: &[&str], policy| pod("a", mounting("data", levels, Some(policy)));
    for manifest in [
        gpu_server(json!({"strategy": "${STRATEGY}"})),
        gpu_server(surge),
        labelled(&["s0:c1"], "${POLICY}"),
        labelled(&["s0:c1", "${LEVEL}"], "Recursive"),
    ] {
        assert_eq!(
            check(&manifest).exits(0).json()["findings"],
            json!([]),
            "{manifest}"
        );
    }
    let folder = Folder::new();
    let spec = merged(
        mixed(),
        json!({"volumes": ["${VOLUME}"], "resourceClaims": "${CLAIMS}"}),
    );
    folder
        .pipe("check - --fail-on warn", pod("a", spec).to_string())
        .exits(1)
        .says("spec.resourceClaims is a variable")
        .says("spec.volumes[0] is a variable");
}

#[test]
fn a_variable_may_stand_inside_brackets() {
    let manifest = "apiVersion: v1
kind: Pod
metadata: {name: ${APP}-${ENV:-dev}, labels: {${A}: x, ${B}: y}}
spec:
  resourceClaims: [{name: gpu, resourceClaimTemplateName: ${TEMPLATE}}]
  containers: [{name: c, image: \"${IMAGE}\", resources: {claims: [{name: gpu}], limits: {nvidia.com/gpu: ${N}}}}]
";
    let report = check(manifest).exits(1).json();
    assert_eq!(rules(&report), ["one-device-path"]);
    let finding = &report["findings"][0];
    assert_eq!(
        json!([finding["object"]["name"], finding["line"]]),
        json!(["${APP}-${ENV:-dev}", 5])
    );
}

#[test]
fn fix_keeps_a_variable_as_it_is() {
    let manifest =
        serde_saphyr::to_string(&merged(json!({}), gpu_server(json!({"replicas": "${N}"}))))
            .unwrap();
    let fixed = Folder::new().pipe("fix -", &manifest).exits(0).stdout;
    assert_contains(&fixed, "maxSurge: 0");
    assert!(manifest.lines().all(|line| fixed.contains(line)), "{fixed}");
}

const HEAD: &str = "apiVersion: v1\nkind: ConfigMap\n";

#[test]
fn a_template_of_any_language_is_skipped_in_a_folder_and_an_error_when_named() {
    for body in [
        "metadata:\n  name: {{ .Name }}",
        "data:\n  url: {{hook_url}}",
        "data:\n{% for key in keys %}\n  a: b\n{% endfor %}",
        "{# a comment #}\ndata: {}",
        "data:\n  a: b\n<% if more %>\n  c: d\n<% end %>",
        "data:\n  a: b\n  ${indent(2, more)}\n  c: d",
        "data:\n%{ if more }\n  a: b\n%{ endif }",
    ] {
        let template = format!("{HEAD}{body}\n");
        assert_eq!(
            check(&template).exits(0).json()["skipped"]["templates"],
            1,
            "{body}"
        );
        let folder = Folder::new();
        folder.write("a.yaml", template);
        folder
            .run("check a.yaml")
            .exits(2)
            .says("if this is a template");
    }
}

#[test]
fn a_template_hides_neither_its_other_documents_nor_a_mistake_in_them() {
    let template = format!("{HEAD}metadata:\n  name: {{{{ .Name }}}}\n---\n");
    let report = check(format!("{template}{}", pod("a", mixed())))
        .exits(1)
        .json();
    assert_eq!(rules(&report), ["one-device-path"]);
    check(format!("{template}{HEAD}data: [")).exits(2);
}

#[test]
fn a_mistake_beside_a_harmless_action_is_an_error() {
    for manifest in [
        format!("{HEAD}data:\n  a: \"{{{{ x }}}}\"\n   b: c"),
        format!("{HEAD}data:\n  a: ${{X}}\n   b: c"),
        format!("{HEAD}data:\n  a: |\n    {{% if x %}}\n   b: ["),
        "apiVersion: argoproj.io/v1alpha1\nkind: Workflow\nspec:\n  a: {{inputs.a}}".to_owned(),
    ] {
        assert_eq!(check(&manifest).code, 2, "{manifest}");
    }
}

#[test]
fn a_variable_that_keeps_a_rule_from_running_is_named() {
    let of_any_kind = merged(pod("a", mixed()), json!({"kind": "${KIND}"}));
    check(of_any_kind).says("its kind or apiVersion has a variable");
    let of_any_strategy = gpu_server(json!({"strategy": {"type": "${TYPE}"}}));
    check(of_any_strategy)
        .exits(0)
        .says("spec.strategy.type has a variable");
}

#[test]
fn a_variable_may_be_the_name_of_any_claim() {
    for name in [
        "/resourceClaims/0/name",
        "/containers/0/resources/claims/0/name",
    ] {
        let mut spec = asking(&[], &["gpu"]);
        *spec.pointer_mut(name).unwrap() = json!("${CLAIM}");
        assert_eq!(check(pod("a", spec)).exits(0).json()["findings"], json!([]));
    }
}
