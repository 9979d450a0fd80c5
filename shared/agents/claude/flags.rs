//! Claude's command line.

use crate::agents::flags::{Flags, Grammar, Role, Takes};

pub const GRAMMAR: Grammar = Grammar {
    flags: &[
        Flags {
            takes: Takes::Nothing,
            role: Role::Unrelated,
            names: "-v|--version -h|--help --bg|--background --desktop --tmux",
        },
        Flags {
            takes: Takes::Maybe,
            role: Role::Unrelated,
            names: "--cloud --environment",
        },
        Flags {
            takes: Takes::Nothing,
            role: Role::Print,
            names: "-p|--print",
        },
        Flags {
            takes: Takes::Nothing,
            role: Role::Name,
            names: "--allow-dangerously-skip-permissions --ax-screen-reader --bare --brief \
                --chrome --no-chrome --ide --disable-slash-commands \
                --exclude-dynamic-system-prompt-sections --restricted --safe-mode \
                --strict-mcp-config --verbose",
        },
        Flags {
            takes: Takes::One,
            role: Role::Name,
            names: "--agent --autocompact --effort --fallback-model --model --permission-mode \
                --setting-sources --system-prompt-snapshot",
        },
        Flags {
            takes: Takes::Many,
            role: Role::Name,
            names: "--betas",
        },
        Flags {
            takes: Takes::Many,
            role: Role::Setting,
            names: "--tools --allowed-tools|--allowedTools --disallowed-tools|--disallowedTools",
        },
        Flags {
            takes: Takes::Each,
            role: Role::Setting,
            names: "--plugin-url",
        },
        Flags {
            takes: Takes::One,
            role: Role::Prompt,
            names: "--append-system-prompt --system-prompt --agents",
        },
        Flags {
            takes: Takes::One,
            role: Role::Path,
            names: "--append-system-prompt-file --system-prompt-file",
        },
        Flags {
            takes: Takes::Each,
            role: Role::Path,
            names: "--plugin-dir",
        },
        Flags {
            takes: Takes::Many,
            role: Role::Path,
            names: "--add-dir",
        },
        Flags {
            takes: Takes::One,
            role: Role::Document,
            names: "--settings",
        },
        Flags {
            takes: Takes::Many,
            role: Role::Document,
            names: "--mcp-config",
        },
        Flags {
            takes: Takes::Nothing,
            role: Role::Once,
            names: "-c|--continue --dangerously-skip-permissions --fork-session \
                --allow-account-switch --forward-subagent-text --include-hook-events \
                --include-partial-messages --no-session-persistence --replay-user-messages",
        },
        Flags {
            takes: Takes::One,
            role: Role::Once,
            names: "--debug-file --input-format --output-format --json-schema --max-budget-usd \
                --max-turns -n|--name --permission-prompts --remote-control-session-name-prefix \
                --session-id",
        },
        Flags {
            takes: Takes::Many,
            role: Role::Once,
            names: "--file",
        },
        Flags {
            takes: Takes::Maybe,
            role: Role::Once,
            names: "-d|--debug --from-pr --prompt-suggestions --remote-control -r|--resume \
                --teleport -w|--worktree",
        },
    ],
    print_commands: "",
    unrelated_commands: "accept-program agents attach auth auto-mode config doctor gateway \
        import install logs mcp migrate-installer plugin plugins purge respawn rm setup-token \
        stop kill ultrareview update upgrade",
};
