//! `VORD_LOG=FILE` takes every error that vord ignores. A line never holds a prompt or a key.

use std::fmt::Display;
use std::fs::File;
use std::io::Write;
use std::panic::Location;

use log::{LevelFilter, Log, Metadata, Record};

pub const LOG_VARIABLE: &str = "VORD_LOG";

/// For an error that must not stop the work.
pub trait OrLog<T> {
    /// The value, or `None` after logging "cannot `action`" with the error.
    fn or_log(self, action: &str) -> Option<T>;
}

impl<T, E: Display> OrLog<T> for Result<T, E> {
    #[track_caller]
    fn or_log(self, action: &str) -> Option<T> {
        match self {
            Ok(value) => Some(value),
            Err(error) => {
                log::warn!("{}: cannot {action}: {error:#}", Location::caller());
                None
            }
        }
    }
}

/// Opens the log, if the user has asked for one.
pub fn start(program: &'static str) {
    let Some(path) = crate::env::variable(LOG_VARIABLE) else {
        return;
    };
    let Ok(file) = crate::disk::open(path.as_ref()) else {
        return;
    };
    if log::set_logger(Box::leak(Box::new(FileLog { program, file }))).is_ok() {
        log::set_max_level(LevelFilter::Info);
    }
}

struct FileLog {
    program: &'static str,
    file: File,
}

impl Log for FileLog {
    /// Other crates may log what they send, which can be a prompt.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("vord")
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let line = format!(
            "{:.3} {}[{}] {}: {}\n",
            jiff::Timestamp::now(),
            self.program,
            std::process::id(),
            std::thread::current().name().unwrap_or("unnamed"),
            crate::text::clean(&record.args().to_string()),
        );
        // One write, since several processes share the file. Its own failure has nowhere to go.
        (&self.file).write_all(line.as_bytes()).unwrap_or(());
    }

    fn flush(&self) {}
}
