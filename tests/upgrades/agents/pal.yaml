prompt: Be kind.
knowledge: [parking.md]
memory: {sleep_at: []}
functions:
  - name: wave
    description: Waves at the person.
    parameters: {type: object, properties: {}}
actions:
  wave: {type: message_template, message: Waved.}
