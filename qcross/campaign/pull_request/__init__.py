"""The pull-request mode: `campaign --base`. See docs/pull-requests.md."""
