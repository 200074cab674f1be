//! Where a repository on Gerrit is. Git alone reads it, so the address is whatever git can fetch from.

use std::sync::LazyLock;

use regex::Regex;

use super::Address;
use crate::error::{Error, Result};
use crate::git;

/// `scheme://[user[:password]@]host[:port]/path`, or `[user@]host:path` as ssh writes it.
static REMOTE: LazyLock<Regex> = LazyLock::new(|| {
    let with_scheme = r"(?<scheme>\w+)://(?:(?<user>[^/:@-][^/:]*)?(?::[^/]*)?@)?(?<host>(?:\w[\w.-]*(?::\d+)?)?)/";
    let as_ssh = r"(?<login>(?:\w[\w.-]*@)?\w[\w.-]+):/?";
    Regex::new(&format!(
        r"\A(?:{with_scheme}|{as_ssh})(?<path>[^?#:@/][^?#:@]*)(?:[?#].*)?\z"
    ))
    .expect("the pattern is valid")
});

/// Whether the host's name or its port says that it runs Gerrit.
pub fn is_recognized(text: &str) -> bool {
    let Some(found) = REMOTE.captures(text) else {
        return false;
    };
    let host = found
        .name("host")
        .or(found.name("login"))
        .map_or("", |host| host.as_str())
        .to_lowercase();
    host.contains("gerrit") || host.ends_with(".googlesource.com") || host.ends_with(":29418")
}

pub fn parse(text: &str) -> Result<Address> {
    let (clone_url, path) = if git::is_address(text) {
        remote(text)?
    } else {
        local(text)
    };
    let repo = path
        .trim_end_matches(['/', '\\'])
        .trim_end_matches(".git")
        .trim_matches(['/', '\\']);
    Ok(Address {
        platform: "gerrit",
        repo: repo.to_owned(),
        url: None,
        clone_url: Some(clone_url),
    })
}

/// The path as it was given, and the name of its last folder.
fn local(text: &str) -> (String, &str) {
    let mut folders = text.rsplit(['/', '\\']);
    (
        text.to_owned(),
        folders
            .find(|name| !matches!(*name, "" | ".git"))
            .unwrap_or_default(),
    )
}

/// The address without its password, and the repository's path on the host.
fn remote(text: &str) -> Result<(String, &str)> {
    // The text is not repeated, since it may hold a password.
    let found = REMOTE.captures(text).ok_or_else(|| {
        Error::input("that is not a repository's address")
            .hint("give the address that you clone from, or a path")
    })?;
    let part = |name| found.name(name).map_or("", |part| part.as_str());
    let path = part("path");
    match part("scheme").to_lowercase().as_str() {
        "" => Ok((text.to_owned(), path)),
        "file" => Ok(local(text)),
        scheme @ ("http" | "https") => {
            // A change's page is at /c/REPO/+/NUMBER, and those who are signed in clone from /a/REPO.
            let path = path
                .split_once("/+/")
                .map_or(path, |(repo, _)| repo.strip_prefix("c/").unwrap_or(repo));
            Ok((
                format!("{scheme}://{}/{path}", part("host")),
                path.strip_prefix("a/").unwrap_or(path),
            ))
        }
        scheme => {
            let user = found
                .name("user")
                .map(|user| format!("{}@", user.as_str()))
                .unwrap_or_default();
            Ok((format!("{scheme}://{user}{}/{path}", part("host")), path))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_gives_the_repository_and_what_to_fetch_from() {
        for (text, repo, clone_url) in [
            (
                "https://review.example.com/shop",
                "shop",
                "https://review.example.com/shop",
            ),
            (
                "https://me:secret@review.example.com/a/tools/shop.git",
                "tools/shop",
                "https://review.example.com/a/tools/shop.git",
            ),
            (
                "https://review.example.com/c/tools/shop/+/12/3?tab=x",
                "tools/shop",
                "https://review.example.com/tools/shop",
            ),
            (
                "ssh://me:secret@review.example.com:29418/shop",
                "shop",
                "ssh://me@review.example.com:29418/shop",
            ),
            ("me@review:tools/shop", "tools/shop", "me@review:tools/shop"),
            (
                "file:///mirrors/shop.git",
                "shop",
                "file:///mirrors/shop.git",
            ),
            ("../my mirrors/shop.git/", "shop", "../my mirrors/shop.git/"),
            ("/mirrors/shop/.git", "shop", "/mirrors/shop/.git"),
        ] {
            let address = parse(text).unwrap();
            assert_eq!(
                (&*address.repo, address.clone_url.as_deref()),
                (repo, Some(clone_url)),
                "{text}"
            );
        }
        for text in [
            "https://review.example.com",
            "ssh://-oOption=x/shop",
            "ssh://-oOption=x@example.com/shop",
        ] {
            assert!(parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn some_hosts_are_known_by_their_name_or_port() {
        for text in [
            "https://go.googlesource.com/go",
            "https://gerrit.example.com/a",
            "ssh://example.com:29418/a",
        ] {
            assert!(is_recognized(text), "{text}");
        }
        for text in [
            "https://github.com/GerritCodeReview/gerrit",
            "gerrit/shop",
            "git@github.com:gerrit/shop",
        ] {
            assert!(!is_recognized(text), "{text}");
        }
    }
}
