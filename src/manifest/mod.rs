//! Finds manifests in files and folders, and reads them.
//!
//! `open` drives the work: `walk` lists the files, `read` finds the objects in each document, `helm` and
//! `templates` set unrendered templates aside, and `kustomize` marks the patches. The result is an [`Inputs`].
//! Within a folder, `walk` relies on `contents` for the entries, on `descent` for links, on `listing` for
//! .gitignore, on `exclusions` for .devicegateignore and on `tracked` for git.
//!
//! `overlays` tells `fix` and `migrate` what else builds on a file. `overlay_search` finds those files,
//! `kustomization` and `gitops` read them, and `patch` says what a patch touches.

mod actions;
mod contents;
mod descent;
mod exclusions;
mod gitops;
mod helm;
mod inputs;
mod kustomization;
pub mod kustomize;
mod listing;
mod notable_keys;
mod open;
mod overlay_search;
pub mod overlays;
mod patch;
mod positions;
pub mod read;
mod spelling;
mod templates;
mod tracing_back;
mod tracked;
mod variables;
mod walk;

pub use exclusions::Exclusions;
pub use helm::CHART_FILE;
pub use helm::enclosing_chart;
pub use inputs::{Inputs, Manifest, Origin, Skipped, SourceFile};
pub use kustomization::Kustomization;
pub use kustomize::devicegate_labels;
pub use open::STDIN_NAME;
pub use positions::Positions;
pub use walk::{FoundFile, Walk, is_stdin, walk};
