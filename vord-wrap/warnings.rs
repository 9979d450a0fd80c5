//! Each warning is given once, and never into the agent's screen.

use std::sync::{Mutex, MutexGuard, PoisonError};

struct Warnings {
    all: Vec<String>,
    printed: usize,
    held: bool,
}

static WARNINGS: Mutex<Warnings> = Mutex::new(Warnings {
    all: Vec::new(),
    printed: 0,
    held: false,
});

fn warnings() -> MutexGuard<'static, Warnings> {
    WARNINGS.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn warn(message: String) {
    let mut warnings = warnings();
    if !warnings.all.contains(&message) && warnings.all.len() < 100 {
        warnings.all.push(message);
    }
    warnings.print();
}

/// While the agent has the terminal, warnings wait for it to end.
pub fn hold(held: bool) {
    let mut warnings = warnings();
    warnings.held = held;
    warnings.print();
}

/// A panic ends one thread or one parse, and its usual message would land in the agent's screen.
pub fn catch_panics() {
    std::panic::set_hook(Box::new(|panic| {
        if let Some(place) = panic
            .location()
            .filter(|place| !place.file().contains("vt100"))
        {
            warn(format!(
                "internal error at {}:{}; the status may have been wrong",
                place.file(),
                place.line()
            ));
        }
    }));
}

impl Warnings {
    fn print(&mut self) {
        if !self.held {
            self.all[self.printed..]
                .iter()
                .for_each(|message| vord::cli::warn(crate::PROGRAM, message));
            self.printed = self.all.len();
        }
    }
}
