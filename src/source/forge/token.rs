//! Finds the token for one forge, and keeps it out of all that is shown or stored.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use reqwest::header::HeaderValue;
use tokio::process::Command;

use super::site::{Platform, Site};
use crate::error::{Error, Result, shown};
use crate::net;
use crate::workspace::text;

/// Replacing anything shorter would damage ordinary text, and no forge issues such a token.
const SHORTEST: usize = 8;

/// `gh` and `glab` would answer with these, whichever host they are asked about.
const OF_OTHER_HOSTS: [&str; 5] = [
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

    pub async fn find(site: &Site, token_env: Option<&str>, folder: &Path) -> Result<Self> {
        let names = variables(site, token_env);
        let (program, arguments) = match site.platform {
            Platform::GitHub => ("gh", ["auth", "token", "--hostname"].as_slice()),
            Platform::GitLab => ("glab", ["config", "get", "token", "--host"].as_slice()),
        };
        let found = |secret: String, place: &str| {
            let advice = format!(
                "the token came from {place}; check that it is valid and may read the repository"
            );
            Some(Self {
                secret: Some(secret.trim().to_owned()),
                advice,
            })
            .filter(|_| !secret.trim().is_empty())
        };
        if let Some(token) = names
            .iter()
            .find_map(|name| found(std::env::var(name).ok()?, name))
        {
            return Ok(token);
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
            if let Some(token) = secret.and_then(|secret| found(secret, &format!("{name} in .env")))
            {
                return Ok(token);
            }
        }
        let variable = names
            .first()
            .copied()
            .unwrap_or("a variable that `token_env` or --token-env names");
        let advice =
            format!("set {variable}, in the environment or in .env, or run `{program} auth login`");
        let printed = printed_by(Command::new(program).args(arguments).arg(site.host())).await;
        Ok(printed
            .and_then(|secret| found(secret, &format!("`{program}`")))
            .unwrap_or(Self {
                secret: None,
                advice,
            }))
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
        let header = net::secret_header(&format!("Bearer {secret}"));
        header
            .filter(|_| secret.chars().all(|c| c.is_ascii_graphic()))
            .map(Some)
            .ok_or_else(|| self.error("the token holds spaces or characters that no token has"))
    }

    /// Bad input that another token may cure.
    pub fn error(&self, problem: impl Into<String>) -> Error {
        Error::input(problem).hint(&self.advice)
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.secret.as_ref().is_some_and(|secret| {
            text == secret || secret.len() >= SHORTEST && text.contains(secret)
        })
    }

    pub fn hidden(&self, text: &str) -> String {
        let secret = self
            .secret
            .as_ref()
            .filter(|secret| secret.len() >= SHORTEST);
        secret.map_or_else(
            || text.to_owned(),
            |secret| text.replace(secret, "<credential>"),
        )
    }
}

/// A public forge's token is never offered to another host.
fn variables<'a>(site: &Site, token_env: Option<&'a str>) -> Vec<&'a str> {
    match (token_env, site.platform, site.is_public()) {
        (Some(name), ..) => vec![name],
        (None, Platform::GitHub, true) => vec!["GITHUB_TOKEN", "GH_TOKEN"],
        (None, Platform::GitHub, false) => vec!["GH_ENTERPRISE_TOKEN"],
        (None, Platform::GitLab, true) => vec!["GITLAB_TOKEN"],
        (None, Platform::GitLab, false) => Vec::new(),
    }
}

/// Other programs share the file, so a line that does not parse is passed over, unless it was meant to set `name`.
fn assigned(file: &str, name: &str) -> Result<Option<String>> {
    let mut parsable = String::new();
    for (line, number) in file
        .lines()
        .map(|line| format!("{}\n", line.trim()))
        .zip(1..)
    {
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
    for name in OF_OTHER_HOSTS {
        command.env_remove(name);
    }
    let output = command.stdin(Stdio::null()).kill_on_drop(true).output();
    let output = tokio::time::timeout(Duration::from_secs(30), output)
        .await
        .ok()?
        .ok()?;
    String::from_utf8(output.stdout)
        .ok()
        .filter(|_| output.status.success())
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
