//! Which process's hooks count.
//!
//! A nested agent inherits vord's variables, so only the parent of a hook tells whose it is. Behind
//! a launcher that does not exec, the agent is the first of the launcher's descendants to call from
//! its process group: no tool runs before that.

use vord::os;

/// The process that has been found to be the agent.
#[derive(Default)]
pub struct HookParent {
    pinned: Option<Pinned>,
    has_refused: bool,
}

#[derive(Clone, Copy)]
struct Pinned {
    pid: u32,
    /// The pid that its hooks give, which differs inside a pid namespace.
    inner_pid: u32,
}

impl HookParent {
    /// `launched` is the process that the wrapper started, unless it is too soon to know.
    pub fn is_agent(&mut self, parent: u32, launched: Option<u32>) -> bool {
        if self.pinned.is_some_and(|pinned| pinned.inner_pid == parent) {
            return true;
        }
        let found = if launched == Some(parent) {
            Some(parent)
        } else if self.is_running() {
            None
        } else {
            // The first hook, or the first since a launcher started its agent anew.
            find(parent, launched)
        };
        match found {
            Some(pid) => {
                self.pinned = Some(Pinned {
                    pid,
                    inner_pid: parent,
                });
            }
            None => self.has_refused = true,
        }
        found.is_some()
    }

    /// The agent itself, behind any launcher.
    pub fn pid(&self) -> Option<u32> {
        self.pinned.map(|pinned| pinned.pid)
    }

    /// Whether hooks have come, and none of them could be traced to the agent.
    pub fn has_refused_all(&self) -> bool {
        self.has_refused && self.pinned.is_none()
    }

    fn is_running(&self) -> bool {
        self.pid().and_then(os::process_group).is_some()
    }
}

/// The pid, as the wrapper sees it, of a hook's parent that could be the agent.
fn find(parent: u32, launched: Option<u32>) -> Option<u32> {
    // A quick agent's first hook can come before its pid is known. It descends from the wrapper
    // all the same.
    let root = launched.unwrap_or_else(std::process::id);
    let is_in_group = |pid: u32| match launched {
        Some(launched) => os::process_group(pid) == os::process_group(launched),
        None => true,
    };
    if os::ancestry(parent).any(|pid| pid == root) {
        return is_in_group(parent).then_some(parent);
    }
    let mut descendants = os::descendants(root).into_iter();
    descendants.find(|&pid| os::inner_pid(pid) == Some(parent) && is_in_group(pid))
}
