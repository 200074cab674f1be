//! Requests to a forge, one at a time: rate limits are waited out, and failures tried again.

use std::time::Duration;

use jiff::Timestamp;
use reqwest::StatusCode;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::Tell;
use super::site::Site;
use super::token::Token;
use crate::config::Collection;
use crate::error::{Error, Exit, Result};
use crate::{net, prompt};

const TIMEOUT: Duration = Duration::from_secs(120);
const MOST_REDIRECTS: usize = 5;
/// For one request. Forges count by the hour.
const MOST_WAITS: u32 = 6;
const LONGEST_WAIT: Duration = Duration::from_secs(2 * 3600);

pub struct Api<'a> {
    pub site: Site,
    pub token: Token,
    pub tell: Tell<'a>,
    pace: Collection,
    client: reqwest::Client,
}

pub struct Reply {
    pub status: StatusCode,
    url: Url,
    headers: HeaderMap,
    body: String,
}

/// Why a request gave nothing to use.
pub enum Trouble {
    /// With the wait that the forge asked for.
    Limited(Option<Duration>),
    /// It may work the next time, or with a smaller page.
    Passing(String),
    Final(Error),
}

/// What one request has used up.
#[derive(Default)]
pub struct Attempts {
    failures: u32,
    waits: u32,
}

pub fn incomplete(problem: impl Into<String>) -> Error {
    Error::new(Exit::Incomplete, problem)
}

impl<'a> Api<'a> {
    pub fn new(site: Site, token: Token, pace: Collection, tell: Tell<'a>) -> Result<Self> {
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
            pace,
            client,
        })
    }

    /// Posts `body`, or gets the address without one. A reply with a status of 4xx is the caller's to judge.
    pub async fn send(&self, mut url: Url, body: Option<&Value>) -> Result<Reply, Trouble> {
        let host = self.site.host();
        for _ in 0..=MOST_REDIRECTS {
            if url.origin() != self.site.api().origin() {
                let elsewhere = self.token.hidden(&url.origin().ascii_serialization());
                let error = Error::input(format!(
                    "{host} points to {elsewhere}, where no request is sent"
                ));
                return Err(Trouble::Final(
                    error.hint("set `url` to where the forge really is"),
                ));
            }
            tokio::time::sleep(self.pace.rate_limit_delay.0).await;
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
            let (status, headers) = (response.status(), response.headers().clone());
            let bytes = response
                .bytes()
                .await
                .map_err(|error| self.unanswered(error))?;
            let reply = Reply {
                status,
                url,
                headers,
                body: self.token.hidden(&String::from_utf8_lossy(&bytes)),
            };
            let moved = reply.header("location").filter(|_| status.is_redirection());
            match moved.and_then(|location| reply.url.join(location).ok()) {
                Some(moved) => url = moved,
                None if reply.is_limited() => return Err(Trouble::Limited(reply.wait())),
                None if status.is_server_error() || status == StatusCode::REQUEST_TIMEOUT => {
                    return Err(Trouble::Passing(format!("{host} answered {status}")));
                }
                None => return Ok(reply),
            }
        }
        Err(Trouble::Final(incomplete(format!(
            "{host} redirects without end"
        ))))
    }

    fn unanswered(&self, error: reqwest::Error) -> Trouble {
        let problem = format!("{} gave no answer: {}", self.site.host(), net::cause(error));
        match problem.contains("certificate") {
            true => Trouble::Final(
                Error::input(problem).hint("set SSL_CERT_FILE to a file with its root certificate"),
            ),
            false => Trouble::Passing(problem),
        }
    }

    /// Waits until the request may be sent again, or gives up.
    pub async fn endure(&self, trouble: Trouble, attempts: &mut Attempts) -> Result<()> {
        let doubled = |times: u32| {
            self.pace
                .retry_base_delay
                .0
                .saturating_mul(2_u32.saturating_pow(times))
        };
        let (problem, pause) = match trouble {
            Trouble::Final(error) => return Err(error),
            Trouble::Passing(problem) if attempts.failures >= self.pace.retry_max => {
                return Err(incomplete(problem));
            }
            Trouble::Passing(problem) => {
                attempts.failures += 1;
                (problem, doubled(attempts.failures - 1).min(LONGEST_WAIT))
            }
            Trouble::Limited(asked) => {
                // Where GitHub names no time it wants a minute or more, which the default delay gives.
                let pause = asked.unwrap_or(doubled(attempts.waits).saturating_mul(30));
                let problem = format!("the rate limit of {} is reached", self.site.host());
                attempts.waits += 1;
                if attempts.waits > MOST_WAITS || pause > LONGEST_WAIT {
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
    pub fn read<T: DeserializeOwned>(&self, reply: &Reply) -> Result<T, Trouble> {
        let host = self.site.host();
        if !reply.status.is_success() {
            let problem = format!("{host} answered {}: {}", reply.status, reply.message());
            return Err(Trouble::Final(match reply.status.as_u16() {
                401 | 403 => self.token.error(problem),
                404 => self.not_found(problem),
                _ => incomplete(problem),
            }));
        }
        // A reply that breaks off is no JSON, and the next may be whole.
        let unread = |_| {
            Trouble::Passing(format!(
                "the reply of {host} is not JSON: {}",
                reply.message()
            ))
        };
        self.typed(serde_json::from_str(&reply.body).map_err(unread)?)
    }

    pub fn typed<T: DeserializeOwned>(&self, value: Value) -> Result<T, Trouble> {
        serde_path_to_error::deserialize(value).map_err(|error| {
            Trouble::Final(incomplete(format!(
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

    fn message(&self) -> String {
        let json = serde_json::from_str::<Value>(&self.body).unwrap_or_default();
        let said = ["message", "error_description", "error"]
            .iter()
            .find_map(|field| json[field].as_str());
        prompt::cut(
            said.unwrap_or(&self.body)
                .lines()
                .next()
                .unwrap_or_default(),
            300,
        )
        .0
        .to_owned()
    }

    fn quota(&self, field: &str) -> Option<i64> {
        let github = self.header(&format!("x-ratelimit-{field}"));
        github
            .or(self.header(&format!("ratelimit-{field}")))?
            .parse()
            .ok()
    }

    fn is_limited(&self) -> bool {
        self.status == StatusCode::TOO_MANY_REQUESTS
            || self.status == StatusCode::FORBIDDEN
                && (self.wait().is_some() || self.message().to_lowercase().contains("rate limit"))
    }

    /// How long the forge asks to be left alone. The reset is counted on its clock, as ours may be off.
    pub fn wait(&self) -> Option<Duration> {
        net::retry_after(&self.headers).or_else(|| {
            let reset = self
                .quota("reset")
                .filter(|_| self.quota("remaining") == Some(0))?;
            let now = self
                .header("date")
                .and_then(net::http_date)
                .unwrap_or_else(Timestamp::now);
            Some(Duration::from_secs(
                u64::try_from(reset.saturating_sub(now.as_second())).unwrap_or(0) + 1,
            ))
        })
    }

    /// The next page of a REST list. Some proxies drop `Link`.
    pub fn next_page(&self) -> Option<Url> {
        let links = self
            .headers
            .get_all("link")
            .iter()
            .filter_map(|links| links.to_str().ok());
        let mut links = links
            .flat_map(|links| links.split('<'))
            .filter_map(|link| link.split_once('>'));
        let linked = links
            .find(|(_, about)| about.contains("rel=\"next\""))
            .and_then(|(to, _)| self.url.join(to).ok());
        linked.or_else(|| {
            let (page, mut next) = (
                self.header("x-next-page").filter(|page| !page.is_empty())?,
                self.url.clone(),
            );
            let others = self.url.query_pairs().filter(|(name, _)| name != "page");
            next.query_pairs_mut()
                .clear()
                .extend_pairs(others)
                .append_pair("page", page);
            Some(next)
        })
    }
}
