#!/usr/bin/env node
// Starts the baton that npm has installed for this system, in a package of its own.

const { spawn } = require("node:child_process");

/** @returns {string} */
function findProgram() {
  const system = `${process.platform}-${process.arch}`;
  try {
    return require.resolve(`agent-baton-${system}/${process.platform === "win32" ? "baton.exe" : "baton"}`);
  } catch {
    console.error(`error: npm has installed no baton for ${system}`);
    console.error(`hint: install the package agent-baton-${system} too, or build baton with \`cargo install\``);
    return process.exit(1);
  }
}

/**
 * For a Node that cannot become another program.
 * @param {string} program
 * @param {string[]} words
 * @returns {void}
 */
function runAsChild(program, words) {
  const child = spawn(program, words, { stdio: "inherit" });
  // The terminal sends a key's signal to baton too.
  for (const signal of ["SIGINT", "SIGQUIT", "SIGBREAK"]) process.on(signal, () => {});
  for (const signal of /** @type {const} */ (["SIGHUP", "SIGTERM"])) process.on(signal, () => child.kill(signal));
  child.on("error", (error) => {
    console.error(`error: cannot start ${program}: ${error.message}`);
    process.exit(1);
  });
  child.on("exit", (code, signal) => {
    process.exitCode = code ?? 1;
    if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
  });
}

const program = findProgram();
const words = process.argv.slice(2);
if (process.execve && process.platform !== "win32") {
  process.execve(program, [program, ...words], process.env);
} else {
  runAsChild(program, words);
}
