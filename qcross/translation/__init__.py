"""Reading, translation and comparison of users' circuits. See docs/translate.md."""
