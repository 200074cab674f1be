//! Where the token comes from, and where it never goes.

use serde_json::json;

use super::mock::*;
use crate::env::Env;

fn without_token(mock: &Mock) -> Env {
    let mut env = mock.env();
    env.set("FORGE_TOKEN", "");
    env
}

#[test]
fn the_environment_comes_before_the_env_file_and_that_before_the_forges_program() {
    for (platform, program, arguments) in [
        (Platform::GitHub, "gh", "auth token --hostname"),
        (Platform::GitLab, "glab", "config get token --host"),
    ] {
        let mock = Mock::plain(platform, [1]);
        let mut env = without_token(&mock);
        let sent = |env: &Env| {
            env.run("relo collect --dry-run");
            mock.requests()[0].headers["authorization"].clone()
        };
        env.set("GITLAB_TOKEN", "of-another-host");
        let asked = format!("{arguments} {}", mock.url.trim_start_matches("http://"));
        env.shell_script(
            program,
            &format!("[ \"$*\" = '{asked}' ] && echo \"${{GITLAB_TOKEN:-from-program}}\""),
        );
        assert_eq!(sent(&env), "Bearer from-program");
        env.write(".env/pyvenv.cfg", "");
        assert_eq!(sent(&env), "Bearer from-program");
        env.remove(".env");
        env.write(".env", "FORGE_TOKEN='never-closed\n");
        let refused = env
            .run("relo collect")
            .exits(2)
            .says(".env: line 1 names FORGE_TOKEN, but is no assignment");
        assert!(!refused.stderr.contains("never-closed"));
        env.write(".env", "# Ours\rFORGE_TOKEN=from-old-mac \r");
        assert_eq!(sent(&env), "Bearer from-old-mac");
        env.write(
            ".env",
            "\u{feff}it's no assignment\r\nexport FORGE_TOKEN=\"from-file\" # ours\r\n",
        );
        assert_eq!(sent(&env), "Bearer from-file");
        env.set("FORGE_TOKEN", "from-variable\n");
        assert_eq!(sent(&env), "Bearer from-variable");
    }
}

#[test]
fn a_public_forges_token_is_not_sent_to_another_host() {
    for platform in PLATFORMS {
        let mock = Mock::plain(platform, [1]);
        let mut env = mock.env();
        env.edit("reviewlore.yaml", "token_env: FORGE_TOKEN", "");
        for name in ["GITHUB_TOKEN", "GH_TOKEN", "GITLAB_TOKEN"] {
            env.set(name, TOKEN);
        }
        match platform {
            Platform::GitHub => env
                .run("relo collect")
                .exits(2)
                .says("set GH_ENTERPRISE_TOKEN"),
            Platform::GitLab => env
                .run("relo collect")
                .exits(2)
                .says("shows discussions only to a token, even in a public project"),
        };
        assert!(
            mock.requests()
                .iter()
                .all(|request| !request.headers.contains_key("authorization"))
        );
    }
}

#[test]
fn a_bad_token_is_bad_input() {
    for platform in PLATFORMS {
        let mock = Mock::plain(platform, [1]);
        let mut env = mock.env();
        env.set("FORGE_TOKEN", "expired-token");
        env.run("relo collect")
            .exits(2)
            .says("401 Unauthorized")
            .says("the token came from FORGE_TOKEN");
        env.set("FORGE_TOKEN", "two\nlines");
        env.run("relo collect")
            .exits(2)
            .says("characters that no token has");
        assert_eq!(mock.requests().len(), 1);
        assert!(!env.path("data").exists());
    }
    let mock = Mock::plain(Platform::GitLab, [1]);
    without_token(&mock)
        .run("relo collect")
        .exits(2)
        .says("set FORGE_TOKEN, in the environment or in .env");
}

#[test]
fn a_token_from_the_env_file_is_not_printed_stored_or_given_to_git() {
    for platform in PLATFORMS {
        let mut pr = Pr::new(1, Workflow::Merge);
        pr.bodies = vec![format!("Pasted {TOKEN}")];
        pr.pushes[0] = files(&[("f1.txt", TOKEN)]);
        let mock = Mock::with(platform, [pr]);
        let env = without_token(&mock);
        env.write(".env", format!("FORGE_TOKEN={TOKEN}\n"));
        env.shell_script(
            "git",
            &format!(
                "{{ export -p; echo \"$@\"; }} >> seen\nexec {:?} \"$@\"",
                which::which("git").unwrap()
            ),
        );
        let stored = env.ok("relo collect");
        assert_eq!(env.pr(1)["body"], "Pasted <credential>");
        mock.fault(|request, _| {
            Some(Reply::new(
                401,
                json!({"message": format!("Bad {}", request.headers["authorization"])}),
            ))
        });
        let refused = env
            .run("relo collect")
            .exits(2)
            .says("Bad Bearer <credential>");
        let files = String::from_utf8(env.files("data").into_values().flatten().collect()).unwrap();
        assert!(env.read("seen").contains("fetch"));
        assert!(
            !format!(
                "{stored}{refused}{files}{}{}",
                env.read("seen"),
                env.read("clone/config")
            )
            .contains(TOKEN)
        );
    }
}

#[test]
fn a_credential_helper_finds_the_token_that_the_user_exported() {
    let mock = Mock::plain(Platform::GitHub, [1]);
    let (sender, logins) = std::sync::mpsc::channel();
    let private_remote = server::serve(None, move |request| {
        sender
            .send(request.headers.get("authorization").cloned())
            .unwrap();
        Reply::new(401, "").header("www-authenticate", "Basic")
    });
    let mut env = mock.env();
    env.edit("reviewlore.yaml", "FORGE_TOKEN", "GH_TOKEN");
    env.edit(
        "reviewlore.yaml",
        &format!("{:?}", mock.clone_url()),
        &format!("http://{private_remote}/demo.git"),
    );
    env.set("GH_TOKEN", TOKEN);
    env.shell_script(
        "git-credential-ours",
        "echo username=me; echo \"password=$GH_TOKEN\"",
    );
    env.write("gitconfig", "[credential]\nhelper = ours\n");
    env.set("GIT_CONFIG_GLOBAL", env.path("gitconfig").to_str().unwrap());
    env.run("relo collect").exits(2);
    // It is "me:" and the token, in Base64.
    let login = "Basic bWU6ZHVtbXktdG9rZW4tMDEyMzQ1Njc4OQ==";
    assert!(logins.try_iter().flatten().any(|sent| sent == login));
}

#[test]
fn redirects_and_links_are_followed_only_within_the_origin() {
    for platform in PLATFORMS {
        let mock = Mock::plain(platform, [1]);
        let elsewhere = Mock::plain(platform, [1]);
        mock.fault(|request, _| {
            if request.url.query().is_some() {
                return None;
            }
            let moved = format!("{}?moved", request.url.path());
            Some(Reply::new(307, "").header("location", moved))
        });
        mock.env().ok("relo collect").says("1 PR with 1 thread");

        let url = elsewhere.url.clone();
        mock.fault(move |request, _| {
            Some(Reply::new(307, "").header("location", format!("{url}{}", request.url.path())))
        });
        mock.env()
            .run("relo collect")
            .exits(2)
            .says("where no request is sent");
        if platform == Platform::GitLab {
            let next = Reply::new(200, "[]").header(
                "link",
                format!("<{}/api/v4/next>; rel=\"next\"", elsewhere.url),
            );
            mock.fault(move |request, _| {
                if request.url.path().ends_with("discussions") {
                    Some(next.clone())
                } else {
                    None
                }
            });
            mock.env()
                .run("relo collect")
                .exits(2)
                .says("where no request is sent");
        }
        assert!(elsewhere.requests().is_empty());
    }
}
