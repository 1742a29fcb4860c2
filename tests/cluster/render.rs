//! `check --render` with the real kustomize, as kubectl has it, and with Helm 3 and 4.

use std::fs::Permissions;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::support::control_plane::program;
use crate::support::items;
use crate::support::objects::*;
use crate::support::program::{BINARY, Folder, Output};

fn with_tools(helm: &str) -> Folder {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("bin")).unwrap();
    symlink(program("kubectl"), folder.path("bin/kubectl")).unwrap();
    symlink(program(helm), folder.path("bin/helm")).unwrap();
    folder
}

fn write_yaml(folder: &Folder, name: &str, value: Value) {
    folder.write(
        name,
        serde_saphyr::to_string(&merged(json!({}), value)).unwrap(),
    );
}

fn render(folder: &Folder, arguments: &str) -> Output {
    let mut command = folder.command(BINARY);
    command
        .env("PATH", folder.path("bin"))
        .args(["check", "--render", "-o", "json"]);
    Output::of(command.args(arguments.split_whitespace()), b"")
}

/// Each finding's rule and file, the text of its line, and its builds.
fn places(folder: &Folder, output: &Output) -> Value {
    let place = |finding: &Value| {
        let text = folder.read(finding["file"].as_str().unwrap());
        let line = text
            .lines()
            .nth(finding["line"].as_u64().unwrap() as usize - 1)
            .unwrap();
        json!([
            finding["rule"],
            finding["file"],
            line.trim(),
            finding["builds"]
        ])
    };
    items(&output.json()["findings"])
        .iter()
        .map(place)
        .collect()
}

/// A base with this pod spec, under two overlays that rename it.
fn overlays(pod_spec: Value) -> Folder {
    let folder = with_tools("helm");
    write_yaml(
        &folder,
        "base/llm.yaml",
        deployment("llm", 1, recreate(), pod_spec),
    );
    folder.write("base/kustomization.yaml", "resources: [llm.yaml]");
    for name in ["dev", "prod"] {
        let overlay = format!("resources: [../base]\nnamespace: {name}\nnamePrefix: {name}-\n");
        folder.write(&format!("{name}/kustomization.yaml"), overlay);
    }
    folder
}

fn patch_prod(folder: &Folder, pod_spec: Value) {
    let patch = object(
        "apps/v1",
        "Deployment",
        "llm",
        json!({"template": {"spec": pod_spec}}),
    );
    write_yaml(folder, "prod/patch.yaml", patch);
    let overlay = folder.read("prod/kustomization.yaml") + "patches: [{path: patch.yaml}]";
    folder.write("prod/kustomization.yaml", overlay);
}

#[test]
fn a_shared_bases_finding_comes_once_at_its_own_line() {
    let folder = overlays(mixed());
    // The patch's claim comes first in the build, so the index of the base's differs there.
    let network = json!({"name": "rdma", "resourceClaimTemplateName": "rdma"});
    patch_prod(
        &folder,
        json!({"resourceClaims": [network, mixed()["resourceClaims"][0]]}),
    );
    let expected =
        |builds: &[&str]| json!([["one-device-path", "base/llm.yaml", "- name: gpu", builds]]);
    assert_eq!(
        places(&folder, &render(&folder, ".").exits(1)),
        expected(&["dev", "prod"])
    );
    assert_eq!(
        places(&folder, &render(&folder, "prod").exits(1)),
        expected(&["prod"])
    );
    // An overlay that is not excluded is deployed, with all that it takes from its base.
    render(&folder, ". --exclude base").exits(1);

    // The base's finding is accepted with and without builds.
    render(&folder, ". --baseline old.yaml --update-baseline").exits(0);
    render(&folder, "prod --baseline old.yaml").exits(0);
    folder
        .run("check . --baseline old.yaml")
        .exits(0)
        .says("1 in the baseline");
    render(&folder, "base --baseline old.yaml").exits(0);
}

#[test]
fn a_baseline_knows_in_which_builds_a_finding_was() {
    let folder = overlays(mixed());
    render(&folder, "prod --baseline old.yaml --update-baseline").exits(0);
    let of_prod = folder.read("old.yaml");
    assert!(of_prod.contains("build: prod,"), "{of_prod}");
    render(&folder, ". --baseline old.yaml").exits(1);

    // A run that has not built prod leaves its entry.
    folder.write("base/llm.yaml", pod("llm", asking(&[], &[])).to_string());
    for paths in ["base dev", ". --exclude prod"] {
        render(
            &folder,
            &format!("{paths} --baseline old.yaml --update-baseline"),
        )
        .exits(0);
    }
    folder
        .run("check . --baseline old.yaml --update-baseline")
        .exits(0);
    assert_eq!(folder.read("old.yaml"), of_prod);
    render(&folder, ". --baseline old.yaml")
        .exits(0)
        .says("can no longer be found in the build prod");
}

#[test]
fn what_an_overlay_adds_is_reported_in_its_patch() {
    let folder = overlays(asking(&[GPU], &[]));
    patch_prod(&folder, asking(&[], &["gpu"]));
    folder
        .run("check .")
        .exits(0)
        .says("check the build with --render");
    assert_eq!(
        places(&folder, &render(&folder, ".").exits(1)),
        json!([[
            "one-device-path",
            "prod/patch.yaml",
            "- name: gpu",
            ["prod"]
        ]])
    );
}

#[test]
fn a_base_is_not_judged_for_what_its_overlays_mend_and_a_loose_file_is() {
    let folder = overlays(mixed());
    std::fs::remove_dir_all(folder.path("dev")).unwrap();
    let remove =
        json!([{"op": "remove", "path": "/spec/template/spec/containers/0/resources/limits"}]);
    let patches = json!([{"target": {"kind": "Deployment"}, "patch": remove.to_string()}]);
    write_yaml(
        &folder,
        "prod/kustomization.yaml",
        json!({"resources": ["../base"], "patches": patches}),
    );
    folder.run("check .").exits(1);
    render(&folder, ".").exits(0);
    write_yaml(&folder, "prod/unlisted.yaml", pod("a", mixed()));
    assert_eq!(
        render(&folder, ".").exits(1).json()["findings"][0]["file"],
        "prod/unlisted.yaml"
    );
}

#[test]
fn an_overlays_namespace_brings_its_labels() {
    let folder = overlays(asking(&[GPU], &[]));
    write_yaml(
        &folder,
        "prod.yaml",
        namespace("prod", json!({"devicegate.io/device-path": "claim"})),
    );
    assert_eq!(
        places(&folder, &render(&folder, ".").exits(1)),
        json!([[
            "pinned-device-path",
            "base/llm.yaml",
            "nvidia.com/gpu: 1",
            ["prod"]
        ]])
    );
}

#[test]
fn a_failed_build_gives_the_tools_message_and_no_function_is_run() {
    let folder = overlays(asking(&[], &[]));
    let function = folder.write(
        "dev/function",
        format!("#!/bin/sh\n: > {}", folder.path("ran").display()),
    );
    std::fs::set_permissions(function, Permissions::from_mode(0o755)).unwrap();
    let annotations = json!({"config.kubernetes.io/function": "exec: {path: ./function}"});
    let generator = json!({"apiVersion": "example.com/v1", "kind": "G", "metadata": {"name": "g", "annotations": annotations}});
    write_yaml(&folder, "dev/generator.yaml", generator);
    folder.write("dev/kustomization.yaml", "generators: [generator.yaml]");
    folder.write("prod/kustomization.yaml", "resources: [../base, gone.yaml]");
    render(&folder, ".")
        .exits(2)
        .says("dev/kustomization.yaml: kubectl failed")
        .says("prod/kustomization.yaml: kubectl failed: error: accumulating resources")
        .says("gone.yaml");
    assert!(!folder.path("ran").exists());
}

const CLAIM_TEMPLATE: &str = r#"{{- $v1 := .Capabilities.APIVersions.Has "resource.k8s.io/v1/ResourceClaimTemplate" }}
apiVersion: resource.k8s.io/{{ $v1 | ternary "v1" "v1beta1" }}
kind: ResourceClaimTemplate
metadata: {name: gpu}
spec:
  spec:
    devices:
      requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]
"#;

const POD_TEMPLATE: &str = r#"apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Namespace }}-{{ .Capabilities.KubeVersion.Minor }}
spec:
  resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]
  containers:
    - name: main
      image: app
      resources: {claims: [{name: gpu}], limits: {nvidia.com/gpu: {{ .Values.gpus }}}}
"#;

fn add_chart(folder: &Folder, path: &str, chart_type: &str) {
    let name = path.rsplit('/').next().unwrap();
    let chart = json!({"apiVersion": "v2", "name": name, "version": "1.0.0", "type": chart_type});
    write_yaml(folder, &format!("{path}/Chart.yaml"), chart);
    folder.write(&format!("{path}/values.yaml"), "gpus: 0");
    folder.write(&format!("{path}/templates/claim.yaml"), CLAIM_TEMPLATE);
    folder.write(&format!("{path}/templates/pod.yaml"), POD_TEMPLATE);
}

#[test]
fn charts_are_rendered_for_the_policys_version_with_their_own_values() {
    for helm in ["helm", "helm3"] {
        let folder = with_tools(helm);
        add_chart(&folder, "-a;$(b)", "application");
        add_chart(&folder, "-a;$(b)/charts/sub", "application");
        add_chart(&folder, "other", "application");
        add_chart(&folder, "shared", "library");
        let report = render(&folder, ".").exits(0).json();
        assert_eq!(
            json!([report["objects"], report["skipped"]["templates"]]),
            json!([6, 2])
        );

        folder.write("-a;$(b)/one,two.yaml", "sub: {gpus: 1}\nextra: 1");
        let output = render(&folder, ". -n ml --values ./-a;$(b)/one,two.yaml").exits(1);
        let line = "resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]";
        let template = "-a;$(b)/charts/sub/templates/pod.yaml";
        assert_eq!(
            places(&folder, &output),
            json!([["one-device-path", template, line, ["-a;$(b)"]]])
        );
        assert_eq!(output.json()["findings"][0]["object"]["name"], "ml-37");

        for (values, denials) in [("other/more.yaml", 1), ("all.yaml", 2)] {
            folder.write(values, "gpus: 1");
            let report = render(&folder, &format!(". --values {values}"))
                .exits(1)
                .json();
            assert_eq!(items(&report["findings"]).len(), denials);
        }
        folder.write("other/templates/pod.yaml", r#"{{ fail "set gpus" }}"#);
        render(&folder, ".")
            .exits(2)
            .says("other/Chart.yaml: helm failed")
            .says("set gpus");
    }
}
