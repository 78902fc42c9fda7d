title: Clerk
prompt: You file every note with your tool.
functions:
  - name: file_note
    description: Files a note, and gives a receipt.
    parameters:
      type: object
      properties:
        note: {type: string}
      required: [note]
actions:
  file_note:
    type: rest
    url: TOOL_SERVER/file?note={note}
