//! Kimi's command line. It restores its modes and its agent profile itself: at a resume a mode flag
//! could only grant more, and it refuses the others.

use crate::agents::flags::{Flags, Grammar, Role, Takes};

pub const GRAMMAR: Grammar = Grammar {
    flags: &[
        Flags {
            takes: Takes::Nothing,
            role: Role::Unrelated,
            names: "-V|--version -h|--help",
        },
        Flags {
            takes: Takes::One,
            role: Role::Print,
            names: "-p|--prompt",
        },
        Flags {
            takes: Takes::One,
            role: Role::Name,
            names: "-m|--model",
        },
        Flags {
            takes: Takes::Each,
            role: Role::Path,
            names: "--add-dir --skills-dir",
        },
        Flags {
            takes: Takes::Nothing,
            role: Role::Once,
            names: "-c|--continue -y|--yolo --auto --plan",
        },
        Flags {
            takes: Takes::One,
            role: Role::Once,
            names: "--output-format --agent --agent-file",
        },
        Flags {
            takes: Takes::Maybe,
            role: Role::Once,
            names: "-S|-r|--resume|--session",
        },
    ],
    print_commands: "",
    unrelated_commands: "export fork provider session acp web server rc remote login doctor vis \
        install-desktop migrate upgrade update",
};
