//! The desktop bars, which each want more than a line of text. `label` is already escaped for the bar.

use serde_json::json;
use vord::store::{Session, overall_light};
use vord::text::{Target, escape, fit};

use crate::labels;
use crate::selection::Overview;
use crate::style::{Symbols, Tint};

const GREY: &str = "98989d";
/// Keeps `:name:` and the like as text, in SwiftBar and in xbar.
const VERBATIM: &str = "emojize=false symbolize=false ansi=false";

/// The arguments of `sketchybar --set ITEM`. Tabs part them, so a script can split them without `eval`.
pub fn sketchybar(overview: &Overview, label: &str) -> String {
    let colour = Tint::Light(overall_light(overview.sessions()))
        .colour()
        .map_or(GREY, |(_, rgb)| rgb);
    let drawing = if overview.is_empty() { "off" } else { "on" };
    format!(
        "drawing={drawing}\tlabel={}\tlabel.color=0xff{colour}\n",
        label.replace('\t', " ")
    )
}

pub fn waybar(overview: &Overview, label: &str, symbols: Symbols) -> String {
    let tooltip: Vec<String> = overview
        .sessions()
        .map(|one| escape(&entry(one, symbols), Target::Pango))
        .collect();
    let light = overall_light(overview.sessions());
    format!(
        "{}\n",
        json!({"text": label, "tooltip": tooltip.join("\n"), "class": light, "alt": light})
    )
}

/// Empty without sessions, which hides the item.
pub fn swiftbar(overview: &Overview, label: &str, symbols: Symbols) -> String {
    if overview.is_empty() {
        return String::new();
    }
    // A template can start with a title, and a line that starts with dashes or tildes is SwiftBar's syntax.
    let guard = if label.starts_with(['-', '~']) {
        "\u{200b}"
    } else {
        ""
    };
    let mut menu = format!("{guard}{label} | {VERBATIM}\n");
    let program = std::env::current_exe().unwrap_or_default();
    for group in &overview.groups {
        menu.push_str("---\n");
        if let Some(name) = &group.name {
            let symbol = symbols.of(Tint::Light(overall_light(&group.sessions)));
            menu += &format!("{symbol} {} | {VERBATIM}\n", escape(name, Target::SwiftBar));
        }
        for session in &group.sessions {
            menu += &format!(
                "{} | {VERBATIM} shell=\"{}\" param1={} param2={} terminal=false refresh=true\n",
                escape(&entry(session, symbols), Target::SwiftBar),
                program.display(),
                if session.alive { "jump" } else { "dismiss" },
                session.record.id,
            );
        }
    }
    menu
}

/// It leaves out the wait, which would redraw an open menu every second.
fn entry(session: &Session, symbols: Symbols) -> String {
    let reset = session
        .status
        .resets_at
        .map(|_| format!(" {}", labels::time(session)))
        .unwrap_or_default();
    format!(
        "{} {}{reset} · {} · {} · {}",
        symbols.of(Tint::of(session)),
        labels::state(session),
        fit(session.record.agent(), 12),
        fit(labels::title(session), 60),
        fit(session.record.place.project_name(), 24),
    )
}
