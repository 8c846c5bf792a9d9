# What explore found on one runtime, from its reference results and its confirmed.txt.
def problem:
  if .verdict == "leak" then .metrics.heap | if .verdict == "leak" then "leaks \(.per_cycle | round) B" else "leaks outside the heap" end
  elif .verdict == "crash" then "crashes with \(.signal // "an exit")"
  else "hangs" end;

($confirmed | split("\n") | map(capture("^(?<key>[^ ]+) (?<value>[^,]*)")) | from_entries) as $loops
| (.results[] | select(.case == "explore/screening")) as $screening
| [.results[] | select((.case | startswith("explore/")) and (.verdict | IN("leak", "crash", "timeout")))] as $findings
| "", "## \($runtime)", "", "\($screening.coverage[0] // $screening.reason).",
  if $findings == [] then empty else
    "", "| Case | Problem | Calls a cycle | Stand-alone loop |", "|---|---|--:|---|",
    ($findings | sort_by(.verdict != "leak", .case)[]
     | "| `\(.case | ltrimstr("explore/"))` | \(problem) | \(.calls | length) | \($loops[.case] // "not run") |")
  end
