#!/usr/bin/env bash
# Keeps one comment on a pull request, or one issue for a site, up to date on GitHub or GitLab.
# It needs curl, jq, and a token in $SLOTPRESS_API_TOKEN.
#
#   report.sh comment NUMBER FILE
#   report.sh issue SITE BRANCH COMMAND OUTCOME    OUTCOME is `success` if COMMAND ended well
set -euo pipefail
shopt -s inherit_errexit

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# api METHOD URL [CURL OPTION...]. The token stays off the command line, which other processes can read.
api() {
  curl --fail --silent --show-error --max-time 60 --request "$1" --url "$2" "${@:3}" \
    --header @<(echo "Authorization: Bearer $SLOTPRESS_API_TOKEN")
}

# send METHOD URL JQ_FILTER: in the filter, `.` is the text in $scratch/body.
send() {
  jq --raw-input --slurp "$3" "$scratch/body" |
    api "$1" "$2" --header 'Content-Type: application/json' --data-binary @- --output /dev/null
}

if [[ -n ${GITLAB_CI:-} ]]; then
  project=$CI_API_V4_URL/projects/$CI_PROJECT_ID
  run=$CI_JOB_URL
  me=$(api GET "$CI_API_V4_URL/user" | jq --raw-output .username)
  open_issues="$project/issues?state=opened&scope=created_by_me&"
  edit=PUT issue_text=description close='{state_event: "close"}'
  comments() { echo "$project/merge_requests/$1/notes"; }
  comment() { echo "$project/merge_requests/$1/notes/$2"; }
else
  project=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY
  run=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID
  me='github-actions[bot]'
  open_issues="$project/issues?state=open&creator=github-actions%5Bbot%5D&"
  edit=PATCH issue_text=body close='{state: "closed"}'
  comments() { echo "$project/issues/$1/comments"; }
  comment() { echo "$project/issues/comments/$2"; }
fi

# mine URL MARKER: the entries of a list that this account wrote and that start with MARKER, oldest first.
mine() {
  local page=1
  while api GET "$1per_page=100&page=$page" >"$scratch/page" || exit; do
    cat "$scratch/page"
    (($(jq length "$scratch/page") == 100)) || break
    ((page += 1))
  done | jq --slurp --arg me "$me" --arg marker "$2" '
    add | map(select((.user.login // .author.username) == $me))
    | map({id: (.iid // .number // .id), text: (.body // .description // "")})
    | map(select(.text | startswith($marker))) | sort_by(.id)'
}

update_comment() {
  local number=$1 file=$2 marker='<!-- slotpress plan -->' id
  printf '%s\n\n%s\n\n[Preview and log](%s)\n' "$marker" "$(<"$file")" "$run" >"$scratch/body"
  id=$(mine "$(comments "$number")?" "$marker" | jq '.[0].id // empty')
  if [[ -n $id ]]; then
    send "$edit" "$(comment "$number" "$id")" '{body: .}'
  else
    send POST "$(comments "$number")" '{body: .}'
  fi
}

# The job's own checkout is older than its records, and may be of another branch.
status_at_tip() {
  git fetch --quiet --depth=1 origin "refs/heads/$2" &&
    git worktree add --quiet --detach "$scratch/tip" FETCH_HEAD &&
    (cd "$scratch/tip" && slotpress status --site "$1" --format markdown)
}

update_issue() {
  local site=$1 branch=$2 command=$3 outcome=$4 marker="<!-- slotpress site $1 -->"
  local code=0 text issues failed id
  text=$(status_at_tip "$site" "$branch") || code=$?
  # Code 3 with no text is a write that is still settling, which needs nobody yet.
  if [[ -z $text && $code != 3 && ($code != 0 || $outcome != success) ]]; then
    text="The last \`$command\` failed, and the ledger does not say why. Its log does."
  fi
  printf '%s\n\n%s\n\n[Last run](%s). This issue closes itself.\n' "$marker" "$text" "$run" >"$scratch/body"

  issues=$(mine "$open_issues" "$marker")
  id=$(jq '.[0].id // empty' <<<"$issues")
  failed=$(jq --raw-output '.[0].text // "" | capture("\\A.*\\s+The last `(?<name>\\w+)` failed").name' <<<"$issues")
  if [[ -n $text && -n $id ]]; then
    send "$edit" "$project/issues/$id" "{$issue_text: .}"
  elif [[ -n $text ]]; then
    TITLE="slotpress: $site needs attention" send POST "$project/issues" "{title: env.TITLE, $issue_text: .}"
  elif [[ -n $id && ${failed:-$command} == "$command" ]]; then
    # A `publish` with nothing to do proves nothing about a failed `reconcile`, nor the other way round.
    send "$edit" "$project/issues/$id" "$close"
  fi
  # Two jobs that end together may each have opened one.
  for id in $(jq '.[1:][].id' <<<"$issues"); do
    send "$edit" "$project/issues/$id" "$close"
  done
}

"update_$1" "${@:2}"
