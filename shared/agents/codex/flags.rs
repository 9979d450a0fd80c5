//! Codex's command line.

use crate::agents::flags::{Flags, Grammar, Role, Takes};
use crate::record::Flag;

pub const GRAMMAR: Grammar = Grammar {
    flags: &[
        Flags {
            takes: Takes::Nothing,
            role: Role::Unrelated,
            names: "-h|--help -V|--version --cloud",
        },
        Flags {
            takes: Takes::One,
            role: Role::Unrelated,
            names: "--remote",
        },
        Flags {
            takes: Takes::Nothing,
            role: Role::Name,
            names: "--no-alt-screen --oss --search --strict-config",
        },
        Flags {
            takes: Takes::One,
            role: Role::Name,
            names: "-m|--model -p|--profile --local-provider -s|--sandbox -a|--ask-for-approval",
        },
        Flags {
            takes: Takes::Each,
            role: Role::Name,
            names: "--enable --disable",
        },
        Flags {
            takes: Takes::Each,
            role: Role::Setting,
            names: "-c|--config",
        },
        Flags {
            takes: Takes::Each,
            role: Role::Path,
            names: "--add-dir",
        },
        Flags {
            takes: Takes::One,
            role: Role::Workplace,
            names: "-C|--cd",
        },
        Flags {
            takes: Takes::Nothing,
            role: Role::Once,
            names: "--all --last --include-non-interactive --no-daemon --worktree \
                --approve-for-me --full-auto --yolo|--dangerously-bypass-approvals-and-sandbox \
                --dangerously-bypass-hook-trust --json --ephemeral --skip-git-repo-check --trust",
        },
        Flags {
            takes: Takes::One,
            role: Role::Once,
            names: "--color -o|--output-last-message --output-schema --remote-auth-token-env \
                --env \
                --thread-source --cyber-access-program",
        },
        Flags {
            takes: Takes::Many,
            role: Role::Once,
            names: "-i|--image",
        },
    ],
    print_commands: "exec e review",
    unrelated_commands: "agents login logout mcp mcp-server plugin app app-server remote-control \
        completion update doctor sandbox debug queue archive unarchive delete migrate-rollouts \
        migrate-nfs-db exec-server features help apply cloud",
};

/// The value that a flag of the form `-c KEY=VALUE` gives to `key`.
pub fn override_of<'a>(flag: &'a Flag, key: &str) -> Option<&'a str> {
    let (assigned, value) = flag.value()?.split_once('=')?;
    if flag.name != "--config" || assigned.trim() != key {
        return None;
    }
    Some(value.trim().trim_matches(['"', '\'']))
}
