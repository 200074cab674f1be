//! `relo survey`

use super::mock::*;

#[test]
fn only_threads_that_another_person_opened_count() {
    for platform in PLATFORMS {
        let mut prs = [1, 2].map(|number| Pr::new(number, Workflow::Squash));
        prs[0].threads.extend([
            Thread::new(0, "f1.txt", On::File),
            Thread::new(0, "", On::Conversation),
        ]);
        prs[1].threads = [BOT, "author-1"]
            .map(|author| Thread::new(0, "f2.txt", On::File).by(author, "Hm"))
            .into();
        let mock = Mock::with(platform, prs.into_iter().chain([Pr::unreviewed(3)]));
        mock.state().page_size = 2;
        let mut env = mock.bare_env();
        env.set("GH_ENTERPRISE_TOKEN", TOKEN);
        env.shell_script("glab", &format!("echo {TOKEN}"));
        let survey = |more: &str| {
            env.run(&format!(
                "relo survey --platform {} --url {} {more}",
                mock.name(),
                mock.url
            ))
        };
        insta::allow_duplicates! {
            insta::assert_snapshot!(survey("--language rust --limit 5"), @"
            | Repository   | Stars | Sampled PRs | Reviewed PRs | Human threads |
            | ------------ | ----: | ----------: | -----------: | ------------: |
            | example/demo |  1200 |           3 |            1 |             2 |

            A PR counts as reviewed if a person other than its author opened an inline thread.
            [stderr]
            [1/1] example/demo
            [exit 0]
            ");
        }
        survey("--language rsut")
            .exits(2)
            .says("no repository in `rsut`");

        mock.fault(|request, _| request.fetches(1).then(|| Reply::new(403, "Closed")));
        let failed = survey("--language rust --json")
            .exits(4)
            .says("example/demo is left out");
        assert_eq!(failed.json(), serde_json::json!({"repositories": []}));
    }
}
