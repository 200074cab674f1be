# The sample: two small projects, and a golden set of one of them. All of it is synthetic and model-written.
# Every key is described in docs/config.md.
recipe: 2

# The recorded answers came through the relay. `--backend claude-code` records new ones beside them.
agent: relay

backend:
  name: replay

split:
  # 18 of each project's 27 PRs are for tuning.
  tuning_ratio: 0.67

filter:
  exclude_patterns: ["^LGTM", "^\\+1$", "^Approved"]

# Only a review's first five comments count.
budget: 5

conditions:
  - {name: generic, trials: 2}
  - thorough
  - tuned_all
  - lore

projects:
  shelfmark:
    platform: github
    repo: example/shelfmark
    language: typescript
    subject_repo: subject-repos/shelfmark
  tidegauge:
    platform: gitlab
    repo: example/tidegauge
    language: python
    subject_repo: subject-repos/tidegauge
  golden:
    platform: imported
    subject_repo: subject-repos/tidegauge
    triage: true
    conditions:
      - generic
      - {name: prose, prompt: prompts/prose_reviewer.md, output: markdown}
