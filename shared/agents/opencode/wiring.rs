//! OpenCode has no command hooks, so vord adds a plugin to one launch, through a variable.
//!
//! OpenCode installs a package into each of its config directories, in the background. With any
//! plugin it waits for that, without end while offline. So the plugin is left out until then.

use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustix::fs::Access;
use serde_json::{Value, json};

use super::flags::GRAMMAR;
use crate::agents::flags::Invocation;
use crate::agents::wiring::{Additions, Start, Wiring};
use crate::logging::OrLog;
use crate::store::Store;
use crate::{disk, json};

const CONFIG_VARIABLE: &str = "OPENCODE_CONFIG_CONTENT";
const PACKAGE: &str = "@opencode-ai/plugin";
const DEPENDENCY_LISTS: [&str; 4] = [
    "dependencies",
    "devDependencies",
    "peerDependencies",
    "optionalDependencies",
];

pub struct OpenCodeWiring;

impl Wiring for OpenCodeWiring {
    fn install(&self, store: &Store, _account: &Path) -> Result<()> {
        disk::ensure(&plugin_file(store), include_bytes!("plugin.js"))
    }

    fn wire(&self, start: &Start) -> Additions {
        let mut additions = Additions::default();
        if start.hooks
            && config_directories(start).iter().all(|it| is_prepared(it))
            && let Some(config) = config_with_plugin(start)
        {
            let config = config.to_string().into();
            additions.variables.push((CONFIG_VARIABLE, config));
        }
        additions
    }

    /// The composer tells whether `--auto` still holds, but these runs have none.
    fn skips_checks(&self, start: &Start) -> bool {
        let flags = GRAMMAR.parse(start.arguments);
        let has = |name: &str| flags.iter().any(|flag| flag.name == name);
        let is_print = GRAMMAR.invocation(start.arguments) == Invocation::Print;
        has("--auto") && (is_print || has("--mini"))
    }
}

fn plugin_file(store: &Store) -> PathBuf {
    store.plugin_folder("opencode").join("vord.js")
}

/// `None` if the user's own value is no plain JSON, and so must stay as it is.
fn config_with_plugin(start: &Start) -> Option<Value> {
    let mut config: Value = match start.variable(CONFIG_VARIABLE) {
        Some(own) => serde_json::from_slice(own.as_bytes()).or_log("read OpenCode's config")?,
        None => json!({}),
    };
    let plugins = config.as_object_mut()?.entry("plugin").or_insert(json!([]));
    let plugins = plugins.as_array_mut()?;
    let ours = json!(file_url(&plugin_file(start.store)));
    if !plugins.contains(&ours) {
        plugins.push(ours);
    }
    Some(config)
}

fn file_url(path: &Path) -> String {
    let mut url = "file://".to_owned();
    for &byte in path.as_os_str().as_bytes() {
        if byte.is_ascii_alphanumeric() || b"/._-".contains(&byte) {
            url.push(byte.into());
        } else {
            write!(url, "%{byte:02X}").or_log("write a URL");
        }
    }
    url
}

fn config_directories(start: &Start) -> Vec<PathBuf> {
    let path = |name: &str| start.variable(name).map(PathBuf::from);
    let home = path("HOME").unwrap_or_default();
    let config = path("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config"));
    let mut optional = vec![home.join(".opencode")];
    // An argument may name the project's directory.
    let arguments = start.arguments.iter().map(Path::new);
    for project in arguments.chain([Path::new(".")]) {
        let Ok(project) = project.canonicalize() else {
            continue;
        };
        for folder in project.ancestors() {
            optional.push(folder.join(".opencode"));
            if folder.join(".git").exists() {
                break;
            }
        }
    }
    optional.retain(|directory| directory.is_dir());
    // It creates these two.
    optional.push(config.join("opencode"));
    optional.extend(path("OPENCODE_CONFIG_DIR"));
    optional
}

/// Whether OpenCode would install nothing there, by the checks that it makes itself.
fn is_prepared(directory: &Path) -> bool {
    if directory.exists() && rustix::fs::access(directory, Access::WRITE_OK).is_err() {
        return true;
    }
    let manifest = json::read(&directory.join("package.json")).unwrap_or_default();
    let lock = std::fs::read(directory.join("package-lock.json")).unwrap_or_default();
    let lock: Value = serde_json::from_slice(&lock).unwrap_or_default();
    let locked: Vec<&str> = dependencies(&lock["packages"][""]).collect();
    let mut wanted = dependencies(&manifest).chain([PACKAGE]);
    directory.join("node_modules").exists() && wanted.all(|name| locked.contains(&name))
}

fn dependencies(package: &Value) -> impl Iterator<Item = &str> {
    let lists = DEPENDENCY_LISTS.iter();
    let lists = lists.filter_map(|list| package[list].as_object());
    lists.flat_map(|list| list.keys().map(String::as_str))
}
