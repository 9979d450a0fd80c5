//! `vord-history last`: the whole last answer.

use std::io::{self, Write};

use anyhow::Result;
use vord::store::Session;
use vord::text::printable;

use crate::transcript::ensure_readable;

pub fn run(session: &Session) -> Result<()> {
    ensure_readable(session)?;
    let answer = vord::answers::last(session)?;
    if let Some(fate) = answer.later_turn {
        crate::warn(&format!(
            "this is the answer of an earlier turn; the last one {fate}"
        ));
    }
    Ok(io::stdout().write_all(printable(&answer.text).as_bytes())?)
}
