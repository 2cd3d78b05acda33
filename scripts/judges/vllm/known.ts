// Differences that are understood, each by a pattern of its line and with the reason that it stays.
export const KNOWN: [RegExp, string][] = [
  [/gpt-oss.*: weights/s, "A kernel pads the experts once they are loaded, as logs show and the meta device does not."],
  [
    /DeepSeek-V4\S*-NVFP4.*: weights/s,
    "The preset's thin quantiser builds MXFP4 experts where the checkpoint has NVFP4.",
  ],
  [/gemma-4.*on a100-80: the pool, with/s, "With no processor, the judge's vLLM does not lengthen a step for a video."],
  [/--use-replayssm/, "The buffer beside an 8-bit state has no rule, and the answer says so."],
];
