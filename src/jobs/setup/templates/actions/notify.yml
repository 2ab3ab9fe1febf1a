<% include "header.yml" %>
name: Answer comments<{ jobs.place() }>

on:
<%- if !jobs.is_inert %>
  issue_comment:
    types: [created]
<%- endif %>
  workflow_dispatch:

<% include "actions/top.yml" %>

# A comment only starts the job. slotpress reads it from the forge, and asks whether its author may write.
jobs:
<%- let job = "notify" %>
<%- for site in jobs.sites %>
<%- if !loop.first %>
<% endif %>
  notify-<{ loop.index }>:
    if: >-
      github.event_name == 'workflow_dispatch'
      || !github.event.issue.pull_request && contains(github.event.comment.body, '/slotpress')
<% include "actions/job.yml" %>
<%- endfor %>
