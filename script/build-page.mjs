// Bundles terminal/static into terminal/static/dist.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const source = "terminal/static";
const common = {
  bundle: true,
  minify: true,
  write: false,
  legalComments: "none",
  target: ["chrome111", "firefox115", "safari16"],
};
const sha256 = (text) => createHash("sha256").update(text).digest("base64");
const single = async (path, options) =>
  (await build({ ...common, entryPoints: [path], ...options })).outputFiles[0].text.trim();

// A feature imports its styles as text, so that they load only when it does.
const cssAsText = {
  name: "css-as-text",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => ({
      contents: await single(path),
      loader: "text",
    })),
};

const modules = {
  ...common,
  entryPoints: [`${source}/main.ts`],
  entryNames: "[name]-[hash]",
  format: "esm",
  metafile: true,
  outdir: "assets",
};
const split = await build({ ...modules, splitting: true, plugins: [cssAsText] });
const builtFrom = (file) =>
  Object.entries(split.metafile.outputs).find(
    ([, { entryPoint }]) => entryPoint && file.endsWith(entryPoint),
  )[0];

// The main script shares no chunk with what it loads later, since that would cost a round trip.
const lazyFromSplit = {
  name: "lazy-from-split",
  setup: (bundler) =>
    bundler.onResolve({ filter: /./ }, async ({ path, kind, resolveDir }) => {
      if (kind !== "dynamic-import") return;
      const file = await bundler.resolve(path, { kind: "import-statement", resolveDir });
      return { path: `./${basename(builtFrom(file.path))}`, external: true };
    }),
};
const [main] = (await build({ ...modules, plugins: [cssAsText, lazyFromSplit] })).outputFiles;
const mainPath = `assets/${basename(main.path)}`;
const lazy = split.outputFiles.filter(({ path }) => !basename(path).startsWith("main-"));
const boot = await single(`${source}/boot.ts`, { format: "iife" });
const gate = await single(`${source}/gate/gate.ts`, { format: "iife" });
const parts = {
  style: `<style>${await single(`${source}/base/page.css`)}</style>`,
  boot: `<script>${boot}</script>`,
  gate: `<script>${gate}</script>`,
};
const assemble = (file, script = "") =>
  readFileSync(`${source}/${file}`, "utf8")
    .replace(/\n\s*/g, "\n")
    .replace(/<!-- (\w+) -->/g, (_, name) => ({ ...parts, main: script })[name]);
const html = assemble("index.html", `<script type="module" src="${mainPath}"></script>`);
// In the page itself, its imports start from one folder higher.
const inline = main.text.replace(/"\.\/([\w-]+\.js)"/g, '"./assets/$1"');
const inlineTag = `<script type="module" data-source="${mainPath}">${inline}</script>`;

const bundled = Object.keys(split.metafile.inputs).map(
  (path) => /^node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0],
);
const licenceIn = (folder) =>
  readFileSync(`${folder}/${readdirSync(folder).find((name) => name.startsWith("LICENSE"))}`);
const licences = [...new Set(bundled.filter(Boolean))]
  .map((folder) => `${folder.replace("node_modules/", "")}\n\n${licenceIn(folder)}`)
  .join("\n\n");
const files = {
  ...Object.fromEntries([main, ...lazy].map((file) => [basename(file.path), file.contents])),
  "licences.txt": licences,
};
const manifest = {
  build: sha256(html).slice(0, 12),
  pageScriptHashes: [boot, inline].map((script) => `sha256-${sha256(script)}`),
  gateScriptHash: `sha256-${sha256(gate)}`,
  files: Object.keys(files),
};
const outputs = {
  ...Object.fromEntries(
    Object.entries(files).map(([name, content]) => [`${name}.gz`, gzipSync(content, { level: 9 })]),
  ),
  "index.html": html,
  "first-visit.html": assemble("index.html"),
  "first-visit-end.html.gz": gzipSync(inlineTag, { level: 9 }),
  "gate.html": assemble("gate/gate.html"),
  "manifest.json": JSON.stringify(manifest),
};

// Whole files, the manifest last: a server may start while this runs.
const dist = `${source}/dist`;
mkdirSync(dist, { recursive: true });
for (const [name, content] of Object.entries(outputs)) {
  writeFileSync(`${dist}/.${process.pid}`, content);
  renameSync(`${dist}/.${process.pid}`, `${dist}/${name}`);
}
for (const name of readdirSync(dist)) {
  if (!(name in outputs) && !name.startsWith(".")) rmSync(`${dist}/${name}`, { force: true });
}
