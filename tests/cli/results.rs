//! `results` and `status`.

use insta::assert_snapshot;
use serde_json::json;

use crate::env::Env;
use crate::frozen::first_sample_after_a_run;

#[test]
fn results_has_every_table() {
    let env = Env::recorded();
    assert_snapshot!(env.run("relo results"), @r"
    ## Recall

    | Project | Condition | Cases |     Recall |      95% interval |  Reachable | ROUGE-L | chrF++ |   Dice |
    | ------- | --------- | ----: | ---------: | ----------------: | ---------: | ------: | -----: | -----: |
    | demo    | generic   |     2 | 1/2  50.0% |  0 to 100 (rough) | 1/2  50.0% |  0.2143 | 0.1279 | 0.2056 |
    | demo    | tuned_2   |     2 | 2/2 100.0% | 34 to 100 (rough) | 2/2 100.0% |  0.4286 | 0.2095 | 0.3704 |
    | demo    | tuned_all |     2 | 2/2 100.0% | 34 to 100 (rough) | 2/2 100.0% |  0.4286 | 0.2095 | 0.3704 |

    ## Against generic

    | Project | Condition | Conclusion  | Points |            95% interval |   p | Holm p | Detectable | To settle |
    | ------- | --------- | ----------- | -----: | ----------------------: | --: | -----: | ---------: | --------: |
    | demo    | tuned_2   | cannot tell |  +50.0 | -39.8 to +100.0 (rough) |   1 |      1 |          - |        18 |
    | demo    | tuned_all | cannot tell |  +50.0 | -39.8 to +100.0 (rough) |   1 |      1 |          - |        18 |

    p is a sign-flip test over PRs.

    - tuned_2 against generic: cannot tell. Recall is 100.0% against 50.0%, +50.0 points (rough 95% interval -39.8 to +100.0; p 1; 2 comments in 2 PRs). This sample is too small to detect any difference reliably. To settle 50.0 points would take about 18 comments. It made 1.0 comments a case against 1.0.
    - tuned_all against generic: cannot tell. Recall is 100.0% against 50.0%, +50.0 points (rough 95% interval -39.8 to +100.0; p 1; 2 comments in 2 PRs). This sample is too small to detect any difference reliably. To settle 50.0 points would take about 18 comments. It made 1.0 comments a case against 1.0.

    ## Comment by comment, against generic

    | Project | Condition | Both | Lost | Gained | Neither | Points | Odds |   p | Holm p |
    | ------- | --------- | ---: | ---: | -----: | ------: | -----: | ---: | --: | -----: |
    | demo    | tuned_2   |    1 |    0 |      1 |       0 |  +50.0 |    - |   1 |      1 |
    | demo    | tuned_all |    1 |    0 |      1 |       0 |  +50.0 |    - |   1 |      1 |

    Odds are gained over lost. p is McNemar's exact test, and Holm adjusts it over the conditions.

    ## Ensembles

    | Project | Caught by any of              |                 Recall |
    | ------- | ----------------------------- | ---------------------: |
    | demo    | generic + tuned_2             | 2/2 100.0% (34 to 100) |
    | demo    | generic + tuned_all           | 2/2 100.0% (34 to 100) |
    | demo    | tuned_2 + tuned_all           | 2/2 100.0% (34 to 100) |
    | demo    | generic + tuned_2 + tuned_all | 2/2 100.0% (34 to 100) |

    An ensemble also gains from mere repetition. To see how much, give a condition `trials`.

    ## Recall by category

    | Category    |               generic |                tuned_2 |              tuned_all |
    | ----------- | --------------------: | ---------------------: | ---------------------: |
    | Logic Error | 1/2  50.0% (0 to 100) | 2/2 100.0% (34 to 100) | 2/2 100.0% (34 to 100) |

    ## The price of recall

    | Project | Condition |  Comments a case |                Matched | Dollars a catch | Misses with one on the line |
    | ------- | --------- | ---------------: | ---------------------: | --------------: | --------------------------: |
    | demo    | generic   | 1.0 (1.0 to 1.0) |  1/2  50.0% (0 to 100) |         unknown |        0/1   0.0% (0 to 79) |
    | demo    | tuned_2   | 1.0 (1.0 to 1.0) | 2/2 100.0% (34 to 100) |         unknown |                           - |
    | demo    | tuned_all | 1.0 (1.0 to 1.0) | 2/2 100.0% (34 to 100) |         unknown |                           - |

    An AI comment that matched no reference comment is unmatched. It need not be wrong.

    ## Other measures, with intervals

    | Project | Condition |              Reachable |                ROUGE-L |                 chrF++ |                   Dice |
    | ------- | --------- | ---------------------: | ---------------------: | ---------------------: | ---------------------: |
    | demo    | generic   |  1/2  50.0% (0 to 100) | 0.214 (0.000 to 0.429) | 0.128 (0.046 to 0.209) | 0.206 (0.041 to 0.370) |
    | demo    | tuned_2   | 2/2 100.0% (34 to 100) | 0.429 (0.429 to 0.429) | 0.209 (0.209 to 0.209) | 0.370 (0.370 to 0.370) |
    | demo    | tuned_all | 2/2 100.0% (34 to 100) | 0.429 (0.429 to 0.429) | 0.209 (0.209 to 0.209) | 0.370 (0.370 to 0.370) |

    ## Text similarity in place of the judge

    | Metric  | Best threshold | Kappa | Cross-validated kappa |  AUC | Verdicts |
    | ------- | -------------: | ----: | --------------------: | ---: | -------: |
    | ROUGE-L |          0.214 |  1.00 |                     - | 1.00 |        6 |
    | chrF++  |          0.128 |  1.00 |                     - | 1.00 |        6 |
    | Dice    |          0.206 |  1.00 |                     - | 1.00 |        6 |

    ## Why it missed

    | Project | Condition | Missed | File not shown | Comment on that line | Another condition caught it | No known reason |
    | ------- | --------- | -----: | -------------: | -------------------: | --------------------------: | --------------: |
    | demo    | generic   |      1 |              0 |                    0 |                           1 |               0 |
    | demo    | tuned_2   |      0 |              0 |                    0 |                           0 |               0 |
    | demo    | tuned_all |      0 |              0 |                    0 |                           0 |               0 |

    A miss counts under the first of these that holds, and no model was asked. A file was not shown if neither the diff nor the context held it. A comment on that line is one that the judge found to say something else.

    ## Comments that were acted on, a proxy

    | Project | Commenter  | PRs |                 Acted on | Other lines changed | Per comment | Unknown |
    | ------- | ---------- | --: | -----------------------: | ------------------: | ----------: | ------: |
    | demo    | all people |   6 | 12/12 100.0% (76 to 100) |                   - |           - |       0 |
    | demo    | reviewer-1 |   6 |   6/6 100.0% (61 to 100) |                   - |           - |       0 |
    | demo    | reviewer-2 |   6 |   6/6 100.0% (61 to 100) |                   - |           - |       0 |

    Over all collected PRs. A comment counts as acted on if its lines changed before the merge, other than by a rebase. That is only a proxy: a fix can land elsewhere, and lines change for other reasons too, as the other added lines of the same revisions show. Per comment is their rate with each revision weighted by its comments, and is the one to compare with. Unknown comments are on no line or on code that is not at hand, and are in no rate. The 95% intervals resample whole PRs.

    ## Rules

    | Project | Snapshot  | From PRs | Rules | Defect | Maintainability | Performance | Style |
    | ------- | --------- | -------: | ----: | -----: | --------------: | ----------: | ----: |
    | demo    | tuned_2   |        2 |     1 |      1 |               0 |           0 |     0 |
    | demo    | tuned_all |        4 |     1 |      1 |               0 |           0 |     0 |

    ## Kinds of rule

    | Project | Snapshot  | Project-specific |   Lintable | Partly lintable | Needs a model |
    | ------- | --------- | ---------------: | ---------: | --------------: | ------------: |
    | demo    | tuned_2   |       0/1   0.0% | 0/1   0.0% |      0/1   0.0% |    1/1 100.0% |
    | demo    | tuned_all |       0/1   0.0% | 0/1   0.0% |      0/1   0.0% |    1/1 100.0% |

    ## Commonest rule categories

    | Snapshot  | Category    | Rules |
    | --------- | ----------- | ----: |
    | tuned_2   | Logic Error |     1 |
    | tuned_all | Logic Error |     1 |

    ## Cost

    | Project | Step          | Calls |    Cost | Tokens in | Tokens out |
    | ------- | ------------- | ----: | ------: | --------: | ---------: |
    | demo    | filter        |     6 | unknown |   unknown |    unknown |
    | demo    | label         |     6 | unknown |   unknown |    unknown |
    | demo    | extraction    |     4 | unknown |   unknown |    unknown |
    | demo    | consolidation |     3 | unknown |   unknown |    unknown |
    | demo    | categorize    |     2 | unknown |   unknown |    unknown |
    | demo    | review        |     6 | unknown |   unknown |    unknown |
    | demo    | judge         |     3 | unknown |   unknown |    unknown |
    | demo    | total         |    30 | unknown |   unknown |    unknown |

    ## Notes

    - intervals resample whole PRs, and are rough where there are fewer than 30
    [exit 0]
    ");
}

/// The sample, in which `shelfmark` and `tidegauge` each have their own list of conditions.
fn sample_with_conditions(shelfmark: &str, tidegauge: &str) -> Env {
    let env = first_sample_after_a_run();
    for (language, conditions) in [("typescript", shelfmark), ("python", tidegauge)] {
        let line = format!("    language: {language}\n");
        env.edit(
            "reviewlore.yaml",
            &line,
            &format!("{line}    conditions: [{conditions}]\n"),
        );
    }
    env
}

fn section<'a>(output: &'a str, heading: &str) -> &'a str {
    output
        .split("## ")
        .find(|section| section.lines().next() == Some(heading))
        .unwrap_or_else(|| panic!("no section {heading:?} in:\n{output}"))
}

/// The first two cells of each row of a section's table, as `project: condition`.
fn row_labels(output: &str, heading: &str) -> Vec<String> {
    let table = section(output, heading)
        .lines()
        .filter(|line| line.starts_with('|'));
    let mut labels = Vec::new();
    for row in table.skip(2) {
        let cells: Vec<&str> = row.split('|').map(str::trim).collect();
        labels.push(format!("{}: {}", cells[1], cells[2]));
    }
    labels
}

#[test]
fn projects_with_different_baselines_are_each_compared_with_their_own() {
    let env = sample_with_conditions("generic, tuned_8, tuned_all", "tuned_8, tuned_all");
    let output = env.ok("relo results shelfmark tidegauge").stdout;
    let rows = [
        "shelfmark: tuned_8 against generic",
        "shelfmark: tuned_all against generic",
        "tidegauge: tuned_all against tuned_8",
        "(pooled): tuned_all against tuned_8",
    ];
    for heading in [
        "Against each project's baseline",
        "Comment by comment, against each project's baseline",
    ] {
        assert_eq!(row_labels(&output, heading), rows);
    }
    for row in rows {
        assert!(
            output.contains(&format!("\n- {row}: ")),
            "no sentence on {row} in:\n{output}"
        );
    }
    assert!(section(&output, "Stratified by project").contains("| tuned_all against tuned_8 |"));
}

#[test]
fn the_tests_are_explained_by_the_trials_of_any_project() {
    let env = sample_with_conditions(
        "{name: generic, trials: 2}, tuned_all",
        "generic, tuned_all",
    );
    env.ok("relo results shelfmark tidegauge")
        .says("## Against generic\n")
        .says("p is a sign-flip test over PRs, on the mean of each condition's trials.")
        .says("p is McNemar's exact test of the first trials");
}

#[test]
fn results_needs_only_the_data_and_can_be_narrowed() {
    let env = Env::recorded();
    env.remove("reviewlore.yaml");
    env.remove("data/envelopes");
    let results =
        env.ok("relo results --data-dir data --projects demo --conditions generic,tuned_2 --volumes all --json").json();
    assert_eq!(
        results["pooled"]["conditions"],
        json!(["generic", "tuned_2"])
    );
    assert_eq!(
        results["projects"]["demo"]["rules"]
            .as_object()
            .unwrap()
            .keys()
            .collect::<Vec<_>>(),
        ["tuned_all"]
    );
}

#[test]
fn status_shows_what_is_done_pending_and_stale() {
    let env = Env::recorded();
    env.remove("data/demo/9_evaluation");
    env.configure("prompts: {label_bitsai: {version: 2}}");
    env.write("prompts/filter_actionability.md", "Keep everything.");
    assert_snapshot!(env.run("relox status demo"), @"
    ## demo

    | Stage                 | State                                                           | Holds                                 |
    | --------------------- | --------------------------------------------------------------- | ------------------------------------- |
    | collect               | input                                                           | 6 PRs                                 |
    | filter                | derived, STALE: the wording of filter_actionability has changed | 6 PRs                                 |
    | label                 | derived, STALE: made with version 1 of label_bitsai, now 2      | 6 PRs                                 |
    | split                 | derived                                                         | 4 tuning PRs, 2 test PRs, 2 revisions |
    | extract               | derived                                                         | 4 PRs                                 |
    | consolidate/tuned_2   | derived                                                         | 1 rule                                |
    | consolidate/tuned_all | derived                                                         | 1 rule                                |
    | categorize/tuned_2    | derived                                                         | 1 rule                                |
    | categorize/tuned_all  | derived                                                         | 1 rule                                |
    | review/generic        | derived                                                         | 2 revisions                           |
    | review/tuned_2        | derived                                                         | 2 revisions                           |
    | review/tuned_all      | derived                                                         | 2 revisions                           |
    | judge/generic         | derived                                                         | 2 revisions                           |
    | judge/tuned_2         | derived                                                         | 2 revisions                           |
    | judge/tuned_all       | derived                                                         | 2 revisions                           |
    | evaluate              | pending                                                         |                                       |

    Cost: unknown
    [exit 0]
    ");
}
