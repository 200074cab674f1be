//! GraphQL over the API: errors inside a 200 are errors, heavy queries shrink, and lists are read to their end.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::GitHub;
use crate::error::Result;
use crate::source::forge::api::{Attempts, Reply, Trouble, incomplete};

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
}

impl<T> Connection<T> {
    /// Where the list goes on. `after` is where this page began.
    pub fn next(&self, after: Option<&str>) -> Result<Option<String>> {
        match (&self.page_info.end_cursor, self.page_info.has_next_page) {
            (_, false) => Ok(None),
            (Some(cursor), true) if Some(cursor.as_str()) != after => Ok(Some(cursor.clone())),
            _ => Err(incomplete("GitHub says that a list goes on, but not where")),
        }
    }
}

impl GitHub<'_> {
    /// What an operation gives as `found`.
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
        let (mut attempts, mut size) = (Attempts::default(), self.size.get());
        loop {
            if operation != "Repository" {
                variables["size"] = size.into();
            }
            let body =
                json!({"query": QUERIES, "operationName": operation, "variables": variables});
            let reply = self.api.send(self.api.site.api(), Some(&body)).await;
            let trouble = match reply.and_then(|it| self.found(&it, absent)) {
                Ok(found) => {
                    // One heavy PR should not slow all that follow.
                    self.size.set(if size < self.size.get() {
                        size
                    } else {
                        (size + size.div_ceil(4)).min(PAGE_SIZE)
                    });
                    return Ok(found);
                }
                Err(trouble) => trouble,
            };
            if matches!(trouble, Trouble::Passing(_)) {
                size = size.div_ceil(3);
            }
            self.api.endure(trouble, &mut attempts).await?;
        }
    }

    fn found<T: DeserializeOwned>(&self, reply: &Reply, absent: &[&str]) -> Result<T, Trouble> {
        let Answer { mut data, errors } = self.api.read(reply)?;
        let Some(Problem { kind, message }) = errors.into_iter().flatten().next() else {
            return self
                .api
                .typed(data.get_mut("found").map(Value::take).unwrap_or_default());
        };
        let (problem, said) = (
            format!("{} answered: {message}", self.api.site.host()),
            message.to_lowercase(),
        );
        Err(match kind.as_deref().unwrap_or_default() {
            kind if kind.starts_with("RATE_LIMIT") || said.contains("rate limit") => {
                Trouble::Limited(reply.wait())
            }
            kind if absent.contains(&kind) => return self.api.typed(Value::Null),
            "NOT_FOUND" => Trouble::Final(self.api.not_found(problem)),
            "FORBIDDEN" | "INSUFFICIENT_SCOPES" => Trouble::Final(self.api.token.error(problem)),
            _ => Trouble::Passing(problem),
        })
    }

    /// All of a list below the node `id`, given its first page.
    pub(super) async fn whole<T: DeserializeOwned>(
        &self,
        first: Connection<T>,
        operation: &str,
        id: &str,
    ) -> Result<Vec<T>> {
        let (mut next, mut all) = (first.next(None)?, first.nodes);
        while let Some(after) = next {
            let Paged { page } = self
                .query(operation, json!({"id": id, "after": after}))
                .await?;
            next = page.next(Some(&after))?;
            all.extend(page.nodes);
        }
        Ok(all)
    }

    /// As [`Self::whole`], for a list that GitHub may give as null.
    pub(super) async fn whole_if_any<T: DeserializeOwned>(
        &self,
        first: Option<Connection<T>>,
        operation: &str,
        id: &str,
    ) -> Result<Vec<T>> {
        let Some(first) = first else {
            return Ok(Vec::new());
        };
        self.whole(first, operation, id).await
    }
}
