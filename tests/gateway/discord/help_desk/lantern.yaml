title: Lantern help
prompt: You answer for Lantern.
reader: local
tags: [note]
knowledge: manual
