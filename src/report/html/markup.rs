//! The small pieces of markup that the parts of the page share.

use crate::text::printable;

/// All text from a cluster or a policy goes through this, in elements and in attributes alike.
pub fn escape(text: &str) -> String {
    printable(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

/// A part of a bar. `class` gives its colour, and is also the word for it.
pub struct Segment {
    pub class: &'static str,
    pub amount: usize,
}

/// A bar whose full width stands for `scale`. The text beside it must give its numbers.
pub fn bar(segments: &[Segment], scale: usize) -> String {
    let mut html = r#"<div class="bar" aria-hidden="true">"#.to_owned();
    for Segment { class, amount } in segments.iter().filter(|segment| segment.amount > 0) {
        let percent = 100.0 * *amount as f64 / scale.max(1) as f64;
        html += &format!(r#"<span class="{class}" style="width: {percent:.2}%"></span>"#);
    }
    html + "</div>"
}

/// A bar for the share of `total` workloads that has moved.
pub fn progress_bar(moved: usize, total: usize) -> String {
    let segments = [
        Segment {
            class: "moved",
            amount: moved,
        },
        Segment {
            class: "left",
            amount: total.saturating_sub(moved),
        },
    ];
    bar(&segments, total)
}

/// A word on a coloured ground.
pub fn badge(class: &str, text: &str) -> String {
    format!(r#"<span class="badge {class}">{}</span>"#, escape(text))
}
