//! How long `wait` and `send --wait` go on.

use std::process::ExitCode;
use std::time::{Duration, Instant};

const TIMED_OUT: u8 = 124;
const PERIOD: Duration = Duration::from_millis(50);

/// Paces a loop that looks at the records again and again.
pub struct Deadline {
    began: Instant,
    timeout: Option<Duration>,
}

impl Deadline {
    pub fn after(timeout: Option<Duration>) -> Self {
        Self {
            began: Instant::now(),
            timeout,
        }
    }

    pub fn has_passed(&self) -> bool {
        self.left().is_zero()
    }

    /// Sleeps until the next look is due.
    pub fn pause(&self) {
        std::thread::sleep(self.left().min(PERIOD));
    }

    fn left(&self) -> Duration {
        match self.timeout {
            Some(timeout) => timeout.saturating_sub(self.began.elapsed()),
            None => Duration::MAX,
        }
    }
}

/// Says where things stand, and returns the exit code.
pub fn timed_out(situation: &str) -> ExitCode {
    crate::warn(&format!("timed out; {situation}"));
    ExitCode::from(TIMED_OUT)
}

/// A bare number is seconds.
pub fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let duration = match text.parse::<f64>() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => match text.parse::<jiff::SignedDuration>() {
            Ok(signed) => Duration::try_from(signed).ok(),
            Err(_) => None,
        },
    };
    duration.ok_or("write a time such as 500ms, 30s, 5m or 1h30m")
}
