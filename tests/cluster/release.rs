//! The GitHub Action and the recipe for GitLab install the binary from a release on loopback, and refuse
//! one whose sum is wrong.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use serde_json::Value;

use crate::support::objects::*;
use crate::support::pages::read_page;
use crate::support::program::{BINARY, Folder, Output};
use crate::support::{assert_contains, items, repository, required_text};

const TAG: &str = "v0.2.0";

struct Release {
    folder: Folder,
    url: String,
}

impl Release {
    /// The archives hold a script that runs the built binary, which is too large to pack quickly.
    fn start() -> Self {
        let folder = Folder::new();
        folder.write("devicegate", format!("#!/bin/sh\nexec '{BINARY}' \"$@\"\n"));
        let pack = format!(
            "chmod +x devicegate && mkdir {TAG} && for arch in amd64 arm64; do
               tar -czf {TAG}/devicegate_0.2.0_linux_$arch.tar.gz devicegate
             done && rm devicegate && cd {TAG} && sha256sum *.tar.gz > checksums.txt"
        );
        Output::of(folder.command("sh").args(["-c", &pack]), b"").exits(0);

        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let root = folder.path("");
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
                let path = head[0].split(' ').nth(1).unwrap().trim_start_matches('/');
                let file = std::fs::read(root.join(path));
                let status = if file.is_ok() { 200 } else { 404 };
                let start = format!("HTTP/1.0 {status} -\r\n\r\n").into_bytes();
                let _ = stream.write_all(&[start, file.unwrap_or_default()].concat());
            }
        });
        Self { folder, url }
    }

    fn replace_sums(&self, change: impl Fn(&str) -> String) {
        let name = format!("{TAG}/checksums.txt");
        let sums = self.folder.read(&name);
        self.folder.write(
            &name,
            String::from_iter(sums.lines().map(|line| change(line) + "\n")),
        );
    }

    fn damage_sums(&self) {
        self.replace_sums(|line| "0".repeat(64) + &line[64..]);
    }
}

/// A shell as CI systems start it.
fn shell(runner: &Folder, script: &str) -> Command {
    let mut command = runner.command("bash");
    command
        .args(["-eo", "pipefail", "-c", script])
        .env("no_proxy", "127.0.0.1");
    command
}

fn run_action(release: &Release, runner: &Folder, version: &str, sum: &str) -> Output {
    let action = std::fs::read_to_string(repository("action.yml")).unwrap();
    let action: Value = serde_saphyr::from_str(&action).unwrap();
    let mut step = shell(runner, required_text(&action["runs"]["steps"][0]["run"]));
    step.envs([
        ("VERSION", version),
        ("SHA256", sum),
        ("RELEASES_URL", &release.url),
    ]);
    step.env("GITHUB_ACTION_PATH", repository(""));
    step.env("RUNNER_TEMP", runner.path("temp"))
        .env("GITHUB_PATH", runner.path("path"));
    Output::of(&mut step, b"")
}

#[test]
fn the_action_installs_only_what_has_the_right_sum() {
    let (release, runner) = (Release::start(), Folder::new());
    run_action(&release, &runner, TAG, "").exits(0);
    let installed = format!("{}/devicegate", runner.read("path").trim());
    Output::of(runner.command(installed).arg("--version"), b"").says("devicegate 0.");

    let runner = Folder::new();
    run_action(&release, &runner, "0.2.0", "abc")
        .exits(1)
        .says("and should be abc");
    run_action(&release, &runner, "9.9.9", "")
        .exits(1)
        .says("cannot download");
    run_action(&release, &runner, "../x", "")
        .exits(1)
        .says("must look like");
    release.damage_sums();
    run_action(&release, &runner, TAG, "")
        .exits(1)
        .says("and should be 000");
    release.replace_sums(|line| format!("{line}.sbom"));
    run_action(&release, &runner, TAG, "")
        .exits(1)
        .says("does not list");
    assert!(!runner.path("temp").exists() && !runner.path("path").exists());
}

#[test]
fn the_gitlab_recipe_fails_on_a_new_finding_and_on_a_wrong_sum() {
    let page = read_page("docs/ci.md");
    let (_, recipe) = page.split_once("```yaml\ndevicegate:\n").unwrap();
    let job: Value = serde_saphyr::from_str(recipe.split("```").next().unwrap()).unwrap();
    let script = Vec::from_iter(items(&job["script"]).iter().map(required_text)).join("\n");
    let report = required_text(&job["artifacts"]["reports"]["codequality"]);

    let (release, project) = (Release::start(), Folder::new());
    let run = || {
        let mut shell = shell(&project, &script);
        shell.env("RELEASE", format!("{}/{TAG}", release.url));
        shell.env("ARCHIVE", required_text(&job["variables"]["ARCHIVE"]));
        shell
            .env("CI_PROJECT_DIR", project.path(""))
            .env("TMPDIR", release.folder.path(""));
        Output::of(&mut shell, b"")
    };
    project.write("old.yaml", pod("old", mixed()).to_string());
    project
        .run("check . --baseline .devicegate-baseline.yaml --update-baseline")
        .exits(0);
    run().exits(0);
    project.write("new.yaml", pod("new", mixed()).to_string());
    run().exits(1);
    assert_contains(&project.read(report), "\"path\": \"new.yaml\"");

    std::fs::remove_file(project.path(report)).unwrap();
    release.damage_sums();
    run().exits(1).says("FAILED");
    assert!(!project.path(report).exists());
}
