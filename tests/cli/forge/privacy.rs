//! `--pseudonymize`

use serde_json::{Value, json};

use super::mock::*;

fn talkative(number: u64) -> Pr {
    let thread = Thread::new(0, &format!("f{number}.txt"), On::New(1));
    Pr {
        titles: vec!["As @reviewer-2 asked".to_owned(), "Ready".to_owned()],
        bodies: vec![
            "cc @onlooker-1".to_owned(),
            "Thanks, @Reviewer-1".to_owned(),
        ],
        threads: vec![
            thread
                .clone()
                .by("reviewer-1", "@author-1 add `@Override`, as in @scope/pkg"),
            thread.clone().by("author-1", "Is reviewer-1 right?"),
            thread.clone().by(BOT, "One"),
            thread.clone().by("listed-1", "Two"),
            thread.by(DELETED, "Three"),
        ],
        ..Pr::new(number, Workflow::Squash)
    }
}

#[test]
fn no_login_is_stored_and_later_runs_remember() {
    for platform in PLATFORMS {
        let mut mock = Mock::with(platform, [talkative(1)]);
        let env = mock.env();
        env.configure("filter: {bot_usernames: [Listed-1]}");
        env.ok("relo collect --pseudonymize");
        mock.add(&talkative(2));
        env.ok("relo collect");
        for pr in [env.pr(1), env.pr(2)] {
            let said = |thread: &Value| {
                json!(["author", "author_type", "body"].map(|field| &thread["comments"][0][field]))
            };
            let expected = json!([
                [
                    "person-1",
                    "user",
                    "@author add `@Override`, as in @scope/pkg"
                ],
                ["author", "user", "Is person-1 right?"],
                ["bot-1", "bot", "One"],
                ["bot-2", "bot", "Two"],
                ["ghost", null, "Three"],
            ]);
            assert_eq!(
                Value::from_iter(pr["review_threads"].as_array().unwrap().iter().map(said)),
                expected
            );
            assert_eq!(
                json!([pr["author"], pr["body"], pr["revisions"][0]["title"]]),
                json!(["author", "Thanks, @person-1", "As @person-2 asked"])
            );
        }
        let stored = String::from_utf8(env.files("data").into_values().flatten().collect())
            .unwrap()
            .to_lowercase();
        for login in ["author-1", "reviewer-", "onlooker", "listed-1", BOT] {
            assert!(!stored.contains(login), "{login}");
        }
    }
}

#[test]
fn the_two_kinds_are_never_mixed() {
    let mock = Mock::plain(Platform::GitHub, [1]);
    let env = mock.env();
    env.ok("relo collect");
    let before = env.files("data");
    env.run("relo collect --pseudonymize --force")
        .exits(2)
        .says("PRs with real logins");
    env.collection("pseudonymize: true");
    env.run("relo collect")
        .exits(2)
        .says("PRs with real logins");
    env.assert_files("data", &before);
    env.remove("data");
    env.ok("relo collect");
    assert_eq!(env.pr(1)["author"], "author");
}
