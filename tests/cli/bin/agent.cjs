// Does on Windows what `agent` does elsewhere. `put_script` defines NAME above this.
/* global NAME */
const fs = require("node:fs");
const path = require("node:path");

const words = process.argv.slice(2);
const { USERPROFILE: home, FAKE_VERSION, FAKE_FAILURE, FAKE_SESSIONS } = process.env;
const say = (line) => fs.writeSync(1, `${line}\n`);

if (words.join(" ") === "--version") {
  say(FAKE_VERSION ?? "1.0.0");
} else if (words[0] === "import" || (words[0] === "session" && words[1] === "import")) {
  const text = fs.readFileSync(words.at(-1), "utf8");
  const { id } = JSON.parse(text).info;
  fs.writeFileSync(path.join(home, "imported.json"), text);
  if (FAKE_SESSIONS && !FAKE_FAILURE) fs.writeFileSync(path.join(FAKE_SESSIONS, `${id}.json`), `{"id":"${id}"}\n`);
  say(FAKE_FAILURE ?? `Imported session: ${id}`);
} else if (words[0] === "app-server") {
  process.exit(1);
} else {
  say(`${NAME} started in ${process.cwd()}`);
  for (const word of words) say(`argument: ${word}`);
  process.exit(7);
}
