title: Coder
prompt: You work sums out with code.
notebook: true
