//! `check` beside conftest, and how its cost grows with its input.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::Size;
use crate::measure::Cost;
use crate::support::objects::*;
use crate::support::program::{BINARY, Folder, Output};
use crate::support::{items, repository, text};

/// A repository's mix of manifests, about 1.2 KB each. One in five has a finding.
fn manifest(index: usize) -> String {
    let name = format!("app-{index}");
    let application = |mut spec: Value| {
        let variables = Vec::from_iter((0..8).map(
            |index| json!({"name": format!("SETTING_{index}"), "value": format!("value-{index}")}),
        ));
        let probe = json!({"httpGet": {"path": "/healthz", "port": 8080}, "periodSeconds": 10});
        let usual = json!({
            "args": ["--port=8080", "--log-format=json"], "env": variables, "ports": [{"name": "http", "containerPort": 8080}],
            "readinessProbe": probe, "livenessProbe": probe, "resources": {"requests": {"cpu": "500m", "memory": "1Gi"}},
        });
        spec["containers"][0] = merged(spec["containers"][0].take(), usual);
        merged(json!({}), spec)
    };
    let object = match index % 20 {
        0 => workload("Job", &name, application(mixed())),
        1 => workload("Deployment", &name, application(asking(&[GPU], &[]))),
        2 => dra("v1beta1", "ResourceClaimTemplate", &name, "gpu.nvidia.com"),
        3 => workload(
            "StatefulSet",
            &name,
            application(mounting(&name, &["s0:c1,c2"], None)),
        ),
        4..8 => deployment(&name, 3, recreate(), application(asking(&[GPU], &["rdma"]))),
        8..11 => object(
            "v1",
            "Service",
            &name,
            json!({"selector": {"app": name}, "ports": [{"port": 80, "targetPort": "http"}]}),
        ),
        _ => workload("Deployment", &name, application(asking(&[], &[]))),
    };
    serde_saphyr::to_string(&object).unwrap()
}

fn files(count: usize) -> Folder {
    let folder = Folder::new();
    for index in 0..count {
        folder.write(
            &format!("input/{}/{index}.yaml", index / 50),
            manifest(index),
        );
    }
    folder
}

fn one_file(documents: impl Iterator<Item = String>) -> Folder {
    let folder = Folder::new();
    folder.write("input/all.yaml", Vec::from_iter(documents).join("\n---\n"));
    folder
}

fn tally<'a>(
    findings: impl Iterator<Item = (&'a str, &'a str)>,
) -> BTreeMap<(&'a str, &'a str), usize> {
    let mut counts = BTreeMap::new();
    for finding in findings {
        *counts.entry(finding).or_default() += 1;
    }
    assert!(!counts.is_empty(), "two empty reports would agree");
    counts
}

pub fn beside_conftest(size: Size) {
    println!(
        "  {}",
        Output::of(Folder::new().command("conftest").arg("--version"), b"")
            .stdout
            .lines()
            .next()
            .unwrap()
    );
    for (name, folder) in [
        ("files", files(size.of(5000))),
        (
            "documents in one file",
            one_file((0..size.of(5000)).map(manifest)),
        ),
    ] {
        let ours = Cost::of(&folder, size.of(9), BINARY, "check input -o json");
        println!("  {} {name}: devicegate {ours}", size.of(5000));
        for rego in ["lean", "full"] {
            let rules = repository("benches/rego").join(rego);
            let arguments = format!("test input -o json -p {}", rules.display());
            let theirs = Cost::of(&folder, size.of(3), "conftest", &arguments);
            let is_compared = |rule: &str| rego == "full" || CORE_RULES.contains(&rule);
            assert_conftest_agrees(&ours.output.json(), &theirs.output.json(), is_compared);
            println!(
                "    conftest, {rego}: {theirs}; {:.1} times the CPU and {:.1} times the memory",
                theirs.cpu / ours.cpu,
                theirs.memory / ours.memory
            );
        }
    }
}

/// The rules that the lean Rego has.
const CORE_RULES: [&str; 4] = [
    "one-device-path",
    "dra-api-version",
    "gpu-max-surge",
    "selinux-label-clash",
];

fn assert_conftest_agrees(report: &Value, results: &Value, is_compared: impl Fn(&str) -> bool) {
    let ours = items(&report["findings"]).iter();
    let ours = ours.map(|finding| (text(&finding["file"]), text(&finding["rule"])));
    let theirs = items(results).iter().flat_map(|file| {
        let findings = items(&file["failures"])
            .iter()
            .chain(items(&file["warnings"]));
        let rules = findings.map(|finding| text(&finding["msg"]).split(':').next().unwrap());
        rules.map(|rule| (text(&file["filename"]), rule))
    });
    assert_eq!(
        tally(ours.filter(|(_, rule)| is_compared(rule))),
        tally(theirs)
    );
}

/// Like `files`, but every manifest is a workload with a GPU.
fn gpu_files(count: usize) -> Folder {
    let folder = Folder::new();
    for index in 0..count {
        folder.write(
            &format!("input/{}/{index}.yaml", index / 50),
            manifest(index * 20 + 1),
        );
    }
    folder
}

/// No folder is removed before the last run. On ext4 without a journal, making a file is slow for some
/// seconds after many have been removed, and that would be counted against the commands that write.
pub fn migrate(size: Size) {
    let count = size.of(5000);
    let mut kept = Vec::new();
    for (name, make) in [
        ("mixed files", files as fn(usize) -> Folder),
        ("files that all change", gpu_files),
    ] {
        let unchanged = make(count);
        let check = Cost::of(&unchanged, size.of(9), BINARY, "check input");
        println!("  {count} {name}: check {check}");
        let print = |command: &str, cost: Cost| {
            println!("    {command}: {cost}");
            println!(
                "      {:.1} times the CPU and {:.1} times the time",
                cost.cpu / check.cpu,
                cost.wall / check.wall
            );
        };
        for command in [
            "migrate --to class input",
            "migrate --to claim input --diff",
        ] {
            print(command, Cost::of(&unchanged, size.of(5), BINARY, command));
        }
        let to_change = Vec::from_iter((0..size.of(5)).map(|_| make(count)));
        print(MIGRATE, Cost::once_in_each(&to_change, MIGRATE));
        kept.push((unchanged, to_change));
    }
}

/// Every file has a finding, and the baseline has them all.
pub fn baseline(size: Size) {
    let folder = gpu_files(size.of(5000));
    folder
        .run("check input --baseline baseline.yaml --update-baseline")
        .exits(0);
    for format in ["text", "json"] {
        let command = format!("check input -o {format}");
        let without = Cost::of(&folder, size.of(9), BINARY, &command);
        let with = Cost::of(
            &folder,
            size.of(9),
            BINARY,
            &format!("{command} --baseline baseline.yaml"),
        );
        println!(
            "  {} entries, {format}: {with}; without it {without}",
            size.of(5000)
        );
        println!(
            "    {:.2} times the CPU and {:.2} times the time",
            with.cpu / without.cpu,
            with.wall / without.wall
        );
    }
    let report = folder
        .run("check input --baseline baseline.yaml -o json")
        .json();
    assert_eq!(report["baselined"], size.of(5000));
}

fn containers(count: usize) -> Folder {
    let mut spec = merged(
        mounting("data", &vec!["s0:c1"; count], None),
        json!({"resourceClaims": asking(&[], &["rdma"])["resourceClaims"]}),
    );
    spec["containers"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|container| container["resources"] = json!({"limits": {GPU: 1}}));
    one_file([serde_saphyr::to_string(&pod("a", spec)).unwrap()].into_iter())
}

fn pods_on_a_volume(count: usize) -> Folder {
    let storage = volume("default", "data", "labels", "data")
        .into_iter()
        .chain([csi_driver("labels", true)]);
    let pods = (0..count).map(|index| {
        pod(
            &format!("p{index}"),
            mounting(
                "data",
                &[if index + 1 < count { "s0:c1" } else { "s0:c2" }],
                None,
            ),
        )
    });
    one_file(storage.chain(pods).map(|object| object.to_string()))
}

fn exceptions(count: usize) -> Folder {
    let folder = one_file((0..500).map(|index| pod(&format!("p{index}"), mixed()).to_string()));
    let exception = |index| json!({"rules": ["one-device-path"], "name": format!("other-{index}-*"), "reason": "a trial"});
    folder.policy(&json!({"exceptions": Vec::from_iter((0..count).map(exception))}));
    folder
}

/// An object that `fix` changes in several places. All have one name, so a diff has no unique line
/// to hold on to.
fn old_claim() -> Value {
    dra("v1beta1", "ResourceClaim", "gpu", "gpu.nvidia.com")
}

fn old_claims(count: usize) -> Folder {
    let claim = serde_saphyr::to_string(&old_claim()).unwrap();
    one_file(std::iter::repeat_n(claim, count))
}

fn list(items: Vec<Value>) -> Folder {
    let list = json!({"apiVersion": "v1", "kind": "List", "items": items});
    one_file([serde_saphyr::to_string(&list).unwrap()].into_iter())
}

fn list_of_old_claims(count: usize) -> Folder {
    list(vec![old_claim(); count])
}

fn list_of_small_items(count: usize) -> Folder {
    let item = |index| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": format!("c{index}")}});
    list((0..count).map(item).collect())
}

/// Folders that have one manifest each and all link to each other, with about this many links.
fn linked_folders(links: usize) -> Folder {
    let folder = Folder::new();
    let count = links.isqrt() + 1;
    for index in 0..count {
        folder.write(&format!("input/{index}/app.yaml"), manifest(index));
        for other in (0..count).filter(|other| *other != index) {
            let link = folder.path(&format!("input/{index}/link-{other}"));
            std::os::unix::fs::symlink(format!("../{other}"), link).unwrap();
        }
    }
    folder
}

/// Each base has an overlay, and one overlay in two patches the strategy.
fn bases_with_overlays(count: usize) -> Folder {
    let folder = Folder::new();
    for index in 0..count {
        let name = format!("app-{index}-gpu");
        let base = workload("Deployment", &name, asking(&[GPU], &[]));
        let field = ["strategy", "replicas"][index % 2];
        let patch = json!({
            "target": {"kind": "Deployment", "name": name},
            "patch": format!("[{{op: remove, path: /spec/{field}}}]"),
        });
        let overlay = json!({"resources": ["../base"], "patches": [patch]});
        let write = |file, text: &str| folder.write(&format!("input/{index}/{file}"), text);
        write("base/app.yaml", &base.to_string());
        write("base/kustomization.yaml", "resources: [app.yaml]");
        write("prod/kustomization.yaml", &overlay.to_string());
    }
    folder
}

/// One line of the results: a command, and an input that can be made in any size.
struct Row {
    name: &'static str,
    command: &'static str,
    make: fn(usize) -> Folder,
    count: usize,
}

impl Row {
    /// `fix` and `migrate` change their input, so each of their runs gets a new one.
    fn cost(&self, count: usize, runs: usize) -> Cost {
        if self.command != FIX {
            return Cost::of(&(self.make)(count), runs, BINARY, self.command);
        }
        let folders = Vec::from_iter((0..runs).map(|_| (self.make)(count)));
        Cost::once_in_each(&folders, self.command)
    }
}

const CHECK: &str = "check input -o json";
const CHECK_WITH_POLICY: &str = "check input -o json --policy policy.yaml";
const FIX: &str = "fix input";
const MIGRATE: &str = "migrate --to claim input";
const DIFF: &str = "fix input --diff";

pub fn scaling(size: Size) {
    let row = |name, command, make, count| Row {
        name,
        command,
        make,
        count,
    };
    let rows = [
        row("files", CHECK, files, 3000),
        row("containers in a pod", CHECK, containers, 9000),
        row("pods on one volume", CHECK, pods_on_a_volume, 3000),
        row("exceptions", CHECK_WITH_POLICY, exceptions, 5000),
        row("links between folders", CHECK, linked_folders, 1000),
        row("items in a list", CHECK, list_of_small_items, 30_000),
        row("fix --diff, documents", DIFF, old_claims, 3000),
        row(
            "fix --diff, items in a list",
            DIFF,
            list_of_old_claims,
            3000,
        ),
        row("fix --diff, files", DIFF, files, 3000),
        row("fix --diff, overlays", DIFF, bases_with_overlays, 1000),
        row("fix, documents", FIX, old_claims, 3000),
        row("fix, files", FIX, files, 3000),
    ];
    for row in rows {
        let count = size.of(row.count);
        let [small, large] = [1, 10].map(|factor| row.cost(count * factor, size.of(7)));
        println!(
            "  {}, {count} and ten times that: {small}; {large}",
            row.name
        );
        println!(
            "    {:.1} times the CPU and {:.1} times the memory",
            large.cpu / small.cpu,
            large.memory / small.memory
        );
    }
}
