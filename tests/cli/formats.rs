//! The output formats.

use serde_json::json;

use crate::check::example;
use crate::support::objects::*;
use crate::support::program::{BINARY, Folder, Output};
use crate::support::{assert_contains, items, required_text};

const HOSTILE: &str = "a\n::error::b%0A]]><x>\u{1b}[31m\u{1}[c](d)";

fn hostile() -> Folder {
    let folder = Folder::new();
    folder.write(
        "a, b:c#.yaml",
        format!("{:#}", pod(HOSTILE, asking(&[GPU], &[HOSTILE]))),
    );
    folder.write("warned.yaml", example("surging-deployment.yaml"));
    folder.write("z.yaml", "[");
    folder
}

#[test]
fn text_shows_both_places() {
    let expected = r#"deny[one-device-path]: claim "gpu" and nvidia.com/gpu both ask for an accelerator; this pod would get two
  --> <stdin>:8:7
   |
 8 |     - name: gpu
   |       ^^^^^^^^^ by claim
...
16 |           nvidia.com/gpu: 1
   |           ----------------- by extended resource
   |
   = in: Pod default/trainer: spec.resourceClaims[0]
   = help: keep one of the two; to keep the claim, delete nvidia.com/gpu from the container's resources. To read more, run `devicegate explain one-device-path`

Policy: the defaults.
Checked 1 object: 1 deny.
"#;
    assert_eq!(
        Folder::new()
            .pipe("check -", example("mixed-pod.yaml"))
            .stdout,
        expected
    );
}

#[test]
fn colour_is_only_for_those_who_ask() {
    let folder = hostile();
    let report_under = |variables: &[(&str, &str)]| {
        let mut command = folder.command(BINARY);
        command.args(["check", "."]).envs(variables.to_vec());
        let report = Output::of(&mut command, b"").exits(2).stdout;
        assert_contains(&report, "one-device-path");
        report
    };
    let escape = '\u{1b}';
    let plain = report_under(&[]);
    assert!(!plain.contains(escape));
    assert!(report_under(&[("CLICOLOR_FORCE", "1")]).contains(escape));
    assert!(!report_under(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]).contains(escape));
    // GitHub Actions takes such a line for a command.
    assert!(!plain.lines().any(|line| line.starts_with("::")));
}

#[test]
fn sarif_has_true_regions() {
    let input = example("mixed-pod.yaml").replace(
        "- name: gpu\n      resourceClaimTemplateName: single-gpu",
        "- {é😀: 1, name: gpu}",
    );
    let log = Folder::new()
        .pipe("check - -o sarif", input)
        .exits(1)
        .json();
    let run = &log["runs"][0];
    let region = |line, start, end| json!({"startLine": line, "startColumn": start, "endLine": line, "endColumn": end});
    assert_eq!(log["version"], "2.1.0");
    assert_eq!(run["columnKind"], "unicodeCodePoints");
    assert_eq!(run["results"][0]["ruleId"], "one-device-path");
    assert_eq!(
        run["results"][0]["locations"][0]["physicalLocation"]["region"],
        region(8, 8, 13)
    );
    assert_eq!(
        run["results"][0]["relatedLocations"][0]["physicalLocation"]["region"],
        region(15, 11, 28)
    );
    assert!(
        items(&run["tool"]["driver"]["rules"])
            .iter()
            .any(|rule| rule["id"] == "one-device-path")
    );

    let run = &hostile().run("check . -o sarif").exits(2).json()["runs"][0];
    assert_eq!(
        run["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "a%2C%20b%3Ac%23.yaml"
    );
    assert!(!required_text(&run["results"][0]["message"]["text"]).contains("]("));
    assert_eq!(run["invocations"][0]["executionSuccessful"], false);
}

#[test]
fn junit_is_well_formed_and_fails_what_fails_the_run() {
    for (flags, failures) in [("", "1"), ("--fail-on warn", "2")] {
        let xml = hostile()
            .run(&format!("check . -o junit {flags}"))
            .exits(2)
            .stdout;
        let document = roxmltree::Document::parse(&xml).unwrap();
        assert_eq!(
            ["failures", "errors"].map(|name| document.root_element().attribute(name).unwrap()),
            [failures, "1"]
        );
        assert!(document.descendants().any(|node| {
            node.attribute("name")
                .is_some_and(|name| name.contains("]]><x>"))
        }));
    }
}

#[test]
fn github_annotations_cannot_be_forged() {
    let output = hostile().run("check . -o github").exits(2).stdout;
    let starts: Vec<&str> = output
        .lines()
        .map(|line| line.split(",line=").next().unwrap())
        .collect();
    assert_eq!(
        starts[..3],
        [
            "::error file=a%2C b%3Ac#.yaml",
            "::warning file=warned.yaml",
            "::error file=z.yaml"
        ]
    );
    assert!(starts.len() == 5 && output.contains("a%0A::error::b%250A"));
}
