//! Gemini's command line. A resume names the mode anew, since Shift-Tab may have changed it.

use crate::agents::flags::{Flags, Grammar, Role, Takes};

pub const GRAMMAR: Grammar = Grammar {
    flags: &[
        Flags {
            takes: Takes::Nothing,
            role: Role::Unrelated,
            names: "-v|--version -h|--help -l|--list-extensions --list-models --list-sessions \
                --acp --experimental-acp",
        },
        Flags {
            takes: Takes::One,
            role: Role::Unrelated,
            names: "--delete-session",
        },
        Flags {
            takes: Takes::One,
            role: Role::Print,
            names: "-p|--prompt",
        },
        Flags {
            takes: Takes::Nothing,
            role: Role::Name,
            names: "-s|--sandbox --screen-reader",
        },
        Flags {
            takes: Takes::One,
            role: Role::Name,
            names: "-m|--model --approval-mode",
        },
        Flags {
            takes: Takes::Each,
            role: Role::Name,
            names: "-e|--extensions --allowed-mcp-server-names",
        },
        // These take lists with commas. A relative path holds, since it resumes only where it began.
        Flags {
            takes: Takes::Each,
            role: Role::Setting,
            names: "--include-directories --policy --admin-policy --allowed-tools",
        },
        Flags {
            takes: Takes::Nothing,
            role: Role::Once,
            names: "-y|--yolo -d|--debug --skip-trust --raw-output --accept-raw-output-risk",
        },
        Flags {
            takes: Takes::One,
            role: Role::Once,
            names: "-i|--prompt-interactive -o|--output-format --session-id --session-file",
        },
        Flags {
            takes: Takes::Maybe,
            role: Role::Once,
            names: "-r|--resume -w|--worktree",
        },
    ],
    print_commands: "",
    unrelated_commands: "mcp extension extensions skill skills hook hooks gemma models",
};
