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
    insta::assert_snapshot!(errors, @"");
}
