# A results.json as a reference: without the files that stay behind or the paths of the machine, a result a line.
walk(if type == "string" then split($prefixes) | join("RUNTIMES") else . end)
| del(.machine, .private_words)
| del(.results[] | .folder, .source, .device.clinfo)
# A new result replaces the one of $kept for its case.
| .results |= (. + ($kept[0].results // []) | unique_by(.case))
| (del(.results) | tojson | rtrimstr("}")) + ",\"results\":[\n" + (.results | map(tojson) | join(",\n")) + "\n]}"
