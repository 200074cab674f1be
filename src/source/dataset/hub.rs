//! One split of a dataset on huggingface.co, kept in a folder as Parquet files that a list of hashes pins.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::header::{AUTHORIZATION, LOCATION};
use reqwest::{Client, Response, StatusCode, Url};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::Record;
use crate::error::{Error, Exit, Result, shown};
use crate::model::localization::FullName;
use crate::net;
use crate::workspace::limits::{self, Limit};
use crate::workspace::text;

const MAX_REDIRECTS: usize = 10;
const MAX_RETRIES: u32 = 3;
/// The hub counts requests in windows of five minutes.
const LONGEST_WAIT: Duration = Duration::from_secs(600);

pub struct Hub<'a> {
    /// Shows one line of progress.
    tell: &'a dyn Fn(String),
    client: Client,
    endpoint: Url,
    token: Option<String>,
}

pub struct Split {
    dataset: FullName,
    name: String,
    folder: PathBuf,
}

/// One file of a split, downloaded and not yet kept.
struct Download {
    file: NamedTempFile,
    sha256: String,
}

impl<'a> Hub<'a> {
    /// From `HF_ENDPOINT` and `HF_TOKEN`.
    pub fn from_environment(tell: &'a dyn Fn(String)) -> Result<Self> {
        let variable = |name| {
            Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
        };
        let endpoint = variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".to_owned());
        let endpoint = Url::parse(&format!("{}/", endpoint.trim_end_matches('/'))).ok();
        let endpoint = endpoint.filter(|url| matches!(url.scheme(), "http" | "https"));
        let timeout = Duration::from_secs(60);
        Ok(Self {
            tell,
            client: net::client(|builder| builder.connect_timeout(timeout).read_timeout(timeout))?,
            endpoint: endpoint
                .ok_or_else(|| Error::input("HF_ENDPOINT is not an http or https URL"))?,
            token: variable("HF_TOKEN"),
        })
    }

    /// Files are served by other hosts, which the token must not reach.
    async fn send(&self, url: &Url) -> Result<Response> {
        let mut request = self.client.get(url.clone());
        if let Some(token) = &self.token
            && url.origin() == self.endpoint.origin()
        {
            let header = net::secret_header(&format!("Bearer {token}"));
            request = request.header(
                AUTHORIZATION,
                header.ok_or_else(|| Error::input("HF_TOKEN is not a token"))?,
            );
        }
        request
            .send()
            .await
            .map_err(|error| failed(net::cause(error)))
    }

    /// Sends the request again after a rate limit or a server's error, and gives the last response.
    async fn send_with_retries(&self, url: &Url) -> Result<Response> {
        for retry in 0..MAX_RETRIES {
            let response = self.send(url).await?;
            let status = response.status();
            let is_passing = status == StatusCode::TOO_MANY_REQUESTS || status.is_server_error();
            let pause = asked_pause(&response).unwrap_or(Duration::from_secs(1 << retry));
            if !is_passing || pause > LONGEST_WAIT {
                return Ok(response);
            }
            (self.tell)(format!(
                "the hub answered {status}; trying again in {} s",
                pause.as_secs()
            ));
            tokio::time::sleep(pause).await;
        }
        self.send(url).await
    }

    async fn get(&self, path: &str) -> Result<Response> {
        let mut url = self.endpoint.join(path).map_err(failed)?;
        for _ in 0..=MAX_REDIRECTS {
            let response = self.send_with_retries(&url).await?;
            let status = response.status();
            let next = response
                .headers()
                .get(LOCATION)
                .and_then(|next| url.join(next.to_str().ok()?).ok());
            match (status.as_u16(), next) {
                (200, _) => return Ok(response),
                (300..400, Some(next))
                    if next.scheme() == "https" || next.scheme() == url.scheme() =>
                {
                    url = next
                }
                (400..=404, _) => {
                    return Err(Error::input(format!("cannot download it: HTTP {status}"))
                        .hint("check the name; a gated or private dataset needs HF_TOKEN"));
                }
                _ => return Err(failed(format!("HTTP {status}"))),
            }
        }
        Err(failed("too many redirects"))
    }

    /// Downloads into a temporary file beside `path`.
    async fn fetch(&self, from: &str, path: &Path) -> Result<Download> {
        let unwritable = |error| Error::in_file(path, format!("cannot write: {error}"));
        let response = self.get(from).await?;
        let mut file = text::beside(path, "").map_err(unwritable)?;
        let mut hash = Sha256::new();
        let keep = |chunk: &[u8]| {
            hash.update(chunk);
            file.write_all(chunk).map_err(unwritable)
        };
        receive(response, limits::DATASET, keep).await?;
        file.as_file().sync_all().map_err(unwritable)?;
        // A proxy's error page must never be pinned.
        if !super::parquet::is_whole(file.path()) {
            return Err(failed("what came is not a whole Parquet file"));
        }
        Ok(Download {
            file,
            sha256: hex::encode(hash.finalize()),
        })
    }
}

/// With a 429, the hub gives the seconds until its limit lifts as `t` in a header such as `RateLimit: "api";r=0;t=55`.
fn asked_pause(response: &Response) -> Option<Duration> {
    let asked = net::retry_after(response.headers());
    if asked.is_some() || response.status() != StatusCode::TOO_MANY_REQUESTS {
        return asked;
    }
    let limit = response.headers().get("ratelimit")?.to_str().ok()?;
    let seconds = limit
        .split(';')
        .find_map(|part| part.trim().strip_prefix("t="))?;
    Some(Duration::from_secs(seconds.parse().ok()?))
}

/// Passes the body to `keep`, chunk by chunk. A body whose stated size is over the limit is refused unread.
async fn receive(
    mut response: Response,
    limit: Limit,
    mut keep: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let check = |size| {
        limit
            .check(size)
            .map_err(|error| Error::input(format!("cannot download it: {error}")))
    };
    check(response.content_length().unwrap_or(0))?;
    let mut size = 0;
    while let Some(chunk) = response
        .chunk()
        .await
        .map_err(|error| failed(net::cause(error)))?
    {
        size += chunk.len() as u64;
        check(size)?;
        keep(&chunk)?;
    }
    Ok(())
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::new(Exit::Incomplete, format!("cannot download it: {cause}"))
        .hint("check the connection and try again")
}

impl Split {
    /// It is kept below `cache`.
    pub fn new(dataset: FullName, name: &str, cache: &Path) -> Result<Self> {
        if !FullName::is_part(name) {
            return Err(Error::input(format!("`{name}` is not the name of a split")));
        }
        Ok(Self {
            folder: cache.join(dataset.folder()),
            dataset,
            name: name.to_owned(),
        })
    }

    /// The file that pins the parts' hashes, in the format of `sha256sum`.
    pub fn pin_path(&self) -> PathBuf {
        self.folder.join(format!("{}.sha256", self.name))
    }

    fn file_name(&self, part: usize) -> String {
        format!("{}-{part}.parquet", self.name)
    }

    fn file(&self, part: usize) -> PathBuf {
        self.folder.join(self.file_name(part))
    }

    /// The hash of each part. Empty before the first download.
    fn pinned(&self) -> Result<Vec<String>> {
        let pin = text::read(&self.pin_path())?.unwrap_or_default();
        Ok(pin
            .lines()
            .filter_map(|line| Some(line.split_whitespace().next()?.to_ascii_lowercase()))
            .collect())
    }

    pub fn is_downloaded(&self) -> Result<bool> {
        let parts = self.pinned()?.len();
        Ok(parts > 0 && (0..parts).all(|part| self.file(part).exists()))
    }

    /// Keeps nothing unless all of it has come, and agrees with the pin if there is one.
    pub async fn download(&self, hub: &Hub<'_>) -> Result<()> {
        let parts = self
            .fetch_parts(hub)
            .await
            .map_err(|error| error.at(&self.dataset))?;
        let hashes: Vec<String> = parts.iter().map(|part| part.sha256.clone()).collect();
        let pinned = self.pinned()?;
        if !pinned.is_empty() && pinned != hashes {
            let problem = format!("{} has changed since it was pinned", self.dataset);
            let hint = format!(
                "to take it as it is now, delete {}",
                shown(&self.pin_path())
            );
            return Err(Error::input(problem).hint(hint));
        }
        for (part, download) in parts.into_iter().enumerate() {
            download
                .file
                .persist(self.file(part))
                .map_err(|error| Error::in_file(&self.file(part), error))?;
        }
        let lines = hashes
            .iter()
            .enumerate()
            .map(|(part, hash)| format!("{hash}  {}\n", self.file_name(part)));
        text::write(&self.pin_path(), &lines.collect::<String>())
    }

    async fn fetch_parts(&self, hub: &Hub<'_>) -> Result<Vec<Download>> {
        let root = format!("api/datasets/{}/parquet", self.dataset);
        let mut listing = Vec::new();
        let keep = |chunk: &[u8]| {
            listing.extend_from_slice(chunk);
            Ok(())
        };
        receive(hub.get(&root).await?, limits::FILE, keep).await?;
        let subsets: BTreeMap<String, BTreeMap<String, Vec<String>>> =
            serde_json::from_slice(&listing)
                .map_err(|_| failed("what came is not a list of Parquet files"))?;
        let only = subsets
            .first_key_value()
            .filter(|(name, _)| subsets.len() == 1 && FullName::is_part(name));
        let (subset, splits) = subsets.get_key_value("default").or(only).ok_or_else(|| {
            Error::input("it has no default subset")
                .hint("download the file that you want, and give its path")
        })?;
        let urls = splits.get(&self.name).filter(|urls| !urls.is_empty());
        let urls = urls.ok_or_else(|| {
            Error::unknown("split", &self.name, splits.keys().map(String::as_str))
        })?;
        let mut parts = Vec::new();
        // The listed URLs are not used: they name huggingface.co even when a mirror serves the list.
        for part in 0..urls.len() {
            let address = format!("{root}/{subset}/{}/{part}.parquet", self.name);
            parts.push(hub.fetch(&address, &self.file(part)).await?);
        }
        Ok(parts)
    }

    /// Checks each file against the pin first. It needs [`Self::is_downloaded`].
    pub fn records(&self) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        for (part, pinned) in self.pinned()?.into_iter().enumerate() {
            let path = self.file(part);
            let bytes = limits::DATASET
                .read(&path)
                .map_err(|error| Error::in_file(&path, error))?;
            if hex::encode(Sha256::digest(bytes)) != pinned {
                return Err(Error::in_file(
                    &path,
                    format!("its SHA-256 is not the one in {}", shown(&self.pin_path())),
                )
                .hint("delete the file, and download it again"));
            }
            records.extend(super::records(&path)?);
        }
        Ok(records)
    }
}
