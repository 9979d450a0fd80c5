//! `init`: the snippets of install/, with this program's own path in them, since bars have no
//! login shell's PATH.

use anyhow::{Context, Result};
use clap::ValueEnum;

/// How every snippet writes the program, so that the file also works as it stands.
const PLACEHOLDER: &str = "'vord-status'";

/// A bar or prompt that has a snippet.
#[derive(Clone, Copy, ValueEnum)]
pub enum Target {
    Tmux,
    Zsh,
    Bash,
    Fish,
    Starship,
    Waybar,
    Sketchybar,
    Swiftbar,
}

pub fn run(target: Target) -> Result<()> {
    let path = std::env::current_exe().context("cannot find vord-status itself")?;
    let path = path
        .to_str()
        .with_context(|| format!("the path {} is not UTF-8", vord::text::show_path(&path)))?;
    // Single quotes, and a backslash outside them, mean the same to sh, fish and tmux.
    let word = format!("'{}'", path.replace('\'', r"'\''"));
    let in_string = word.replace('\\', r"\\").replace('"', "\\\"");
    let (snippet, program) = match target {
        Target::Tmux => (include_str!("../install/tmux.conf"), word),
        Target::Zsh => (include_str!("../install/prompt.zsh"), word),
        Target::Bash => (include_str!("../install/prompt.bash"), word),
        Target::Fish => (include_str!("../install/prompt.fish"), word),
        Target::Starship => (include_str!("../install/starship.toml"), in_string),
        Target::Waybar => (include_str!("../install/waybar.jsonc"), in_string),
        Target::Sketchybar => (include_str!("../install/sketchybar.sh"), word),
        Target::Swiftbar => (include_str!("../install/swiftbar.sh"), word),
    };
    crate::print(&snippet.replace(PLACEHOLDER, &program))
}
