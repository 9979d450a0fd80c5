//! Whether a value on a command line is unsafe to store. A false alarm costs one question at the
//! resume, so the tests err that way.

use std::sync::LazyLock;

use regex::bytes::Regex;

/// A program with two subcommands, as in `npm run test`.
const MAX_PLAIN_WORDS: usize = 3;
/// As in `-rf`. In a longer word, a value may follow the option's letter.
const MAX_SHORT_OPTIONS: usize = 3;

const TELLING_NAMES: [&str; 9] = [
    "key", "token", "secret", "pass", "cred", "auth", "cookie", "header", "private",
];

const SIGNS: [&str; 9] = [
    // Text given to a telling name. Numbers and switches, as in `token_limit=1000`, are harmless.
    r#"(key|token|secret|pass(word|wd|phrase)?|credential|auth|cookie)[\w-]*["']?\s*[=:]\s*(["'{\[]|[a-eg-su-z]|t[^r]|f[^a]|\d+[a-z_-])"#,
    r#"(pass(word|wd|phrase)?|(\b|_)(pwd?|pin|pat))["']?\s*[=:]|pass(word|phrase)\s+is\s"#,
    // Variables, headers and a server's arguments, whatever they are called.
    r#"(^|[\s."'{,_])((set)?env|set|headers|args|query_params)["']?\s*[.=:]|^setenv\s"#,
    // Options and programs that take one.
    r"\bbearer\s|\bsshpass\b|--?[\w-]*(key|token|secret|password)\b",
    r"\s(-u|--user)[\s=]*\S+:\S|\b(mysql|mariadb)\w*\s(.*\s)?-p\S",
    r"--(pass|passwd|passphrase|pwd)\b",
    // An address with a login or a query.
    r"://[^/\s]*@|://\S*\?\S*=",
    // The shapes of well-known tokens, and any long run of letters and digits.
    r"\b(sk|pk|gh[pousr]|github_pat|glpat|xox[a-z])[-_]\w",
    r"[a-z0-9+]{32}",
];

/// Whether it shows any of the usual signs of a password, key or token.
pub fn may_hold_secret(value: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!("(?i-u){}", SIGNS.join("|"))).expect("the pattern is fixed")
    });
    PATTERN.is_match(value.as_bytes())
}

/// Whether a variable may hold one. A telling name is enough here, unless the value is a switch.
pub fn is_secret_variable(name: &str, value: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_telling = TELLING_NAMES.iter().any(|part| name.contains(part));
    let is_switch = matches!(value, "" | "0" | "1" | "true" | "false");
    // A count of tokens, which sets a limit.
    let is_count = name.ends_with("tokens") && value.parse::<u32>().is_ok();
    if is_switch || is_count {
        return false;
    }
    is_telling || may_hold_secret(&format!("{name}={value}"))
}

/// Whether a permission rule, such as `Tool(git log:*)`, quotes more of a command than its name,
/// subcommands and switches. Any other argument may be a password, and no sign need show it.
pub(super) fn quotes_odd_command(value: &str) -> bool {
    let mut quoted = value.split('(').skip(1);
    quoted.any(|rest| {
        let command = rest.split(')').next().unwrap_or(rest);
        !is_plain_command(command)
    })
}

fn is_plain_command(command: &str) -> bool {
    // Wildcards and `/` tell nothing.
    let mut words = command
        .split_whitespace()
        .map(|word| word.trim_end_matches([':', '*']))
        .filter(|word| word.contains(char::is_alphanumeric));
    let Some(program) = words.next() else {
        return true;
    };
    let arguments: Vec<&str> = words.collect();
    let subcommands = arguments.iter().take_while(|word| is_subcommand(word));
    let count = subcommands.count();
    !program.contains('=')
        && count < MAX_PLAIN_WORDS
        && arguments[count..].iter().all(|word| is_switch(word))
}

fn is_subcommand(word: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_lowercase() || "-./*:~".contains(c);
    !word.starts_with('-') && word.chars().all(is_plain)
}

fn is_switch(word: &str) -> bool {
    if let Some(name) = word.strip_prefix("--") {
        return is_subcommand(name);
    }
    word.strip_prefix('-').is_some_and(|letters| {
        letters.len() <= MAX_SHORT_OPTIONS && letters.chars().all(|c| c.is_ascii_alphabetic())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_may_name_a_command_and_its_switches_but_no_argument() {
        for odd in [
            "Run(mysql -uroot -pswordfish:*)",
            "Read Run(redis-cli -a swordfish)",
            "Run(DB=swordfish make)",
            "Run(login admin hunter2)",
            "Run(echo swordfish | sudo -S make)",
            r#"{"allow": ["Run(unzip -P swordfish *)"]}"#,
        ] {
            assert!(quotes_odd_command(odd), "{odd}");
        }
        for plain in [
            "Edit,Run(npm run test:*),Run(git push --force *)",
            "Run(rm -rf /) Run(python3 tools/check.py)",
            "Read(./docs/v2/**) Fetch(domain:example.com)",
        ] {
            assert!(!quotes_odd_command(plain), "{plain}");
        }
    }

    #[test]
    fn values_that_may_hold_a_secret_are_told_from_restrictions() {
        for secret in [
            r#"{"env": {"A": "b"}}"#,
            r#"model_providers.x.experimental_bearer_token="abc""#,
            "mcp_servers.db.env.URL=x",
            "shell_environment_policy.set.A=b",
            "mcp_servers.x.http_headers={A='b'}",
            "base_url=https://me:pw@example.com",
            "db.password=1234",
            "use sk-made-up",
            "DB_PW=1234",
            "curl -u me:swordfish",
            "The password is swordfish.",
        ] {
            assert!(may_hold_secret(secret), "{secret}");
        }
        for harmless in [
            r#"{"permissions": {"deny": ["Read(./.env)", "Read(./secrets/**)"]}}"#,
            "sandbox_workspace_write.network_access=false",
            "model_auto_compact_token_limit=1000",
            "shell_environment_policy.inherit=none",
            "Never push to main.",
        ] {
            assert!(!may_hold_secret(harmless), "{harmless}");
        }
    }
}
