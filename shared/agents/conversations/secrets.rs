//! Whether a flag's value is unsafe to store. A false alarm costs one question at the resume, so it errs that way.

use std::sync::LazyLock;

use regex::bytes::Regex;

const SIGNS: [&str; 7] = [
    // Text assigned to a telling name. Numbers and switches, as in `token_limit=1000`, are harmless.
    r#"(key|token|secret|pass(word|wd|phrase)?|credential|auth|cookie)[\w-]*["']?\s*[=:]\s*(["'{\[]|[a-eg-su-z]|t[^r]|f[^a]|\d+[a-z_-])"#,
    r#"pass(word|wd|phrase)["']?\s*[=:]"#,
    // Variables, headers and a server's arguments, whatever they are called.
    r#"(^|[\s."'{,_])((set)?env|set|headers|args|query_params)["']?\s*[.=:]|^setenv\s"#,
    r"\bbearer\s|\bsshpass\b|--?[\w-]*(key|token|secret|password)\b",
    r"://[^/\s]*@|://\S*\?\S*=",
    r"\b(sk|pk|gh[pousr]|github_pat|glpat|xox[a-z])[-_]\w",
    r"[a-z0-9+]{32}",
];

pub fn may_hold_secret(value: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!("(?i-u){}", SIGNS.join("|"))).expect("the pattern is fixed")
    });
    PATTERN.is_match(value.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::may_hold_secret;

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
