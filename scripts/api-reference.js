// Writes docs/api.md and docs/api/ from the doc models that `pnpm api` leaves. With --check, fails if they are stale.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";

const read = (path) => readFileSync(path, "utf8");
const GENERATED = "<!-- Generated from the source by `pnpm api:update`. -->";
const SECTIONS = {
  Functions: ["Function"],
  Classes: ["Class"],
  Values: ["Variable"],
  Types: ["Interface", "TypeAlias"],
};

function commentOf({ docComment = "" }) {
  const text = docComment.replace(/^\/\*\*|\*\/\s*$/g, "").replace(/^ *\* ?/gm, "");
  return text
    .replace(/\{@link (\S+?)\}/g, "`$1`")
    .replace(/\\([{}@>])/g, "$1")
    .trim();
}

function excerptOf({ excerptTokens, kind }) {
  const text = excerptTokens.map((token) => token.text).join("");
  return `${kind === "Variable" ? "const " : ""}${text.replace(/^(export )?(declare )?/, "").trim()}`;
}

function declarationOf(item) {
  if (!item.members) return excerptOf(item);
  const members = item.members.map((member) => {
    const comment = commentOf(member)
      .replace(/^Constructs a new instance.*/, "")
      .replace(/\s+/g, " ");
    return `${comment && `    /** ${comment} */\n`}    ${excerptOf(member)}\n`;
  });
  return `${excerptOf(item)} {\n${members.join("")}}`;
}

function entryOf(item) {
  const note = item.canonicalReference.includes("!~") ? "Part of another declaration; not exported by name." : "";
  return [`### ${item.name}`, commentOf(item), note, `\`\`\`ts ignore\n${declarationOf(item)}\n\`\`\``];
}

function pageOf({ name, description, folder }) {
  const items = JSON.parse(read(`packages/${folder}/temp/${folder}.api.json`)).members[0].members;
  const sections = Object.entries(SECTIONS).flatMap(([title, kinds]) => {
    const entries = items.filter(({ kind }) => kinds.includes(kind)).flatMap(entryOf);
    return entries.length > 0 ? [`## ${title}`, ...entries] : [];
  });
  return [GENERATED, `# ${name}`, `${description}. [All packages](../api.md).`, ...sections];
}

function indexOf(libraries) {
  const lists = read("packages/tileconv/dist/index.d.ts").matchAll(/\{([^}]*)\} from "@tileconv\/(\w+)"/g);
  const reexports = [...lists].map(([, list, folder]) => {
    const names = list.match(/\b(?!type\b)\w+/g);
    const links = names.map((name) => `[\`${name}\`](api/${folder}.md#${name.toLowerCase()})`);
    return `| \`@tileconv/${folder}\` | ${links.join(", ")} |`;
  });
  const rows = libraries.map(({ name, description, folder }) => `| [\`${name}\`](api/${folder}.md) | ${description} |`);
  return [
    GENERATED,
    "# API reference",
    "## tileconv",
    "The package `tileconv` re-exports what most programs need.",
    ["| From | Names |", "|---|---|", ...reexports].join("\n"),
    "## The libraries",
    ["| Package | Holds |", "|---|---|", ...rows].join("\n"),
  ];
}

const libraries = readdirSync("packages")
  .filter((folder) => folder !== "tileconv")
  .map((folder) => ({ ...JSON.parse(read(`packages/${folder}/package.json`)), folder }));
const pages = [
  ["docs/api.md", indexOf(libraries)],
  ...libraries.map((one) => [`docs/api/${one.folder}.md`, pageOf(one)]),
];

mkdirSync("docs/api", { recursive: true });
for (const [path, paragraphs] of pages) {
  const text = `${paragraphs.filter(Boolean).join("\n\n")}\n`;
  if (!process.argv.includes("--check")) writeFileSync(path, text);
  else if (!existsSync(path) || read(path) !== text) {
    console.error(`${path} is stale: run pnpm api:update`);
    process.exitCode = 1;
  }
}
