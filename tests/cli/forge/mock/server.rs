//! A small HTTP server on the loopback interface.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use serde_json::Value;
use url::Url;

#[derive(Clone)]
pub struct Request {
    pub url: Url,
    /// The names are in lower case.
    pub headers: HashMap<String, String>,
    pub body: Value,
}

#[derive(Clone)]
pub struct Reply {
    status: u16,
    headers: String,
    body: String,
}

impl Request {
    pub fn parameter(&self, name: &str) -> Option<String> {
        self.url
            .query_pairs()
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.into_owned())
    }

    /// Whether it asks either forge for this PR.
    pub fn fetches(&self, number: u64) -> bool {
        self.body["variables"]["number"] == number
            || self
                .url
                .path()
                .ends_with(&format!("/merge_requests/{number}"))
    }
}

impl Reply {
    pub fn new(status: u16, body: impl ToString) -> Self {
        Self {
            status,
            headers: String::new(),
            body: body.to_string(),
        }
    }

    pub fn header(mut self, name: &str, value: impl std::fmt::Display) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }
}

pub fn serve(
    tls: Option<Arc<rustls::ServerConfig>>,
    answer: impl Fn(Request) -> Reply + Send + 'static,
) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            // A client may hang up at any time.
            let _ = match &tls {
                Some(tls) => {
                    let connection = rustls::ServerConnection::new(Arc::clone(tls)).unwrap();
                    exchange(
                        rustls::StreamOwned::new(connection, stream),
                        &format!("https://{address}"),
                        &answer,
                    )
                }
                None => exchange(stream, &format!("http://{address}"), &answer),
            };
        }
    });
    address
}

/// The lines up to the first empty one.
pub fn head(stream: &mut impl BufRead) -> io::Result<Vec<String>> {
    stream
        .lines()
        .take_while(|line| !line.as_ref().is_ok_and(String::is_empty))
        .collect()
}

fn exchange(
    stream: impl Read + Write,
    origin: &str,
    answer: &impl Fn(Request) -> Reply,
) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    let head = head(&mut stream)?;
    let Some(target) = head.first().and_then(|line| line.split(' ').nth(1)) else {
        return Ok(());
    };
    let headers = head.iter().filter_map(|line| line.split_once(": "));
    let headers: HashMap<_, _> = headers
        .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        .collect();
    let length = headers
        .get("content-length")
        .map_or(0, |length| length.parse().unwrap());
    let mut body = vec![0; length];
    stream.read_exact(&mut body)?;
    let url = format!("{origin}{target}").parse().unwrap();
    let body = serde_json::from_slice(&body).unwrap_or_default();
    let Reply {
        status,
        headers,
        body,
    } = answer(Request { url, headers, body });
    let reply = format!(
        "HTTP/1.1 {status} Mock\r\n{headers}content-length: {}\r\nconnection: close\r\n\r\n{body}",
        body.len()
    );
    stream.get_mut().write_all(reply.as_bytes())?;
    stream.get_mut().flush()
}
