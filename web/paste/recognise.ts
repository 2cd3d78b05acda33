// What can be told of a paste without loading anything.

export const PERMALINK = /^\S*(#(?:\S*&)?v=\d\S*)$/;

const MODEL_KEY = /["'](model_type|architectures|hidden_size|n_layers?|num_hidden_layers|d_model)["']\s*:/;

/** A notebook, a log and a launch may quote a config too, but do not start as one. */
export const seemsConfig = (text: string): boolean =>
  /^\s*(```\w*\s*|\w+Config\s*)?\{/.test(text) && MODEL_KEY.test(text) && !/"(cells|stream)"\s*:/.test(text);

/** Whether a paste into a one-line field is meant for the page as a whole. */
export const overflowsField = (text: string): boolean =>
  /\S\s*\n\s*\S|\S\s--?[a-z]/.test(text) || PERMALINK.test(text.trim());
