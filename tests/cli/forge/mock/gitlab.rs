//! GitLab's REST API.

use serde_json::{Value, json};

use super::pr::MERGE_HOUR;
use super::remote::Remote;
use super::{
    BOT, Commits, DELETED, OTHER, On, Pr, REPO, Reply, Request, SECRET, State, TOKEN, Thread,
    Workflow, time,
};

pub fn account(login: &str) -> Value {
    let id = login.bytes().fold(0_u32, |id, byte| {
        id.wrapping_mul(31).wrapping_add(byte.into())
    });
    json!({"id": id, "username": if login == DELETED { "ghost" } else { login }, "state": "active"})
}

/// GitLab moves a position to each later push for as long as its line survives. Lines are identified by their text.
fn position(thread: &Thread, commits: &Commits, remote: &Remote) -> Value {
    let viewed = remote.viewed(commits, thread);
    let written = commits.heads[thread.push];
    let text = |commit, line: u32| {
        remote
            .file(commit, &thread.path)
            .lines()
            .nth(line as usize - 1)
            .unwrap()
            .to_owned()
    };
    let find = |commit, text: &str| {
        remote
            .file(commit, &thread.path)
            .lines()
            .position(|line| line == text)
            .map(|index| index + 1)
    };
    let lines_at = |head| match thread.on {
        On::New(line) => Some((None, Some(find(head, &text(written, line))?))),
        On::Old(line) => {
            let kept = find(head, &text(viewed, line));
            let was_kept = find(written, &text(viewed, line)).is_some();
            if kept.is_some() == was_kept {
                Some((Some(line), kept))
            } else {
                None
            }
        }
        _ => Some((None, None)),
    };
    let heads = commits.heads[thread.push..]
        .iter()
        .take(if thread.is_on_commit { 1 } else { usize::MAX });
    let (head, (old_line, new_line)) = heads
        .map_while(|head| Some((head, lines_at(*head)?)))
        .last()
        .unwrap();
    json!({
        "base_sha": viewed.to_string(), "start_sha": viewed.to_string(), "head_sha": head.to_string(),
        "old_path": thread.path, "new_path": thread.path, "old_line": old_line, "new_line": new_line,
        "position_type": if thread.on == On::File { "file" } else { "text" },
    })
}

pub fn describe(pr: &Pr, commits: &Commits, remote: &Remote) -> Value {
    let day = pr.number;
    let threads = || pr.threads.iter().filter(|thread| !thread.is_pending);
    let discussion = |(index, thread): (usize, &Thread)| {
        let position = (thread.on != On::Conversation).then(|| position(thread, commits, remote));
        let note = |(reply, (author, body)): (usize, &(&str, String))| {
            let mut note = json!({
                "id": index * 1000 + reply, "type": null, "body": body, "author": account(author), "system": false,
                "internal": false, "confidential": false,
                "created_at": time(day, 2 * thread.push + 1).replace('Z', ".000Z"),
            });
            if let Some(position) = &position {
                note["type"] = json!("DiffNote");
                note["position"] = position.clone();
                note["resolved"] = json!(true);
            }
            note
        };
        json!({"id": format!("{index:040x}"), "notes": Value::from_iter(thread.comments.iter().enumerate().map(note))})
    };
    let rename = |(index, titles): (usize, &[String])| {
        let body = format!(
            "changed title from **{{-{}-}}** to **{{+{}+}}**",
            titles[0], titles[1]
        );
        let note = json!({"id": index, "body": body, "author": account(pr.author), "system": true, "created_at": time(day, 2 * index + 2)});
        json!({"id": format!("rename-{index}"), "notes": [note]})
    };
    let version = |(index, head): (usize, &git2::Oid)| {
        json!({
            "id": index, "head_commit_sha": head.to_string(),
            "base_commit_sha": commits.base.to_string(), "created_at": time(day, 2 * index),
        })
    };
    let pushed = |push: usize| {
        let id = commits.heads[push].to_string();
        let date = time(day, 2 * push);
        json!({"id": id, "authored_date": date, "committed_date": date, "message": pr.message})
    };
    let closed = pr
        .closes
        .iter()
        .map(|iid| json!({"id": iid + 9000, "iid": iid, "project_id": 1}));
    let merged_by = |workflow| (pr.workflow == workflow).then(|| commits.merged.to_string());
    json!({
        "iid": pr.number, "title": pr.titles.last(), "description": pr.bodies.last(), "author": account(pr.author),
        "state": "merged", "merged_at": time(day, MERGE_HOUR), "updated_at": pr.updated_at(), "target_branch": "main",
        "sha": commits.last().to_string(), "merge_commit_sha": merged_by(Workflow::Merge), "squash_commit_sha": merged_by(Workflow::Squash),
        "user_notes_count": threads().map(|thread| thread.comments.len()).sum::<usize>(),
        "diff_refs": {"base_sha": commits.base.to_string()},
        "discussions": Value::from_iter(threads().enumerate().map(discussion).chain(pr.titles.windows(2).enumerate().map(rename))),
        "versions": Value::from_iter(commits.heads.iter().enumerate().rev().map(version)),
        "project_id": 1, "created_at": time(day, 1).replace('Z', ".000Z"),
        "commits": Value::from_iter(pr.kept_pushes().rev().map(pushed)),
        "web_url": format!("https://example.com/{REPO}/-/merge_requests/{day}"), "labels": pr.labels,
        "closes_issues": Value::from_iter(closed.chain([json!({"id": "TRACKER-1", "title": "From an outside tracker"})])),
    })
}

/// These lists of a merge request have endpoints of their own.
const LISTS: [&str; 4] = ["discussions", "versions", "commits", "closes_issues"];

fn without(mr: &Value, fields: &[&str]) -> Value {
    mr.as_object()
        .unwrap()
        .iter()
        .filter(|(name, _)| !fields.contains(&name.as_str()))
        .map(|(name, value)| (name, value.clone()))
        .collect()
}

fn page(request: &Request, all: &[Value], max_size: usize) -> Reply {
    let number = |name, default| {
        request
            .parameter(name)
            .map_or(default, |value| value.parse::<usize>().unwrap())
    };
    let page = number("page", 1);
    let size = number("per_page", 20).min(max_size);
    let reply = Reply::new(
        200,
        Value::from_iter(all.iter().skip((page - 1) * size).take(size).cloned()),
    );
    let link = |page: usize, relation: &str| {
        let mut url = request.url.clone();
        let others = request.url.query_pairs().filter(|(name, _)| name != "page");
        url.query_pairs_mut()
            .clear()
            .extend_pairs(others)
            .append_pair("page", &page.to_string());
        format!("<{url}>; rel=\"{relation}\"")
    };
    if page * size < all.len() {
        let links = format!("{}, {}", link(1, "first"), link(page + 1, "next"));
        reply.header("link", links).header("x-next-page", page + 1)
    } else {
        reply
            .header("link", link(1, "first"))
            .header("x-next-page", "")
    }
}

pub fn answer(state: &State, request: &Request) -> Reply {
    let token = request.headers.get("authorization");
    if token.is_some_and(|token| *token != format!("Bearer {TOKEN}")) {
        return Reply::new(401, json!({"message": "401 Unauthorized"}));
    }
    let mut project = json!({"id": 1, "path_with_namespace": REPO, "star_count": 1200});
    if token.is_some() {
        project["visibility"] = json!(if state.is_public {
            "public"
        } else {
            "internal"
        });
        for part in ["repository", "merge_requests", "issues"] {
            let is_closed = state.for_members.contains(&part);
            project[format!("{part}_access_level")] =
                json!(if is_closed { "private" } else { "enabled" });
        }
    }
    let not_found = Reply::new(404, json!({"message": "404 Project Not Found"}));
    let path: Vec<&str> = request
        .url
        .path()
        .trim_start_matches("/api/v4/")
        .split('/')
        .collect();
    match path[..] {
        ["users", _] if token.is_none() => {
            Reply::new(403, json!({"message": "403 Forbidden - Not authorized!"}))
        }
        ["users", id] => Reply::new(
            200,
            json!({"bot": account(BOT)["id"] == id.parse::<u32>().unwrap()}),
        ),
        ["projects"] => {
            let is_rust = request
                .parameter("with_programming_language")
                .is_some_and(|language| language == "rust");
            let projects = if is_rust { vec![project] } else { Vec::new() };
            page(request, &projects, 100)
        }
        ["projects", name, "issues", iid, ref rest @ ..] => {
            let repo = name.replace("%2F", "/");
            let number = iid.parse().unwrap();
            let found = state
                .issues
                .iter()
                .find(|issue| (issue.repo, issue.number) == (&repo, number));
            let Some((issue, notes)) = found.map(|issue| issue.on_gitlab()) else {
                return not_found;
            };
            if rest == ["notes"] {
                page(request, &notes, 100)
            } else {
                Reply::new(200, issue)
            }
        }
        ["projects", name] if [OTHER, SECRET].contains(&name.replace("%2F", "/").as_str()) => {
            let name = name.replace("%2F", "/");
            Reply::new(
                200,
                json!({
                    "path_with_namespace": name, "visibility": if name == OTHER { "public" } else { "private" },
                    "issues_access_level": project["issues_access_level"],
                }),
            )
        }
        ["projects", name, ..]
            if name != REPO.replace('/', "%2F") || token.is_none() && !state.is_public =>
        {
            not_found
        }
        ["projects", _, "merge_requests", _, "discussions"] if token.is_none() => {
            Reply::new(401, json!({"message": "401 Unauthorized"}))
        }
        ["projects", _] => Reply::new(200, project),
        ["projects", _, "merge_requests"] => {
            assert!(
                request
                    .url
                    .query()
                    .unwrap()
                    .contains("state=merged&order_by=updated_at&sort=desc")
            );
            let mut all: Vec<_> = state
                .prs
                .iter()
                .map(|mr| without(mr, &[&LISTS[..], &["diff_refs"]].concat()))
                .collect();
            all.sort_by(|a, b| b["updated_at"].as_str().cmp(&a["updated_at"].as_str()));
            page(request, &all, state.page_size)
        }
        ["projects", _, "merge_requests", iid, ref rest @ ..] => {
            let Some(mr) = state
                .prs
                .iter()
                .find(|mr| mr["iid"] == iid.parse::<u64>().unwrap())
            else {
                return not_found;
            };
            match rest.first() {
                Some(list) => page(request, mr[list].as_array().unwrap(), 100),
                None => Reply::new(200, without(mr, &LISTS)),
            }
        }
        _ => not_found,
    }
}
