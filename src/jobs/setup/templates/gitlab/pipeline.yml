<% include "header.yml" %>
<%- let place = jobs.place() %>
<%- if !jobs.is_inert %>

# Add these under Build > Pipeline schedules, in UTC. `slotpress check` goes by this list, so keep it true.
<%- for schedule in jobs.gitlab_schedules() %>
#   <{ schedule }>
<%- endfor %>
<%- endif %>

# With any rule here, your own jobs run in a merge request's pipeline too, which is the one that decides a merge.
# A `workflow:` in .gitlab-ci.yml takes the place of this one.
workflow:
  rules:
    - when: always

# For jobs of your own that have no rules: with `extends: .not on slotpress schedules`, they stay out of ours.
.not on slotpress schedules:
  rules:
    - if: $CI_PIPELINE_SCHEDULE_DESCRIPTION =~ /^slotpress/
      when: never
    - when: on_success

.slotpress<{ place }>:
<%- if may_build %>
  # Git, curl and OpenSSL for every job, and cargo for one that builds slotpress.
  image: rust:1.95-bookworm
<%- else %>
  # Git, curl and OpenSSL. To build slotpress from source, take rust:1.95-bookworm, which is slower to start.
  image: buildpack-deps:bookworm-scm
<%- endif %>
  inherit:
    default: [tags]
  variables:
    GIT_STRATEGY: clone
  before_script:
    - &install |
      bash .gitlab/slotpress/install.sh into "$CI_PROJECT_DIR/.slotpress-cache"
      export PATH="$CI_PROJECT_DIR/.slotpress-cache/bin:$PATH"
<%- if !jobs.folder.is_empty() %>
      cd "./<{ jobs.folder }>"
<%- endif %>

slotpress review<{ place }>:
  extends: .slotpress<{ place }>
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
  # Only this job has a cache. A merge request can put any file there, so no job with secrets may read it.
  cache:
    key: slotpress-review
    paths: [.slotpress-cache]
    when: always
  # Only the check decides the result: a reviewer needs the plan most when something is wrong.
  # A job's own token cannot comment. Without another, the merge request links to the plan and the preview.
  script:
    - |
      base=${CI_MERGE_REQUEST_DIFF_BASE_SHA:-HEAD} out=$CI_PROJECT_DIR/.slotpress-review check=success
      slotpress check --base "$base" || check=failure
      mkdir -p "$out"
      FORGE_TOKEN=${SLOTPRESS_COMMENT_TOKEN:-} slotpress plan --base "$base" --format markdown \
        ${SLOTPRESS_COMMENT_TOKEN:+--comment "$CI_MERGE_REQUEST_IID" --check "$check"} >"$out/plan.md" || true
      slotpress preview --base "$base" --out "$out/preview.html" || true
      [ "$check" = success ]
  artifacts:
    expose_as: Plan and preview
    paths: [.slotpress-review/]
    when: always
    expire_in: 14 days

.slotpress site<{ place }>:
  extends: .slotpress<{ place }>
  stage: deploy
  needs: []
  interruptible: false
  timeout: 150m
  parallel:
    matrix:
<%- for site in jobs.sites %>
      - SLOTPRESS_SITE: "<{ site.name }>"
        SLOTPRESS_BRANCH: "<{ site.branch }>"
        SLOTPRESS_RELEASE: <% if site.hands_over %>wordpress<% else %>slotpress<% endif %>
        SLOTPRESS_WAIT: <{ site.wait }>
<%- endfor %>
  environment:
    name: slotpress-$SLOTPRESS_SITE
    action: access
  # A hold is a warning.
  allow_failure:
    exit_codes: 3
  before_script:
    - *install
    # Git reads the token from the environment, so that no file or address holds it. Records start no pipeline.
    - |
      : "${FORGE_TOKEN:?is not set: add a token with the api and write_repository scopes as a CI/CD variable}"
      git remote set-url origin "$CI_PROJECT_URL.git"
      git config --replace-all credential.helper ""
      git config --add credential.helper "!echo username=slotpress; echo \"password=\$FORGE_TOKEN\" #"
      git config push.pushOption ci.skip
  after_script:
    - |
<%- if !jobs.folder.is_empty() %>
      cd "./<{ jobs.folder }>"
<%- endif %>
      [ "$CI_JOB_STATUS" = canceled ] || "$CI_PROJECT_DIR/.slotpress-cache/bin/slotpress" notify \
        --site "$SLOTPRESS_SITE" --after publish --outcome "$CI_JOB_STATUS"

# Acts on a merge at once, and never queues behind a job that waits. Where WordPress keeps the time, it stays
# for a slot that is too near to hand over.
slotpress publish<{ place }>:
  extends: .slotpress site<{ place }>
  resource_group: slotpress-publish-$SLOTPRESS_SITE
  rules:
    - if: $CI_PIPELINE_SOURCE =~ /^(<% if !jobs.is_inert %>push|<% endif %>web)$/ && $CI_COMMIT_BRANCH == $SLOTPRESS_BRANCH
    - if: $CI_PIPELINE_SCHEDULE_DESCRIPTION == "slotpress publish" && $SLOTPRESS_RELEASE == "wordpress"
  script:
    - test "$SLOTPRESS_RELEASE" = wordpress || SLOTPRESS_WAIT=0s
    - exec slotpress publish --site "$SLOTPRESS_SITE" --wait "$SLOTPRESS_WAIT"
<%- if jobs.has_waiting_job() %>

# Stays for the slots that are near, and looks for new merges every minute. With none near, it ends at once.
slotpress wait<{ place }>:
  extends: .slotpress site<{ place }>
  resource_group: slotpress-wait-$SLOTPRESS_SITE
  needs:
    - { job: slotpress publish<{ place }>, optional: true, artifacts: false }
  rules:
    - if: $SLOTPRESS_RELEASE == "wordpress"
      when: never
    - if: $CI_PIPELINE_SOURCE =~ /^(<% if !jobs.is_inert %>push|<% endif %>web)$/ && $CI_COMMIT_BRANCH == $SLOTPRESS_BRANCH
      when: always
    - if: $CI_PIPELINE_SCHEDULE_DESCRIPTION == "slotpress publish"
  script:
    - exec slotpress publish --site "$SLOTPRESS_SITE" --wait "$SLOTPRESS_WAIT"
<%- endif %>

# Compares the site with git, publishes what that or a dropped run has left to do, and proposes editors' changes.
# It is one job, since each takes a while to start. An error outweighs a hold.
slotpress reconcile<{ place }>:
  extends: .slotpress site<{ place }>
  resource_group: slotpress-reconcile-$SLOTPRESS_SITE
  rules:
    - if: $CI_PIPELINE_SCHEDULE_DESCRIPTION == "slotpress reconcile"
  script:
    - |
      worst=0
      step() {
        code=0 outcome=success
        slotpress "$@" --site "$SLOTPRESS_SITE" || code=$? outcome=failure
        case $worst:$code in 0:* | 3:[!0]*) worst=$code ;; esac
      }
      step reconcile
      reconciled=$outcome
      step publish --wait "$SLOTPRESS_WAIT"
      published=$outcome
      step sync --propose
      step notify --after reconcile --outcome "$reconciled"
      step notify --after publish --outcome "$published"
      exit "$worst"
  after_script: []

# No comment starts a pipeline, so a schedule reads them. So does the end of each `publish`, `wait` and `reconcile`.
slotpress notify<{ place }>:
  extends: .slotpress site<{ place }>
  resource_group: slotpress-notify-$SLOTPRESS_SITE
  rules:
    - if: $CI_PIPELINE_SCHEDULE_DESCRIPTION == "slotpress notify"
  script:
    - slotpress notify --site "$SLOTPRESS_SITE"
  after_script: []
