//! GitHub's GraphQL API.

use git2::Oid;
use serde_json::{Value, json};

use super::graphql::Query;
use super::pr::MERGE_HOUR;
use super::remote::Remote;
use super::{
    BOT, Commits, DELETED, Issue, OTHER, On, Pr, REPO, Reply, Request, SECRET, State, TOKEN,
    Thread, time,
};

pub fn account(login: &str) -> Value {
    if login == DELETED {
        return Value::Null;
    }
    let kind = if login == BOT { "Bot" } else { "User" };
    json!({"__typename": kind, "login": login})
}

fn commit(id: Oid) -> Value {
    json!({"oid": id.to_string()})
}

pub fn describe(pr: &Pr, commits: &Commits, remote: &Remote) -> Value {
    let day = pr.number;
    let thread = |(index, thread): (usize, &Thread)| {
        // A comment on a whole file claims line 1.
        let line = match thread.on {
            On::New(line) | On::Old(line) => line,
            On::File | On::Conversation => 1,
        };
        let hunk = remote.hunk(commits, thread);
        let is_outdated = thread.push + 1 < pr.pushes.len();
        let comment = |(reply, (author, body)): (usize, &(&str, String))| {
            json!({
                "id": format!("PRRC_{day}_{index}_{reply}"), "author": account(author), "body": body,
                "createdAt": time(day, 2 * thread.push + 1), "state": if thread.is_pending { "PENDING" } else { "SUBMITTED" },
                "outdated": is_outdated, "diffHunk": hunk, "originalLine": line, "originalStartLine": null,
                "originalCommit": commit(commits.heads[thread.push]), "commit": commit(commits.last()),
                "line": (!is_outdated).then_some(line), "startLine": null, "minimizedReason": null,
            })
        };
        json!({
            "__typename": "PullRequestReviewThread", "id": format!("PRRT_{day}_{index}"), "path": thread.path,
            "isResolved": is_outdated, "isOutdated": is_outdated, "isCollapsed": is_outdated,
            "diffSide": if matches!(thread.on, On::Old(_)) { "LEFT" } else { "RIGHT" }, "startDiffSide": null,
            "subjectType": if thread.on == On::File { "FILE" } else { "LINE" },
            "comments": Value::from_iter(thread.comments.iter().enumerate().map(comment)),
        })
    };
    let edit = |(index, body)| json!({"id": index, "editedAt": time(day, 2 * index), "deletedAt": null, "diff": body});
    let rename = |(index, titles): (usize, &[String])| {
        json!({
            "__typename": "RenamedTitleEvent", "id": index,
            "createdAt": time(day, 2 * index + 2), "previousTitle": titles[0],
        })
    };
    let pushed = |push: usize| {
        let oid = commits.heads[push].to_string();
        let date = time(day, 2 * push);
        json!({"id": push, "commit": {"oid": oid, "authoredDate": date, "committedDate": date, "message": pr.message}})
    };
    let closed =
        |number| json!({"id": number, "number": number, "repository": {"nameWithOwner": REPO}});
    let parents = Value::from_iter(remote.parents(commits.merged).into_iter().map(commit));
    let inline_threads = pr
        .threads
        .iter()
        .filter(|thread| thread.on != On::Conversation);
    // GitHub lists no edits for a body that was never edited.
    let edits = if pr.bodies.len() > 1 {
        Value::from_iter(pr.bodies.iter().enumerate().rev().map(edit))
    } else {
        json!([])
    };
    json!({
        "__typename": "PullRequest", "id": format!("PR_{day}"), "number": pr.number, "author": account(pr.author),
        "title": pr.titles.last(), "body": pr.bodies.last(), "mergedAt": time(day, MERGE_HOUR), "updatedAt": pr.updated_at(),
        "baseRefName": "main", "baseRefOid": commits.base.to_string(), "headRefOid": commits.last().to_string(),
        "mergeCommit": {"oid": commits.merged.to_string(), "parents": parents},
        "reviewThreads": Value::from_iter(inline_threads.enumerate().map(thread)),
        "userContentEdits": edits,
        "timelineItems": Value::from_iter(pr.titles.windows(2).enumerate().map(rename)),
        "createdAt": time(day, 1), "commits": Value::from_iter(pr.kept_pushes().map(pushed)),
        "url": format!("https://example.com/{REPO}/pull/{day}"),
        "labels": Value::from_iter(pr.labels.iter().map(|name| json!({"id": name, "name": name}))),
        "closingIssuesReferences": Value::from_iter(pr.closes.iter().map(closed)),
    })
}

pub fn answer(state: &State, request: &Request) -> Reply {
    if request.url.path() != "/api/graphql" {
        return Reply::new(404, json!({"message": "Not Found"}));
    }
    if request.headers.get("authorization") != Some(&format!("Bearer {TOKEN}")) {
        return Reply::new(401, json!({"message": "Bad credentials", "status": "401"}));
    }
    Reply::new(200, reply(state, &request.body))
}

pub fn reply(state: &State, request: &Value) -> Value {
    let repository = json!({
        "__typename": "Repository", "id": "R_1", "nameWithOwner": REPO, "stargazerCount": 1200, "pageSize": state.page_size,
        "visibility": if state.is_public { "PUBLIC" } else { "INTERNAL" }, "primaryLanguage": {"name": "Python"},
    });
    let issues: Vec<Value> = state.issues.iter().map(Issue::on_github).collect();
    let resolve = |parent: &Value, field: &str, arguments: &Value| {
        let threads = state
            .prs
            .iter()
            .flat_map(|pr| pr["reviewThreads"].as_array().unwrap());
        let found = match field {
            "repository" => {
                let name = format!(
                    "{}/{}",
                    arguments["owner"].as_str()?,
                    arguments["name"].as_str()?
                );
                return Some(if name == REPO {
                    Ok(repository.clone())
                } else if [OTHER, SECRET].contains(&name.as_str()) {
                    Ok(
                        json!({"nameWithOwner": name, "visibility": if name == OTHER { "PUBLIC" } else { "PRIVATE" }}),
                    )
                } else {
                    Err(format!("Repository with the name '{name}'"))
                });
            }
            "search" => {
                let is_rust = arguments["query"].as_str()?.contains("language:\"rust\"");
                Some(if is_rust {
                    json!([repository])
                } else {
                    json!([])
                })
            }
            "pullRequest" => state
                .prs
                .iter()
                .find(|pr| pr["number"] == arguments["number"])
                .cloned(),
            "issueOrPullRequest" => {
                let issues = issues
                    .iter()
                    .filter(|issue| issue["repo"] == parent["nameWithOwner"]);
                issues
                    .chain(&state.prs)
                    .find(|node| node["number"] == arguments["number"])
                    .cloned()
            }
            "node" => state
                .prs
                .iter()
                .chain(threads)
                .chain(&issues)
                .find(|node| node["id"] == arguments["id"])
                .cloned(),
            "pullRequests" => {
                assert_eq!(
                    arguments["orderBy"],
                    json!({"direction": "DESC", "field": "UPDATED_AT"})
                );
                let mut prs = state.prs.clone();
                prs.sort_by(|a, b| b["updatedAt"].as_str().cmp(&a["updatedAt"].as_str()));
                Some(prs.into())
            }
            _ => return None,
        };
        Some(found.ok_or(field.to_owned()))
    };
    match Query::parse(request).answer(&resolve) {
        Ok(data) => json!({"data": data}),
        Err(what) => {
            json!({"data": {"found": null}, "errors": [{"type": "NOT_FOUND", "message": format!("Could not resolve to a {what}.")}]})
        }
    }
}
