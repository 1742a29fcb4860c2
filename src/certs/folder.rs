//! Certificates in a folder: issued when they are missing, and read again when they change.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use super::material::{CA_KEY_FILE, Material};
use super::tls::{NotValidYet, ServedCertificate};
use crate::disk;

pub struct CertificateFolder {
    path: PathBuf,
    /// The DNS names and IP addresses for a leaf that has to be issued.
    names: Vec<String>,
    served: Arc<ServedCertificate>,
    /// What was read last, usable or not, so that each change is reported once.
    last_read: Option<Material>,
}

impl CertificateFolder {
    /// Issues what is missing or due, and starts serving the folder's leaf.
    pub fn open(path: PathBuf, names: Vec<String>, served: Arc<ServedCertificate>) -> Result<Self> {
        let mut folder = Self {
            path,
            names,
            served,
            last_read: None,
        };
        folder.renew()?;
        Ok(folder)
    }

    /// Issues what is missing or due, and then does what `reload` does.
    pub fn renew(&mut self) -> Result<bool> {
        self.issue_if_needed()
            .with_context(|| self.error_context())?;
        self.reload()
    }

    /// Serves the folder's leaf if any file has changed, and returns whether one has. It compares
    /// contents, which sees through the links of a Secret volume.
    pub fn reload(&mut self) -> Result<bool> {
        let found = self.read();
        // A folder that cannot be read is remembered as an empty one, so its error is returned once.
        let contents = found.as_ref().cloned().unwrap_or_default();
        if self.last_read.as_ref() == Some(&contents) {
            return Ok(false);
        }
        let result = found.and_then(|material| self.served.set(&material.leaf, &material.leaf_key));
        // A certificate whose time has not come is tried again, although no file changes.
        let is_early = result
            .as_ref()
            .is_err_and(|error| error.is::<NotValidYet>());
        self.last_read = Some(contents).filter(|_| !is_early);
        result.with_context(|| self.error_context())?;
        Ok(true)
    }

    fn error_context(&self) -> String {
        format!("cannot use the certificates in {}", self.path.display())
    }

    fn read(&self) -> Result<Material> {
        Material::read(|name| self.read_file(name))
    }

    /// A file that is missing counts as empty.
    fn read_file(&self, name: &str) -> Result<String> {
        match fs::read(self.path.join(name)) {
            Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
            // Serving does not need the CA's key, so its owner may well keep it from us.
            Err(_) if name == CA_KEY_FILE => Ok(String::new()),
            Err(error) => Err(error).with_context(|| format!("cannot read {name}")),
        }
    }

    fn issue_if_needed(&self) -> Result<()> {
        let found = self.read()?;
        let wanted = self.completed(&found)?;
        if wanted == found {
            return Ok(());
        }
        let found_parts = found.parts();
        for part in wanted.parts() {
            if found_parts.contains(&part) {
                continue;
            }
            let permissions = if part.is_private_key { 0o600 } else { 0o644 };
            disk::replace(&self.path.join(part.name), part.pem.as_bytes(), permissions)?;
        }
        tracing::info!(folder = %self.path.display(), "issued a certificate");
        Ok(())
    }

    /// What the folder should hold. Nothing that somebody else put there is ever replaced.
    fn completed(&self, found: &Material) -> Result<Material> {
        let now = Timestamp::now();
        if found.is_empty() || found.is_issued_by_devicegate(now) {
            // Nothing tells us when clients have read a new ca.crt, so we cannot wait for that.
            let bundle_is_trusted = true;
            return found.renewed(&self.names, now, bundle_is_trusted);
        }
        let mut completed = found.clone();
        if found.leaf.is_empty() && found.leaf_key.is_empty() {
            ensure!(
                found.has_usable_ca(now),
                "tls.crt and tls.key are missing, and there is no working ca.crt and ca.key to \
                 issue them; add them, or empty the folder"
            );
            completed.replace_leaf(&self.names, now)?;
        }
        Ok(completed)
    }
}
