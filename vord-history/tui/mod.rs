//! The two full-screen views.

mod filter;
mod hits;
mod picker;
mod viewer;

pub use hits::holds;
pub use picker::{Choice, Picker, Rows};
pub use viewer::browse;
pub use vord::tui::is_possible;
