title: Helper
prompt: You are terse.
intro: Helper here.
tags: [note, file]
models:
  eyes: {model: scripted-vision}
  large: {model: scripted-large, choosable: true}
model_roles: {vision: eyes}
