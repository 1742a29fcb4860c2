//! The answer: each cause once, with the pods that wait for it, as text or as JSON.

use std::collections::HashMap;
use std::io::{self, Write};

use annotate_snippets::{Group, Level, Renderer};
use serde::Serialize;

use crate::object::ObjectRef;
use crate::text::printable;
use crate::waiting::Reason;

/// The text names this many pods for each cause. The JSON names them all.
const MAX_NAMED_PODS: usize = 5;

/// It stands in the place of a cause where there is no telling.
const UNKNOWN: &str = "unknown";

#[derive(Serialize)]
pub struct Answer {
    object: ObjectRef,
    causes: Vec<SharedCause>,
    /// What could not be seen, and what else the user should know.
    pub notices: Vec<String>,
    /// The first line of the text, after the object's name.
    #[serde(skip)]
    pub summary: String,
    /// The position in `causes` of each cause and message, with the names of single pods left out.
    #[serde(skip)]
    positions: HashMap<String, usize>,
}

#[derive(Serialize)]
struct SharedCause {
    cause: &'static str,
    /// The message and the hint are those of the first pod.
    message: String,
    hint: String,
    /// It is empty for pods that do not exist yet.
    pods: Vec<String>,
}

impl Answer {
    pub(super) fn about(object: ObjectRef) -> Self {
        Self {
            object,
            causes: Vec::new(),
            notices: Vec::new(),
            summary: String::new(),
            positions: HashMap::new(),
        }
    }

    pub fn has_causes(&self) -> bool {
        !self.causes.is_empty()
    }

    /// Adds a reason. `own_names` are those of the pod and of the claims that were made for it:
    /// messages that differ only in these are about one cause.
    pub(super) fn add(&mut self, reason: Reason, pod: Option<&str>, own_names: &[&str]) {
        let cause = reason.cause.map_or(UNKNOWN, |cause| cause.name());
        let is_in_a_name = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '.';
        let words = reason.message.split(|c| !is_in_a_name(c));
        let common = words.filter(|word| !own_names.contains(&word.trim_end_matches('.')));
        let key = format!("{cause} {}", Vec::from_iter(common).join(" "));

        let position = *self.positions.entry(key).or_insert(self.causes.len());
        if position == self.causes.len() {
            self.causes.push(SharedCause {
                cause,
                message: reason.message,
                hint: reason.hint,
                pods: Vec::new(),
            });
        }
        if let Some(shared) = self.causes.get_mut(position) {
            shared.pods.extend(pod.map(str::to_owned));
        }
    }

    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        writeln!(out)
    }

    pub fn write_text(&self, colour: bool, out: &mut dyn Write) -> io::Result<()> {
        let renderer = if colour {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        let headline = format!("{}: {}", self.object, self.summary);
        writeln!(out, "{}", printable(&headline))?;
        for shared in &self.causes {
            writeln!(out, "\n{}", renderer.render(&[shared.to_group()]))?;
        }
        if !self.notices.is_empty() {
            writeln!(out)?;
        }
        for notice in &self.notices {
            let title = Level::NOTE.primary_title(printable(notice));
            writeln!(out, "{}", renderer.render(&[Group::with_title(title)]))?;
        }
        Ok(())
    }
}

impl SharedCause {
    fn to_group(&self) -> Group<'_> {
        let level = Level::WARNING.with_name("cause");
        let title = level.primary_title(printable(&self.message)).id(self.cause);
        let mut group = Group::with_title(title);
        if !self.pods.is_empty() {
            let named = self.pods.iter().take(MAX_NAMED_PODS);
            let mut pods = Vec::from_iter(named.map(|name| printable(name))).join(", ");
            if self.pods.len() > MAX_NAMED_PODS {
                pods += &format!(" and {} more", self.pods.len() - MAX_NAMED_PODS);
            }
            group = group.element(Level::NOTE.with_name("pods").message(pods));
        }
        group.element(Level::HELP.message(printable(&self.hint)))
    }
}
