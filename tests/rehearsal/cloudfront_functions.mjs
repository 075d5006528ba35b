// Runs CloudFront Functions: a line of {code, event} in, and a line of {result, origin} or {error} out.
import { createInterface } from "node:readline";
import { runInNewContext } from "node:vm";

const IMPORT = /^import cf from ["']cloudfront["'];/;

for await (const line of createInterface({ input: process.stdin })) {
  const { code, event } = JSON.parse(line);
  const answer = {};
  const cf = { selectRequestOriginById: (id) => void (answer.origin = id) };
  try {
    const script = `"use strict"; ${code.replace(IMPORT, "")}\nhandler(event)`;
    answer.result = await runInNewContext(script, IMPORT.test(code) ? { event, cf } : { event });
  } catch (error) {
    answer.error = String(error);
  }
  console.log(JSON.stringify(answer));
}
