//! The commands, flags, exit codes, rule ids, exported names and Rust items of the releases.

use std::collections::BTreeSet;
use std::process::ExitCode;

use super::release::{
    assert_all_observed, assert_each_holds, entries, files_in, webhook_entries, working_copy,
};
use crate::support::documents;
use crate::support::mock_api::{MockApi, Reply};
use crate::support::objects::{mixed, pod};
use crate::support::program::Folder;

/// Whether the arguments parse. `--help` after them ends the program before it acts on them, and this
/// also finds a flag that lives on only as a hidden alias.
fn parses(arguments: &str) -> bool {
    Folder::new().run(&format!("{arguments} --help")).code == 0
}

#[test]
fn commands_and_flags_are_accepted() {
    for wrong in [
        "no-such-command",
        "check --no-such-flag",
        "check --output no-such-value",
    ] {
        assert!(!parses(wrong), "--help hides the mistake in {wrong:?}");
    }
    assert_each_holds("command", parses);
    assert_each_holds("flag", parses);
}

/// The part of a command's help that describes each flag, starting with the flag's names.
fn flag_descriptions(command: &str) -> Vec<String> {
    let help = Folder::new().run(&format!("{command} -h")).exits(0).stdout;
    let mut descriptions: Vec<String> = Vec::new();
    for line in help.lines().map(str::trim) {
        if line.starts_with('-') {
            descriptions.push(line.to_owned());
        } else if let Some(description) = descriptions.last_mut() {
            *description += &format!(" {line}");
        }
    }
    descriptions
}

/// The help is generated from the parser, and is the only place that shows a default without using it.
#[test]
fn flags_keep_their_defaults_and_short_names() {
    let mut defaults = BTreeSet::new();
    let mut short_names = BTreeSet::new();
    for command in entries("command").iter().filter(|it| !it.contains(' ')) {
        for description in flag_descriptions(command) {
            let mut words = description.split_whitespace();
            let mut flag = words.next().unwrap();
            if let Some(short) = flag.strip_suffix(',') {
                flag = words.next().unwrap();
                short_names.insert(format!("{command} {short} {flag}"));
            }
            if let Some((_, rest)) = description.split_once("[default: ") {
                let (default, _) = rest.split_once(']').unwrap();
                defaults.insert(format!("{command} {flag} {default}"));
            }
        }
    }
    assert_all_observed("flag-default", &defaults);
    assert_all_observed("flag-short", &short_names);
}

/// Each entry is a code and a command line, which runs in a copy of the frozen files.
#[test]
fn exit_codes_keep_their_meaning() {
    let clean = MockApi::holding(Vec::new());
    let violating = MockApi::holding(vec![pod("mixed", mixed())]);
    let forbidding = MockApi::start(|_, _| Reply::Status(403, None));
    assert_each_holds("exit", |entry| {
        let (code, arguments) = entry.split_once(' ').unwrap();
        let arguments = arguments
            .replace("CLEAN_CLUSTER", &clean.kubeconfig)
            .replace("VIOLATING_CLUSTER", &violating.kubeconfig)
            .replace("FORBIDDING_CLUSTER", &forbidding.kubeconfig);
        working_copy().run(&arguments).code.to_string() == code
    });
}

#[test]
fn rules_keep_their_ids() {
    let folder = Folder::new();
    assert_each_holds("rule", |id| folder.run(&format!("explain {id}")).code == 0);
}

#[test]
fn exports_keep_their_webhook_entries_and_the_label_to_prune_by() {
    let folder = Folder::new();
    let flags = "--url https://devicegate.example.com --custom-resource rayclusters.ray.io";
    let webhook_form = folder
        .run(&format!("export --form webhook {flags}"))
        .exits(0);
    let mut applied = documents(&webhook_form.stdout);
    assert_all_observed("webhook export", &webhook_entries(&applied));

    folder.run(&format!("export --out static {flags}")).exits(0);
    let files = files_in(&folder.path("static"));
    let static_form = Vec::from_iter(files.values().flat_map(|file| documents(file)));
    assert_all_observed("webhook static", &webhook_entries(&static_form));

    applied.extend(documents(&folder.run("export --form api").exits(0).stdout));
    assert_each_holds("export-label", |label| {
        let (key, value) = label.split_once('=').unwrap();
        applied
            .iter()
            .all(|object| object["metadata"]["labels"][key] == value)
    });
}

/// The compiler makes the observation: without the item, or with another signature, this does not build.
#[test]
fn the_library_keeps_its_public_item() {
    let _: fn() -> ExitCode = devicegate::run;
    let compiled = BTreeSet::from(["devicegate::run: fn() -> std::process::ExitCode".to_owned()]);
    assert_all_observed("rust", &compiled);
}
