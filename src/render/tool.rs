//! Runs kustomize or Helm: with no shell, with nothing to read, and for a limited time.

use std::fs::File;
use std::io::{self, Seek};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::text::shorten;
use crate::yaml::Source;

const POLL_INTERVAL: Duration = Duration::from_millis(5);
/// A tool's message can quote a whole manifest.
const MAX_QUOTED_BYTES: usize = 2000;

#[derive(Debug, thiserror::Error)]
pub enum ToolError {
    #[error("--render needs {0}, which is not on the PATH")]
    Missing(&'static str),
    #[error("{tool} failed: {message}")]
    Failed { tool: &'static str, message: String },
    #[error("{tool} did not finish within {seconds} s; --render-timeout gives it longer")]
    TimedOut { tool: &'static str, seconds: u64 },
    #[error("cannot run {tool}: {cause}")]
    CannotRun { tool: &'static str, cause: String },
}

/// One run of a program.
pub struct Tool {
    name: &'static str,
    pub command: Command,
}

impl Tool {
    pub fn new(name: &'static str) -> Self {
        let mut command = Command::new(name);
        // git, which fetches a remote base, would otherwise ask at the terminal for a password.
        command.stdin(Stdio::null()).env("GIT_TERMINAL_PROMPT", "0");
        Self { name, command }
    }

    /// Returns what it prints. That goes to files, so no process that it has started can hold a pipe open.
    pub fn run(mut self, time_limit: Duration) -> Result<Source, ToolError> {
        let tool = self.name;
        let cannot_run = |cause: String| ToolError::CannotRun { tool, cause };
        let (stdout, stderr) = self
            .send_output_to_files()
            .map_err(|error| cannot_run(error.to_string()))?;
        let mut child = self.command.spawn().map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => ToolError::Missing(tool),
            _ => cannot_run(error.to_string()),
        })?;
        let status = wait(&mut child, time_limit).map_err(|error| cannot_run(error.to_string()))?;
        let Some(status) = status else {
            let seconds = time_limit.as_secs();
            return Err(ToolError::TimedOut { tool, seconds });
        };
        if status.success() {
            return read_back(stdout).map_err(|cause| cannot_run(format!("its output: {cause}")));
        }
        let said = read_back(stderr).unwrap_or_default().text;
        let lines = Vec::from_iter(said.lines().map(str::trim).filter(|it| !it.is_empty()));
        let message = match lines.as_slice() {
            [] => status.to_string(),
            lines => shorten(&lines.join(" "), MAX_QUOTED_BYTES).into_owned(),
        };
        Err(ToolError::Failed { tool, message })
    }

    /// Returns the files for its standard output and its standard error.
    fn send_output_to_files(&mut self) -> io::Result<(File, File)> {
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        self.command
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?);
        Ok((stdout, stderr))
    }
}

/// Ends the process if it runs for too long, and then returns `None`.
fn wait(child: &mut Child, time_limit: Duration) -> io::Result<Option<ExitStatus>> {
    let started = Instant::now();
    while started.elapsed() < time_limit {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    child.kill()?;
    child.wait()?;
    Ok(None)
}

fn read_back(mut output: File) -> Result<Source, String> {
    output.rewind().map_err(|error| error.to_string())?;
    Source::read(output, 0)
}
