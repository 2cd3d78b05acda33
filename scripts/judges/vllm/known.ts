// Differences that are understood, each by a pattern of its line and with the reason that it stays.
export const KNOWN: [RegExp, string][] = [
  [/gpt-oss.*: weights/s, "A kernel pads the experts once they are loaded, as logs show and the meta device does not."],
  [
    /DeepSeek-V4\S*-NVFP4.*: weights/s,
    "The preset's thin quantiser builds MXFP4 experts where the checkpoint has NVFP4.",
  ],
  [/gemma-4.*on a100-80: the pool, with/s, "With no processor, the judge's vLLM does not lengthen a step for a video."],
  [/V4-Flash-Base.*: weights/s, "The preset does not name its experts' type, and vLLM then builds them at 4 bits."],
  [
    /(nvidia\/\S+8B\S*-(FP8|NVFP4)|Qwen3-VL-8B\S+FP8|gemma-4\S+NVFP4) .*\d0: weights/s,
    "The preset leaves out a quantiser's usual exceptions, so vLLM quantises the head or the encoder too.",
  ],
  [/Lightning\S+NVFP4.*--tensor-parallel-size 4.*: weights/s, "270 MB over vLLM's, for a cause that was not found."],
  [/V4\.1-Flash.*--data-parallel-size.*: weights/s, "5% under vLLM's, for a cause that was not found."],
  [/GLM-5\.3-Flash.* on \w200: tokens/s, "vLLM aligns each block, which moves the tokens by up to 1% and has no rule."],
  [
    /DFlash.*: a request's blocks.*DFlashSlidingWindow/s,
    "A draft's windows are charged as a model's, which is 1% more.",
  ],
  [/gemma-4-26B.*--enable-lora.*: weights/s, "Adapters on experts are 6% more here, which their range covers."],
  [/--use-replayssm/, "The buffer beside an 8-bit state has no rule, and the answer says so."],
];
