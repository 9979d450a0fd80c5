//! What the live view shows: the counts, the table with a cursor, a peek at one session, and the keys.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Size};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::Line;
use ratatui::widgets::{Block, Borders, Paragraph, Wrap};
use vord::store::Session;
use vord::text::{clean, fit};

use crate::selection::Overview;
use crate::style::{Span, Symbols, Tint};
use crate::{labels, table};

const KEYS: [&str; 3] = [
    "j/k move  enter jump  space peek  s seen  p park  d dismiss  q quit",
    "enter jump  space peek  p park  d dismiss  q quit",
    "enter jump  space peek  p park  q quit",
];

pub struct Scene {
    pub overview: Overview,
    pub message: String,
    pub peeks: bool,
    pub drawn: Picture,
    symbols: Symbols,
    why_empty: &'static str,
    /// The sessions' ids, as their rows stand.
    order: Vec<String>,
    cursor: usize,
    /// The cursor stays on the first row until the user picks a session, and then follows that one.
    picked: bool,
    scroll: usize,
}

#[derive(Default, PartialEq)]
pub struct Picture {
    list: Vec<Line<'static>>,
    peek: Vec<Line<'static>>,
    peek_height: u16,
    footer: Line<'static>,
}

impl Scene {
    pub fn new(symbols: Symbols, why_empty: &'static str) -> Self {
        Self {
            overview: Overview { groups: Vec::new() },
            message: String::new(),
            peeks: false,
            drawn: Picture::default(),
            symbols,
            why_empty,
            order: Vec::new(),
            cursor: 0,
            picked: false,
            scroll: 0,
        }
    }

    pub fn selected(&self) -> Option<&Session> {
        let id = self.order.get(self.cursor)?;
        self.overview
            .sessions()
            .find(|session| session.record.id == *id)
    }

    pub fn step(&mut self, rows: isize) {
        self.cursor = self
            .cursor
            .saturating_add_signed(rows)
            .min(self.order.len().saturating_sub(1));
        self.picked = true;
    }

    pub fn compose(&mut self, size: Size) -> Picture {
        let columns = usize::from(size.width);
        let rows = table::rows(
            &self.overview,
            self.symbols,
            Some(columns.saturating_sub(1)),
        );
        self.follow(rows.iter().filter_map(|row| row.session.clone()).collect());
        let peek = self
            .selected()
            .filter(|_| self.peeks)
            .map(peek)
            .unwrap_or_default();
        // A row to spare for each line, since it breaks between words.
        let needed: usize = peek
            .iter()
            .map(|line| line.width() / columns.max(1) + 1 + usize::from(line.width() > columns))
            .sum();
        let peek_height = if peek.is_empty() {
            0
        } else {
            (needed + 1).min(usize::from(size.height / 2)) as u16
        };
        let mut list = vec![self.summary()];
        if let Some((heading, body)) = rows.split_first() {
            let room = usize::from(size.height.saturating_sub(peek_height + 3)).max(1);
            let at = body
                .iter()
                .position(|row| row.session.as_ref() == self.order.get(self.cursor))
                .unwrap_or(0);
            self.scroll = self
                .scroll
                .min(at.saturating_sub(1))
                .min(body.len().saturating_sub(room));
            self.scroll = self.scroll.max((at + 1).saturating_sub(room));
            list.push(line(" ", &heading.spans));
            list.extend(body.iter().enumerate().skip(self.scroll).take(room).map(
                |(index, row)| {
                    if index == at {
                        line(self.symbols.or_ascii("▌", ">"), &row.spans).bold()
                    } else {
                        line(" ", &row.spans)
                    }
                },
            ));
        }
        let footer = match self.message.as_str() {
            "" => Line::from(
                KEYS.into_iter()
                    .find(|keys| keys.len() <= columns)
                    .unwrap_or("q quit"),
            )
            .dim(),
            message => Line::from(clean(message)).bold(),
        };
        Picture {
            list,
            peek,
            peek_height,
            footer,
        }
    }

    fn follow(&mut self, order: Vec<String>) {
        let before = self.order.get(self.cursor).filter(|_| self.picked);
        let found = order.iter().position(|id| Some(id) == before);
        self.cursor = found
            .unwrap_or(self.cursor)
            .min(order.len().saturating_sub(1));
        self.order = order;
    }

    fn summary(&self) -> Line<'static> {
        let sessions: Vec<&Session> = self.overview.sessions().collect();
        let mut spans = labels::counts(&sessions, self.symbols);
        spans.push(
            match sessions
                .iter()
                .filter(|session| session.is_owed_attention())
                .count()
            {
                _ if sessions.is_empty() => Tint::Dim.on(self.why_empty),
                0 => Tint::Dim.on("  nobody needs you"),
                1 => Tint::Bold.on("  1 needs you"),
                owed => Tint::Bold.on(format!("  {owed} need you")),
            },
        );
        line(" ", &spans)
    }
}

impl Picture {
    pub fn draw(&self, frame: &mut Frame) {
        let footer_height = self
            .footer
            .width()
            .div_ceil(usize::from(frame.area().width.max(1)))
            .min(3) as u16;
        let heights = [
            Constraint::Fill(1),
            Constraint::Length(self.peek_height),
            Constraint::Length(footer_height),
        ];
        let [list, peek, footer] = Layout::vertical(heights).areas(frame.area());
        let (wrap, rule) = (
            Wrap { trim: true },
            Block::new()
                .borders(Borders::TOP)
                .border_style(Style::new().dim()),
        );
        frame.render_widget(Paragraph::new(self.list.clone()), list);
        frame.render_widget(
            Paragraph::new(self.peek.clone()).wrap(wrap).block(rule),
            peek,
        );
        frame.render_widget(Paragraph::new(self.footer.clone()).wrap(wrap), footer);
    }
}

fn peek(session: &Session) -> Vec<Line<'static>> {
    let (record, about) = (&session.record, &session.record.about);
    let state = Tint::of(session).on(format!(
        "{}, {}",
        labels::state(session),
        labels::time(session)
    ));
    let heading = line(
        "",
        &[
            Tint::Bold.on(fit(labels::title(session), 120) + "  "),
            state,
        ],
    );
    let place = format!("{}, {} {}", record.place.cwd, record.agent(), record.id);
    let parts = [
        ("", session.status.detail.as_ref()),
        ("Flag: ", record.facts.flag.as_ref()),
        ("Last answer: ", about.last_answer.as_ref()),
        ("In ", Some(&place)),
    ];
    let part = |(label, text): (&str, Option<&String>)| {
        Some(line(
            "",
            &[Tint::Dim.on(label), Tint::Plain.on(clean(text?))],
        ))
    };
    [heading]
        .into_iter()
        .chain(parts.into_iter().filter_map(part))
        .collect()
}

fn line(gutter: &'static str, spans: &[Span]) -> Line<'static> {
    let style = |tint: Tint| match (tint, tint.colour()) {
        (Tint::Dim, _) => Style::new().dim(),
        (Tint::Bold, _) => Style::new().bold(),
        (_, Some((index, _))) if vord::env::variable("NO_COLOR").is_none() => {
            Style::new().fg(Color::Indexed(index))
        }
        _ => Style::new(),
    };
    let styled = spans
        .iter()
        .map(|span| ratatui::text::Span::styled(span.text.clone(), style(span.tint)));
    [gutter.into()].into_iter().chain(styled).collect()
}
