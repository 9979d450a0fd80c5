//! Takes out of the agents all that vord has put in. Sessions and their history stay.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use vord::store::Store;

pub fn run() -> Result<ExitCode> {
    let (mut removed, mut code) = (Vec::<String>::new(), ExitCode::SUCCESS);
    for agent in vord::agents::ALL {
        match agent.uninstall() {
            Ok(things) => removed.extend(things),
            Err(error) => {
                crate::warnings::warn(format!("{error:#}"));
                code = ExitCode::FAILURE;
            }
        }
    }
    let store = Store::locate()?;
    let plugins = store.root().join("plugins");
    // A running agent would show an error for each hook whose plugin is gone.
    if store.live(vord::clock::Moment::now()).sessions.is_empty()
        && std::fs::remove_dir_all(&plugins).is_ok()
    {
        removed.push(plugins.display().to_string());
    }
    for thing in &removed {
        writeln!(io::stdout(), "removed {}", vord::text::clean(thing))?;
    }
    if removed.is_empty() && code == ExitCode::SUCCESS {
        writeln!(io::stdout(), "nothing of vord's was found in the agents")?;
    }
    Ok(code)
}
