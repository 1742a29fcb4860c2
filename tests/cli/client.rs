//! The server and the audit as clients of an API server that misbehaves.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::mock_api::{Call, MockApi, Reply, kubeconfig};
use crate::support::objects::*;
use crate::support::program::{BINARY, Folder, Output};
use crate::support::server::Server;
use crate::support::{assert_contains, text, wait_for, wait_until};

const NAMESPACES: &str = "/api/v1/namespaces";

fn serve(api: &MockApi) -> Server {
    Server::start(&format!("--kubeconfig {}", api.kubeconfig))
}

fn audit(api: &MockApi, flags: &str) -> Output {
    Folder::new().run(&format!("audit --kubeconfig {} {flags}", api.kubeconfig))
}

fn is_allowed(server: &Server, namespace: &str, spec: Value) -> bool {
    let review = review(&within(namespace, pod("a", spec)));
    !server.denies(&review, "one-device-path")
}

fn disabled(name: &str) -> Value {
    namespace(name, json!({"devicegate.io/mode": "disabled"}))
}

fn lists(api: &MockApi, path: &str) -> Vec<Call> {
    api.calls_to(path)
        .into_iter()
        .filter(|call| !call.is_watch())
        .collect()
}

/// A cluster in which `fault` may answer the calls for namespaces.
fn faulty(
    objects: Vec<Value>,
    fault: impl Fn(&Call, usize) -> Option<Reply> + Send + Sync + 'static,
) -> MockApi {
    MockApi::start(move |call, earlier| {
        let reply = if call.path == NAMESPACES {
            fault(call, earlier)
        } else {
            None
        };
        reply.unwrap_or_else(|| call.answer_from(&objects))
    })
}

#[test]
fn lists_in_pages_and_watches_from_where_the_list_ended() {
    let api = MockApi::holding(
        (0..1200)
            .map(|index| disabled(&format!("n{index}")))
            .collect(),
    );
    let server = serve(&api);
    assert!(is_allowed(&server, "n1199", mixed()));
    let lookups = api.calls_to("/namespaces/n1199");
    assert!(lookups.is_empty(), "the last page is not in the view");
    let pages = lists(&api, NAMESPACES);
    assert_eq!(
        Vec::from_iter(pages.iter().map(|call| &*call.query["limit"])),
        ["500"; 3]
    );
    // The server is ready once it has listed, which is before it watches.
    let watch = wait_for("the watch", || {
        api.calls_to(NAMESPACES).into_iter().find(Call::is_watch)
    });
    assert_eq!(watch.query["resourceVersion"], "7");
}

#[test]
fn honours_retry_after_on_lists_and_watches() {
    let api = faulty(Vec::new(), |_, earlier| {
        (earlier == 0).then_some(Reply::Status(429, Some(2)))
    });
    let _server = serve(&api);
    let calls = wait_for("the second watch", || {
        Some(api.calls_to(NAMESPACES)).filter(|calls| calls.len() == 4)
    });
    assert!(
        calls
            .chunks(2)
            .all(|pair| pair[1].at - pair[0].at >= Duration::from_secs(2))
    );
}

#[test]
fn backs_off_and_is_not_ready_until_it_has_listed() {
    let is_well = Arc::new(AtomicBool::new(false));
    let well = is_well.clone();
    let api = faulty(Vec::new(), move |_, _| {
        (!well.load(Ordering::Relaxed)).then_some(Reply::Status(500, None))
    });
    let folder = Folder::new();
    let mut command = folder.command(BINARY);
    command.args([
        "serve",
        "--listen=127.0.0.1:0",
        "--admin-listen=127.0.0.1:0",
        "--kubeconfig",
        &api.kubeconfig,
    ]);
    let server = Server::spawn(folder, command);
    let calls = wait_for("four attempts", || {
        Some(lists(&api, NAMESPACES)).filter(|calls| calls.len() >= 4)
    });
    assert!(
        calls
            .windows(2)
            .zip([200, 400, 800])
            .all(|(pair, least)| pair[1].at - pair[0].at >= Duration::from_millis(least))
    );
    assert_eq!(server.admin_get("/readyz").status, 503);
    is_well.store(true, Ordering::Relaxed);
    assert_eq!(server.ready().logged("cannot watch").len(), 1);
}

#[test]
fn applies_events_and_lists_afresh_after_410() {
    let event = |kind: &str, object| json!({"type": kind, "object": object});
    let api = faulty(Vec::new(), move |call, earlier| {
        match (call.is_watch(), earlier) {
            (false, 0) => Some(call.answer_from(&[disabled("stale")])),
            (true, 0) => Some(Reply::Events(vec![event(
                "ERROR",
                json!({"kind": "Status", "code": 410, "message": "too old"}),
            )])),
            (false, _) => Some(call.answer_from(&[disabled("listed"), disabled("deleted")])),
            (true, _) => Some(Reply::Events(vec![
                event("DELETED", disabled("deleted")),
                event("ADDED", disabled("added")),
            ])),
        }
    });
    let server = serve(&api);
    wait_until("the last event", || is_allowed(&server, "added", mixed()));
    assert_eq!(
        ["listed", "stale", "deleted"].map(|name| is_allowed(&server, name, mixed())),
        [true, false, false]
    );
}

#[test]
fn a_missing_permission_is_one_line_and_a_metric() {
    let api = MockApi::start(|call, _| {
        if call.path.ends_with("/pods") {
            Reply::Status(403, None)
        } else {
            call.answer_from(&[])
        }
    });
    let server = serve(&api);
    wait_until("further attempts", || api.calls_to("/pods").len() >= 3);
    assert_eq!(server.logged("no permission").len(), 1);
    // The stand-in serves no ComputeDomains, DeviceTaintRules, PodGroups or autoscalers.
    assert_eq!(server.logged("does not serve").len(), 4);
    let available = |resource| {
        server.gauge(&format!(
            "devicegate_facts_available{{resource=\"{resource}\"}}"
        ))
    };
    wait_until("the namespaces to be watched", || {
        available("namespaces") == Some(1.0)
    });
    assert_eq!(available("pods"), Some(0.0));
    assert!(!is_allowed(&server, "default", mixed()));
}

#[test]
fn looks_up_once_what_the_view_lacks_and_gives_up_in_time() {
    let unlisted = [
        dra("v1", "ResourceClaimTemplate", "rdma", "big"),
        dra("v1", "DeviceClass", "big", "gpu.nvidia.com"),
        disabled("new"),
    ];
    let api = MockApi::start(move |call, _| {
        let is_lookup = call.query.is_empty();
        if !is_lookup {
            call.answer_from(&[disabled("known")])
        } else if call.path.ends_with("/nic") {
            // This answer never ends.
            Reply::Events(Vec::new())
        } else {
            call.answer_from(&unlisted)
        }
    });
    let server = serve(&api);
    // On a busy machine a review can run out of time for its lookups, so these two may take a retry.
    let paths = ["/resourceclaimtemplates/rdma", "/deviceclasses/big"];
    let lookups = || paths.map(|path| api.calls_to(path).len());
    wait_until("a denial after one lookup of each", || {
        let expected = lookups().map(|before| before + 1);
        !is_allowed(&server, "default", asking(&[GPU], &["rdma"])) && lookups() == expected
    });
    wait_until("the namespace to be looked up", || {
        is_allowed(&server, "new", mixed())
    });

    assert!(is_allowed(&server, "known", mixed()));
    assert!(api.calls_to("/namespaces/known").is_empty());
    assert!(is_allowed(&server, "default", asking(&[GPU], &["nic"])));
    wait_until("the lookup that hangs", || !api.calls_to("/nic").is_empty());
}

#[test]
fn a_misspelt_label_draws_a_warning_but_not_in_a_dry_run() {
    let api = MockApi::holding(vec![namespace(
        "default",
        json!({"devicegate.io/mode": "disbaled"}),
    )]);
    let warnings = |flags: &str| {
        Server::start(&format!("--kubeconfig {} {flags}", api.kubeconfig))
            .review("/validate", &review(&pod("a", asking(&[], &[]))))["warnings"]
            .clone()
    };
    assert_contains(text(&warnings("")[0]), r#"did you mean "disabled"?"#);
    let fixed = Folder::new();
    let exempting = Folder::new();
    assert_eq!(
        serve(&api).review("/mutate", &review(&pod("a", asking(&[], &[]))))["warnings"],
        Value::Null
    );
    for flags in [
        "--mode audit".to_owned(),
        format!(
            "--policy {}",
            exempting.policy(&json!({"exempt": {"namespaces": ["default"]}}))
        ),
        format!(
            "--policy {}",
            fixed.policy(&json!({"namespaceOverrides": false}))
        ),
    ] {
        assert_eq!(warnings(&flags), Value::Null);
    }
}

#[test]
fn an_audit_names_what_kept_it_from_seeing_everything() {
    Folder::new().run("audit").exits(2).says("found no cluster");
    audit(&MockApi::start(|_, _| Reply::Status(401, None)), "")
        .exits(2)
        .says("may have expired");
    audit(&MockApi::holding(Vec::new()), "-n typo")
        .exits(2)
        .says("no namespace \"typo\"");

    let api = MockApi::start(|call, _| {
        if call.path.ends_with("/statefulsets") {
            Reply::Status(403, None)
        } else {
            call.answer_from(&[])
        }
    });
    let report = audit(&api, "")
        .exits(2)
        .says("INCOMPLETE")
        .says("cannot list statefulsets.apps");
    assert!(!report.stdout.contains("no findings"));
    assert_eq!(audit(&api, "-o json").exits(2).json()["complete"], false);
    audit(&api, "--write-reports")
        .exits(2)
        .says("no Reports were written");

    // A socket that is bound and does not listen refuses connections, and no other test can take its port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let closed = socket.local_addr().unwrap();
    let folder = Folder::new();
    folder.write(
        "config",
        kubeconfig(json!({"server": format!("http://{closed}")}), json!({})).to_string(),
    );
    folder
        .run("audit --kubeconfig config")
        .exits(2)
        .says("cannot reach the API server at http://127.0.0.1");
    folder
        .run("verify --kubeconfig config --context other")
        .exits(2)
        .says("other");
}

#[test]
fn an_audit_begins_an_expired_list_anew_and_counts_nothing_twice() {
    let api = faulty(
        (0..700)
            .map(|index| disabled(&format!("n{index}")))
            .collect(),
        |_, earlier| (earlier == 1).then_some(Reply::Status(410, None)),
    );
    assert_eq!(audit(&api, "-o json").exits(0).json()["objects"], 700);
    let read: Vec<_> = api
        .calls_to("")
        .into_iter()
        .filter(|call| call.path.contains("secrets") || call.path.contains("configmaps"))
        .collect();
    assert!(
        read.len() == 2
            && read
                .iter()
                .all(|call| call.query["fieldSelector"].contains("kube-proxy")),
        "{read:?}"
    );
}

#[test]
fn an_audit_follows_kubeconfig_and_runs_its_exec_plugin() {
    let api = MockApi::holding(Vec::new());
    let folder = Folder::new();
    let credential = json!({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "from-plugin"}});
    let exec = json!({"apiVersion": "client.authentication.k8s.io/v1", "command": "echo", "args": [credential.to_string()], "interactiveMode": "Never"});
    let config = folder.write(
        "config",
        kubeconfig(
            json!({"server": format!("http://{}", api.address)}),
            json!({"exec": exec}),
        )
        .to_string(),
    );
    let proxy = MockApi::start(|_, _| Reply::Status(502, None));
    let variables = [
        ("KUBECONFIG", config),
        ("HTTPS_PROXY", format!("http://{}", proxy.address)),
    ];
    Output::of(folder.command(BINARY).arg("audit").envs(variables), b"").exits(0);
    assert_eq!(
        api.calls_to(NAMESPACES)[0].authorization,
        "Bearer from-plugin"
    );
}

#[test]
fn keeps_its_view_when_a_restarting_api_server_forbids_it() {
    let api = faulty(vec![disabled("off")], |call, earlier| {
        (call.is_watch() || earlier > 0).then_some(Reply::Status(403, None))
    });
    let server = serve(&api);
    wait_until("the view to age", || {
        lists(&api, NAMESPACES).len() > 2 && server.metric("devicegate_facts_age_seconds") > 0.0
    });
    assert!(is_allowed(&server, "off", mixed()));
    assert!(api.calls_to("/namespaces/off").is_empty());
}

#[test]
fn a_broken_custom_resource_does_not_keep_it_unready_and_a_failed_lookup_proves_nothing() {
    let api = MockApi::start(|call, _| match call.path.rsplit('/').next() {
        Some("resource.nvidia.com" | "unsure") => Reply::Status(500, None),
        _ => call.answer_from(&[]),
    });
    let server = serve(&api);
    let warnings = |template| {
        let mut response = server.review("/validate", &review(&pod("a", asking(&[], &[template]))));
        response["warnings"].take()
    };
    // On a busy machine a review can run out of time for its lookup.
    wait_until("a warning of the missing template", || {
        text(&warnings("absent")[0]).starts_with("claim-reference: ")
    });
    assert_eq!(warnings("unsure"), Value::Null);
    wait_until("the lookup that fails", || {
        !api.calls_to("/unsure").is_empty()
    });
}

/// What discovery answers in a cluster whose core group has these resources.
fn discovery(call: &Call, plurals: &[&str]) -> Option<Reply> {
    let resource = |name| json!({"name": name, "singularName": "", "namespaced": true, "kind": "K", "verbs": []});
    let answer = match &*call.path {
        "/apis" => json!({"groups": [{"name": "apps", "versions": []}]}),
        "/api/v1" => {
            json!({"groupVersion": "v1", "resources": Vec::from_iter(plurals.iter().map(resource))})
        }
        _ => return None,
    };
    Some(Reply::Json(answer.to_string()))
}

/// A cluster that lists its namespaces once, and from then on answers 404 for them.
fn losing_namespaces(discovered: Option<&'static [&'static str]>) -> MockApi {
    MockApi::start(move |call, earlier| {
        if call.path.starts_with(NAMESPACES)
            && (call.path != NAMESPACES || call.is_watch() || earlier > 0)
        {
            return Reply::ErrorPage(404);
        }
        let discovery = discovered.and_then(|plurals| discovery(call, plurals));
        discovery.unwrap_or_else(|| call.answer_from(&[disabled("off")]))
    })
}

#[test]
fn keeps_its_view_after_a_404_unless_discovery_agrees() {
    let available =
        |server: &Server| server.gauge(r#"devicegate_facts_available{resource="namespaces"}"#);
    for discovered in [Some(&["namespaces"][..]), None] {
        let api = losing_namespaces(discovered);
        let server = serve(&api);
        wait_until("the view to age", || {
            lists(&api, NAMESPACES).len() > 2 && server.metric("devicegate_facts_age_seconds") > 0.0
        });
        assert!(is_allowed(&server, "off", mixed()));
        assert_eq!(available(&server), Some(1.0));
    }

    let api = losing_namespaces(Some(&["pods"]));
    let server = serve(&api);
    wait_until("the view to go", || available(&server) == Some(0.0));
    assert!(!is_allowed(&server, "off", mixed()));
}

#[test]
fn a_404_from_a_proxy_does_not_prove_that_a_template_is_missing() {
    let api = MockApi::start(|call, _| {
        if call.path.ends_with("/hidden") {
            Reply::ErrorPage(404)
        } else {
            call.answer_from(&[])
        }
    });
    let server = serve(&api);
    wait_until("a lookup", || {
        let response = server.review("/validate", &review(&pod("a", asking(&[], &["hidden"]))));
        assert_eq!(response["warnings"], Value::Null);
        api.calls_to("/hidden").len() > 2
    });
}

#[test]
fn an_audit_is_incomplete_if_a_proxy_hides_a_resource_that_discovery_lists() {
    let api = MockApi::start(|call, _| {
        if call.path.ends_with("/resourcequotas") {
            return Reply::ErrorPage(404);
        }
        discovery(call, &["resourcequotas"]).unwrap_or_else(|| call.answer_from(&[]))
    });
    audit(&api, "").exits(2).says("cannot list resourcequotas");

    let api = MockApi::start(|call, _| {
        let version = json!({"groupVersion": "ray.io/v1", "version": "v1"});
        match &*call.path {
            "/apis" => Reply::Json(
                json!({"groups": [{"name": "ray.io", "versions": [version]}]}).to_string(),
            ),
            path if path.starts_with("/apis/ray.io") => Reply::ErrorPage(404),
            _ => call.answer_from(&[]),
        }
    });
    audit(&api, "")
        .exits(2)
        .says("cannot list rayclusters.ray.io");
}

#[test]
fn a_path_that_ends_in_warn_stops_denials_and_patches_whatever_the_view_says() {
    let server = serve(&MockApi::holding(vec![namespace(
        "default",
        json!({"devicegate.io/mode": "enforce"}),
    )]));
    let surging = review(&workload("Deployment", "a", mixed()));
    assert_eq!(server.review("/validate", &surging)["allowed"], false);
    assert!(server.review("/mutate", &surging)["patch"].is_string());
    for (path, rule) in [
        ("/validate/warn", "one-device-path"),
        ("/mutate/warn", "gpu-max-surge"),
    ] {
        let response = server.review(path, &surging);
        assert_eq!(
            (&response["allowed"], &response["patch"]),
            (&json!(true), &Value::Null)
        );
        assert_contains(&response["warnings"].to_string(), rule);
    }
    let unreadable = review(&pod("a", json!({"containers": 7})));
    assert_eq!(server.review("/validate", &unreadable)["allowed"], false);
    assert_eq!(
        server.review("/validate/warn", &unreadable)["allowed"],
        true
    );
}
