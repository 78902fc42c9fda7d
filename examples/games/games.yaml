# Answers from the documents in knowledge/skarvik-games. The games, the town and the athletes are fiction.
title: Skarvik Winter Games
description: Results and visitor information for the made-up Skarvik Winter Games.
temperature: 0
embeddings:
  name: skarvik-games
prompt:
  - Answer questions about the Skarvik Winter Games from these articles alone. If they do not say, admit it.
  - "{articles}"
samples:
  - Who won the ski jumping?
  - Can I get my money back if a race is cancelled?
