//! Golden sets and reviews as people type them into a spreadsheet.

use serde_json::Value;

use super::{import_reviews, imported};
use crate::env::{Env, Transcript};

fn import_golden(env: &Env, sheet: &str) -> Transcript {
    env.write("golden.csv", sheet);
    env.run("relo import golden golden.csv --project p")
}

/// Each case as its id, and then each golden comment's fields that have a value.
fn cases(env: &Env) -> Vec<String> {
    let mut lines = Vec::new();
    for path in env.files("data/p/1_imported/cases").keys() {
        let case = env.json(path);
        let mut words = vec![case["id"].as_str().unwrap().to_owned()];
        for reference in case["references"].as_array().unwrap() {
            let values = reference
                .as_object()
                .unwrap()
                .values()
                .filter(|value| !value.is_null());
            words.extend(values.map(Value::to_string));
        }
        lines.push(words.join(" ").replace('"', ""));
    }
    lines
}

#[test]
fn columns_go_by_their_usual_names_and_the_others_are_named() {
    let env = Env::empty();
    let sheet = "PR,Comment,Priority,Filename,Line No\n4,Leak,High,.\\src\\io.rs,L9\n";
    assert_eq!(import_golden(&env, sheet).exits(0).stderr, "");
    assert_eq!(cases(&env), ["pr_4 Leak High src/io.rs 9"]);

    let sheet = "pr,comment,Priority,Datei,Empty\n4,Leak,P1,src/io.rs,\n";
    let warning = "warning: did not read 2 columns: `priority`, `datei`;";
    import_golden(&Env::empty(), sheet).exits(0).says(warning);
    import_reviews(&env, "tool.csv", sheet)
        .exits(0)
        .says(warning);
}

#[test]
fn a_placeholder_is_no_value() {
    let env = Env::empty();
    let sheet = "pr,comment,severity,file,line,category,language\n\
        1,None,,,,,\n2,N/A,n/a,n/a,n/a,n/a,n/a\n3,No issues found.,,,,,\n4,None is returned here,-,—,#N/A,NA,-\n";
    import_golden(&env, sheet)
        .exits(0)
        .says("in place of the comment in 3 rows, from golden.csv: row 2 on");
    assert_eq!(
        cases(&env),
        ["pr_1", "pr_2", "pr_3", "pr_4 None is returned here"]
    );
    assert_eq!(
        env.json("data/p/1_imported/cases/pr_4.json")["labels"].to_string(),
        "{}"
    );

    import_reviews(&env, "tool.csv", sheet)
        .exits(0)
        .says("1 comment on 4 cases (0 in prose, 3 silent)");
    assert_eq!(
        imported(&env, "tool", "pr_4"),
        ["-:null - None is returned here"]
    );
}

#[test]
fn a_row_of_totals_is_left_out() {
    for row in [
        "Total,2,",
        "Grand total:,2 comments,",
        "TOTAL,,2",
        "1 Total,2,",
        ",Total: 2,",
        "合计,=COUNTA(B2:B3),",
    ] {
        let env = Env::empty();
        let sheet =
            format!("pr,comment,severity\n1,Wrong total,\ntotal-price,404 on refund,\n{row}\n");
        let warning = "left out 1 row of totals";
        import_golden(&env, &sheet).exits(0).says(warning);
        assert_eq!(
            cases(&env),
            ["pr_1 Wrong total", "total-price 404 on refund"],
            "{row}"
        );
        import_reviews(&env, "tool.csv", sheet)
            .exits(0)
            .says(warning);
    }
    import_golden(&Env::empty(), "pr,comment\n1,Leak\n2,Typo\nYhteensä,2\n")
        .exits(0)
        .says("most PRs here go by number, but golden.csv: row 4 makes a case of `Yhteensä`");
}

#[test]
fn several_spellings_of_one_pr_are_one_case() {
    let address = "https://github.com/example/web/pull/4";
    for (names, id) in [
        (["PR-4", "pr4", "4"], "pr_4"),
        (["PR-4", "PR-4", "PR-4"], "PR-4"),
        (["#4", address, "Example/Web#4"], "example__web-4"),
    ] {
        let env = Env::empty();
        let [first, second, third] = names;
        import_golden(
            &env,
            &format!("pr,comment\n{first},A\n{second},B\n{third},C\n"),
        )
        .exits(0);
        assert_eq!(cases(&env), [format!("{id} A B C")]);
        import_reviews(
            &env,
            "tool.csv",
            format!("pr,comment\n4,A\npr_4,B\n{address},C\n"),
        )
        .exits(0);
        assert_eq!(imported(&env, "tool", id).len(), 3);
    }
}

#[test]
fn one_number_in_two_repositories_is_two_prs() {
    let env = Env::empty();
    let sheet = "repo,pr,comment\nexample/web,PR-4,A\nexample/cli,PR-4,B\n";
    import_golden(&env, &format!("{sheet},4,C\n"))
        .exits(2)
        .says("row 4: `4` could be example__cli-4 or example__web-4");
    import_golden(&env, sheet).exits(0);
    assert_eq!(cases(&env), ["example__cli-4 B", "example__web-4 A"]);
    import_reviews(&env, "tool.csv", "pr,comment\n4,A\n")
        .exits(2)
        .says("`4` could be");

    let env = Env::empty();
    import_golden(&env, "pr,comment\n4,A\n").exits(0);
    import_reviews(&env, "tool.csv", sheet)
        .exits(2)
        .says("row 3: `example__cli#4` is no case of p");
}

#[test]
fn a_golden_path_that_stays_absolute_is_named() {
    import_golden(&Env::empty(), "pr,file,comment\n4,C:\\web\\io.rs,Leak\n")
        .exits(0)
        .says("do not start at the top of the repository, such as C:/web/io.rs in pr_4");
}
