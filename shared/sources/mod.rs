//! The producers of summaries, besides the store.

pub mod hosts;
