// Stowly's messages are written for the command line and for documents. Here they name what is on the page.
import { capital, labelOf, spaced } from "./words.js";

// Such as: containers[0] ('van').door.height: Field required
const FIELD_FAULT = /(?<=^|; )(?:(\w+)\[(\d+)\](?: \((['"].*?['"])\))?)?((?:\.?[\w[\]-]+)*): (.*?)(?=; |$)/g;
const REFUSED_DOCUMENT =
  /^The \w+ was refused\. (?=[\w.[\]]+(?: \(.*?\))?[\w.[\]-]*: )|^The \w+ was refused\. problem: /;
const OWNERS = { items: "Cargo line", containers: "Container", pallets: "Pallet" };

const NAMED_BY_THEIR_PARTS = ["axles", "handling"];
// What follows from another fault in the same message.
const ECHOES = /; [\w.]+: (Input should be a valid boolean|Tuple should have at least 1 item after validation)[^;]*/g;

const REWORDINGS = [
  [/ Add one of these:[^]*/, ""],
  [/, and no --units names one/, ""],
  [/(?<=[.?]) (Add|Name|Say)\b[^.]*?--(columns|units).*$/gm, ""],
  [/, (or|as in) [^.]*?--(columns|units|prefer|model|labels).*$/gm, "."],
  [/so give the saved plan as the cargo/, "so pack first"],
  [/with --prefer/g, "as preferences in step 3"],
  [/--(scale|front|up)\b/g, "the object’s $1 (under “Wrong size or way up?”)"],
  [/with --scene-scale.*$/gm, "under “Wrong size or way up?”."],
  [/^The (?:rule '\w+'|\w+) was refused\. (.)/, (_, letter) => letter.toUpperCase()],
  [/No item matches \{.*\}\./, "No cargo line matches it."],
  [/ Change it, or make it a wish \('if possible'\)\./g, ""],
  [
    /^The rule \[\d+ box(?:es)? stays? where .*\] cannot hold: (.*)/,
    (_, cause) => `The pinned boxes cannot stay as they are: ${cause.replace(/box \d+ \('(.*?)'\)/g, "$1")}`,
  ],
  [/\('(.*?)'\)/g, "($1)"],
  [/\[([^\]]{8,})\]/g, "“$1”"],
  [/\b(max_load|max_weight|total_weight|at_least|at_most|front_x|rear_x)\b/g, (name) => `“${labelOf(name)}”`],
];

function fieldFault(_, list, index, name, path, cause) {
  const owner = list && `${OWNERS[list] ?? labelOf(list)} ${+index + 1}${name ? ` (${name.slice(1, -1)})` : ""}: `;
  const steps = path.split(".").filter((step) => /^[a-z_]+(\[\d+\])?$/.test(step));
  const names = steps.map((step) => step.replace(/\[.*/, ""));
  const labels = names.map((own, at) =>
    NAMED_BY_THEIR_PARTS.includes(own) && names[at + 1] ? "" : labelOf(own, names[at - 1]),
  );
  const field = labels.filter(Boolean).join(" ").toLowerCase();
  const said = spaced(cause)
    .replace("Field required", "is missing")
    .replace(/^(Input|String|Tuple) should/, "must")
    .replace(/ after validation.*| \(got .*\)$/, "")
    .replace(/\.$/, "");
  return capital(owner ? `${owner}${field && `${field} `}${said}.` : `${field && `“${capital(field)}” `}${said}.`);
}

export function inPageWords(message) {
  if (REFUSED_DOCUMENT.test(message)) {
    const faults = message
      .replace(ECHOES, "")
      .replace(/^The \w+ was refused\. /, "")
      .replace(/(?<=^|; )problem\.?/g, "");
    message = faults.replace(FIELD_FAULT, fieldFault).replaceAll(".; ", ".\n");
  }
  return REWORDINGS.reduce((text, [pattern, words]) => text.replace(pattern, words), message);
}
