//! What vord's five binaries share. It is no API for other programs, which is why every module is
//! hidden: they use the commands and their JSON. docs/architecture.md shows the layers.

#[doc(hidden)]
pub mod agents;
#[doc(hidden)]
pub mod alert;
#[doc(hidden)]
pub mod answers;
#[doc(hidden)]
pub mod caller;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod clock;
#[doc(hidden)]
pub mod config;
#[doc(hidden)]
pub mod control;
#[doc(hidden)]
pub mod destination;
#[doc(hidden)]
pub mod disk;
#[doc(hidden)]
pub mod env;
#[doc(hidden)]
pub mod escapes;
#[doc(hidden)]
pub mod follower;
#[doc(hidden)]
pub mod git;
#[doc(hidden)]
pub mod json;
#[doc(hidden)]
pub mod jump;
#[doc(hidden)]
pub mod keys;
#[doc(hidden)]
pub mod logging;
#[doc(hidden)]
pub mod messages;
#[doc(hidden)]
pub mod os;
#[doc(hidden)]
pub mod parallel;
#[doc(hidden)]
pub mod process;
#[doc(hidden)]
pub mod quota;
#[doc(hidden)]
pub mod record;
#[doc(hidden)]
pub mod recording;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod respond;
#[doc(hidden)]
pub mod screen;
#[doc(hidden)]
pub mod socket;
#[doc(hidden)]
pub mod sources;
#[doc(hidden)]
pub mod status;
#[doc(hidden)]
pub mod store;
#[doc(hidden)]
pub mod summary;
#[doc(hidden)]
pub mod teamwork;
#[doc(hidden)]
pub mod text;
#[doc(hidden)]
pub mod tools;
#[doc(hidden)]
pub mod tracker;
#[doc(hidden)]
pub mod tui;
#[doc(hidden)]
pub mod typing;
