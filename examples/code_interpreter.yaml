# Needs a model and a sandbox; `kibitz doctor` checks both. Plots need numpy, pandas and matplotlib in the sandbox.
title: Code interpreter
description: Works out answers, analyses uploaded data and draws charts by running Python.
temperature: 0
notebook: true
prompt:
  - You help people with calculations and data by running Python, and you report only what the code really gave.
  - Look at a file's first rows before you analyse it. Use pandas for tables and matplotlib for charts.
  - If the code fails, read the error, mend the code and run it again.
intro: Give me a sum to work out, or upload a file and ask about it.
samples:
  - How many primes are there below one million?
  - Plot a damped oscillation over ten seconds.
  - Which month in the file that I uploaded has the highest total?
