//! What the agents' programs print. A script stands in for each.

use serde_json::{Value, json};

use super::{DRAFT, FINDING, RUN, STUDY, Study, failures, review, reviews};
use crate::env::Env;

/// The study with a program that prints `events`, one on each line. Its key is in `.env`.
fn printing(study: &Study, kind: &str, events: &[Value], code: i32) -> Env {
    let mut env = study.with_agent(&format!("type: {kind}, model: m"));
    env.set("ANTHROPIC_API_KEY", "dummy");
    env.write(".env", "CODEX_API_KEY=dummy\nGEMINI_API_KEY=dummy\n");
    let stdout: String = events.iter().map(|event| format!("{event}\n")).collect();
    env.install(kind.trim_end_matches("-code"), &stdout, code, "");
    env
}

fn codex_failure(message: &str) -> [Value; 1] {
    [json!({"type": "turn.failed", "error": {"message": message}})]
}

#[test]
fn each_program_has_its_thinking_removed_and_its_model_named() {
    let text = format!(
        "<thinking>\n{}\n</thinking>\n{}",
        review(DRAFT),
        review(FINDING)
    );
    let claude = vec![
        json!({"type": "assistant", "message": {"model": "other", "content": [{"type": "text", "text": text}]}}),
        json!({"type": "result", "result": text}),
    ];
    let codex = vec![
        json!({"type": "item.completed", "item": {"type": "error", "message": "model rerouted: m -> other (HighRiskCyberActivity)"}}),
        json!({"type": "item.completed", "item": {"type": "agent_message", "text": text}}),
        json!({"type": "turn.completed", "usage": {"input_tokens": 400, "output_tokens": 50}}),
    ];
    let tokens = |candidates| json!({"prompt": 200, "candidates": candidates});
    let gemini = vec![json!({"response": text, "stats": {"models": {
        "router": {"tokens": tokens(90), "roles": {"utility_router": {"tokens": tokens(90)}}},
        "other": {"tokens": tokens(50), "roles": {"main": {"tokens": tokens(50)}}},
    }}})];
    for (kind, events) in [
        ("claude-code", claude),
        ("codex", codex),
        ("gemini", gemini),
    ] {
        let env = printing(&STUDY, kind, &events, 0);
        env.ok(RUN)
            .says("agent api was asked for m, but other gave 1 answer");
        assert!(reviews(&env).contains(FINDING), "{kind}");
    }
}

#[test]
fn a_blocked_prompt_is_recorded_as_refused() {
    let flagged = codex_failure(
        "This content was flagged for possible cybersecurity risk. If this seems wrong, try rephrasing your request.",
    );
    let blocked = [json!({"response": "", "stats": {"models": {}},
        "error": {"type": "INVALID_STREAM", "message": "Model stream ended without a finish reason."}})];
    for env in [
        printing(&STUDY, "codex", &flagged, 1),
        printing(&STUDY, "gemini", &blocked, 0),
    ] {
        env.run(RUN).exits(4);
        env.run("relo run").exits(4).says("the model refused");
        assert_eq!(failures(&env), ["refused"]);
    }
}

#[test]
fn a_gemini_stream_that_breaks_off_midway_is_sent_again() {
    let broken = [json!({"response": "1. The retry", "stats": {"models": {}},
        "error": {"type": "INVALID_STREAM", "message": "Model stream ended without a finish reason."}})];
    let env = printing(&STUDY, "gemini", &broken, 0);
    env.run(RUN).exits(4).says("trying again");
    assert!(env.envelopes().is_empty());
}

#[test]
fn codex_stops_at_an_error_that_every_call_would_get() {
    for (message, hint) in [
        (
            "Quota exceeded. Check your plan and billing details.",
            "hint: add credit",
        ),
        (
            r#"{"detail":"The 'm' model is not supported when using Codex with a ChatGPT account."}"#,
            "hint: set `model` in the config",
        ),
    ] {
        let env = printing(
            &Study { cases: 3, ..STUDY },
            "codex",
            &codex_failure(message),
            1,
        );
        let run = env.run(RUN).exits(4).says(hint);
        assert!(!run.stderr.contains("run the command again"), "{run}");
        assert_eq!(env.calls(), 1);
    }
}
