//! CPU time, memory and latency.

use std::fmt;

use crate::support::program::{BINARY, Folder, Output, Process};

pub fn median(mut values: Vec<f64>) -> f64 {
    percentile(&mut values, 50)
}

pub fn percentile(values: &mut [f64], rank: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) * rank / 100]
}

/// Seconds of CPU that a running process has used, in the kernel and outside.
pub fn cpu_of(process: &Process) -> f64 {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", process.0.id())).unwrap();
    let ticks = stat
        .rsplit(')')
        .next()
        .unwrap()
        .split_whitespace()
        .skip(11)
        .take(2);
    ticks
        .map(|ticks| ticks.parse::<f64>().unwrap())
        .sum::<f64>()
        / 100.0
}

/// The medians of some runs of a command.
pub struct Cost {
    pub cpu: f64,
    pub wall: f64,
    pub memory: f64,
    pub output: Output,
}

impl Cost {
    pub fn of(folder: &Folder, runs: usize, program: &str, arguments: &str) -> Self {
        Self::median_of(
            (0..runs)
                .map(|_| Self::of_one_run(folder, program, arguments))
                .collect(),
        )
    }

    /// For a command of devicegate that changes its input.
    pub fn once_in_each(folders: &[Folder], arguments: &str) -> Self {
        Self::median_of(
            folders
                .iter()
                .map(|it| Self::of_one_run(it, BINARY, arguments))
                .collect(),
        )
    }

    fn median_of(mut runs: Vec<Self>) -> Self {
        Self {
            cpu: median(runs.iter().map(|run| run.cpu).collect()),
            wall: median(runs.iter().map(|run| run.wall).collect()),
            memory: median(runs.iter().map(|run| run.memory).collect()),
            output: runs.remove(0).output,
        }
    }

    fn of_one_run(folder: &Folder, program: &str, arguments: &str) -> Self {
        let mut command = folder.command("time");
        command
            .args(["-q", "-o", ".cost", "-f", "%U %S %e %M", program])
            .args(arguments.split(' '));
        let output = Output::of(&mut command, b"");
        // Findings give 1. Anything else is a failure, whose cost would mean nothing.
        assert!(matches!(output.code, 0 | 1), "{}", output.stderr);
        let written = folder.read(".cost");
        let figures: Vec<f64> = written
            .split_whitespace()
            .map(|figure| figure.parse().unwrap())
            .collect();
        let [user, system, wall, kibibytes] = figures[..] else {
            panic!("time wrote {written:?}");
        };
        Self {
            cpu: user + system,
            wall,
            memory: kibibytes / 1024.0,
            output,
        }
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{:.2} s of CPU, {:.2} s in all, {:.0} MiB",
            self.cpu, self.wall, self.memory
        )
    }
}

/// What a server spent on some load.
#[derive(Default)]
pub struct Load {
    cpu: f64,
    latencies: Vec<f64>,
}

impl Load {
    /// Posts one body over 16 HTTP/1.1 connections that are kept alive, with the key exchange that an
    /// API server picks.
    pub fn add(&mut self, process: &Process, url: &str, body: &str, requests: usize) {
        let folder = Folder::new();
        folder.write("body", body);
        let arguments = format!(
            "--h1 --groups X25519 -c 16 -n {} -d body -H content-type:application/json --log-file log {url}",
            requests.max(16)
        );
        let before = cpu_of(process);
        Output::of(folder.command("h2load").args(arguments.split(' ')), b"")
            .exits(0)
            .says(" 0 failed");
        self.cpu += cpu_of(process) - before;
        self.latencies.extend(
            folder
                .read("log")
                .lines()
                .map(|line| line.rsplit('\t').next().unwrap().parse::<f64>().unwrap()),
        );
    }

    /// In microseconds.
    pub fn cpu_each(&self) -> f64 {
        self.cpu * 1e6 / self.latencies.len() as f64
    }

    /// In milliseconds.
    pub fn p99(&mut self) -> f64 {
        percentile(&mut self.latencies, 99) / 1000.0
    }
}
