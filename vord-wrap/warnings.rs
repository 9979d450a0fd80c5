//! Each warning is given once, and never into the agent's screen.

use parking_lot::Mutex;

const MAX_WARNINGS: usize = 100;

struct Warnings {
    all: Vec<String>,
    printed: usize,
    is_held: bool,
}

static WARNINGS: Mutex<Warnings> = Mutex::new(Warnings {
    all: Vec::new(),
    printed: 0,
    is_held: false,
});

pub fn warn(message: String) {
    let mut warnings = WARNINGS.lock();
    if !warnings.all.contains(&message) && warnings.all.len() < MAX_WARNINGS {
        warnings.all.push(message);
    }
    warnings.print();
}

/// While the agent has the terminal, warnings wait for it to end.
pub fn hold(is_held: bool) {
    let mut warnings = WARNINGS.lock();
    warnings.is_held = is_held;
    warnings.print();
}

/// A panic ends one thread or one parse, and its usual message would land in the agent's screen.
pub fn catch_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let Some(place) = panic.location() else {
            return;
        };
        log::warn!("panic at {place}");
        // The emulator recovers from its parser's panics.
        if !place.file().contains("vt100") {
            warn(format!(
                "internal error at {place}; the status may have been wrong"
            ));
        }
    }));
}

impl Warnings {
    fn print(&mut self) {
        if self.is_held {
            return;
        }
        for message in &self.all[self.printed..] {
            vord::cli::warn(crate::PROGRAM, message);
        }
        self.printed = self.all.len();
    }
}
