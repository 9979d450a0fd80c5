//! The name of a host, and `HOST:SESSION`.

use std::fmt;
use std::str::FromStr;

use serde::Deserialize;

const MAX_BYTES: usize = 300;
const URI_SCHEME: &str = "ssh://";

/// What ssh is told to connect to. ssh can take it for no option, and no shell for syntax, which
/// matters since a `ProxyCommand` hands it to one.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Destination(String);

impl Destination {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The two parts of `HOST:SESSION`. It is the reverse of [`address`].
    pub fn split(address: &str) -> Option<(Self, &str)> {
        let (host, session) = if address.starts_with(URI_SCHEME) {
            address.rsplit_once(':')?
        } else if let Some(bracketed) = address.strip_prefix('[') {
            bracketed.split_once("]:")?
        } else {
            address.split_once(':')?
        };
        // "fix: the cart" is a mistyped title, and no reason to connect to `fix`.
        if session.is_empty() || session.starts_with(' ') || session.starts_with("//") {
            return None;
        }
        Some((host.parse().ok()?, session))
    }

    /// Whether `other` is this one, leaving aside a user that only one of them names.
    pub fn is_same_as(&self, other: &str) -> bool {
        let is_with_user =
            |long: &str, short: &str| long.rsplit_once('@').is_some_and(|(_, host)| host == short);
        self.0 == other || is_with_user(&self.0, other) || is_with_user(other, &self.0)
    }
}

impl FromStr for Destination {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_plain = |c: char| c.is_alphanumeric() || "._-@:/[]%+".contains(c);
        if text.starts_with('-') || text.contains("@-") || text.contains("/-") {
            Err("a host's name cannot start with a dash; put ssh's options in ~/.ssh/config")
        } else if text.is_empty() || text.len() > MAX_BYTES || !text.chars().all(is_plain) {
            Err("write a name from ~/.ssh/config, [USER@]HOST or ssh://[USER@]HOST[:PORT]")
        } else {
            Ok(Self(text.to_owned()))
        }
    }
}

impl TryFrom<String> for Destination {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// `HOST:SESSION`. A host with a colon of its own stands in brackets, unless it is a URI.
pub fn address(host: &str, session: &str) -> String {
    if host.contains(':') && !host.starts_with(URI_SCHEME) {
        format!("[{host}]:{session}")
    } else {
        format!("{host}:{session}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_splits_into_what_it_was_made_of() {
        for (host, session) in [
            ("box", "api"),
            ("dev@box.example", "fix: the cart"),
            ("ssh://dev@box:2222", "api"),
            ("dev@fe80::1%eth0", "a:b"),
        ] {
            let address = address(host, session);
            let parts = (host.parse().unwrap(), session);
            assert_eq!(Destination::split(&address), Some(parts));
        }
    }

    #[test]
    fn other_text_is_no_address() {
        let texts = [
            "api",
            "box:",
            ":api",
            "fix: it",
            "-oX=y:api",
            "a b:c",
            "ssh://box",
        ];
        for text in texts {
            assert_eq!(Destination::split(text), None, "{text}");
        }
    }
}
