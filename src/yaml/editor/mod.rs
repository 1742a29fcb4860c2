//! Changes the text of a file, and touches as little of it as possible.
//!
//! No editor of text can foresee every layout that YAML allows, so every change is proven. The new
//! text is parsed again and compared with the value that the change is meant to give. If they
//! differ, or if a comment is gone or has moved, the change is refused. Only the functions of
//! `proof` and `insertion` are visible from outside, so no caller can get text that was not proven.
//!
//! | file | job |
//! |---|---|
//! | `proof` | Makes changes in a document and proves them |
//! | `insertion` | Inserts documents and proves that |
//! | `comments`, `outline` | Prove that each comment is still with what it is about |
//! | `edits` | Finds the place of an edit, and refuses a place that an alias shares |
//! | `mappings`, `nesting` | Set, remove and rename keys; move keys one level down or up |
//! | `lists` | Appends to a list, and removes an item |
//! | `documents` | Writes a new document and finds its place |
//! | `collections` | Adds and removes, where lists and mappings are alike |
//! | `layout`, `style` | Find lines and margins; write new text like the text around it |

mod collections;
mod comments;
mod documents;
mod edits;
mod insertion;
mod layout;
mod lists;
mod mappings;
mod nesting;
mod outline;
mod proof;
mod refusal;
mod splice;
mod style;
#[cfg(test)]
mod tests;

pub use insertion::{Insertion, insert_documents};
pub use proof::{Change, apply_possible};
pub use refusal::Refusal;
