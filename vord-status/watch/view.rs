//! The live view's loop, and its keys.

use anyhow::{Context, Result};
use crossterm::event::KeyCode;
use vord::control::Request;
use vord::status::Reason;
use vord::store::Store;
use vord::summary::Summary;
use vord::tui::{Key, Screen, Stopped};

use super::feed::{Feed, PERIOD};
use super::picture::Picture;
use super::scene::Scene;
use crate::actions;
use crate::selection::Selection;
use crate::style::Symbols;

const PAGE_ROWS: isize = 10;

pub fn run(store: &Store, selection: &Selection, symbols: Symbols) -> Result<()> {
    match show(store, selection, symbols) {
        Err(error) if error.is::<Stopped>() => Ok(()),
        result => result,
    }
}

fn show(store: &Store, selection: &Selection, symbols: Symbols) -> Result<()> {
    let mut screen = Screen::open().context("there is no live view here; try --format line")?;
    let mut feed = Feed::new(store, selection);
    let mut scene = Scene::new(symbols);
    let mut drawn: Option<Picture> = None;
    loop {
        let mut is_outdated = drawn.is_none();
        if let Some(overview) = feed.poll() {
            scene.overview = overview;
            is_outdated = true;
        }
        if is_outdated {
            let picture = scene.compose(screen.size()?);
            if drawn.as_ref() != Some(&picture) {
                screen.draw(|frame| picture.draw(frame))?;
                drawn = Some(picture);
            }
        }
        match screen.key_within(PERIOD)? {
            None => continue,
            Some(Key::Plain(KeyCode::Char('q') | KeyCode::Esc) | Key::Control('c' | 'd')) => {
                return Ok(());
            }
            Some(Key::Plain(key)) => {
                let result = press(store, &mut scene, key);
                scene.message = result.unwrap_or_else(|error| Some(format!("{error:#}")));
            }
            Some(Key::Control(_) | Key::Redraw) => {}
        }
        drawn = None;
    }
}

/// Returns what to tell the user, if anything.
fn press(store: &Store, scene: &mut Scene, key: KeyCode) -> Result<Option<String>> {
    match key {
        KeyCode::Down | KeyCode::Char('j') => scene.step(1),
        KeyCode::Up | KeyCode::Char('k') => scene.step(-1),
        KeyCode::PageDown => scene.step(PAGE_ROWS),
        KeyCode::PageUp => scene.step(-PAGE_ROWS),
        KeyCode::Home | KeyCode::Char('g') => scene.step(isize::MIN),
        KeyCode::End | KeyCode::Char('G') => scene.step(isize::MAX),
        KeyCode::Char(' ') => scene.is_peeking = !scene.is_peeking,
        KeyCode::Char('p') => send(store, scene, |session| {
            Request::Park(!session.has_reason(Reason::Parked))
        })?,
        KeyCode::Char('s') => send(store, scene, |_| Request::Seen)?,
        KeyCode::Char('d') => send(store, scene, |_| Request::Dismiss)?,
        KeyCode::Enter => {
            if let Some(session) = scene.selected() {
                return actions::jump_to(store, session);
            }
        }
        _ => {}
    }
    Ok(None)
}

fn send(store: &Store, scene: &mut Scene, request: fn(&Summary) -> Request) -> Result<()> {
    // The row is about to move, and the same key again should undo this, not hit its neighbour.
    scene.pin();
    match scene.selected() {
        Some(session) => actions::send_to(store, session, request(session)),
        None => Ok(()),
    }
}
