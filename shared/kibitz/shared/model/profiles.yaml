# What differs between models. The first profile whose `models` and `servers` both match is used, unless
# KIBITZ_MODEL_PROFILE names one. profiles.py explains each key and gives its default.

# The newer of these refuse tools unless reasoning is off.
openai-optional-reasoning:
  models: '^(openai/)?gpt-(5\.\d|[6-9])(?!.*(codex|pro|chat))'
  context_tokens: 128000
  sees_images: true
  length_parameter: max_completion_tokens
  takes_temperature: false
  reasoning_effort: none

openai-reasoning:
  models: '^(openai/)?(gpt-[5-9](?!.*(pro|chat))|o\d)'
  context_tokens: 128000
  sees_images: true
  length_parameter: max_completion_tokens
  takes_temperature: false
  reasoning_effort: low
  reasoning_tokens: 4000

openai:
  models: '^(openai/)?(gpt-4[o.]|gpt-5|chatgpt)'
  context_tokens: 128000
  sees_images: true
  length_parameter: max_completion_tokens

# It accepts a schema and does not enforce it.
ollama-cloud:
  servers: '//ollama\.com'
  is_partial: true
  context_tokens: 32000
  json_mode: object
  reasoning_tokens: 4000

thinking:
  models: 'qwen-?3(?!.*(instruct|coder))|qwq|deepseek-r|reason|think|gpt-oss|magistral'
  is_partial: true
  reasoning_tokens: 2000

vision:
  models: 'vision|llava|[-.\d]vl\b|pixtral|gemma-?[34]|llama-?4|claude|gemini'
  is_partial: true
  sees_images: true

# Past its default window, Ollama drops old turns without saying so.
ollama:
  servers: ':11434\b'
  context_tokens: 4096

compatible: {}

# The rest are used only by name.

# vLLM and llama.cpp, which a URL does not give away.
prefill:
  prefills: true

# For a server that refuses every optional parameter.
minimal:
  context_tokens: 4096
  takes_temperature: false
  json_mode: prompt
  reports_usage: false
