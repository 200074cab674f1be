//! Replies that a forge gives behind a proxy, under an organisation's SAML rule, or in error.

use serde_json::{Value, json};

use super::mock::*;

fn saml_error(path: Value) -> Value {
    json!({
        "type": "FORBIDDEN", "path": path, "extensions": {"saml_failure": true},
        "message": "Resource protected by organization SAML enforcement.",
    })
}

/// Makes the mock answer `operation` with its usual reply, as `change` leaves it.
fn change_reply(mock: &Mock, operation: &'static str, change: impl FnOnce(&mut Value)) {
    let requests = mock.requests();
    let is_wanted = move |request: &Request| request.body["operationName"] == operation;
    let mut reply = mock.graphql(&requests.into_iter().find(is_wanted).unwrap().body);
    change(&mut reply);
    mock.fault(move |request, _| is_wanted(request).then(|| Reply::new(200, &reply)));
}

#[test]
fn a_forbidden_issue_is_passed_over_and_counted_but_a_forbidden_commit_is_an_error() {
    for list in ["closingIssuesReferences", "commits"] {
        let pr = Pr {
            closes: vec![101, 102],
            ..Pr::new(1, Workflow::Squash)
        };
        let mock = Mock::with(Platform::GitHub, [pr]);
        mock.state().issues.extend([101, 102].map(Issue::new));
        let env = mock.env();
        env.collection("linked_issues: true");
        env.ok("relo collect");
        change_reply(&mock, "Links", |reply| {
            reply["data"]["found"]["pullRequest"][list]["nodes"][0] = Value::Null;
            reply["errors"] = json!([saml_error(json!([
                "found",
                "pullRequest",
                list,
                "nodes",
                0
            ]))]);
        });
        let collected = env.run("relo collect --force");
        if list == "commits" {
            collected.exits(2).says("SAML enforcement");
            continue;
        }
        collected
            .exits(0)
            .says("Not stored: 1 linked issue that the token may not read.");
        let issues = &env.pr(1)["closing"]["issues"];
        assert_eq!(issues.as_array().unwrap().len(), 1);
        assert_eq!(issues[0]["number"], 102);
    }
}

#[test]
fn a_forbidden_search_result_is_passed_over_and_counted() {
    let mock = Mock::plain(Platform::GitHub, [1]);
    let env = mock.bare_env();
    let survey = format!(
        "relo survey --language rust --url {} --token-env FORGE_TOKEN --json",
        mock.url
    );
    let whole = env.ok(&survey).json();
    change_reply(&mock, "MostStarred", |reply| {
        let nodes = reply["data"]["found"]["nodes"].as_array_mut().unwrap();
        nodes.insert(0, Value::Null);
        reply["errors"] = json!([saml_error(json!(["found", "nodes", 0]))]);
    });
    assert_eq!(
        env.ok(&survey).says("passed over 1 search result").json(),
        json!({"repositories": whole["repositories"], "withheld": 1})
    );
}

#[test]
fn gitlabs_page_number_counts_where_its_link_names_another_origin() {
    let mock = Mock::plain(Platform::GitLab, [1]);
    let elsewhere = Mock::plain(Platform::GitLab, [1]);
    let link = format!(
        "<{}/api/v4/discussions?page=2>; rel=\"next\"",
        elsewhere.url
    );
    mock.fault(move |request, prs| {
        if !request.url.path().ends_with("discussions") {
            return None;
        }
        Some(match request.parameter("page") {
            None => Reply::new(200, "[]")
                .header("Link", &link)
                .header("X-Next-Page", 2),
            Some(_) => Reply::new(200, &prs[0]["discussions"]).header("X-Next-Page", ""),
        })
    });
    mock.env().ok("relo collect").says("1 PR with 1 thread");
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn gitlab_may_not_tell_which_accounts_are_bots() {
    let mock = Mock::plain(Platform::GitLab, [1]);
    mock.fault(|request, _| {
        request
            .url
            .path()
            .contains("/users/")
            .then(|| Reply::new(403, "{}"))
    });
    mock.env()
        .ok("relo collect")
        .says("1 PR with 1 thread")
        .says("whether they are bots");
}

#[test]
fn a_reply_without_end_is_refused_and_not_asked_for_again() {
    for platform in PLATFORMS {
        let mock = Mock::plain(platform, [1]);
        // With this encoding, the size is not known until the body has come.
        let mebibyte = format!("100000\r\n{}\r\n", " ".repeat(1 << 20));
        mock.fault(move |_, _| {
            Some(Reply::new(200, mebibyte.repeat(129)).header("transfer-encoding", "chunked"))
        });
        let refused = mock.env().run("relo collect").exits(4).says("over 128 MiB");
        assert!(!refused.stderr.contains("run the command again"));
        assert_eq!(mock.requests().len(), 1);
    }
}
