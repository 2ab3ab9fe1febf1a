<% include "header.yml" %>
name: Reconcile posts

on:
<%- if !jobs.is_inert %>
  schedule: # in UTC
    - cron: "<{ jobs.schedule.reconcile }>"
<%- endif %>
  workflow_dispatch:

permissions: {}

jobs:
<%- let command = "reconcile" %>
<%- let job = "reconcile" %>
  # Looks for edits made in WordPress and for stray copies. It changes no post.
  reconcile:
<% include "github/job.yml" %>
