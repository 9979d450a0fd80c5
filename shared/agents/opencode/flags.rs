//! OpenCode's command line. `--auto` and `--agent` set a mode, which can change in the session, so
//! a resume takes them from the mode that it last had.

use crate::agents::flags::{Flags, Grammar, Role, Takes};

pub const GRAMMAR: Grammar = Grammar {
    flags: &[
        Flags {
            takes: Takes::Nothing,
            role: Role::Unrelated,
            names: "-v|--version -h|--help",
        },
        Flags {
            takes: Takes::One,
            role: Role::Name,
            names: "-m|--model --log-level --replay-limit",
        },
        Flags {
            takes: Takes::Nothing,
            role: Role::Name,
            names: "--pure --mini --no-replay",
        },
        // A resume does not open a server unasked, so those flags are among these.
        Flags {
            takes: Takes::Nothing,
            role: Role::Once,
            names: "-c|--continue --fork --yolo|--dangerously-skip-permissions|--auto \
                --print-logs --thinking --mdns --no-mdns",
        },
        Flags {
            takes: Takes::One,
            role: Role::Once,
            names: "-s|--session --prompt --agent --command --format --title --variant --attach \
                -f|--file --dir --port --hostname --mdns-domain --cors",
        },
    ],
    print_commands: "run",
    unrelated_commands: "completion mcp debug providers auth agent upgrade uninstall models stats \
        export import github session plugin plug db serve web acp generate console",
};
