import assert from "node:assert/strict";
import { test } from "node:test";
import { tsImport } from "tsx/esm/api";

const { judgeNames, openJudge, readRecord } = await tsImport("../../scripts/judges/judge.ts", import.meta.url);

for (const name of judgeNames()) {
  test(`kvcalc agrees with what ${name} answered`, async () => {
    const recorded = readRecord(name);
    assert.ok(recorded.rows.length > 0);
    assert.deepEqual(await (await openJudge(name)).differences(recorded), []);
  });
}
