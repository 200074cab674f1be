# Does a reviewer that knows a project's history beat one that is only told to be thorough? See docs/study.md.
recipe: 2
agent: relay

collection:
  target_mrs: 1000

split:
  tuning_until: 2020-12-31
  test_until: 2023-06-30
  cases: first

optimizer:
  # Only `tuned_all` goes by this.
  batch_size: 50

conditions: [generic, thorough, tuned_all, lore]
budget: 5
primary: lore

projects:
  git-repo:
    platform: gerrit
    # This mirror of the project's Gerrit holds its reviews too.
    clone_url: https://github.com/GerritCodeReview/git-repo
    subject_repo: subject-repos/git-repo
