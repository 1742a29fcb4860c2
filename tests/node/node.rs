//! A control plane with one real node, which is a Debian guest under qemu's software emulation.

use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::control_plane::{APIS, Cluster, program};
use crate::support::mock_api::kubeconfig;
use crate::support::objects::GPU;
use crate::support::program::{Output, Process};
use crate::support::{documents, items, repository, wait_for_within};

/// The registry in the names of the images that the guest holds. Nothing is ever pulled.
pub const REGISTRY: &str = "devicegate.test";

const HOST_ADDRESS: &str = "192.0.2.1";
const GUEST_ADDRESS: &str = "192.0.2.2";
/// guest/cni.conflist has the same range.
const POD_NETWORK: &str = "198.51.100.0/24";
/// The node has no kube-proxy. So the `kubernetes` Service gets the API server's own address, which is
/// the first of this range, and the API server calls a webhook at the addresses of its pods.
const API_SERVER_FLAGS: &str = "--service-cluster-ip-range=192.0.2.0/28 --enable-aggregator-routing
    --kubelet-preferred-address-types=InternalIP";

/// The programs of the guest, each of which logs to NAME.log in the cluster's folder.
const PROGRAMS: [&str; 3] = ["containerd", "kubelet", "agent"];

/// Everything is slow under emulation. This is only there to end a test that has failed.
const DEADLINE: Duration = Duration::from_secs(600);

pub struct Node {
    _guest: Process,
    pub cluster: Cluster,
}

impl Node {
    /// Returns when the node is ready, and offers four GPUs by its plugin and four by DRA.
    pub fn start(has_selinux_mount_gate: bool) -> Self {
        connect_network();
        let flags = format!("{APIS} {API_SERVER_FLAGS}");
        let cluster = Cluster::start_at(HOST_ADDRESS, 443, &flags).with_controllers("*");
        make_node_disk(&cluster, has_selinux_mount_gate);
        let node = Self {
            _guest: start_guest(&cluster),
            cluster,
        };
        let objects = std::fs::read_to_string(repository("tests/node/guest/cluster.yaml")).unwrap();
        wait("the node", || node.is_ready().then_some(()));
        // A kubelet that starts deletes its node's slices.
        for object in documents(&objects) {
            node.cluster.create(&object);
        }
        assert!(node.log("console").contains("SELinux is Permissive"));
        node
    }

    fn is_ready(&self) -> bool {
        self.cluster.list("/api/v1/nodes").iter().any(|node| {
            node["status"]["allocatable"][GPU] == "4" && items(&node["spec"]["taints"]).is_empty()
        })
    }

    pub fn log(&self, program: &str) -> String {
        let bytes = std::fs::read(self.cluster.folder.path(&format!("{program}.log")));
        String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
    }

    /// Creates a namespace, and waits until it can have pods.
    pub fn create_namespace(&self, name: &str) {
        self.cluster.create_namespace(name, json!({}));
        let path = format!("/api/v1/namespaces/{name}/serviceaccounts");
        wait("a service account", || self.cluster.list(&path).pop());
    }

    pub fn phase_of(&self, pod: &Value) -> Value {
        self.cluster.read(pod)["status"]["phase"].take()
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            return;
        }
        for program in ["console"].into_iter().chain(PROGRAMS) {
            let log = self.log(program);
            let lines = Vec::from_iter(log.lines());
            let last_lines = lines[lines.len().saturating_sub(20)..].join("\n");
            eprintln!("The end of {program}.log:\n{last_lines}\n");
        }
    }
}

/// Repeats the attempt until it gives a value.
#[track_caller]
pub fn wait<T>(what: &str, attempt: impl FnMut() -> Option<T>) -> T {
    wait_for_within(DEADLINE, what, attempt)
}

/// A file that scripts/node-suite has installed or built.
fn built(name: &str) -> PathBuf {
    let folder = std::env::var_os("NODE_FILES").expect("scripts/node-suite must run these tests");
    PathBuf::from(folder).join(name)
}

/// Runs a command whose words are split at spaces, and returns what it printed.
fn run(command_line: &str) -> String {
    let mut words = command_line.split_whitespace();
    let mut command = std::process::Command::new(words.next().unwrap());
    Output::of(command.args(words), b"").exits(0).stdout
}

/// Makes the link to the guest, unless an earlier test has.
fn connect_network() {
    assert_eq!(
        run("ip route show default"),
        "",
        "these tests need a network namespace of their own, which scripts/node-suite makes"
    );
    if run("ip link show").contains("guest") {
        return;
    }
    run("ip link set lo up");
    run("ip tuntap add guest mode tap");
    run(&format!("ip address add {HOST_ADDRESS}/30 dev guest"));
    run("ip link set guest up");
    run(&format!("ip route add {POD_NETWORK} via {GUEST_ADDRESS}"));
}

/// The second disk holds all that can change between runs: programs, images, settings and credentials.
fn make_node_disk(cluster: &Cluster, has_selinux_mount_gate: bool) {
    let folder = &cluster.folder;
    let server = format!("https://{HOST_ADDRESS}");
    let settings = format!(
        "server={server}\naddress={GUEST_ADDRESS}\ngates=SELinuxMount={has_selinux_mount_gate}\n"
    );
    let config = kubeconfig(
        json!({"server": server, "certificate-authority": "ca.crt"}),
        json!({"tokenFile": "token"}),
    );
    folder.write("node/settings", settings);
    folder.write("node/kubeconfig", config.to_string());
    folder.write("node/ca.crt", folder.read("tls.crt"));
    folder.write("node/token", cluster.admin_token());
    let mut copy = folder.command("cp");
    copy.arg("--recursive")
        .arg(repository("tests/node/guest/."))
        .arg(program("kubelet"))
        .args(["agent", "busybox.tar", "devicegate.tar"].map(built))
        .arg("node");
    Output::of(&mut copy, b"").exits(0);
    let arguments = "-q -t ext4 -O ^has_journal -d node node.img 384M".split(' ');
    Output::of(folder.command("mke2fs").args(arguments), b"").exits(0);
}

fn start_guest(cluster: &Cluster) -> Process {
    let machine = "
        -accel tcg,thread=multi -cpu Westmere -smp 2 -m 4G -nodefaults -display none -no-reboot
        -serial file:console.log -device virtio-rng-pci -device virtio-serial-pci
        -netdev tap,id=link,ifname=guest,script=no,downscript=no
        -device virtio-net-pci,netdev=link,romfile=";
    let kernel_arguments = "root=/dev/vda rw init=/start console=ttyS0 quiet panic=-1 net.ifnames=0 \
                            mitigations=off security=selinux enforcing=0 audit=0";
    let root_disk = built("root.img").display().to_string();
    let mut qemu = cluster.folder.command("qemu-system-x86_64");
    qemu.args(machine.split_whitespace())
        .arg("-kernel")
        .arg(built("kernel"))
        .arg("-initrd")
        .arg(built("initrd"))
        .args(["-append", kernel_arguments])
        .arg("-drive")
        .arg(format!("file={root_disk},format=raw,if=virtio,snapshot=on"))
        .args(["-drive", "file=node.img,format=raw,if=virtio,readonly=on"]);
    for name in PROGRAMS {
        qemu.args(["-chardev", &format!("file,id={name},path={name}.log")]);
        qemu.args([
            "-device",
            &format!("virtserialport,chardev={name},name={name}"),
        ]);
    }
    let output = File::create(cluster.folder.path("qemu.log")).unwrap();
    Process(qemu.stdout(output).spawn().unwrap())
}
