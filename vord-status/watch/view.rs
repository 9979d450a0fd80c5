//! The live view's loop. Nothing in it waits for a wrapper.

use std::time::Duration;

use anyhow::{Context, Result};
use vord::store::Store;
use vord::text::clean_lines;
use vord::tui::{Key, Screen, Stopped};

use super::feed::{Feed, PERIOD};
use super::input;
use super::keys::{Controls, Flow};
use super::orders::Orders;
use super::peeker::Peeker;
use super::picture::Picture;
use super::scene::Scene;
use crate::hosts::Wrappers;
use crate::selection::Selection;
use crate::style::Symbols;

/// How long to wait for a key while a wrapper's answer is about to come.
const SHORT_PERIOD: Duration = Duration::from_millis(10);

/// Where the view is shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Container {
    Terminal,
    /// It would cover the session that the user jumps to, so a jump ends the view.
    Popup,
}

struct View<'a> {
    feed: Feed<'a>,
    peeker: Peeker,
    controls: Controls<'a>,
    /// `None` after a key or a resize.
    drawn: Option<Picture>,
}

pub fn run(
    store: &Store,
    selection: &Selection,
    symbols: Symbols,
    container: Container,
) -> Result<()> {
    let wrappers = Wrappers::new(store, &selection.hosts);
    let orders = Orders::new(wrappers.clone());
    let mut view = View {
        feed: Feed::new(store, selection, vord::tui::wake),
        peeker: Peeker::new(wrappers),
        controls: Controls::new(store, &selection.hosts, Scene::new(symbols), orders),
        drawn: None,
    };
    match view.show(container) {
        Err(error) if error.is::<Stopped>() => Ok(()),
        Err(error) => Err(error),
        Ok(()) => view.report_leftovers(),
    }
}

impl View<'_> {
    fn show(&mut self, container: Container) -> Result<()> {
        let screen = Screen::open();
        let mut screen = screen.context("there is no live view here; try --format line")?;
        screen.mark_pastes();
        loop {
            self.refresh(&mut screen)?;
            let timeout = if self.peeker.expects_answer() {
                SHORT_PERIOD
            } else {
                PERIOD
            };
            let burst = input::read_burst(&mut screen, timeout)?;
            if burst.is_empty() {
                continue;
            }
            let first = burst.iter().find(|key| **key != Key::Redraw);
            let takes_text = first.is_some_and(|key| self.controls.takes_text(key));
            for key in input::join_paste(burst, takes_text) {
                match self.controls.press(&key) {
                    Flow::Quit => return Ok(()),
                    Flow::Jumped if container == Container::Popup => return Ok(()),
                    Flow::Jumped | Flow::Continue => {}
                }
            }
            self.drawn = None;
        }
    }

    /// Takes in what has happened, and draws it if it shows.
    fn refresh(&mut self, screen: &mut Screen) -> Result<()> {
        let mut is_outdated = self.drawn.is_none();
        for outcome in self.controls.orders.take_finished() {
            self.controls.conclude(outcome);
            is_outdated = true;
        }
        let Controls { scene, orders, .. } = &mut self.controls;
        if let Some(overview) = self.feed.poll() {
            scene.overview = overview;
            is_outdated = true;
        }
        if is_outdated {
            scene.arrange(screen.size()?);
        }
        if self.peeker.follow(scene.selected()) {
            scene.pane.forget_rows();
            is_outdated = true;
        }
        if !is_outdated {
            return Ok(());
        }
        let busy: Vec<&str> = orders.targets().map(|target| &*target.name).collect();
        let picture = scene.compose(screen.size()?, self.peeker.latest(), &busy);
        if self.drawn.as_ref() != Some(&picture) {
            screen.draw(|frame| picture.draw(frame))?;
            self.drawn = Some(picture);
        }
        if let Some(form) = &mut scene.form {
            form.note_drawn();
        }
        Ok(())
    }

    /// Waits for the orders that are under way, and prints each text that did not arrive.
    fn report_leftovers(&mut self) -> Result<()> {
        for outcome in self.controls.orders.wait_for_all() {
            if let Err(message) = &outcome.result {
                crate::warn(message);
            }
            self.controls.conclude(outcome);
        }
        for (name, text) in self.controls.failed_texts() {
            crate::print(&format!("Your text for {name}:\n{}\n", clean_lines(text)))?;
        }
        Ok(())
    }
}
