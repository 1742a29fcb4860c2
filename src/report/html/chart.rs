//! Draws the supply of accelerators against the demand for them, by path and by product.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use super::markup::{Segment, bar, escape};
use crate::report::progress::{DeviceStock, Progress, SupplyPath};
use crate::text::count;

/// The table of the supply has the rest.
const MAX_PRODUCTS: usize = 8;

const LEGEND: &str = concat!(
    r#"<p class="legend"><span class="used"></span> in use <span class="free"></span> free "#,
    r#"<span class="wanted"></span> wanted by waiting pods "#,
    r#"<span class="queued"></span> wanted by queued pods</p>"#,
);

/// The numbers of one bar.
#[derive(Default)]
struct Tally {
    total: usize,
    used: usize,
    free: usize,
    wanted: usize,
    queued: usize,
}

impl Tally {
    fn add(&mut self, stock: &DeviceStock) {
        self.total = self.total.saturating_add(stock.total);
        self.used = self.used.saturating_add(stock.used);
        let free = stock.total.saturating_sub(stock.used);
        self.free = self.free.saturating_add(free);
    }

    fn segments(&self) -> [Segment; 4] {
        let amounts = [
            ("used", self.used),
            ("free", self.free),
            ("wanted", self.wanted),
            ("queued", self.queued),
        ];
        amounts.map(|(class, amount)| Segment { class, amount })
    }

    fn length(&self) -> usize {
        let amounts = self.segments().map(|segment| segment.amount);
        amounts.into_iter().fold(0, usize::saturating_add)
    }

    fn words(&self) -> String {
        let mut words = format!("{} offered, {} in use", self.total, self.used);
        if self.wanted > 0 {
            words += &format!(", {} wanted", self.wanted);
        }
        if self.queued > 0 {
            words += &format!(", {} queued", self.queued);
        }
        words
    }
}

pub fn write(progress: &Progress, out: &mut dyn Write) -> io::Result<()> {
    if progress.supply.is_empty() {
        return Ok(());
    }
    let plugin = tally_of_path(SupplyPath::Plugin, progress);
    let dra = tally_of_path(SupplyPath::Dra, progress);
    let scale = plugin.length().max(dra.length());
    writeln!(
        out,
        r#"<section class="chart"><h2>Supply against demand</h2>"#
    )?;
    writeln!(
        out,
        "<p>Pods hold {} from device plugins. DRA has {} free for them to move to.</p>{LEGEND}",
        count(plugin.used, "accelerator"),
        dra.free
    )?;
    writeln!(out, "<table>")?;
    write_row("total", "Device plugins", &plugin, scale, out)?;
    write_row("total", "DRA", &dra, scale, out)?;

    let products = tallies_of_products(&progress.supply);
    let scale = products.first().map_or(0, |(_, largest)| largest.length());
    writeln!(
        out,
        r#"<tr><td colspan="3"><h3>By product, on a scale of its own</h3></td></tr>"#
    )?;
    for ((product, path), tally) in products.iter().take(MAX_PRODUCTS) {
        let title = match path {
            SupplyPath::Plugin => format!("{product}, by plugin"),
            SupplyPath::Dra => format!("{product}, by DRA"),
        };
        write_row("product", &title, tally, scale, out)?;
    }
    writeln!(out, "</table>")?;
    if products.len() > MAX_PRODUCTS {
        let omitted = products.len() - MAX_PRODUCTS;
        writeln!(out, "<p>The table of the supply has {omitted} more.</p>")?;
    }
    writeln!(out, "</section>")
}

fn write_row(
    class: &str,
    title: &str,
    tally: &Tally,
    scale: usize,
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(
        out,
        r#"<tr class="{class}"><th>{}</th><td>{}</td><td>{}</td></tr>"#,
        escape(title),
        bar(&tally.segments(), scale),
        tally.words()
    )
}

fn tally_of_path(path: SupplyPath, progress: &Progress) -> Tally {
    let mut tally = Tally::default();
    for stock in progress.supply.iter().filter(|stock| stock.path == path) {
        tally.add(stock);
    }
    for waiting in progress.waiting.iter().filter(|pods| pods.path == path) {
        if waiting.queued {
            tally.queued = tally.queued.saturating_add(waiting.devices);
        } else {
            tally.wanted = tally.wanted.saturating_add(waiting.devices);
        }
    }
    tally
}

/// The largest comes first. A pod that waits has no product yet, so these have no demand.
fn tallies_of_products(supply: &[DeviceStock]) -> Vec<((&str, SupplyPath), Tally)> {
    let mut by_product: BTreeMap<(&str, SupplyPath), Tally> = BTreeMap::new();
    for stock in supply {
        let tally = by_product.entry((&stock.product, stock.path)).or_default();
        tally.add(stock);
    }
    let mut tallies = Vec::from_iter(by_product);
    tallies.sort_by_key(|(_, tally)| Reverse(tally.length()));
    tallies
}
