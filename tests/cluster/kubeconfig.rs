//! Each shape of kubeconfig works as it does in kubectl, or gets an error that names the cause.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::control_plane::{Cluster, free_port, program};
use crate::support::mock_api::kubeconfig;
use crate::support::objects::merged;
use crate::support::program::{BINARY, Folder, Output, Process};
use crate::support::relay::join;
use crate::support::{text, wait_until};

struct Setting {
    cluster: Cluster,
    /// The programs run here, and the kubeconfigs are in its subfolder `kube`.
    folder: Folder,
}

impl Setting {
    fn start() -> Self {
        let (cluster, folder) = (Cluster::start(), Folder::new());
        cluster.create_namespace("ml", json!({}));
        for namespace in ["default", "ml"] {
            cluster
                .kubectl(&format!("create configmap here -n {namespace}"))
                .exits(0);
        }
        folder.write("kube/ca.crt", cluster.folder.read("tls.crt"));
        folder.write("kube/token", cluster.admin_token() + "\n");
        Self { cluster, folder }
    }

    /// A kubeconfig that works, with these changes to its cluster and its user.
    fn config(&self, cluster: Value, user: Value) -> Value {
        let usual = json!({"server": self.cluster.url, "certificate-authority": "ca.crt"});
        let token = json!({"token": self.cluster.admin_token()});
        kubeconfig(merged(usual, cluster), merged(token, user))
    }

    fn with_cluster(&self, changes: Value) -> Value {
        self.config(changes, json!({}))
    }

    fn with_user(&self, user: Value) -> Value {
        let mut config = self.with_cluster(json!({}));
        config["users"][0]["user"] = user;
        config
    }

    fn with_namespace(&self, namespace: &str) -> Value {
        let mut config = self.with_cluster(json!({}));
        config["contexts"][0]["context"]["namespace"] = json!(namespace);
        config
    }

    /// Writes the files, and returns a value for KUBECONFIG. A null stands for a file that is missing.
    fn write(&self, files: &[Value]) -> String {
        let name_of = |file: &Value| match file {
            Value::Null => "kube/missing".to_owned(),
            Value::String(text) => self.write_file(text),
            config => self.write_file(&config.to_string()),
        };
        Vec::from_iter(files.iter().map(name_of)).join(":")
    }

    fn write_file(&self, content: &str) -> String {
        let name = format!("kube/config-{}", fastrand::u32(..));
        self.folder.write(&name, content);
        name
    }

    fn command(&self, program: impl AsRef<std::path::Path>, list: &str) -> Command {
        let mut command = self.folder.command(program);
        // A cluster's own proxy-url holds in spite of this.
        command.env("KUBECONFIG", list).env("NO_PROXY", "*");
        command
    }

    fn devicegate(&self, list: &str) -> Output {
        Output::of(
            self.command(BINARY, list).args(["verify", "-o", "json"]),
            b"",
        )
    }

    /// Asserts that both programs reach the cluster, and use the same namespace.
    #[track_caller]
    fn assert_works(&self, files: &[Value], namespace: &str) {
        let list = self.write(files);
        let arguments = "get configmap here -o jsonpath={.metadata.namespace}";
        let by_kubectl = Output::of(
            self.command(program("kubectl"), &list)
                .args(arguments.split(' ')),
            b"",
        );
        assert_eq!(by_kubectl.stdout, namespace, "{files:?}: {by_kubectl:?}");
        // Nothing is installed, so there is nothing to prove.
        assert_eq!(
            self.devicegate(&list).exits(1).json()["namespace"],
            namespace
        );
    }

    #[track_caller]
    fn assert_is_refused(&self, files: &[Value], cause: &str) {
        self.devicegate(&self.write(files)).exits(2).says(cause);
    }

    /// Passes each connection on to the API server. With `is_proxy`, it first answers a CONNECT.
    fn relay(&self, host: &str, is_proxy: bool) -> (SocketAddr, Arc<AtomicUsize>) {
        let listener = TcpListener::bind((host, 0)).unwrap();
        let address = listener.local_addr().unwrap();
        let api_server = self.cluster.url.replace("https://", "");
        let connections = Arc::new(AtomicUsize::new(0));
        let counter = connections.clone();
        std::thread::spawn(move || {
            for mut client in listener.incoming().flatten() {
                if is_proxy {
                    let lines = BufReader::new(&client).lines().map_while(Result::ok);
                    lines.take_while(|line| !line.is_empty()).for_each(drop);
                    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
                }
                counter.fetch_add(1, Ordering::Relaxed);
                join(client, TcpStream::connect(&api_server).unwrap());
            }
        });
        (address, connections)
    }
}

#[test]
fn the_shapes_that_kubectl_takes_work_alike() {
    let setting = Setting::start();
    let works = |config: Value| setting.assert_works(&[config], "default");
    let usual = setting.with_cluster(json!({}));
    let (url, token) = (&setting.cluster.url, setting.cluster.admin_token());

    works(usual.clone());
    setting.assert_works(&[setting.with_namespace("ml")], "ml");
    works(setting.with_namespace(""));

    // Several files.
    let emptied = json!({"apiVersion": "v1", "kind": "Config", "current-context": "", "clusters": null, "contexts": null, "users": null, "preferences": {}});
    setting.assert_works(&[Value::Null, json!(""), emptied, usual.clone()], "default");
    setting.assert_works(&[setting.with_namespace("ml"), usual.clone()], "ml");
    let only = |key: &str| json!({key: usual[key]});
    setting.assert_works(
        &["users", "current-context", "contexts", "clusters"].map(only),
        "default",
    );

    // Credentials.
    works(setting.with_user(json!({"tokenFile": "token"})));
    works(setting.with_user(json!({"tokenFile": "token", "token": "expired"})));
    let empty_fields = [
        "tokenFile",
        "username",
        "password",
        "client-certificate",
        "client-key",
        "client-certificate-data",
        "client-key-data",
    ];
    let all_empty = Value::from_iter(empty_fields.map(|key| (key, "")));
    works(setting.with_user(merged(all_empty, json!({"token": token}))));
    setting.folder.write("kube/empty", "");
    works(setting.with_user(json!({"tokenFile": "empty", "token": token})));
    let api_version = "client.authentication.k8s.io/v1";
    let credential =
        json!({"apiVersion": api_version, "kind": "ExecCredential", "status": {"token": token}});
    setting
        .folder
        .write("kube/bin/plugin", "#!/bin/sh\necho \"$CREDENTIAL\"\n");
    Output::of(
        setting
            .folder
            .command("chmod")
            .args(["+x", "kube/bin/plugin"]),
        b"",
    )
    .exits(0);
    let env = json!([{"name": "CREDENTIAL", "value": credential.to_string()}]);
    let exec = json!({"apiVersion": api_version, "command": "./bin/plugin", "env": env, "interactiveMode": "Never", "args": null});
    works(setting.with_user(json!({"exec": exec})));
    works(setting.with_user(json!({"exec": exec, "token": ""})));

    // Addresses.
    let ca = BASE64_STANDARD.encode(setting.cluster.folder.read("tls.crt"));
    works(setting.with_cluster(json!({"certificate-authority": "", "certificate-authority-data": ca, "proxy-url": "", "tls-server-name": ""})));
    works(setting.with_cluster(json!({"server": format!("{url}/")})));
    works(
        setting
            .with_cluster(json!({"certificate-authority": null, "insecure-skip-tls-verify": true})),
    );
    let (by_ipv6, _) = setting.relay("::1", false);
    works(setting.with_cluster(json!({"server": format!("https://{by_ipv6}")})));
    let (other_address, _) = setting.relay("127.0.0.2", false);
    let unnamed = json!({"server": format!("https://{other_address}")});
    works(setting.with_cluster(merged(
        unnamed.clone(),
        json!({"tls-server-name": "kubernetes"}),
    )));
    setting.assert_is_refused(&[setting.with_cluster(unnamed)], "not valid for name");

    let (proxy, connections) = setting.relay("127.0.0.1", true);
    let through_proxy = setting.with_cluster(json!({"proxy-url": format!("http://{proxy}")}));
    works(through_proxy.clone());
    let before = connections.load(Ordering::Relaxed);
    setting
        .devicegate(&setting.write(&[through_proxy]))
        .exits(1);
    assert!(connections.load(Ordering::Relaxed) > before);

    let port = free_port();
    let mut with_path = setting.command(program("kubectl"), &setting.cluster.kubeconfig);
    with_path.args([
        "proxy",
        "--api-prefix=/k8s/clusters/c-1/",
        &format!("--port={port}"),
    ]);
    let _with_path = Process(with_path.stdout(Stdio::null()).spawn().unwrap());
    wait_until("kubectl's proxy", || {
        TcpStream::connect(("127.0.0.1", port)).is_ok()
    });
    let server = format!("http://127.0.0.1:{port}/k8s/clusters/c-1");
    works(kubeconfig(json!({"server": server}), json!({})));
}

#[test]
fn a_kubeconfig_that_cannot_work_gets_an_error_with_its_cause() {
    let setting = Setting::start();
    let usual = setting.with_cluster(json!({}));
    let changed = |changes| merged(usual.clone(), changes);
    let bare = setting.cluster.url.replace("https://", "");
    let plugin = json!({"apiVersion": "client.authentication.k8s.io/v1", "command": "no-such-plugin", "interactiveMode": "Never"});
    let cases = [
        (Value::Null, "no such file exists"),
        (json!("clusters: ["), "cannot use kube/config-"),
        (json!(""), "no current-context"),
        (
            changed(json!({"current-context": ""})),
            "no current-context",
        ),
        (
            changed(json!({"current-context": "gone"})),
            "no context \"gone\"",
        ),
        (
            changed(json!({"clusters": []})),
            "names the cluster \"local\"",
        ),
        (setting.with_cluster(json!({"server": ""})), "has no server"),
        (
            setting.with_cluster(json!({"server": bare})),
            "has no scheme",
        ),
        (
            setting.with_cluster(json!({"server": format!("ftp://{bare}")})),
            "must start with https://",
        ),
        (
            setting.with_cluster(json!({"server": "https://"})),
            "is not a URL",
        ),
        (
            setting.with_cluster(json!({"certificate-authority": "gone.crt"})),
            "gone.crt",
        ),
        (
            setting.with_cluster(json!({"proxy-url": bare})),
            "proxy-url must start with",
        ),
        (
            setting.with_user(json!({"tokenFile": "gone-token"})),
            "gone-token",
        ),
        (
            setting.with_user(json!({"token": "expired"})),
            "does not accept the credentials",
        ),
        (setting.with_user(json!({"exec": plugin})), "no-such-plugin"),
    ];
    for (config, cause) in cases {
        setting.assert_is_refused(&[config], cause);
    }
    setting.assert_is_refused(
        &[usual.clone(), json!("clusters: [")],
        "cannot use kube/config-",
    );
}

#[test]
fn inside_a_pod_a_broken_kubeconfig_does_not_lead_to_the_pods_own_cluster() {
    let setting = Setting::start();
    let port = setting.cluster.url.rsplit(':').next().unwrap();
    // The service account's files are put in their place in a mount namespace, which ends with the program.
    let script = r#"
        account=/var/run/secrets/kubernetes.io/serviceaccount
        mount -t tmpfs tmpfs /var/run && mkdir -p $account && cp kube/ca.crt $account &&
        tr -d '\n' <kube/token >$account/token && printf ml >$account/namespace &&
        exec "$0" verify -o json"#;
    let in_pod = |list: &str| {
        let mut command = setting.command("unshare", list);
        command.args(["--map-root-user", "--mount", "sh", "-c", script, BINARY]);
        command
            .env("KUBERNETES_SERVICE_HOST", "127.0.0.1")
            .env("KUBERNETES_SERVICE_PORT", port);
        Output::of(&mut command, b"")
    };
    assert_eq!(text(&in_pod("").exits(1).json()["namespace"]), "ml");
    for broken in [json!("clusters: ["), json!(""), Value::Null] {
        in_pod(&setting.write(&[broken])).exits(2).says("kube/");
    }
    setting.folder.write(".kube/config", "clusters: [");
    in_pod("").exits(2).says(".kube/config");
}
