//! The HTML output: an audit as one page that loads nothing. It opens with an `overview` and a `chart`
//! for a manager, and goes on with `tables` for those who do the work. Its one script filters and sorts
//! those, and the page can be read without it.

mod chart;
mod markup;
mod overview;
mod page;
mod tables;

pub use page::write;
