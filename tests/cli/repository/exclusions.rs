//! `--exclude` and .devicegateignore leave paths out, and the report says that they did.

use crate::support::objects::*;
use crate::support::program::Folder;
use crate::support::{items, text};

const FILES: [&str; 4] = [
    "apps/a.yaml",
    "apps/old/b.yaml",
    "apps/old/keep.yaml",
    "vendor/c.yaml",
];

fn repository() -> Folder {
    let folder = Folder::new();
    for name in FILES {
        folder.write(name, pod("a", mixed()).to_string());
    }
    folder
}

fn judged(folder: &Folder, arguments: &str) -> Vec<String> {
    let report = folder
        .run(&format!("check -o json {arguments}"))
        .exits(1)
        .json();
    items(&report["findings"])
        .iter()
        .map(|it| text(&it["file"]).to_owned())
        .collect()
}

#[test]
fn a_flag_takes_the_syntax_of_gitignore() {
    let folder = repository();
    for flags in [
        "--exclude vendor --exclude old/",
        "--exclude ./vendor/ --exclude apps/old",
        "--exclude *.yaml --exclude !a.yaml",
        "--exclude /vendor --exclude apps/**/old/*",
    ] {
        assert_eq!(
            judged(&folder, &format!(". {flags}")),
            ["apps/a.yaml"],
            "{flags}"
        );
    }
    assert_eq!(judged(&folder, ". --exclude /old"), FILES);
    folder
        .run("check . --exclude vendor")
        .says("Skipped 1 excluded path.");
    folder
        .run("check . --exclude [z-a]")
        .exits(2)
        .says("cannot use --exclude");
}

#[test]
fn the_nearest_file_decides_however_it_was_saved() {
    let folder = repository();
    folder.write(
        ".devicegateignore",
        "\u{feff}vendor/\r\n# old ones\r\napps/old/*.yaml\r\n",
    );
    folder.write("apps/old/.devicegateignore", "!keep.yaml");
    let kept = ["apps/a.yaml", "apps/old/keep.yaml"];
    assert_eq!(judged(&folder, "."), kept);
    assert_eq!(judged(&folder, "apps vendor"), kept);
    assert_eq!(judged(&folder, &FILES.join(" ")), kept);
    folder
        .run("check vendor")
        .exits(2)
        .says(".devicegateignore");
}

#[test]
fn a_mistake_in_the_file_is_an_error_with_its_line() {
    let folder = repository();
    folder.write(".devicegateignore", "vendor\n[z-a]\n");
    folder.run("check .").exits(2).says(".devicegateignore:2:1");
}

#[test]
fn a_file_above_the_repository_does_not_count() {
    let folder = repository();
    folder.write(".devicegateignore", "*.yaml");
    folder.write("apps/.git", "");
    assert_eq!(judged(&folder, "apps").len(), 3);
}

#[test]
fn fix_and_migrate_leave_an_excluded_file_and_given_ones_are_read() {
    let folder = Folder::new();
    let surging = workload("Deployment", "llm", asking(&[GPU], &[])).to_string();
    folder.write("vendor/llm.yaml", &surging);
    folder.write(
        "vendor/ns.yaml",
        namespace(
            "default",
            serde_json::json!({"devicegate.io/mode": "disabled"}),
        )
        .to_string(),
    );
    folder.write("ok.yaml", pod("ok", asking(&[], &[])).to_string());
    folder.write(".devicegateignore", "vendor");
    folder.run("fix .").exits(0);
    folder.run("migrate --to claim .").exits(0);
    assert_eq!(folder.read("vendor/llm.yaml"), surging);
    folder
        .pipe("check - --given vendor", pod("a", mixed()).to_string())
        .exits(0);
}
