//! The one place that builds an HTTP client.

use std::time::Duration;

use jiff::Timestamp;
use reqwest::header::{HeaderMap, HeaderValue, RETRY_AFTER};
use reqwest::{Client, ClientBuilder};

use crate::error::{Error, Result};

/// A client that trusts the system's roots or `SSL_CERT_FILE`, and honours the proxy variables.
/// It follows no redirect, since that could carry a credential to another host.
pub fn client(adjust: impl FnOnce(ClientBuilder) -> ClientBuilder) -> Result<Client> {
    // It fails only if a provider is installed already.
    #[allow(
        deprecated,
        reason = "it lacks post-quantum key exchange, but is light to build and needs no cmake"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = Client::builder()
        .redirect(reqwest::redirect::Policy::none())
        .user_agent("reviewlore");
    adjust(builder)
        .build()
        .map_err(|error| Error::input(format!("cannot set up HTTP: {}", cause(error))))
}

/// `None` if a header cannot hold the text.
pub fn secret_header(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_str(text).ok()?;
    value.set_sensitive(true);
    Some(value)
}

/// The innermost cause, without the URL, which may hold a password.
pub fn cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let mut innermost: &dyn std::error::Error = &error;
    while let Some(source) = innermost.source() {
        innermost = source;
    }
    innermost.to_string()
}

pub fn http_date(text: &str) -> Option<Timestamp> {
    jiff::fmt::rfc2822::DateTimeParser::new()
        .parse_timestamp(text)
        .ok()
}

/// How long the `Retry-After` header says to wait. It holds either seconds or an HTTP date.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let text = headers.get(RETRY_AFTER)?.to_str().ok()?.trim();
    let seconds = match text.parse() {
        Ok(seconds) => seconds,
        Err(_) => http_date(text)?
            .duration_since(Timestamp::now())
            .as_secs_f64(),
    };
    Duration::try_from_secs_f64(seconds).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let pause = |text| {
            retry_after(&HeaderMap::from_iter([(
                RETRY_AFTER,
                HeaderValue::from_static(text),
            )]))
        };
        assert_eq!(
            (pause("7"), pause("-1"), pause("soon")),
            (Some(Duration::from_secs(7)), None, None)
        );
        assert!(pause("Fri, 01 Jan 2500 00:00:00 GMT").unwrap() > Duration::from_secs(86_400));
    }
}
