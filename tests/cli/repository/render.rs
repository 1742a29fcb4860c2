//! `--render` with tools that are missing, fail or hang. The cluster suite has the real ones.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::objects::*;
use crate::support::program::{BINARY, Folder, Output};

fn repository() -> Folder {
    let folder = Folder::new();
    folder.write("apps/a/kustomization.yaml", "resources: [pod.yaml]");
    folder.write("apps/a/pod.yaml", pod("a", mixed()).to_string());
    folder.write("apps/b/kustomization.yaml", "resources: []");
    folder
}

fn add_tool(folder: &Folder, name: &str, script: &str) {
    let path = folder.write(&format!("bin/{name}"), format!("#!/bin/sh\n{script}"));
    std::fs::set_permissions(path, Permissions::from_mode(0o755)).unwrap();
}

fn render(folder: &Folder, flags: &str) -> Output {
    let mut command = folder.command(BINARY);
    command
        .env("PATH", folder.path("bin"))
        .args(["check", "apps", "--render"]);
    Output::of(command.args(flags.split_whitespace()), b"")
}

#[test]
fn a_missing_tool_is_one_error_and_the_files_are_still_judged() {
    let folder = repository();
    folder.write("apps/chart/Chart.yaml", "name: chart");
    render(&folder, "")
        .exits(2)
        .says("--render needs kustomize or kubectl, which is not on the PATH")
        .says("--render needs helm")
        .says("1 deny, 2 errors");
}

#[test]
fn kustomize_comes_before_kubectl_and_its_failure_is_quoted() {
    let folder = repository();
    add_tool(&folder, "kubectl", "echo \"kubectl $1 $3\" >&2; exit 1");
    render(&folder, "")
        .exits(2)
        .says("apps/a/kustomization.yaml: kubectl failed: kubectl kustomize --load");
    add_tool(&folder, "kustomize", "echo \"$1 of $# words\" >&2; exit 1");
    render(&folder, "")
        .exits(2)
        .says("kustomize failed: build of 4 words");
}

#[test]
fn a_build_that_hangs_is_ended() {
    let folder = repository();
    add_tool(&folder, "kustomize", "exec /bin/sleep 600");
    render(&folder, "--render-timeout 1")
        .exits(2)
        .says("kustomize did not finish within 1 s");
}

#[test]
fn values_need_a_chart_and_must_exist() {
    let folder = repository();
    render(&folder, "--values none.yaml")
        .exits(2)
        .says("cannot use --values none.yaml");
    render(&folder, "--values apps/a/pod.yaml")
        .exits(2)
        .says("there is none among the paths");
}

#[test]
fn without_the_flag_an_overlay_that_changes_devices_is_named() {
    let operation = |path: &str| json!([{"op": "add", "path": path, "value": 1}]).to_string();
    for (patch, is_named) in [
        (pod("a", json!({"resourceClaims": []})).to_string(), true),
        (
            pod("a", asking(&[], &[]))
                .to_string()
                .replace("resourceClaims", "volumes"),
            false,
        ),
        (
            operation("/spec/containers/0/resources/limits/nvidia.com~1gpu"),
            true,
        ),
        (operation("/spec/containers/0/resources/limits/cpu"), false),
        (
            "spec: {containers: [{image: nvcr.io/nvidia/gpu-burn}]}".to_owned(),
            false,
        ),
    ] {
        let folder = repository();
        let overlay = json!({"resources": ["../a"], "patches": [{"patch": patch}]});
        folder.write("apps/b/kustomization.yaml", overlay.to_string());
        let output = folder.run("check apps").stdout;
        let notice = "apps/b/kustomization.yaml:1:1: its patches change device fields";
        assert_eq!(output.contains(notice), is_named, "{patch}");
    }
}
