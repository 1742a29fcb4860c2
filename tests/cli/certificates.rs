//! Certificates from files.

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use time::OffsetDateTime;

use crate::support::http::Client;
use crate::support::program::Folder;
use crate::support::server::Server;
use crate::support::{assert_contains, wait_until};

const SECONDS_PER_YEAR: f64 = 31_556_952.0;

/// A certificate and a key, in PEM.
#[derive(Default)]
struct Leaf {
    certificate: String,
    key: String,
}

fn ca() -> CertifiedIssuer<'static, KeyPair> {
    let mut params = CertificateParams::default();
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
}

/// A leaf that expires when the year begins.
fn leaf(ca: &CertifiedIssuer<KeyPair>, year: i32) -> Leaf {
    leaf_from(ca, rcgen::date_time_ymd(1975, 1, 1), year)
}

fn leaf_from(ca: &CertifiedIssuer<KeyPair>, start: OffsetDateTime, year: i32) -> Leaf {
    let key = KeyPair::generate().unwrap();
    let mut params = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    params
        .distinguished_name
        .push(rcgen::DnType::CommonName, "leaf");
    params.not_before = start;
    params.not_after = rcgen::date_time_ymd(year, 1, 1);
    Leaf {
        certificate: params.signed_by(&key, ca).unwrap().pem(),
        key: key.serialize_pem(),
    }
}

/// Swaps the files in as the kubelet does for a Secret volume.
fn project(folder: &Folder, revision: &str, ca: &str, leaf: &Leaf) {
    for (name, content) in [
        ("ca.crt", ca),
        ("tls.crt", &leaf.certificate),
        ("tls.key", &leaf.key),
    ] {
        folder.write(&format!("certs/{revision}/{name}"), content);
        let link = folder.path("certs").join(name);
        if !link.is_symlink() {
            std::os::unix::fs::symlink(format!("..data/{name}"), link).unwrap();
        }
    }
    std::os::unix::fs::symlink(revision, folder.path("certs/..data_tmp")).unwrap();
    std::fs::rename(folder.path("certs/..data_tmp"), folder.path("certs/..data")).unwrap();
}

fn year_of_expiry(server: &Server) -> i32 {
    let seconds = server.metric("devicegate_certificate_expiry_timestamp_seconds");
    1970 + (seconds / SECONDS_PER_YEAR).round() as i32
}

/// Takes the server through a good leaf, four bad ones and another good one.
fn rotate(server: &Server, ca: &CertifiedIssuer<KeyPair>) {
    let failures =
        || server.metric(r#"devicegate_reloads_total{source="certificate",result="failure"}"#);
    project(&server.folder, "2", &ca.pem(), &leaf(ca, 2101));
    wait_until("the second leaf", || year_of_expiry(server) == 2101);

    let mismatched = Leaf {
        key: leaf(ca, 2100).key,
        ..leaf(ca, 2102)
    };
    for (revision, bad, cause) in [
        ("3", mismatched, "not the key of"),
        ("4", leaf(ca, 2001), "expired at"),
        (
            "early",
            leaf_from(ca, rcgen::date_time_ymd(2100, 1, 1), 2103),
            "not valid until",
        ),
        ("5", Leaf::default(), "no certificate"),
    ] {
        let before = failures();
        project(&server.folder, revision, &ca.pem(), &bad);
        server.logged(cause);
        wait_until("the metric", || failures() > before);
        assert_eq!(year_of_expiry(server), 2101);
    }
    project(&server.folder, "6", &ca.pem(), &leaf(ca, 2102));
    wait_until("the third leaf", || year_of_expiry(server) == 2102);
}

#[test]
fn follows_a_secret_volume_under_load_and_keeps_the_last_good_pair() {
    let folder = Folder::new();
    let ca = ca();
    project(&folder, "1", &ca.pem(), &leaf(&ca, 2100));
    let server = Server::start_in(folder, "");
    // A new client makes a new connection, and so verifies the certificate of that moment.
    let connect = || {
        Client::trusting(&ca.pem())
            .get(&server.url("/healthz"))
            .unwrap()
            .ok()
    };
    connect();
    std::thread::scope(|scope| {
        let rotation = scope.spawn(|| rotate(&server, &ca));
        while !rotation.is_finished() {
            connect();
        }
    });
    connect();
}

#[test]
fn keeps_what_it_made_and_overwrites_nothing_of_anyone_else() {
    let Server {
        folder, process, ..
    } = Server::start("");
    drop(process);
    let ca_before = folder.read("certs/ca.crt");
    let leaf_before = folder.read("certs/tls.crt");
    let Server {
        folder, process, ..
    } = Server::start_in(folder, "");
    drop(process);
    assert_eq!(folder.read("certs/tls.crt"), leaf_before);
    let server = Server::start_in(folder, "--cert-name gate.example.com");
    assert_ne!(server.folder.read("certs/tls.crt"), leaf_before);
    assert_eq!(server.folder.read("certs/ca.crt"), ca_before);

    for (file, cause) in [
        ("tls.crt", "tls.key holds no private key"),
        ("ca.crt", "add them, or empty the folder"),
    ] {
        let folder = Folder::new();
        let certificate = leaf(&ca(), 2100).certificate;
        folder.write(&format!("certs/{file}"), &certificate);
        folder
            .run("serve --listen 127.0.0.1:0 --admin-listen 127.0.0.1:0")
            .exits(2)
            .says(cause);
        assert_eq!(folder.read(&format!("certs/{file}")), certificate);
        assert_eq!(folder.path("certs").read_dir().unwrap().count(), 1);
    }
}

#[test]
fn can_require_a_client_certificate() {
    let folder = Folder::new();
    let trusted = ca();
    folder.write("clients.crt", trusted.pem());
    let server = Server::start_in(folder, "--client-ca clients.crt");
    let url = server.url("/healthz");
    let server_ca = server.folder.read("certs/ca.crt");
    let client_with =
        |leaf: Leaf| Client::with_identity(&server_ca, Some((&leaf.certificate, &leaf.key)));
    assert_eq!(
        client_with(leaf(&trusted, 2100)).get(&url).unwrap().status,
        200
    );

    // The client's error depends on timing, so the server's log is what shows why each was refused.
    assert!(client_with(leaf(&ca(), 2100)).get(&url).is_err());
    assert_contains(
        &server.logged("handshake failed")[0],
        "invalid peer certificate",
    );
    assert!(server.client.get(&url).is_err());
    assert_contains(
        &server.logged_at_least(2, "handshake failed")[1],
        "no certificates",
    );
}

#[test]
fn serves_a_certificate_that_came_early_once_its_time_has_come() {
    let folder = Folder::new();
    let ca = ca();
    project(&folder, "1", &ca.pem(), &leaf(&ca, 2100));
    let server = Server::start_in(folder, "");
    let start = jiff::Timestamp::now().as_second() + 4;
    let early = leaf_from(
        &ca,
        OffsetDateTime::from_unix_timestamp(start).unwrap(),
        2101,
    );
    project(&server.folder, "2", &ca.pem(), &early);
    wait_until("the second leaf", || {
        // Each new client makes a handshake, which fails on a certificate that is not valid yet.
        Client::trusting(&ca.pem())
            .get(&server.url("/healthz"))
            .unwrap();
        year_of_expiry(&server) == 2101
    });
    wait_until("the failure to end", || {
        server.metric("devicegate_reload_failing") == 0.0
    });
}
