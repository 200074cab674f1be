//! Whatever goes wrong, a run ends in complete data or a clear error.

use serde_json::json;

use super::mock::*;

const FILE: &str = "data/demo/1_collected/pr_1.json";

fn graphql_error(kind: &str, message: &str) -> Reply {
    Reply::new(
        200,
        json!({"data": {"found": null}, "errors": [{"type": kind, "message": message}]}),
    )
}

/// Marks a reply as out of quota. The forge's clock is decades behind ours, and by it the quota resets at once.
fn exhausted(reply: Reply, prefix: &str) -> Reply {
    let reply = reply
        .header("date", "Sun, 09 Sep 2001 01:46:40 GMT")
        .header(&format!("{prefix}ratelimit-remaining"), 0);
    reply.header(&format!("{prefix}ratelimit-reset"), 1_000_000_000)
}

#[test]
fn rate_limits_and_transient_failures_end_in_the_same_data() {
    use Platform::*;
    let secondary = json!({"message": "You have exceeded a secondary rate limit."});
    let limit = |seconds| format!("is reached; trying again in {seconds} s");
    for (platform, reply, says) in [
        (
            GitHub,
            exhausted(graphql_error("RATE_LIMITED", "Exceeded"), "x-"),
            limit(1),
        ),
        (GitHub, exhausted(Reply::new(403, "{}"), "x-"), limit(1)),
        (
            GitHub,
            Reply::new(403, "{}").header("retry-after", 1),
            limit(1),
        ),
        (GitHub, Reply::new(403, secondary), limit(0)),
        (
            GitHub,
            graphql_error("", "You have exceeded a secondary rate limit."),
            limit(0),
        ),
        (
            GitHub,
            Reply::new(502, "<html>"),
            "answered 502 Bad Gateway".to_owned(),
        ),
        (
            GitHub,
            graphql_error("SERVICE_UNAVAILABLE", "Later"),
            "answered: Later".to_owned(),
        ),
        (
            GitLab,
            Reply::new(429, "Retry later")
                .header("retry-after", 1)
                .header("ratelimit-remaining", 9),
            limit(1),
        ),
        (GitLab, exhausted(Reply::new(429, ""), ""), limit(1)),
        (
            GitLab,
            Reply::new(502, ""),
            "answered 502 Bad Gateway".to_owned(),
        ),
        (
            GitLab,
            Reply::new(200, r#"{"iid": 1, "tit"#),
            "is not JSON".to_owned(),
        ),
    ] {
        let mock = Mock::plain(platform, [1]);
        let clean = mock.env();
        let env = mock.env();
        clean.ok("relo collect");
        let mut once = Some(reply);
        mock.fault(move |request, _| once.take_if(|_| request.fetches(1)));
        env.ok("relo collect").says(&says);
        assert_eq!(env.read(FILE), clean.read(FILE));
    }
}

fn long_pr() -> Pr {
    let pr = Pr::new(1, Workflow::Squash);
    Pr {
        threads: vec![pr.threads[0].clone(); 120],
        ..pr
    }
}

#[test]
fn a_heavy_query_shrinks() {
    for reply in [
        Reply::new(502, ""),
        graphql_error("RESOURCE_LIMITS_EXCEEDED", "Too much"),
    ] {
        let mock = Mock::with(Platform::GitHub, [long_pr()]);
        mock.fault(move |request, _| {
            (request.body["variables"]["size"].as_u64() > Some(7)).then(|| reply.clone())
        });
        mock.env().ok("relo collect").says("1 PR with 120 threads");
    }
}

#[test]
fn a_later_page_that_fails_leaves_no_file() {
    use Platform::*;
    let page = |has_next| json!({"found": {"page": {"pageInfo": {"hasNextPage": has_next, "endCursor": null}, "nodes": []}}});
    for (platform, reply, says) in [
        (GitHub, Reply::new(502, ""), "answered 502"),
        (
            GitHub,
            Reply::new(
                200,
                json!({"data": page(false), "errors": [{"message": "Partly"}]}),
            ),
            "answered: Partly",
        ),
        (
            GitHub,
            Reply::new(200, json!({"data": page(true)})),
            "a list goes on, but not where",
        ),
        (
            GitHub,
            Reply::new(200, json!({"data": null})),
            "is not as expected",
        ),
        (
            GitHub,
            graphql_error("RATE_LIMITED", "Exceeded"),
            "does not lift in time",
        ),
        (GitLab, Reply::new(500, ""), "answered 500"),
        (
            GitLab,
            Reply::new(429, "").header("retry-after", 99_999),
            "does not lift in time",
        ),
        (
            GitLab,
            Reply::new(200, "[]").header("x-next-page", 2),
            "lead in a circle",
        ),
    ] {
        let mock = Mock::with(platform, [long_pr()]);
        let is_later = |request: &Request| {
            request.body["operationName"] == "MoreThreads" || request.parameter("page").is_some()
        };
        mock.fault(move |request, _| is_later(request).then(|| reply.clone()));
        let env = mock.env();
        env.run("relo collect").exits(4).says(says);
        assert_eq!(env.pr_numbers(), [0; 0]);
        assert_eq!(env.collection_record()["status"], json!("incomplete"));
    }
}

#[test]
fn a_pr_that_always_fails_can_be_skipped_and_a_deleted_file_is_fetched_again() {
    let mock = Mock::plain(Platform::GitHub, 1..=4);
    mock.fault(|request, _| request.fetches(3).then(|| Reply::new(502, "")));
    let env = mock.env();
    env.run("relo collect").exits(4).says("`skip_prs`");
    env.configure("    skip_prs: [3]");
    env.ok("relo collect");
    assert_eq!(env.pr_numbers(), [1, 2, 4]);

    env.collection("target_mrs: 1");
    env.remove("data/demo/1_collected/pr_2.json");
    env.ok("relo collect");
    assert_eq!(env.pr_numbers(), [1, 2, 4]);
}

#[test]
fn a_revision_that_was_reviewed_against_another_branch_is_lost() {
    let mock = Mock::plain(Platform::GitHub, 1..=2);
    for (index, hour) in [(0, 0), (1, 5)] {
        let event = json!({"__typename": "BaseRefChangedEvent", "id": 1, "createdAt": time(index as u64 + 1, hour)});
        mock.state().prs[index]["timelineItems"] = json!([event]);
    }
    let env = mock.env();
    env.ok("relo collect").says("Lost: 1 revision");
    assert_eq!(
        [1, 2].map(|number| env.pr(number)["revisions"].as_array().unwrap().len()),
        [1, 0]
    );
}
