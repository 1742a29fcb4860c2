//! A throwaway Kubernetes control plane on loopback. It has no kubelet.

use std::fs::File;
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

use serde_json::{Value, json};

use super::http::{Client, Response};
use super::mock_api::kubeconfig;
use super::objects::{collection, namespace, namespace_of, object, path_of, plural};
use super::program::{BINARY, Folder, Output, Process};
use super::sentinels::sentinels;
use super::server::Server;
use super::values::{documents, required_items, text};
use super::waiting::wait_until;

const GATES: &str = "--feature-gates=MutatingAdmissionPolicy=true,DRAExtendedResource=true,DRADeviceTaints=true,SELinuxMount=true";
pub const APIS: &str = "--runtime-config=admissionregistration.k8s.io/v1beta1=true,resource.k8s.io/v1beta1=true,resource.k8s.io/v1beta2=true,resource.k8s.io/v1alpha3=true";
/// A Service gets a loopback address, where a test can listen, and a pod needs no service account.
const FLAGS_WITHOUT_KUBELET: &str =
    "--service-cluster-ip-range=127.96.0.0/24 --disable-admission-plugins=ServiceAccount";
/// Each has the cluster's token with its own name appended.
const USERS: [&str; 3] = [
    "admin",
    "system:kube-controller-manager",
    "system:kube-scheduler",
];

/// The resources that an export can hold, each binding before its policy.
const ADMISSION_RESOURCES: [&str; 6] = [
    "v1/validatingwebhookconfigurations",
    "v1/mutatingwebhookconfigurations",
    "v1/validatingadmissionpolicybindings",
    "v1/validatingadmissionpolicies",
    "v1beta1/mutatingadmissionpolicybindings",
    "v1beta1/mutatingadmissionpolicies",
];

/// The path of etcd, helm, helm3 or a program of Kubernetes.
pub fn program(name: &str) -> PathBuf {
    if name == "helm3" {
        let path = std::env::var_os("HELM3");
        return path
            .expect("HELM3 must name Helm 3; scripts/cluster-suite sets it")
            .into();
    }
    let folder = std::env::var_os("KUBE_BIN").expect(
        "KUBE_BIN must name a folder with etcd, Kubernetes and helm; scripts/cluster-suite sets it",
    );
    let path = PathBuf::from(folder).join(name);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

/// A port for a program that cannot be given port 0. It is below the range that the kernel hands out, so
/// that no outgoing connection takes it in the meantime.
pub fn free_port() -> u16 {
    const FIRST: u32 = 20_000;
    const COUNT: u32 = 12_000;
    static TRIED: AtomicU32 = AtomicU32::new(0);
    // Test processes that run side by side start at different ports.
    let start = std::process::id() * 97;
    for _ in 0..COUNT {
        let offset = (start + TRIED.fetch_add(1, Ordering::Relaxed)) % COUNT;
        let port = (FIRST + offset) as u16;
        if TcpListener::bind(("127.0.0.1", port)).is_ok() {
            return port;
        }
    }
    panic!("no port is free");
}

fn api_server_flags(etcd_url: &str, address: &str, port: u16) -> String {
    format!(
        "--etcd-servers={etcd_url} --bind-address={address} --advertise-address={address}
         --secure-port={port} --tls-cert-file=tls.crt --tls-private-key-file=tls.key
         --endpoint-reconciler-type=none
         --token-auth-file=tokens.csv --authorization-mode=RBAC --allow-privileged
         --service-account-issuer=https://127.0.0.1 --service-account-key-file=tls.crt
         --service-account-signing-key-file=tls.key
         --audit-policy-file=audit.yaml --audit-log-path=audit.log {GATES}"
    )
}

fn etcd_flags(client_url: &str) -> String {
    let peer_url = format!("http://127.0.0.1:{}", free_port());
    format!(
        "--data-dir=etcd --unsafe-no-fsync
         --listen-client-urls={client_url} --advertise-client-urls={client_url}
         --listen-peer-urls={peer_url} --initial-advertise-peer-urls={peer_url}
         --initial-cluster=default={peer_url}"
    )
}

/// Writes the files that the API server's flags name.
fn write_api_server_files(folder: &Folder, address: &str, token: &str) {
    let names = [address, "::1", "kubernetes"].map(str::to_owned);
    let identity = rcgen::generate_simple_self_signed(names).unwrap();
    folder.write("tls.crt", identity.cert.pem());
    folder.write("tls.key", identity.signing_key.serialize_pem());
    let users = USERS.map(|user| format!("{token}{user},{user},{user},system:masters\n"));
    folder.write("tokens.csv", users.concat());
    let audit_rule = json!({
        "level": "Metadata",
        "users": ["admin"],
        "verbs": ["create"],
        "omitStages": ["RequestReceived"],
    });
    let audit = json!({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [audit_rule]});
    folder.write("audit.yaml", audit.to_string());
}

/// The admin's client.
#[derive(Clone)]
pub struct Api {
    client: Client,
    pub url: String,
    token: String,
}

/// etcd and an API server, which end when it is dropped. It has the methods of its `Api` too.
pub struct Cluster {
    processes: Vec<Process>,
    api_server: Option<Process>,
    api_server_flags: String,
    pub api: Api,
    pub folder: Folder,
    pub kubeconfig: String,
}

impl std::ops::Deref for Cluster {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.api
    }
}

impl Cluster {
    /// Starts a cluster with the beta APIs switched on.
    pub fn start() -> Self {
        Self::start_with(APIS)
    }

    /// Starts a cluster whose API server has these flags as well.
    pub fn start_with(flags: &str) -> Self {
        let flags = format!("{FLAGS_WITHOUT_KUBELET} {flags}");
        Self::start_at("127.0.0.1", free_port(), &flags)
    }

    /// Starts a cluster that a real kubelet can join at this address.
    pub fn start_at(address: &str, port: u16, flags: &str) -> Self {
        let folder = Folder::new();
        let token = format!("{:032x}", fastrand::u128(..));
        write_api_server_files(&folder, address, &token);
        let etcd_url = format!("http://127.0.0.1:{}", free_port());
        let api = Api {
            client: Client::trusting(&folder.read("tls.crt")),
            url: format!("https://{address}:{port}"),
            token,
        };
        let mut cluster = Self {
            processes: Vec::new(),
            api_server: None,
            api_server_flags: format!("{} {flags}", api_server_flags(&etcd_url, address, port)),
            api,
            folder,
            kubeconfig: String::new(),
        };
        cluster.kubeconfig = cluster.kubeconfig_with("admin", &cluster.admin_token());
        cluster
            .processes
            .push(cluster.spawn("etcd", &etcd_flags(&etcd_url)));
        cluster.start_api_server();
        cluster
    }

    /// Writes a kubeconfig for the user with this token, and returns its path.
    pub fn kubeconfig_with(&self, name: &str, token: &str) -> String {
        let config = kubeconfig(
            json!({"server": self.url, "certificate-authority": self.folder.path("tls.crt")}),
            json!({"token": token}),
        );
        self.folder
            .write(&format!("{name}.kubeconfig"), config.to_string())
    }

    fn spawn(&self, name: &str, flags: &str) -> Process {
        let log = File::create(self.folder.path(&format!("{name}.log"))).unwrap();
        Process(
            self.folder
                .command(program(name))
                .args(flags.split_whitespace())
                .stdout(log.try_clone().unwrap())
                .stderr(log)
                .spawn()
                .unwrap(),
        )
    }

    pub fn start_api_server(&mut self) {
        if let Err(log) = self.restart_api_server_with("") {
            panic!("the API server stopped: {log}");
        }
    }

    /// Starts the API server anew, with these flags as well. If it stops by itself, the error is its log.
    pub fn restart_api_server_with(&mut self, flags: &str) -> Result<(), String> {
        self.stop_api_server();
        let flags = format!("{} {flags}", self.api_server_flags);
        let mut process = self.spawn("kube-apiserver", &flags);
        let mut has_stopped = false;
        wait_until("the API server", || {
            has_stopped = process.0.try_wait().unwrap().is_some();
            has_stopped || (self.serves("/readyz") && self.serves("/api/v1/namespaces/default"))
        });
        if has_stopped {
            return Err(self.api_server_log());
        }
        self.api_server = Some(process);
        Ok(())
    }

    pub fn api_server(&self) -> &Process {
        self.api_server.as_ref().unwrap()
    }

    /// What the API server has logged since its last start.
    pub fn api_server_log(&self) -> String {
        self.folder.read("kube-apiserver.log")
    }

    pub fn stop_api_server(&mut self) {
        self.api_server = None;
    }

    /// Starts the controller manager and the scheduler. `controllers` is the former's flag of that name.
    pub fn with_controllers(mut self, controllers: &str) -> Self {
        self.start_component(
            "kube-controller-manager",
            &format!("--controllers={controllers} --root-ca-file=tls.crt"),
        );
        self.start_component("kube-scheduler", "");
        self
    }

    /// A component runs under its own user name, by which devicegate knows the control plane.
    fn start_component(&mut self, name: &str, flags: &str) {
        let config = self.kubeconfig_with(name, &format!("{}system:{name}", self.token));
        let flags = format!(
            "--kubeconfig={config} --secure-port=0 --leader-elect=false
             --kube-api-qps=200 --kube-api-burst=200 {GATES} {flags}"
        );
        self.processes.push(self.spawn(name, &flags));
    }

    /// Runs kubectl or helm with arguments that are split at spaces.
    pub fn run(&self, name: &str, arguments: &str, stdin: &str) -> Output {
        Output::of(
            self.folder
                .command(program(name))
                .env("KUBECONFIG", &self.kubeconfig)
                .args(arguments.split_whitespace()),
            stdin.as_bytes(),
        )
    }

    /// A shell that has only kubectl, helm and this build of devicegate, all aimed at this cluster.
    pub fn shell(&self) -> Command {
        let folders = [program("kubectl"), BINARY.into()].map(|it| it.parent().unwrap().to_owned());
        let mut shell = self.folder.command("/bin/sh");
        shell.env("PATH", std::env::join_paths(folders).unwrap());
        shell.env("KUBECONFIG", &self.kubeconfig);
        shell
    }

    pub fn kubectl(&self, arguments: &str) -> Output {
        self.run("kubectl", arguments, "")
    }

    pub fn devicegate(&self, arguments: &str) -> Output {
        self.folder
            .run(&format!("{arguments} --kubeconfig {}", self.kubeconfig))
    }

    /// Starts a server and registers it. `flags` are for both `serve` and `export`.
    pub fn install_webhook(&self, flags: &str, with_facts: bool) -> Server {
        let server = if with_facts {
            Server::start(&format!("{flags} --kubeconfig {}", self.kubeconfig))
        } else {
            Server::start(flags)
        };
        let export = format!(
            "export --form webhook --url {} --ca-file certs/ca.crt
             --custom-resource rayclusters.ray.io {flags}",
            server.url("")
        );
        self.install(&server.folder.run(&export).exits(0).stdout);
        server
    }

    /// Exports the mirror in the form that this cluster takes.
    pub fn mirror(&self, flags: &str) -> String {
        self.folder
            .run(&format!(
                "export --form api --kubernetes-version 1.34 {flags}"
            ))
            .exits(0)
            .stdout
    }

    /// Puts an export in the place of all of devicegate's admission objects.
    pub fn install(&self, export: &str) {
        let ours = "labelSelector=app.kubernetes.io/name%3Ddevicegate";
        for resource in ADMISSION_RESOURCES {
            let path = format!("/apis/admissionregistration.k8s.io/{resource}?{ours}");
            self.send("DELETE", &path, &Value::Null).ok();
        }
        self.add(export);
    }

    /// Creates an export's objects beside those that are there.
    pub fn add(&self, export: &str) {
        for object in documents(export) {
            self.create(&object);
        }
        self.settle();
    }

    /// Waits until every admission object written so far is in effect. The API server sees the objects of
    /// a kind in order, so it is enough to see a later one of each kind take effect.
    pub fn settle(&self) {
        let name = format!("sentinel-{}", fastrand::u32(..));
        let sentinels = sentinels(&name);
        let objects: Vec<_> = sentinels
            .iter()
            .flat_map(|sentinel| &sentinel.objects)
            .collect();
        for object in &objects {
            self.create(object);
        }
        for sentinel in &sentinels {
            wait_until("admission to take effect", || {
                let answer = self.dry_run(&sentinel.probe);
                answer.status >= 400 && answer.body.contains(&name)
            });
        }
        for object in &objects {
            self.delete(object).ok();
        }
    }

    /// Defines a namespaced or cluster-scoped custom resource that takes any fields.
    pub fn define(&self, api_version: &str, kind: &str, scope: &str) {
        let (group, version) = api_version.split_once('/').unwrap();
        let plural = plural(kind);
        let any_fields = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        let spec = json!({
            "group": group,
            "scope": scope,
            "names": {"kind": kind, "plural": plural},
            "versions": [{
                "name": version,
                "served": true,
                "storage": true,
                "schema": {"openAPIV3Schema": any_fields},
            }],
        });
        let name = format!("{plural}.{group}");
        self.create(&object(
            "apiextensions.k8s.io/v1",
            "CustomResourceDefinition",
            &name,
            spec,
        ));
        wait_until(kind, || {
            self.serves(&format!("/apis/{group}"))
                && self.serves(&format!("/apis/{api_version}/{plural}"))
        });
    }
}

impl Api {
    pub fn admin_token(&self) -> String {
        format!("{}admin", self.token)
    }

    pub fn is_1_34(&self) -> bool {
        self.send("GET", "/version", &Value::Null).ok().json()["minor"] == "34"
    }

    fn serves(&self, path: &str) -> bool {
        self.try_send("GET", path, &[], &Value::Null)
            .is_ok_and(|answer| answer.status == 200)
    }

    /// Sends a request with these extra headers. A null body is no body, and a PATCH is a merge patch.
    pub fn try_send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &Value,
    ) -> Result<Response, ureq::Error> {
        let authorization = format!("Bearer {}", self.admin_token());
        let media_type = if method == "PATCH" {
            "application/merge-patch+json"
        } else {
            "application/json"
        };
        let mut all_headers = vec![
            ("authorization", &*authorization),
            ("content-type", media_type),
        ];
        all_headers.extend(headers);
        let body = if body.is_null() {
            String::new()
        } else {
            body.to_string()
        };
        let url = format!("{}{path}", self.url);
        self.client
            .send(method, &url, &all_headers, body.as_bytes())
    }

    pub fn send(&self, method: &str, path: &str, body: &Value) -> Response {
        self.try_send(method, path, &[], body).unwrap()
    }

    /// Tries to create the object. An unknown field in it is an error.
    pub fn post(&self, object: &Value, query: &str) -> Response {
        let collection = collection(object, namespace_of(object));
        let path = format!("{collection}?fieldValidation=Strict&{query}");
        self.send("POST", &path, object)
    }

    /// Creates the object, and returns it as it was stored.
    #[track_caller]
    pub fn create(&self, object: &Value) -> Value {
        self.post(object, "").ok().json()
    }

    pub fn create_namespace(&self, name: &str, labels: Value) {
        self.create(&namespace(name, labels));
    }

    pub fn dry_run(&self, object: &Value) -> Response {
        self.post(object, "dryRun=All")
    }

    /// The stored object, or the Status that says why there is none.
    pub fn read(&self, object: &Value) -> Value {
        self.send("GET", &path_of(object), &Value::Null).json()
    }

    pub fn patch(&self, object: &Value, subresource: &str, patch: Value) -> Response {
        self.send("PATCH", &(path_of(object) + subresource), &patch)
    }

    pub fn delete(&self, object: &Value) -> Response {
        self.send("DELETE", &path_of(object), &Value::Null)
    }

    pub fn wait_until_gone(&self, object: &Value) {
        wait_until(&format!("{} to go", path_of(object)), || {
            self.read(object)["code"] == 404
        });
    }

    pub fn list(&self, path: &str) -> Vec<Value> {
        let list = self.send("GET", path, &Value::Null).ok().json();
        required_items(&list["items"]).to_vec()
    }

    /// A workload's pods that are not being deleted.
    pub fn pods_of(&self, workload: &Value) -> Vec<Value> {
        let pods = self.list(&format!(
            "/api/v1/namespaces/{}/pods?labelSelector=app%3D{}",
            namespace_of(workload),
            text(&workload["metadata"]["name"])
        ));
        pods.into_iter()
            .filter(|pod| pod["metadata"]["deletionTimestamp"].is_null())
            .collect()
    }

    /// Waits until exactly this many of a workload's pods are in the phase.
    pub fn wait_for_pods(&self, workload: &Value, phase: &str, count: usize) {
        let what = format!("{count} {phase} pods of {}", path_of(workload));
        wait_until(&what, || {
            let pods = self.pods_of(workload);
            let in_phase = pods.iter().filter(|pod| pod["status"]["phase"] == phase);
            in_phase.count() == count
        });
    }
}
