// Stowly's messages often end by naming a command-line option. Here a control on the page does that job.

const WHOLE_SENTENCE = /(?<=[.?]) (Add|Name|Say)\b[^.]*?--(columns|units).*$/gm;
const LAST_CLAUSE = /, (or|as in) [^.]*?--(columns|units|prefer|model|labels).*$/gm;
const ON_THE_PAGE = /--(scale|front|up)\b/g;

export const withoutOptions = (message) =>
  message
    .replace(WHOLE_SENTENCE, "")
    .replace(LAST_CLAUSE, ".")
    .replace(ON_THE_PAGE, (_, name) => `the object’s ${name} (under “Wrong size or way up?”)`)
    .replace(/with --scene-scale.*$/gm, "under “Wrong size or way up?”.");
