//! A pager for a replay, which keeps its recorded width, or for a transcript, which is wrapped.

use anyhow::Result;
use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::{Constraint, Layout, Rect, Size};
use ratatui::style::Style;
use ratatui::text::Line as Row;
use ratatui::widgets::Paragraph;
use vord::text::width;
use vord::tui::{Key, Screen};

use super::hits::{self, Hit};
use crate::phrase::Phrase;
use crate::replay::Line;

/// How many columns one key moves sideways.
const SIDE_STEP: u16 = 16;

struct Viewer<'a> {
    lines: Vec<Line>,
    name: &'a str,
    /// The first line and column in view. Each draw brings them back into range.
    top: usize,
    left: u16,
    /// How many lines fitted when it was last drawn.
    page: usize,
    /// The width to which the prose is wrapped.
    columns: u16,
    /// The search that is being typed.
    draft: Option<String>,
    search: Option<Phrase>,
    hits: Vec<Hit>,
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

/// Opens at the first match of `search`, or else at the end, and runs until the user quits. The
/// footer shows `name`.
pub fn browse(lines: Vec<Line>, name: &str, search: Option<Phrase>) -> Result<()> {
    let mut viewer = Viewer {
        top: lines.len(),
        lines,
        name,
        columns: 0,
        hits: Vec::new(),
        left: 0,
        page: 1,
        draft: None,
        search,
        found: None,
        has_missed: false,
    };
    let mut screen = Screen::open()?;
    viewer.fit(screen.size()?);
    // Downwards from the end, it goes around to the first.
    viewer.go_to_match(Direction::Down);
    loop {
        viewer.fit(screen.size()?);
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
                self.search = Phrase::new(draft).ok();
                self.draft = None;
                self.find_hits();
                self.go_to_match(Direction::Up);
            }
            _ => {}
        }
    }

    fn find_hits(&mut self) {
        self.found = None;
        self.hits = match &self.search {
            Some(phrase) => hits::find(&self.lines, phrase),
            None => Vec::new(),
        };
    }

    /// A new search starts from the bottom of the page, and any search goes around.
    fn go_to_match(&mut self, direction: Direction) {
        if self.search.is_none() {
            return;
        }
        let from = self.found.unwrap_or(self.top + self.page);
        let starts = self.hits.iter().filter(|hit| hit.is_start);
        let mut lines = starts.map(|hit| hit.line);
        self.found = match direction {
            Direction::Up => lines
                .clone()
                .rfind(|&line| line < from)
                .or(lines.next_back()),
            Direction::Down => lines.clone().find(|&line| line > from).or(lines.next()),
        };
        match self.found {
            Some(line) if (self.top..self.top + self.page).contains(&line) => {}
            Some(line) => self.top = line.saturating_sub(self.page / 2),
            None => self.has_missed = true,
        }
        self.bring_match_into_view();
    }

    /// Moves sideways, since a tool call or a wide recording may have it beyond the window's edge.
    fn bring_match_into_view(&mut self) {
        let Some(hit) = self.hits.iter().find(|hit| Some(hit.line) == self.found) else {
            return;
        };
        let end = width(&self.lines[hit.line].text[..hit.range.end]);
        self.left = end.saturating_sub(self.columns.into()) as u16;
    }

    /// Wraps the prose to a new width, and keeps the text that was at the top there.
    fn fit(&mut self, size: Size) {
        self.page = usize::from(size.height).saturating_sub(1).max(1);
        if size.width == self.columns {
            return;
        }
        self.columns = size.width;
        let below = self.lines.split_off(self.paragraph_at_top());
        let above = std::mem::take(&mut self.lines);
        self.lines = Line::reflow(above, size.width.into());
        self.top = self.lines.len();
        self.lines.extend(Line::reflow(below, size.width.into()));
        self.find_hits();
    }

    fn paragraph_at_top(&self) -> usize {
        let above = &self.lines[..self.top.min(self.lines.len())];
        let last_end = above.iter().rposition(|line| !line.wraps);
        match last_end {
            _ if above.len() == self.lines.len() => above.len(),
            Some(index) => index + 1,
            None => 0,
        }
    }

    fn draw(&mut self, frame: &mut Frame) {
        let layout = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]);
        let [body, footer_area] = layout.areas(frame.area());
        self.top = self.top.min(self.lines.len().saturating_sub(self.page));
        let end = self.lines.len().min(self.top + self.page);
        let visible = &self.lines[self.top..end];
        let widest = visible.iter().map(|line| width(&line.text)).max();
        let overflow = (widest.unwrap_or(0) as u16).saturating_sub(body.width);
        self.left = self.left.min(overflow);

        let rows: Vec<Row> = visible.iter().map(Line::for_view).collect();
        frame.render_widget(Paragraph::new(rows).scroll((0, self.left)), body);
        self.highlight_matches(frame, body);
        let footer = Paragraph::new(self.footer(end, overflow > 0));
        frame.render_widget(footer.style(Style::new().reversed()), footer_area);
    }

    fn highlight_matches(&self, frame: &mut Frame, body: Rect) {
        let highlight = Style::new().reversed().underlined();
        let first = self.hits.partition_point(|hit| hit.line < self.top);
        let hits = self.hits[first..].iter();
        for hit in hits.take_while(|hit| hit.line < self.top + self.page) {
            let text = &self.lines[hit.line].text;
            let column = |offset: usize| (width(&text[..offset]) as u16).saturating_sub(self.left);
            let start = column(hit.range.start);
            let columns = column(hit.range.end).saturating_sub(start);
            let row = (hit.line - self.top) as u16;
            let area = Rect::new(start, row, columns, 1).intersection(body);
            frame.buffer_mut().set_style(area, highlight);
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
