//! Finds the token for one forge, and keeps it out of all that is shown or stored.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use reqwest::header::HeaderValue;
use tokio::process::Command;

use super::site::{ForgeKind, Site};
use crate::error::{Error, Result, shown};
use crate::net;
use crate::workspace::text;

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
        let path = folder.join(".env");
        // A folder of that name is a Python environment.
        let file = if path.is_dir() {
            None
        } else {
            text::read(&path)?
        };
        let file = text::normalized(&file.unwrap_or_default());
        for name in &names {
            let secret = assigned(&file, name).map_err(|error| error.at(shown(&path)))?;
            if let Some(secret) = secret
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

/// Other programs share the file, so a line that does not parse is passed over, unless it was meant to set `name`.
fn assigned(file: &str, name: &str) -> Result<Option<String>> {
    let mut parsable = String::new();
    for (line, number) in file.lines().zip(1..) {
        let line = format!("{}\n", line.trim());
        let mut words = line
            .split(['=', ':', ' ', '\t'])
            .filter(|word| !matches!(*word, "" | "export"));
        if dotenvy::from_read_iter(line.as_bytes()).all(|pair| pair.is_ok()) {
            parsable += &line;
        } else if words.next() == Some(name) {
            // The line is left out, as it holds the token.
            return Err(
                Error::input(format!("line {number} names {name}, but is no assignment"))
                    .hint(format!("write it as {name}=the-token")),
            );
        }
    }
    // Read as a whole, since a value can name a variable of an earlier line.
    let pairs = dotenvy::from_read_iter(parsable.as_bytes()).flatten();
    Ok(pairs
        .filter(|(key, _)| key == name)
        .map(|(_, value)| value)
        .last())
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
    fn an_assignment_is_read_as_people_type_it() {
        for file in [
            "T=abc ",
            "  T = 'abc'\t",
            "T=old\nit's\nT=abc  # new",
            "OURS=abc\nexport T=${OURS}",
            "TT='\nT=abc",
        ] {
            assert_eq!(
                assigned(file, "T").unwrap().as_deref(),
                Some("abc"),
                "{file}"
            );
        }
        assert_eq!(assigned("# T=abc\nU=T", "T").unwrap(), None);
        for line in ["T=\"abc", "export T: abc", "T=Bearer abc"] {
            let error = assigned(&format!("U=1\n{line}"), "T").unwrap_err();
            assert_eq!(error.message, "line 2 names T, but is no assignment");
        }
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
