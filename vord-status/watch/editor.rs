//! The field in which the user writes a reply, an answer, a name or a filter.

use crossterm::event::KeyCode;
use ratatui::style::{Modifier, Stylize};
use ratatui::text::{Line, Span};
use vord::respond::Delivery;
use vord::text::{spell_out, without_controls};
use vord::tui::Key;

use super::orders::Target;
use super::wrap::wrap;

/// What the text is for.
#[derive(Clone)]
pub enum Purpose {
    Reply(Target, Delivery),
    /// The reason for `no` to the box of this id.
    Reason(Target, u64),
    /// A free answer to the box of this id.
    Answer(Target, u64),
    Name(Target),
    Filter,
}

/// A text, split at the caret.
pub struct Editor {
    pub purpose: Purpose,
    before: String,
    after: String,
}

impl Purpose {
    /// The session whose agent gets the text.
    pub fn reader(&self) -> Option<&Target> {
        match self {
            Self::Reply(target, _) | Self::Reason(target, _) | Self::Answer(target, _) => {
                Some(target)
            }
            Self::Name(_) | Self::Filter => None,
        }
    }

    fn label(&self) -> String {
        match self {
            Self::Reply(to, Delivery::AtRest) => format!("Reply to {}:", to.name),
            Self::Reply(to, Delivery::Queued) => format!("Queue for {}:", to.name),
            Self::Reply(to, Delivery::Steering) => format!("Steer {} now:", to.name),
            Self::Reason(to, _) => format!("No to {}, because:", to.name),
            Self::Answer(to, _) => format!("Your answer to {}:", to.name),
            Self::Name(to) => format!("Rename {}:", to.name),
            Self::Filter => "Filter:".to_owned(),
        }
    }
}

impl Editor {
    pub fn new(purpose: Purpose, text: String) -> Self {
        Self {
            purpose,
            before: text,
            after: String::new(),
        }
    }

    pub fn text(&self) -> String {
        format!("{}{}", self.before, self.after)
    }

    pub fn insert(&mut self, text: &str) {
        let text = without_controls(text);
        if self.purpose.reader().is_some() {
            self.before += &text;
        } else {
            self.before += &text.replace(['\n', '\t'], " ");
        }
    }

    pub fn press(&mut self, key: &Key) {
        match key {
            Key::Paste(text) => self.insert(text),
            Key::Plain(KeyCode::Char(c)) => self.insert(&c.to_string()),
            Key::Control('j') => self.insert("\n"),
            Key::Plain(KeyCode::Tab) => self.next_delivery(),
            Key::Plain(KeyCode::Backspace) | Key::Control('h') => {
                self.before.pop();
            }
            Key::Plain(KeyCode::Delete) | Key::Control('d') => {
                self.after.drain(..self.next_length());
            }
            Key::Plain(KeyCode::Left) | Key::Control('b') => {
                let last = self.before.char_indices().next_back();
                self.move_to(last.map_or(0, |(offset, _)| offset));
            }
            Key::Plain(KeyCode::Right) | Key::Control('f') => {
                self.move_to(self.before.len() + self.next_length());
            }
            Key::Plain(KeyCode::Home) | Key::Control('a') => self.move_to(0),
            Key::Plain(KeyCode::End) | Key::Control('e') => {
                self.move_to(self.before.len() + self.after.len());
            }
            Key::Control('u') => self.before.clear(),
            Key::Control('k') => self.after.clear(),
            Key::Control('w') => {
                let words = self.before.trim_end();
                let kept = words.trim_end_matches(|c: char| !c.is_whitespace());
                self.before.truncate(kept.len());
            }
            _ => {}
        }
    }

    /// The label, and the rows up to the caret's.
    pub fn rows(&self, columns: usize, height: usize) -> Vec<Line<'static>> {
        let readable = |text: &str| Span::raw(spell_out(&text.replace('\t', "    ")));
        // Of a long text, only what can be on show is wrapped.
        let reach = columns * height;
        let start = self.before.char_indices().nth_back(reach);
        let before = &self.before[start.map_or(0, |(offset, _)| offset)..];
        let mut after: String = self.after.chars().take(reach).collect();
        if after.is_empty() || after.starts_with('\n') {
            after.insert(0, ' ');
        }
        let (caret, after) = after.split_at(after.chars().next().map_or(0, char::len_utf8));

        let mut lines: Vec<Line> = before.split('\n').map(|it| readable(it).into()).collect();
        let mut following = after.split('\n').map(readable);
        if let Some(line) = lines.last_mut() {
            line.push_span(readable(caret).reversed());
            line.extend(following.next());
        }
        lines.extend(following.map(Line::from));
        let rows = wrap(lines, columns);
        let is_caret = |span: &Span| span.style.add_modifier.contains(Modifier::REVERSED);
        let caret_row = rows.iter().position(|row| row.iter().any(is_caret));
        let top = caret_row.map_or(0, |row| (row + 1).saturating_sub(height));
        let mut label = Line::from(self.purpose.label().bold());
        if let count @ 2.. = self.text().lines().count() {
            label.push_span(format!(" {count} lines").dim());
        }
        let shown = rows.into_iter().skip(top).take(height);
        std::iter::once(label).chain(shown).collect()
    }

    fn next_delivery(&mut self) {
        if let Purpose::Reply(_, delivery) = &mut self.purpose {
            *delivery = match delivery {
                Delivery::AtRest => Delivery::Queued,
                Delivery::Queued => Delivery::Steering,
                Delivery::Steering => Delivery::AtRest,
            };
        }
    }

    /// The bytes of the character behind the caret.
    fn next_length(&self) -> usize {
        self.after.chars().next().map_or(0, char::len_utf8)
    }

    fn move_to(&mut self, offset: usize) {
        self.before += &self.after;
        self.after = self.before.split_off(offset);
    }
}
