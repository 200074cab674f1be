//! From a repository's address to a rules file and an artifact, as docs/measure-a-reviewer.md and docs/publish.md have it.

use serde_json::json;

use super::mock::{BOT, Mock, On, PLATFORMS, Pr, REPO, TOKEN, Thread, Workflow};
use crate::artifact::moved;

#[test]
fn init_collect_run_export_and_verify_elsewhere() {
    for platform in PLATFORMS {
        let pr = |number: u64| {
            let mut pr = Pr::new(
                number,
                [Workflow::Squash, Workflow::Merge, Workflow::Rebase][number as usize % 3],
            );
            pr.threads.push(
                Thread::new(0, &format!("f{number}.txt"), On::New(1))
                    .by(BOT, "A bot's remark on this."),
            );
            pr
        };
        let mut mock = Mock::with(platform, (1..=5).map(pr));
        let mut env = mock.bare_env();
        let address = format!("{}/{REPO}", mock.url);
        // The mock serves no git, so the user's git config leads from its address to the real remote.
        env.write(
            "gitconfig",
            format!("[url {:?}]\ninsteadOf = {address}.git\n", mock.clone_url()),
        );
        env.set("GIT_CONFIG_GLOBAL", env.path("gitconfig").to_str().unwrap());
        env.ok(&format!(
            "relo init {address} --platform {} --backend relay",
            mock.name()
        ));
        env.write(".env", format!("TOKEN_127_0_0_1={TOKEN}\n"));
        for name in ["GITHUB_TOKEN", "GITLAB_TOKEN"] {
            env.set(name, "for-the-public-forge");
        }
        env.edit(
            "reviewlore.yaml",
            "collection:",
            "collection:\n  rate_limit_delay: 0",
        );

        // Only GitHub's bots have this ending.
        let collected = env.ok("relo collect").stdout.replace("[bot]", "");
        insta::allow_duplicates! { insta::assert_snapshot!(&collected[collected.find("## What").unwrap()..], @r#"
        ## What demo has to test on

        | Step               | Left out   | Count |
        | ------------------ | ---------- | ----: |
        | PRs                |            |     5 |
        | Threads            |            |    10 |
        | Kept threads       | by bots: 5 |     5 |
        | Tuning PRs         |            |     4 |
        | Test PRs           |            |     1 |
        | Testable revisions |            |     1 |
        | Reference comments |            |     1 |

        A model then drops the threads that ask for no change, so the cases can be fewer.

        ## Bots in demo

        - helper-app opened 5 threads in 5 PRs. To score it, add to `conditions`: {name: helper-app, author: "helper-app"}

        Next: relo run --backend live, which shows the cost and asks first
        "#); }
        env.record("relo run --backend live").exits(0);

        // A PR that is merged later adds a case, and the rules stay as they are.
        mock.add(&pr(6));
        env.ok("relo collect");
        let is_of_pr_6 = |asked: &crate::script::Asked| {
            assert!(asked.is(&asked.role, 6), "{}", asked.user);
            None
        };
        let run = env
            .record_with("relo run --backend live --json", is_of_pr_6)
            .exits(0)
            .json();
        assert_eq!(
            run["results"]["pooled"]["judge_recall"],
            json!({"generic": 0.5, "thorough": 0.5, "lore": 1.0})
        );

        env.ok("relo export rules REVIEW.md --cite")
            .says("demo/lore has 1 rule.");
        assert!(env.read("REVIEW.md").contains("(PRs 1, 2, 3, 4)"));
        // A repository that is public on a self-hosted forge may be visible only to the staff.
        env.run("relo export artifact paper")
            .exits(2)
            .says("Not known to be public: demo");
        env.ok("relo export artifact paper -y");
        let artifact = moved(&env, "paper");
        mock.fault(|_, _| panic!("the artifact called the forge"));
        drop((env, mock));

        assert_eq!(
            artifact.ok("relo verify --json").json()["digest"],
            run["digest"]
        );
        let all: Vec<u8> = artifact.files(".").into_values().flatten().collect();
        assert!(!String::from_utf8_lossy(&all).contains(TOKEN));
    }
}
