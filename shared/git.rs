//! Which project, checkout and branch a directory is in. Read from git's files: a process would be too slow.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Paths are text here, since JSON holds nothing else.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    pub cwd: String,
    /// The main worktree of the repository, else the directory itself. Equal for all worktrees of one repository.
    pub project: String,
    /// The root of this worktree, else the directory itself.
    pub checkout: String,
    pub branch: Option<String>,
}

impl Place {
    pub fn of(directory: &Path) -> Self {
        let cwd = directory
            .canonicalize()
            .unwrap_or_else(|_| directory.to_owned());
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let Some((checkout, git)) = cwd
            .ancestors()
            .find_map(|root| Some((root, git_directory(root)?)))
        else {
            return Self {
                cwd: text(&cwd),
                project: text(&cwd),
                checkout: text(&cwd),
                branch: None,
            };
        };
        let common =
            line(&git.join("commondir")).map_or_else(|| git.clone(), |relative| git.join(relative));
        let common = common.canonicalize().unwrap_or(common);
        let project = common
            .parent()
            .filter(|_| common.ends_with(".git"))
            .unwrap_or(&common);
        Self {
            cwd: text(&cwd),
            project: text(project),
            checkout: text(checkout),
            branch: branch(&git),
        }
    }

    /// The last part of the project's path.
    pub fn project_name(&self) -> &str {
        project_name(&self.project)
    }
}

/// What a project is called, given its path.
pub fn project_name(project: &str) -> &str {
    let mut parts = project.rsplit('/');
    parts.find(|part| !part.is_empty()).unwrap_or("/")
}

fn git_directory(root: &Path) -> Option<PathBuf> {
    let entry = root.join(".git");
    let directory = if entry.is_dir() {
        entry
    } else {
        root.join(line(&entry)?.strip_prefix("gitdir: ")?)
    };
    directory.join("HEAD").is_file().then_some(directory)
}

fn branch(git: &Path) -> Option<String> {
    let head = line(&git.join("HEAD"))?;
    match head.strip_prefix("ref: refs/heads/") {
        // A reftable repository keeps the real name elsewhere.
        Some(".invalid") => None,
        Some(name) => Some(name.to_owned()),
        None => head.get(..7).map(str::to_owned),
    }
}

fn line(path: &Path) -> Option<String> {
    path.is_file()
        .then(|| fs::read_to_string(path).ok())
        .flatten()
        .map(|text| text.trim_end().to_owned())
}
