# The catalogue page, from `clleak list --json`.
def notes:
  [(.needs // [] | select(length > 0) | "needs " + join(", ")),
   (.pace | select(. != "fast")),
   (.parameters[] | "`\(.name)=\(.default)`")]
  | join("; ");

def link: "[`\(.)`](../cases/\(.).c)";

def row:
  "| \(.name | link) | \(.summary)\(if .fix then " Fix: \(.fix). Twin: `\(.twin)`." else "" end) | \(notes) |";

"# Catalogue",
"",
"<!-- ci/make-docs writes this page from the cases. -->",
"",
"There are \(.cases | length) cases. Those in `usage/` leak on purpose; all others use OpenCL correctly. On PoCL a slow",
"case takes about 1 ms to 100 ms a cycle, and a very slow one more. The notes give each parameter's default.",
(.cases | group_by(.name | split("/")[0])[]
 | "", "## \(.[0].name | split("/")[0])", "", "| Case | Shows that | Notes |", "|---|---|---|", (sort_by(.name)[] | row))
