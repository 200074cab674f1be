//! `collect` for a golden set.

use super::mock::{Mock, PLATFORMS, Platform, REPO};

#[test]
fn it_fetches_the_prs_of_a_golden_set_from_the_forge_that_the_config_names() {
    for platform in PLATFORMS {
        let mock = Mock::plain(platform, 1..=2);
        let mut env = mock.bare_env();
        let url = &mock.url;
        env.write(
            "gitconfig",
            format!(
                "[url {:?}]\ninsteadOf = {url}/{REPO}.git\n",
                mock.clone_url()
            ),
        );
        env.set("GIT_CONFIG_GLOBAL", env.path("gitconfig").to_str().unwrap());
        let kind = if platform == Platform::GitHub {
            "pull"
        } else {
            "-/merge_requests"
        };
        let rows: String = [1, 2, 9]
            .map(|number| format!("{url}/{REPO}/{kind}/{number},A line is flawed.\n"))
            .concat();
        env.write(
            "golden.csv",
            format!("url,comment\n{rows}by name,Another.\n"),
        );
        env.ok("relo import golden golden.csv --project ours");
        env.run("relo collect")
            .exits(4)
            .says("to fetch from there, give the project `url: ");
        assert!(mock.requests().is_empty());

        env.configure(&format!(
            "    url: {url}\n    token_env: FORGE_TOKEN\n    conditions: [generic]"
        ));
        env.configure("agent: relay\ncollection: {rate_limit_delay: 0}");
        env.run("relo collect")
            .exits(4)
            .says("2 PRs fetched, 0 already here, 1 without a URL, 1 failed")
            .says("example__demo-9: PR 9");
        let change = env.json("data/ours/1_imported/cases/example__demo-2.json")["change"].clone();
        assert_eq!(change["head_sha"], mock.commits[1].last().to_string());
        assert!(
            change["diff"]
                .as_str()
                .unwrap()
                .ends_with("@@ -0,0 +1 @@\n+fixed 2\n")
        );
        env.ok("relo import golden golden.csv --project ours");
        env.run("relo collect")
            .says("0 PRs fetched, 2 already here");
        env.run("relo review --backend live")
            .exits(4)
            .says("waiting for answers to 2 requests");
        assert_eq!(
            env.read(&format!(
                "relay/checkouts/{}/f2.txt",
                change["tree"].as_str().unwrap()
            )),
            "fixed 2\n"
        );
    }
}

#[test]
fn it_fetches_the_commits_that_a_record_names_though_their_pr_went_on() {
    for has_folder_of_clones in [false, true] {
        let mock = Mock::plain(Platform::GitHub, 1..=1);
        let mut env = mock.bare_env();
        let url = &mock.url;
        let rewrite = format!(
            "[url {:?}]\ninsteadOf = {url}/{REPO}.git\n",
            mock.clone_url()
        );
        env.write("gitconfig", rewrite);
        env.set("GIT_CONFIG_GLOBAL", env.path("gitconfig").to_str().unwrap());
        let mut clone = "subject-repos/ours".to_owned();
        if has_folder_of_clones {
            git2::Repository::init_bare(env.path(&format!("{clone}/example__other"))).unwrap();
            clone += "/example__demo";
        }
        let remote = git2::Repository::open(mock.clone_url()).unwrap();
        let last = remote.find_commit(mock.commits[0].last()).unwrap();
        let reviewed = last.parent_id(0).unwrap();
        let csv = format!("url,commit,comment\n{url}/{REPO}/pull/1,{reviewed},A line is flawed.\n");
        env.write("golden.csv", csv);
        env.ok("relo import golden golden.csv --project ours")
            .says("fetch them with `relo collect ours`");
        env.configure(&format!("    url: {url}\n    token_env: FORGE_TOKEN"));

        env.ok("relo collect").says("1 PR fetched");
        let path = "data/ours/1_imported/cases/example__demo-1.json";
        let fetched = env.json(path);
        assert_eq!(fetched["change"]["head_sha"], reviewed.to_string());
        assert!(env.path(&format!("{clone}/HEAD")).exists());
        env.ok("relo collect --force")
            .says("0 PRs fetched, 1 already here");
        env.ok("relo import golden golden.csv --project ours");
        assert_eq!(env.json(path), fetched);
    }
}

#[test]
fn a_case_with_a_mistyped_address_fails_alone() {
    let env = crate::env::Env::empty();
    env.write(
        "golden.csv",
        "url,comment\nhttps://example.invalid:port/a/b/pull/1,A line is flawed.\nby name,Another.\n",
    );
    env.ok("relo import golden golden.csv --project ours");
    env.run("relo collect --dry-run")
        .exits(4)
        .says("1 without a URL, 1 failed")
        .says("a__b-1: https://example.invalid:port is not the address of a forge");
}
