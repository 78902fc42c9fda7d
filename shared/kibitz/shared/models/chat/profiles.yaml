# What is known before a server is asked. Every profile applies whose `models` pattern is found in the model's name
# and whose `servers` pattern is found in the URL, and later ones override earlier ones. One with neither pattern
# applies only where the owner names it. profiles.py explains each key and gives its default.
#
# A new model needs no entry: a refusal teaches the same things, at the cost of one request.

thinking:
  models: 'qwen-?3(?!.*(instruct|coder))|qwq|deepseek-r|reason|think|gpt-oss|magistral'
  reasoning_tokens: 16000

openai:
  models: '^(openai/)?(gpt-4[o.]|chatgpt)'
  length_parameter: max_completion_tokens
  reasoning_tokens: 0
  json_temperature: 0

openai-reasoning:
  models: '^(openai/)?(gpt-[5-9](?!.*(pro|chat))|o\d)'
  length_parameter: max_completion_tokens
  reasoning_effort: low
  omitted: [temperature]

# With reasoning off these answer sooner, and take tools in chat completions.
openai-optional-reasoning:
  models: '^(openai/)?gpt-5\.\d(?!.*(codex|pro|chat))'
  length_parameter: max_completion_tokens
  reasoning_effort: none
  omitted: [temperature]

responses:
  models: '^gpt-[6-9]'
  servers: '//api\.openai\.com/'
  api: responses

# It accepts a schema and does not enforce it.
ollama-cloud:
  servers: '//ollama\.com'
  provider: ollama
  json_mode: object

# Ollama drops the start of a prompt past its window, and an image that the model cannot see, without saying so.
# So until it has told, the least is assumed.
ollama:
  servers: ':11434\b'
  provider: ollama
  context_tokens: 4096
  sees_images: false

vision:
  sees_images: true

# For a server that ignores an image instead of refusing it.
text-only:
  sees_images: false

# For a model whose name is one of OpenAI's, on a server that is not like OpenAI's.
compatible:
  api: chat
  length_parameter: max_tokens
  reasoning_effort: null
  omitted: null

# vLLM and llama.cpp.
prefill:
  prefills: true

# For a server that refuses optional parameters without naming them.
minimal:
  context_tokens: 4096
  json_mode: prompt
  reasoning_effort: null
  omitted: [temperature, stream_options]
