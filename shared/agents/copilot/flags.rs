//! Copilot's command line. It restores its mode and its permissions itself, so at a resume a flag
//! for either could only grant more.

use crate::agents::flags::{Flags, Grammar, Role, Takes};

pub const GRAMMAR: Grammar = Grammar {
    flags: &[
        Flags {
            takes: Takes::Nothing,
            role: Role::Unrelated,
            names: "-v|--version -h|--help --acp",
        },
        Flags {
            takes: Takes::One,
            role: Role::Unrelated,
            names: "--environment-host",
        },
        Flags {
            takes: Takes::One,
            role: Role::Print,
            names: "-p|--prompt",
        },
        Flags {
            takes: Takes::One,
            role: Role::Workplace,
            names: "-C",
        },
        Flags {
            takes: Takes::One,
            role: Role::Name,
            names: "--model --agent --reasoning-effort --context --auto-tier --stream \
                --log-level --max-ai-credits --max-autopilot-continues",
        },
        Flags {
            takes: Takes::Each,
            role: Role::Name,
            names: "--disable-mcp-server --enable-mcp-server --add-github-mcp-toolset \
                --add-github-mcp-tool",
        },
        Flags {
            takes: Takes::Many,
            role: Role::Name,
            names: "--available-tools --excluded-tools --secret-env-vars",
        },
        Flags {
            takes: Takes::Maybe,
            role: Role::Name,
            names: "--bash-env --mouse",
        },
        Flags {
            takes: Takes::Nothing,
            role: Role::Name,
            names: "--disallow-temp-dir --disable-builtin-mcps --enable-all-github-mcp-tools \
                --disable-client-telemetry --screen-reader --plain-diff --experimental \
                --no-experimental --no-custom-instructions --no-auto-update --no-ask-user \
                --no-color --no-bash-env --no-mouse --no-remote --no-remote-export",
        },
        Flags {
            takes: Takes::Many,
            role: Role::Setting,
            names: "--allow-tool --deny-tool --allow-url --deny-url",
        },
        Flags {
            takes: Takes::Each,
            role: Role::Setting,
            names: "--additional-mcp-config",
        },
        Flags {
            takes: Takes::Each,
            role: Role::Path,
            names: "--add-dir --plugin-dir",
        },
        Flags {
            takes: Takes::One,
            role: Role::Path,
            names: "--log-dir --extension-sdk-path",
        },
        Flags {
            takes: Takes::Nothing,
            role: Role::Once,
            names: "--continue --fleet --banner -s|--silent --trust-folder --enable-memory \
                --share-gist --plan --autopilot --yolo|--allow-all --allow-all-tools \
                --allow-all-paths --allow-all-urls --assisted-approval \
                --allow-all-mcp-server-instructions --remote --remote-export",
        },
        Flags {
            takes: Takes::One,
            role: Role::Once,
            names: "-i|--interactive -n|--name --session-id --mode --output-format --attachment \
                --usage-output-file --dynamic-retrieval --mcp-github-auth",
        },
        Flags {
            takes: Takes::Maybe,
            role: Role::Once,
            names: "-r|--resume --connect --share",
        },
    ],
    print_commands: "",
    unrelated_commands: "app login help init config update version workflow sessions memories \
        plugin mcp skill instruction lsp sandbox completion",
};
