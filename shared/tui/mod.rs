//! The terminal as a full-screen view holds it: taken over, read from, and given back however the
//! view ends.

mod line;

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use anyhow::{Context, Result};
use crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste};
use crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers};
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::layout::Size;
use ratatui::{Frame, Terminal};
use signal_hook::consts::{SIGINT, SIGTERM, SIGTSTP, SIGWINCH};

pub use line::Line;

use crate::logging::OrLog;

/// How often a view that waits for a key looks for a signal and for a closed terminal.
const CHECK_PERIOD: Duration = Duration::from_millis(500);

/// Holds the terminal in raw mode, on its alternate screen, until it is dropped.
pub struct Screen {
    terminal: Terminal<CrosstermBackend<Output>>,
    marks_pastes: bool,
}

/// What the user did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Key {
    Plain(KeyCode),
    Control(char),
    /// Only after [`Screen::mark_pastes`].
    Paste(String),
    /// Nothing to act on, but the window may have changed.
    Redraw,
}

/// The error that ends a view from outside.
#[derive(Debug)]
pub enum Stopped {
    Signal,
    TerminalClosed,
}

/// SIGINT and SIGTERM end the process at once while the terminal is free. While a view holds it
/// they are only noted, so that it is given back first.
struct StopSignals {
    is_terminal_free: Arc<AtomicBool>,
    has_come: Arc<AtomicBool>,
}

/// Stdout, with its errors logged and not returned. ratatui reports a failed write with
/// `eprintln!` when it is dropped, which panics on a closed terminal.
struct Output;

static STOP_SIGNALS: LazyLock<StopSignals> = LazyLock::new(StopSignals::register);

/// Whether there is a terminal that can show a view and send it keys.
pub fn is_possible() -> bool {
    io::stdin().is_terminal()
        && io::stdout().is_terminal()
        && crate::env::variable("TERM").is_none_or(|term| term != "dumb")
}

/// Whether the terminal on stdout has closed. Only the leader of its session is sure to get
/// SIGHUP, and macOS cannot poll a terminal; but on both systems even an empty write fails.
pub fn has_terminal_closed() -> bool {
    use rustix::io::Errno;
    let written = rustix::io::write(io::stdout(), b"");
    !matches!(written, Ok(_) | Err(Errno::INTR | Errno::AGAIN))
}

/// Ends another thread's wait for a key with [`Key::Redraw`], as a resize does.
pub fn wake() {
    signal_hook::low_level::raise(SIGWINCH).or_log("wake the view");
}

impl Screen {
    pub fn open() -> Result<Self> {
        let screen = Self {
            terminal: Terminal::new(CrosstermBackend::new(Output))?,
            marks_pastes: false,
        };
        take_over().context("cannot take over the terminal")?;
        Ok(screen)
    }

    /// From now on a paste comes as one [`Key::Paste`], if the terminal can mark it.
    pub fn mark_pastes(&mut self) {
        self.marks_pastes = true;
        execute!(io::stdout(), EnableBracketedPaste).or_log("ask for marked pastes");
    }

    pub fn size(&self) -> Result<Size> {
        Ok(self.terminal.size()?)
    }

    pub fn draw(&mut self, render: impl FnOnce(&mut Frame)) -> Result<()> {
        self.terminal.draw(render)?;
        Ok(())
    }

    /// Whether a key has been pressed and not yet read.
    pub fn has_key(&self) -> bool {
        // Given no time at all, crossterm does not look.
        event::poll(Duration::from_millis(1)).unwrap_or(false)
    }

    /// Waits for a key. The error may be [`Stopped`].
    pub fn key(&mut self) -> Result<Key> {
        loop {
            if let Some(key) = self.key_within(CHECK_PERIOD)? {
                return Ok(key);
            }
        }
    }

    /// Like [`Self::key`], but gives up after `timeout`. Ctrl-Z is handled here.
    pub fn key_within(&mut self, timeout: Duration) -> Result<Option<Key>> {
        let has_event = event::poll(timeout);
        if has_terminal_closed() {
            return Err(Stopped::TerminalClosed.into());
        }
        if STOP_SIGNALS.has_come.load(SeqCst) {
            return Err(Stopped::Signal.into());
        }
        if !has_event? {
            return Ok(None);
        }
        let key = Key::from(event::read()?);
        if matches!(key, Key::Control('z')) {
            self.suspend()?;
            return Ok(Some(Key::Redraw));
        }
        Ok(Some(key))
    }

    fn suspend(&mut self) -> Result<()> {
        give_back();
        signal_hook::low_level::raise(SIGTSTP)?;
        // A new one remembers nothing of the screen, so it draws all of it.
        self.terminal = Terminal::new(CrosstermBackend::new(Output))?;
        take_over().context("cannot take over the terminal")?;
        if self.marks_pastes {
            self.mark_pastes();
        }
        Ok(())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        give_back();
    }
}

fn take_over() -> io::Result<()> {
    STOP_SIGNALS.is_terminal_free.store(false, SeqCst);
    terminal::enable_raw_mode()?;
    execute!(io::stdout(), EnterAlternateScreen, Clear(ClearType::All))
}

fn give_back() {
    execute!(io::stdout(), DisableBracketedPaste).or_log("end marked pastes");
    execute!(io::stdout(), LeaveAlternateScreen, cursor::Show).or_log("leave the full screen");
    terminal::disable_raw_mode().or_log("leave raw mode");
    STOP_SIGNALS.is_terminal_free.store(true, SeqCst);
}

impl From<Event> for Key {
    fn from(event: Event) -> Self {
        let key = match event {
            Event::Key(key) => key,
            Event::Paste(text) => return Self::Paste(text),
            _ => return Self::Redraw,
        };
        match key.code {
            _ if key.kind == KeyEventKind::Release => Self::Redraw,
            KeyCode::Char(letter) if key.modifiers.contains(KeyModifiers::CONTROL) => {
                Self::Control(letter)
            }
            code => Self::Plain(code),
        }
    }
}

impl std::fmt::Display for Stopped {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Signal => "stopped by a signal",
            Self::TerminalClosed => "the terminal has closed",
        })
    }
}

impl std::error::Error for Stopped {}

impl StopSignals {
    fn register() -> Self {
        let is_terminal_free = Arc::<AtomicBool>::default();
        let has_come = Arc::<AtomicBool>::default();
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register_conditional_default(signal, is_terminal_free.clone())
                .and_then(|_| signal_hook::flag::register(signal, has_come.clone()))
                .or_log("catch a signal");
        }
        Self {
            is_terminal_free,
            has_come,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stdout().write_all(bytes).or_log("draw");
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush().or_log("draw");
        Ok(())
    }
}
