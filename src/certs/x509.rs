//! Reads and writes certificates in PEM, and reads the few X.509 fields that renewal depends on.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use jiff::Timestamp;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use crate::yaml::Source;

/// What we need to know about one certificate.
pub struct Details {
    pub not_before: Timestamp,
    pub not_after: Timestamp,
    /// A certificate is due for renewal two thirds into its life.
    pub renew_at: Timestamp,
    /// The subject's distinguished name, in DER.
    pub subject: Vec<u8>,
    /// The issuer's distinguished name, in DER.
    pub issuer: Vec<u8>,
}

impl Details {
    pub fn of(der: &CertificateDer) -> Option<Self> {
        let (_rest, certificate) = x509_parser::parse_x509_certificate(der).ok()?;
        let start = certificate.validity().not_before.timestamp();
        let end = certificate.validity().not_after.timestamp();
        let timestamp = |second| Timestamp::from_second(second).unwrap_or(Timestamp::MAX);
        Some(Self {
            not_before: Timestamp::from_second(start).unwrap_or(Timestamp::MIN),
            not_after: timestamp(end),
            renew_at: timestamp(end - (end - start) / 3),
            subject: certificate.subject().as_raw().to_vec(),
            issuer: certificate.issuer().as_raw().to_vec(),
        })
    }

    /// The details of the first certificate in a PEM text.
    pub fn of_first(pem: &str) -> Option<Self> {
        Self::of(parse_certificates(pem).ok()?.first()?)
    }
}

/// The certificates in a PEM text. It is an error if there is none.
pub fn parse_certificates(pem: &str) -> Result<Vec<CertificateDer<'static>>> {
    let certificates = CertificateDer::pem_slice_iter(without_byte_order_mark(pem).as_bytes())
        .collect::<Result<Vec<_>, _>>()
        .context("it is not valid PEM")?;
    ensure!(
        !certificates.is_empty(),
        "it holds no certificate in PEM form"
    );
    Ok(certificates)
}

/// Some editors start a file with a byte order mark, behind which rustls finds no PEM header.
pub fn without_byte_order_mark(pem: &str) -> &str {
    pem.trim_start_matches('\u{feff}')
}

/// The certificates in a PEM file, without any key that it also holds.
pub fn read_bundle(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    Source::open(path)
        .map_err(|message| anyhow!(message))
        .and_then(|source| parse_certificates(&source.text))
        .with_context(|| format!("cannot use {}", path.display()))
}

pub fn to_pem(certificates: &[CertificateDer]) -> String {
    let config = pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF);
    certificates
        .iter()
        .map(|der| pem::encode_config(&pem::Pem::new("CERTIFICATE", der.to_vec()), config))
        .collect()
}
