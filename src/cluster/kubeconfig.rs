//! Finds kubeconfig files and merges them, as kubectl does.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Result, anyhow, ensure};
use kube::config::{AuthInfo, Kubeconfig};
use secrecy::ExposeSecret;

/// The files to read: that of the flag, or else those in KUBECONFIG, or else `~/.kube/config` if it exists.
pub fn files(from_flag: Option<&Path>) -> Result<Vec<PathBuf>> {
    if let Some(file) = from_flag {
        return Ok(vec![file.to_owned()]);
    }
    // A file that cannot be looked at is kept, so that reading it gives the reason.
    let may_exist = |file: &PathBuf| !matches!(file.try_exists(), Ok(false));
    let Some(list) = env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) else {
        let default = env::home_dir().map(|home| home.join(".kube/config"));
        // A pod's user often may not even enter the image's home folder.
        return Ok(Vec::from_iter(default.filter(|file| file.exists())));
    };
    let files: Vec<PathBuf> = env::split_paths(&list).filter(may_exist).collect();
    ensure!(
        !files.is_empty(),
        "KUBECONFIG is {list:?}, and no such file exists"
    );
    Ok(files)
}

/// Where two files set the same thing, the first one wins.
pub fn read(files: &[PathBuf]) -> Result<Kubeconfig> {
    let mut merged = Kubeconfig::default();
    for file in files {
        merged = Kubeconfig::read_from(file)
            .and_then(|kubeconfig| merged.merge(as_kubectl_reads(kubeconfig, file)))
            // kube's message has its cause in it already, which a chain of errors would repeat.
            .map_err(|error| anyhow!("cannot use {}: {error}", file.display()))?;
    }
    Ok(merged)
}

/// kubectl takes an empty text for a missing one, and itself writes `current-context: ""`.
fn as_kubectl_reads(mut kubeconfig: Kubeconfig, file: &Path) -> Kubeconfig {
    let drop_if_empty = |field: &mut Option<String>| drop(field.take_if(|text| text.is_empty()));
    // kube has put the file's folder in front of each relative path, even an empty one.
    let drop_empty_path = |field: &mut Option<String>| {
        field.take_if(|path| Some(Path::new(path)) == file.parent());
    };
    drop_if_empty(&mut kubeconfig.current_context);
    for context in kubeconfig
        .contexts
        .iter_mut()
        .filter_map(|it| it.context.as_mut())
    {
        drop_if_empty(&mut context.namespace);
    }
    for cluster in kubeconfig
        .clusters
        .iter_mut()
        .filter_map(|it| it.cluster.as_mut())
    {
        drop_if_empty(&mut cluster.server);
        drop_empty_path(&mut cluster.certificate_authority);
        drop_if_empty(&mut cluster.certificate_authority_data);
        drop_if_empty(&mut cluster.proxy_url);
        drop_if_empty(&mut cluster.tls_server_name);
    }
    for user in kubeconfig
        .auth_infos
        .iter_mut()
        .filter_map(|it| it.auth_info.as_mut())
    {
        drop_empty_path(&mut user.token_file);
        drop_empty_path(&mut user.client_certificate);
        drop_empty_path(&mut user.client_key);
        drop_if_empty(&mut user.client_certificate_data);
        drop_if_empty(&mut user.username);
        for secret in [
            &mut user.token,
            &mut user.password,
            &mut user.client_key_data,
        ] {
            secret.take_if(|secret| secret.expose_secret().is_empty());
        }
        prefer_token_file(user);
    }
    kubeconfig
}

/// A token in a file is renewed, so it is preferred to one in the kubeconfig. kube reads the file again
/// every minute, but cannot send a token with the line break that `echo` leaves after it. Such a token is
/// read once, here.
fn prefer_token_file(user: &mut AuthInfo) {
    let Some(Ok(token)) = user.token_file.as_ref().map(fs::read_to_string) else {
        return;
    };
    if token.trim().is_empty() && user.token.is_some() {
        user.token_file = None;
    } else if token.trim() == token {
        user.token = None;
    } else {
        user.token = Some(token.trim().into());
        user.token_file = None;
    }
}
