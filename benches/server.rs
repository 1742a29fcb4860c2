//! The webhook, beside its own floor and beside OPA.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::Size;
use crate::measure::Load;
use crate::support::control_plane::free_port;
use crate::support::program::{Output, Process};
use crate::support::server::Server;
use crate::support::{items, repository, text, wait_until};

/// What a real API server sent, each with the route that it would go to. The text has its keys in their
/// order and no indentation, as on the wire.
pub fn captured() -> Vec<(&'static str, Value, String)> {
    let read = |file: std::io::Result<std::fs::DirEntry>| {
        let indented = std::fs::read_to_string(file.unwrap().path()).unwrap();
        let body: String = indented
            .lines()
            .map(|line| line.trim().replacen("\": ", "\":", 1))
            .collect();
        let review: Value = serde_json::from_str(&body).unwrap();
        (
            if review["request"]["kind"]["kind"] == "Deployment" {
                "/mutate"
            } else {
                "/validate"
            },
            review,
            body,
        )
    };
    let files = std::fs::read_dir(repository("tests/reviews")).unwrap();
    let reviews = Vec::from_iter(files.map(read));
    assert!(!reviews.is_empty());
    reviews
}

pub fn captured_pod_creation() -> Value {
    let review = std::fs::read(repository("tests/reviews/pod-plain-create.json")).unwrap();
    serde_json::from_slice(&review).unwrap()
}

/// The decision, the rules that spoke and the patch.
fn gist(response: &Value) -> Value {
    let said = items(&response["warnings"])
        .iter()
        .map(text)
        .chain(text(&response["status"]["message"]).lines());
    let rules = BTreeSet::from_iter(said.map(|line| line.split(':').next()));
    let patch =
        serde_json::from_slice::<Value>(&BASE64_STANDARD.decode(text(&response["patch"])).unwrap())
            .ok();
    json!([response["allowed"], rules, patch])
}

/// OPA with one version of the Rego.
struct Opa {
    process: Process,
    address: String,
}

impl Opa {
    /// It serves with the certificate of `server`. `rego` is a folder in benches/rego.
    fn start(server: &Server, rego: &str) -> Self {
        let address = format!("127.0.0.1:{}", free_port());
        let arguments = format!(
            "run --server --skip-version-check --log-level error --addr {address}
             --tls-cert-file certs/tls.crt --tls-private-key-file certs/tls.key"
        );
        let mut command = server.folder.command("opa");
        command.args(arguments.split_whitespace());
        command.arg(repository("benches/rego").join(rego));
        let process = Process(command.spawn().unwrap());
        wait_until("OPA", || {
            let health = server.client.get(&format!("https://{address}/health"));
            health.is_ok_and(|answer| answer.status == 200)
        });
        Self { process, address }
    }

    fn url(&self, path: &str) -> String {
        format!("https://{}{path}", self.address)
    }

    fn review(&self, server: &Server, path: &str, review: &Value) -> Value {
        let body = review.to_string();
        let answer = server
            .client
            .send("POST", &self.url(path), &[], body.as_bytes());
        answer.unwrap().ok().json()["response"].take()
    }
}

fn full_path(route: &str) -> String {
    format!("/v0/data/webhook{route}")
}

/// The lean Rego has one answer for both phases, at OPA's default path.
const LEAN_PATH: &str = "/";

fn assert_the_peers_agree(server: &Server, full: &Opa, lean: &Opa, review: &Value) {
    for route in ["/validate", "/mutate"] {
        let theirs = full.review(server, &full_path(route), review);
        assert_eq!(
            gist(&server.review(route, review)),
            gist(&theirs),
            "{route} {review}"
        );
    }
    // The lean Rego gives no warnings, and keeps no record of the strategy.
    let rule_that_denies = |response: &Value| {
        text(&response["status"]["message"])
            .split(':')
            .next()
            .map(str::to_owned)
    };
    let (validated, mutated) = (
        server.review("/validate", review),
        server.review("/mutate", review),
    );
    let theirs = lean.review(server, LEAN_PATH, review);
    assert_eq!(
        (
            &validated["allowed"],
            rule_that_denies(&validated),
            mutated["patch"].is_string()
        ),
        (
            &theirs["allowed"],
            rule_that_denies(&theirs),
            theirs["patch"].is_string()
        ),
        "{review}"
    );
}

pub fn beside_opa(size: Size) {
    let server = Server::start("");
    let (full, lean) = (Opa::start(&server, "full"), Opa::start(&server, "lean"));
    let version = Output::of(server.folder.command("opa").arg("version"), b"").stdout;
    println!("  OPA {}", version.lines().next().unwrap());
    let reviews = captured();
    for (_, review, _) in &reviews {
        assert_the_peers_agree(&server, &full, &lean, review);
    }

    // Taking turns spreads the machine's moods over all four.
    let [mut floor, mut ours, mut by_lean, mut by_full] = [(); 4].map(|()| Load::default());
    for (route, _, body) in reviews.iter().cycle().take(reviews.len() * size.of(3)) {
        floor.add(&server.process, &server.url("/floor"), body, size.of(8000));
        ours.add(&server.process, &server.url(route), body, size.of(8000));
        by_lean.add(&lean.process, &lean.url(LEAN_PATH), body, size.of(800));
        by_full.add(
            &full.process,
            &full.url(&full_path(route)),
            body,
            size.of(800),
        );
    }
    let print = |name: &str, load: &mut Load, process: &Process| {
        let (cpu, p99, memory) = (load.cpu_each(), load.p99(), process.peak_memory());
        println!(
            "  {name}: {cpu:.1} µs of CPU per review, p99 {p99:.2} ms, {memory:.1} MiB ({:.1} in heap and stacks)",
            process.anonymous_memory()
        );
    };
    print("floor", &mut floor, &server.process);
    print("devicegate", &mut ours, &server.process);
    println!(
        "    {:.2} times the floor's CPU",
        ours.cpu_each() / floor.cpu_each()
    );
    for (name, theirs, opa) in [
        ("OPA, lean", &mut by_lean, &lean),
        ("OPA, full", &mut by_full, &full),
    ] {
        print(name, theirs, &opa.process);
        println!(
            "    {:.1} times our CPU ({:.1} times the floor's), {:.1} times our p99 and {:.1} times our memory",
            theirs.cpu_each() / ours.cpu_each(),
            theirs.cpu_each() / floor.cpu_each(),
            theirs.p99() / ours.p99(),
            opa.process.peak_memory() / server.process.peak_memory()
        );
    }
}
