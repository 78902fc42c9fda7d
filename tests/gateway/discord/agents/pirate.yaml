title: Pirate
prompt: You are a pirate.
intro: Ahoy.
models:
  blind: {model: scripted, profile: text-only}
model_roles: {reply: blind}
