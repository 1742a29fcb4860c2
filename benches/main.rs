//! The benchmarks. scripts/bench installs the peers and runs this; docs/performance.md has the results.
#![allow(
    clippy::expect_used,
    clippy::indexing_slicing,
    clippy::panic,
    clippy::unwrap_used
)]

#[path = "../tests/support/mod.rs"]
mod support;

mod api_server;
mod check;
mod cluster;
mod fit;
mod gpu_nodes;
mod measure;
mod oracle;
mod population;
mod server;

/// Scales a count down for a smoke run.
#[derive(Clone, Copy)]
pub struct Size {
    is_smoke: bool,
}

impl Size {
    pub fn of(self, full: usize) -> usize {
        if self.is_smoke {
            (full / 100).max(1)
        } else {
            full
        }
    }
}

fn main() {
    let (flags, chosen): (Vec<String>, Vec<String>) = std::env::args()
        .skip(1)
        .partition(|word| word.starts_with("--"));
    if chosen == ["oracle"] {
        return oracle::compare();
    }
    let size = Size {
        is_smoke: flags.iter().any(|flag| flag == "--smoke"),
    };
    let all = [
        ("server", server::beside_opa as fn(Size)),
        ("check", check::beside_conftest),
        ("scaling", check::scaling),
        ("migrate", check::migrate),
        ("baseline", check::baseline),
        ("large", cluster::largest),
        ("fit", fit::measure),
        ("api", api_server::added_cost),
        ("cluster", cluster::real),
    ];
    assert!(
        chosen
            .iter()
            .all(|name| all.iter().any(|(own, _)| own == name)),
        "no such benchmark among {chosen:?}"
    );
    for (name, run) in all
        .into_iter()
        .filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|own| own == name))
    {
        println!("\n{name}");
        run(size);
    }
}
