title: Plain
prompt: You are terse.
