//! Reading the policy file.

use crate::check::{example, utf16};
use crate::support::program::Folder;

const HEADER: &str = "apiVersion: devicegate.io/v1\nkind: Policy\n";

#[test]
fn a_mistake_is_an_error_with_its_line_and_the_nearest_match() {
    for (body, error) in [
        (
            "mdoe: warn",
            r#"3:1: unknown key "mdoe"; did you mean "mode"?"#,
        ),
        (
            "mode: off",
            r#"3:7: unknown value "off"; did you mean "disabled"?"#,
        ),
        ("mode:", "3:6: expected one of"),
        ("mode: warn\nmode: audit", "3:1: mode is given again"),
        (
            "rules:\n  gpu-maxsurge: {}",
            r#"4:3: unknown rule "gpu-maxsurge"; did you mean "gpu-max-surge"?"#,
        ),
        (
            "rules:\n  gpu-max-surge:\n    mixing: never",
            r#"5:5: gpu-max-surge: unknown key "mixing""#,
        ),
        (
            "rules:\n  gpu-max-surge: warn",
            r#"4:18: expected a mapping such as {mode: ...}, found "warn""#,
        ),
        (
            "rules:\n  selinux-change-policy: {require: recursive}",
            r#"4:36: unknown value "recursive"; did you mean "Recursive"?"#,
        ),
        (
            "devices:\n  networks: {}",
            r#"4:3: unknown value "networks"; did you mean "network"?"#,
        ),
        ("devices:\n  network: {words: ['']}", "4:21: a word needs"),
        (
            "devices:\n  network: {classes: [a]}\n  accelerator: {classes: [a]}",
            r#"5:27: "a" is listed under network too"#,
        ),
        (
            "exempt:\n  namespaces: lab",
            r#"4:15: expected a list, found "lab""#,
        ),
        (
            "exempt:\n  namespaces: [gpu-*]",
            r#"4:16: "gpu-*" is not a namespace's name"#,
        ),
        (
            "exceptions:\n- rules: [kube-dns]",
            r#"4:3: the key "reason" is missing"#,
        ),
        (
            "exceptions:\n- {rules: [], reason: r}",
            "4:4: an exception needs at least one rule",
        ),
        (
            "exceptions:\n- {rules: [kubedns], reason: r}",
            r#"4:12: unknown rule "kubedns""#,
        ),
        (
            "exceptions:\n- {rules: [kube-dns], reason: ''}",
            "4:23: an exception needs a reason",
        ),
        (
            "exceptions:\n- rules: [kube-dns]\n  reason: r\n  namespace:",
            "6:3: namespace has no value",
        ),
        (
            "exceptions:\n- {rules: [kube-dns], reason: r, expires: 01/03/2027}",
            r#"4:43: "01/03/2027" is not a day"#,
        ),
        ("kubernetesVersion: 1.4", "3:20: Kubernetes 1.4 is older"),
        ("---\nmode: warn", "4:1: a second document"),
    ] {
        let folder = Folder::new();
        folder.write("p.yaml", format!("{HEADER}{body}\n"));
        folder
            .run("explain --policy p.yaml")
            .exits(2)
            .says(&format!("p.yaml:{error}"));
    }
}

#[test]
fn a_broken_policy_stops_every_command() {
    let folder = Folder::new();
    for (content, why) in [
        ("", "the file is empty"),
        ("mode: warn", "apiVersion is missing"),
        ("apiVersion: v1\nkind: Pod", "it must be devicegate.io/v1"),
    ] {
        folder.write("p.yaml", content);
        for command in [
            "serve",
            "export --out x",
            "check -",
            "fix -",
            "test .",
            "audit",
            "verify",
        ] {
            folder
                .run(&format!("{command} --policy p.yaml"))
                .exits(2)
                .says(why);
        }
    }
}

#[test]
fn text_is_taken_as_it_is_spelt_in_any_encoding() {
    let policy = format!(
        "\u{feff}{HEADER}kubernetesVersion: 1.40\nrules:\nexceptions:\n- {{rules: [one-device-path], reason: no, namespace: 010, expires: 2999-01-01}}\n"
    );
    let folder = Folder::new();
    folder.write("p.yaml", utf16(&policy.replace('\n', "\r\n"), false));
    folder
        .pipe("check - --policy p.yaml -n 010", example("mixed-pod.yaml"))
        .exits(0);
    folder
        .pipe("check - --policy p.yaml -n 8", example("mixed-pod.yaml"))
        .exits(1)
        .says("deny[one-device-path]");
}
