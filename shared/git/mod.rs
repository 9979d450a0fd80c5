//! Which project, checkout and branch a directory is in, under git or Jujutsu. It is read from
//! their files, since a process would be too slow.

mod reftable;

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

const BRANCH_PREFIX: &str = "refs/heads/";
/// How much of a commit's id stands for the branch when HEAD is detached.
const SHORT_ID: usize = 7;

/// Where a session works. The paths are text, since JSON holds nothing else.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    pub cwd: String,
    /// Equal for all worktrees of one repository: the directory that holds its `.git`, or the git
    /// directory if that has another name. Outside a repository it is `cwd`. Boards are stored
    /// under it and peers are matched by it, so every release must give the same path.
    pub project: String,
    /// What the project is called, where its path does not tell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The root of this worktree, else `cwd`.
    pub checkout: String,
    pub branch: Option<String>,
}

impl Place {
    pub fn of(directory: &Path) -> Self {
        let cwd = resolve(directory);
        let found = cwd.ancestors().find_map(Checkout::at);
        let checkout = found.unwrap_or_else(|| Checkout::plain(&cwd));
        let project = text(&checkout.project);
        let name = checkout.main.as_deref().and_then(Path::file_name);
        let name = name.map(|name| name.to_string_lossy().into_owned());
        Self {
            cwd: text(&cwd),
            name: name.filter(|name| name != project_name(&project)),
            project,
            checkout: text(&checkout.root),
            branch: checkout.branch,
        }
    }

    /// A path as seen from the checkout, if it is inside that.
    pub fn relative(&self, path: &str) -> String {
        match Path::new(path).strip_prefix(&self.checkout) {
            Ok(relative) => relative.to_string_lossy().into_owned(),
            Err(_) => path.to_owned(),
        }
    }

    pub fn project_name(&self) -> &str {
        let name = self.name.as_deref();
        name.unwrap_or_else(|| project_name(&self.project))
    }
}

/// What a project is called, given its path: `shop` for `shop`, `shop.git` and `shop/.bare`.
pub fn project_name(project: &str) -> &str {
    let mut parts = project.rsplit('/').filter(|part| !part.is_empty());
    let name = match parts.next() {
        Some(".bare" | ".git") => parts.next(),
        last => last,
    };
    let name = name.unwrap_or("/");
    name.strip_suffix(".git").unwrap_or(name)
}

/// A git worktree or a Jujutsu workspace.
struct Checkout {
    root: PathBuf,
    project: PathBuf,
    /// The directory that the project is named after, where it is known.
    main: Option<PathBuf>,
    branch: Option<String>,
}

impl Checkout {
    fn at(root: &Path) -> Option<Self> {
        Self::git(root).or_else(|| Self::jujutsu(root))
    }

    fn plain(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            project: root.to_owned(),
            main: Some(root.to_owned()),
            branch: None,
        }
    }

    fn git(root: &Path) -> Option<Self> {
        let git = git_directory(root)?;
        // Only a linked worktree has this file.
        let (common, main) = match read_line(&git.join("commondir")) {
            Some(path) => {
                let common = resolve(&git.join(path));
                let main = main_worktree(&common);
                (common, main)
            }
            None => (resolve(&git), Some(root.to_owned())),
        };
        Some(Self {
            root: root.to_owned(),
            project: project_of(&common),
            main,
            branch: branch(&git),
        })
    }

    /// Jujutsu has no current branch. `.jj/repo` is the repository, or a file with its path.
    fn jujutsu(root: &Path) -> Option<Self> {
        let jj = root.join(".jj");
        let mut repository = jj.join("repo");
        if !repository.is_dir() {
            repository = resolve(&jj.join(read_line(&repository)?));
        }
        let first_workspace = repository.parent()?.parent()?;
        let first = Self::git(first_workspace).unwrap_or_else(|| Self::plain(first_workspace));
        Some(Self {
            root: root.to_owned(),
            branch: None,
            ..first
        })
    }
}

/// `.git` is the git directory, or a file with its path.
fn git_directory(root: &Path) -> Option<PathBuf> {
    let mut git = root.join(".git");
    if !git.is_dir() {
        git = root.join(read_line(&git)?.strip_prefix("gitdir: ")?);
    }
    git.join("HEAD").is_file().then_some(git)
}

fn project_of(common: &Path) -> PathBuf {
    match common.parent() {
        Some(parent) if common.ends_with(".git") => parent.to_owned(),
        _ => common.to_owned(),
    }
}

/// The directory whose `.git` leads to `common`. Git keeps a path back only for a submodule.
fn main_worktree(common: &Path) -> Option<PathBuf> {
    let parent = common.parent()?;
    if git_directory(parent).is_some_and(|git| resolve(&git) == common) {
        return Some(parent.to_owned());
    }
    let config = fs::read_to_string(common.join("config")).ok()?;
    let mut lines = config.lines();
    let path = lines.find_map(|line| line.trim().strip_prefix("worktree = "))?;
    common.join(path.trim_matches('"')).canonicalize().ok()
}

/// The branch that is checked out or being rebased, else the start of the commit's id.
fn branch(git: &Path) -> Option<String> {
    let head = match reftable::head(git) {
        Some(head) => head,
        None => read_head(git)?,
    };
    let commit = match head {
        Head::Symbolic(name) => return Some(name.strip_prefix(BRANCH_PREFIX)?.to_owned()),
        Head::Detached(commit) => commit,
    };
    let mut states = ["rebase-merge", "rebase-apply"].into_iter();
    let rebased = states.find_map(|state| read_line(&git.join(state).join("head-name")));
    let rebased = rebased
        .as_ref()
        .and_then(|name| name.strip_prefix(BRANCH_PREFIX));
    Some(rebased.or(commit.get(..SHORT_ID))?.to_owned())
}

/// What HEAD points at.
enum Head {
    /// The full name of a ref.
    Symbolic(String),
    /// A commit's id, in hex.
    Detached(String),
}

fn read_head(git: &Path) -> Option<Head> {
    let line = read_line(&git.join("HEAD"))?;
    match line.strip_prefix("ref: ") {
        // What git leaves in the file when the refs are stored elsewhere.
        Some("refs/heads/.invalid") => None,
        Some(name) => Some(Head::Symbolic(name.to_owned())),
        None => Some(Head::Detached(line)),
    }
}

fn read_line(path: &Path) -> Option<String> {
    // Opening a named pipe would never return.
    if !path.is_file() {
        return None;
    }
    Some(fs::read_to_string(path).ok()?.trim_end().to_owned())
}

fn resolve(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
