//! A pager for a replay. It opens on the last screen, and keeps the recorded width.

use anyhow::Result;
use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::Line as Row;
use ratatui::widgets::Paragraph;
use regex::{Regex, RegexBuilder};
use vord::text::width;
use vord::tui::{Key, Screen};

use super::styled;
use crate::replay::Line;

/// How many columns one key moves sideways.
const SIDE_STEP: u16 = 16;

struct Viewer<'a> {
    lines: &'a [Line],
    name: &'a str,
    /// The first line and column in view. Each draw brings them back into range.
    top: usize,
    left: u16,
    /// How many lines fitted when it was last drawn.
    page: usize,
    /// The search that is being typed.
    draft: Option<String>,
    search: Option<Regex>,
    /// The line of the match that was last gone to.
    found: Option<usize>,
    /// The last key was a search that found nothing.
    has_missed: bool,
}

#[derive(Clone, Copy)]
enum Direction {
    Up,
    Down,
}

/// Runs until the user quits. The footer shows `name`.
pub fn browse(lines: &[Line], name: &str) -> Result<()> {
    let mut viewer = Viewer {
        lines,
        name,
        top: lines.len(),
        left: 0,
        page: 1,
        draft: None,
        search: None,
        found: None,
        has_missed: false,
    };
    let mut screen = Screen::open()?;
    loop {
        screen.draw(|frame| viewer.draw(frame))?;
        match screen.key()? {
            Key::Redraw => {}
            Key::Control('c') => return Ok(()),
            key if viewer.draft.is_some() => viewer.type_search(&key),
            Key::Plain(KeyCode::Esc | KeyCode::Char('q')) => return Ok(()),
            key => viewer.navigate(&key),
        }
    }
}

impl Viewer<'_> {
    fn navigate(&mut self, key: &Key) {
        use KeyCode::{Char, Down, End, Enter, Home, Left, PageDown, PageUp, Right, Up};
        self.has_missed = false;
        match key {
            Key::Plain(Up | Char('k')) => self.top = self.top.saturating_sub(1),
            Key::Plain(Down | Enter | Char('j')) => self.top += 1,
            Key::Plain(PageUp | Char('b')) | Key::Control('b' | 'u') => {
                self.top = self.top.saturating_sub(self.page);
            }
            Key::Plain(PageDown | Char(' ')) | Key::Control('f' | 'd') => self.top += self.page,
            Key::Plain(Home | Char('g')) => self.top = 0,
            Key::Plain(End | Char('G')) => self.top = self.lines.len(),
            Key::Plain(Left | Char('h')) => self.left = self.left.saturating_sub(SIDE_STEP),
            Key::Plain(Right | Char('l')) => self.left += SIDE_STEP,
            Key::Plain(Char('/' | '?')) => self.draft = Some(String::new()),
            Key::Plain(Char('n')) => self.go_to_match(Direction::Up),
            Key::Plain(Char('N')) => self.go_to_match(Direction::Down),
            _ => {}
        }
    }

    fn type_search(&mut self, key: &Key) {
        let Some(draft) = &mut self.draft else { return };
        match key {
            Key::Plain(KeyCode::Char(letter)) => draft.push(*letter),
            Key::Plain(KeyCode::Backspace) | Key::Control('h') => {
                draft.pop();
            }
            Key::Plain(KeyCode::Esc) => self.draft = None,
            Key::Plain(KeyCode::Enter) => {
                self.search = literal_in_any_case(draft);
                self.draft = None;
                self.found = None;
                self.go_to_match(Direction::Up);
            }
            _ => {}
        }
    }

    /// A new search starts from the bottom of the page, and any search goes around.
    fn go_to_match(&mut self, direction: Direction) {
        let Some(search) = &self.search else { return };
        let count = self.lines.len();
        let from = self.found.unwrap_or(count.min(self.top + self.page));
        let mut order = (1..=count).map(|step| match direction {
            Direction::Up => (from + count - step) % count,
            Direction::Down => (from + step) % count,
        });
        self.found = order.find(|&index| search.is_match(&self.lines[index].text));
        match self.found {
            Some(index) if (self.top..self.top + self.page).contains(&index) => {}
            Some(index) => self.top = index.saturating_sub(self.page / 2),
            None => self.has_missed = true,
        }
    }

    fn draw(&mut self, frame: &mut Frame) {
        let layout = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]);
        let [body, footer_area] = layout.areas(frame.area());
        self.page = usize::from(body.height).max(1);
        self.top = self.top.min(self.lines.len().saturating_sub(self.page));
        let end = self.lines.len().min(self.top + self.page);
        let visible = &self.lines[self.top..end];
        let widest = visible.iter().map(|line| width(&line.text)).max();
        let overflow = (widest.unwrap_or(0) as u16).saturating_sub(body.width);
        self.left = self.left.min(overflow);

        let rows: Vec<Row> = visible.iter().map(styled).collect();
        frame.render_widget(Paragraph::new(rows).scroll((0, self.left)), body);
        self.highlight_matches(frame, body, visible);
        let footer = Paragraph::new(self.footer(end, overflow > 0));
        frame.render_widget(footer.style(Style::new().reversed()), footer_area);
    }

    fn highlight_matches(&self, frame: &mut Frame, body: Rect, visible: &[Line]) {
        let Some(search) = &self.search else { return };
        let highlight = Style::new().reversed().underlined();
        for (row, line) in (0..).zip(visible) {
            let column =
                |offset: usize| (width(&line.text[..offset]) as u16).saturating_sub(self.left);
            for found in search.find_iter(&line.text) {
                let start = column(found.start());
                let columns = column(found.end()).saturating_sub(start);
                let area = Rect::new(start, row, columns, 1).intersection(body);
                frame.buffer_mut().set_style(area, highlight);
            }
        }
    }

    fn footer(&self, last_visible: usize, is_wider: bool) -> String {
        if let Some(draft) = &self.draft {
            return format!("/{draft}");
        }
        let position = format!("{last_visible}/{}", self.lines.len());
        let mut parts: Vec<&str> = Vec::new();
        if self.has_missed {
            parts.push("not found");
        }
        parts.extend([self.name, &position]);
        if is_wider {
            parts.push("←→ wider");
        }
        parts.extend(["/ search", "n N next", "q quit"]);
        parts.join(" · ")
    }
}

fn literal_in_any_case(text: &str) -> Option<Regex> {
    if text.is_empty() {
        return None;
    }
    let mut builder = RegexBuilder::new(&regex::escape(text));
    builder.case_insensitive(true).build().ok()
}
