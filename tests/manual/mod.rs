//! The manual: its links lead somewhere, and its config is valid and complete.

mod config;
mod links;
