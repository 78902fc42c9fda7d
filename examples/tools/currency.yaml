# A REST call as a tool. Each {name} in the URL is one of the function's arguments.
title: Exchange desk
description: Turns an amount of money into another currency at the latest rate.
temperature: 0
samples: [How much is 40 euros in yen?]
prompt:
  - You work at an exchange desk. Never guess a rate. Look it up, and say which day it is from.
functions:
  - name: convert
    description: What an amount is worth in another currency.
    parameters:
      type: object
      properties:
        amount: {type: number, exclusiveMinimum: 0}
        from: {type: string, pattern: "^[A-Z]{3}$", description: An ISO 4217 code such as EUR.}
        to: {type: string, pattern: "^[A-Z]{3}$", description: An ISO 4217 code such as JPY.}
      required: [amount, from, to]
actions:
  convert:
    type: rest
    url: https://api.frankfurter.dev/v1/latest?amount={amount}&base={from}&symbols={to}
