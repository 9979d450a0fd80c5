//! The one integration binary. It needs no agent: stubs and recordings stand in for them.

mod fuzz;
mod harness;
mod history;
mod machine;
mod peers;
mod release;
mod status;
mod wrap;
