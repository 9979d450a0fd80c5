//! Each `--format`: what it prints, and how it colours and escapes.

mod bars;

use clap::ValueEnum;
use serde_json::{Map, Value, json};
use vord::status::Light;
use vord::store::{Session, overall_light};
use vord::text::{Target, escape};

use crate::options::OutputArgs;
use crate::selection::{Group, Overview};
use crate::style::{Span, paint};
use crate::template::Template;
use crate::{labels, table};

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

impl Format {
    /// Whole lines.
    pub fn render(self, overview: &Overview, output: &OutputArgs) -> String {
        let line = || self.line(overview, output);
        match self {
            Self::Table => self.table(overview, output),
            Self::Json => format!("{}\n", to_json(overview)),
            Self::Sketchybar => bars::sketchybar(overview, &line()),
            Self::Waybar => bars::waybar(overview, &line(), output.symbols),
            Self::Swiftbar => bars::swiftbar(overview, &line(), output.symbols),
            Self::Line | Self::Tmux | Self::Zsh | Self::Bash | Self::Fish => line() + "\n",
        }
    }

    fn table(self, overview: &Overview, output: &OutputArgs) -> String {
        let Some(template) = &output.template else {
            let (rows, colour) = (
                table::rows(overview, output.symbols, vord::cli::columns()),
                vord::cli::colour(),
            );
            return rows.iter().map(|row| paint(&row.spans, colour)).collect();
        };
        let rows = overview
            .groups
            .iter()
            .flat_map(|group| group.sessions.iter().map(move |one| (group, one)));
        rows.map(|(group, session)| {
            template.fill(&[session], group.name.as_deref(), output.symbols, |span| {
                self.dress(span)
            }) + "\n"
        })
        .collect()
    }

    fn line(self, overview: &Overview, output: &OutputArgs) -> String {
        let part = |Group { name, sessions }: &Group| {
            let (usual, sessions) = (Template::usual(name.is_some()), Vec::from_iter(sessions));
            let template = output.template.as_ref().unwrap_or(&usual);
            template.fill(&sessions, name.as_deref(), output.symbols, |span| {
                self.dress(span)
            })
        };
        overview
            .groups
            .iter()
            .map(part)
            .collect::<Vec<String>>()
            .join("  ")
    }

    /// Escapes a field, then colours it in the target's own way.
    fn dress(self, span: &Span) -> String {
        let text = match self {
            _ if span.text == " " => span.text.clone(),
            Self::Tmux => escape(&span.text, Target::Tmux),
            Self::Zsh => escape(&span.text, Target::Zsh),
            Self::Waybar => escape(&span.text, Target::Pango),
            Self::Swiftbar => escape(&span.text, Target::SwiftBar),
            _ => escape(&span.text, Target::Terminal),
        };
        let colour = span
            .tint
            .colour()
            .filter(|_| vord::env::variable("NO_COLOR").is_none());
        let Some((index, _)) = colour else {
            return text;
        };
        match self {
            Self::Tmux => format!("#[fg=colour{index}]{text}#[default]"),
            Self::Zsh => format!("%{{\x1b[3{index}m%}}{text}%{{\x1b[39m%}}"),
            // bash reads `\[` and `\]` only in PS1 itself, not in a command's output.
            Self::Bash => format!("\x01\x1b[3{index}m\x02{text}\x01\x1b[39m\x02"),
            Self::Fish => format!("\x1b[3{index}m{text}\x1b[39m"),
            Self::Line | Self::Table if vord::cli::colour() => {
                format!("\x1b[3{index}m{text}\x1b[39m")
            }
            _ => text,
        }
    }
}

fn to_json(overview: &Overview) -> Value {
    let counts = |sessions: &[&Session]| -> Map<String, Value> {
        Light::ALL
            .iter()
            .map(|&light| (light.to_string(), labels::count(sessions, light).into()))
            .collect()
    };
    let sessions: Vec<&Session> = overview.sessions().collect();
    let mut all = json!({"version": 1, "light": overall_light(overview.sessions()), "counts": counts(&sessions)});
    all["sessions"] = sessions
        .iter()
        .map(|session| json!(vord::summary::Summary::of(session)))
        .collect();
    if overview.groups.iter().all(|group| group.name.is_some()) {
        let group = |Group { name, sessions }: &Group| {
            let ids: Vec<&str> = sessions.iter().map(|session| &*session.record.id).collect();
            let counts = counts(&Vec::from_iter(sessions));
            json!({"name": name, "light": overall_light(sessions), "counts": counts, "sessions": ids})
        };
        all["groups"] = overview.groups.iter().map(group).collect();
    }
    all
}
