//! Follows the `console` and `diff` blocks of a page from top to bottom, as a reader would.

use std::path::{Path, PathBuf};

use crate::support::pages::{all_pages, read_page};
use crate::support::program::{BINARY, Folder, Output};
use crate::support::repository;

/// A terminal in a folder that has a copy of examples/.
struct Reader {
    folder: Folder,
    working_folder: PathBuf,
    last_exit_code: i32,
    commands_run: usize,
}

impl Reader {
    fn follow(page: &str) -> Self {
        let folder = Folder::new();
        let mut copy = folder.command("cp");
        copy.arg("-R").arg(repository("examples")).arg(".");
        Output::of(&mut copy, b"").exits(0);
        let mut reader = Self {
            working_folder: folder.path(""),
            folder,
            last_exit_code: 0,
            commands_run: 0,
        };
        for block in page.split("```").skip(1).step_by(2) {
            match block.split_once('\n') {
                Some(("console", session)) => reader.type_in(session),
                Some(("diff", diff)) => reader.edit(diff),
                _ => {}
            }
        }
        reader
    }

    /// A line that starts with `$` is run. The lines after it must be in its output, in their order.
    fn type_in(&mut self, session: &str) {
        for example in format!("\n{session}").split("\n$ ").skip(1) {
            let mut lines = example.lines();
            let command = lines.next().unwrap();
            let output = self.run(command);
            let mut rest = output.as_str();
            for line in lines.filter(|line| line.trim() != "...") {
                let Some((_, after)) = rest.split_once(line) else {
                    panic!("`{command}` does not print {line:?} at that place in:\n{output}");
                };
                rest = after;
            }
        }
    }

    fn run(&mut self, command: &str) -> String {
        if let Some(name) = command.strip_prefix("cd ") {
            self.working_folder.push(name);
            return String::new();
        }
        let path = format!(
            "{}:{}",
            Path::new(BINARY).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let script = format!("exec 2>&1; (exit {}); {command}", self.last_exit_code);
        let mut shell = self.folder.command("sh");
        shell.current_dir(&self.working_folder).env("PATH", path);
        let output = Output::of(shell.args(["-c", &script]), b"");
        assert!(matches!(output.code, 0 | 1), "{output:?}");
        self.last_exit_code = output.code;
        self.commands_run += 1;
        output.stdout
    }

    /// The first line names the file. The others are one hunk.
    fn edit(&self, diff: &str) {
        let (header, hunk) = diff.split_once('\n').unwrap();
        let path = self.working_folder.join(header.trim_start_matches("--- "));
        let without = |sign: char| {
            let lines = hunk.lines().filter(|line| !line.starts_with(sign));
            String::from_iter(lines.map(|line| format!("{}\n", &line[1..])))
        };
        let (before, after) = (without('+'), without('-'));
        let text = std::fs::read_to_string(&path).unwrap();
        assert_eq!(text.matches(&before).count(), 1, "{diff}");
        std::fs::write(path, text.replace(&before, &after)).unwrap();
    }
}

#[test]
fn the_tutorial_works_as_written() {
    let reader = Reader::follow(&read_page("docs/tutorial.md"));
    assert!(reader.commands_run >= 12);
}

#[test]
fn the_examples_of_the_other_pages_print_what_they_show() {
    let mut commands_run = 0;
    for (path, page) in all_pages() {
        if page.contains("```console") && !path.ends_with("tutorial.md") {
            commands_run += Reader::follow(&page).commands_run;
        }
    }
    assert!(commands_run >= 6);
}
