//! The rows around the composer's lower edge.

use crate::screen::View;

const SPINNER: [char; 2] = ['⬝', '■'];
/// What stands in place of the spinner while animations are off.
const STILL_SPINNER: &str = "[⋯]";

pub struct Footer<'a> {
    /// The rows that name the agent and the model: one, unless the window is narrow.
    pub label: Vec<&'a str>,
    /// What stands below the edge, on one line and without the spinner.
    pub status: String,
    pub has_spinner: bool,
}

impl<'a> Footer<'a> {
    pub fn read(view: &'a View) -> Option<Self> {
        let (above, rest) = view.text.rsplit_once("╹▀▀▀")?;
        let (_edge, below) = rest.split_once('\n').unwrap_or_default();
        let rows = above.trim_end().lines().rev();
        let mut label: Vec<&str> = rows.map_while(label_row).collect();
        label.reverse();
        let start = below.trim_start();
        // A long message is drawn over the spinner, which shows through its spaces.
        let words = below.split(|c: char| c.is_whitespace() || SPINNER.contains(&c));
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        Some(Self {
            label,
            status: words.join(" "),
            has_spinner: start.starts_with(SPINNER) || start.starts_with(STILL_SPINNER),
        })
    }
}

/// The empty row above the label may hold a part of the sidebar, far to the right.
fn label_row(row: &str) -> Option<&str> {
    let text = row.trim_start().strip_prefix("┃  ")?;
    let indent = text.len() - text.trim_start().len();
    (indent < 40).then_some(text)
}
