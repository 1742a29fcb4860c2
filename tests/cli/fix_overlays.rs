//! `devicegate fix` leaves a base that an overlay, Flux or Argo CD patches or opts out.

use serde_json::{Value, json};

use crate::check::example;
use crate::support::objects::*;
use crate::support::program::Folder;

const PATCHED: &str = "a kustomization patches or refers to these fields";
const OPTED_OUT: &str = "an overlay opts out with the annotation";
const ALLOW_SURGE: &str = "devicegate.io/allow-surge";

/// A folder with the same surging Deployment in two bases, `base` and `other`.
fn two_bases() -> Folder {
    let folder = Folder::new();
    for base in ["base", "other"] {
        folder.write(
            &format!("{base}/a.yaml"),
            example("surging-deployment.yaml"),
        );
        folder.write(&format!("{base}/kustomization.yaml"), "resources: [a.yaml]");
    }
    folder
}

fn is_fixed(folder: &Folder, base: &str) -> bool {
    folder.read(&format!("{base}/a.yaml")) != example("surging-deployment.yaml")
}

fn patches(operation: Value) -> Value {
    let target = json!({"kind": "Deployment", "name": "llm"});
    json!({"patches": [{"target": target, "patch": json!([operation]).to_string()}]})
}

fn recreating() -> Value {
    patches(json!({"op": "add", "path": "/spec/strategy", "value": {"type": "Recreate"}}))
}

fn flux(spec: Value) -> Value {
    object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "a", spec)
}

fn argo(kind: &str, spec: Value) -> Value {
    object("argoproj.io/v1alpha1", kind, "a", spec)
}

#[test]
fn leaves_only_the_base_of_an_overlay_that_opts_out() {
    let waiver = "waive.devicegate.io/gpu-max-surge";
    let transformer =
        format!("kind: AnnotationsTransformer\nannotations:\n  {ALLOW_SURGE}: 'true'");
    let pointer = "/metadata/annotations/devicegate.io~1allow-surge";
    for settings in [
        json!({"commonAnnotations": {ALLOW_SURGE: "true"}}),
        json!({"commonAnnotations": {waiver: "we have spare GPUs"}}),
        json!({"transformers": [transformer]}),
        json!({"components": ["../../surge"]}),
        patches(json!({"op": "add", "path": pointer, "value": "true"})),
    ] {
        let folder = two_bases();
        let component = json!({"kind": "Component", "commonAnnotations": {ALLOW_SURGE: "true"}});
        folder.write("surge/kustomization.yaml", component.to_string());
        folder.write("middle/kustomization.yaml", "resources: [../base]");
        let overlay = merged(json!({"resources": ["../../middle"]}), settings);
        folder.write("overlays/prod/kustomization.yaml", overlay.to_string());
        folder.run("fix base other").exits(1).says(OPTED_OUT);
        assert!(!is_fixed(&folder, "base"), "{overlay}");
        assert!(is_fixed(&folder, "other"), "{overlay}");
        folder.run("fix .").exits(1).says(OPTED_OUT);
    }
}

#[test]
fn other_annotations_of_an_overlay_stop_no_fix() {
    let folder = two_bases();
    let annotations = json!({"strategy": "a", "waive.devicegate.io/one-device-path": "a trial"});
    let overlay = json!({"resources": ["../base"], "commonAnnotations": annotations});
    folder.write("prod/kustomization.yaml", overlay.to_string());
    folder.run("fix .").exits(0);
    assert!(is_fixed(&folder, "base"));
}

#[test]
fn finds_an_overlay_that_is_not_among_the_inputs() {
    for is_repository in [false, true] {
        let folder = two_bases();
        if is_repository {
            folder.write(".git/HEAD", "");
        }
        let overlay = merged(json!({"resources": ["../../base"]}), recreating());
        folder.write("overlays/prod/Kustomization", overlay.to_string());
        let output = folder.run("fix base/a.yaml other/a.yaml").exits(1);
        output.says(PATCHED).says("See overlays/prod/Kustomization");
        assert!(!is_fixed(&folder, "base"));
        assert!(is_fixed(&folder, "other"));
    }
}

#[test]
fn leaves_only_the_base_that_flux_or_argo_cd_patches() {
    let at_base = |settings| merged(json!({"path": "./base"}), settings);
    let source = |settings| at_base(json!({"kustomize": settings}));
    let component = json!({"components": ["../recreate"]});
    let annotations = json!({ALLOW_SURGE: "true"});
    let release = json!({
        "chart": {"spec": {"chart": "./base"}},
        "postRenderers": [{"kustomize": recreating()}],
    });
    let templated = json!({"path": "overlays/{{cluster}}", "kustomize": recreating()});
    let template_patch = json!({
        "template": {"spec": {"source": {"path": "base"}}},
        "templatePatch": json!({"spec": {"source": {"kustomize": recreating()}}}).to_string(),
    });
    for (deployer, reason) in [
        (flux(at_base(recreating())), PATCHED),
        (flux(at_base(component.clone())), PATCHED),
        (
            flux(at_base(
                json!({"commonMetadata": {"annotations": annotations}}),
            )),
            OPTED_OUT,
        ),
        (
            object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "a", release),
            PATCHED,
        ),
        (
            argo("Application", json!({"source": source(recreating())})),
            PATCHED,
        ),
        (
            argo("Application", json!({"sources": [source(component)]})),
            PATCHED,
        ),
        (
            argo(
                "Application",
                json!({"source": source(json!({"commonAnnotations": annotations}))}),
            ),
            OPTED_OUT,
        ),
        (
            argo(
                "ApplicationSet",
                json!({"template": {"spec": {"source": templated}}}),
            ),
            PATCHED,
        ),
        (argo("ApplicationSet", template_patch), PATCHED),
    ] {
        let folder = two_bases();
        folder.write(".git/HEAD", "");
        folder.write("recreate/kustomization.yaml", recreating().to_string());
        folder.write(
            "overlays/prod/kustomization.yaml",
            "resources: [../../base]",
        );
        folder.write("clusters/prod/llm.yaml", deployer.to_string());
        for paths in ["base other", "base other clusters"] {
            folder.run(&format!("fix {paths}")).exits(1).says(reason);
            assert!(!is_fixed(&folder, "base"), "{deployer}");
            assert!(is_fixed(&folder, "other"), "{deployer}");
        }
    }
}

#[test]
fn a_flux_patch_for_a_folder_that_is_not_here_counts_for_every_input() {
    let deployer = flux(merged(json!({"path": "./elsewhere"}), recreating()));
    let text = format!("{}---\n{deployer}\n", example("surging-deployment.yaml"));
    let folder = Folder::new();
    folder.write("a.yaml", example("surging-deployment.yaml"));
    folder.write("flux.yaml", deployer.to_string());
    folder.run("fix .").exits(1).says(PATCHED);
    // Without a repository, a folder of that name proves nothing.
    folder.write("elsewhere/README", "");
    folder.run("fix .").exits(1).says(PATCHED);
    assert!(!is_fixed(&folder, "."));
    assert_eq!(folder.pipe("fix -", &text).exits(1).stdout, text);
}

#[test]
fn reads_the_settings_that_argo_cd_keeps_in_the_folder() {
    let folder = two_bases();
    let settings = json!({"kustomize": recreating()});
    folder.write("base/.argocd-source-llm.yaml", settings.to_string());
    folder.run("fix .").exits(1).says(PATCHED);
    assert!(!is_fixed(&folder, "base"));
    assert!(is_fixed(&folder, "other"));
}

#[test]
fn a_patch_counts_for_every_input_only_if_its_objects_cannot_be_traced() {
    for (middle, is_other_fixed) in [
        ("resources: [../base]", true),
        (
            "resources: [../base, 'https://example.com/repository//other']",
            false,
        ),
        ("{resources: [../base], helmCharts: [{name: other}]}", false),
    ] {
        let folder = two_bases();
        folder.write("middle/kustomization.yaml", middle);
        let overlay = merged(json!({"resources": ["../middle"]}), recreating());
        folder.write("prod/kustomization.yaml", overlay.to_string());
        folder.run("fix .").exits(1).says(PATCHED);
        assert!(!is_fixed(&folder, "base"));
        assert_eq!(is_fixed(&folder, "other"), is_other_fixed, "{middle}");
    }
}

#[test]
fn finds_a_deployer_under_every_name_that_check_reads() {
    let deployer = flux(merged(json!({"path": "./base"}), recreating()));
    for name in ["llm.kyaml", "llm.YAML"] {
        let folder = two_bases();
        folder.write(".git/HEAD", "");
        folder.write(&format!("clusters/{name}"), deployer.to_string());
        folder.run("fix base").exits(1).says(PATCHED);
    }
}
