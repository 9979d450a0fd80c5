//! Reads one turn from the transcript, again and again, at a bounded cost.

use std::time::{Duration, Instant};

use anyhow::Result;
use vord::answers::{Archive, Exchange};
use vord::clock::Millis;
use vord::record::{Record, Typed, TypedKind};

/// While a turn runs, the pause between two reads is at least this long,
const MIN_PAUSE: Duration = Duration::from_millis(500);
/// and at least so many times as long as the last read took.
const PAUSE_FACTOR: u32 = 100;

/// What the transcript holds of one text's turn.
pub struct Reading {
    pub exchange: Exchange,
    /// Another turn has begun after it.
    pub is_followed: bool,
}

#[derive(Default)]
pub struct Reader {
    rests_until: Option<Instant>,
}

impl Reader {
    /// Whether it has rested long enough since its last read.
    pub fn is_due(&self) -> bool {
        self.rests_until.is_none_or(|until| Instant::now() >= until)
    }

    /// A command is not always a prompt in the transcript. Its turn is then the first with an
    /// answer, unless a prompt from after `latest_start` began that.
    pub fn read(
        &mut self,
        typed: &Typed,
        record: &Record,
        latest_start: Millis,
    ) -> Result<Option<Reading>> {
        let began = Instant::now();
        let exchanges = Archive::of(record).and_then(|it| it.exchanges_since(typed.began));
        self.rests_until = Some(Instant::now() + MIN_PAUSE.max(began.elapsed() * PAUSE_FACTOR));
        let is_it = |exchange: &Exchange| match typed.kind {
            TypedKind::Prompt => exchange.prompted.is_some(),
            _ => exchange.answer.is_some() && exchange.prompted.is_none_or(|at| at < latest_start),
        };
        let mut exchanges = exchanges?.into_iter();
        Ok(exchanges.find(is_it).map(|exchange| Reading {
            exchange,
            is_followed: exchanges.next().is_some(),
        }))
    }
}
