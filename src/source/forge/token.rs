//! Finds the token for one forge, and keeps it out of all that is shown or stored.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use reqwest::header::HeaderValue;
use tokio::process::Command;

use super::site::{ForgeKind, Site};
use crate::error::{Error, Result};
use crate::net;
use crate::workspace::dotenv;

/// Replacing anything shorter would damage ordinary text, and no forge issues such a token.
const MIN_TOKEN_LENGTH: usize = 8;

/// `gh` and `glab` would answer with these, whichever host they are asked about.
const TOKEN_VARIABLES: [&str; 5] = [
    "GITHUB_TOKEN",
    "GH_TOKEN",
    "GITLAB_TOKEN",
    "GITLAB_ACCESS_TOKEN",
    "OAUTH_TOKEN",
];

#[derive(Clone)]
pub struct Token {
    secret: Option<String>,
    /// Where it was found, or else how to supply one.
    advice: String,
}

impl Token {
    /// For a host that is reached through git alone.
    pub fn none() -> Self {
        Self {
            secret: None,
            advice: String::new(),
        }
    }

    /// `None` if `secret` is blank. `place` says where it was found.
    fn from_secret(secret: &str, place: &str) -> Option<Self> {
        let secret = secret.trim();
        if secret.is_empty() {
            return None;
        }
        Some(Self {
            secret: Some(secret.to_owned()),
            advice: format!(
                "the token came from {place}; check that it is valid and may read the repository"
            ),
        })
    }

    /// Looks in the environment, then in the `.env` of `folder`, and then asks the forge's own program.
    pub async fn find(site: &Site, token_env: Option<&str>, folder: &Path) -> Result<Self> {
        let names = variables(site, token_env);
        for name in &names {
            if let Ok(secret) = std::env::var(name)
                && let Some(token) = Self::from_secret(&secret, name)
            {
                return Ok(token);
            }
        }
        for name in &names {
            if let Some(secret) = dotenv::variable(folder, name)?
                && let Some(token) = Self::from_secret(&secret, &format!("{name} in .env"))
            {
                return Ok(token);
            }
        }
        let (program, arguments) = match site.platform {
            ForgeKind::GitHub => ("gh", ["auth", "token", "--hostname"].as_slice()),
            ForgeKind::GitLab => ("glab", ["config", "get", "token", "--host"].as_slice()),
        };
        let printed = printed_by(Command::new(program).args(arguments).arg(site.host())).await;
        if let Some(secret) = printed
            && let Some(token) = Self::from_secret(&secret, &format!("`{program}`"))
        {
            return Ok(token);
        }
        let variable = names
            .first()
            .copied()
            .unwrap_or("a variable that `token_env` or --token-env names");
        let advice =
            format!("set {variable}, in the environment or in .env, or run `{program} auth login`");
        Ok(Self {
            secret: None,
            advice,
        })
    }

    pub fn is_set(&self) -> bool {
        self.secret.is_some()
    }

    pub fn header(&self, site: &Site) -> Result<Option<HeaderValue>> {
        let Some(secret) = &self.secret else {
            return Ok(None);
        };
        if !site.is_encrypted() && !site.is_loopback() {
            return Err(Error::input(format!(
                "the token would travel to {} unencrypted",
                site.host()
            ))
            .hint("use an https address for `url`"));
        }
        match net::secret_header(&format!("Bearer {secret}")) {
            Some(header) if secret.chars().all(|c| c.is_ascii_graphic()) => Ok(Some(header)),
            _ => Err(self.error("the token holds spaces or characters that no token has")),
        }
    }

    /// An error that another token may cure, with a hint on where the token comes from.
    pub fn error(&self, problem: impl Into<String>) -> Error {
        Error::input(problem).hint(&self.advice)
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.secret.as_ref().is_some_and(|secret| {
            text == secret || secret.len() >= MIN_TOKEN_LENGTH && text.contains(secret)
        })
    }

    pub fn redact(&self, text: &str) -> String {
        match &self.secret {
            Some(secret) if secret.len() >= MIN_TOKEN_LENGTH => {
                text.replace(secret, "<credential>")
            }
            _ => text.to_owned(),
        }
    }
}

/// A public forge's token is never offered to another host.
fn variables<'a>(site: &Site, token_env: Option<&'a str>) -> Vec<&'a str> {
    match (token_env, site.platform, site.is_public()) {
        (Some(name), ..) => vec![name],
        (None, ForgeKind::GitHub, true) => vec!["GITHUB_TOKEN", "GH_TOKEN"],
        (None, ForgeKind::GitHub, false) => vec!["GH_ENTERPRISE_TOKEN"],
        (None, ForgeKind::GitLab, true) => vec!["GITLAB_TOKEN"],
        (None, ForgeKind::GitLab, false) => Vec::new(),
    }
}

async fn printed_by(command: &mut Command) -> Option<String> {
    for name in TOKEN_VARIABLES {
        command.env_remove(name);
    }
    let output = command.stdin(Stdio::null()).kill_on_drop(true).output();
    let output = tokio::time::timeout(Duration::from_secs(30), output)
        .await
        .ok()?
        .ok()?;
    if !output.status.success() {
        return None;
    }
    String::from_utf8(output.stdout).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_public_host_gets_its_usual_variables() {
        let names = |platform, url, own| variables(&Site::new(platform, url).unwrap(), own);
        assert_eq!(names("github", None, None), ["GITHUB_TOKEN", "GH_TOKEN"]);
        assert_eq!(names("gitlab", None, None), ["GITLAB_TOKEN"]);
        assert_eq!(names("github", None, Some("OURS")), ["OURS"]);
        assert_eq!(
            names("github", Some("https://example.com"), None),
            ["GH_ENTERPRISE_TOKEN"]
        );
        assert!(names("gitlab", Some("https://example.com"), None).is_empty());
    }

    #[test]
    fn plain_http_carries_a_token_only_on_loopback() {
        let header = |secret: Option<&str>, url| {
            let token = Token {
                secret: secret.map(str::to_owned),
                advice: String::new(),
            };
            token.header(&Site::new("gitlab", Some(url)).unwrap())
        };
        for url in [
            "http://localhost:1",
            "http://127.0.0.1",
            "http://[::1]",
            "https://example.com",
        ] {
            assert!(header(Some("dummy"), url).unwrap().unwrap().is_sensitive());
        }
        for url in ["http://example.com", "http://localhost.example.com"] {
            assert!(
                header(Some("dummy"), url)
                    .unwrap_err()
                    .message
                    .contains("unencrypted")
            );
            assert!(header(None, url).unwrap().is_none());
        }
    }
}
