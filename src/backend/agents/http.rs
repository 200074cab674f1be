//! The HTTP agent: the Anthropic API, or any OpenAI-compatible one. It has no tools.

use std::sync::OnceLock;
use std::time::Instant;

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

    fn set_key(&self) -> String {
        let name = self.settings.api_key_env.as_ref();
        name.map_or("give the agent an `api_key_env`".to_owned(), |name| {
            format!("set {name} to a valid key")
        })
    }

    fn client(&self) -> Result<&reqwest::Client> {
        let build = || {
            let mut headers = HeaderMap::new();
            if let Some(name) = &self.settings.api_key_env {
                let unusable =
                    |problem| Error::input(format!("{name} {problem}")).hint(self.set_key());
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
        let mut body = match self.settings.is_anthropic {
            true => json!({"system": request.system_prompt, "messages": [user]}),
            false => {
                json!({"messages": [{"role": "system", "content": request.system_prompt}, user]})
            }
        };
        if !request.model.is_empty() {
            body["model"] = json!(request.model);
        }
        for (name, value) in &request.parameters {
            body[name] = serde_json::from_str(value).unwrap_or_else(|_| json!(value));
        }
        // Qwen thinks only in a stream.
        if !self.settings.is_anthropic
            && (body["stream"] == true || body["enable_thinking"] == true)
        {
            (body["stream"], body["stream_options"]) =
                (json!(true), json!({"include_usage": true}));
        }
        body
    }

    async fn ask(&self, call: &Call) -> Result<Envelope, Unanswered> {
        let (path, form) = if self.settings.is_anthropic {
            ("v1/messages", Form::Anthropic)
        } else {
            ("chat/completions", Form::Openai)
        };
        let base = scratch::variables(self.settings.base_url_env)
            .pop()
            .map_or(self.settings.base_url.clone(), |(_, url)| url);
        let base = base.trim_end_matches('/');
        let base = if self.settings.is_anthropic {
            base.trim_end_matches("/v1")
        } else {
            base
        };
        let mut post = self
            .client()?
            .post(format!("{base}/{path}"))
            .timeout(call.timeout)
            .header("content-type", "application/json");
        if self.settings.is_anthropic {
            post = post.header("anthropic-version", "2023-06-01");
        }
        let (agent, started) = (&call.request.agent, Instant::now());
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
        let (status, pause) = (response.status(), net::retry_after(response.headers()));
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(failed)? {
            body.extend_from_slice(&chunk);
            limits::ANSWER
                .check(body.len() as u64)
                .map_err(|error| Unanswered::oversized(&error))?;
        }
        let body = String::from_utf8_lossy(&body).into_owned();
        let body = scratch::without_secrets(body, &self.key());
        if (status.is_success() || matches!(status.as_u16(), 400 | 413))
            && form.read(&body).is_some()
        {
            let response = Response {
                form: form.name(),
                ..Response::text(body, Some(started.elapsed()))
            };
            return Ok(Envelope::new(&call.slot, call.request.clone(), response));
        }

        let error = serde_json::from_str::<Value>(&body).unwrap_or_default();
        let said = error["error"]["message"]
            .as_str()
            .unwrap_or(&body)
            .lines()
            .next()
            .unwrap_or_default();
        let cause = format!(
            "{agent} answered {status}: {}",
            crate::prompt::cut(said, 300).0
        );
        Err(
            match Unanswered::of_status(status.as_u16(), cause.clone(), &self.set_key()) {
                _ if status.as_u16() == 402
                    || body.contains("insufficient_quota")
                    || body.to_lowercase().contains("credit balance") =>
                {
                    Unanswered::out_of_credit(cause)
                }
                _ if status.is_success() => Unanswered::lost(cause),
                _ if status.is_redirection() => {
                    Unanswered::stop(cause, "set `base_url` to where the API really is")
                }
                Unanswered {
                    why: Why::Transient { cause, .. },
                    ..
                } => Why::Transient { cause, pause }.into(),
                other => other,
            },
        )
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
