//! What both systems tell of a running process, in one call.

/// A process that has not ended.
#[derive(Clone, Debug)]
pub struct Process {
    pub pid: u32,
    pub parent: u32,
    /// The start of the name of its executable, unless it has renamed itself.
    pub name: String,
    /// Its start as the system stores it, which tells it from an earlier process with the same pid:
    /// clock ticks since boot on Linux, and Unix seconds on macOS.
    pub start_stamp: u64,
    /// In milliseconds since the Unix epoch.
    pub started_at: i64,
    /// It has a controlling terminal.
    pub has_terminal: bool,
    /// As by Ctrl-Z.
    pub is_stopped: bool,
}
