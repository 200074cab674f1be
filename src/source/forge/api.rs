//! Requests to a forge, one at a time: rate limits are waited out, and failures tried again.

use std::time::Duration;

use jiff::Timestamp;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap};
use reqwest::{Response, StatusCode};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::Tell;
use super::site::Site;
use super::token::Token;
use crate::config::Collection;
use crate::error::{Error, Exit, Result};
use crate::workspace::limits;
use crate::{net, prompt};

const TIMEOUT: Duration = Duration::from_secs(120);
const MAX_REDIRECTS: usize = 5;
/// For one request. Forges count by the hour.
const MAX_WAITS: u32 = 6;
const LONGEST_WAIT: Duration = Duration::from_secs(2 * 3600);
const WILL_RECUR: &str = "the same request would fail again. Check that `url` is the forge's web root, \
    or if it is one PR that fails, list it in the project's `skip_prs`";

pub struct Api<'a> {
    pub site: Site,
    pub token: Token,
    pub tell: Tell<'a>,
    settings: Collection,
    client: reqwest::Client,
}

pub struct Reply {
    pub status: StatusCode,
    url: Url,
    headers: HeaderMap,
    body: String,
}

/// Why a request gave nothing to use.
pub enum RequestFailure {
    /// It holds the wait that the forge asked for.
    RateLimited(Option<Duration>),
    /// The request may work the next time, or with a smaller page.
    Transient(String),
    Permanent(Error),
}

/// How often one request has failed, and how often it has waited for a rate limit.
#[derive(Default)]
pub struct Attempts {
    failures: u32,
    waits: u32,
}

pub fn incomplete(problem: impl Into<String>) -> Error {
    Error::new(Exit::Incomplete, problem)
}

impl<'a> Api<'a> {
    pub fn new(site: Site, token: Token, settings: Collection, tell: Tell<'a>) -> Result<Self> {
        let headers =
            HeaderMap::from_iter(token.header(&site)?.map(|value| (AUTHORIZATION, value)));
        let client = net::client(|client| {
            let client = client.default_headers(headers).timeout(TIMEOUT);
            // A proxy would see the token.
            if site.is_loopback() && !site.is_encrypted() {
                client.no_proxy()
            } else {
                client
            }
        })?;
        Ok(Self {
            site,
            token,
            tell,
            settings,
            client,
        })
    }

    /// Sends a POST with `body`, or a GET without one. The caller decides what a status of 4xx means.
    pub async fn send(&self, mut url: Url, body: Option<&Value>) -> Result<Reply, RequestFailure> {
        let host = self.site.host();
        for _ in 0..=MAX_REDIRECTS {
            if url.origin() != self.site.api().origin() {
                let elsewhere = self.token.redact(&url.origin().ascii_serialization());
                let error = Error::input(format!(
                    "{host} points to {elsewhere}, where no request is sent"
                ));
                return Err(RequestFailure::Permanent(
                    error.hint("set `url` to where the forge really is"),
                ));
            }
            tokio::time::sleep(self.settings.rate_limit_delay.0).await;
            let request = match body {
                Some(body) => self
                    .client
                    .post(url.clone())
                    .header(CONTENT_TYPE, "application/json")
                    .body(body.to_string()),
                None => self.client.get(url.clone()),
            };
            let response = request
                .send()
                .await
                .map_err(|error| self.unanswered(error))?;
            let status = response.status();
            let headers = response.headers().clone();
            let bytes = self.receive(response).await?;
            let reply = Reply {
                status,
                url,
                headers,
                body: self.token.redact(&String::from_utf8_lossy(&bytes)),
            };
            if let Some(target) = reply.redirect() {
                url = target;
                continue;
            }
            if reply.is_limited() {
                return Err(RequestFailure::RateLimited(reply.wait()));
            }
            if status.is_server_error() || status == StatusCode::REQUEST_TIMEOUT {
                return Err(RequestFailure::Transient(format!(
                    "{host} answered {status}"
                )));
            }
            return Ok(reply);
        }
        Err(RequestFailure::Permanent(incomplete(format!(
            "{host} redirects without end"
        ))))
    }

    /// A body whose stated size is over the limit is refused unread.
    async fn receive(&self, mut response: Response) -> Result<Vec<u8>, RequestFailure> {
        let check = |size: u64| {
            limits::FORGE_REPLY.check(size).map_err(|error| {
                let problem = format!("cannot read the reply of {}: {error}", self.site.host());
                RequestFailure::Permanent(incomplete(problem))
            })
        };
        check(response.content_length().unwrap_or(0))?;
        let mut body = Vec::new();
        while let Some(chunk) = response
            .chunk()
            .await
            .map_err(|error| self.unanswered(error))?
        {
            check((body.len() + chunk.len()) as u64)?;
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }

    fn unanswered(&self, error: reqwest::Error) -> RequestFailure {
        let problem = format!("{} gave no answer: {}", self.site.host(), net::cause(error));
        if problem.contains("certificate") {
            let hint = "set SSL_CERT_FILE to a file with its root certificate";
            RequestFailure::Permanent(Error::input(problem).hint(hint))
        } else {
            RequestFailure::Transient(problem)
        }
    }

    /// Waits until the request may be sent again, or gives up.
    pub async fn back_off(&self, failure: RequestFailure, attempts: &mut Attempts) -> Result<()> {
        let doubled = |times: u32| {
            self.settings
                .retry_base_delay
                .0
                .saturating_mul(2_u32.saturating_pow(times))
        };
        let (problem, pause) = match failure {
            RequestFailure::Permanent(error) if error.hint.is_none() => {
                return Err(error.hint(WILL_RECUR));
            }
            RequestFailure::Permanent(error) => return Err(error),
            RequestFailure::Transient(problem) if attempts.failures >= self.settings.retry_max => {
                return Err(incomplete(problem));
            }
            RequestFailure::Transient(problem) => {
                attempts.failures += 1;
                (problem, doubled(attempts.failures - 1).min(LONGEST_WAIT))
            }
            RequestFailure::RateLimited(asked) => {
                // If GitHub names no time, it wants a minute or more. The default delay times 30 gives that.
                let pause = asked.unwrap_or(doubled(attempts.waits).saturating_mul(30));
                let problem = format!("the rate limit of {} is reached", self.site.host());
                attempts.waits += 1;
                if attempts.waits > MAX_WAITS || pause > LONGEST_WAIT {
                    return Err(incomplete(format!("{problem}, and does not lift in time")));
                }
                (problem, pause)
            }
        };
        (self.tell)(format!("{problem}; trying again in {} s", pause.as_secs()));
        tokio::time::sleep(pause).await;
        Ok(())
    }

    /// The body of a reply that must be a success.
    pub fn read<T: DeserializeOwned>(&self, reply: &Reply) -> Result<T, RequestFailure> {
        let host = self.site.host();
        if !reply.status.is_success() {
            let problem = format!("{host} answered {}: {}", reply.status, reply.message());
            return Err(RequestFailure::Permanent(match reply.status.as_u16() {
                401 | 403 => self.token.error(problem),
                404 => self.not_found(problem),
                _ => incomplete(problem),
            }));
        }
        // A reply that was cut off is not JSON, and a retry may get all of it.
        let unread = |_| {
            // Its start is not quoted, since that can be a note for members only.
            let is_cut_json = reply.body.trim_start().starts_with(['[', '{']);
            let detail = if is_cut_json {
                "it breaks off".to_owned()
            } else {
                reply.message()
            };
            RequestFailure::Transient(format!("the reply of {host} is not JSON: {detail}"))
        };
        self.typed(serde_json::from_str(&reply.body).map_err(unread)?)
    }

    pub fn typed<T: DeserializeOwned>(&self, value: Value) -> Result<T, RequestFailure> {
        serde_path_to_error::deserialize(value).map_err(|error| {
            RequestFailure::Permanent(incomplete(format!(
                "the reply of {} is not as expected: {error}",
                self.site.host()
            )))
        })
    }

    pub fn not_found(&self, problem: String) -> Error {
        let error = self.token.error(problem);
        let advice = error.hint.clone().unwrap_or_default();
        error.hint(format!(
            "check `repo` and `url`. If the repository is private: {advice}"
        ))
    }
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    fn redirect(&self) -> Option<Url> {
        if !self.status.is_redirection() {
            return None;
        }
        self.url.join(self.header("location")?).ok()
    }

    /// The first line of the forge's error message, or else of the body.
    fn message(&self) -> String {
        let json = serde_json::from_str::<Value>(&self.body).unwrap_or_default();
        let message = ["message", "error_description", "error"]
            .iter()
            .find_map(|field| json[field].as_str())
            .unwrap_or(&self.body);
        let first_line = message.lines().next().unwrap_or_default();
        let (shortened, _) = prompt::cut(first_line, 300);
        shortened.to_owned()
    }

    fn quota(&self, field: &str) -> Option<i64> {
        let github = self.header(&format!("x-ratelimit-{field}"));
        let gitlab = self.header(&format!("ratelimit-{field}"));
        github.or(gitlab)?.parse().ok()
    }

    fn is_limited(&self) -> bool {
        self.status == StatusCode::TOO_MANY_REQUESTS
            || self.status == StatusCode::FORBIDDEN
                && (self.wait().is_some() || self.message().to_lowercase().contains("rate limit"))
    }

    /// How long the forge asks us to wait. The reset is counted on the forge's clock, as ours may be off.
    pub fn wait(&self) -> Option<Duration> {
        if let Some(wait) = net::retry_after(&self.headers) {
            return Some(wait);
        }
        if self.quota("remaining") != Some(0) {
            return None;
        }
        let reset = self.quota("reset")?;
        let forge_time = self.header("date").and_then(net::http_date);
        let now = forge_time.unwrap_or_else(Timestamp::now);
        let seconds = u64::try_from(reset.saturating_sub(now.as_second())).unwrap_or(0);
        Some(Duration::from_secs(seconds + 1))
    }

    /// The next page of a REST list. The page's number comes first, since behind a proxy the `Link` header can
    /// name another origin.
    pub fn next_page(&self) -> Option<Url> {
        self.next_page_by_number()
            .or_else(|| self.next_page_by_link())
    }

    fn next_page_by_link(&self) -> Option<Url> {
        for header in self.headers.get_all("link") {
            for link in header.to_str().unwrap_or_default().split('<') {
                if let Some((target, parameters)) = link.split_once('>')
                    && parameters.contains("rel=\"next\"")
                {
                    return self.url.join(target).ok();
                }
            }
        }
        None
    }

    fn next_page_by_number(&self) -> Option<Url> {
        let page = self.header("x-next-page").filter(|page| !page.is_empty())?;
        let others = self.url.query_pairs().filter(|(name, _)| name != "page");
        let mut next = self.url.clone();
        next.query_pairs_mut()
            .clear()
            .extend_pairs(others)
            .append_pair("page", page);
        Some(next)
    }
}
