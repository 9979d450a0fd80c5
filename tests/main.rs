//! The one integration binary. It needs no agent: stubs and recordings stand in for them.

#![allow(clippy::unwrap_used, reason = "a panic is how this code fails")]

mod fuzz;
mod harness;
mod history;
mod hosts;
mod install;
mod layers;
mod machine;
mod manual;
mod messages;
mod peers;
mod release;
mod respond;
mod status;
mod unwrapped;
mod wrap;
