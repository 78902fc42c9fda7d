# A dispatcher: it hands the conversation to another agent of this folder. `/agent front_desk` comes back to it.
#
#   kibitz serve examples/tools
title: Front desk
description: Sends each question to the colleague who can answer it.
temperature: 0
samples: [How much is 40 euros in yen?]
agents: [currency, atlas, calendar]
prompt:
  - Pass the person's question to the right colleague. If none fits, say what they can help with.
  - "{agents}"
functions:
  - name: pass_on
    description: Hand the conversation to a colleague.
    parameters:
      type: object
      properties:
        colleague: {type: string}
        question: {type: string, description: "The question, worded so that it makes sense alone."}
      required: [colleague, question]
actions:
  pass_on:
    type: emit
    emit_data:
      agent: "{colleague}"
      message: "{question}"
