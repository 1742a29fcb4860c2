//! The parts of the page that say how far the move has come, and what holds each team up.

use std::cmp::Reverse;
use std::io::{self, Write};

use super::markup::{badge, escape, progress_bar};
use super::tables::{Folding, MarkupTable};
use crate::policy::LabelValue;
use crate::report::finding::ReportedFinding;
use crate::report::progress::{Blocker, Progress, Readiness, SupplyPath};
use crate::report::summary::Summary;
use crate::text::{count, first_few};

/// A longer list of blockers is folded after this many.
const SHOWN_BLOCKERS: usize = 3;

const ABOUT_PINS: &str = "A pin is the last step of a team's move. It is a label on the namespace, \
                          after which new workloads there must ask for accelerators through claims.";

pub fn write_progress(summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    let progress = &summary.progress;
    let (moved, workloads) = (progress.moved_workloads(), progress.worklist.len());
    writeln!(
        out,
        r#"<section class="progress"><h2>{}</h2>{}<div class="cards">"#,
        progress.sentence(),
        progress_bar(moved, workloads)
    )?;
    let teams = Vec::from_iter(progress.namespaces_of_note());
    let ready = teams.iter().filter(|team| team.ready_to_pin).count();
    let figure = format!("{ready} of {}", teams.len());
    write_card(&figure, "Namespaces ready to pin to claims", out)?;
    if !progress.supply.is_empty() {
        let by_dra = devices_by(SupplyPath::Dra, progress);
        let all = by_dra.saturating_add(devices_by(SupplyPath::Plugin, progress));
        write_card(&format!("{by_dra} of {all}"), "Accelerators on DRA", out)?;
    }
    for (is_queued, title) in [(false, "Pods that wait"), (true, "Pods in a queue")] {
        let groups = progress.waiting.iter().filter(|it| it.queued == is_queued);
        let pods: usize = groups.map(|group| group.pods).sum();
        write_card(&pods.to_string(), title, out)?;
    }
    writeln!(out, "</div><p>{ABOUT_PINS}</p></section>")
}

fn devices_by(path: SupplyPath, progress: &Progress) -> usize {
    let stocks = progress.supply.iter().filter(|stock| stock.path == path);
    stocks.fold(0, |sum, stock| sum.saturating_add(stock.total))
}

fn write_card(figure: &str, title: &str, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "<div><b>{figure}</b>{title}</div>")
}

/// A finding about a node belongs to no team, and can harm them all.
pub fn write_node_alert(findings: &[ReportedFinding], out: &mut dyn Write) -> io::Result<()> {
    let of_nodes = findings.iter().filter(|it| it.object.kind == "Node");
    let mut nodes = Vec::from_iter(of_nodes.map(|finding| &finding.object.name));
    nodes.sort();
    nodes.dedup();
    if nodes.is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        r#"<p class="caveat">On {}, two pods can be given the same accelerator: {}. See the findings.</p>"#,
        count(nodes.len(), "node"),
        escape(&first_few(nodes))
    )
}

/// The namespaces with the most in their way come first.
pub fn write_teams(progress: &Progress, out: &mut dyn Write) -> io::Result<()> {
    let mut teams = Vec::from_iter(progress.namespaces_of_note());
    teams.sort_by_key(|team| Reverse(team.blockers.len()));
    let table = MarkupTable {
        title: "What blocks each team",
        headings: &["Namespace", "Moved", "State", "Mode", "In the way"],
        rows: teams.into_iter().map(team_row).collect(),
        folding: Folding::Open,
    };
    table.write(out)
}

fn team_row(team: &Readiness) -> Vec<String> {
    let percent = (100 * team.moved)
        .checked_div(team.workloads)
        .unwrap_or(100);
    let state = match (team.ready_to_pin, team.pinned) {
        (true, None) => badge("ready", "ready to pin"),
        (true, Some(path)) => badge("ready", &format!("pinned to {}", path.name())),
        (false, None) => badge("warn", "not ready"),
        (false, Some(path)) => badge("warn", &format!("pinned to {}", path.name())),
    };
    let mut mode = team.mode.name().to_owned();
    if team.would_deny > 0 {
        mode += &format!("<small>enforcing denies {}</small>", team.would_deny);
    }
    vec![
        escape(&team.namespace),
        format!(
            r#"<span class="figure">{percent}%, {} of {}</span>{}"#,
            team.moved,
            team.workloads,
            progress_bar(team.moved, team.workloads)
        ),
        state,
        mode,
        blocker_list(&team.blockers),
    ]
}

fn blocker_list(blockers: &[Blocker]) -> String {
    let list = |blockers: &[Blocker]| {
        let item = |blocker: &Blocker| format!("<li>{}</li>", escape(&blocker.describe()));
        format!("<ul>{}</ul>", String::from_iter(blockers.iter().map(item)))
    };
    match blockers.split_at_checked(SHOWN_BLOCKERS) {
        Some((shown, rest)) if rest.len() > 1 => format!(
            "{}<details><summary>and {} more</summary>{}</details>",
            list(shown),
            rest.len(),
            list(rest)
        ),
        _ => list(blockers),
    }
}

pub fn write_answers(summary: &Summary, out: &mut dyn Write) -> io::Result<()> {
    writeln!(
        out,
        r#"<h2>Before you enforce or upgrade</h2><div class="answers">"#
    )?;
    for answer in summary.titled_answers() {
        let class = if answer.objects.is_empty() && summary.complete {
            "clear"
        } else {
            "attention"
        };
        writeln!(
            out,
            r#"<details class="{class}"{}><summary><b>{}</b> {}</summary><ul>"#,
            Folding::for_length(answer.objects.len()).attribute(),
            answer.objects.len(),
            escape(&answer.title)
        )?;
        for object in answer.objects {
            writeln!(out, "<li>{}</li>", escape(&object.describe()))?;
        }
        writeln!(out, "</ul></details>")?;
    }
    writeln!(out, "</div>")
}
