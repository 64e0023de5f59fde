// Drives the live page and the report in headless Chromium.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";

const build = process.argv[2];
const weir = `${build}/bin/weir`;
const { chromium } = createRequire(`${build}/page/`)("playwright-core");
const folder = mkdtempSync(`${tmpdir()}/weir-page-`);
const model = `${folder}/gate.json`;
const name = "</script><img src=x> Gate";
writeFileSync(model, JSON.stringify({
  weir: 1, name, stopTime: 1000, parameters: { time: 1 },
  blocks: {
    arrivals: { type: "Source", times: [1, 2, 3] },
    line: { type: "Queue" },
    gate: { type: "Hold", initiallyBlocked: true },
    work: { type: "Delay", delayTime: "time" },
    done: { type: "Sink" },
  },
  connections: ["arrivals -> line -> gate -> work -> done"],
  outputs: { waiting: "line.size()", served: "done.count()" },
}));

const server = spawn(weir, ["view", model], { stdio: ["ignore", "pipe", "ignore"] });
const browser = await chromium.launch({ executablePath: "/usr/bin/chromium" });
try {
  const url = String(await once(server.stdout, "data")).trim();
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  const command = (word) => page.click(`[data-command=${word}]`);
  const state = (word) => page.waitForSelector(`#state:text-is("${word}")`);
  const output = (label, value) => page.waitForSelector(`tr:has(td:text-is("${label}")):has(td:text-is("${value}"))`);

  await page.goto(url);
  assert.equal(await page.textContent("h1"), name);
  await command("start");
  await state("PAUSED");
  for (const waiting of [1, 2, 3]) {
    await command("step");
    await page.waitForSelector(`[data-name=line] .badge:has-text("${waiting}")`);
  }
  await page.click("[data-name=gate]");
  await page.click('button:text-is("unblock()")');
  await page.waitForSelector("[data-name=line] .badge", { state: "hidden" });
  await page.selectOption("[aria-label=Speed]", "");
  await command("run");
  await state("FINISHED");
  await output("served", 3);
  await command("stop");
  await state("IDLE");
  await command("start");
  await page.waitForSelector("[data-name=gate].blocked");
  await page.fill("input[name=time]", "-1");
  await page.click('button:text-is("Restart")');
  await page.waitForSelector('.fault:has-text("delayTime")');

  const status = async (address, headers) => (await once(get(address, { headers }), "response"))[0].resume().statusCode;
  assert.equal(await status(url), 200);
  assert.equal(await status(new URL(url).origin), 403);
  assert.equal(await status(url, { Host: "elsewhere.example" }), 403);
  assert.equal(await status(url, { Origin: "http://elsewhere.example" }), 403);

  const report = async (...words) => {
    execFileSync(weir, [...words, "--quiet", "--report", `${folder}/report.html`]);
    await page.goto(`file://${folder}/report.html`);
    assert.ok((await page.locator("svg [data-name]").count()) > 0, words.join(" "));
  };
  await report("sweep", model, "--vary", "time=1,2", "--replications", "2");
  assert.equal(await page.textContent("h1"), name);
  await report("optimize", model, "--vary", "time=1,2", "--minimize", "waiting");
  for (const file of readdirSync("configs")) if (file.endsWith(".json")) await report("run", `configs/${file}`);
  assert.deepEqual(errors, []);
} finally {
  server.kill();
  await browser.close();
  rmSync(folder, { recursive: true });
}
