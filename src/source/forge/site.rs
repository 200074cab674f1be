//! Where a forge is: its web root, its API, and a repository's address on it.

use url::{Host, Url};

use crate::error::{Error, Result};

/// The platforms whose PRs are read through a web API.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForgeKind {
    GitHub,
    GitLab,
}

impl ForgeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::GitHub => "github",
            Self::GitLab => "gitlab",
        }
    }

    /// Where the forge keeps a PR's last head.
    pub fn head_ref(self, number: u64) -> String {
        match self {
            Self::GitHub => format!("refs/pull/{number}/head"),
            Self::GitLab => format!("refs/merge-requests/{number}/head"),
        }
    }
}

#[derive(Debug)]
pub struct Site {
    pub(super) platform: ForgeKind,
    root: Url,
}

impl Site {
    /// `platform` is `github` or `gitlab`, and `url` the forge's web root.
    pub fn new(platform: &str, url: Option<&str>) -> Result<Self> {
        if platform.eq_ignore_ascii_case("gitlab") {
            Self::on_platform(ForgeKind::GitLab, url)
        } else {
            Self::on_platform(ForgeKind::GitHub, url)
        }
    }

    pub(super) fn on_platform(platform: ForgeKind, url: Option<&str>) -> Result<Self> {
        let default = format!("https://{}.com", platform.name());
        match Url::parse(url.unwrap_or(&default)) {
            Ok(root) if is_web_root(&root) => Ok(Self { platform, root }),
            // The message leaves the address out, as it may hold a password.
            _ => Err(Error::input("the `url` is not a forge's web root")
                .hint("write it as https://git.example.com, without a login or a query")),
        }
    }

    /// The host's name, with its port if that is not the usual one.
    pub(super) fn host(&self) -> &str {
        self.root.authority()
    }

    /// Whether it is github.com or gitlab.com.
    pub(super) fn is_public(&self) -> bool {
        self.host()
            .strip_suffix(".com")
            .map(|name| name.trim_start_matches("www."))
            == Some(self.platform.name())
    }

    pub(super) fn is_encrypted(&self) -> bool {
        self.root.scheme() == "https"
    }

    pub(super) fn is_loopback(&self) -> bool {
        match self.root.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        }
    }

    fn below(&self, path: &str) -> String {
        format!("{}/{path}", self.root.as_str().trim_end_matches('/'))
    }

    pub(super) fn api(&self) -> Url {
        let address = match self.platform {
            ForgeKind::GitLab => self.below("api/v4"),
            ForgeKind::GitHub if self.is_public() || self.host().ends_with(".ghe.com") => {
                format!(
                    "{}://api.{}/graphql",
                    self.root.scheme(),
                    self.host().trim_start_matches("www.")
                )
            }
            ForgeKind::GitHub => self.below("api/graphql"),
        };
        address
            .parse()
            .expect("a valid address stays valid with a longer path or host")
    }

    pub(super) fn clone_url(&self, repo: &str) -> String {
        self.below(&format!("{repo}.git"))
    }

    /// Checks that `repo` is `owner/name`. Only GitLab allows subgroups in between.
    pub(super) fn check_repo(&self, repo: &str) -> Result<()> {
        let is_name = |part: &str| {
            !matches!(part, "" | "." | "..")
                && part
                    .chars()
                    .all(|c| c.is_alphanumeric() || matches!(c, '-' | '_' | '.'))
        };
        let parts = repo.split('/').count();
        let has_valid_depth = match self.platform {
            ForgeKind::GitHub => parts == 2,
            ForgeKind::GitLab => parts >= 2,
        };
        if repo.split('/').all(is_name) && has_valid_depth {
            return Ok(());
        }
        Err(Error::input("`repo` is not the name of a repository")
            .hint("write it as owner/name; a self-hosted forge's address goes in `url`"))
    }
}

fn is_web_root(url: &Url) -> bool {
    let has_login = !url.username().is_empty() || url.password().is_some();
    matches!(url.scheme(), "http" | "https")
        && !has_login
        && url.query().is_none()
        && url.fragment().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_api_follows_from_the_web_root() {
        for (platform, url, api, is_public) in [
            ("github", None, "https://api.github.com/graphql", true),
            (
                "GitHub",
                Some("https://GitHub.com/"),
                "https://api.github.com/graphql",
                true,
            ),
            (
                "github",
                Some("https://acme.ghe.com"),
                "https://api.acme.ghe.com/graphql",
                false,
            ),
            (
                "github",
                Some("https://github.com.example:8443"),
                "https://github.com.example:8443/api/graphql",
                false,
            ),
            ("gitlab", None, "https://gitlab.com/api/v4", true),
            (
                "gitlab",
                Some("https://github.com"),
                "https://github.com/api/v4",
                false,
            ),
            (
                "gitlab",
                Some("https://example.com/git/"),
                "https://example.com/git/api/v4",
                false,
            ),
        ] {
            let site = Site::new(platform, url).unwrap();
            assert_eq!((site.api().as_str(), site.is_public()), (api, is_public));
        }
    }

    #[test]
    fn what_is_no_web_root_or_no_name_is_refused() {
        for url in [
            "example.com",
            "ssh://example.com",
            "https://me:secret@example.com",
            "https://example.com?a",
            "",
        ] {
            assert!(
                !Site::new("github", Some(url))
                    .unwrap_err()
                    .to_string()
                    .contains("secret")
            );
        }
        let [github, gitlab] =
            ["github", "gitlab"].map(|platform| Site::new(platform, None).unwrap());
        for repo in ["a", "a/", "a/..", "a b/c", "https://example.com/a/b"] {
            assert!(
                github.check_repo(repo).is_err() && gitlab.check_repo(repo).is_err(),
                "{repo}"
            );
        }
        assert!(github.check_repo("a/b/c").is_err() && gitlab.check_repo("a/b/c").is_ok());
    }
}
