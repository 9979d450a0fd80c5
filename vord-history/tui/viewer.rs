//! A pager for a replay. It opens on the last screen, and keeps the recorded width.

use anyhow::Result;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Modifier, Style};
use ratatui::text::Line as Row;
use ratatui::widgets::Paragraph;
use regex::{Regex, RegexBuilder};
use vord::text::width;

use super::{Key, Screen, styled};
use crate::replay::Line;

const SIDESTEP: u16 = 16;

struct Viewer<'a> {
    lines: &'a [Line],
    name: &'a str,
    top: usize,
    left: u16,
    page: usize,
    /// The search that is being typed.
    draft: Option<String>,
    search: Option<Regex>,
    /// The line of the match that was last gone to.
    found: Option<usize>,
    notice: &'static str,
}

pub fn browse(lines: &[Line], name: &str) -> Result<()> {
    let mut viewer = Viewer {
        lines,
        name,
        top: usize::MAX,
        left: 0,
        page: 1,
        draft: None,
        search: None,
        found: None,
        notice: "",
    };
    let mut screen = Screen::open()?;
    loop {
        screen.draw(|frame| viewer.draw(frame))?;
        match (screen.key()?, viewer.draft.is_some()) {
            (Key::Redraw, _) => {}
            (Key::Control('c'), _) | (Key::Plain(KeyCode::Esc | KeyCode::Char('q')), false) => {
                return Ok(());
            }
            (key, true) => viewer.type_search(key),
            (key, false) => viewer.go(key),
        }
    }
}

impl Viewer<'_> {
    fn go(&mut self, key: Key) {
        use KeyCode::{Char, Down, End, Enter, Home, Left, PageDown, PageUp, Right, Up};
        self.notice = "";
        match key {
            Key::Plain(Up | Char('k')) => self.top = self.top.saturating_sub(1),
            Key::Plain(Down | Enter | Char('j')) => self.top += 1,
            Key::Plain(PageUp | Char('b')) | Key::Control('b' | 'u') => {
                self.top = self.top.saturating_sub(self.page)
            }
            Key::Plain(PageDown | Char(' ')) | Key::Control('f' | 'd') => self.top += self.page,
            Key::Plain(Home | Char('g')) => self.top = 0,
            Key::Plain(End | Char('G')) => self.top = usize::MAX,
            Key::Plain(Left | Char('h')) => self.left = self.left.saturating_sub(SIDESTEP),
            Key::Plain(Right | Char('l')) => self.left += SIDESTEP,
            Key::Plain(Char('/' | '?')) => self.draft = Some(String::new()),
            Key::Plain(Char('n')) => self.seek(true),
            Key::Plain(Char('N')) => self.seek(false),
            _ => {}
        }
    }

    fn type_search(&mut self, key: Key) {
        let Some(draft) = &mut self.draft else { return };
        match key {
            Key::Plain(KeyCode::Char(letter)) => draft.push(letter),
            Key::Plain(KeyCode::Backspace) | Key::Control('h') => _ = draft.pop(),
            Key::Plain(KeyCode::Esc) => self.draft = None,
            Key::Plain(KeyCode::Enter) => {
                let search = RegexBuilder::new(&regex::escape(draft))
                    .case_insensitive(true)
                    .build()
                    .ok();
                (self.search, self.found, self.draft) =
                    (search.filter(|_| !draft.is_empty()), None, None);
                self.seek(true);
            }
            _ => {}
        }
    }

    /// The replay opens at its end, so a search goes up from the bottom of the page, and around.
    fn seek(&mut self, upwards: bool) {
        let (Some(search), count) = (&self.search, self.lines.len()) else {
            return;
        };
        let from = self.found.unwrap_or(count.min(self.top + self.page));
        let mut order =
            (1..=count).map(|step| (from + if upwards { count - step } else { step }) % count);
        self.found = order.find(|&index| search.is_match(&self.lines[index].text));
        match self.found {
            Some(index) if (self.top..self.top + self.page).contains(&index) => {}
            Some(index) => self.top = index.saturating_sub(self.page / 2),
            None => self.notice = "not found · ",
        }
    }

    fn draw(&mut self, frame: &mut ratatui::Frame) {
        let [body, foot] =
            Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(frame.area());
        self.page = usize::from(body.height).max(1);
        self.top = self.top.min(self.lines.len().saturating_sub(self.page));
        let visible = &self.lines[self.top..self.lines.len().min(self.top + self.page)];
        let widest = visible
            .iter()
            .map(|line| width(&line.text))
            .max()
            .unwrap_or(0) as u16;
        self.left = self.left.min(widest.saturating_sub(body.width));
        let rows: Vec<Row> = visible.iter().map(styled).collect();
        frame.render_widget(Paragraph::new(rows).scroll((0, self.left)), body);
        for (row, line) in (0..).zip(visible) {
            for found in self
                .search
                .iter()
                .flat_map(|search| search.find_iter(&line.text))
            {
                let column =
                    |end: usize| (width(&line.text[..end]) as u16).saturating_sub(self.left);
                let area = Rect::new(
                    column(found.start()),
                    row,
                    column(found.end()) - column(found.start()),
                    1,
                );
                let mark = Style::new().add_modifier(Modifier::REVERSED | Modifier::UNDERLINED);
                frame.buffer_mut().set_style(area.intersection(body), mark);
            }
        }
        let sideways = if widest > body.width {
            "←→ wider · "
        } else {
            ""
        };
        let (end, count) = (self.top + visible.len(), self.lines.len());
        let footer = match &self.draft {
            Some(draft) => format!("/{draft}"),
            None => format!(
                "{}{} · {end}/{count} · {sideways}/ search · n N next · q quit",
                self.notice, self.name
            ),
        };
        frame.render_widget(Paragraph::new(footer).style(Style::new().reversed()), foot);
    }
}
