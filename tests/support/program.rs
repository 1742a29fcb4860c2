//! Runs programs as a user would, in a folder of their own.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use super::objects::merged;
use super::values::assert_contains;

pub const BINARY: &str = env!("CARGO_BIN_EXE_devicegate");

/// These would lead a program to the machine's own cluster or proxy, or change its output.
const REMOVED_VARIABLES: [&str; 8] = [
    "KUBECONFIG",
    "KUBERNETES_SERVICE_HOST",
    "CLICOLOR_FORCE",
    "NO_COLOR",
    "HTTPS_PROXY",
    "https_proxy",
    "HTTP_PROXY",
    "http_proxy",
];

/// What a program that has ended left behind.
#[derive(Debug)]
pub struct Output {
    /// The exit code, or -1 if a signal ended the program.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    /// Runs the command to its end, with this as its standard input.
    pub fn of(command: &mut Command, stdin: &[u8]) -> Self {
        let spawned = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn();
        let mut child = spawned.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
        let mut pipe = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // A program may end without reading its input, so a failed write is no failure of the test.
            scope.spawn(move || pipe.write_all(stdin));
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(
            self.code, code,
            "stdout:\n{}\nstderr:\n{}",
            self.stdout, self.stderr
        );
        self
    }

    /// Asserts that the text is in the standard output or the standard error.
    #[track_caller]
    pub fn says(self, part: &str) -> Self {
        assert_contains(&format!("{}{}", self.stdout, self.stderr), part);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// A process that ends with its test.
pub struct Process(pub Child);

impl Process {
    /// Sends it the signal with this name, such as `TERM`.
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.0.id());
        Output::of(Command::new("sh").args(["-c", &kill]), b"").exits(0);
    }

    /// The most memory that it has held, in MiB.
    pub fn peak_memory(&self) -> f64 {
        self.mebibytes_of("VmHWM")
    }

    /// The memory that it holds now in its heap and stacks, in MiB. Its code is not counted.
    pub fn anonymous_memory(&self) -> f64 {
        self.mebibytes_of("RssAnon")
    }

    fn mebibytes_of(&self, field: &str) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(field));
        let kibibytes = line.unwrap().split_whitespace().nth(1).unwrap();
        kibibytes.parse::<f64>().unwrap() / 1024.0
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A temporary folder, which is also the working folder and the home of the programs that it runs.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(
            tempfile::Builder::new()
                .prefix("devicegate-")
                .tempdir()
                .unwrap(),
        )
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file by a rename, so that a reader that polls never sees half of it. Returns its path.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        let path = self.path(name);
        let draft = self.path(&format!(".draft-{:x}", fastrand::u64(..)));
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&draft, content).unwrap();
        std::fs::rename(draft, &path).unwrap();
        path.display().to_string()
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Writes policy.yaml with these keys, which may be null. Returns its path.
    pub fn policy(&self, keys: &Value) -> String {
        let mut policy = json!({"apiVersion": "devicegate.io/v1", "kind": "Policy"});
        if !keys.is_null() {
            policy = merged(policy, keys.clone());
        }
        self.write("policy.yaml", policy.to_string())
    }

    /// A command that cannot find the machine's own cluster.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .current_dir(self.0.path())
            .env("HOME", self.0.path());
        for name in REMOVED_VARIABLES {
            command.env_remove(name);
        }
        command
    }

    /// Runs devicegate with arguments that are split at spaces.
    pub fn run(&self, arguments: &str) -> Output {
        self.pipe(arguments, "")
    }

    /// Does what `run` does, with this as the standard input.
    pub fn pipe(&self, arguments: &str, stdin: impl AsRef<[u8]>) -> Output {
        Output::of(
            self.command(BINARY).args(arguments.split_whitespace()),
            stdin.as_ref(),
        )
    }
}
