//! The HTTP agent: the Anthropic API, or any OpenAI-compatible one. It has no tools.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use reqwest::StatusCode;
use reqwest::header::{AUTHORIZATION, HeaderMap};
use serde_json::{Value, json};
use url::Url;

use super::api_key;
use super::scratch::{self, Secrets};
use super::service_error::ServiceError;
use crate::backend::reply::prompt_cut::{self, PromptCut};
use crate::backend::reply::{Form, rejection};
use crate::backend::{Answering, Backend, Call, Checking, Unanswered, Why};
use crate::config::HttpSettings;
use crate::envelope::{Envelope, Request, Response};
use crate::error::{Error, Result};
use crate::model::recipe::Recipe;
use crate::net::{self, cause};
use crate::workspace::limits;

pub struct Http {
    settings: HttpSettings,
    /// The config's folder, whose `.env` can hold the key.
    folder: PathBuf,
    client: OnceLock<Result<reqwest::Client>>,
}

/// What a server sent back, with the key taken out.
struct Received {
    status: StatusCode,
    retry_after: Option<Duration>,
    body: String,
}

impl Http {
    pub fn new(settings: HttpSettings, folder: &Path) -> Self {
        Self {
            settings,
            folder: folder.to_owned(),
            client: OnceLock::new(),
        }
    }

    fn key(&self) -> Result<Secrets> {
        match &self.settings.api_key_env {
            Some(name) => api_key::find(name, &self.folder),
            None => Ok(Secrets::new()),
        }
    }

    fn key_hint(&self) -> String {
        match &self.settings.api_key_env {
            Some(name) => format!("set {name} to a valid key"),
            None => "give the agent an `api_key_env`".to_owned(),
        }
    }

    fn client(&self) -> Result<&reqwest::Client> {
        let build = || {
            let mut headers = HeaderMap::new();
            if let Some(name) = &self.settings.api_key_env {
                let unusable =
                    |problem| Error::input(format!("{name} {problem}")).hint(self.key_hint());
                let (_, key) = self.key()?.pop().ok_or_else(|| unusable("is not set"))?;
                let (header, scheme) = if self.settings.is_anthropic {
                    ("x-api-key", "")
                } else {
                    (AUTHORIZATION.as_str(), "Bearer ")
                };
                let value = net::secret_header(&format!("{scheme}{}", key.trim()));
                headers.insert(header, value.ok_or_else(|| unusable("is not a key"))?);
                // A deployment on Azure takes its key in a header of its own.
                if self.url()?.path().starts_with("/openai/deployments/")
                    && let Some(value) = net::secret_header(key.trim())
                {
                    headers.insert("api-key", value);
                }
            }
            net::client(|client| client.default_headers(headers))
        };
        self.client
            .get_or_init(build)
            .as_ref()
            .map_err(Error::clone)
    }

    fn body(&self, request: &Request) -> Value {
        let user = json!({"role": "user", "content": request.user_prompt});
        let mut body = if self.settings.is_anthropic {
            json!({"system": cached_system_prompt(request), "messages": [user]})
        } else {
            json!({"messages": [{"role": "system", "content": request.system_prompt}, user]})
        };
        if !request.model.is_empty() {
            body["model"] = json!(request.model);
        }
        for (name, value) in &request.parameters {
            body[name] = serde_json::from_str(value).unwrap_or_else(|_| json!(value));
        }
        // Qwen supports thinking only when the response is streamed.
        if !self.settings.is_anthropic
            && (body["stream"] == true || body["enable_thinking"] == true)
        {
            body["stream"] = json!(true);
            body["stream_options"] = json!({"include_usage": true});
        }
        body
    }

    /// The endpoint's path goes between the base's own path and its query.
    fn url(&self) -> Result<Url> {
        let (name, base) = scratch::variables(self.settings.base_url_env)
            .pop()
            .unwrap_or_else(|| ("base_url".to_owned(), self.settings.base_url.clone()));
        let mut url = Url::parse(base.trim()).map_err(|error| {
            Error::input(format!("{name} is not a URL: {error}"))
                .hint("write it as in https://api.example.com/v1")
        })?;
        let base_path = url.path().trim_end_matches('/');
        let path = if self.settings.is_anthropic {
            let root = base_path.trim_end_matches("/v1/messages");
            format!("{}/v1/messages", root.trim_end_matches("/v1"))
        } else {
            let root = base_path.trim_end_matches("/chat/completions");
            format!("{root}/chat/completions")
        };
        url.set_path(&path);
        Ok(url)
    }

    async fn ask(&self, call: &Call) -> Result<Envelope, Unanswered> {
        let form = if self.settings.is_anthropic {
            Form::Anthropic
        } else {
            Form::Openai
        };
        let agent = &call.request.agent;
        let started = Instant::now();
        let mut received = self.send(call).await?;
        // A proxy's 413 is a page of HTML, and an envelope keeps no status. So the status goes into the body.
        if received.status == StatusCode::PAYLOAD_TOO_LARGE
            && form.read(Recipe::NEWEST, &received.body).is_none()
        {
            let error = json!({"status": 413, "type": "request_too_large", "body": received.body});
            received.body = json!({ "error": error }).to_string();
        }
        // An error that the prompt itself causes is recorded as an answer. These statuses are about the account.
        let may_be_answer = !matches!(received.status.as_u16(), 300..=399 | 401 | 402 | 404 | 429);
        let parsed = match form.read(Recipe::NEWEST, &received.body) {
            Some(parsed) if received.status.is_success() => parsed,
            Some(parsed) if may_be_answer && parsed.text.is_err() => parsed,
            _ => return Err(self.without_answer(agent, &received)),
        };
        // The server's context is in no key. If this answer were recorded, raising the context would not replace it.
        let counted = parsed.tokens.map_or(0, |tokens| tokens.input());
        if prompt_cut::detect(&call.request, counted) == Some(PromptCut::Certain) {
            let remedy = prompt_cut::REMEDY;
            let cause =
                format!("{agent} cut the prompt, and read only {counted} tokens of it; {remedy}");
            return Err(Unanswered {
                may_be_billed: true,
                ..Why::Abandoned(cause).into()
            });
        }
        let response = Response {
            form: form.name(),
            ..Response::text(received.body, Some(started.elapsed()))
        };
        Ok(Envelope::new(&call.slot, call.request.clone(), response))
    }

    async fn send(&self, call: &Call) -> Result<Received, Unanswered> {
        let agent = &call.request.agent;
        let sent = self.body(&call.request);
        if self.settings.needs_model && sent.get("model").is_none() {
            let error = Error::input(format!(
                "agent {agent} names no model, and its API needs one"
            ));
            return Err(error
                .hint(format!("set `agents.{agent}.model` in the config"))
                .into());
        }
        let mut post = self
            .client()?
            .post(self.url()?)
            .timeout(call.timeout)
            .header("content-type", "application/json");
        if self.settings.is_anthropic {
            post = post.header("anthropic-version", "2023-06-01");
        }
        let failed = |error| without_response(agent, error);
        let mut response = post.body(sent.to_string()).send().await.map_err(failed)?;
        let status = response.status();
        let retry_after = net::retry_after(response.headers());
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(failed)? {
            body.extend_from_slice(&chunk);
            limits::ANSWER
                .check(body.len() as u64)
                .map_err(|error| Unanswered::oversized(&error))?;
        }
        let body = String::from_utf8_lossy(&body).into_owned();
        Ok(Received {
            status,
            retry_after,
            body: scratch::without_secrets(body, &self.key()?),
        })
    }

    /// Classifies a response that holds no answer.
    fn without_answer(&self, agent: &str, received: &Received) -> Unanswered {
        let Received { status, body, .. } = received;
        let error = stated_error(body);
        let message = [&error["message"], &error["detail"], &error]
            .into_iter()
            .find_map(Value::as_str)
            .unwrap_or(body);
        let on_one_line = message.split_whitespace().collect::<Vec<_>>().join(" ");
        let (shortened, _) = crate::prompt::cut(&on_one_line, 300);
        let cause = format!("{agent} answered {status}: {shortened}");

        if status.is_redirection() {
            return Unanswered::stop(cause, "set `base_url` to where the API really is");
        }
        let mut code = status.as_u16();
        let mut text = body.clone();
        if status.is_success() {
            if body.trim_start().starts_with('<') {
                return Unanswered::lost(format!(
                    "{cause}; that is a web page, so check `base_url`"
                ))
                .likely_to_recur();
            }
            if error.is_null() {
                return Unanswered::lost(cause);
            }
            // A gateway that has already sent its status puts the real one into the error.
            let stated = error["code"].as_u64().and_then(|code| code.try_into().ok());
            code = stated.unwrap_or(500);
            text = error.to_string();
        }
        let error = ServiceError {
            status: code,
            cause,
            text: &text,
            retry_after: received.retry_after,
            is_from_qwen: self.settings.is_qwen,
        };
        Unanswered {
            may_be_billed: status.is_success(),
            ..error.classify(&self.key_hint())
        }
    }
}

/// The system prompt is the same for every case of a condition, and Anthropic caches only what is marked.
/// The mark changes no answer, so it is no part of the request's key.
fn cached_system_prompt(request: &Request) -> Value {
    let text = &request.system_prompt;
    if text.is_empty() || request.parameters.contains_key("cache_control") {
        return json!(text);
    }
    json!([{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}])
}

/// The error in a body or in the events of a stream, or else null.
fn stated_error(body: &str) -> Value {
    let events = body.lines().filter_map(|line| line.strip_prefix("data:"));
    std::iter::once(body)
        .chain(events)
        .filter_map(|text| serde_json::from_str::<Value>(text).ok())
        .find_map(|part| rejection::error_in(&part).cloned())
        .unwrap_or_default()
}

fn without_response(agent: &str, error: reqwest::Error) -> Unanswered {
    let is_unreachable = error.is_connect();
    let is_timeout = error.is_timeout();
    let cause = format!("{agent} gave no answer: {}", cause(error));
    if is_unreachable && cause.contains("certificate") {
        Unanswered::stop(
            cause,
            "check `base_url`, or set SSL_CERT_FILE to the certificate of the server's authority",
        )
    } else if is_unreachable {
        Unanswered::transient(format!(
            "{cause}; check that a server runs at its `base_url`"
        ))
        .likely_to_recur()
    } else if is_timeout {
        Unanswered::lost(format!(
            "{cause}; a slow model needs a higher `backend.timeout`"
        ))
        .likely_to_recur()
    } else {
        Unanswered::lost(cause)
    }
}

impl Backend for Http {
    fn answer<'a>(&'a self, call: &'a Call) -> Answering<'a> {
        Box::pin(self.ask(call))
    }

    fn check(&self) -> Checking<'_> {
        Box::pin(async {
            self.url()?;
            Ok(self.client().map(drop)?)
        })
    }
}
