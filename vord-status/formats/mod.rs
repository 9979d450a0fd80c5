//! Each `--format`: what it prints, and how it colours and escapes.

mod bars;

use anyhow::Result;
use clap::{Args, ValueEnum};
use vord::clock::Moment;
use vord::sources::hosts::Standing;
use vord::summary::{Document, GroupLight, Summary};
use vord::text::{Target, escape};

use crate::overview::{Group, Overview};
use crate::style::{Colour, Span, Symbols, Tint, paint};
use crate::template::{Subject, Template};
use crate::{labels, quota, table};

/// The options that shape the output.
#[derive(Default, Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// The form of the output [default: table]
    #[arg(short, long, value_enum)]
    format: Option<Format>,
    /// Short for --format json
    #[arg(long, conflicts_with_all = ["format", "template"])]
    json: bool,
    /// Text with fields, such as '{counts} {title:20}'. A table gives one line of it for each
    /// session
    #[arg(long, value_parser = Template::parse, allow_hyphen_values = true)]
    template: Option<Template>,
    /// The marks that stand for the lights
    #[arg(long, value_enum, default_value_t)]
    pub symbols: Symbols,
}

/// The program or person that the output is for.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Line,
    Json,
    Tmux,
    Sketchybar,
    Waybar,
    Swiftbar,
    Zsh,
    Bash,
    Fish,
}

impl Output {
    /// Whether nothing but a table has been asked for.
    pub fn allows_table(&self) -> bool {
        matches!(self.format(), None | Some(Format::Table)) && self.template.is_none()
    }

    /// Whether the template has a field for the quota.
    pub fn shows_quota(&self) -> bool {
        self.template.as_ref().is_some_and(Template::has_quota)
    }

    /// The one that the user has asked for.
    pub fn format(&self) -> Option<Format> {
        if self.json {
            Some(Format::Json)
        } else {
            self.format
        }
    }
}

impl Format {
    /// Whole lines.
    pub fn render(self, overview: &Overview, output: &Output) -> Result<String> {
        let line = || self.line(overview, output);
        Ok(match self {
            Self::Table if output.template.is_some() => self.line_for_each(overview, output),
            Self::Table => plain_table(overview, output.symbols),
            Self::Json => stamped(document(overview))?,
            Self::Sketchybar => bars::sketchybar(overview, &line()),
            Self::Waybar => bars::waybar(overview, &line(), output.symbols)?,
            Self::Swiftbar => bars::swiftbar(overview, &line(), output.symbols)?,
            Self::Line | Self::Tmux | Self::Zsh | Self::Bash | Self::Fish => line() + "\n",
        })
    }

    /// The template once for each group, then any caveat. It has no line break.
    pub fn line(self, overview: &Overview, output: &Output) -> String {
        let fill = |group: &Group| self.fill(overview, group, &group.sessions, output);
        let parts: Vec<String> = overview.groups.iter().map(fill).collect();
        let line = parts.join("  ");
        // A script parses such a line, and has `{stale}` and stderr to learn the same.
        let is_for_script = self == Self::Line
            && output
                .template
                .as_ref()
                .is_some_and(|own| !own.has_counts());
        match labels::caveat(overview) {
            Some(_) if is_for_script => line,
            Some(caveat) if line.is_empty() => caveat,
            Some(caveat) => format!("{line} {caveat}"),
            None => line,
        }
    }

    fn line_for_each(self, overview: &Overview, output: &Output) -> String {
        let mut lines = String::new();
        for group in &overview.groups {
            for session in &group.sessions {
                lines += &self.fill(overview, group, std::slice::from_ref(session), output);
                lines.push('\n');
            }
        }
        lines
    }

    fn fill(
        self,
        overview: &Overview,
        group: &Group,
        sessions: &[Summary],
        output: &Output,
    ) -> String {
        let subject = Subject {
            sessions,
            group: group.name.as_deref(),
            symbols: output.symbols,
            readings: &overview.readings,
            now: overview.now,
        };
        let default = Template::default_for(subject.group);
        let template = output.template.as_ref().unwrap_or(&default);
        template.fill(&subject, |span| self.escape_and_colour(span))
    }

    fn escape_and_colour(self, span: &Span) -> String {
        let text = escape(&span.text, self.target());
        let Some(Colour { index, .. }) = span.tint.wanted_colour() else {
            return text;
        };
        match self {
            Self::Tmux => format!("#[fg=colour{index}]{text}#[default]"),
            Self::Zsh => format!("%{{\x1b[3{index}m%}}{text}%{{\x1b[39m%}}"),
            // bash reads `\[` and `\]` only in PS1 itself, not in a command's output.
            Self::Bash => format!("\x01\x1b[3{index}m\x02{text}\x01\x1b[39m\x02"),
            Self::Line | Self::Table if !vord::cli::colour() => text,
            Self::Line | Self::Table | Self::Fish => format!("\x1b[3{index}m{text}\x1b[39m"),
            Self::Json | Self::Sketchybar | Self::Waybar | Self::Swiftbar => text,
        }
    }

    fn target(self) -> Target {
        match self {
            Self::Tmux => Target::Tmux,
            Self::Zsh => Target::Zsh,
            Self::Waybar => Target::Pango,
            Self::Swiftbar => Target::SwiftBar,
            _ => Target::Terminal,
        }
    }
}

fn plain_table(overview: &Overview, symbols: Symbols) -> String {
    let has_colour = vord::cli::colour();
    let rows = table::rows(overview, symbols, vord::cli::columns());
    let mut text = String::new();
    for row in rows {
        text += &paint(&row.spans, has_colour);
    }
    for notice in quota::notices(overview) {
        text += &paint(&[Tint::Bold.on(notice)], has_colour);
    }
    if let Some(hint) = labels::restore_hint(overview) {
        text += &paint(&[Tint::Bold.on(hint)], has_colour);
    }
    text
}

/// The document's line, with the time.
pub fn stamped(mut document: Document) -> Result<String> {
    document.now = Some(Moment::now().unix_time());
    crate::json_line(&document)
}

/// It has no time, so two are equal unless something has changed.
pub fn document(overview: &Overview) -> Document {
    let sessions = overview.sessions().cloned().collect();
    let named = |group: &Group| Some(GroupLight::new(group.name.as_ref()?, &group.sessions));
    Document {
        // `None` without `--group`, where the one group has no name.
        groups: overview.groups.iter().map(named).collect(),
        hosts: overview.hosts.iter().map(Standing::status).collect(),
        ..Document::new(sessions, overview.warnings.clone())
    }
}
