//! Which part of a reply is the answer, whether it is whole, and who gave it.

use serde_json::json;

use super::mock::{Mock, reply};
use super::{
    DRAFT, FINDING, RUN, STUDY, Study, chat, failures, good_chat, message, review, reviews, stream,
};
use crate::env::Env;

fn defect(comment: &str) -> String {
    format!("<defect>\nfile_path: net.py\nline: 1\nsuggestion: {comment}\n</defect>")
}

#[test]
fn a_draft_in_the_thinking_is_in_no_form_of_review() {
    let issues = json!({"issues": [{"comment": FINDING, "optional": false}]}).to_string();
    for (output, draft, answer) in [
        ("json", review(DRAFT), review(FINDING)),
        (
            "defects",
            defect(DRAFT),
            format!("<review>\n{}\n</review>", defect(FINDING)),
        ),
        ("markdown", DRAFT.to_owned(), FINDING.to_owned()),
    ] {
        let issues = issues.clone();
        let mock = Mock::new(move |request, _| {
            let answer = if request.mentions(r#"\"issues\""#) {
                &issues
            } else {
                &answer
            };
            let pieces = ["<thi", "nk>\n", &draft, "\n</th", "ink>\n", answer];
            reply(200, &stream(&pieces.map(|piece| json!(piece)), "stop"))
        });
        let env = Study { output, ..STUDY }.served_by(&mock);
        env.ok(RUN);
        assert!(reviews(&env).contains(FINDING), "{output}");
        assert!(!reviews(&env).contains(DRAFT), "{output}");
        assert!(
            mock.received()
                .iter()
                .all(|request| !request.mentions(DRAFT))
        );
    }
}

#[test]
fn a_withdrawn_draft_is_no_answer_but_recipe_1_keeps_it_and_warns() {
    let content = format!("<think>\n{}\nNo.\n</think>\nAll is well.", review(DRAFT));
    let mock = Mock::always(200, &chat(content, "stop"));
    let env = STUDY.served_by(&mock);
    env.run(RUN).exits(4);
    assert_eq!(failures(&env), ["malformed"]);

    let env = Study { recipe: 1, ..STUDY }.served_by(&mock);
    env.ok(RUN)
        .says("recipe 1 reads the model's thinking as part of its answer");
    assert!(reviews(&env).contains(DRAFT));
}

#[test]
fn thinking_is_taken_out_in_a_tuning_role_too() {
    let answer = |actionable| json!({"classifications": [{"index": 0, "actionable": actionable}]});
    let content = format!("{}\n</think>\n\n{}", answer(false), answer(true));
    let mock = Mock::always(200, &chat(content, "stop"));
    let env = Env::tiny();
    env.configure(&format!(
        "recipe: 2\nagents: {{api: {{type: llama.cpp, base_url: '{}'}}}}",
        mock.url
    ));
    env.ok("relo filter --backend api -y");
    assert_eq!(env.envelopes().len(), 6);
}

#[test]
fn content_can_be_a_list_of_parts() {
    let thinking =
        json!({"type": "thinking", "thinking": [{"type": "text", "text": review(DRAFT)}]});
    let reasoning = json!({"type": "reasoning", "text": review(DRAFT)});
    let answer = review(FINDING);
    let (start, end) = answer.split_at(20);
    let text = |text| json!({"type": "text", "text": text});
    let whole = chat(json!([thinking, reasoning, text(start), text(end)]), "stop");
    let streamed = stream(
        &[json!([thinking]), json!([text(start)]), json!(end)],
        "stop",
    );
    for body in [whole.to_string(), streamed] {
        let env = STUDY.served_by(&Mock::always(200, &body));
        env.ok(RUN);
        assert!(reviews(&env).contains(FINDING));
        assert_eq!(env.envelopes().len(), 1);
    }
    let env = Study { recipe: 1, ..STUDY }.served_by(&Mock::always(200, &whole));
    env.run(RUN)
        .exits(4)
        .says("recipe 1 takes content that is a list of parts for empty");
    assert_eq!(failures(&env), ["empty"]);
}

#[test]
fn prose_is_whole_only_if_its_finish_reason_says_so() {
    let begun = "1. The retry loop";
    let prose = Study {
        output: "markdown",
        ..STUDY
    };
    for (finish_reason, expected) in [
        ("model_context_window_exceeded", "too_long"),
        ("sensitive", "refused"),
        ("MAX_TOKENS", "output_limit"),
        ("tool_calls", "malformed"),
    ] {
        let whole = chat(begun, finish_reason).to_string();
        for body in [whole, stream(&[json!(begun)], finish_reason)] {
            let env = prose.served_by(&Mock::always(200, &body));
            env.run(RUN).exits(4);
            assert_eq!(failures(&env), [expected], "{body}");
        }
    }
    let anthropic = Study {
        agent: "type: anthropic, model: m",
        ..prose
    };
    let env = anthropic.served_by(&Mock::always(200, &message(begun, "pause_turn")));
    env.run(RUN)
        .exits(4)
        .says("the finish reason \"pause_turn\" does not say that the answer is whole");
}

#[test]
fn an_answer_that_the_provider_broke_off_is_not_recorded_in_any_recipe() {
    let never_ends = stream(&[json!("1. The retry loop")], "");
    for body in [
        chat("1. The retry loop", "network_error").to_string(),
        never_ends,
    ] {
        let env = Study {
            recipe: 1,
            output: "markdown",
            ..STUDY
        }
        .served_by(&Mock::always(200, &body));
        env.run(RUN).exits(4).says("trying again");
        assert!(env.envelopes().is_empty());
    }
}

#[test]
fn recipe_1_keeps_an_answer_with_an_unknown_finish_and_warns() {
    let mock = Mock::always(200, &chat(review(FINDING), "sensitive"));
    let env = Study { recipe: 1, ..STUDY }.served_by(&mock);
    env.ok(RUN)
        .says("recipe 1 takes an answer that was broken off for whole");
}

#[test]
fn an_answer_cut_at_max_tokens_is_paid_for_once() {
    let mock = Mock::always(200, &message("{\"inline_comments\": [", "max_tokens"));
    let study = Study {
        agent: "type: anthropic, model: m",
        ..STUDY
    };
    let env = study.served_by(&mock);
    let run = env
        .run(RUN)
        .exits(4)
        .says("hint: raise `max_tokens` in the agent's `parameters`");
    assert!(!run.stderr.contains("`attempts`"), "{run}");
    assert_eq!(failures(&env), ["output_limit"]);
    assert_eq!(env.envelopes().len(), 1);

    let env = Study { recipe: 1, ..study }.served_by(&mock);
    env.run(RUN)
        .exits(4)
        .says("the answer reached `max_tokens`");
    assert_eq!(failures(&env), ["malformed"]);
    assert_eq!(env.envelopes().len(), 3);
}

fn having_read(prompt_tokens: u64) -> Mock {
    let mut body = good_chat();
    body["usage"] = json!({"prompt_tokens": prompt_tokens, "completion_tokens": 30});
    Mock::always(200, &body)
}

#[test]
fn a_prompt_that_ollama_cut_is_asked_again_once_its_context_is_raised() {
    for recipe in [1, 2] {
        let study = Study {
            recipe,
            agent: "type: ollama, model: m",
            added_lines: 2_000,
            ..STUDY
        };
        let small = having_read(4_096);
        let env = study.served_by(&small);
        let run = env
            .run(RUN)
            .exits(4)
            .says("read only 4096 tokens")
            .says("OLLAMA_CONTEXT_LENGTH");
        assert!(!run.stderr.contains("run the command again"), "{run}");
        assert!(env.envelopes().is_empty());

        env.edit("reviewlore.yaml", &small.url, &having_read(23_000).url);
        let run = env.ok(RUN);
        assert!(!run.stderr.contains("OLLAMA_CONTEXT_LENGTH"), "{run}");
    }
}

#[test]
fn a_count_that_is_merely_too_low_is_a_warning_in_every_replay() {
    let env = Study {
        added_lines: 500,
        ..STUDY
    }
    .served_by(&having_read(1_500));
    env.ok(RUN);
    env.ok("relo run").says("it may have cut the prompt");
}

fn serving_models(first: &'static str, second: &'static str) -> Mock {
    Mock::new(move |request, _| {
        let mut body = good_chat();
        body["model"] = json!(if request.mentions("Change 1") {
            first
        } else {
            second
        });
        reply(200, &body)
    })
}

#[test]
fn the_models_that_answered_are_named_if_they_are_not_the_one_asked_for() {
    let unnamed = Study {
        agent: "type: llama.cpp",
        cases: 3,
        ..STUDY
    };
    let env = unnamed.served_by(&serving_models("tiny.gguf", "huge.gguf"));
    let warning = "agent api names no model, and its answers come from several: \
        huge.gguf gave 2 answers (p review/ours) and tiny.gguf gave 1 answer (p review/ours)";
    env.ok(RUN).says(warning);
    env.ok("relo verify --update").says(warning);
    env.ok("relo envelopes list --json")
        .says(r#""served_model": "tiny.gguf""#);

    let env = STUDY.served_by(&serving_models("m-mini", "m-mini"));
    env.ok(RUN)
        .says("agent api was asked for m, but m-mini gave 1 answer");
    let env = STUDY.served_by(&serving_models("m-2026-01-15", "m-2026-01-15"));
    let run = env.ok(RUN);
    assert!(!run.stderr.contains("was asked for"), "{run}");
}
