# Checks the committed results offline, and measures a merge request that changes a prompt, the rules or the config.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

variables:
  # EDIT: where relo is installed from. Pin it to a commit.
  RELO_GIT: https://example.com/reviewlore.git

default:
  image: rust:1
  before_script:
    - cargo install --locked --git "$RELO_GIT" --bin relo

# It needs no key. It fails on a changed prompt until the other job's results are committed.
verify:
  script:
    - relo verify

# Set ANTHROPIC_API_KEY as a masked variable. The merge request's config decides which program runs with it,
# so this is not for forks.
record:
  rules:
    - if: $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_PROJECT_ID
      # EDIT: add your conditions' own prompts and rules files.
      changes: [reviewlore.yaml, "prompts/**/*"]
  # GitLab saves no artifacts of a job that reaches its timeout, so the script is stopped earlier (Runner 16.4 or later).
  # EDIT: keep both below your runner's own maximum.
  timeout: 175m
  variables:
    RUNNER_SCRIPT_TIMEOUT: 160m
    GIT_DEPTH: "0"
  script:
    # EDIT: install the config's agent.
    - apt-get update -qq && apt-get install -y -qq npm
    - npm install --global @anthropic-ai/claude-code@2.1.358
    # Squashed and force-pushed merge requests were reviewed on commits that a clone lacks. This changes no file in data/.
    # EDIT: a private subject repository other than this one must admit this project's job token.
    - git config --global "credential.$CI_SERVER_URL.helper" '!f() { echo username=gitlab-ci-token; echo "password=$CI_JOB_TOKEN"; }; f'
    - relo collect --commits-only
    - relo run --backend live -y --max-cost 20
    - relo diff "$CI_MERGE_REQUEST_DIFF_BASE_SHA" . --fail-if-worse --max-drop 5 > diff.md || gate=$?
    # After the comparison, since it fails on an unmet `expect:`.
    - relo verify --update
    - exit "${gate:-0}"
  # The answers are paid for, so they are saved even if the budget ran out or a gate failed.
  artifacts:
    when: always
    expose_as: ReviewLore
    paths: [diff.md, EXPECTED-OUTPUT.md, data/]
