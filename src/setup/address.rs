//! Where a repository is, from `owner/repo`, a web address or a git remote.

mod gerrit;

use std::sync::LazyLock;

use regex::Regex;

use crate::error::{Error, Result};

#[derive(Debug, PartialEq, Eq)]
pub struct Address {
    pub platform: &'static str,
    /// `owner/name`. On GitLab the owner may hold subgroups.
    pub repo: String,
    /// The root of a self-hosted forge.
    pub url: Option<String>,
    /// Set on Gerrit, and for an ssh address, since the user's git credentials may work only there.
    pub clone_url: Option<String>,
}

/// `[scheme://][user[:password]@]host[:port]/path`, or `user@host:path` as ssh writes it.
static REMOTE: LazyLock<Regex> = LazyLock::new(|| {
    let with_scheme = r"(?<scheme>https?|ssh|git)://(?:(?<user>[^/:-][^/:]*)?(?::[^/]*)?@)?(?<host>\w[\w.-]*)(?<port>:\d+)?/";
    let others = r"(?:\w[\w.-]*@(?<ssh_host>\w[\w.-]*):/?)|(?<bare_host>[\w-]+(?:\.[\w-]+)+)/";
    Regex::new(&format!(
        r"(?i)\A(?:{with_scheme}|{others})?(?<path>\w[\w.-]*(?:/[\w.-]+)+)(?:/[^?#]*)?(?:[?#].*)?\z"
    ))
    .expect("the pattern is valid")
});

pub fn parse(text: &str, platform: Option<&str>) -> Result<Address> {
    let is_gerrit = match platform {
        Some(name) => name.eq_ignore_ascii_case("gerrit"),
        None => gerrit::is_recognized(text.trim()),
    };
    if is_gerrit {
        return gerrit::parse(text.trim());
    }
    // The text is not repeated, since it may hold a password.
    let unreadable = || {
        Error::input("that is not a repository's address")
            .hint("give `owner/repo`, or a URL such as https://gitlab.com/group/repo; a path needs --platform gerrit")
    };
    let found = REMOTE.captures(text.trim()).ok_or_else(unreadable)?;
    let part = |name| found.name(name).map_or("", |part| part.as_str());
    let host = [part("host"), part("ssh_host"), part("bare_host")]
        .concat()
        .to_lowercase();
    let host = canonical_host(&host);
    let named = match platform {
        Some(name) => name.to_lowercase(),
        None if host.is_empty() || host.ends_with(".ghe.com") => "github".to_owned(),
        None => host.to_owned(),
    };
    let platform = ["github", "gitlab"]
        .into_iter()
        .find(|platform| named.contains(platform))
        .ok_or_else(|| {
            Error::input(format!("the name {host} does not say which forge it is"))
                .hint("add --platform github, --platform gitlab or --platform gerrit")
        })?;
    // What follows the repository in the address of one of its pages is left off.
    let parts = part("path")
        .split('/')
        .take_while(|part| *part != "-")
        .take(if platform == "github" { 2 } else { usize::MAX });
    let repo = parts
        .collect::<Vec<_>>()
        .join("/")
        .trim_end_matches(".git")
        .to_owned();
    if !repo.contains('/')
        || repo
            .split('/')
            .any(|part| part.trim_matches('.').is_empty())
    {
        return Err(unreadable());
    }
    let scheme = part("scheme").to_lowercase();
    let root = match &*scheme {
        "http" | "https" => format!("{scheme}://{host}{}", part("port")),
        _ => format!("https://{host}"),
    };
    let clone_url = match &*scheme {
        "ssh" => {
            let user = if part("user").is_empty() {
                String::new()
            } else {
                format!("{}@", part("user"))
            };
            Some(format!(
                "ssh://{user}{}{}/{}",
                part("host"),
                part("port"),
                part("path")
            ))
        }
        _ => found.name("ssh_host").map(|_| text.trim().to_owned()),
    };
    let is_public = host.is_empty() || host == format!("{platform}.com");
    Ok(Address {
        platform,
        repo,
        url: (!is_public).then_some(root),
        clone_url,
    })
}

/// The usual name of a public forge, for any of its other names. Other hosts stay as they are.
fn canonical_host(host: &str) -> &str {
    match host.trim_start_matches("www.") {
        "github.com" | "ssh.github.com" => "github.com",
        "gitlab.com" | "altssh.gitlab.com" => "gitlab.com",
        alias if is_alias_of(alias, "github") => "github.com",
        alias if is_alias_of(alias, "gitlab") => "gitlab.com",
        _ => host,
    }
}

/// Whether the host is an alias from the user's ssh config, as for a second account. That holds for
/// `github-work` and `github.com-work`, but not for `github-work.example.com`.
fn is_alias_of(host: &str, forge: &str) -> bool {
    let rest = host
        .strip_prefix(forge)
        .map(|rest| rest.trim_start_matches(".com"));
    rest.is_some_and(|rest| rest.starts_with(['-', '_']) && !rest.contains('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_gives_the_forge_and_the_repository() {
        for (text, platform, expected) in [
            ("example/widgets", None, "github example/widgets"),
            (
                "example/widgets.js",
                Some("GitLab"),
                "gitlab example/widgets.js",
            ),
            (
                "github.com/example/widgets/",
                None,
                "github example/widgets",
            ),
            (
                "https://www.GitHub.com/example/widgets/pull/7?w=1#top",
                None,
                "github example/widgets",
            ),
            (
                "https://me:secret@github.com/example/widgets.git",
                None,
                "github example/widgets",
            ),
            (
                "https://gitlab.com/a/b/c/-/merge_requests/3",
                None,
                "gitlab a/b/c",
            ),
            (
                "git@github.com:example/widgets.git",
                None,
                "github example/widgets git@github.com:example/widgets.git",
            ),
            (
                "ssh://git:secret@gitlab.example.com:2222/a/b.git",
                None,
                "gitlab a/b https://gitlab.example.com ssh://git@gitlab.example.com:2222/a/b.git",
            ),
            (
                "git@github.com-work:a/b.git",
                None,
                "github a/b git@github.com-work:a/b.git",
            ),
            (
                "http://127.0.0.1:8080/a/b",
                Some("github"),
                "github a/b http://127.0.0.1:8080",
            ),
        ] {
            let Address {
                platform,
                repo,
                url,
                clone_url,
            } = parse(text, platform).unwrap();
            let parts: Vec<String> = [platform.to_owned(), repo]
                .into_iter()
                .chain(url)
                .chain(clone_url)
                .collect();
            assert_eq!(parts.join(" "), expected);
        }
    }

    #[test]
    fn what_is_no_address_is_refused() {
        for text in [
            "widgets",
            "/home/me/widgets",
            "../a/b",
            "a/..",
            "https://github.com/example",
            "-a/b",
            "a/b c",
        ] {
            assert!(parse(text, None).is_err(), "{text}");
        }
        assert!(parse("ssh://-oOption=x@github.com/a/b", None).is_err());
        assert!(
            parse("https://git.example.com/a/b", None)
                .unwrap_err()
                .to_string()
                .contains("--platform")
        );
    }
}
