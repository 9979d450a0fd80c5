//! The two full-screen views, and the terminal that they borrow.

mod picker;
mod viewer;

use std::io::{self, IsTerminal, Stdout};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use anyhow::{Result, ensure};
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute};
use ratatui::style::{Color, Style};
use ratatui::text::{self, Span};
use signal_hook::consts::{SIGINT, SIGTERM};

pub use picker::{Choice, Picker};
pub use viewer::browse;

use crate::replay::Line;

pub fn is_possible() -> bool {
    io::stdin().is_terminal()
        && io::stdout().is_terminal()
        && vord::env::variable("TERM").is_none_or(|term| term != "dumb")
}

/// A signal ends the process as ever while the terminal is free, and else waits until it has been given back.
struct Signals {
    is_free: Arc<AtomicBool>,
    has_come: Arc<AtomicBool>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals {
        is_free: Arc::default(),
        has_come: Arc::default(),
    };
    for signal in [SIGINT, SIGTERM] {
        let _ = signal_hook::flag::register_conditional_default(signal, signals.is_free.clone());
        let _ = signal_hook::flag::register(signal, signals.has_come.clone());
    }
    signals
});

/// Gives the terminal back when it is dropped.
struct Screen(ratatui::Terminal<CrosstermBackend<Stdout>>);

enum Key {
    Plain(KeyCode),
    Control(char),
    /// Nothing to act on, but the window may have changed.
    Redraw,
}

impl Screen {
    fn open() -> Result<Self> {
        let screen = Self(ratatui::Terminal::new(CrosstermBackend::new(io::stdout()))?);
        SIGNALS.is_free.store(false, SeqCst);
        terminal::enable_raw_mode()?;
        execute!(
            io::stdout(),
            EnterAlternateScreen,
            terminal::Clear(terminal::ClearType::All)
        )?;
        Ok(screen)
    }

    fn has_key(&self) -> bool {
        event::poll(Duration::ZERO).unwrap_or(false)
    }

    fn key(&self) -> Result<Key> {
        while !event::poll(Duration::from_millis(500))? {
            ensure!(!SIGNALS.has_come.load(SeqCst), "stopped by a signal");
        }
        Ok(match event::read()? {
            Event::Key(key) if key.kind != KeyEventKind::Release => match key.code {
                KeyCode::Char(letter) if key.modifiers.contains(KeyModifiers::CONTROL) => {
                    Key::Control(letter)
                }
                code => Key::Plain(code),
            },
            _ => Key::Redraw,
        })
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = execute!(io::stdout(), LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
        SIGNALS.is_free.store(true, SeqCst);
    }
}

fn styled(line: &Line) -> text::Line<'_> {
    let has_colour = vord::cli::colour();
    let shown = |style: Style| {
        if has_colour {
            style
        } else {
            style.fg(Color::Reset).bg(Color::Reset)
        }
    };
    line.spans()
        .map(|(text, style)| Span::styled(text, shown(style)))
        .collect()
}
