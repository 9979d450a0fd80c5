//! The status machine. Events and a clock become facts, and facts reduce to a state.
//! Nothing here does I/O or knows an agent by name.

mod boxes;
mod event;
mod facts;
mod limit;
mod machine;
mod outcome;
mod question;
mod reduce;
mod resumed;
mod started_by;
mod state;
mod timers;
mod turn;
mod turn_log;
mod workers;

pub use event::{
    Ask, Declaration, Ending, Event, Failure, Outcome, Source, StartedBy, Work, WorkerKind,
};
pub use facts::{Background, Fact, Facts, LoggedTurn, MAX_DETAIL_CHARS, Worker};
pub use limit::RESET_ROUNDING;
pub use reduce::Status;
pub use state::{Bucket, Light, Reason, State};
pub use timers::COMMAND_COUNTS;
