//! Raises a terminal's window through the desktop.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;

use super::identify::Program;
use super::location::Location;
use super::terminals::count_wezterm_windows;

const WEZTERM_BUNDLE: &str = "com.github.wez.wezterm";

/// A window in sway's tree or Hyprland's list.
struct Window {
    id: String,
    pid: u32,
}

/// False if the terminal is on no desktop.
pub(super) fn raise(location: &Location) -> Result<bool> {
    let is_set = |name: &str| location.variable(name).is_some();
    if let Some(bundle) = location.variable("__CFBundleIdentifier") {
        raise_on_macos(location, bundle)?;
    } else if is_set("SWAYSOCK") {
        raise_on_sway(location)?;
    } else if is_set("HYPRLAND_INSTANCE_SIGNATURE") {
        raise_on_hyprland(location)?;
    } else if is_set("DISPLAY") && !is_set("SSH_CONNECTION") {
        raise_on_x11(location)?;
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// This raises the app, with the window that was used last.
fn raise_on_macos(location: &Location, bundle: &str) -> Result<()> {
    if location.program() != Some(Program::WezTerm) {
        location.run("open", &["-b", bundle])?;
        return Ok(());
    }
    // Started from another terminal, it has that one's id in the variable.
    location.run("open", &["-b", WEZTERM_BUNDLE])?;
    let windows = count_wezterm_windows(location)?;
    ensure!(
        windows <= 1,
        "WezTerm is in front, but vord cannot choose among its {windows} windows"
    );
    Ok(())
}

/// A container in the answer of `swaymsg -t get_tree`. Only a window has a pid.
#[derive(Deserialize)]
struct SwayNode {
    id: u64,
    pid: Option<u32>,
    #[serde(default)]
    nodes: Vec<SwayNode>,
    #[serde(default)]
    floating_nodes: Vec<SwayNode>,
}

fn raise_on_sway(location: &Location) -> Result<()> {
    let tree = location.run("swaymsg", &["--raw", "-t", "get_tree"])?;
    let root: SwayNode = serde_json::from_str(&tree).context("cannot read sway's windows")?;
    let mut windows = Vec::new();
    let mut unvisited = vec![root];
    while let Some(node) = unvisited.pop() {
        if let Some(pid) = node.pid {
            let id = node.id.to_string();
            windows.push(Window { id, pid });
        }
        unvisited.extend(node.nodes);
        unvisited.extend(node.floating_nodes);
    }
    let id = window_among(location, &windows)?;
    location.run("swaymsg", &[&format!("[con_id={id}] focus")])?;
    Ok(())
}

/// An entry of `hyprctl -j clients`. A window that is closing has the pid -1.
#[derive(Deserialize)]
struct HyprlandClient {
    address: String,
    pid: i64,
}

fn raise_on_hyprland(location: &Location) -> Result<()> {
    let list = location.run("hyprctl", &["-j", "clients"])?;
    let clients: Vec<HyprlandClient> =
        serde_json::from_str(&list).context("cannot read Hyprland's windows")?;
    let mut windows = Vec::new();
    for client in clients {
        if let Ok(pid) = u32::try_from(client.pid) {
            let id = format!("address:{}", client.address);
            windows.push(Window { id, pid });
        }
    }
    let id = window_among(location, &windows)?;

    // hyprctl may exit 0 after an error. With a Lua config it takes only the second form.
    let classic = location.run("hyprctl", &["dispatch", "focuswindow", &id]);
    if classic.is_ok_and(|answer| answer.trim() == "ok") {
        return Ok(());
    }
    let lua = format!("hl.dsp.focus({{ window = {id:?} }})");
    let answer = location.run("hyprctl", &["dispatch", &lua])?;
    ensure!(answer.trim() == "ok", "hyprctl answered: {}", answer.trim());
    Ok(())
}

fn raise_on_x11(location: &Location) -> Result<()> {
    ensure!(
        location.has_program("xdotool"),
        "raising its window needs xdotool"
    );
    // It exits 1 when it finds nothing.
    let search = |options: &[&str]| -> Vec<String> {
        let found = location.run("xdotool", &[&["search"], options].concat());
        found
            .unwrap_or_default()
            .lines()
            .map(str::to_owned)
            .collect()
    };
    let id = nearest_window(location, |pid| {
        let pid = pid.to_string();
        let ids = search(&["--pid", &pid]);
        // The variable may be inherited, so it counts only if the window is this process's.
        if let Some(own) = location.variable("WINDOWID")
            && ids.iter().any(|id| id == own)
        {
            return vec![own.to_owned()];
        }
        // Toolkits make windows that are never shown.
        let shown = search(&["--onlyvisible", "--pid", &pid]);
        if shown.is_empty() { ids } else { shown }
    })?;
    location.run("xdotool", &["windowactivate", &id])?;
    Ok(())
}

fn window_among(location: &Location, windows: &[Window]) -> Result<String> {
    nearest_window(location, |pid| {
        let own = windows.iter().filter(|window| window.pid == pid);
        own.map(|window| window.id.clone()).collect()
    })
}

/// The window of the nearest ancestor that has any. A guess among several would often be wrong.
fn nearest_window(location: &Location, windows_of: impl Fn(u32) -> Vec<String>) -> Result<String> {
    for pid in location.ancestors() {
        match windows_of(pid).as_slice() {
            [] => {}
            [only] => return Ok(only.clone()),
            several => bail!(
                "its terminal has {} windows, and vord cannot tell which it is",
                several.len()
            ),
        }
    }
    bail!("the desktop shows vord no window for it")
}
