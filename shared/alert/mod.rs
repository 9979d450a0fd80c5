//! An alert: when a session is worth one, its words, and the ways in which it reaches the user.

mod channels;
pub mod session;
mod words;

pub use channels::{Delivery, TIMEOUT};
pub use words::Alert;
