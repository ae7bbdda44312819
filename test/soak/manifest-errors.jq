# Takes an array of manifests, each with its folder added, and prints a line for each error.
# $present lists the files that are there, and $wanted those of an uninterrupted run.

def by_folder:
    reduce (split("\n")[:-1][] | split("/")) as $path ({}; .[$path[:-1] | join("/")] += [$path[-1]]);

def claims($name):
    ($name | sub("[.].*"; "") | gsub("[^0-9]"; "")) as $digits
    | any(.files[]?;
          .name == $name
          or (.pattern and (.pattern | sub("%0[46]d"; $digits)) == $name
              and (($digits | tonumber) as $n
                   | .first <= $n and $n <= .last and ($n - .first) % .every == 0)));

INDEX(.folder) as $manifests
| ($wanted | by_folder) as $wanted
| $present | by_folder | to_entries[]
| .key as $folder | .value as $names | $manifests[$folder]
| (select(.state == "ok") | ($wanted[$folder] - $names)[] | "\($folder) is ok without \(.)"),
  (($names - ["vflow.json"])[] as $name | select(claims($name) | not) | "\($folder)/\($name) is not listed")
