//! Whether an error is recorded, waited out or ends the run, and how a service is addressed.

use serde_json::{Value, json};

use super::mock::{Mock, reply};
use super::{FINDING, RUN, STUDY, Study, failures, good_chat, reviews};

fn error(code: &str, message: &str) -> Value {
    json!({"error": {"code": code, "message": message}})
}

fn gemini_error(code: u16, message: &str, detail: &Value) -> Value {
    json!([{"error": {"code": code, "message": message, "details": [detail]}}])
}

/// Fails the second case, and answers the others.
fn failing_one_case(status: u16, body: String) -> Mock {
    Mock::new(move |request, _| {
        if request.mentions("Change 2") {
            reply(status, &body)
        } else {
            reply(200, &good_chat())
        }
    })
}

#[test]
fn a_lasting_rejection_is_recorded_and_blocks_no_other_case() {
    let qwen = error(
        "invalid_parameter_error",
        "<400> InternalError.Algo.InvalidParameter: Range of input length should be [1, 129024]",
    );
    let moonshot = error(
        "",
        "Invalid request: Your request exceeded model token limit: 262144",
    );
    let ollama = json!({"error": "the prompt is longer than the context length currently available to the model"});
    let vllm = json!({"object": "error", "code": 400, "message": "This model's maximum context length is 8192 tokens."});
    let gemini = gemini_error(
        400,
        "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
        &Value::Null,
    );
    let azure = error("content_filter", "The response was filtered.");
    let inspected = error(
        "data_inspection_failed",
        "Input data may contain inappropriate content.",
    );
    for (status, body, reason) in [
        (400, qwen.to_string(), "too_long"),
        (400, moonshot.to_string(), "too_long"),
        (400, ollama.to_string(), "too_long"),
        (400, vllm.to_string(), "too_long"),
        (400, gemini.to_string(), "too_long"),
        (413, "<html><h1>413</h1></html>".to_owned(), "too_long"),
        (400, azure.to_string(), "refused"),
        (200, format!("data: {inspected}\n\n"), "refused"),
    ] {
        let mock = failing_one_case(status, body.clone());
        let env = Study {
            recipe: 1,
            cases: 2,
            ..STUDY
        }
        .served_by(&mock);
        let run = env.run(RUN).exits(4);
        assert!(!run.stderr.contains("run the command again"), "{run}");
        env.run("relo run").exits(4);
        assert_eq!(failures(&env), [reason], "{body}");
        assert!(reviews(&env).contains(FINDING));
    }
}

#[test]
fn any_other_rejection_names_the_way_out() {
    let over_the_tier = error(
        "rate_limit_exceeded",
        "Request too large for m on tokens per min (TPM): Limit 30000, Requested 52000.",
    );
    for (status, body) in [
        (400, error("odd", "We do not like it.")),
        (429, over_the_tier),
    ] {
        let mock = failing_one_case(status, body.to_string());
        let env = Study { cases: 2, ..STUDY }.served_by(&mock);
        let run = env
            .run(RUN)
            .exits(4)
            .says("would be rejected again")
            .says("`exclude`");
        assert!(!run.stderr.contains("run the command again"), "{run}");
    }
}

#[test]
fn an_error_that_every_call_would_get_stops_the_run() {
    let bad_key = gemini_error(
        400,
        "API key not valid. Please pass a valid API key.",
        &json!({"reason": "API_KEY_INVALID"}),
    );
    let spend_limit = json!({"type": "error", "error": {"type": "rate_limit_error", "message": "The monthly threshold is crossed.",
        "details": {"error_code": "enforced_spend_limit_reached"}}});
    for (status, body, says) in [
        (
            400,
            bad_key,
            "Please pass a valid API key.\nhint: give the agent an `api_key_env`",
        ),
        (429, spend_limit, "hint: raise the account's spending limit"),
        (
            429,
            error("insufficient_quota", "You exceeded your current quota."),
            "hint: add credit",
        ),
        (
            400,
            error("Arrearage", "Access denied."),
            "hint: add credit",
        ),
        (
            200,
            json!({"error": {"code": 402, "message": "No credits."}}),
            "hint: add credit",
        ),
        (
            400,
            error("unsupported_value", "'temperature' does not support 0."),
            "hint: correct the agent's `parameters`",
        ),
    ] {
        let mock = Mock::always(status, &format!("{body:#}"));
        let env = Study { cases: 3, ..STUDY }.served_by(&mock);
        let run = env.run(RUN).exits(4).says(says);
        assert!(!run.stderr.contains("run the command again"), "{run}");
        assert_eq!(mock.calls(), 1, "{body}");
    }
}

/// Gives a 429 to the first `count` calls.
fn throttling(count: usize, body: Value) -> Mock {
    Mock::new(move |_, number| {
        if number <= count {
            reply(429, &body)
        } else {
            reply(200, &good_chat())
        }
    })
}

#[test]
fn qwens_limit_a_minute_is_waited_out_beyond_the_retries() {
    let mock = throttling(
        2,
        error("insufficient_quota", "You exceeded your current quota."),
    );
    let env = Study {
        agent: "type: qwen, model: m",
        ..STUDY
    }
    .served_by(&mock);
    env.ok(RUN)
        .says("trying again in 0 s")
        .says("trying again in 1 s");
}

#[test]
fn a_rate_limit_is_waited_for_no_longer_than_max_wait() {
    let env = STUDY.served_by(&Mock::always(
        429,
        &error("rate_limit_exceeded", "Slow down."),
    ));
    env.edit("reviewlore.yaml", "retries: 1", "retries: 1, max_wait: 1");
    env.run(RUN)
        .exits(4)
        .says("more than `backend.max_wait` allows");
}

#[test]
fn gemini_names_its_wait_in_the_body() {
    let retry_info =
        json!({"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "1s"});
    let mock = throttling(
        1,
        gemini_error(429, "You exceeded your current quota.", &retry_info),
    );
    let env = Study {
        agent: "type: gemini-api, model: m",
        ..STUDY
    }
    .served_by(&mock);
    env.ok(RUN)
        .says("You exceeded your current quota.; trying again in 1 s");
}

#[test]
fn a_wrong_address_is_named_and_not_left_to_another_run() {
    let web_page = Mock::new(|_, _| reply(200, "<html><body>Sign in</body></html>"));
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let closed = format!("http://{}/v1", listener.local_addr().unwrap());
    drop(listener);
    let no_server = format!("{}, base_url: '{closed}'", STUDY.agent);
    for env in [STUDY.served_by(&web_page), STUDY.with_agent(&no_server)] {
        let run = env.run(RUN).says("`base_url`");
        assert_ne!(run.code, 0);
        assert!(!run.stderr.contains("run the command again"), "{run}");
    }
}

#[test]
fn a_query_in_the_base_url_stays_at_the_end() {
    for (agent, path, expected) in [
        (
            "type: openai",
            "/openai/deployments/d/?api-version=1",
            "/openai/deployments/d/chat/completions?api-version=1",
        ),
        (
            "type: openai",
            "/v1/chat/completions?a=b/",
            "/v1/chat/completions?a=b/",
        ),
        (
            "type: anthropic, model: m",
            "/v1?beta=true",
            "/v1/messages?beta=true",
        ),
    ] {
        let mock = Mock::always(401, "{}");
        Study {
            agent,
            path,
            ..STUDY
        }
        .served_by(&mock)
        .run(RUN)
        .exits(4);
        let head = &mock.received()[0].head;
        assert!(head.starts_with(&format!("post {expected} ")), "{head}");
    }
}

#[test]
fn anthropic_without_a_model_sends_nothing() {
    let mock = Mock::always(400, &error("", "model: Field required"));
    let env = Study {
        agent: "type: anthropic",
        ..STUDY
    }
    .served_by(&mock);
    env.run(RUN)
        .exits(2)
        .says("set `agents.api.model` in the config");
    assert_eq!(mock.calls(), 0);
}

#[test]
fn a_key_can_be_in_dotenv_and_the_environment_comes_first() {
    let mut body = good_chat();
    body["echo"] = json!("dummy-key-from-the-file");
    let mock = Mock::always(200, &body);
    let study = Study {
        agent: "type: openai, model: m, api_key_env: OUR_KEY",
        path: "/openai/deployments/d",
        ..STUDY
    };
    let mut env = study.served_by(&mock);
    env.write(
        ".env",
        "\u{feff}export OUR_KEY='dummy-key-from-the-file'\r\n",
    );
    env.ok(RUN);
    let head = mock.received().pop().unwrap().head;
    assert!(head.contains("authorization: bearer dummy-key-from-the-file"));
    assert!(head.contains("api-key: dummy-key-from-the-file"));
    assert!(!json!(env.envelopes()).to_string().contains("from-the-file"));

    env.set("OUR_KEY", "dummy-key-exported");
    env.ok(&format!("{RUN} --force"));
    assert!(
        mock.received()
            .pop()
            .unwrap()
            .head
            .contains("bearer dummy-key-exported")
    );
}
