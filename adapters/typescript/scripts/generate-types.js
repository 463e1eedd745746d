// Writes src/generated from the JSON Schemas in contracts/. With --check, fails on drift instead.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";

const contracts = new URL("../../../contracts/", import.meta.url);
const generated = new URL("../src/generated/", import.meta.url);
const banner = "// Generated from contracts/ by `npm run generate`. Do not edit.";

const read = (name) => JSON.parse(readFileSync(new URL(`${name}.schema.json`, contracts), "utf8"));
const camelCase = (key) => key.replace(/_([a-z])/g, (_, letter) => letter.toUpperCase());

/** Only shapes keep their titles, or every field would get a type alias of its own. */
function tidy(schema, rename) {
  for (const shape of [schema, ...Object.values(schema.$defs ?? {})]) {
    if (!shape.properties) continue;
    const fields = Object.entries(shape.properties).map(([key, { title, ...field }]) => {
      const isAnything = !["type", "anyOf", "$ref", "enum", "const"].some((word) => word in field);
      if (field.$ref) return [rename(key), { $ref: field.$ref }];
      return [rename(key), isAnything ? { ...field, tsType: "unknown" } : field];
    });
    shape.properties = Object.fromEntries(fields);
    shape.required = shape.required?.map(rename);
  }
  return schema;
}

async function types(name, rename = (key) => key) {
  const options = {
    bannerComment: banner,
    additionalProperties: false,
    ignoreMinAndMaxItems: true,
  };
  return compile(tidy(read(name), rename), name, options);
}

function defaults() {
  const fields = Object.entries(read("contract").properties).filter(([, it]) => "default" in it);
  const values = Object.fromEntries(fields.map(([key, field]) => [key, field.default]));
  return `${banner}\n\nexport const CONTRACT_DEFAULTS = ${JSON.stringify(values, null, 2)};\n`;
}

const files = {
  "contract.ts": await types("contract", camelCase),
  "defaults.ts": defaults(),
  "event.ts": await types("event"),
  "frame.ts": await types("frame"),
};
mkdirSync(generated, { recursive: true });
for (const [name, text] of Object.entries(files)) {
  const file = new URL(name, generated);
  if (!process.argv.includes("--check")) {
    writeFileSync(file, text);
  } else if (readFileSync(file, "utf8") !== text) {
    console.error(`src/generated/${name} is out of date: run \`npm run generate\``);
    process.exitCode = 1;
  }
}
