//! The server's TLS configuration, whose certificate can be replaced while it runs.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use arc_swap::ArcSwapOption;
use jiff::Timestamp;
use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use rustls::server::danger::ClientCertVerifier;
use rustls::server::{ClientHello, ResolvesServerCert, WebPkiClientVerifier};
use rustls::sign::CertifiedKey;

use super::x509::{Details, parse_certificates, read_bundle, without_byte_order_mark};

/// The one source of cryptography. rustls marks ring as deprecated for its lack of post-quantum key
/// exchange; we keep it because it builds in seconds, with a C compiler alone.
#[allow(deprecated)]
pub fn provider() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// The certificate that new connections get. Handshakes fail until one is set.
#[derive(Debug, Default)]
pub struct ServedCertificate {
    current: ArcSwapOption<CertifiedKey>,
}

#[derive(Debug, thiserror::Error)]
#[error("tls.crt is not valid until {0}, and will be served from then on")]
pub struct NotValidYet(Timestamp);

impl ServedCertificate {
    /// If the pair is broken, mismatched or expired, this fails and changes nothing. So it does for one that
    /// is [`NotValidYet`], unless there is nothing better to serve, since our own clock may be behind.
    pub(super) fn set(&self, chain_pem: &str, key_pem: &str) -> Result<()> {
        let now = Timestamp::now();
        let certified_key = certified_key(chain_pem, key_pem, now)?;
        let start = start_of(&certified_key);
        if start > now && self.is_valid_at(now) {
            return Err(NotValidYet(start).into());
        }
        self.current.store(Some(Arc::new(certified_key)));
        Ok(())
    }

    fn is_valid_at(&self, now: Timestamp) -> bool {
        let has_started = self
            .current
            .load_full()
            .is_some_and(|current| start_of(&current) <= now);
        has_started && self.expiry().is_some_and(|expiry| expiry > now)
    }

    pub fn expiry(&self) -> Option<Timestamp> {
        let current = self.current.load_full()?;
        let leaf = Details::of(current.cert.first()?)?;
        Some(leaf.not_after)
    }
}

/// From when on every certificate of the chain is valid.
fn start_of(certified_key: &CertifiedKey) -> Timestamp {
    let chain = certified_key.cert.iter().filter_map(Details::of);
    chain
        .map(|certificate| certificate.not_before)
        .max()
        .unwrap_or(Timestamp::MIN)
}

impl ResolvesServerCert for ServedCertificate {
    fn resolve(&self, _: ClientHello) -> Option<Arc<CertifiedKey>> {
        self.current.load_full()
    }
}

/// Parses a chain and its key, and checks that they belong together and have not expired.
pub fn certified_key(chain_pem: &str, key_pem: &str, now: Timestamp) -> Result<CertifiedKey> {
    let chain = parse_certificates(chain_pem).context("cannot use tls.crt")?;
    let leaf = chain
        .first()
        .and_then(Details::of)
        .context("tls.crt is not an X.509 certificate")?;
    ensure!(
        leaf.not_after > now,
        "tls.crt expired at {}",
        leaf.not_after
    );
    let key = PrivateKeyDer::from_pem_slice(without_byte_order_mark(key_pem).as_bytes())
        .context("tls.key holds no private key in PEM form")?;
    CertifiedKey::from_der(chain, key, &provider()).map_err(|error| match error {
        rustls::Error::InconsistentKeys(_) => anyhow!("tls.key is not the key of tls.crt"),
        other => anyhow!("cannot use tls.key: {other}"),
    })
}

/// With `client_ca`, only a client with a certificate from that CA may connect.
pub fn server_config(
    certificate: Arc<ServedCertificate>,
    client_ca: Option<&Path>,
) -> Result<rustls::ServerConfig> {
    let builder = rustls::ServerConfig::builder_with_provider(provider().into())
        .with_safe_default_protocol_versions()?;
    let builder = match client_ca {
        Some(path) => builder.with_client_cert_verifier(client_verifier(path)?),
        None => builder.with_no_client_auth(),
    };
    let mut config = builder.with_cert_resolver(certificate);
    config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
    Ok(config)
}

fn client_verifier(ca_file: &Path) -> Result<Arc<dyn ClientCertVerifier>> {
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(read_bundle(ca_file)?);
    WebPkiClientVerifier::builder_with_provider(roots.into(), provider().into())
        .build()
        .with_context(|| format!("cannot use {}", ca_file.display()))
}
