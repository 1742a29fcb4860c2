//! What is generated is current, and what the docs show works. `UPDATE=1 cargo test` writes it anew.

use crate::support::pages::{all_pages, blocks, read_page};
use crate::support::program::{BINARY, Folder, Output};
use crate::support::repository;

/// The index and the page of each rule, as `explain --all` prints them, each with its path.
fn rule_pages(folder: &Folder) -> Vec<(String, String)> {
    let all = folder.run("explain --all").exits(0).stdout;
    let mut parts = all.split("\n## ");
    let link_to_file = |line: &str| match line.split_once("](#") {
        Some((start, rest)) => format!("{start}]({}\n", rest.replacen(')', ".md)", 1)),
        None => format!("{line}\n"),
    };
    let index = parts.next().unwrap().lines().map(link_to_file).collect();
    let mut files = vec![("docs/rules/README.md".to_owned(), index)];
    for page in parts {
        let id = page.lines().next().unwrap();
        let text = format!("# {}", page.replace("\n### ", "\n## "));
        files.push((format!("docs/rules/{id}.md"), text));
    }
    files
}

#[test]
fn generated_files_are_current() {
    let folder = Folder::new();
    let is_update = std::env::var_os("UPDATE").is_some();
    let mut files = rule_pages(&folder);
    let rule_page_count = files.len();
    let schema = folder.run("schema").exits(0).stdout;
    files.push(("docs/policy.schema.json".to_owned(), schema));
    for (file, expected) in files {
        if is_update {
            std::fs::write(repository(&file), &expected).unwrap();
        }
        assert!(
            read_page(&file) == expected,
            "{file} is out of date; run UPDATE=1 cargo test"
        );
    }
    let stored_pages = std::fs::read_dir(repository("docs/rules")).unwrap();
    assert_eq!(stored_pages.count(), rule_page_count);
    folder
        .run(&format!(
            "export --out {} {}",
            repository("examples/static").display(),
            if is_update { "" } else { "--check" }
        ))
        .exits(0);
}

#[test]
fn policies_in_the_docs_load() {
    let folder = Folder::new();
    let pages = all_pages();
    let mut policies = Vec::from_iter(pages.iter().flat_map(|(_, page)| blocks(page, "yaml")));
    policies.retain(|block| block.contains("kind: Policy"));
    assert!(!policies.is_empty());
    for policy in policies {
        folder.write("p.yaml", policy);
        folder.run("explain --policy p.yaml").exits(0);
    }
}

/// The command lines under "Examples:" in the help of every command.
fn examples_in_the_help(folder: &Folder) -> String {
    let overview = folder.run("--help").exits(0).stdout;
    let (_, list) = overview.split_once("Commands:\n").unwrap();
    let mut examples = String::new();
    for line in list.lines().take_while(|line| !line.is_empty()) {
        let command = line.split_whitespace().next().unwrap();
        let help = folder.run(&format!("help {command}")).stdout;
        if let Some((_, lines)) = help.split_once("Examples:\n") {
            examples += &lines.replace("  devicegate", "devicegate");
        }
    }
    assert!(examples.lines().count() > 20);
    examples
}

#[test]
fn commands_and_flags_in_the_docs_exist() {
    let folder = Folder::new();
    let pages = all_pages();
    let mut scripts = String::from_iter(pages.iter().flat_map(|(_, page)| blocks(page, "sh")));
    scripts += &examples_in_the_help(&folder);
    let mut flags_seen = 0;
    for line in scripts.replace("\\\n", " ").lines() {
        let Some(line) = line.strip_prefix("devicegate ") else {
            continue;
        };
        let mut words = line
            .split(['|', '>', '#'])
            .next()
            .unwrap()
            .split_whitespace();
        let command = words.next().unwrap();
        let help = folder.run(&format!("{command} --help")).exits(0).stdout;
        for flag in words.filter(|word| word.starts_with("--")) {
            let is_known = help.split_whitespace().any(|word| word == flag);
            assert!(is_known, "{command} has no flag {flag}");
            flags_seen += 1;
        }
    }
    assert!(flags_seen > 0);
}

/// The fragments that GitHub gives to the headings of a page.
fn anchors_of(page: &str) -> Vec<String> {
    let headings = page.lines().filter(|line| line.starts_with('#'));
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase();
        let is_kept = |letter: &char| letter.is_alphanumeric() || " -_".contains(*letter);
        String::from_iter(words.chars().filter(is_kept)).replace(' ', "-")
    };
    headings.map(anchor).collect()
}

#[test]
fn links_in_the_docs_lead_somewhere() {
    let mut links_seen = 0;
    let mut broken = Vec::new();
    for (path, page) in all_pages() {
        for rest in page.split("](").skip(1) {
            let link = rest.split(')').next().unwrap();
            if link.contains("://") {
                continue;
            }
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                path.clone()
            } else {
                path.parent().unwrap().join(file)
            };
            let has_anchor = || {
                let anchors = anchors_of(&std::fs::read_to_string(&target).unwrap());
                anchors.iter().any(|it| it == anchor)
            };
            if !target.exists() || !(anchor.is_empty() || has_anchor()) {
                broken.push(format!("{} links to {link}", path.display()));
            }
            links_seen += 1;
        }
    }
    assert_eq!(broken, Vec::<String>::new());
    assert!(links_seen > 0);
}

#[test]
fn explains_completes_and_works_as_a_kubectl_plugin() {
    let folder = Folder::new();
    folder
        .run("explain gpu-max-surge --mode warn")
        .exits(0)
        .says("Mode: warn. Runs in: webhook, mirror, files, audit.");
    folder
        .run("explain max-surge")
        .exits(2)
        .says("gpu-max-surge");
    folder
        .run("completions bash")
        .exits(0)
        .says("--beside-webhook");
    std::os::unix::fs::symlink(BINARY, folder.path("kubectl-devicegate")).unwrap();
    Output::of(
        folder
            .command(folder.path("kubectl-devicegate"))
            .args(["check", "--help"]),
        b"",
    )
    .exits(0)
    .says("Usage: kubectl devicegate check");
}
