//! The live view: its keys, and its hold on the terminal.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use signal_hook::consts::{SIGINT, SIGTERM, SIGTSTP};
use vord::control::Request;
use vord::store::Store;

use super::feed::{Feed, PERIOD};
use super::scene::Scene;
use crate::style::Symbols;

/// Gives the terminal back, however the view ends.
struct Screen(DefaultTerminal);

impl Screen {
    fn take() -> Result<Self> {
        Ok(Self(ratatui::try_init().context(
            "cannot take over the terminal; try --format line",
        )?))
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let _ = self.0.show_cursor();
        let _ = ratatui::try_restore();
    }
}

pub fn run(store: &Store, mut feed: Feed, symbols: Symbols, why_empty: &'static str) -> Result<()> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, stop.clone())?;
    }
    let (mut screen, mut scene) = (Screen::take()?, Scene::new(symbols, why_empty));
    let mut touched = true;
    while !stop.load(Ordering::Relaxed) {
        let news = feed.poll(|warning| scene.message = warning.to_owned());
        if news.is_some() || touched {
            if let Some(overview) = news {
                scene.overview = overview;
            }
            let picture = scene.compose(screen.0.size()?);
            if picture != scene.drawn || touched {
                screen.0.draw(|frame| picture.draw(frame))?;
                scene.drawn = picture;
            }
        }
        touched = event::poll(PERIOD)?;
        let Some(Event::Key(KeyEvent {
            code, modifiers, ..
        })) = touched.then(event::read).transpose()?
        else {
            continue;
        };
        match (code, modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Char('q') | KeyCode::Esc, false) | (KeyCode::Char('c' | 'd'), true) => break,
            (KeyCode::Char('z'), true) => {
                drop(screen);
                signal_hook::low_level::raise(SIGTSTP)?;
                screen = Screen::take()?;
            }
            (code, false) => {
                scene.message =
                    press(store, &mut scene, code).unwrap_or_else(|error| format!("{error:#}"))
            }
            _ => {}
        }
    }
    Ok(())
}

/// Returns what to tell the user.
fn press(store: &Store, scene: &mut Scene, key: KeyCode) -> Result<String> {
    match key {
        KeyCode::Down | KeyCode::Char('j') => scene.step(1),
        KeyCode::Up | KeyCode::Char('k') => scene.step(-1),
        KeyCode::PageDown => scene.step(10),
        KeyCode::PageUp => scene.step(-10),
        KeyCode::Home | KeyCode::Char('g') => scene.step(isize::MIN),
        KeyCode::End | KeyCode::Char('G') => scene.step(isize::MAX),
        KeyCode::Char(' ') => scene.peeks = !scene.peeks,
        KeyCode::Enter => {
            if let Some(session) = scene.selected() {
                return Ok(vord::jump::jump(session)?.message().unwrap_or_default());
            }
        }
        KeyCode::Char(letter @ ('p' | 's' | 'd')) => {
            // The row is about to move, and the same key again should undo it, not hit its neighbour.
            scene.step(0);
            if let Some(session) = scene.selected() {
                let request = match letter {
                    'p' => Request::Park(session.record.facts.parked.is_none()),
                    's' => Request::Seen,
                    _ => Request::Dismiss,
                };
                request.send(store, session)?;
            }
        }
        _ => {}
    }
    Ok(String::new())
}
