<% include "header.yml" %>

.slotpress:
  # Git, curl and OpenSSL for every job, and cargo for the one that builds slotpress.
  image: rust:1.95-bookworm
  inherit:
    default: [tags]
  variables:
    GIT_STRATEGY: clone
  cache:
    key: slotpress
    paths: [.slotpress-cache]
    when: always
  before_script:
    - &install |
      command -v jq >/dev/null || { apt-get update -qq; apt-get install -qq jq; }
      bash .gitlab/slotpress/install.sh into "$CI_PROJECT_DIR/.slotpress-cache"
      export PATH="$CI_PROJECT_DIR/.slotpress-cache/bin:$PATH"

slotpress review:
  extends: .slotpress
  stage: test
  needs: []
  interruptible: true
  rules:
<%- if jobs.is_inert %>
    - if: $CI_PIPELINE_SOURCE == "web"
      when: manual
      allow_failure: true
<%- else %>
<%- for branch in jobs.branches() %>
    - if: $CI_MERGE_REQUEST_TARGET_BRANCH_NAME == "<{ branch }>"
<%- endfor %>
<%- endif %>
  variables:
    GIT_DEPTH: "0"
  script:
    - bash .gitlab/slotpress/review.sh "${CI_MERGE_REQUEST_DIFF_BASE_SHA:-HEAD}" .slotpress-review
  # A job's own token cannot comment. Without another, the merge request links to the plan and the preview.
  after_script:
    - |
      if [ -n "${SLOTPRESS_COMMENT_TOKEN:-}" ] && [ -f .slotpress-review/plan.md ]; then
        export SLOTPRESS_API_TOKEN="$SLOTPRESS_COMMENT_TOKEN"
        bash .gitlab/slotpress/report.sh comment "$CI_MERGE_REQUEST_IID" .slotpress-review/plan.md
      fi
  artifacts:
    expose_as: Plan and preview
    paths: [.slotpress-review/]
    when: always
    expire_in: 14 days

.slotpress site:
  extends: .slotpress
  stage: deploy
  needs: []
  interruptible: false
  timeout: 150m
  parallel:
    matrix:
<%- for site in jobs.sites %>
      - { SLOTPRESS_SITE: "<{ site.name }>", SLOTPRESS_BRANCH: "<{ site.branch }>", SLOTPRESS_WAIT: <{ site.wait }> }
<%- endfor %>
  environment:
    name: slotpress-$SLOTPRESS_SITE
    action: access
  # A hold is a warning.
  allow_failure:
    exit_codes: 3
  before_script:
    - *install
    # Git reads the token from the environment, so that no file or address holds it.
    - |
      : "${SLOTPRESS_API_TOKEN:?is not set: add a token with the api and write_repository scopes as a CI/CD variable}"
      git remote set-url origin "${CI_PROJECT_URL%%://*}://slotpress@${CI_PROJECT_URL#*://}.git"
      git config --replace-all credential.helper ""
      git config --add credential.helper "!echo \"password=\$SLOTPRESS_API_TOKEN\" #"
  after_script:
    - |
      export PATH="$CI_PROJECT_DIR/.slotpress-cache/bin:$PATH"
      [ "$CI_JOB_STATUS" = canceled ] ||
        bash .gitlab/slotpress/report.sh issue "$SLOTPRESS_SITE" "$SLOTPRESS_BRANCH" "$SLOTPRESS_COMMAND" "$CI_JOB_STATUS"

# Acts on a merge at once. It waits for no slot, and never queues behind a job that does.
slotpress publish:
  extends: .slotpress site
  resource_group: slotpress-publish-$SLOTPRESS_SITE
  rules:
    - if: $CI_PIPELINE_SOURCE =~ /^(<% if !jobs.is_inert %>push|<% endif %>web)$/ && $CI_COMMIT_BRANCH == $SLOTPRESS_BRANCH
  variables:
    SLOTPRESS_COMMAND: publish
  script:
    - exec slotpress publish --site "$SLOTPRESS_SITE"

# Stays for the slots that are near, and looks for new merges every minute. With none near, it ends at once.
slotpress wait:
  extends: .slotpress site
  resource_group: slotpress-wait-$SLOTPRESS_SITE
  needs:
    - { job: slotpress publish, optional: true, artifacts: false }
  rules:
    - if: $CI_PIPELINE_SOURCE =~ /^(<% if !jobs.is_inert %>push|<% endif %>web)$/ && $CI_COMMIT_BRANCH == $SLOTPRESS_BRANCH
      when: always
    - if: $CI_PIPELINE_SCHEDULE_DESCRIPTION == "slotpress publish"
  variables:
    SLOTPRESS_COMMAND: publish
  script:
    - exec slotpress publish --site "$SLOTPRESS_SITE" --wait "$SLOTPRESS_WAIT"

# Looks for edits made in WordPress and for stray copies. It changes no post.
slotpress reconcile:
  extends: .slotpress site
  resource_group: slotpress-reconcile-$SLOTPRESS_SITE
  rules:
    - if: $CI_PIPELINE_SCHEDULE_DESCRIPTION == "slotpress reconcile"
  variables:
    SLOTPRESS_COMMAND: reconcile
  script:
    - exec slotpress reconcile --site "$SLOTPRESS_SITE"
