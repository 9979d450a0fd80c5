//! What each key of the live view does.

mod writing;

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use crossterm::event::KeyCode;
use vord::control::Request;
use vord::respond::{Action, Answer, Choice};
use vord::sources::hosts::Hosts;
use vord::status::Reason;
use vord::store::Store;
use vord::tui::Key;

use super::form::{Form, Progress, READING_TIME};
use super::orders::{Order, Orders, Outcome, Target};
use super::scene::{Mode, Scene};
use crate::actions;
use crate::requests::Work;
use writing::Kept;

const PAGE_ROWS: isize = 10;
/// The same key again within this time is one that is held down.
const REPEAT_TIME: Duration = Duration::from_millis(120);

/// What the loop does after a key.
#[derive(PartialEq)]
pub enum Flow {
    Continue,
    Jumped,
    Quit,
}

/// The scene, and the means to act on its sessions.
pub struct Controls<'a> {
    pub scene: Scene,
    pub orders: Orders,
    store: &'a Store,
    hosts: &'a Hosts,
    /// The texts that were written and not given, the latest last.
    kept: Vec<Kept>,
    last_key: Option<(Key, Instant)>,
    is_key_held: bool,
}

impl<'a> Controls<'a> {
    pub fn new(store: &'a Store, hosts: &'a Hosts, scene: Scene, orders: Orders) -> Self {
        Self {
            scene,
            orders,
            store,
            hosts,
            kept: Vec::new(),
            last_key: None,
            is_key_held: false,
        }
    }

    /// Whether the keys after `first` go into a text.
    pub fn takes_text(&self, first: &Key) -> bool {
        match self.scene.mode {
            Mode::List => matches!(first, Key::Plain(KeyCode::Char('r' | 'R' | 't' | '/'))),
            Mode::Help => false,
            Mode::Editing(_) => true,
        }
    }

    pub fn press(&mut self, key: &Key) -> Flow {
        let last = self.last_key.replace((key.clone(), Instant::now()));
        self.is_key_held = last.is_some_and(|(it, at)| it == *key && at.elapsed() < REPEAT_TIME);
        self.scene.notices.acknowledge();
        let result = match self.scene.mode {
            Mode::List => self.press_in_list(key),
            Mode::Help => Ok(self.press_in_help(key)),
            Mode::Editing(_) => self.press_in_editor(key).map(|()| Flow::Continue),
        };
        result.unwrap_or_else(|error| {
            self.scene.notices.add(Err(format!("{error:#}")));
            Flow::Continue
        })
    }

    /// Shows an order's result. The cursor goes on, unless the user has turned to something else.
    pub fn conclude(&mut self, outcome: Outcome) {
        let Outcome { order, mut result } = outcome;
        let scene = &mut self.scene;
        let is_still_there = scene.cursor.selected() == Some(&order.target.address)
            && !matches!(scene.mode, Mode::Editing(_));
        match (&mut result, order.bookmark, order.text) {
            (Ok(_), Some(bookmark), _) if is_still_there => scene.cursor.advance(&bookmark),
            (Err(message), _, Some(text)) => {
                *message += " (your text is kept)";
                self.keep(order.target, text, true);
            }
            (Err(message), _, None) if message.contains("--text") => *message += " (here: t)",
            _ => {}
        }
        self.scene.notices.add(result);
    }

    fn press_in_help(&mut self, key: &Key) -> Flow {
        let pane = &mut self.scene.pane;
        match key {
            Key::Control('c') => return Flow::Quit,
            Key::Plain(KeyCode::Down | KeyCode::Char('j' | 'J')) => pane.scroll(1),
            Key::Plain(KeyCode::Up | KeyCode::Char('k' | 'K')) => pane.scroll(-1),
            _ => {
                pane.rewind();
                self.scene.mode = Mode::List;
            }
        }
        Flow::Continue
    }

    fn press_in_list(&mut self, key: &Key) -> Result<Flow> {
        let scene = &mut self.scene;
        let begun = scene.form.as_mut().filter(|form| form.is_begun());
        match (key, begun) {
            (Key::Plain(KeyCode::Esc), Some(form)) => form.clear(),
            (Key::Plain(KeyCode::Backspace) | Key::Control('h'), Some(form)) => form.back(),
            (Key::Plain(KeyCode::Enter), Some(_)) => self.fill(Form::confirm)?,
            (Key::Plain(KeyCode::Enter), None) => return self.jump(),
            (Key::Plain(KeyCode::Esc), None) if !scene.filter.is_empty() => scene.filter.clear(),
            (Key::Plain(KeyCode::Char('q') | KeyCode::Esc) | Key::Control('c' | 'd'), _) => {
                return Ok(Flow::Quit);
            }
            (Key::Control('f'), _) => scene.pane.scroll_pages(1),
            (Key::Control('b'), _) => scene.pane.scroll_pages(-1),
            (Key::Paste(_), _) => bail!("pasted text is not taken as keys; press r first"),
            (Key::Plain(code), _) => {
                self.navigate(*code);
                self.act(*code)?;
            }
            (Key::Control(_) | Key::Redraw, _) => {}
        }
        Ok(Flow::Continue)
    }

    fn navigate(&mut self, code: KeyCode) {
        let Scene {
            cursor, pane, mode, ..
        } = &mut self.scene;
        match code {
            KeyCode::Down | KeyCode::Char('j') => cursor.step(1),
            KeyCode::Up | KeyCode::Char('k') => cursor.step(-1),
            KeyCode::PageDown => cursor.step(PAGE_ROWS),
            KeyCode::PageUp => cursor.step(-PAGE_ROWS),
            KeyCode::Home | KeyCode::Char('g') => cursor.step(isize::MIN),
            KeyCode::End | KeyCode::Char('G') => cursor.step(isize::MAX),
            KeyCode::Char('J') => pane.scroll(1),
            KeyCode::Char('K') => pane.scroll(-1),
            KeyCode::Char(' ') => pane.shows_details = !pane.shows_details,
            KeyCode::Char('v') => {
                pane.prefers_screen = !pane.prefers_screen;
                pane.shows_details = false;
            }
            KeyCode::Char('?') => {
                pane.rewind();
                *mode = Mode::Help;
            }
            _ => {}
        }
    }

    fn act(&mut self, code: KeyCode) -> Result<()> {
        let KeyCode::Char(letter) = code else {
            return Ok(());
        };
        match letter {
            'y' => self.fill(|form| form.say(Choice::Yes)),
            'n' => self.fill(|form| form.say(Choice::No)),
            '1'..='9' => self.fill(|form| form.pick(u32::from(letter) - u32::from('0'))),
            'r' => self.write_reply(),
            't' => self.write_to_box(),
            'R' => self.write_name(),
            '/' => {
                self.write_filter();
                Ok(())
            }
            'x' => self.stop(),
            'c' => self.order(Work::Respond(Action::Cancel), "dropped the queue"),
            's' => self.order(Work::Change(Request::Seen), "seen"),
            'd' => self.order(Work::Change(Request::Dismiss), "dismissed"),
            'p' => self.park(),
            _ => Ok(()),
        }
    }

    /// The box in the last picture, if the cursor is still on its session.
    fn form(&mut self) -> Option<&mut Form> {
        let selected = self.scene.cursor.selected();
        let form = self.scene.form.as_mut()?;
        (selected == Some(&form.session)).then_some(form)
    }

    /// Takes one step of an answer, and gives the answer once it is whole.
    fn fill(&mut self, step: impl FnOnce(&mut Form) -> Result<Progress>) -> Result<()> {
        let is_key_held = self.is_key_held;
        let form = self.form().context("no box is on show")?;
        ensure!(
            form.has_been_read(),
            "this box is new; read it, then press again"
        );
        ensure!(
            form.is_begun() || !is_key_held,
            "a key that is held down answers nothing"
        );
        let progress = step(form)?;
        self.scene.cursor.pin();
        self.scene.pane.rewind();
        match progress {
            Progress::Partial => Ok(()),
            Progress::NeedsText => self.write_to_box(),
            Progress::Whole(answer) => self.answer(answer),
        }
    }

    fn answer(&mut self, answer: Answer) -> Result<()> {
        let success = match &answer.choices[..] {
            [Choice::Yes] => "answered yes",
            [Choice::No] => "answered no",
            _ => "answered",
        };
        let mut order = self.new_order(self.target()?, success);
        order.text = answer.text.clone();
        self.orders
            .give(order, Work::Respond(Action::Answer(answer)))
    }

    fn stop(&mut self) -> Result<()> {
        let has_drifted = self.scene.cursor.has_drifted_within(READING_TIME);
        ensure!(
            !has_drifted && !self.is_key_held,
            "the cursor has just moved; look, then press again"
        );
        self.order(Work::Respond(Action::Stop), "stopped")
    }

    fn park(&mut self) -> Result<()> {
        let session = self.scene.selected();
        if !session.is_some_and(|session| session.has_reason(Reason::Parked)) {
            return self.order(Work::Change(Request::Park(true)), "parked");
        }
        // Whoever unparks a session wants to look at it.
        let mut order = self.new_order(self.target()?, "unparked");
        order.bookmark = None;
        self.orders.give(order, Work::Change(Request::Park(false)))
    }

    fn jump(&mut self) -> Result<Flow> {
        let Some(session) = self.scene.selected() else {
            return Ok(Flow::Continue);
        };
        match actions::jump_to(self.store, self.hosts, session)? {
            Some(message) => bail!(message),
            None => Ok(Flow::Jumped),
        }
    }

    fn target(&self) -> Result<Target> {
        let session = self.scene.selected().context("no session is selected")?;
        Ok(Target::of(session))
    }

    /// Gives an order to the selected session.
    fn order(&mut self, work: Work, success: &str) -> Result<()> {
        let order = self.new_order(self.target()?, success);
        self.orders.give(order, work)
    }

    /// The cursor stays with the session until the result is known, and after a refusal.
    fn new_order(&mut self, target: Target, success: &str) -> Order {
        self.scene.cursor.pin();
        Order {
            target,
            success: success.to_owned(),
            text: None,
            bookmark: Some(self.scene.cursor.bookmark()),
        }
    }
}
