//! Builds kustomizations and Helm charts with the user's own tools, for `check --render`.
//!
//! `kustomize` and `helm` each find what to build, and run a `tool` to make a `build` of it. `replace`
//! puts the built objects in the place of the files that they were built from. After they are judged,
//! `merge` reports what several builds share only once.

mod build;
mod helm;
mod kustomize;
mod merge;
mod replace;
mod tool;
mod unbuilt;

pub use build::Settings;
pub use merge::merge_builds;
pub use replace::render;
pub use unbuilt::notices_of_unbuilt_overlays;
