//! The producers of summaries, besides the store.

pub mod hosts;
pub mod local;
pub mod unwrapped;
