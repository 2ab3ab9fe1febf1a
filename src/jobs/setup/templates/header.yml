# Written by `slotpress init`. When sites, branches or slots change, delete this file and run that again.
<{ jobs.stamp }>
<%- if jobs.is_inert %>
# slotpress.toml has no site, so nothing starts by itself.
<%- endif %>
