//! Finding and reading manifests.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::objects::*;
use crate::support::program::{BINARY, Folder, Output};
use crate::support::{repository, required_items, text};

pub fn example(name: &str) -> String {
    std::fs::read_to_string(repository("examples/try").join(name)).unwrap()
}

/// The file, line and rule of each finding.
fn found(output: &Output) -> Vec<String> {
    required_items(&output.json()["findings"])
        .iter()
        .map(|f| format!("{}:{} {}", text(&f["file"]), f["line"], text(&f["rule"])))
        .collect()
}

pub fn utf16(text: &str, big_endian: bool) -> Vec<u8> {
    text.encode_utf16()
        .flat_map(if big_endian {
            u16::to_be_bytes
        } else {
            u16::to_le_bytes
        })
        .collect()
}

#[test]
fn reports_the_documented_json() {
    let folder = Folder::new();
    folder.write("pod.yaml", example("mixed-pod.yaml"));
    folder.write("broken.yaml", "a: 1\nb: [\n");
    let report = folder.run("check . -o json -n ml").exits(2).json();
    let object = json!({"apiVersion": "v1", "kind": "Pod", "namespace": "ml", "name": "trainer"});
    let finding = json!({
        "rule": "one-device-path",
        "outcome": "deny",
        "object": object,
        "field": "spec.resourceClaims[0]",
        "file": "pod.yaml",
        "line": 8,
        "column": 7,
        "hint": "keep one of the two; to keep the claim, delete nvidia.com/gpu from the container's resources. To read more, run `devicegate explain one-device-path`",
    });
    assert_eq!(report["objects"], 1);
    assert_eq!(
        merged(
            report["findings"][0].clone(),
            json!({"message": null, "fingerprint": null})
        ),
        finding
    );
    assert_eq!(report["errors"][0]["file"], "broken.yaml");
    assert_eq!(report["errors"][0]["line"], 2);
}

#[test]
fn the_exit_code_follows_the_outcome() {
    let folder = Folder::new();
    let surging = example("surging-deployment.yaml");
    let mixed = example("mixed-pod.yaml");
    for (input, flags, code) in [
        (&surging, "", 0),
        (&surging, "--fail-on warn", 1),
        (&mixed, "", 1),
        (&mixed, "--mode audit --fail-on warn", 0),
        (&mixed, "--fail-on never", 0),
    ] {
        folder.pipe(&format!("check - {flags}"), input).exits(code);
    }
    folder
        .pipe("check -", "# nothing\n---\n")
        .exits(2)
        .says("found no Kubernetes object");
    folder.pipe("check - --allow-empty", "a: 1").exits(0);
    folder
        .run("check missing.yaml")
        .exits(2)
        .says("missing.yaml: cannot open it");
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let folder = Folder::new();
    let clean = example("mixed-pod.yaml").replace("Denied", "Refusé");
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let expected = folder.pipe("check - -o json", &clean).exits(1).stdout;
    for saved in [
        windows.clone().into_bytes(),
        utf16(&windows, false),
        utf16(&windows, true),
        clean.chars().map(|c| c as u8).collect(),
        clean.replace('\n', "\r").into_bytes(),
        clean.replace('\n', " \t\n").into_bytes(),
        clean.trim_end().into(),
        (clean.clone() + "...\n\n--- \n# end\n").into_bytes(),
    ] {
        assert_eq!(
            folder.pipe("check - -o json", &saved).stdout,
            expected,
            "{}",
            String::from_utf8_lossy(&saved)
        );
        folder.pipe("check -", &saved).exits(1).says("<stdin>:8:7");
    }
}

#[test]
fn no_wrapping_hides_a_violation() {
    let folder = Folder::new();
    let bad = pod("bad", mixed());
    let good = pod("good", asking(&[], &[]));
    let bare = merged(bad.clone(), json!({"apiVersion": null, "kind": null}));
    let list = |kind, items: Value| json!({"apiVersion": "v1", "kind": kind, "items": items});
    for (input, line) in [
        (format!("{good}\n--- # comment\n{bad}"), 3),
        (format!("{good}\n--- \n\n---\n{bad}"), 5),
        (format!("{good}\n\u{feff}---\n{bad}"), 3),
        (format!("%YAML 1.1\n---\n{good}\n...\n{bad}"), 5),
        (format!("{good}\n{good}{bad}\n"), 2),
        (
            list("List", json!([good, list("List", json!([bad]))])).to_string(),
            1,
        ),
        (list("PodList", json!([bare])).to_string(), 1),
        (json!([good, bad]).to_string(), 1),
        (
            format!(
                "apiVersion: v1\nkind: Secret\nstringData:\n  a: |\n    -----BEGIN X-----\n    ---\n---\n{bad}"
            ),
            8,
        ),
        (
            bad.to_string()
                .replace("\"bad\"", r#""\ud83d\ude00\/""#)
                .replace(',', ",\t"),
            1,
        ),
        (bad.to_string().replace("bad", "\u{7f}\u{9f}"), 1),
        (
            format!("{}{bad}", format!("{good}\n---\n").repeat(1100)),
            2201,
        ),
    ] {
        assert_eq!(
            found(&folder.pipe("check - -o json", &input).exits(1)),
            [format!("<stdin>:{line} one-device-path")],
            "{input}"
        );
    }
}

#[test]
fn a_broken_document_hides_no_other_and_bad_input_names_its_place() {
    let folder = Folder::new();
    let both = folder
        .pipe(
            "check - -o json",
            format!("a: [\n---\n{}", example("mixed-pod.yaml")),
        )
        .exits(2);
    assert_eq!(found(&both), ["<stdin>:10 one-device-path"]);
    let bomb: String = (1..30)
        .map(|level| {
            format!(
                "a{level}: &a{level} [{}]\n",
                format!("*a{},", level - 1).repeat(9)
            )
        })
        .collect();
    for (input, cause) in [
        (
            example("mixed-pod.yaml").replace("claims: [{name: gpu}]", "claims: gpu"),
            "<stdin>:14:9: cannot read this Pod: spec.containers[0].resources.claims",
        ),
        (
            example("mixed-pod.yaml").replace("apiVersion: v1\n", ""),
            "<stdin>:2:1: this object has no apiVersion",
        ),
        (
            example("v1beta1-claim.yaml").replace("- name: gpu", "- name: [gpu]"),
            "<stdin>:9:9: cannot read this ResourceClaim",
        ),
        ("a:\n\tb: 1\n".to_owned(), "<stdin>:2:"),
        (
            example("mixed-pod.yaml").replace("kind: Pod", "kind: pod"),
            r#"<stdin>:3:7: unknown kind "pod"; did you mean "Pod"?"#,
        ),
        (
            example("surging-deployment.yaml").replace("apps/v1", "v1"),
            "no Deployment in \"v1\"; write apps/v1",
        ),
        (
            example("v1beta1-claim.yaml").replace("resource.k8s", "resources.k8s"),
            "write resource.k8s.io/v1",
        ),
        (
            object(
                "ray.io/v1",
                "RayCluster",
                "a",
                json!({"head": merged(mixed(), json!({"hostUsers": "false"}))}),
            )
            .to_string(),
            "cannot read this RayCluster: spec.head.hostUsers",
        ),
        (
            object(
                "serving.kserve.io/v1beta1",
                "InferenceService",
                "a",
                json!({"predictor": {"model": {"resources": {"claims": ["gpu"]}}}}),
            )
            .to_string(),
            "spec.predictor.model.resources.claims[0]",
        ),
        (
            example("surging-deployment.yaml").replace("replicas: 3", "replicas: '3'"),
            "expected a whole number",
        ),
        ("a: [-]\nb: [\n".to_owned(), "<stdin>:2:"),
        ("a: 1\nb:\u{a0}2\nc: 3\n".to_owned(), "no-break space"),
        ("```yaml\na: 1\n```\n".to_owned(), "Markdown fence"),
        ("// exported\n{\n\"a\": 1}".to_owned(), "starts with //"),
        ("a: *missing".to_owned(), "<stdin>:1:4"),
        ("a: &a [*a]".to_owned(), "holds itself"),
        ("a: 1\n\0\0\0".to_owned(), "not text"),
        (
            format!("a0: &a0 x\n{bomb}"),
            "aliases expand this document past the limit",
        ),
        ("[".repeat(100_000), "limit"),
        ("- ".repeat(100_000), "limit"),
    ] {
        folder.pipe("check -", input).exits(2).says(cause);
    }
    std::fs::File::create(folder.path("huge.yaml"))
        .unwrap()
        .set_len(257 << 20)
        .unwrap();
    folder
        .run("check huge.yaml")
        .exits(2)
        .says("limit of 256 MiB");
}

#[test]
fn walks_a_folder_as_git_sees_it_and_counts_what_it_skips() {
    let folder = Folder::new();
    let mixed = example("mixed-pod.yaml");
    for name in ["b.YML", ".hidden/a.yaml", "ignored/a.yaml", "notes.txt"] {
        folder.write(name, &mixed);
    }
    folder.write(".gitignore", "ignored/\n");
    folder.write("chart/Chart.yaml", "apiVersion: v2\nname: chart\n");
    folder.write(
        "chart/templates/pod.yaml",
        mixed.replace("trainer", "x-{{ .Release.Name }}"),
    );
    folder.write("patch.json", r#"[{"op": "remove", "path": "/spec"}]"#);
    std::os::unix::fs::symlink(".", folder.path("loop")).unwrap();
    let output = folder.run("check . b.YML -o json").exits(1);
    assert_eq!(
        found(&output),
        [
            ".hidden/a.yaml:8 one-device-path",
            "b.YML:8 one-device-path"
        ]
    );
    assert_eq!(
        output.json()["skipped"],
        json!({"templates": 1, "documents": 2, "excluded": 0})
    );
    folder
        .run("check ignored/a.yaml")
        .exits(1)
        .says("ignored/a.yaml:8");
    folder
        .run("check chart/templates/pod.yaml")
        .exits(2)
        .says("helm template ./chart | devicegate check -");
    folder
        .pipe("check -", "{{- if .Values.on }}\na: 1\n{{- end }}\n")
        .exits(2)
        .says("unrendered Helm template");
    // Braces alone make no template, or a broken file could hide behind an alert rule.
    folder.write("alerts.yaml", "summary: '{{ $labels.pod }}'\nbroken: [\n");
    folder.run("check .").exits(2).says("alerts.yaml:2");
    for action in ["define \"title\"", ".CommonLabels.Values"] {
        folder.write(
            "alerts.yaml",
            format!("a: |\n  {{{{ {action} }}}}\n b: c\n"),
        );
        folder.run("check .").exits(2).says("alerts.yaml:3");
    }
    folder.write("alerts.yaml", "a: '{{ .Values.a }}'\nbroken: [\n");
    folder.run("check .").exits(2).says("alerts.yaml:2");
}

#[test]
fn json_with_comments_is_skipped_in_a_folder_unless_it_could_hold_an_object() {
    let folder = Folder::new();
    let settings = "// why: because\n{\"strict\": true}\n";
    folder.write("tsconfig.json", settings);
    folder
        .run("check . --allow-empty")
        .exits(0)
        .says("Skipped 1 non-Kubernetes");
    folder
        .run("check tsconfig.json --allow-empty")
        .exits(2)
        .says("tsconfig.json:");
    for broken in [&settings.replace("strict", "apiVersion"), "{"] {
        folder.write("tsconfig.json", broken);
        folder
            .run("check . --allow-empty")
            .exits(2)
            .says("tsconfig.json:");
    }
}

#[test]
fn columns_count_characters_on_a_line_of_any_length() {
    for length in [1, 2047, 5000] {
        let line = format!(
            "{{\"a\":\"{}\",{}",
            "é".repeat(length),
            &pod("a", mixed()).to_string()[1..]
        );
        let report = Folder::new()
            .pipe("check - -o json", format!("# ü\n{line}"))
            .json();
        let before = &line[..line.rfind("\"name\":\"gpu\"").unwrap()];
        assert_eq!(report["findings"][0]["column"], before.chars().count() + 1);
    }
}

#[test]
fn all_inputs_are_the_facts_and_the_nearest_definition_wins() {
    let folder = Folder::new();
    let user = pod("a", asking(&[GPU], &["thing"]));
    let template = |class| dra("v1", "ResourceClaimTemplate", "thing", class);
    folder.write("a/pod.yaml", user.to_string());
    folder.write("a/template.yaml", template("dra.net").to_string());
    folder
        .run("check a/pod.yaml")
        .exits(1)
        .says("deny[one-device-path]");
    folder.run("check a").exits(0);
    folder.write(
        "b.yaml",
        format!("{}\n---\n{user}", template("gpu.nvidia.com")),
    );
    assert_eq!(
        found(&folder.run("check b.yaml a -o json")),
        ["b.yaml:3 one-device-path"]
    );

    folder.write(
        "pinned.yaml",
        namespace(
            "default",
            json!({"devicegate.io/device-path": "claim", "devicegate.io/mode": "of"}),
        )
        .to_string(),
    );
    folder
        .pipe(
            "check a pinned.yaml -",
            namespace("default", json!({})).to_string(),
        )
        .exits(1)
        .says("pinned-device-path")
        .says("counts for nothing");
}

#[test]
fn a_waiver_needs_a_known_rule_and_a_reason_and_counts_in_files_alone() {
    let waived = |rule: &str, reason: &str| {
        merged(
            pod("a", mixed()),
            json!({"metadata": {"annotations": {format!("waive.devicegate.io/{rule}"): reason}}}),
        )
    };
    let check = |object: Value| Folder::new().pipe("check -", object.to_string());
    check(waived("one-device-path", "a trial"))
        .exits(0)
        .says("1 waived");
    check(waived("one-device-path", " "))
        .exits(2)
        .says("needs a reason");
    check(waived("one-device", "a trial"))
        .exits(2)
        .says("did you mean \"one-device-path\"");
    check(review(&waived("one-device-path", "a trial")))
        .exits(1)
        .says("deny[one-device-path]");
}

#[test]
fn a_saved_status_write_is_not_judged() {
    let write = review(&workload("Deployment", "a", mixed()));
    Folder::new()
        .pipe("check -", write.to_string())
        .exits(1)
        .says("deny[one-device-path]");
    let of_status = merged(write, json!({"request": {"subResource": "status"}}));
    Folder::new()
        .pipe("check - --fail-on warn", of_status.to_string())
        .exits(0);
}

#[test]
fn an_owner_counts_only_when_it_is_among_the_inputs() {
    let owner = merged(
        workload("StatefulSet", "db", mixed()),
        json!({"metadata": {"uid": "u"}}),
    );
    let reference = json!([{"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "db", "uid": "u", "controller": true}]);
    let owned = merged(
        pod("db-0", mixed()),
        json!({"metadata": {"ownerReferences": reference}}),
    );
    assert_eq!(
        found(
            &Folder::new()
                .pipe("check - -o json", format!("{owned}\n{owner}"))
                .exits(1)
        ),
        ["<stdin>:2 one-device-path"]
    );
    Folder::new()
        .pipe("check -", owned.to_string())
        .exits(1)
        .says("deny[one-device-path]");
}

#[test]
fn a_closed_pipe_is_no_panic_and_keeps_the_exit_code() {
    let folder = Folder::new();
    folder.write(
        "many.yaml",
        (example("mixed-pod.yaml") + "---\n").repeat(500),
    );
    for (arguments, code) in [
        ("check many.yaml", 1),
        ("check many.yaml -o sarif", 1),
        ("export --form webhook --url https://a", 0),
        ("completions zsh", 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = folder
            .command(BINARY)
            .args(arguments.split(' '))
            .stdout(writer)
            .stderr(Stdio::piped())
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(code), "{arguments}");
        assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{arguments}");
    }
}

#[test]
fn one_environment_hides_nothing_in_another() {
    let folder = Folder::new();
    for (environment, mode) in [("prod", "enforce"), ("staging", "disabled")] {
        folder.write(
            &format!("{environment}/cluster/ns.yaml"),
            namespace("default", json!({"devicegate.io/mode": mode})).to_string(),
        );
        folder.write(
            &format!("{environment}/apps/pod.yaml"),
            example("mixed-pod.yaml"),
        );
    }
    let output = folder
        .run("check . -o json")
        .exits(1)
        .says("namespace default is labelled differently");
    assert_eq!(found(&output), ["prod/apps/pod.yaml:8 one-device-path"]);
    // Having no label is a definition too, and what is equally near to both gets the stricter.
    folder.write(
        "prod/cluster/ns.yaml",
        namespace("default", json!({})).to_string(),
    );
    folder.write("shared/pod.yaml", example("mixed-pod.yaml"));
    assert_eq!(
        found(&folder.run("check . -o json").exits(1)),
        [
            "prod/apps/pod.yaml:8 one-device-path",
            "shared/pod.yaml:8 one-device-path"
        ]
    );
}

#[test]
fn says_what_it_did_not_judge() {
    let mixed = example("mixed-pod.yaml");
    let surging = example("surging-deployment.yaml");
    for (input, said) in [
        (mixed.clone() + &surging, "<stdin>:3:1: kind is given again"),
        (
            mixed.replace("\n  ", "\n"),
            "<stdin>:3:1: this Pod has containers, but not in its pod spec",
        ),
        (
            surging.replace("image: llm:1", ""),
            "(1 taken for a kustomize patch)",
        ),
    ] {
        Folder::new().pipe("check -", input).exits(0).says(said);
    }
}

#[test]
fn a_stream_without_objects_is_an_error_among_other_inputs_too() {
    let folder = Folder::new();
    folder.write("ok.yaml", "{apiVersion: v1, kind: ConfigMap}");
    for stream in ["-", "/dev/stdin"] {
        for input in ["", "# Source: chart\n---\n", "Error: no such chart\n"] {
            folder
                .pipe(&format!("check ok.yaml {stream}"), input)
                .exits(2)
                .says("found no Kubernetes object; check the command that feeds it");
        }
    }
    folder.pipe("check ok.yaml - --allow-empty", "").exits(0);
    folder.pipe("check - -", folder.read("ok.yaml")).exits(0);
}

#[test]
fn a_file_is_a_helm_template_only_if_an_action_is_what_breaks_it() {
    let folder = Folder::new();
    folder.write("ok.yaml", "{apiVersion: v1, kind: ConfigMap}");
    for broken in [
        "data:\n  tpl: |\n    {{ include \"x\" . }}\n   bad: [\n",
        "data:\n  tpl: >- # why\n\n    {{ .Values.a }}\n   bad: [\n",
        "data:\n  a: {}\n  # was {{ .Values.a }}\n   bad: [\n",
        "data:\n  a: '{{ .Values.a }}' stray\n",
        "apiVersion: argoproj.io/v1alpha1\ndata:\n  tpl: |\n    {{ .Values.a }}\n  value: {{workflow.name}}\n",
    ] {
        folder.write("a.yaml", broken);
        folder.run("check .").exits(2).says("error: a.yaml:");
    }
    for template in [
        "image: {{ .Values.image }}\n",
        "image: \"{{ .Values.image | default \"a\" }}\"\n",
        "a: 1\n  {{- if .Values.on }}\n  b: 2\n  {{- end }}\n",
        "data:\n  a: |\n{{ toYaml .Values.a | indent 4 }}\n",
        "data:\n  a: |\n    {{- if .Values.on }}\n    b\n  {{- end }}\n",
    ] {
        folder.write("a.yaml", template);
        folder
            .run("check .")
            .exits(0)
            .says("Skipped 1 unrendered Helm template");
    }
}
