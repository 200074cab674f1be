//! The HTTP agent: the Anthropic API, or any OpenAI-compatible one. It has no tools.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use reqwest::StatusCode;
use reqwest::header::{AUTHORIZATION, HeaderMap};
use serde_json::{Value, json};

use super::scratch::{self, Secrets};
use crate::backend::reply::Form;
use crate::backend::{Answering, Backend, Call, Checking, Unanswered, Why};
use crate::config::HttpSettings;
use crate::envelope::{Envelope, Request, Response};
use crate::error::{Error, Result};
use crate::net::{self, cause};
use crate::workspace::limits;

pub struct Http {
    settings: HttpSettings,
    client: OnceLock<Result<reqwest::Client>>,
}

impl Http {
    pub fn new(settings: HttpSettings) -> Self {
        Self {
            settings,
            client: OnceLock::new(),
        }
    }

    fn key(&self) -> Secrets {
        scratch::variables(self.settings.api_key_env.as_deref())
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
                let (_, key) = self.key().pop().ok_or_else(|| unusable("is not set"))?;
                let (header, scheme) = if self.settings.is_anthropic {
                    ("x-api-key", "")
                } else {
                    (AUTHORIZATION.as_str(), "Bearer ")
                };
                let value = net::secret_header(&format!("{scheme}{}", key.trim()));
                headers.insert(header, value.ok_or_else(|| unusable("is not a key"))?);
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
            json!({"system": request.system_prompt, "messages": [user]})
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

    fn url(&self) -> String {
        let base = match scratch::variables(self.settings.base_url_env).pop() {
            Some((_, url)) => url,
            None => self.settings.base_url.clone(),
        };
        let base = base.trim_end_matches('/');
        if self.settings.is_anthropic {
            format!("{}/v1/messages", base.trim_end_matches("/v1"))
        } else {
            format!("{base}/chat/completions")
        }
    }

    async fn ask(&self, call: &Call) -> Result<Envelope, Unanswered> {
        let form = if self.settings.is_anthropic {
            Form::Anthropic
        } else {
            Form::Openai
        };
        let url = self.url();
        let mut post = self
            .client()?
            .post(url)
            .timeout(call.timeout)
            .header("content-type", "application/json");
        if self.settings.is_anthropic {
            post = post.header("anthropic-version", "2023-06-01");
        }
        let agent = &call.request.agent;
        let started = Instant::now();
        let failed = |error: reqwest::Error| {
            let may_be_billed = !error.is_connect();
            Unanswered {
                may_be_billed,
                ..Unanswered::transient(format!("{agent} gave no answer: {}", cause(error)))
            }
        };
        let mut response = post
            .body(self.body(&call.request).to_string())
            .send()
            .await
            .map_err(failed)?;
        let status = response.status();
        let pause = net::retry_after(response.headers());
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(failed)? {
            body.extend_from_slice(&chunk);
            limits::ANSWER
                .check(body.len() as u64)
                .map_err(|error| Unanswered::oversized(&error))?;
        }
        let body = String::from_utf8_lossy(&body).into_owned();
        let body = scratch::without_secrets(body, &self.key());
        // An error that says the prompt is too long is recorded as an answer.
        let may_be_answer = status.is_success() || matches!(status.as_u16(), 400 | 413);
        if may_be_answer && form.read(&body).is_some() {
            let response = Response {
                form: form.name(),
                ..Response::text(body, Some(started.elapsed()))
            };
            return Ok(Envelope::new(&call.slot, call.request.clone(), response));
        }
        Err(self.without_answer(agent, status, &body, pause))
    }

    /// Classifies a response that holds no answer. `pause` is the wait that the server asked for.
    fn without_answer(
        &self,
        agent: &str,
        status: StatusCode,
        body: &str,
        pause: Option<Duration>,
    ) -> Unanswered {
        let error = serde_json::from_str::<Value>(body).unwrap_or_default();
        let message = error["error"]["message"].as_str().unwrap_or(body);
        let first_line = message.lines().next().unwrap_or_default();
        let (shortened, _) = crate::prompt::cut(first_line, 300);
        let cause = format!("{agent} answered {status}: {shortened}");

        let is_out_of_credit = status.as_u16() == 402
            || body.contains("insufficient_quota")
            || body.to_lowercase().contains("credit balance");
        if is_out_of_credit {
            return Unanswered::out_of_credit(cause);
        }
        if status.is_success() {
            return Unanswered::lost(cause);
        }
        if status.is_redirection() {
            return Unanswered::stop(cause, "set `base_url` to where the API really is");
        }
        let unanswered = Unanswered::from_status(status.as_u16(), cause, &self.key_hint());
        match unanswered.why {
            Why::Transient { cause, .. } => Why::Transient { cause, pause }.into(),
            _ => unanswered,
        }
    }
}

impl Backend for Http {
    fn answer<'a>(&'a self, call: &'a Call) -> Answering<'a> {
        Box::pin(self.ask(call))
    }

    fn check(&self) -> Checking<'_> {
        Box::pin(async { Ok(self.client().map(drop)?) })
    }
}
