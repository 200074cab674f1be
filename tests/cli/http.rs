//! The HTTP agent, against a mock on the loopback interface.

use std::io::{BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::env::Env;
use crate::services::mock;

const KEY: &str = "dummy-key-0123456789";
const ANSWER: &str = r#"{"classifications": [{"index": 0, "actionable": true}]}"#;

/// Each request's head, in lower case, and its body.
type Received = Arc<Mutex<Vec<(String, Value)>>>;

/// The tiny project with agent `api` of this type. The mock gives `replies` in turn, and the last from then on.
fn serving(kind: &str, replies: Vec<(&'static str, Value)>) -> (Env, Received) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let received = Received::default();
    let mut env = Env::tiny();
    env.set("OUR_KEY", KEY);
    env.configure(&format!(
        "backend: {{retries: 1, retry_delay: 0}}\nagents:\n  api: {{type: {kind}, base_url: 'http://{}/v1', api_key_env: OUR_KEY, model: m, parameters: {{temperature: 0.6}}}}",
        listener.local_addr().unwrap()
    ));
    let log = Arc::clone(&received);
    std::thread::spawn(move || {
        for (stream, index) in listener.incoming().zip(0_usize..) {
            let mut stream = BufReader::new(stream.unwrap());
            let request = mock::read(&mut stream);
            log.lock().unwrap().push((request.head, request.body));
            let (status, body) = &replies[index.min(replies.len() - 1)];
            write!(
                stream.get_mut(),
                "HTTP/1.1 {status}\r\nconnection: close\r\n\r\n{body}"
            )
            .unwrap();
        }
    });
    (env, received)
}

fn chat() -> (&'static str, Value) {
    let usage = json!({"prompt_tokens": 10, "completion_tokens": 2});
    (
        "200 OK",
        json!({"choices": [{"message": {"content": ANSWER}, "finish_reason": "stop"}], "usage": usage, "echo": KEY}),
    )
}

const FILTER: &str = "relo filter --backend api -y --jobs 1";

#[test]
fn both_apis_get_the_request_and_the_key_is_recorded_nowhere() {
    let message = (
        "200 OK",
        json!({"content": [{"type": "text", "text": ANSWER}], "usage": {"input_tokens": 10, "output_tokens": 2}}),
    );
    for (kind, reply, path, header) in [
        (
            "openai",
            chat(),
            "/v1/chat/completions",
            "authorization: bearer",
        ),
        ("anthropic", message, "/v1/messages", "x-api-key:"),
    ] {
        let (env, received) = serving(kind, vec![reply]);
        env.ok(FILTER);
        let (head, body) = received.lock().unwrap()[0].clone();
        assert!(head.starts_with(&format!("post {path} ")), "{head}");
        assert!(head.contains(&format!("{header} {KEY}")), "{head}");
        assert_eq!(body["model"], json!("m"));
        assert_eq!(body["temperature"], json!(0.6));
        assert_eq!(body["max_tokens"].is_u64(), kind == "anthropic");
        assert!(body.to_string().contains("You sort code review comments"));
        assert!(body.to_string().contains("Add file 1"));
        let stored =
            String::from_utf8(env.files("data").into_values().flatten().collect()).unwrap();
        assert!(!stored.contains(KEY));
        assert!(!stored.contains("127.0.0.1"));
        assert_eq!(
            env.json("data/demo/2_filtered/metadata.json")["ledger"][0]["tokens"]["output_tokens"],
            2
        );
        env.ok("relo filter").says("0 files changed");
        assert_eq!(received.lock().unwrap().len(), 6);
    }
}

#[test]
fn each_failure_is_retried_recorded_or_final() {
    let error = |message: &str| json!({"error": {"message": message}});
    for (first, code, requests, says) in [
        (
            ("429 Slow\r\nretry-after: 1", error("Slow down")),
            0,
            7,
            "Slow down; trying again in 1 s",
        ),
        (("503 Busy", json!("busy")), 0, 7, "trying again in 0 s"),
        (("200 OK", json!({"choices": []})), 0, 7, "trying again"),
        (
            ("400 Bad", error("prompt is too long")),
            4,
            6,
            "pr_1: the prompt was too long",
        ),
        (
            ("400 Bad", error("No such parameter")),
            4,
            6,
            "no answer: filter demo/pr_1",
        ),
        (
            ("401 No", error(&format!("Bad key {KEY}"))),
            4,
            1,
            "Bad key <credential>\nhint: set OUR_KEY to a valid key",
        ),
        (
            ("429 No", json!({"error": {"code": "insufficient_quota"}})),
            4,
            1,
            "add credit",
        ),
        (
            ("307 Moved\r\nlocation: /elsewhere", json!({})),
            4,
            1,
            "set `base_url`",
        ),
    ] {
        let (env, received) = serving("openai", vec![first, chat()]);
        env.run(FILTER).exits(code).says(says);
        assert_eq!(received.lock().unwrap().len(), requests, "{says}");
    }
}

#[test]
fn a_providers_key_is_not_sent_to_another_server() {
    let (mut env, received) = serving("openai", vec![chat()]);
    env.set("OPENAI_API_KEY", KEY);
    env.edit("reviewlore.yaml", "api_key_env: OUR_KEY, ", "");
    env.ok(FILTER);
    assert!(!received.lock().unwrap()[0].0.contains(KEY));
}

#[test]
fn verify_opens_no_socket_whatever_the_config_says() {
    let (env, received) = serving("openai", vec![chat()]);
    env.edit("reviewlore.yaml", "backend: {", "backend: {name: api, ");
    env.edit("reviewlore.yaml", "agent: relay", "agent: api");
    env.run("relo verify").exits(3);
    assert!(received.lock().unwrap().is_empty());
    env.ok("relo filter -y");
    assert!(!received.lock().unwrap().is_empty());
}
