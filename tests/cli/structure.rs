//! The modules of the source depend on each other as ARCHITECTURE.md says.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::support::pages::{read_page, section};
use crate::support::repository;

/// A module's path below the crate, such as `["rules", "support"]`.
type Module = Vec<String>;

/// The code of each module, without comments and tests.
fn read_modules(folder: &Path, module: &[String], all: &mut BTreeMap<Module, String>) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        if ["tests", "properties", "main"].contains(&name.as_str()) {
            continue;
        }
        let mut child = module.to_vec();
        if name != "mod" && name != "lib" {
            child.push(name);
        }
        if path.is_dir() {
            read_modules(&path, &child, all);
        } else if path.extension().unwrap() == "rs" {
            let text = std::fs::read_to_string(path).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let lines = code.lines().filter(|line| !line.trim().starts_with("//"));
            all.insert(child, Vec::from_iter(lines).join("\n"));
        }
    }
}

/// Each module, with each module that it names by a path that starts with `crate` or `super`.
fn dependencies() -> BTreeSet<(Module, Module)> {
    let mut modules = BTreeMap::new();
    read_modules(&repository("src"), &[], &mut modules);
    let mut dependencies = BTreeSet::new();
    for (user, code) in &modules {
        for path in code.split(|c: char| !c.is_alphanumeric() && c != '_' && c != ':') {
            if !path.starts_with("crate::") && !path.starts_with("super::") {
                continue;
            }
            let mut used = user.clone();
            for segment in path.split("::") {
                match segment {
                    "crate" => used.clear(),
                    "super" => drop(used.pop()),
                    _ => used.push(segment.to_owned()),
                }
            }
            while !modules.contains_key(&used) {
                used.pop();
            }
            dependencies.insert((user.clone(), used));
        }
    }
    assert!(dependencies.len() > 500);
    dependencies
}

/// A parent declares its children, so a child that uses its parent closes a cycle.
#[test]
fn no_module_uses_its_own_parent() {
    let mut upward = dependencies();
    upward.retain(|(user, used)| user != used && user.starts_with(used));
    assert_eq!(upward, BTreeSet::new());
}

#[test]
fn the_modules_of_a_folder_form_no_cycle() {
    // What a module uses counts for the whole folder that it is in, up to where the two paths part.
    let mut edges = BTreeSet::new();
    for (user, used) in dependencies() {
        if let Some(depth) = user.iter().zip(&used).position(|(a, b)| a != b) {
            edges.insert((user[..=depth].join("::"), used[..=depth].join("::")));
        }
    }
    // An edge is on no cycle if nothing leads to its start, or nothing leads on from its end.
    loop {
        let before = edges.clone();
        edges.retain(|(user, used)| {
            before.iter().any(|(_, end)| end == user)
                && before.iter().any(|(start, _)| start == used)
        });
        if edges == before {
            break;
        }
    }
    assert_eq!(edges, BTreeSet::new());
}

#[test]
fn every_module_is_on_the_map_and_uses_none_of_the_rows_above_it() {
    let page = read_page("ARCHITECTURE.md");
    let rows = section(&page, "The map").lines();
    let rows = Vec::from_iter(rows.filter(|line| line.starts_with("| `")));
    let row_of = |module: &str| {
        let names = [format!("`{module}/`"), format!("`{module}.rs`")];
        let has_it = |row: &&str| {
            let first_cell = row.split('|').nth(1).unwrap();
            names.iter().any(|name| first_cell.contains(name))
        };
        let row = rows.iter().position(has_it);
        row.unwrap_or_else(|| panic!("the map lacks {module}"))
    };
    let mut upward = dependencies();
    upward.retain(|(user, used)| match (user.first(), used.first()) {
        (Some(user), Some(used)) => row_of(user) > row_of(used),
        _ => false,
    });
    assert_eq!(upward, BTreeSet::new());
}

#[test]
fn only_the_registry_names_a_rule() {
    let mut uses = dependencies();
    uses.retain(|(_, used)| used.len() > 1 && used[0] == "rules" && used[1] != "support");
    // The files of one rule may use each other.
    uses.retain(|(user, used)| !user.starts_with(&used[..2]));
    assert_eq!(uses, BTreeSet::new());
}
