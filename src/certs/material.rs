//! The CA, the leaf and their keys as one value, and the rules for when each is renewed.

use anyhow::Result;
use jiff::Timestamp;
use rustls::client::verify_server_name;
use rustls::pki_types::ServerName;
use rustls::server::ParsedCertificate;

use super::issue::{can_sign_with, is_devicegate_ca, issue_ca, issue_leaf};
use super::tls::certified_key;
use super::x509::{Details, parse_certificates, to_pem};

// These are the names of the files in a folder, and of the keys in a Secret.
const BUNDLE_FILE: &str = "ca.crt";
pub const CA_KEY_FILE: &str = "ca.key";
const LEAF_FILE: &str = "tls.crt";
const LEAF_KEY_FILE: &str = "tls.key";

/// What a folder or a Secret holds. Each part is in PEM, and is empty if it is missing.
#[derive(Clone, Default, PartialEq)]
pub struct Material {
    /// The current CA, to which `ca_key` belongs, and then earlier ones that have not expired.
    pub bundle: String,
    pub ca_key: String,
    pub leaf: String,
    pub leaf_key: String,
}

/// One part of the material, under the name by which it is stored.
#[derive(PartialEq)]
pub struct Part<'a> {
    pub name: &'static str,
    pub pem: &'a str,
    pub is_private_key: bool,
}

impl Material {
    /// Builds the material from a function that reads a part by its name.
    pub fn read(read_part: impl Fn(&str) -> Result<String>) -> Result<Self> {
        Ok(Self {
            bundle: read_part(BUNDLE_FILE)?,
            ca_key: read_part(CA_KEY_FILE)?,
            leaf: read_part(LEAF_FILE)?,
            leaf_key: read_part(LEAF_KEY_FILE)?,
        })
    }

    pub fn parts(&self) -> [Part<'_>; 4] {
        let certificate = |name, pem| Part {
            name,
            pem,
            is_private_key: false,
        };
        let private_key = |name, pem| Part {
            name,
            pem,
            is_private_key: true,
        };
        [
            certificate(BUNDLE_FILE, &self.bundle),
            private_key(CA_KEY_FILE, &self.ca_key),
            certificate(LEAF_FILE, &self.leaf),
            private_key(LEAF_KEY_FILE, &self.leaf_key),
        ]
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether the current CA can sign a leaf.
    pub fn has_usable_ca(&self, now: Timestamp) -> bool {
        certified_key(&self.bundle, &self.ca_key, now).is_ok() && can_sign_with(&self.ca_key)
    }

    /// Whether devicegate issued both the CA and the leaf, and can still sign with that CA.
    pub fn is_issued_by_devicegate(&self, now: Timestamp) -> bool {
        self.leaf_is_from_current_ca()
            && self.has_usable_ca(now)
            && Details::of_first(&self.bundle).is_some_and(|ca| is_devicegate_ca(&ca))
    }

    /// Takes one step towards material in which nothing is due.
    ///
    /// A leaf that still works moves to a new CA only once `bundle_is_trusted`, that is, once the
    /// API server has had this bundle for a while.
    pub fn renewed(
        &self,
        names: &[String],
        now: Timestamp,
        bundle_is_trusted: bool,
    ) -> Result<Self> {
        let mut next = self.clone();
        let needs_new_ca = !self.has_usable_ca(now) || is_due(&self.bundle, now);
        if needs_new_ca {
            next.replace_ca(now)?;
        }
        let current_ca_is_trusted = bundle_is_trusted && !needs_new_ca;
        if next.needs_new_leaf(names, now, current_ca_is_trusted) {
            next.replace_leaf(names, now)?;
        }
        Ok(next)
    }

    /// Issues a leaf from the current CA.
    pub fn replace_leaf(&mut self, names: &[String], now: Timestamp) -> Result<()> {
        let leaf = issue_leaf(&self.bundle, &self.ca_key, names, now)?;
        self.leaf = leaf.certificate;
        self.leaf_key = leaf.key;
        Ok(())
    }

    /// Earlier CAs stay in the bundle until they expire, so that their leaves stay trusted.
    fn replace_ca(&mut self, now: Timestamp) -> Result<()> {
        let mut earlier_cas = parse_certificates(&self.bundle).unwrap_or_default();
        earlier_cas.retain(|der| Details::of(der).is_some_and(|ca| ca.not_after > now));
        let ca = issue_ca(now)?;
        self.bundle = ca.certificate + &to_pem(&earlier_cas);
        self.ca_key = ca.key;
        Ok(())
    }

    fn needs_new_leaf(
        &self,
        names: &[String],
        now: Timestamp,
        current_ca_is_trusted: bool,
    ) -> bool {
        let is_early = Details::of_first(&self.leaf).is_some_and(|leaf| leaf.not_before > now);
        if is_early || certified_key(&self.leaf, &self.leaf_key, now).is_err() {
            return true;
        }
        if self.leaf_is_from_current_ca() {
            return is_due(&self.leaf, now) || !covers(&self.leaf, names);
        }
        // The leaf is from an earlier CA. Waiting helps only while the bundle still has that CA.
        current_ca_is_trusted || !self.leaf_is_from_any_ca()
    }

    fn leaf_is_from_current_ca(&self) -> bool {
        let Some(leaf) = Details::of_first(&self.leaf) else {
            return false;
        };
        Details::of_first(&self.bundle).is_some_and(|ca| ca.subject == leaf.issuer)
    }

    fn leaf_is_from_any_ca(&self) -> bool {
        let Some(leaf) = Details::of_first(&self.leaf) else {
            return false;
        };
        let cas = parse_certificates(&self.bundle).unwrap_or_default();
        cas.iter()
            .filter_map(Details::of)
            .any(|ca| ca.subject == leaf.issuer)
    }
}

/// Whether the first certificate in the text is due for renewal, or cannot be read.
fn is_due(pem: &str, now: Timestamp) -> bool {
    Details::of_first(pem).is_none_or(|certificate| certificate.renew_at <= now)
}

/// Whether the leaf is valid for all names. One that is no DNS name or IP address is left out.
fn covers(leaf_pem: &str, names: &[String]) -> bool {
    let chain = parse_certificates(leaf_pem).unwrap_or_default();
    let Some(Ok(leaf)) = chain.first().map(ParsedCertificate::try_from) else {
        return false;
    };
    names
        .iter()
        .filter_map(|name| ServerName::try_from(name.as_str()).ok())
        .all(|name| verify_server_name(&leaf, &name).is_ok())
}

#[cfg(test)]
mod tests {
    use jiff::SignedDuration;

    use super::*;

    #[test]
    fn twenty_years_of_renewals_never_serve_what_is_expired_or_untrusted() {
        let names = ["devicegate.example.svc".to_owned()];
        let mut now = Timestamp::from_second(1_800_000_000).unwrap();
        let mut material = Material::default().renewed(&names, now, false).unwrap();
        let mut new_leaves = 0;
        let mut new_cas = 0;
        for _month in 0..240 {
            now += SignedDuration::from_hours(30 * 24);
            assert!(certified_key(&material.leaf, &material.leaf_key, now).is_ok());
            let next = material.renewed(&names, now, true).unwrap();
            let issuer = Details::of_first(&next.leaf).unwrap().issuer;
            for bundle in [&material.bundle, &next.bundle] {
                let cas = parse_certificates(bundle).unwrap();
                assert!(
                    cas.iter()
                        .any(|ca| Details::of(ca).unwrap().subject == issuer)
                );
            }
            new_leaves += usize::from(next.leaf != material.leaf);
            new_cas += usize::from(next.ca_key != material.ca_key);
            material = next;
        }
        assert!((25..35).contains(&new_leaves), "{new_leaves} leaves");
        assert_eq!(new_cas, 2);
        assert_eq!(parse_certificates(&material.bundle).unwrap().len(), 2);
    }

    #[test]
    fn a_leaf_waits_for_a_new_ca_only_while_its_own_is_still_trusted() {
        let names = ["a".to_owned()];
        let now = Timestamp::now();
        let without_ca_key = Material {
            ca_key: String::new(),
            ..Material::default().renewed(&names, now, false).unwrap()
        };
        let renewed = without_ca_key.renewed(&names, now, false).unwrap();
        assert_eq!(renewed.leaf, without_ca_key.leaf);

        let without_ca = Material {
            bundle: String::new(),
            ..without_ca_key
        };
        let renewed = without_ca.renewed(&names, now, false).unwrap();
        assert!(renewed.leaf_is_from_current_ca());
    }

    #[test]
    fn a_leaf_from_a_clock_that_runs_ahead_is_replaced_by_one_that_is_valid_now() {
        let names = ["a".to_owned()];
        let now = Timestamp::now();
        let mut material = Material::default().renewed(&names, now, false).unwrap();
        let tomorrow = now + SignedDuration::from_hours(24);
        material.replace_leaf(&names, tomorrow).unwrap();
        let renewed = material.renewed(&names, now, true).unwrap();
        assert!(Details::of_first(&renewed.leaf).unwrap().not_before < now);
        assert!(renewed == renewed.renewed(&names, tomorrow, true).unwrap());
    }

    #[test]
    fn a_new_name_renews_the_leaf_alone() {
        let old_names = ["a".to_owned()];
        let new_names = ["b".to_owned()];
        let now = Timestamp::now();
        let first = Material::default().renewed(&old_names, now, false).unwrap();
        assert!(first == first.renewed(&old_names, now, true).unwrap());
        let second = first.renewed(&new_names, now, false).unwrap();
        assert_eq!(second.bundle, first.bundle);
        assert!(covers(&second.leaf, &new_names));
    }
}
