//! What a config may not say of a tool.

use crate::env::Env;

#[test]
fn a_setting_that_would_do_nothing_or_do_harm_is_refused() {
    let env = Env::with_tool("argv: [lint, .], output: sarif", "");
    let config = env.read("reviewlore.yaml");
    let mut errors = String::new();
    for (old, new) in [
        (", output: sarif", ""),
        ("argv: [lint, .], ", ""),
        ("[lint, .]", "['{title}']"),
        ("[lint, .]", "[lint, '--from={bsae}']"),
        ("[lint, .]", "[sh, -c, 'lint {title}']"),
        ("sarif", "sarif, fields: {comment: says}"),
        ("sarif", "sarif, ok_exit: []"),
        ("sarif", "sarif, model: some-model"),
        ("type: tool", "type: command, inputs: []"),
        ("agent: lint}", "agent: lint, rules: tuned_all}"),
        ("agent: lint}", "agent: lint, context: oracle}"),
        ("agent: relay", "agent: lint"),
        ("agent: relay", "roles: {judge: lint}"),
        ("agent: relay", "judges: [{name: j, agent: lint}]"),
    ] {
        env.edit("reviewlore.yaml", old, new);
        errors += &env.run("relo status").exits(2).stderr;
        env.write("reviewlore.yaml", &config);
    }
    errors += &env.run("relo run --backend lint").exits(2).stderr;
    insta::assert_snapshot!(errors, @r#"
    error: reviewlore.yaml: agents.lint: a tool needs `output`, the form of what it prints or writes
    hint: choose from: sarif, rdjson, rdjsonl, json, jsonl, csv, tsv, markdown
    error: reviewlore.yaml: agents.lint: a tool needs `argv`, such as [ruff, check, --output-format, sarif, .]
    error: reviewlore.yaml: agents.lint: argv: its first word must name the program
    error: reviewlore.yaml: agents.lint: argv: unknown placeholder `{bsae}`
    hint: did you mean `{base}`?
    error: reviewlore.yaml: agents.lint: argv: `{title}` is a stranger's text, which a script could run as code
    hint: make it a word of its own, or the value of one as in --text={title}; a script reads it as "$1"
    error: reviewlore.yaml: agents.lint: `fields` needs `output: json` or `output: jsonl`
    error: reviewlore.yaml: agents.lint: `ok_exit` lists no exit code
    error: reviewlore.yaml: agents.lint: `model` means nothing to an agent of type tool
    error: reviewlore.yaml: agents.lint: `output` means nothing to an agent of type command
    error: reviewlore.yaml: conditions: lint: it has rules, which its tool is not given
    hint: put {rules} in the tool's `argv` for a file with them, or {rules_text} for their text
    error: reviewlore.yaml: conditions: lint: `context` means nothing to a tool
    hint: set the tool up in its entry under `agents`
    error: reviewlore.yaml: agent: `lint` is a tool, which can only review
    hint: make it a condition's agent, as in `conditions: [{name: lint, agent: lint}]`, and run that with `--backend live --allow-exec`
    error: reviewlore.yaml: roles.judge: `lint` is a tool, which can only review
    hint: make it a condition's agent, as in `conditions: [{name: lint, agent: lint}]`, and run that with `--backend live --allow-exec`
    error: reviewlore.yaml: judges: j: `lint` is a tool, which can only review
    hint: make it a condition's agent, as in `conditions: [{name: lint, agent: lint}]`, and run that with `--backend live --allow-exec`
    error: `lint` is a tool, which can only review
    hint: make it a condition's agent, as in `conditions: [{name: lint, agent: lint}]`, and run that with `--backend live --allow-exec`
    "#);
}
