// Writes src/api/types.gen.ts from the server's Pydantic models. With --check, fails if that file is stale.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import process from "node:process";
import { compile } from "json-schema-to-typescript";

const root = resolve(import.meta.dirname, "../..");
const target = join(root, "frontend/src/api/types.gen.ts");

function interpreter() {
  const chosen = process.env.PYTHON;
  if (chosen) return /[/\\]/.test(chosen) ? resolve(process.env.INIT_CWD ?? ".", chosen) : chosen;
  const own = join(root, ".venv/bin/python");
  return existsSync(own) ? own : "python3";
}

/** The compiler knows tuples only in their older spelling, and copies a type whose reference has a default. */
function olderDialect(_key, value) {
  if (typeof value?.$ref === "string") return { $ref: value.$ref };
  if (!Array.isArray(value?.prefixItems)) return value;
  const { prefixItems, ...rest } = value;
  return { ...rest, items: prefixItems };
}

async function generate() {
  const dump = execFileSync(interpreter(), ["-m", "puzzlemate.server.typescript"], { cwd: root, encoding: "utf8" });
  const { $defs, constants } = JSON.parse(dump, olderDialect);
  const everything = { anyOf: Object.keys($defs).map((name) => ({ $ref: `#/$defs/${name}` })), $defs };
  const types = await compile(everything, "AnyType", {
    additionalProperties: false,
    bannerComment: "// Generated from the server's models by `npm run types`. Do not edit.",
    maxItems: -1,
    style: { printWidth: 120 },
  });
  const lines = Object.entries(constants).map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};\n`);
  return `${types.replace(/^export type AnyType =[^;]*;\n/m, "")}\n${lines.join("")}`;
}

const fresh = await generate();
if (!process.argv.includes("--check")) {
  writeFileSync(target, fresh);
} else if (!existsSync(target) || readFileSync(target, "utf8").replaceAll("\r\n", "\n") !== fresh) {
  process.stderr.write("src/api/types.gen.ts is stale. Run `npm run types` in frontend/ and commit the result.\n");
  process.exitCode = 1;
}
