//! The desktop bars, which each want more than a line of text. `label` is already escaped for the
//! bar.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use vord::clock::Moment;
use vord::status::Light;
use vord::summary::{Summary, overall_light};
use vord::text::{Target, escape, fit, is_identifier};

use crate::labels;
use crate::overview::Overview;
use crate::style::{Symbols, Tint};

const GREY: &str = "98989d";
/// Keeps `:name:` and the like as text, in SwiftBar and in xbar.
const VERBATIM: &str = "emojize=false symbolize=false ansi=false";
const ZERO_WIDTH_SPACE: char = '\u{200b}';

/// One update of a custom module.
#[derive(Serialize)]
struct WaybarUpdate<'a> {
    text: &'a str,
    tooltip: String,
    class: Light,
    alt: Light,
}

/// The arguments of `sketchybar --set ITEM`. Tabs part them, so that a script can split them
/// without `eval`.
pub fn sketchybar(overview: &Overview, label: &str) -> String {
    let drawing = if overview.is_blank() { "off" } else { "on" };
    let label = label.replace('\t', " ");
    let colour = Tint::overall(overview.sessions()).colour();
    let rgb = colour.map_or(GREY, |colour| colour.rgb);
    format!("drawing={drawing}\tlabel={label}\tlabel.color=0xff{rgb}\n")
}

pub fn waybar(overview: &Overview, label: &str, symbols: Symbols) -> Result<String> {
    let mut lines: Vec<String> = Vec::new();
    for session in overview.sessions() {
        let entry = entry(session, symbols, overview.now);
        lines.push(escape(&entry, Target::Pango));
    }
    for problem in labels::problems(overview) {
        lines.push(escape(&problem, Target::Pango));
    }
    let light = overall_light(overview.sessions());
    crate::json_line(&WaybarUpdate {
        text: label,
        tooltip: lines.join("\n"),
        class: light,
        alt: light,
    })
}

/// The title, then the menu. An empty one hides the item.
pub fn swiftbar(overview: &Overview, label: &str, symbols: Symbols) -> Result<String> {
    if overview.is_blank() {
        return Ok(String::new());
    }
    let program = std::env::current_exe().context("cannot find vord-status itself")?;
    let mut menu = swiftbar_line(label, "");
    for group in &overview.groups {
        menu += "---\n";
        if let Some(name) = &group.name {
            let symbol = symbols.of(Tint::overall(&group.sessions));
            menu += &swiftbar_line(&escape(&format!("{symbol} {name}"), Target::SwiftBar), "");
        }
        for session in &group.sessions {
            let entry = escape(&entry(session, symbols, overview.now), Target::SwiftBar);
            menu += &swiftbar_line(&entry, &swiftbar_click(&program, session));
        }
    }
    for problem in labels::problems(overview) {
        menu += "---\n";
        menu += &swiftbar_line(&escape(&problem, Target::SwiftBar), "");
    }
    Ok(menu)
}

/// Dashes at the start of a line make a submenu or a rule, and three tildes anywhere start a new
/// frame. Both can come about where a template's pieces meet, so they are broken up here.
fn swiftbar_line(text: &str, parameters: &str) -> String {
    let mut text = text.replace("~~", &format!("~{ZERO_WIDTH_SPACE}~"));
    if text.starts_with('-') {
        text.insert(0, ZERO_WIDTH_SPACE);
    }
    format!("{text} | {VERBATIM}{parameters}\n")
}

/// It asks for no refresh, which would restart the stream: the change shows by itself.
fn swiftbar_click(program: &Path, session: &Summary) -> String {
    if !is_identifier(&session.id) {
        return String::new();
    }
    let command = if session.is_alive() {
        "jump"
    } else {
        "dismiss"
    };
    format!(
        " shell=\"{}\" param1={command} param2={} terminal=false",
        program.display(),
        session.address()
    )
}

/// It leaves out the wait, which would redraw an open menu every second.
fn entry(session: &Summary, symbols: Symbols, now: Moment) -> String {
    let mut state = labels::state(session);
    if session.resets_at.is_some() {
        state = format!("{state} {}", labels::time(session, now));
    }
    let mark = if session.wrapped {
        ""
    } else {
        labels::UNWRAPPED_MARK
    };
    format!(
        "{} {state} · {} · {mark}{} · {}",
        symbols.of(Tint::of(session)),
        fit(&session.agent, 12),
        fit(&labels::with_host(session, labels::title(session)), 60),
        fit(session.project_name(), 24),
    )
}
