//! Decides which paths `--exclude` and the .devicegateignore files leave out.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::failure::Failure;
use crate::file::{name_of, without_dots};
use crate::yaml::{Position, Source};

const FILE_NAME: &str = ".devicegateignore";

/// Paths may be given to it as they are spelt. Those that it keeps are absolute, and have no `..`.
pub struct Exclusions {
    working_folder: PathBuf,
    /// The patterns of `--exclude`. Without these, nothing is excluded and no file is looked for.
    flags: Option<Gitignore>,
    /// The ignore files that count in each folder, the nearest first.
    by_folder: HashMap<PathBuf, Vec<Rc<Gitignore>>>,
    /// A file of devicegate's own, which is passed over without being counted.
    own_file: Option<PathBuf>,
    excluded: HashSet<PathBuf>,
    /// The mistakes in the ignore files that have been read.
    pub failures: Vec<Failure>,
}

impl Exclusions {
    pub fn none() -> Self {
        Self {
            working_folder: std::env::current_dir().unwrap_or_default(),
            flags: None,
            by_folder: HashMap::new(),
            own_file: None,
            excluded: HashSet::new(),
            failures: Vec::new(),
        }
    }

    /// The patterns start at the working folder.
    pub fn new(patterns: &[String]) -> Result<Self, ignore::Error> {
        let none = Self::none();
        let mut builder = GitignoreBuilder::new(&none.working_folder);
        for pattern in patterns {
            // A shell completes a path with `./`, which matches nothing in git's syntax.
            match pattern.strip_prefix("./") {
                Some(rest) => builder.add_line(None, &format!("/{rest}"))?,
                None => builder.add_line(None, pattern)?,
            };
        }
        Ok(Self {
            flags: Some(builder.build()?),
            ..none
        })
    }

    pub fn pass_over(&mut self, own_file: &Path) {
        self.own_file = Some(self.absolute(own_file));
    }

    pub fn excluded_count(&self) -> usize {
        self.excluded.len()
    }

    /// Whether a path is excluded, by itself or with a folder above it.
    pub fn covers(&mut self, path: &Path, is_folder: bool) -> bool {
        let path = self.absolute(path);
        let working_folder = self.working_folder.clone();
        // A pattern such as `tmp` must not exclude a whole project that is below a folder of that name.
        let mut folders = path.ancestors().skip(1);
        self.matches(&path, is_folder)
            || folders.any(|it| !working_folder.starts_with(it) && self.matches(it, true))
    }

    /// Like [`Self::covers`], for an entry of a folder that is not excluded.
    pub fn covers_entry(&mut self, path: &Path, is_folder: bool) -> bool {
        self.flags.is_some() && self.matches(&self.absolute(path), is_folder)
    }

    fn absolute(&self, path: &Path) -> PathBuf {
        without_dots(&self.working_folder.join(path))
    }

    /// As in git, a flag comes before any file, and a nearer file before one that is further up.
    fn matches(&mut self, path: &Path, is_folder: bool) -> bool {
        if self.own_file.as_deref() == Some(path) {
            return true;
        }
        let (Some(flags), Some(folder)) = (&self.flags, path.parent()) else {
            return false;
        };
        let verdict_of = |patterns: &Gitignore| {
            let matched = patterns.matched(path, is_folder);
            (!matched.is_none()).then(|| matched.is_ignore())
        };
        let by_flags = verdict_of(flags).filter(|_| !self.working_folder.starts_with(path));
        let verdict =
            by_flags.or_else(|| self.files_in(folder).iter().find_map(|it| verdict_of(it)));
        if verdict == Some(true) {
            self.excluded.insert(path.to_owned());
        }
        verdict == Some(true)
    }

    /// The files of a folder and of those above it, as far as the top of its repository.
    fn files_in(&mut self, folder: &Path) -> Vec<Rc<Gitignore>> {
        if let Some(files) = self.by_folder.get(folder) {
            return files.clone();
        }
        let mut files = Vec::from_iter(self.read(folder).map(Rc::new));
        if let Some(above) = folder.parent().filter(|_| !folder.join(".git").exists()) {
            files.extend(self.files_in(above));
        }
        self.by_folder.insert(folder.to_owned(), files.clone());
        files
    }

    fn read(&mut self, folder: &Path) -> Option<Gitignore> {
        let path = folder.join(FILE_NAME);
        path.symlink_metadata().ok()?;
        let mut fail = |message: String, line: Option<usize>| {
            self.failures.push(Failure {
                position: line.map(|line| Position { line, column: 1 }),
                ..Failure::of_file(name_of(&path), message)
            });
        };
        let source = Source::open(&path)
            .map_err(|message| fail(message, None))
            .ok()?;
        let mut builder = GitignoreBuilder::new(folder);
        for number in 1..=source.position(source.text.len()).line {
            if let Err(error) = builder.add_line(None, &source.text[source.line(number)]) {
                fail(error.to_string(), Some(number));
            }
        }
        builder
            .build()
            .map_err(|error| fail(error.to_string(), None))
            .ok()
    }
}
