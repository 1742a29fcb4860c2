//! A baseline accepts the findings that it records, through any edit, and no other.

use serde_json::{Value, json};

use crate::support::objects::*;
use crate::support::program::{BINARY, Folder, Output};
use crate::support::{assert_contains, items};

const CHECK: &str = "check . --baseline baseline.yaml";
const UPDATE: &str = "check . --baseline baseline.yaml --update-baseline";

fn recorded(files: &[(&str, Value)]) -> Folder {
    let folder = Folder::new();
    for (name, object) in files {
        folder.write(name, object.to_string());
    }
    folder.run(UPDATE).exits(0);
    folder
}

fn entries(folder: &Folder) -> Vec<String> {
    let text = folder.read("baseline.yaml");
    text.lines()
        .filter_map(|line| line.strip_prefix("  - "))
        .map(str::to_owned)
        .collect()
}

#[test]
fn the_file_has_one_sorted_line_for_each_entry() {
    let folder = recorded(&[
        ("b/z.yaml", pod("z", mixed())),
        ("a.yaml", within("ml", pod("y", mixed()))),
    ]);
    assert_contains(
        &folder.read("baseline.yaml"),
        "apiVersion: devicegate.io/v1\nkind: Baseline\n",
    );
    assert_eq!(
        entries(&folder),
        [
            r#"{file: a.yaml, kind: Pod, namespace: ml, name: "y", rule: one-device-path, count: 1}"#,
            "{file: b/z.yaml, kind: Pod, namespace: default, name: z, rule: one-device-path, count: 1}",
        ]
    );
    let report = folder.run(&format!("{CHECK} -o json")).exits(0).json();
    assert_eq!(
        json!([report["findings"], report["baselined"], report["notices"]]),
        json!([[], 2, []])
    );
}

#[test]
fn any_text_survives_the_file() {
    for name in ["a, b: {c}", "#", "1e3", "null", "it's \"x\"\n", "gpü "] {
        recorded(&[(&format!("{}.yaml", name.trim()), pod(name, mixed()))])
            .run(CHECK)
            .exits(0);
    }
}

#[test]
fn an_entry_survives_edits_and_another_working_folder() {
    let folder = recorded(&[("apps/a.yaml", pod("a", mixed()))]);
    let edited = pod("a", asking(&["amd.com/gpu"], &["rdma", "other-gpu"]));
    folder.write("apps/a.yaml", format!("# moved\n\n{edited:#}"));
    folder.run(CHECK).exits(0).says("1 in the baseline");
    let mut from_below = folder.command(BINARY);
    from_below.current_dir(folder.path("apps"));
    from_below.args(["check", "a.yaml", "--baseline", "../baseline.yaml"]);
    Output::of(&mut from_below, b"").exits(0);
}

#[test]
fn another_violation_object_or_file_is_new() {
    let twice = pod("a", asking(&[GPU], &["gpu", "second-gpu"]));
    for (name, object) in [
        ("a.yaml", twice),
        ("a.yaml", pod("b", mixed())),
        ("b.yaml", pod("a", mixed())),
    ] {
        let folder = recorded(&[("a.yaml", pod("a", mixed()))]);
        folder.write(name, object.to_string());
        let report = folder.run(&format!("{CHECK} -o json")).exits(1).json();
        assert_eq!(items(&report["findings"]).len(), 1, "{report}");
    }
}

#[test]
fn a_second_container_behind_one_finding_is_new() {
    let pinned = namespace("default", json!({"devicegate.io/device-path": "claim"}));
    let mut spec = asking(&[GPU], &[]);
    let folder = recorded(&[("ns.yaml", pinned), ("a.yaml", pod("a", spec.clone()))]);
    spec["initContainers"] = spec["containers"].clone();
    folder.write("a.yaml", pod("a", spec).to_string());
    folder
        .run(CHECK)
        .exits(1)
        .says("The baseline accepts 1 violation");
}

#[test]
fn a_stale_entry_is_reported_only_by_a_run_that_has_looked_for_it() {
    let folder = recorded(&[
        ("a/a.yaml", pod("a", mixed())),
        ("b/b.yaml", pod("b", mixed())),
    ]);
    let of_a = "check a --baseline baseline.yaml";
    assert!(!folder.run(of_a).exits(0).stdout.contains("stale"));
    folder.write("a/a.yaml", pod("a", asking(&[], &[])).to_string());
    folder
        .run(&format!("{of_a} --fail-on warn"))
        .exits(0)
        .says("stale baseline entry: 1 violation of one-device-path in Pod a of a/a.yaml");
    folder.run(&format!("{of_a} --update-baseline")).exits(0);
    assert_eq!(entries(&folder).len(), 1);
    std::fs::remove_dir_all(folder.path("b")).unwrap();
    folder.run(CHECK).exits(0).says("of b/b.yaml");
    folder.run(UPDATE).exits(0);
    assert!(entries(&folder).is_empty());
    folder.run(CHECK).exits(0);
}

#[test]
fn nothing_is_written_after_an_error_or_over_another_file() {
    let folder = recorded(&[("a.yaml", pod("a", mixed()))]);
    let before = folder.read("baseline.yaml");
    folder.write("a.yaml", "kind: [");
    let output = folder
        .run(UPDATE)
        .exits(2)
        .says("the baseline was not written");
    assert!(!output.stdout.contains("stale"));
    assert_eq!(folder.read("baseline.yaml"), before);

    for other in [pod("a", mixed()).to_string(), before.replace("/v1", "/v2")] {
        folder.write("baseline.yaml", &other);
        folder
            .run(UPDATE)
            .exits(2)
            .says("this file is not a baseline");
        assert_eq!(folder.read("baseline.yaml"), other);
    }
    folder
        .run("check . --baseline typo.yaml")
        .exits(2)
        .says("to write one, add --update-baseline");
}

#[test]
fn every_format_has_the_same_fingerprints_and_no_edit_changes_them() {
    let folder = Folder::new();
    let twice = pod("a", asking(&[GPU], &["gpu", "second-gpu"]));
    let fingerprints = |format: &str, list: &str, key: &str| {
        let report = folder.run(&format!("check . -o {format}")).exits(1).json();
        let findings = items(report.pointer(list).unwrap()).iter();
        Value::from_iter(findings.map(|it| it.pointer(key).unwrap().clone()))
    };
    folder.write("a.yaml", twice.to_string());
    let first = fingerprints("json", "/findings", "/fingerprint");
    // It is stored by GitHub and GitLab, so it must be the same in every release.
    assert_eq!(first[0], "67939b807f86166fd879a491761f51d7");
    assert_ne!(first[0], first[1]);
    folder.write("a.yaml", format!("\n\n{twice:#}"));
    assert_eq!(fingerprints("gitlab", "", "/fingerprint"), first);
    assert_eq!(
        fingerprints(
            "sarif",
            "/runs/0/results",
            "/partialFingerprints/devicegate~1v1"
        ),
        first
    );
}

#[test]
fn an_update_keeps_the_entries_of_what_it_has_not_read() {
    let folder = recorded(&[
        ("a/a.yaml", pod("a", mixed())),
        ("b.yaml", pod("b", mixed())),
    ]);
    let piped = "check - --stdin-name a --baseline baseline.yaml";
    let built = pod("c", mixed()).to_string();
    folder
        .pipe(&format!("{piped} --update-baseline"), &built)
        .exits(0);
    let all = entries(&folder);
    assert_eq!(all.len(), 3);
    let output = folder.run(&format!("{UPDATE} --exclude a")).exits(0);
    assert!(!output.stdout.contains("stale"));
    assert_eq!(entries(&folder), all);
    folder.pipe(piped, &built).exits(0);
    folder
        .pipe(piped, pod("c", asking(&[], &[])).to_string())
        .exits(0)
        .says("stale");
}

#[test]
fn gitlab_gets_paths_from_the_top_of_the_repository() {
    let folder = Folder::new();
    folder.write(".git/HEAD", "");
    folder.write("apps/a.yaml", pod("a", mixed()).to_string());
    let mut from_below = folder.command(BINARY);
    from_below.current_dir(folder.path("apps"));
    from_below.args(["check", "a.yaml", "-o", "gitlab"]);
    let issues = Output::of(&mut from_below, b"").exits(1).json();
    assert_eq!(issues[0]["location"]["path"], "apps/a.yaml");
}
