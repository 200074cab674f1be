//! GraphQL over the API: errors inside a 200 are errors, heavy queries shrink, and lists are read to their end.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::GitHub;
use crate::error::Result;
use crate::source::forge::api::{Attempts, Reply, RequestFailure, incomplete};

const QUERIES: &str = include_str!("queries.graphql");
/// Threads and their comments multiply, and this keeps a query at one point of the quota.
pub const PAGE_SIZE: usize = 50;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Connection<T> {
    page_info: PageInfo,
    pub nodes: Vec<T>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

#[derive(Deserialize)]
pub struct Paged<T> {
    pub page: Connection<T>,
}

#[derive(Deserialize)]
struct Answer {
    #[serde(default)]
    data: Value,
    errors: Option<Vec<Problem>>,
}

#[derive(Deserialize)]
struct Problem {
    #[serde(rename = "type")]
    kind: Option<String>,
    message: String,
    /// The fields and list positions that lead to what failed.
    path: Option<Vec<Value>>,
}

impl Problem {
    /// Whether one issue or search result is closed to the token, as by an organisation's SAML rule. Its node is
    /// then null, and the rest of the reply is good. In any other list, a missing node would be missing data.
    fn withholds_one_node(&self, operation: &str) -> bool {
        let list = match operation {
            "Links" => "closingIssuesReferences",
            "MoreClosedIssues" => "page",
            "MostStarred" => "found",
            _ => return false,
        };
        let path = self.path.as_deref().unwrap_or_default();
        let is_node =
            |steps: &[Value]| steps[0] == list && steps[1] == "nodes" && steps[2].is_u64();
        self.kind.as_deref() == Some("FORBIDDEN") && path.windows(3).any(is_node)
    }
}

impl<T> Connection<T> {
    /// Where the list goes on. `after` is where this page began.
    pub fn next(&self, after: Option<&str>) -> Result<Option<String>> {
        if !self.page_info.has_next_page {
            return Ok(None);
        }
        match &self.page_info.end_cursor {
            Some(cursor) if Some(cursor.as_str()) != after => Ok(Some(cursor.clone())),
            _ => Err(incomplete("GitHub says that a list goes on, but not where")),
        }
    }
}

impl GitHub<'_> {
    /// Runs an operation of queries.graphql, and reads the field that it names `found`.
    pub(super) async fn query<T: DeserializeOwned>(
        &self,
        operation: &str,
        variables: Value,
    ) -> Result<T> {
        self.query_or_null(operation, variables, &[]).await
    }

    /// An error of one of the kinds in `absent` gives null.
    pub(super) async fn query_or_null<T: DeserializeOwned>(
        &self,
        operation: &str,
        mut variables: Value,
        absent: &[&str],
    ) -> Result<T> {
        let mut attempts = Attempts::default();
        let mut size = self.page_size.get();
        loop {
            if operation != "Repository" {
                variables["size"] = size.into();
            }
            let body =
                json!({"query": QUERIES, "operationName": operation, "variables": variables});
            let reply = self.api.send(self.api.site.api(), Some(&body)).await;
            let failure = match reply.and_then(|reply| self.read_found(&reply, operation, absent)) {
                Ok(found) => {
                    // The size grows back after each success, since one heavy PR should not slow all that follow.
                    let has_shrunk = size < self.page_size.get();
                    if !has_shrunk {
                        size = (size + size.div_ceil(4)).min(PAGE_SIZE);
                    }
                    self.page_size.set(size);
                    return Ok(found);
                }
                Err(failure) => failure,
            };
            if matches!(failure, RequestFailure::Transient(_)) {
                size = size.div_ceil(3);
            }
            self.api.back_off(failure, &mut attempts).await?;
        }
    }

    fn read_found<T: DeserializeOwned>(
        &self,
        reply: &Reply,
        operation: &str,
        absent: &[&str],
    ) -> Result<T, RequestFailure> {
        let Answer { mut data, errors } = self.api.read(reply)?;
        let mut problems = errors.into_iter().flatten();
        let first = problems.find(|problem| !problem.withholds_one_node(operation));
        let Some(Problem { kind, message, .. }) = first else {
            return self
                .api
                .typed(data.get_mut("found").map(Value::take).unwrap_or_default());
        };
        let problem = format!("{} answered: {message}", self.api.site.host());
        let mentions_limit = message.to_lowercase().contains("rate limit");
        Err(match kind.as_deref().unwrap_or_default() {
            kind if kind.starts_with("RATE_LIMIT") || mentions_limit => {
                RequestFailure::RateLimited(reply.wait())
            }
            kind if absent.contains(&kind) => return self.api.typed(Value::Null),
            "NOT_FOUND" => RequestFailure::Permanent(self.api.not_found(problem)),
            "FORBIDDEN" | "INSUFFICIENT_SCOPES" => {
                RequestFailure::Permanent(self.api.token.error(problem))
            }
            _ => RequestFailure::Transient(problem),
        })
    }

    /// All of a list below the node `id`, given its first page.
    pub(super) async fn all_pages<T: DeserializeOwned>(
        &self,
        first: Connection<T>,
        operation: &str,
        id: &str,
    ) -> Result<Vec<T>> {
        let mut next = first.next(None)?;
        let mut all = first.nodes;
        while let Some(after) = next {
            let Paged { page } = self
                .query(operation, json!({"id": id, "after": after}))
                .await?;
            next = page.next(Some(&after))?;
            all.extend(page.nodes);
        }
        Ok(all)
    }

    /// As [`Self::all_pages`], for a list that GitHub may give as null.
    pub(super) async fn all_pages_if_any<T: DeserializeOwned>(
        &self,
        first: Option<Connection<T>>,
        operation: &str,
        id: &str,
    ) -> Result<Vec<T>> {
        let Some(first) = first else {
            return Ok(Vec::new());
        };
        self.all_pages(first, operation, id).await
    }
}
