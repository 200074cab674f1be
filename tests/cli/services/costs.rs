//! Tokens that are easily missed, and the prompt cache.

use serde_json::{Value, json};

use super::mock::{Mock, reply};
use super::{FINDING, RUN, STUDY, Study, good_chat, message, metadata, review, stream};

/// A token costs a tenth of a cent on the way in, and a cent on the way out.
const PRICES: &str = "prices: {m: {input: 1000, output: 10000}}";

fn using(usage: Value) -> Mock {
    let mut body = good_chat();
    body["usage"] = usage;
    Mock::always(200, &body)
}

fn gemini_usage() -> Value {
    json!({"prompt_tokens": 400, "completion_tokens": 10, "total_tokens": 700})
}

#[test]
fn thinking_is_priced_once_wherever_it_is_counted() {
    let thinking = json!({"reasoning_tokens": 290});
    let streamed = stream(&[json!(review(FINDING))], "stop").replace(
        "[DONE]",
        &json!({"choices": [], "usage": gemini_usage()}).to_string(),
    );
    for mock in [
        using(gemini_usage()),
        Mock::always(200, &streamed),
        using(
            json!({"prompt_tokens": 400, "completion_tokens": 10, "completion_tokens_details": thinking}),
        ),
        using(
            json!({"prompt_tokens": 400, "completion_tokens": 300, "total_tokens": 700, "completion_tokens_details": thinking}),
        ),
    ] {
        let env = STUDY.served_by(&mock);
        env.configure(PRICES);
        env.ok(RUN);
        assert_eq!(metadata(&env)["cost"]["total_usd"], json!(3.4));
    }
}

#[test]
fn recipe_1_keeps_its_stored_cost_but_its_cap_counts_thinking() {
    let study = Study {
        recipe: 1,
        cases: 3,
        ..STUDY
    };
    let env = study.served_by(&using(gemini_usage()));
    env.configure("prices: {m: {input: 1000, output: 10000}}");
    env.run(&format!("{RUN} --max-calls 1"))
        .exits(4)
        .says("spent now: $3.40");
    env.run(&format!("{RUN} --max-cost 5"))
        .exits(4)
        .says("stopped by --max-cost 5");
    assert_eq!(env.envelopes().len(), 2);
    env.ok(RUN).says("recipe 1 miscounts the cost of thinking");
    assert_eq!(metadata(&env)["cost"]["total_usd"], json!(1.5));
}

#[test]
fn each_services_cache_counts_are_read() {
    for (usage, read, written) in [
        (
            json!({"prompt_tokens_details": {"cached_tokens": 100, "cache_write_tokens": 250}}),
            100,
            250,
        ),
        (
            json!({"prompt_cache_hit_tokens": 320, "prompt_cache_miss_tokens": 80}),
            320,
            0,
        ),
        (json!({"cached_tokens": 64}), 64, 0),
    ] {
        let mut usage = usage;
        usage["prompt_tokens"] = json!(400);
        usage["completion_tokens"] = json!(10);
        let env = STUDY.served_by(&using(usage));
        env.ok(RUN)
            .says(&format!("the prompt cache supplied {read} input tokens\n"));
        assert_eq!(
            metadata(&env)["ledger"][0]["tokens"],
            json!({"input_uncached": 400 - read - written, "cache_creation": written, "cache_read": read, "output_tokens": 10})
        );
    }
}

#[test]
fn anthropic_caches_the_system_prompt_and_the_run_says_what_that_saved() {
    let mock = Mock::new(|request, _| {
        let mut body = message(&review(FINDING), "end_turn");
        let is_marked = request.body["system"][0]["cache_control"]["type"] == "ephemeral";
        if is_marked && request.mentions("Change 1") {
            body["usage"]["cache_creation_input_tokens"] = json!(10_000);
        } else if is_marked && request.mentions("Change ") {
            body["usage"]["cache_read_input_tokens"] = json!(10_000);
        }
        reply(200, &body)
    });
    let env = Study {
        agent: "type: anthropic, model: m",
        cases: 3,
        ..STUDY
    }
    .served_by(&mock);
    env.configure(PRICES);
    // Without a cache the system prompt costs 3 x $10. With one it costs $12.50 + 2 x $1.
    env.ok(RUN)
        .says("the prompt cache supplied 20000 input tokens, which saved about $15.50");
    let sent = mock.received().pop().unwrap().body;
    for envelope in env.envelopes().values() {
        let request = &envelope["request"];
        assert_eq!(request["system_prompt"], sent["system"][0]["text"]);
        assert_eq!(request["parameters"], json!({"max_tokens": "16000"}));
    }
}
