//! Reads the frozen files of the releases. Both test targets use this, and each uses a part of it.
#![allow(dead_code)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::program::Folder;
use crate::support::{items, repository};

/// The JSON keys whose values come from a fixed set that programs compare with.
const ENUMERATED_KEYS: [&str; 6] = ["by", "outcome", "path", "pinned", "route", "status"];

/// Each release, with the SHA-256 of its folder. If one no longer fits, restore the folder.
pub const RELEASES: [(&str, &str); 2] = [
    (
        "0.1.0",
        "27f60be8c369b71e747b91c92451f1a4a0383e095f5e5bb00fa94b3940853dc8",
    ),
    (
        "0.2.0",
        "1b5bfeb096e1b19e49525eec728ea966375344515c6e8516e93f5d2715366bc8",
    ),
];

pub fn folder_of(release: &str) -> PathBuf {
    repository("tests/releases").join(release)
}

/// A file of release 0.1.0.
pub fn frozen(path: &str) -> PathBuf {
    folder_of("0.1.0").join(path)
}

pub fn frozen_yaml(path: &str) -> Value {
    serde_saphyr::from_str(&fs::read_to_string(frozen(path)).unwrap()).unwrap()
}

/// The contents of every file below a folder, by its path from there.
pub fn files_in(root: &Path) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder).unwrap() {
            let path = entry.unwrap().path();
            if path.is_dir() {
                folders.push(path);
            } else {
                let name = path.strip_prefix(root).unwrap().display().to_string();
                files.insert(name, fs::read_to_string(path).unwrap());
            }
        }
    }
    files
}

pub fn working_copy() -> Folder {
    working_copy_of("0.1.0")
}

/// A temporary copy of a release's files, so that no program is ever given the originals.
pub fn working_copy_of(release: &str) -> Folder {
    let folder = Folder::new();
    for (name, content) in files_in(&folder_of(release)) {
        folder.write(&name, content);
    }
    folder
}

/// The lines of every surface.txt that start with `section`, without those words. There is at least one.
#[track_caller]
pub fn entries(section: &str) -> Vec<String> {
    let read = |(release, _)| fs::read_to_string(folder_of(release).join("surface.txt")).unwrap();
    let list = RELEASES.map(read).concat();
    let prefix = format!("{section} ");
    let entries: Vec<String> = list
        .lines()
        .filter_map(|line| line.strip_prefix(&prefix))
        .map(str::to_owned)
        .collect();
    assert!(!entries.is_empty(), "surface.txt lists no {section}");
    entries
}

/// Fails with every entry of the section that does not hold.
#[track_caller]
pub fn assert_each_holds(section: &str, mut holds: impl FnMut(&str) -> bool) {
    let mut missing = String::new();
    for entry in entries(section) {
        if !holds(&entry) {
            missing += &format!("\n  {section} {entry}");
        }
    }
    assert!(
        missing.is_empty(),
        "a release has these, and this build does not:{missing}"
    );
}

/// Fails with every entry of the section that was not observed. More may be observed than is listed.
#[track_caller]
pub fn assert_all_observed(section: &str, observed: &BTreeSet<String>) {
    assert_each_holds(section, |entry| observed.contains(entry));
}

/// Each key of the documents with its type, such as `.findings[].line number`, and each value of an
/// enumerated key, such as `.findings[].outcome = deny`.
pub fn json_shape(documents: &[Value]) -> BTreeSet<String> {
    let mut shape = BTreeSet::new();
    for document in documents {
        add_children("", document, &mut shape);
    }
    shape
}

fn add_children(path: &str, parent: &Value, shape: &mut BTreeSet<String>) {
    match parent {
        Value::Array(items) => {
            for item in items {
                add_value(&format!("{path}[]"), item, shape);
            }
        }
        Value::Object(fields) => {
            for (key, value) in fields {
                add_value(&format!("{path}.{key}"), value, shape);
                if let Some(text) = value.as_str()
                    && ENUMERATED_KEYS.contains(&key.as_str())
                {
                    shape.insert(format!("{path}.{key} = {text}"));
                }
            }
        }
        _ => {}
    }
}

fn add_value(path: &str, value: &Value, shape: &mut BTreeSet<String>) {
    let json_type = match value {
        Value::Null => return,
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    shape.insert(format!("{path} {json_type}"));
    add_children(path, value, shape);
}

/// Each entry of the webhook configurations among the objects, as its name and the path that it calls.
pub fn webhook_entries(objects: &[Value]) -> BTreeSet<String> {
    let mut entries = BTreeSet::new();
    for object in objects {
        for webhook in items(&object["webhooks"]) {
            let name = webhook["name"].as_str().unwrap();
            let client = &webhook["clientConfig"];
            let path = match client["url"].as_str() {
                Some(url) => url.parse::<hyper::Uri>().unwrap().path().to_owned(),
                None => client["service"]["path"].as_str().unwrap().to_owned(),
            };
            // An earlier release answers 404 to the longer path, which only an open entry can bear.
            let fails_open = name.contains("-open.") && webhook["failurePolicy"] == "Ignore";
            let path = path
                .strip_suffix("/warn")
                .filter(|_| fails_open)
                .unwrap_or(&path);
            entries.insert(format!("{name} {path}"));
        }
    }
    entries
}
