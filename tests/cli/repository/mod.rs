//! What a real repository needs in order to turn the check on.

mod baseline;
mod exclusions;
mod options;
mod render;
mod variables;
